"""Fits the weights of the confidence to answers that are known to be right or wrong."""

import math
from collections.abc import Mapping, Sequence

from ..checks.confidence import WEIGHTS

_ROUNDS = 200
_RIGHT_COUNTS = 3  # times as much as a wrong answer, so that the default threshold withholds few right ones


def fit_weights(
    rated: Sequence[tuple[Mapping[str, float], bool]], prior: Mapping[str, float] = WEIGHTS
) -> dict[str, float]:
    """A logistic regression on each answer's evidence. Few answers leave the weights near the prior's.

    No measure may speak for an answer.
    """
    weights = dict(prior)
    rows = [({**evidence, "bias": 1.0}, is_right, _RIGHT_COUNTS if is_right else 1) for evidence, is_right in rated]
    odds = [sum(weights[name] * row[name] for name in weights) for row, _, _ in rows]
    for name in [*weights] * _ROUNDS:  # one weight at a time, by a step that can't overshoot
        pull = 1 / (2 + abs(prior[name]) / 2) ** 2
        slope, curve = pull * (prior[name] - weights[name]), pull
        for (row, is_right, count), each in zip(rows, odds, strict=True):
            slope += count * row[name] * (is_right - (1 + math.tanh(each / 2)) / 2)
            curve += count * row[name] ** 2 / 4
        step = min(slope / curve, math.inf if name == "bias" else -weights[name])
        weights[name] += step
        odds = [each + step * row[name] for (row, _, _), each in zip(rows, odds, strict=True)]
    return {name: round(weight, 2) for name, weight in weights.items()}
