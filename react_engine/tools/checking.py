"""Check a value against a JSON Schema: convert what can be without loss, and name the faults that remain."""

import time
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from .conversion import OPTIONAL_NULL, closest_choice, convert, with_floats
from .references import Schema

if TYPE_CHECKING:
    from .validator import Check

MAX_SECONDS = 1.0
_LEFT_OUT = object()
_ROUNDS = 8  # A conversion can lay bare the need for another, as with a number in a list in a string.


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
    """The value, converted where needed so that it is valid against a validated schema. Raises ArgumentError."""
    from .validator import Check

    check = Check(schema, time.monotonic() + MAX_SECONDS)
    try:
        value, problems = _fitted(check, value, schema, (), _ROUNDS if converting else 0)
    except (TimeoutError, RecursionError):
        problems = [Problem("constraint", "", f"maxCheckSeconds: {MAX_SECONDS:g}")]
    if problems:
        raise ArgumentError(tuple(problems))
    return with_floats(value, lambda number: int(Decimal(str(number))) if id(number) in check.integers else number)


def path_text(path: Iterable[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def _fitted(check: "Check", value: Any, schema: Any, path: tuple[Any, ...], rounds: int) -> tuple[Any, list[Problem]]:
    """The value after up to `rounds` of converting what the validator refuses, and the problems that it then has."""
    errors = check.errors(value, schema)
    mends = [_mend(check, error, (*path, *error.path), rounds) for error in errors]
    changes: dict[tuple[Any, ...], Any] = {}
    for error, (new, _) in zip(errors, mends, strict=True):
        if new is not error.instance and changes.get(tuple(error.path), _LEFT_OUT) is _LEFT_OUT:
            changes[tuple(error.path)] = new
    if not (changes and rounds):
        problems: dict[tuple[str, str], Problem] = {}
        for problem in (each for _, found in mends for each in found):
            problems.setdefault((problem.parameter, problem.code), problem)
        # Where a value is none of the choices, its type is beside the point.
        chosen = {where for where, code in problems if code == "not_in_enum"}
        return value, [p for p in problems.values() if p.code == "not_in_enum" or p.parameter not in chosen]
    holder: Any = [deepcopy(value)]
    # Inner places go first, since a change further out may take them away.
    for place in sorted(changes, key=len, reverse=True):
        parent, key = holder, 0
        for step in place:
            parent, key = parent[key], step
        if changes[place] is _LEFT_OUT:
            del parent[key]
        else:
            parent[key] = changes[place]
    return _fitted(check, holder[0], schema, path, rounds - 1)


def _mend(check: "Check", error: Any, path: tuple[Any, ...], rounds: int) -> tuple[Any, list[Problem]]:
    """A value to try in place of the refused one, or that one again, and the problems to report if none helps."""
    keyword, rule, value, where = error.validator, error.validator_value, error.instance, path_text(path)
    new, problems = value, [Problem("constraint", where, f"{keyword}: {rule}", value)]
    if keyword in ("enum", "const"):
        choices = rule if keyword == "enum" else [rule]
        new, problems = closest_choice(value, choices), [Problem("not_in_enum", where, tuple(choices), value)]
    elif keyword == "type":
        types, items = [rule] if isinstance(rule, str) else rule, error.schema.get("items")
        new = convert(value, types, items.get("type") if isinstance(items, dict) else None)
        problems = [Problem("wrong_type", where, " | ".join(types), value)]
    elif keyword in ("anyOf", "oneOf") and error.context:
        new, problems = _best_branch(check, value, rule, path, rounds)
    elif keyword == "required":
        problems = [Problem("missing", path_text((*path, name)), tuple(rule)) for name in rule if name not in value]
    elif keyword in ("unexpected", None):
        problems = [Problem("unexpected", where, tuple(rule or ()), value)]
    # Models write null for an optional parameter that they mean to leave out. It is no item of a list.
    leaves_out = error.message == OPTIONAL_NULL and (new is value or isinstance(new, list))
    return _LEFT_OUT if leaves_out else new, problems


def _best_branch(
    check: "Check", value: Any, branches: list[Any], path: tuple[Any, ...], rounds: int
) -> tuple[Any, list[Problem]]:
    """The value as the first branch takes it, or else the problems with the nearest branch."""
    trials = [_fitted(check, value, branch, path, rounds) for branch in branches]
    if fitting := [new for new, problems in trials if not problems]:
        return None if None in fitting else fitting[0], [Problem("constraint", path_text(path), "anyOf", value)]
    where = path_text(path)
    if nearer := [found for _, found in trials if (found[0].code, found[0].parameter) != ("wrong_type", where)]:
        return value, min(nearer, key=len)
    types = dict.fromkeys(found[0].expected for _, found in trials)
    return value, [Problem("wrong_type", where, " | ".join(types), value)]
