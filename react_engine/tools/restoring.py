"""Turn a checked JSON value into the Python value that its hint names: an Enum's member, a dataclass, a set.

Hints are read once, when a tool is made: in another process, the names in a string annotation may be gone.
The restorers are partials so that they can be pickled with the tool.
"""

import datetime
import inspect
from collections import abc
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin
from uuid import UUID

from .checking import ArgumentError, Schema, fit
from .hints import ARRAYS, MAPPINGS, UNIONS, field_hints, is_record, plain_value, schema_of, unwrapped

Restorer = abc.Callable[[Any], Any]


def restorer(hint: Any, records: dict[type, Restorer]) -> Restorer:
    """`records` holds the restorers of the dataclasses met so far, since one may contain itself."""
    hint = unwrapped(hint)
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        return restorer(arguments[0], records)
    if origin in UNIONS:
        return partial(_first_that_fits, list(_branches(arguments, records)))
    if origin is Literal:
        return partial(_choice, arguments)
    if not isinstance(origin, type):
        return _unchanged
    if origin in (datetime.datetime, datetime.date, datetime.time):
        return partial(_from_iso, origin)
    if origin in (float, Decimal):
        return _float if origin is float else _decimal
    if origin in (Path, UUID) or issubclass(origin, Enum):
        return origin
    if origin in ARRAYS:
        container = set if origin is abc.Set else list if inspect.isabstract(origin) else origin
        return partial(_array, container, [restorer(part, records) for part in arguments or [Any] if part is not ...])
    if origin in MAPPINGS and arguments:
        keys = int if arguments[0] is int else restorer(arguments[0], records)
        return partial(_mapping, keys, restorer(arguments[1], records))
    if hasattr(origin, "model_validate"):
        return partial(origin.model_validate)
    if is_record(origin) and origin not in records:
        fields: dict[str, Restorer] = {}
        records[origin] = partial(_record, origin, fields)
        fields.update({name: restorer(part, records) for name, part in field_hints(origin).items()})
    return records.get(origin, _unchanged)


def restored_fields(restorers: dict[str, Restorer], values: dict[str, Any]) -> dict[str, Any]:
    return {name: value if value is None else restorers.get(name, _unchanged)(value) for name, value in values.items()}


def _branches(hints: tuple[Any, ...], records: dict[type, Restorer]) -> abc.Iterator[tuple[Schema, Restorer]]:
    for hint in hints:
        definitions: Schema = {}
        with suppress(ValueError):  # Under an explicit schema, a hint needn't have a JSON form.
            yield {**schema_of(hint, definitions), "$defs": definitions}, restorer(hint, records)


def _first_that_fits(branches: list[tuple[Schema, Restorer]], value: Any) -> Any:
    for schema, restore in branches:
        with suppress(ArgumentError):
            return restore(fit(value, schema, converting=False))
    return value


def _unchanged(value: Any) -> Any:
    return value


def _choice(choices: tuple[Any, ...], value: Any) -> Any:
    return next((choice for choice in choices if plain_value(choice) == value), value)


def _from_iso(kind: Any, text: str) -> Any:
    return kind.fromisoformat(text.replace("Z", "+00:00"))  # Python 3.10 doesn't know Z.


def _float(value: Any) -> Any:
    return float(value) if type(value) is int and abs(value) <= 2**53 else value


def _decimal(value: Any) -> Decimal:
    return Decimal(str(value))


def _array(container: Any, items: list[Restorer], value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return container(restore(item) for restore, item in zip(cycle(items), value))


def _mapping(keys: Restorer, items: Restorer, value: dict[str, Any]) -> dict[Any, Any]:
    return {keys(key): items(item) for key, item in value.items()}


def _record(record: type, fields: dict[str, Restorer], value: dict[str, Any]) -> Any:
    return record(**restored_fields(fields, value))
