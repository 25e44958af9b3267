"""Vet a tool's schema once, when the tool is made, so that checking arguments can rely on it."""

import json
from collections.abc import Iterator
from typing import Any

import regex

from .checking import ArgumentError, Schema, fit, resolve

MAX_CHARACTERS = 200_000
MAX_DEPTH = 32
MAX_PATTERN_SIZE = 20_000

_TYPE = {"enum": ["string", "integer", "number", "boolean", "array", "object", "null"]}
_NAMES = {"type": "array", "items": {"type": "string"}}
_ONE = ("additionalProperties", "additionalItems", "items", "contains", "propertyNames", "not", "if", "then", "else")
_MANY = ("allOf", "anyOf", "oneOf", "prefixItems")
_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions")
_COUNTS = [f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")]
_UNSUPPORTED = ("$dynamicRef", "$recursiveRef", "unevaluatedItems", "unevaluatedProperties")
# The form of each keyword that arguments are checked against. The schemas inside one are vetted in their turn.
_KEYWORDS: Schema = {
    "type": ["object", "boolean"],
    "properties": {
        "type": {"anyOf": [_TYPE, {"type": "array", "items": _TYPE, "minItems": 1}]},
        "enum": {"type": "array"},
        "required": _NAMES,
        "uniqueItems": {"type": "boolean"},
        "multipleOf": {"type": "number", "exclusiveMinimum": 0},
        "dependentRequired": {"type": "object", "additionalProperties": _NAMES},
        **{key: {"type": ["object", "boolean"]} for key in _ONE},
        **{key: {"type": "array", "minItems": 1} for key in _MANY},
        **{key: {"type": "object"} for key in _BY_NAME},
        **{key: {"type": "integer", "minimum": 0} for key in _COUNTS},
        **{key: {"type": "number"} for key in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")},
        **{key: {"type": "string"} for key in ("$ref", "pattern", "description")},
        "items": {"type": ["object", "boolean", "array"]},
        "dependencies": {"type": "object", "additionalProperties": {**_NAMES, "type": ["array", "object", "boolean"]}},
    },
}
# An escape, a character class (perhaps unclosed), a counted repeat, or any other character.
_PATTERN_PART = regex.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*+\]?|\{(\d++)(?:,\d*+)?\}|.", regex.S)


def vetted(parameters: object) -> Schema:
    """A private copy of an object's schema, with `type` and `properties` filled in. Raises ValueError."""
    try:
        text = json.dumps(parameters, allow_nan=False, ensure_ascii=False)
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"it is longer than {MAX_CHARACTERS} characters")
        schema = json.loads(text)
    except (TypeError, RecursionError) as error:
        raise ValueError(f"it is not JSON: {error}") from None
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        raise ValueError('it must be a JSON Schema with "type": "object"')
    _check_depth(schema)
    parts = _checked_parts(schema)
    _check_patterns(parts)
    heights: dict[int, int] = {}
    for part in parts:
        _chain_length(part, schema, heights, 0)
    return {"type": "object", "properties": {}, **schema}


def _check_depth(schema: Schema) -> None:
    level: list[Any] = [schema]
    for _ in range(2 * MAX_DEPTH):  # A nested object takes two levels of JSON: `properties`, and the name.
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, dict | list)
        ]
    if level:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")


def _checked_parts(root: Schema) -> list[Schema]:
    """Every schema inside the root, the targets of references included, each with its keywords checked."""
    parts: dict[int, Schema] = {}
    waiting: list[tuple[str, Any]] = [("#", root)]
    while waiting:
        where, part = waiting.pop()
        if isinstance(part, bool) or id(part) in parts:
            continue
        try:
            fit(part, _KEYWORDS, converting=False)
        except ArgumentError as error:
            problem = error.problems[0]
            place = f"{where}/{problem.parameter}".rstrip("/")
            raise ValueError(f"{place} is {problem.got!r:.60}; expected {problem.expected}") from None
        if unsupported := [key for key in _UNSUPPORTED if key in part]:
            raise ValueError(f"{where}/{unsupported[0]} is not supported")
        parts[id(part)] = part
        waiting += [(f"{where}/{step}", child) for step, child in _children(part)]
        if "$ref" in part:
            waiting.append((part["$ref"], resolve(root, part["$ref"])))
    return list(parts.values())


def _children(schema: Schema) -> Iterator[tuple[str, Any]]:
    for key, value in schema.items():
        if key in _BY_NAME:
            for name, child in value.items():
                if key != "dependencies" or not isinstance(child, list):
                    yield f"{key}/{name}", child
        elif key in _MANY or (key == "items" and isinstance(value, list)):
            yield from ((f"{key}/{n}", child) for n, child in enumerate(value))
        elif key in _ONE:
            yield key, value


def _chain_length(part: Schema | bool, root: Schema, known: dict[int, int], depth: int) -> int:
    """How many schemas in a row apply to one and the same value. A cycle of them has no end, and is refused."""
    if isinstance(part, bool):
        return 0
    if depth + known.get(id(part), 0) > MAX_DEPTH:
        raise ValueError(f"its $refs form a cycle, or a chain longer than {MAX_DEPTH}")
    if id(part) not in known:
        in_place = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies")
        following = [child for step, child in _children(part) if step.split("/")[0] in in_place]
        if "$ref" in part:
            following.append(resolve(root, part["$ref"]))
        known[id(part)] = 1 + max((_chain_length(child, root, known, depth + 1) for child in following), default=0)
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
