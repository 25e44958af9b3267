"""The phrases of a text that could be a tool's input: the things that it speaks of."""

from collections.abc import Iterator
from itertools import groupby

import regex

from ..prompting import stems

_STRETCH = regex.compile(r"(?:[\p{L}\p{N}]+(?:[-_.@/:][\p{L}\p{N}]+)* ?)+")
_VERB = regex.compile(r"(?<=\b(?i:who|how|i|we|you|they) )\p{Ll}+\b")  # or, after "how", an adjective
_LONGEST_PHRASE = 3  # words
_TEXT_READ = 600  # characters; this bounds the grammar
_SMALL_WORDS = frozenset(
    regex.findall(
        r"\w+",
        """a about all altogether am an and any are as at be by can could did do does each for from get give had has
        have he her his how i if in is it its many me much my need now of on one or our per please s she should tell
        than that the their there they this to together total us want was we were what when where which who whom whose
        why will with would you your""",
    )
)


def things_in(text: str, kinds: set[str]) -> list[str]:
    """Names, whole, and other phrases. `kinds` holds the stems of words such as "city", which name no one thing."""
    found: list[str] = []
    for stretch in _STRETCH.findall(text[:_TEXT_READ]):
        for sort, run in groupby(_VERB.sub("is", stretch).split(), lambda word: _sort_of(word, kinds)):
            words = " ".join(run)
            found += {"name": [words], "word": phrases(words)}.get(sort, [])
    return list(dict.fromkeys(found))


def content_stems(text: str) -> set[str]:
    return stems(" ".join(word for word in regex.findall(r"\w+", text) if word.casefold() not in _SMALL_WORDS))


def is_name(phrase: str) -> bool:
    return phrase[:1].isupper()


def stands_out(thing: str, question: str) -> bool:
    """A name, unless the capital only opens the question, or a phrase after an article or "of"."""
    if is_name(thing):
        return not question.startswith(thing)
    return bool(regex.search(rf"\b(?:an?|the|one|of) {regex.escape(thing)}", question))


def _sort_of(word: str, kinds: set[str]) -> str:
    if word.casefold() in _SMALL_WORDS or regex.fullmatch(r"[\d.]+", word):
        return "nothing"
    return "name" if is_name(word) else "nothing" if stems(word) & kinds else "word"


def phrases(text: str) -> Iterator[str]:
    for stretch in _STRETCH.findall(text[:_TEXT_READ]):
        words = stretch.split()
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
                yield (phrase := " ".join(words[start:end]))
                yield from _singulars(phrase)


def _singulars(phrase: str) -> Iterator[str]:
    """Of a common noun: Jonas is not more than one Jona."""
    if regex.search(r"\b\p{Ll}{2,}[^s\s]s$", phrase):
        yield phrase[:-1]
        if phrase.endswith("ies"):
            yield phrase[:-3] + "y"
        elif regex.search(r"(?:[sxzo]|[cs]h)es$", phrase):
            yield phrase[:-2]
