"""What a tool returns, as the text of an observation."""

import dataclasses
import json
from enum import Enum
from typing import Any


def result_text(result: object) -> str:
    """A string as it is, data as JSON, and anything else through `str`."""
    if isinstance(result, str) and not isinstance(result, Enum):
        return result
    if isinstance(result, Enum) or not isinstance(result, dict | list | tuple | int | float | None):
        return result_text(_as_data(result))
    try:
        return json.dumps(result, ensure_ascii=False, default=_as_data)
    except (TypeError, ValueError):  # Keys that aren't strings, or a value that holds itself.
        return str(result)


def _as_data(value: Any) -> object:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.repr}
    return str(value)
