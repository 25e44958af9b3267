"""Chooses, by shared words, what to show when not all of it fits."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import regex

from .prompt import estimate_tokens

Item = TypeVar("Item")

_WORD = regex.compile(r"\p{Han}|\p{Lu}?\p{Ll}+|\p{Lu}+|\p{L}+")
_STEM_LENGTH = 5


def most_relevant(question: str, items: Sequence[tuple[Item, str]], room: int, at_least: int = 0) -> list[Item]:
    """The items whose texts fit in `room` tokens, in their given order. Rare words weigh most."""
    asked = _stems(question)
    shared = [_stems(text) & asked for _, text in items]
    holders = Counter(stem for stems in shared for stem in stems)
    scores = [sum(math.log((1 + len(items)) / holders[stem]) for stem in sorted(stems)) for stems in shared]
    chosen: list[int] = []
    for index in sorted(range(len(items)), key=lambda index: -scores[index]):
        size = estimate_tokens(items[index][1])
        if size <= room or len(chosen) < at_least:
            chosen.append(index)
            room -= size
    return [items[index][0] for index in sorted(chosen)]


def _stems(text: str) -> set[str]:
    return {word.casefold().removesuffix("s")[:_STEM_LENGTH] for word in _WORD.findall(text)}
