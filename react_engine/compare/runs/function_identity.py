"""Tells apart functions that stand for a model, as a server's weights tell its models apart."""

import dis
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType
from typing import Any

_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<frozen")


def described(value: Any, seen: tuple[Any, ...] = ()) -> Any:
    """A callable's code and the constants that it names, such as a model's name, as JSON data."""
    if isinstance(value, str | bytes | int | float | PurePath):
        return repr(value)
    if any(value is outer for outer in seen) or (parts := _parts(value)) is None:
        return None
    return [described(part, (*seen, value)) for part in parts]


def _parts(value: Any) -> tuple[Any, ...] | None:
    if isinstance(value, tuple):
        return value
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_consts
    if isinstance(value, partial):
        return value.func, value.args, tuple(value.keywords.items())
    if isinstance(value, FunctionType):
        scope = dict(value.__globals__)
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            with suppress(ValueError):  # a cell that is not yet filled
                scope[name] = cell.cell_contents
        return value.__defaults__, tuple((value.__kwdefaults__ or {}).items()), _with_constants(value.__code__, scope)
    if isinstance(value, MethodType) and isinstance(function := value.__func__, FunctionType):
        return function, _with_constants(function.__code__, getattr(value.__self__, "__dict__", {}))
    return (value.__call__,) if callable(value) and isinstance(value.__call__, MethodType) else None


def _with_constants(code: CodeType, scope: dict[str, Any]) -> tuple[Any, ...]:
    """What the code assigns to is a counter or the like, and differs when a comparison is repeated."""
    if code.co_filename.startswith(_LIBRARIES):
        return (code.co_name, *(scope.get(name) for name in code.co_freevars))
    steps = [step for step in _instructions(code) if isinstance(step.argval, str) and "CONST" not in step.opname]
    names = {step.argval for step in steps} - {step.argval for step in steps if step.opname.startswith("STORE")}
    return code, tuple((name, scope[name]) for name in sorted(names) if name in scope)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
