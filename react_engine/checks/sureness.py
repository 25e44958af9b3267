"""How sure the model was of each part of a step, from the probabilities of its tokens."""

import json
import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from ..models import Token

SURE = 0.9  # no check overrules a step whose every part is at least this likely


@dataclass(frozen=True)
class CallSureness:
    act: float  # of calling, and not answering
    tool: float
    arguments: dict[str, float]  # for each, that of its least likely token
    floor: float  # that of the reply's least likely token, so that a long name is no sign of doubt

    @property
    def least_argument(self) -> float:
        return min(self.arguments.values(), default=1.0)

    @property
    def least(self) -> float:
        return max(min(self.act, self.tool, self.least_argument), self.floor)


def is_sure(tokens: Sequence[Token]) -> bool:
    return all(math.exp(token.logprob) >= SURE for token in tokens)


def of_calls(
    tokens: Sequence[Token], thought: str, calls: Sequence[tuple[str, Mapping[str, Any]]]
) -> list[CallSureness]:
    """For calls that the tokens spell in this order, after the thought."""
    text, found = "".join(token.text for token in tokens), []
    start = text.find(thought) + len(thought) if thought in text else 0
    act, floor = math.prod(between(tokens, start, start + 2)), min(between(tokens, 0, len(text)))
    for tool, arguments in calls:
        at = max(text.find(tool, start), start)
        start = at + len(tool)
        sureness = CallSureness(act, math.prod(between(tokens, at, start)), {}, floor)
        for name, value in arguments.items():
            written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            key = text.find(name, start)
            at = text.find(written, start if key < 0 else key + len(name))
            # A value that was repaired or converted can't be found, and is as sure as all that follows.
            span = (start, len(text)) if at < 0 else (at, at + len(written) + 1)
            sureness.arguments[name] = min(between(tokens, *span))
        found.append(sureness)
    return found


def up_to(tokens: Sequence[Token], answer: str) -> Sequence[Token]:
    """The tokens as far as the answer's end, without what a base model wrote after it."""
    before, found, _ = "".join(token.text for token in tokens).partition(answer)
    ends = accumulate(len(token.text) for token in tokens)
    return tokens[: bisect_left(list(ends), len(before + found)) + 1]


def between(tokens: Sequence[Token], start: int, end: int) -> list[float]:
    """The probabilities of the tokens that overlap these characters."""
    found, at = [], 0
    for token in tokens:
        if at < end and at + len(token.text) > start:
            found.append(math.exp(token.logprob))
        at += len(token.text)
    return found or [1.0]
