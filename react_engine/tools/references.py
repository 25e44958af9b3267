"""The parts of a JSON Schema, and the local references between them."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]

ANNOTATIONS = frozenset({"title", "description", "default", "examples", "deprecated", "format", "$comment"})
_DEFINITIONS = ("$defs", "definitions")
_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "dependencies", *_DEFINITIONS)
_IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_INSIDE = ("additionalProperties", "propertyNames", "prefixItems", "items", "additionalItems", "contains")


def resolve(root: Schema, reference: str) -> Any:
    """The part of the schema that a local `$ref` points to."""
    if reference != "#" and not reference.startswith("#/"):
        raise ValueError(f"$ref {reference!r} is not local: only references that start with '#/' are followed")
    target: Any = root
    try:
        for step in _steps(reference):
            target = target[int(step) if isinstance(target, list) else step]
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"$ref {reference!r} points to nothing") from None
    return target


def children(schema: Schema, keywords: tuple[str, ...] = (*_BY_NAME, *_IN_PLACE, *_INSIDE)) -> Iterator[Schema]:
    """The schemas directly inside this one, apart from `true` and `false`."""
    for key, value in schema.items():
        if key in keywords:
            parts = value.values() if key in _BY_NAME else value if isinstance(value, list) else [value]
            yield from (part for part in parts if isinstance(part, dict))


def applied_in_place(schema: Schema, root: Schema) -> Iterator[Schema]:
    """The schemas that apply to the same value as this one."""
    yield from children(schema, (*_IN_PLACE, "dependentSchemas", "dependencies"))
    if "$ref" in schema and isinstance(target := resolve(root, schema["$ref"]), dict):
        yield target


def inlined(root: Schema, most_characters: int) -> Schema:
    """A copy with each reference that isn't recursive replaced by its target, or the root if that would be too long."""
    recursive: set[str] = set()
    written = 0

    def expanded(original: Any, followed: tuple[str, ...]) -> Any:
        nonlocal written
        written += len(text := json.dumps(original, ensure_ascii=False))
        if written > most_characters:
            raise OverflowError
        waiting = [copy := json.loads(text)]
        for part in waiting if isinstance(copy, dict) else ():
            waiting += children(part)
            reference = part.get("$ref")
            if reference in followed:
                recursive.update(followed[followed.index(reference) :])
            elif reference is not None and reference not in recursive:
                target = expanded(resolve(root, reference), (*followed, reference))
                if reference not in recursive:
                    _put_in_place(part, target)
        return copy

    try:
        whole: Schema = expanded(root, ("#",))
    except (OverflowError, RecursionError):
        return root
    needed = {tuple(_steps(reference)[:2]) for reference in recursive}
    for key in _DEFINITIONS:
        if kept := {name: part for name, part in whole.pop(key, {}).items() if (key, name) in needed}:
            whole[key] = kept
    return whole


def _steps(reference: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in unquote(reference).split("/")[1:]]


def _put_in_place(part: Schema, target: Schema | bool) -> None:
    del part["$ref"]
    rules = part.keys() - ANNOTATIONS - set(_DEFINITIONS)
    if isinstance(target, dict) and all(key == "type" and target.get(key) == part[key] for key in rules):
        part.update(target | part)
    else:
        part.setdefault("allOf", []).append(target)
