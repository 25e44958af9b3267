"""Measures of how well an answer follows from the results. None needs a further call of the model."""

import math
from collections.abc import Sequence

import regex

from ..models import Token
from .scene import Scene
from .sureness import between
from .values import fields, numbers, pieces

_WORD = regex.compile(r"\w+(?:\.\d+)?")


def evidence_for(answer: str, tokens: Sequence[Token], scene: Scene, typed: bool) -> dict[str, float]:
    """For a run whose last call gave something. Each measure is from about 0 to 1."""
    said, last = pieces(answer), scene.found[-1]
    values = [
        (step, key, pieces(value) - scene.asked) for step in scene.found for key, value in fields(step.observation)
    ]
    quoted = [(step, key) for step, key, new in values if new & said and (not key or 2 * len(new & said) >= len(new))]
    quoted_fits = [scene.field_fits[key] for _, key in quoted if key in scene.field_fits]
    used = {step.tool for step in scene.found}
    used_fit = max(scene.fits.get(name, 0) for name in used)
    other_keys = {
        key for name, tool in scene.tools.items() if name not in used for key in tool.parameters["properties"]
    }
    value_probability = _first_of(set().union(*(new for _, _, new in values)), tokens)
    mean = math.exp(sum(token.logprob for token in tokens) / len(tokens))
    return {
        "answer_probability": value_probability if typed else mean,  # a schema forces tokens that the model dislikes
        "value_probability": value_probability,
        "one_value": float(len(values) == 1),
        "field_fit": max(quoted_fits, default=used_fit),
        "better_field": max(scene.field_fits.values()) - max(quoted_fits) if quoted_fits else 0,
        "better_tool": max(scene.fits.values()) - scene.fits.get(last.tool, 0),
        "halfway": float(any(key in other_keys for _, key in quoted)),
        "result_unused": float(not any(step is last for step, _ in quoted)),
        "new_number": float(has_new_number(answer, scene)),
    }


def has_new_number(answer: str, scene: Scene) -> bool:
    return bool(numbers(pieces(answer)) - scene.known - pieces([step.observation for step in scene.steps]))


def _first_of(learnt: set[str], tokens: Sequence[Token]) -> float:
    """The probability of the reply's first word that came from a result."""
    words = _WORD.finditer("".join(token.text for token in tokens))
    return next((min(between(tokens, *word.span())) for word in words if pieces(word[0]) & learnt), 0.0)
