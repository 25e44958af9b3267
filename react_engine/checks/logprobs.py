"""The probabilities that the model gave to parts of its reply."""

import json
import math
from collections.abc import Sequence

from ..models import Token

EVEN_CHANCE = 0.5  # below it, a token was not what the model most expected to write


def probabilities_of(value: object, tokens: Sequence[Token]) -> list[float]:
    """The probabilities of the tokens that spell a value where it last stands, or none if it was written otherwise."""
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    start = "".join(token.text for token in tokens).rfind(written)
    found, at = [], 0
    for token in tokens if start >= 0 else ():
        if at < start + len(written) and at + len(token.text) > start:
            found.append(math.exp(token.logprob))
        at += len(token.text)
    return found


def least_probability(values: Sequence[object], tokens: Sequence[Token]) -> float:
    """That of the least likely token in these values. A text of several words is composed, and many would do."""
    inner = (each for value in values for each in (value.values() if isinstance(value, dict) else [value]))
    plain = [value for value in inner if not isinstance(value, dict | list) and len(str(value).split()) == 1]
    return min((each for value in plain for each in probabilities_of(value, tokens)), default=1.0)
