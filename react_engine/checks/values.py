"""Where a value came from."""

import json
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

import regex

from ..tools import Tool

_PIECE = regex.compile(r"\p{Han}|\p{L}+|\d+(?:\.\d+)?")
_IGNORED = regex.compile(r"\p{M}|(?<=\d),(?=\d{3}\b)")  # accents, and commas between thousands
_STEM = 5  # letters by which two words count as one, whatever their endings
_SENTENCE = 4  # words, from which a text is more than a name


def pieces(value: object) -> set[str]:
    """The words and numbers in a value, each in one spelling."""
    found = _PIECE.findall(_IGNORED.sub("", unicodedata.normalize("NFKD", str(value))).casefold())
    return {repr(float(piece[:30])) if piece[0].isdigit() else piece[:_STEM].removesuffix("s") for piece in found}


def numbers(among: set[str]) -> set[str]:
    return {piece for piece in among if piece[:1].isdigit()}


def occurs(value: object, known: set[str]) -> bool:
    """Whether half of the value's pieces, and half of its numbers, are among those known. A date may be respelt."""
    own = pieces(value)
    return bool(own) and all(2 * len(some & known) >= len(some) for some in (own, numbers(own)))


def is_composed(value: object, known: set[str]) -> bool:
    """Whether the value is a query or a message on the subject. Its words are the model's own, and many would do."""
    if not (isinstance(value, str) and " " in value):
        return False
    own = pieces(value)
    words = own - numbers(own)
    return len(words) >= _SENTENCE and not words.isdisjoint(known)


def unfounded(tool: Tool, arguments: Mapping[str, Any], known: set[str]) -> list[str]:
    """The arguments that neither the run nor the schema supplies. A switch or a structure is the model's to choose."""
    names = []
    for name, value in arguments.items():
        schema = tool.parameters["properties"].get(name)
        offered = [schema.get("default"), *schema.get("enum", ())] if isinstance(schema, dict) else []
        is_chosen = isinstance(value, bool | list | dict | None) or value in offered or is_composed(value, known)
        if not (is_chosen or occurs(value, known)):
            names.append(name)
    return names


def fields(result: str) -> list[tuple[str, Any]]:
    """The values in a result, each with its key. A result that is no record is one value, with an empty key."""
    try:
        return list(_leaves(json.loads(result), ""))
    except (ValueError, RecursionError):
        return [("", result)] if result.strip() else []


def _leaves(data: Any, key: str) -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict | list):
        for inner, item in data.items() if isinstance(data, dict) else ((key, item) for item in data):
            yield from _leaves(item, inner)
    elif data is not None:
        yield key, data
