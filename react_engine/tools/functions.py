"""Read a Python callable: its name, its docstring, the schema of its parameters, and how to call it."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from decimal import Decimal
from functools import partial
from inspect import Parameter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, get_type_hints

from .conversion import comparable
from .docstrings import split_docstring
from .references import Schema
from .schemas import vetted

if TYPE_CHECKING:
    from .hints import Shape

Function = Callable[..., Any]

_HINTS_FROM_DEFAULTS = {bool: bool, str: str, int: float, float: float}
_PLAIN_HINTS = (Any, str, int, bool)  # JSON gives these as they are.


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
    from .hints import Shape

    parameters = _parameters(function)
    if "self" in parameters:
        raise ValueError("a method needs its object: leave it undecorated, and pass tool(instance.method)")
    named = {
        name: p.replace(annotation=_HINTS_FROM_DEFAULTS.get(type(p.default), Any)) if p.annotation is Any else p
        for name, p in _open_parameters(function, parameters).items()
    }
    schema = {"required": [], **_shape(named, every_required=True).schema}
    del schema["additionalProperties"]
    described = documentation_of(function)[1]
    for name, part in schema["properties"].items():
        default = part.get("default", named[name].default if name in named else Parameter.empty)
        others = [branch for branch in part.get("anyOf", ()) if branch != {"type": "null"}]
        if default is None and len(others) == 1:
            # `x: int | None = None` reads more simply as an integer that may be left out; null does leave it out.
            del part["anyOf"]
            part.update(others[0] | part)
        if default is None:
            part.pop("default", None)
        if described.get(name):
            part.setdefault("description", described[name])
    for parameter in parameters.values():
        if parameter.kind is Parameter.VAR_KEYWORD and not _fixed(function):
            schema["additionalProperties"] = vetted(Shape(parameter.annotation).schema) or True
    return {"type": "object", "properties": schema["properties"], **schema}


class Caller:
    """Calls a function with checked JSON arguments, turned into the Python values that it expects."""

    def __init__(self, function: Function, schema: Schema) -> None:
        parameters, properties = _parameters(function), schema["properties"]
        named = _open_parameters(function, parameters)
        typed = {name: p for name, p in named.items() if p.annotation not in _PLAIN_HINTS or _is_field(p.default)}
        self._function = function
        self._shape = _shape(typed, every_required=False) if typed else None
        self._positional = {name: p.default for name, p in parameters.items() if p.kind is Parameter.POSITIONAL_ONLY}
        self._own_defaults = {name: p.default for name, p in named.items() if p.default is not Parameter.empty}
        # An explicit schema may promise a default that the function lacks.
        self._defaults = {
            name: part["default"]
            for name, part in properties.items()
            if isinstance(part, dict) and "default" in part
            if (parameters[name].default is Parameter.empty if name in parameters else part["default"] is not None)
        }

    def __call__(self, arguments: dict[str, Any]) -> Any:
        values = self._defaults | arguments
        if self._shape:
            # `day: date = None` is a common way to write an optional parameter, and pydantic would refuse its null.
            given = {
                name: v for name, v in values.items() if v is not None or self._own_defaults.get(name, 0) is not None
            }
            values = self._shape.value(given)
        elif any(isinstance(value, list | dict) for value in values.values()):
            values = deepcopy(values)  # A tool that changes its input must not change the record of the call.
        leading = [values.pop(name, default) for name, default in self._positional.items()]
        return self._function(*leading, **values)

    def is_default(self, name: str, value: Any) -> bool:
        """Whether a JSON value is the function's own default for a parameter."""
        if name not in self._own_defaults:
            return False
        from pydantic_core import to_jsonable_python

        default = self._own_defaults[name]
        try:
            default = default.get_default(call_default_factory=True) if _is_field(default) else default
            default = float(default) if isinstance(default, Decimal) else to_jsonable_python(default)
        except ValueError:
            return False
        return comparable(default) == comparable(value)


def _shape(parameters: dict[str, Parameter], every_required: bool) -> "Shape":
    """The shape of the parameters that a model can write. With `every_required`, only optional ones are left out."""
    from .hints import Shape

    with suppress(ValueError):
        return Shape(parameters)
    usable = {}
    for name, parameter in parameters.items():
        try:
            Shape({name: parameter})
            usable[name] = parameter
        except ValueError as error:
            if every_required and parameter.default is Parameter.empty:
                raise ValueError(f"parameter {name!r}: {error}; fix its value with functools.partial") from None
    return Shape(usable)


def _is_field(default: Any) -> bool:
    return hasattr(type(default), "get_default")  # pydantic's Field, told without importing it.


def _fixed(function: Function) -> dict[str, Any]:
    """What a partial has fixed, such as a key. It is neither shown to the model nor open to it."""
    return function.keywords if isinstance(function, partial) else {}


def _open_parameters(function: Function, parameters: dict[str, Parameter]) -> dict[str, Parameter]:
    variadic = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    return {name: p for name, p in parameters.items() if p.kind not in variadic and name not in _fixed(function)}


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
