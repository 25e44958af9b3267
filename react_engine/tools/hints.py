"""Type hints as JSON Schema."""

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

from .checking import Schema
from .conversion import json_type

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_SCALARS: dict[type, Schema] = {
    datetime.datetime: {"type": "string", "format": "date-time"},
    datetime.date: {"type": "string", "format": "date"},
    datetime.time: {"type": "string", "format": "time"},
    Decimal: {"type": "number"},
    Path: {"type": "string"},
    UUID: {"type": "string", "format": "uuid"},
}
ARRAYS = (list, tuple, set, frozenset, abc.Sequence, abc.MutableSequence, abc.Set, abc.Collection, abc.Iterable)
MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)
UNIONS = (Union, types.UnionType)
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

    hint = unwrapped(hint)
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        return _annotated(inner(arguments[0]), arguments[1:])
    if origin in UNIONS:
        return {"anyOf": [inner(part) for part in arguments]}
    if origin is Literal:
        return _choices([plain_value(choice) for choice in arguments])
    if origin is Any or origin is object or not isinstance(origin, type):
        return {}
    if origin in _PLAIN:
        return {"type": _PLAIN[origin]}
    if origin in _SCALARS:
        return dict(_SCALARS[origin])
    if issubclass(origin, Enum):
        return _choices([member.value for member in origin])
    if origin is tuple and arguments and arguments[-1] is not ...:
        size = len(arguments)
        return {"type": "array", "prefixItems": [inner(part) for part in arguments], "minItems": size, "maxItems": size}
    if origin in ARRAYS:
        return {"type": "array", "items": inner(arguments[0])} if arguments else {"type": "array"}
    if origin in MAPPINGS:
        return {"type": "object", "additionalProperties": inner(arguments[1])} if arguments else {"type": "object"}
    if hasattr(origin, "model_json_schema"):
        schema: Schema = origin.model_json_schema()
        definitions.update(schema.pop("$defs", {}))
        return schema
    if is_record(origin):
        return {"type": "object"} if origin in enclosing else _record(origin, definitions, (*enclosing, origin))
    raise ValueError(f"a model can't write a {origin.__name__} as JSON")


def plain_value(value: Any) -> Any:
    return value.value if isinstance(value, Enum) else value


def is_record(origin: type) -> bool:
    return dataclasses.is_dataclass(origin) or _is_typed_dict(origin)


def unwrapped(hint: Any) -> Any:
    """The hint behind a NewType, a `type` alias, or a TypedDict's Required and NotRequired."""
    if _wrapper_name(hint) in ("Required", "NotRequired", "ReadOnly"):
        return unwrapped(get_args(hint)[0])
    if type(hint).__name__ == "TypeAliasType":
        return unwrapped(hint.__value__)
    return unwrapped(hint.__supertype__) if hasattr(hint, "__supertype__") else hint


def _wrapper_name(hint: Any) -> str:
    return getattr(get_origin(hint), "_name", "")


def _is_typed_dict(origin: type) -> bool:
    return hasattr(origin, "__required_keys__")


def field_hints(record: type) -> dict[str, Any]:
    try:
        return get_type_hints(record, localns={record.__name__: record}, include_extras=True)
    except NameError as error:
        raise ValueError(f"a field of {record.__name__} has a hint that can't be found: {error}") from None


def _record(record: Any, definitions: Schema, enclosing: tuple[type, ...]) -> Schema:
    hints = field_hints(record)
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
