"""Vet a schema once, when its tool is made, so that checking values can rely on it."""

import json
import math
from functools import lru_cache
from typing import Any

import regex

from .references import Schema, applied_in_place, children, inlined, resolve

MAX_CHARACTERS = 200_000
MAX_DEPTH = 32
MAX_PATTERN_SIZE = 20_000

_UNSUPPORTED = ("$dynamicRef", "$recursiveRef", "unevaluatedItems", "unevaluatedProperties")
# An escape, a character class (perhaps unclosed), a counted repeat, or any other character.
_PATTERN_PART = regex.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*+\]?|\{(\d++)(?:,\d*+)?\}|.", regex.S)


def vetted(schema: object) -> Schema:
    """A private copy of a schema, with its references inlined unless they are recursive. Raises ValueError."""
    if not isinstance(schema, dict):
        raise ValueError(f"it must be a JSON Schema as a dict, not a {type(schema).__name__}")
    try:
        text = json.dumps(schema, allow_nan=False, ensure_ascii=False)
    except (TypeError, RecursionError) as error:
        raise ValueError(f"it is not JSON: {error}") from None
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"it is longer than {MAX_CHARACTERS} characters")
    copy: Schema = json.loads(_vetted_text(text))
    return copy


@lru_cache(maxsize=512)  # A gateway's client sends the same tools with each request.
def _vetted_text(text: str) -> str:
    schema = json.loads(text)
    if _is_too_deep(schema):
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    parts = _checked_parts(schema)
    _check_patterns(parts)
    heights: dict[int, int] = {}
    for part in parts:
        _chain_length(part, schema, heights, 0)
    flat = inlined(schema, MAX_CHARACTERS)
    return json.dumps(schema if _is_too_deep(flat) else flat, ensure_ascii=False)


def _is_too_deep(schema: Schema) -> bool:
    level: list[Any] = [schema]
    for _ in range(2 * MAX_DEPTH):  # A nested object takes two levels of JSON: `properties`, and the name.
        inner = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in inner if isinstance(child, dict | list)]
    return bool(level)


def _checked_parts(root: Schema) -> list[Schema]:
    """Every schema inside the root, the targets of references included, each checked against the meta-schema."""
    from .validator import META_SCHEMA, Check

    parts: dict[int, Schema] = {}
    references = ["#"]
    for reference in references:
        target = resolve(root, reference)
        if isinstance(target, bool) or id(target) in parts:
            continue
        for error in Check(META_SCHEMA, math.inf).errors(target, META_SCHEMA):
            error = max(error.context or [error], key=lambda each: len(each.absolute_path))
            place = "/".join(map(str, [reference, *error.absolute_path]))
            raise ValueError(f"{place} is {error.instance!r:.60}; expected {error.validator} {error.validator_value}")
        waiting = [target]
        for part in waiting:
            if unsupported := [key for key in _UNSUPPORTED if key in part]:
                raise ValueError(f"{unsupported[0]} is not supported")
            # jsonschema would go by these to another validator than ours, or to another document.
            part.pop("$schema", None)
            part.pop("$id", None)
            parts[id(part)] = part
            waiting += children(part)
            references += [part["$ref"]] if "$ref" in part else []
    return list(parts.values())


def _chain_length(part: Schema, root: Schema, known: dict[int, int], depth: int) -> int:
    """How many schemas in a row apply to one and the same value. A cycle of them has no end, and is refused."""
    if depth + known.get(id(part), 0) > MAX_DEPTH:
        raise ValueError(f"its $refs form a cycle, or a chain longer than {MAX_DEPTH}")
    if id(part) not in known:
        lengths = (_chain_length(each, root, known, depth + 1) for each in applied_in_place(part, root))
        known[id(part)] = 1 + max(lengths, default=0)
    return known[id(part)]


def _check_patterns(parts: list[Schema]) -> None:
    patterns = {part["pattern"] for part in parts if "pattern" in part}
    patterns.update(key for part in parts for key in part.get("patternProperties", ()))
    size = 0
    for pattern in patterns:
        if regex.search(r"\(\?(?:#|[\w-]*(?:x|V1))", pattern):
            raise ValueError(f"the pattern {pattern!r:.60} has a comment or a flag that JSON Schema doesn't allow")
        size += max(len(pattern), _unrolled_size(pattern))
        if size > MAX_PATTERN_SIZE:
            raise ValueError(f"the pattern {pattern!r:.60} is too large")
        try:
            regex.compile(pattern)
        except (regex.error, RecursionError) as error:
            raise ValueError(f"the pattern {pattern!r:.60} is not valid: {error}") from None


def _unrolled_size(pattern: str) -> int:
    """`regex` compiles `x{n}` to n copies of x, so a short pattern can ask for gigabytes."""
    groups, last = [0], 0
    for part in _PATTERN_PART.finditer(pattern):
        if part[0] == "(":
            groups.append(0)
        elif part[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        elif part[1] or part[0] == "+":
            copies = int((part[1] or "1").lstrip("0")[:9] or 0)
            groups[-1] += last * copies
            last *= copies + 1
        else:
            groups[-1] += 1
            last = 1
        if groups[-1] > MAX_PATTERN_SIZE:
            break
    return sum(groups)
