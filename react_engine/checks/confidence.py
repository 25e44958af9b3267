"""How far an answer can be believed, and why not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from ..models import Token
from .evidence import evidence_for, has_new_number
from .scene import Scene
from .sureness import SURE
from .values import is_composed, numbers, occurs, pieces

# A logistic model, from benchmarks/fit_confidence.py. Each measure has its weight, its mean among right answers, and
# what it says against an answer.
_BIAS = -2.95
_WEIGHTS = {
    "answer_probability": (2.64, 0.83, "The model was unsure of its words."),
    "value_probability": (1.57, 0.78, "The model was unsure which value of the result to give."),
    "one_value": (0.49, 0.47, ""),
    "field_fit": (1.53, 0.38, "What the answer quotes is unlike what was asked for."),
    "better_field": (-2.55, 0.01, "Another field of the result fits the question better."),
    "better_tool": (-2.00, 0.03, "Another tool fits the question better than the last one used."),
    "halfway": (-0.92, 0.11, "The answer gives a value that another tool takes, so a step may be missing."),
    "result_unused": (-1.05, 0.08, "The answer takes nothing from the last result."),
    "new_number": (-2.00, 0.00, "The answer has a number that is in neither the question nor a result."),
}
_NOTABLE = -0.4  # in log-odds
_BASELESS = 0.05
_TOOLS_SUBJECT = 0.3  # the fit from which a question is one for the tools


@dataclass(frozen=True)
class Belief:
    confidence: float | None = None
    doubts: tuple[str, ...] = ()
    evidence: dict[str, float] = field(default_factory=dict)


def belief_in(answer: str, tokens: Sequence[Token], scene: Scene, calls: float, guessed: bool, typed: bool) -> Belief:
    """`calls` is the least probability of any part of the run's calls. `guessed` says that one was held back."""
    if not scene.steps:
        return _without_a_call(answer, scene, guessed)
    if scene.last_failed:
        return _without_a_result(answer, tokens, scene, calls)
    evidence = evidence_for(answer, tokens, scene, typed)
    odds = _BIAS + sum(weight * evidence[name] for name, (weight, _, _) in _WEIGHTS.items())
    against = sorted((weight * (evidence[name] - usual), why) for name, (weight, usual, why) in _WEIGHTS.items() if why)
    doubts = [why for pull, why in against if pull <= _NOTABLE] or [why for _, why in against[:1] if odds < 0]
    confidence = 1 / (1 + math.exp(-odds))
    if calls < SURE and _rests_on_a_query(scene):  # a wrong query gives a result that looks as good as any
        return Belief(confidence * calls, (*doubts, "The model was unsure of the query that it wrote."), evidence)
    return Belief(confidence, tuple(doubts), evidence)


def _rests_on_a_query(scene: Scene) -> bool:
    reads = [step for step in scene.found if step.tool in scene.tools and not scene.tools[step.tool].side_effects]
    given = [step.input.values() if isinstance(step.input, dict) else [step.input] for step in reads]
    return any(is_composed(value, scene.known) and not occurs(value, scene.known) for value in chain(*given))


def _without_a_call(answer: str, scene: Scene, guessed: bool) -> Belief:
    """There is nothing to judge small talk by, nor a problem that is worked out in words."""
    figures, is_new = numbers(pieces(answer)), has_new_number(answer, scene)
    shows_working = is_new and len(figures & scene.asked) > 1 and len(figures - scene.asked) > 1
    recalls = not is_new and figures - scene.asked
    if shows_working or recalls or not (guessed or is_new or max(scene.fits.values()) >= _TOOLS_SUBJECT):
        return Belief()
    cause = "The model had to guess a tool's input" if guessed else "No tool was used"
    return Belief(_BASELESS, (f"{cause}, so no result backs the answer.",))


def _without_a_result(answer: str, tokens: Sequence[Token], scene: Scene, calls: float) -> Belief:
    """That nothing was found, or that a call failed, can be the true answer."""
    last, said = scene.steps[-1], pieces(answer)
    message = pieces(last.outcome.text if last.outcome else last.observation) - scene.asked
    relays = last.ok or (message and 2 * len(message & said) >= len(message))
    if relays and said - scene.asked and not has_new_number(answer, scene):
        confidence = calls * math.exp(sum(token.logprob for token in tokens) / len(tokens))
    else:
        confidence = _BASELESS
    return Belief(confidence, (f"The last call, of {last.tool}, {'found nothing' if last.ok else 'did not work'}.",))
