"""Chooses, by shared words, what to show when not all of it fits."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import regex

from .prompt import estimate_tokens

Item = TypeVar("Item")

_WORD = regex.compile(r"\p{Han}|\p{Lu}?\p{Ll}+|\p{Lu}+|\p{L}+")
_SMALL_TALK = regex.compile(
    r"(?i)(?:(?:hi|hello|hey|there|good (?:morning|afternoon|evening|night)|how are you|who are you|thanks|thank you"
    r"|(?:very|so) much|a lot|ok|okay|great|bye|goodbye|my name is \w+|你好|您好|早上好|晚上好|谢谢|再见)\W*)+"
)
_STEM_LENGTH = 5
_FILLERS = set(
    _WORD.findall("a an and are at by do doe for from how i in it many much of on or that the to what which with")
)


def most_relevant(question: str, items: Sequence[tuple[Item, str]], room: int, at_least: int = 0) -> list[Item]:
    """The items whose texts fit in `room` tokens, in their given order."""
    scores = relevance(stems(question), [text for _, text in items])
    chosen: list[int] = []
    for index in sorted(range(len(items)), key=lambda index: -scores[index]):
        size = estimate_tokens(items[index][1])
        if size <= room or len(chosen) < at_least:
            chosen.append(index)
            room -= size
    return [items[index][0] for index in sorted(chosen)]


def is_small_talk(message: str) -> bool:
    """Nothing but greetings, thanks and the like."""
    return len(message) <= 60 and bool(_SMALL_TALK.fullmatch(message.strip()))


def relevance(asked: set[str], texts: Sequence[str]) -> list[float]:
    """A score for each text, by the stems that it shares with `asked`. Rare words weigh most."""
    shared = [stems(text) & asked for text in texts]
    holders = Counter(stem for words in shared for stem in words)
    return [sum(math.log((1 + len(texts)) / holders[stem]) for stem in sorted(words)) for words in shared]


def stems(text: str) -> set[str]:
    return {word.casefold().removesuffix("s")[:_STEM_LENGTH] for word in _WORD.findall(text)} - _FILLERS
