"""Lossless conversions of one value to the JSON type that a schema asks for."""

import json
import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

OPTIONAL_NULL = "a null for a member that may be left out"

_NUMERAL = re.compile(r"[+-]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?")
_TYPES = {type(None): "null", bool: "boolean", int: "integer", str: "string", list: "array", dict: "object"}
_WORDS = {"true": True, "yes": True, "false": False, "no": False}
_LONGEST_NUMERAL = 1000


def json_type(value: object) -> str:
    """The narrowest JSON Schema type of a value, or "" for what JSON can't hold."""
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number" if math.isfinite(value) else ""
    return _TYPES.get(type(value), "")


def comparable(value: Any) -> object:
    """A hashable form that is equal where JSON values are: 1 equals 1.0, but not true."""
    if isinstance(value, dict):
        return frozenset((key, comparable(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(comparable(item) for item in value)
    return isinstance(value, bool), value


def is_null(value: Any) -> bool:
    """Whether the value is null, or a string that spells it as JSON or Python does."""
    return value is None or (isinstance(value, str) and value.strip().lower() in ("null", "none"))


def convert(value: Any, types: Sequence[str], item_type: object = None) -> Any:
    """The value as the first of `types` that keeps its meaning, or unchanged if none does."""
    if "null" in types and is_null(value):
        return None
    for name in types:
        try:
            converted = _to_array(value, item_type) if name == "array" else _CONVERTERS[name](value)
        except (ValueError, LookupError, RecursionError):
            continue
        found = json_type(converted)
        if found == name or (found, name) == ("integer", "number"):
            return converted
    return value


def closest_choice(value: Any, choices: Sequence[Any]) -> Any:
    """The one choice that differs from the value only in letter case or quoting, or else the value."""
    matches = [choice for choice in choices if _spelling(choice) == _spelling(value)]
    return matches[0] if len(matches) == 1 else value


def _spelling(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value, default=repr)).strip().casefold()


def _to_number(value: Any) -> Any:
    if not isinstance(value, str) or len(value) > _LONGEST_NUMERAL or not _NUMERAL.fullmatch(value.strip()):
        return value
    exact = Decimal(value.strip().replace(",", ""))
    if exact == exact.to_integral_value():
        return int(exact)
    # A fraction too fine for a float would come out as a whole number.
    return value if float(exact).is_integer() else float(exact)


def _to_string(value: Any) -> Any:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return str(value) if json_type(value) in ("integer", "number") else value


def _from_word(value: Any) -> Any:
    return _WORDS[value.strip().lower()] if isinstance(value, str) else value


def _to_object(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def _to_array(value: Any, item_type: object) -> Any:
    if value is None:
        return value
    if not isinstance(value, str):
        return [value]
    if value.lstrip().startswith("["):
        return json.loads(value)
    if "," not in value:
        return [value]
    # "Paris, France" and "1,000" may each be one item or two, so only "1, 2" and the like are split.
    if item_type in ("integer", "number", "boolean") and not re.search(r"\d,\d{3}", value):
        return value.split(",")
    return value


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "integer": _to_number,
    "number": _to_number,
    "string": _to_string,
    "boolean": _from_word,
    "object": _to_object,
}
