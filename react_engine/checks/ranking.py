"""How well each tool fits a question."""

from collections.abc import Sequence

import regex

from ..prompting.selection import overlap
from ..tools import Tool
from .encoder import similarities

_WORD_BREAK = regex.compile(r"[_.\-/]+|(?<=\p{Ll})(?=\p{Lu})")


def in_words(name: str) -> str:
    return _WORD_BREAK.sub(" ", name)


def likeness(text: str, others: Sequence[str]) -> list[float]:
    """From about 0 to 1 for each of the others: the encoder's similarity, helped by shared runs of letters."""
    shared = [overlap(text, other) for other in others]
    meant = similarities(text, others) if others else []
    if meant is None:
        return [1.5 * each for each in shared]  # on about the same scale
    return [(cosine + each / 2) / 1.2 for cosine, each in zip(meant, shared, strict=True)]


def tool_fits(questions: Sequence[str], tools: Sequence[Tool]) -> dict[str, float]:
    """By name, the best first. Each tool has its fit with the wording of the question that suits it best."""
    texts = [f"{in_words(t.name)}: {t.description} ({in_words(', '.join(t.parameters['properties']))})" for t in tools]
    columns = zip(*(likeness(question, texts) for question in questions), strict=True)
    fits = zip((tool.name for tool in tools), map(max, columns), strict=True)
    return dict(sorted(fits, key=lambda fit: -fit[1]))
