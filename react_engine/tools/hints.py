"""Type hints in both directions: a hint as JSON Schema, and a JSON value as the Python value that the hint names."""

import dataclasses
import datetime
import inspect
import types
from collections import abc
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints
from uuid import UUID

from .checking import Schema, fit
from .conversion import json_type

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_SCALARS: dict[Any, tuple[Schema, abc.Callable[[Any], Any]]] = {
    datetime.datetime: ({"type": "string", "format": "date-time"}, datetime.datetime.fromisoformat),
    datetime.date: ({"type": "string", "format": "date"}, datetime.date.fromisoformat),
    datetime.time: ({"type": "string", "format": "time"}, datetime.time.fromisoformat),
    Decimal: ({"type": "number"}, lambda value: Decimal(str(value))),
    Path: ({"type": "string"}, Path),
    UUID: ({"type": "string", "format": "uuid"}, UUID),
}
_ARRAYS = (list, tuple, set, frozenset, abc.Sequence, abc.MutableSequence, abc.Set, abc.Collection, abc.Iterable)
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)
_UNIONS = (Union, types.UnionType)
# Attributes of the markers that `annotated_types` and pydantic's Field put in Annotated.
_MARKERS = {
    "description": "description",
    "ge": "minimum",
    "le": "maximum",
    "gt": "exclusiveMinimum",
    "lt": "exclusiveMaximum",
    "multiple_of": "multipleOf",
    "pattern": "pattern",
    "min_length": "minLength",
    "max_length": "maxLength",
}


def schema_of(hint: Any, definitions: Schema, enclosing: tuple[type, ...] = ()) -> Schema:
    """The schema of a hint. What pydantic models refer to is added to `definitions`, the root's `$defs`."""

    def inner(part: Any) -> Schema:
        return schema_of(part, definitions, enclosing)

    hint = _unwrapped(hint)
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        return _annotated(inner(arguments[0]), arguments[1:])
    if origin in _UNIONS:
        return {"anyOf": [inner(part) for part in arguments]}
    if origin is Literal:
        return _choices([plain_value(choice) for choice in arguments])
    if origin is Any or origin is object or not isinstance(origin, type):
        return {}
    if origin in _PLAIN:
        return {"type": _PLAIN[origin]}
    if origin in _SCALARS:
        return dict(_SCALARS[origin][0])
    if issubclass(origin, Enum):
        return _choices([member.value for member in origin])
    if origin is tuple and arguments and arguments[-1] is not ...:
        size = len(arguments)
        return {"type": "array", "prefixItems": [inner(part) for part in arguments], "minItems": size, "maxItems": size}
    if origin in _ARRAYS:
        return {"type": "array", "items": inner(arguments[0])} if arguments else {"type": "array"}
    if origin in _MAPPINGS:
        return {"type": "object", "additionalProperties": inner(arguments[1])} if arguments else {"type": "object"}
    if hasattr(origin, "model_json_schema"):
        schema: Schema = origin.model_json_schema()
        definitions.update(schema.pop("$defs", {}))
        return schema
    if dataclasses.is_dataclass(origin) or _is_typed_dict(origin):
        return {"type": "object"} if origin in enclosing else _record(origin, definitions, (*enclosing, origin))
    raise ValueError(f"a model can't write a {origin.__name__} as JSON")


def restored(value: Any, hint: Any) -> Any:
    """A checked JSON value as the Python value that its hint names: an Enum's member, a dataclass, a set."""
    if hint is str or hint is int or hint is Any or value is None:
        return value
    hint = _unwrapped(hint)
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        return restored(value, arguments[0])
    if origin in _UNIONS:
        return restored(value, next((part for part in arguments if _fits(value, part)), Any))
    if origin is Literal:
        return next((choice for choice in arguments if plain_value(choice) == value), value)
    if not isinstance(origin, type):
        return value
    if origin is float:
        return float(value) if type(value) is int and abs(value) <= 2**53 else value
    if origin in _SCALARS:
        return _SCALARS[origin][1](value)
    if issubclass(origin, Enum):
        return origin(value)
    if origin in _ARRAYS and isinstance(value, list):
        fixed = origin is tuple and arguments and arguments[-1] is not ...
        hints = arguments if fixed else (arguments[:1] or (Any,)) * len(value)
        container: Any = set if origin is abc.Set else list if inspect.isabstract(origin) else origin
        return container(map(restored, value, hints))
    return _restored_object(value, origin, arguments) if isinstance(value, dict) else value


def plain_value(value: Any) -> Any:
    return value.value if isinstance(value, Enum) else value


def _restored_object(value: Schema, origin: Any, arguments: tuple[Any, ...]) -> Any:
    if origin in _MAPPINGS and arguments:
        keys, items = arguments
        return {int(key) if keys is int else restored(key, keys): restored(item, items) for key, item in value.items()}
    if hasattr(origin, "model_validate"):
        return origin.model_validate(value)
    if dataclasses.is_dataclass(origin) or _is_typed_dict(origin):
        hints = _field_hints(origin)
        return origin(**{name: restored(item, hints.get(name, Any)) for name, item in value.items()})
    return value


def _fits(value: Any, hint: Any) -> bool:
    definitions: Schema = {}
    try:
        fit(value, {**schema_of(hint, definitions), "$defs": definitions}, converting=False)
    except ValueError:
        return False
    return True


def _unwrapped(hint: Any) -> Any:
    """The hint behind a NewType, a `type` alias, or a TypedDict's Required and NotRequired."""
    if _wrapper_name(hint) in ("Required", "NotRequired", "ReadOnly"):
        return _unwrapped(get_args(hint)[0])
    if type(hint).__name__ == "TypeAliasType":
        return _unwrapped(hint.__value__)
    return _unwrapped(hint.__supertype__) if hasattr(hint, "__supertype__") else hint


def _wrapper_name(hint: Any) -> str:
    return getattr(get_origin(hint), "_name", "")


def _is_typed_dict(origin: type) -> bool:
    return hasattr(origin, "__required_keys__")


def _field_hints(record: type) -> dict[str, Any]:
    try:
        return get_type_hints(record, localns={record.__name__: record}, include_extras=True)
    except NameError as error:
        raise ValueError(f"a field of {record.__name__} has a hint that can't be found: {error}") from None


def _record(record: Any, definitions: Schema, enclosing: tuple[type, ...]) -> Schema:
    hints = _field_hints(record)
    if _is_typed_dict(record):
        # `__required_keys__` overlooks Required and NotRequired in string annotations.
        marks = {name: _wrapper_name(hint) for name, hint in hints.items()}
        assumed = record.__required_keys__
        required = [n for n, mark in marks.items() if mark == "Required" or (n in assumed and mark != "NotRequired")]
    else:
        parameters = inspect.signature(record).parameters
        hints = {name: hints.get(name, Any) for name in parameters}
        required = [name for name, parameter in parameters.items() if parameter.default is parameter.empty]
    properties = {name: schema_of(hint, definitions, enclosing) for name, hint in hints.items()}
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _choices(values: list[Any]) -> Schema:
    kinds = {json_type(value) for value in values}
    return {"type": kinds.pop(), "enum": values} if len(kinds) == 1 and all(kinds) else {"enum": values}


def _annotated(schema: Schema, markers: abc.Iterable[Any]) -> Schema:
    for marker in markers:
        if isinstance(marker, str):
            schema["description"] = marker
        elif isinstance(marker, dict):
            schema.update(marker)
        else:
            for attribute, keyword in _MARKERS.items():
                if isinstance(value := getattr(marker, attribute, None), str | int | float):
                    schema[keyword.replace("Length", "Items") if schema.get("type") == "array" else keyword] = value
            _annotated(schema, getattr(marker, "metadata", ()))
    return schema
