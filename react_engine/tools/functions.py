"""Read a Python callable: its name, its docstring, the schema of its parameters, and how to call it."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from inspect import Parameter
from types import SimpleNamespace
from typing import Any, get_type_hints

from .checking import Schema
from .conversion import json_type
from .docstrings import split_docstring
from .hints import plain_value, schema_of
from .restoring import restored_fields, restorer

Function = Callable[..., Any]

_HINTS_FROM_DEFAULTS = {bool: bool, str: str, int: float, float: float}


class TwoForms:
    """A function with a blocking and an async form. On an event loop, calling it makes the coroutine."""

    def __init__(self, blocking: Function, awaitable: Function) -> None:
        self._blocking, self._awaitable = blocking, awaitable

    def __call__(self, /, **arguments: Any) -> Any:
        import asyncio

        return (self._awaitable if asyncio._get_running_loop() else self._blocking)(**arguments)


def makes_coroutine(function: Function) -> bool:
    """Whether a call on an event loop runs none of the function's code. A plain wrapper may block."""
    function = _underlying(function)
    if isinstance(function, TwoForms) or inspect.iscoroutinefunction(function):
        return True
    return inspect.iscoroutinefunction(type(function).__call__)


def name_of(function: Function) -> str:
    function = _underlying(function)
    return getattr(function, "__name__", type(function).__name__)


def documentation_of(function: Function) -> tuple[str, dict[str, str]]:
    """The description of a callable, and of each of its parameters."""
    function = _underlying(function)
    body = _body(function)
    return split_docstring(inspect.getdoc(function) or (body.__doc__ if inspect.isfunction(body) else None))


def schema_from_signature(function: Function) -> Schema:
    _, described = documentation_of(function)
    schema: Schema = {"type": "object", "properties": {}, "required": []}
    definitions: Schema = {}
    # What a partial has fixed, such as a key, is neither shown to the model nor open to it.
    fixed = function.keywords if isinstance(function, partial) else {}
    for name, parameter in _parameters(function).items():
        if name == "self":
            raise ValueError("a method needs its object: leave it undecorated, and pass tool(instance.method)")
        if parameter.kind is Parameter.VAR_KEYWORD and not fixed:
            schema["additionalProperties"] = schema_of(parameter.annotation, definitions) or True
        elif parameter.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD) and name not in fixed:
            try:
                schema["properties"][name] = _parameter_schema(parameter, described.get(name), definitions)
            except ValueError as error:
                if parameter.default is Parameter.empty:
                    raise ValueError(f"parameter {name!r}: {error}; fix its value with functools.partial") from None
            if parameter.default is Parameter.empty:
                schema["required"].append(name)
    return {**schema, "$defs": definitions} if definitions else schema


class Caller:
    """Calls a function with checked JSON arguments, turned into the Python values that it expects."""

    def __init__(self, function: Function, schema: Schema) -> None:
        parameters, properties = _parameters(function), schema["properties"]
        self._function = function
        self._restorers = {name: restorer(p.annotation, {}) for name, p in parameters.items() if name in properties}
        self._positional = {name: p.default for name, p in parameters.items() if p.kind is Parameter.POSITIONAL_ONLY}
        # An explicit schema may promise a default that the function lacks.
        self._defaults = {
            name: part["default"]
            for name, part in properties.items()
            if isinstance(part, dict) and "default" in part
            if (parameters[name].default is Parameter.empty if name in parameters else part["default"] is not None)
        }

    def __call__(self, arguments: dict[str, Any]) -> Any:
        values = self._defaults | arguments
        if any(isinstance(value, list | dict) for value in values.values()):
            values = deepcopy(values)  # A tool that changes its input must not change the record of the call.
        values = restored_fields(self._restorers, values)
        leading = [values.pop(name, default) for name, default in self._positional.items()]
        return self._function(*leading, **values)


def _parameter_schema(parameter: Parameter, description: str | None, definitions: Schema) -> Schema:
    default = plain_value(parameter.default)
    hint = parameter.annotation
    schema = schema_of(_HINTS_FROM_DEFAULTS.get(type(default), Any) if hint is Any else hint, definitions)
    if default is None and {"type": "null"} in schema.get("anyOf", ()) and len(schema["anyOf"]) == 2:
        # `x: int | None = None` reads more simply as an integer that may be left out; null does leave it out.
        schema.update(next(part for part in schema.pop("anyOf") if part != {"type": "null"}))
    if description:
        schema.setdefault("description", description)
    if json_type(default) in ("string", "integer", "number", "boolean"):
        schema["default"] = default
    return schema


def _underlying(function: Function) -> Function:
    return _underlying(function.func) if isinstance(function, partial) else function


def _body(function: Function) -> Any:
    """The function whose module gives meaning to string annotations."""
    function = inspect.unwrap(_underlying(function))
    if inspect.isroutine(function):
        return function
    return inspect.getattr_static(function, "__init__" if inspect.isclass(function) else "__call__")


def _parameters(function: Function) -> dict[str, Parameter]:
    """The signature's parameters, each with its hint evaluated, and Any where it has none."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some functions written in C have none.
        return {}
    namespace = getattr(_body(function), "__globals__", {})
    return {
        name: parameter.replace(annotation=_evaluated(parameter, namespace))
        for name, parameter in signature.parameters.items()
    }


def _evaluated(parameter: Parameter, namespace: dict[str, Any]) -> Any:
    if parameter.annotation is Parameter.empty:
        return Any
    # One hint at a time, so that a name imported only for the type checker doesn't cost the others theirs.
    holder = SimpleNamespace(__annotations__={"hint": parameter.annotation})
    try:
        return get_type_hints(holder, namespace, include_extras=True)["hint"]
    except (NameError, AttributeError, SyntaxError, TypeError):
        return Any
