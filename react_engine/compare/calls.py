"""Compares the calls that a run made with those that its task wants."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..agent import Result
from ..tools import ArgumentError, Tool
from .tasks import OneOf, Task, WantedCall

_IGNORED_BY_BFCL = re.compile(r"[ ,./_*^-]")


class MadeCall(NamedTuple):
    tool: Tool
    arguments: dict[str, Any] | None  # None if they didn't fit the schema
    ok: bool

    def __str__(self) -> str:
        return str(WantedCall(self.tool.name, self.arguments))


def check_wanted(task: Task, tools: Mapping[str, Tool]) -> None:
    """Raise ValueError for a wanted call that no run could make."""
    for call in task.calls or ():
        if not (tool := tools.get(call.tool)):
            raise ValueError(f"the task wants a call to {call.tool!r}; the tools are: {', '.join(tools) or 'none'}.")
        names = tool.parameters["properties"]
        given = {name for name, value in _arguments(call, tool).items() if not isinstance(value, OneOf)}
        if given - names.keys() and not tool.parameters.get("additionalProperties"):
            raise ValueError(f"the task wants {call}, but that tool's arguments are: {', '.join(names) or 'none'}.")


def compare_calls(task: Task, result: Result, tools: Mapping[str, Tool]) -> tuple[list[WantedCall], list[MadeCall]]:
    """Return the wanted calls that the run didn't make, and the others that it tried which may change things."""
    if task.calls is None:
        return [], []
    wanted, made = task.calls, made_calls(result, tools)
    fits = [[n for n, call in enumerate(made) if _is_wanted(call, each)] for each in wanted]
    usable = [[n for n in numbers if made[n].ok or task.unanswerable] for numbers in fits]
    serves: dict[int, int] = {}  # each made call stands for one wanted call at most

    def assign(want: int, tried: set[int]) -> bool:
        for n in usable[want]:
            if n not in tried:
                tried.add(n)
                if n not in serves or assign(serves[n], tried):
                    serves[n] = want
                    return True
        return False

    def is_failed_try(n: int) -> bool:
        """Whether this is a wanted call that failed, or a call to a wanted tool that never ran."""
        if made[n].arguments is None:
            return any(each.tool == made[n].tool.name for each in wanted)
        return not made[n].ok and any(n in numbers for numbers in fits)

    missing = [each for want, each in enumerate(wanted) if not assign(want, set())]
    return missing, [c for n, c in enumerate(made) if c.tool.side_effects and n not in serves and not is_failed_try(n)]


def made_calls(result: Result, tools: Mapping[str, Tool]) -> list[MadeCall]:
    """List the calls that ran, failed or were refused. One to a tool with no function counts once handed over."""
    steps = (step for step in result.steps if step.kind not in ("repeat", "doubted") and tools[step.tool].function)
    calls = [(step.tool, step.input, step.ok) for step in steps]
    if result.pending:
        calls += [(call.tool, call.input, result.status == "tool_call") for call in result.pending.calls]
    return [MadeCall(tools[name], _bound(tools[name], input), ok) for name, input, ok in calls]


def _bound(tool: Tool, input: Any) -> dict[str, Any] | None:
    try:
        return tool.bind(input)
    except ArgumentError:
        return None


def _arguments(call: WantedCall, tool: Tool) -> dict[str, Any]:
    if call.input is None or isinstance(call.input, dict):
        return call.input or {}
    return {tool.text_parameter or "": call.input}


def _is_wanted(made: MadeCall, wanted: WantedCall) -> bool:
    if made.tool.name != wanted.tool or made.arguments is None:
        return False
    given, filled = made.arguments, made.tool.with_defaults(made.arguments)
    return all(
        _has(given if isinstance(value, OneOf) else filled, name, value, loose=False)
        for name, value in _arguments(wanted, made.tool).items()
    )


def _has(given: dict[str, Any], name: str, wanted: Any, loose: bool) -> bool:
    if not isinstance(wanted, OneOf):
        return name in given and _same(given[name], wanted, loose)
    return any(_same(given[name], each, loose=True) for each in wanted.values) if name in given else wanted.optional


def _same(given: Any, wanted: Any, loose: bool) -> bool:
    """Compare two values, ignoring letter case and, if `loose`, the spaces and punctuation that BFCL ignores."""
    if isinstance(wanted, dict):
        if not isinstance(given, dict) or (loose and given.keys() - wanted.keys()):
            return False
        return all(_has(given, name, each, loose) for name, each in wanted.items())
    if isinstance(wanted, list):
        if not isinstance(given, list) or len(given) != len(wanted):
            return False
        return all(_same(one, other, loose) for one, other in zip(given, wanted, strict=True))
    if loose and isinstance(given, str) and isinstance(wanted, str):
        given, wanted = (_IGNORED_BY_BFCL.sub("", text).replace("'", '"') for text in (given, wanted))
    if isinstance(wanted, str) and (isinstance(given, str) or not loose):  # "6" in a file stands for 6 too
        return str(given).strip().casefold() == wanted.strip().casefold()
    return bool(given == wanted) and isinstance(given, bool) == isinstance(wanted, bool)
