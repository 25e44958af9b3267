"""Check a value against a JSON Schema, converting it on the way.

A general validator would do neither of the two things needed here: convert what a model wrote, and finish in
bounded time on a schema from a stranger.
"""

import operator
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any
from urllib.parse import unquote

import regex

from .conversion import closest_choice, comparable, convert, json_type

MAX_SECONDS = 1.0

Schema = dict[str, Any]

_BOUNDS: dict[str, Callable[[Any, Any], bool]] = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
    "multipleOf": lambda value, step: Fraction(str(value)) % Fraction(str(step)) == 0,
}
_SIZE_KEYWORDS = {
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
    "object": ("minProperties", "maxProperties"),
}
_COMBINERS = frozenset({"$ref", "allOf", "anyOf", "oneOf", "not", "if"})


@dataclass(frozen=True)
class Problem:
    """One fault in a call's arguments, as data for a template to word.

    `code` is missing, unexpected, wrong_type, not_in_enum, constraint or needs_object. `parameter` is a path such as
    `stops[0].city`, and is empty where the fault is in the input as a whole.
    """

    code: str
    parameter: str = ""
    expected: Any = None
    got: Any = None


class ArgumentError(ValueError):
    """The input doesn't fit the tool's parameters."""

    def __init__(self, problems: tuple[Problem, ...]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "; ".join(f"{p.parameter or 'input'}: {p.code} (expected {p.expected})" for p in self.problems)


def fit(value: Any, schema: Schema, *, converting: bool = True) -> Any:
    """The value, converted where needed so that it is valid against the schema. Raises ArgumentError."""
    walk = _Walk(schema, time.monotonic() + MAX_SECONDS, converting)
    try:
        value = walk.fit(value, schema, "")
        if walk.combined and converting and not walk.problems:
            # What one part of a combined schema converted, another may no longer accept.
            walk.converting = False
            walk.fit(value, schema, "")
    except (TimeoutError, RecursionError):
        raise ArgumentError((Problem("constraint", "", f"maxCheckSeconds: {MAX_SECONDS:g}"),)) from None
    if walk.problems:
        raise ArgumentError(tuple(walk.problems))
    return value


def resolve(root: Schema, reference: str) -> Any:
    """The part of the schema that a local `$ref` points to."""
    if reference != "#" and not reference.startswith("#/"):
        raise ValueError(f"$ref {reference!r} is not local: only references that start with '#/' are followed")
    target: Any = root
    try:
        for part in unquote(reference).split("/")[1:]:
            target = target[int(part) if isinstance(target, list) else part.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"$ref {reference!r} points to nothing") from None
    return target


class _Walk:
    def __init__(self, root: Schema, deadline: float, converting: bool) -> None:
        self.root = root
        self.deadline = deadline
        self.converting = converting
        self.combined = False
        self.problems: list[Problem] = []

    def fit(self, value: Any, schema: Schema | bool, path: str) -> Any:
        if time.monotonic() > self.deadline:
            raise TimeoutError
        if isinstance(schema, bool):
            if not schema:
                self.problems.append(Problem("unexpected", path, (), value))
            return value
        if not _COMBINERS.isdisjoint(schema):
            value = self._fit_combined(value, schema, path)
        if "enum" in schema:
            value, known = self._fit_choice(value, schema["enum"], path)
            if not known:
                return value
        if "const" in schema:
            value, _ = self._fit_choice(value, [schema["const"]], path)
        if "type" in schema:
            types = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
            if self.converting and not _has_type(value, types):
                items = schema.get("items")
                value = convert(value, types, items.get("type") if isinstance(items, dict) else None)
            if not _has_type(value, types):
                self.problems.append(Problem("wrong_type", path, " | ".join(types), value))
                return value
            if isinstance(value, float) and "number" not in types:
                value = int(Decimal(repr(value)))
        if isinstance(value, dict):
            value = self._fit_object(value, schema, path)
        elif isinstance(value, list):
            value = self._fit_array(value, schema, path)
        for keyword in self._broken_constraints(value, schema):
            self.problems.append(Problem("constraint", path, f"{keyword}: {schema[keyword]}", value))
        return value

    def _try(self, value: Any, schema: Schema | bool, path: str = "", *, converting: bool) -> tuple[Any, list[Problem]]:
        trial = _Walk(self.root, self.deadline, converting)
        return trial.fit(value, schema, path), trial.problems

    def _accepts(self, schema: Schema | bool, value: Any) -> bool:
        return not self._try(value, schema, converting=False)[1]

    def _matches(self, pattern: str, text: str) -> bool:
        return regex.search(pattern, text, timeout=max(self.deadline - time.monotonic(), 0.001)) is not None

    def _fit_choice(self, value: Any, choices: list[Any], path: str) -> tuple[Any, bool]:
        allowed = [comparable(choice) for choice in choices]
        if self.converting and comparable(value) not in allowed:
            value = closest_choice(value, choices)
        if not (known := comparable(value) in allowed):
            self.problems.append(Problem("not_in_enum", path, tuple(choices), value))
        return value, known

    def _fit_combined(self, value: Any, schema: Schema, path: str) -> Any:
        self.combined = True
        if "$ref" in schema:
            value = self.fit(value, resolve(self.root, schema["$ref"]), path)
        for part in schema.get("allOf", ()):
            value = self.fit(value, part, path)
        for keyword in ("anyOf", "oneOf"):
            if keyword in schema:
                value = self._fit_any(value, schema[keyword], path)
        if "if" in schema:
            value = self.fit(value, schema.get("then" if self._accepts(schema["if"], value) else "else", True), path)
        return value

    def _fit_any(self, value: Any, branches: list[Schema | bool], path: str) -> Any:
        # A branch that takes the value as it is wins over one that would convert it.
        for converting in (False, True) if self.converting else (False,):
            failures = []
            for branch in branches:
                fitted, problems = self._try(value, branch, path, converting=converting)
                if not problems:
                    return fitted
                failures.append(problems)
        nearer = [found for found in failures if (found[0].code, found[0].parameter) != ("wrong_type", path)]
        if nearer:
            fewest = min(nearer, key=len)
            self.problems += fewest
        else:
            types = dict.fromkeys(found[0].expected for found in failures)
            self.problems.append(Problem("wrong_type", path, " | ".join(types), value))
        return value

    def _fit_object(self, value: dict[str, Any], schema: Schema, path: str) -> dict[str, Any]:
        properties, required = schema.get("properties", {}), schema.get("required", ())
        prefix = f"{path}." if path else ""
        fitted = {}
        for name, item in value.items():
            parts = [properties[name]] if name in properties else []
            parts += [part for key, part in schema.get("patternProperties", {}).items() if self._matches(key, name)]
            for part in parts or [schema.get("additionalProperties", True)]:
                if part is False:
                    self.problems.append(Problem("unexpected", f"{prefix}{name}", tuple(properties), item))
                elif item is None and self.converting and name not in required and not self._accepts(part, None):
                    break  # Models write null for an optional parameter that they mean to leave out.
                else:
                    item = self.fit(item, part, f"{prefix}{name}")
            else:
                fitted[name] = item
        for keyword in ("dependencies", "dependentRequired", "dependentSchemas"):
            for name, needs in schema.get(keyword, {}).items():
                if name in fitted:
                    rule = {"required": needs} if isinstance(needs, list) else needs
                    self.problems += self._try(fitted, rule, path, converting=False)[1]
        for name in required:
            if name not in fitted:
                self.problems.append(Problem("missing", f"{prefix}{name}", tuple(required)))
        return fitted

    def _fit_array(self, value: list[Any], schema: Schema, path: str) -> list[Any]:
        first, rest = schema.get("prefixItems", ()), schema.get("items", True)
        if isinstance(rest, list):  # How drafts before 2020 spell a tuple.
            first, rest = rest, schema.get("additionalItems", True)
        return [self.fit(item, first[n] if n < len(first) else rest, f"{path}[{n}]") for n, item in enumerate(value)]

    def _broken_constraints(self, value: Any, schema: Schema) -> Iterator[str]:
        kind = json_type(value)
        if kind in ("integer", "number"):
            yield from (key for key, holds in _BOUNDS.items() if key in schema and not holds(value, schema[key]))
        elif kind in _SIZE_KEYWORDS:
            least, most = _SIZE_KEYWORDS[kind]
            if len(value) < schema.get(least, 0):
                yield least
            if len(value) > schema.get(most, len(value)):
                yield most
        if kind == "string" and "pattern" in schema and not self._matches(schema["pattern"], value):
            yield "pattern"
        if kind == "array" and schema.get("uniqueItems") and len(set(map(comparable, value))) < len(value):
            yield "uniqueItems"
        if kind == "array" and "contains" in schema:
            count = sum(self._accepts(schema["contains"], item) for item in value)
            if not schema.get("minContains", 1) <= count <= schema.get("maxContains", count):
                yield "contains"
        names = schema.get("propertyNames")
        if kind == "object" and names is not None and not all(self._accepts(names, name) for name in value):
            yield "propertyNames"
        if "not" in schema and self._accepts(schema["not"], value):
            yield "not"
        if "oneOf" in schema and sum(self._accepts(branch, value) for branch in schema["oneOf"]) > 1:
            yield "oneOf"


def _has_type(value: Any, types: list[str]) -> bool:
    found = json_type(value)
    return found in types or (found == "integer" and "number" in types)
