"""How far an answer can be believed when no fact speaks against it: one small logistic model."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from ..models import Token
from ..prompting.selection import tool_text
from ..tools.words import ngrams, words
from .context import CheckContext
from .logprobs import probabilities_of
from .verdict import Verdict, quoted_from_nowhere

# From benchmarks/agents/fit_confidence.py. Each measure is from 0 to 1, and more of it speaks against an answer.
WEIGHTS = {"bias": 3.0, "unsure_answer": -2.0, "unsure_call": -1.0, "tool_skipped": -4.0}
_DOUBTS = {
    "unsure_answer": "The model was unsure of its answer.",
    "unsure_call": "The model was unsure of a call.",
    "tool_skipped": "No tool was used, though one is like the question.",
}


def evidence_for(answer: str, tokens: Sequence[Token], calls: float, context: CheckContext) -> dict[str, float]:
    """The measures of an answer. `calls` is the least probability of any name or value in the run's calls."""
    steps = [step for step in context.steps if step.ok]
    results = " ".join(context.as_shown(step.observation) for step in steps)
    texts = {name: set(ngrams(tool_text(tool))) for name, tool in context.tools.items()}
    asked, said = set(ngrams(context.question)), set(words(answer))
    met = set(ngrams(f"{results} {[step.input for step in steps]}")).union(*(texts.get(s.tool, ()) for s in steps))
    unmet = asked - met
    better = max((len(unmet & own) for own in texts.values()), default=0) / (len(asked) or 1)
    new = said & set(words(results)) - set(words(context.question))
    derived = bool(quoted_from_nowhere(answer, context))
    own = probabilities_of(answer, tokens) or [math.exp(token.logprob) for token in tokens]
    known = set(
        words(
            " ".join(
                [*context.sources(), *(tool_text(context.tools[s.tool]) for s in steps if s.tool in context.tools)]
            )
        )
    )
    values = [
        p for word in answer.split() if set(words(word)) & new for p in probabilities_of(word.strip(".,"), tokens)
    ]
    given = {
        w
        for step in steps
        for w in words(str(list(step.input.values()) if isinstance(step.input, dict) else step.input))
    }
    last = set(words(context.as_shown(steps[-1].observation))) if steps else set()
    return {
        "unsure_answer": 1 - fmean(own),
        "least_answer": 1 - min(own),
        "first": 1 - math.exp(tokens[0].logprob),
        "unsure_value": 1 - min(values, default=1),
        "unsure_call": 1 - calls,
        "tool_skipped": 0 if steps else better,
        "no_call": float(not steps),
        "better_tool": better if steps else 0,
        "unmet": len(unmet) / (len(asked) or 1) if steps else 0,
        "result_unused": float(bool(steps) and not (new & last or derived)),
        "found_nothing": float(bool(steps) and not last),
        "derived": float(derived),
        "own_words": len(said - known) / (len(said) or 1),
        "own_arguments": len(given - set(words(" ".join(context.sources())))) / (len(given) or 1),
        "quoted": len(new) / (len(said) or 1),
        "length": min(len(answer) / 300, 1),
        "changed": float(any(context.may_change(step.tool) for step in steps)),
        "failed": float(len(steps) < len(context.steps)),
    }


def verdict_of_evidence(evidence: dict[str, float], fitted: Mapping[str, float] | None, least: float) -> Verdict:
    """Weigh the evidence, by a trained model's own weights if it has them. The doubt is what weighed most."""
    weights = WEIGHTS | dict(fitted or {})
    pulls = {name: weights[name] * evidence[name] for name in _DOUBTS}
    confidence = 1 / (1 + math.exp(-weights["bias"] - sum(pulls.values())))
    if confidence >= least:
        return Verdict("answered", (), confidence, evidence)
    return Verdict("unfounded_answer", (_DOUBTS[min(pulls, key=pulls.__getitem__)],), confidence, evidence)


def fit_weights(rated: object) -> None:
    return None
