"""Chooses what to show when not all of it fits, by the runs of letters that it shares with the question."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

import regex

from .prompt import estimate_tokens

Item = TypeVar("Item")

_WORD = regex.compile(r"\p{Han}|\p{Lu}?\p{Ll}+|\p{Lu}+|\p{L}+")
_RUN = 4  # letters
_LONGEST_READ = 4000  # characters of a text


def most_relevant(question: str, items: Sequence[tuple[Item, str]], room: int, at_least: int = 0) -> list[Item]:
    """The items whose texts fit in `room` tokens, in their given order."""
    chosen: list[int] = []
    for index in sorted(range(len(items)), key=lambda index: -overlap(question, items[index][1])):
        size = estimate_tokens(items[index][1])
        if size <= room or len(chosen) < at_least:
            chosen.append(index)
            room -= size
    return [items[index][0] for index in sorted(chosen)]


def overlap(text: str, other: str) -> float:
    """From 0 to 1, in any language."""
    ours, theirs = _runs(text[:_LONGEST_READ]), _runs(other[:_LONGEST_READ])
    return len(ours & theirs) / math.sqrt(len(ours) * len(theirs) or 1)


@lru_cache(maxsize=1024)
def _runs(text: str) -> frozenset[str]:
    words = (f" {word.casefold()} " for word in _WORD.findall(text))
    return frozenset(word[at : at + _RUN] for word in words for at in range(max(len(word) - _RUN, 0) + 1))
