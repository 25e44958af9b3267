"""Reads JSON from a client, and names the field at fault."""

import json
from collections.abc import Mapping
from typing import Any

from .errors import ApiError, invalid, unsupported

MAX_DEPTH = 80  # leaves room for the deepest schema that a tool may have

_NESTING = (dict, list)
_KINDS = {str: "a string", bool: "true or false", int: "a whole number", list: "an array", dict: "an object"}


def load_json(text: str | bytes) -> Any:
    """Raises ValueError for what is not JSON, or is nested too deep for the code that walks it."""
    too_deep = ValueError(f"it is nested more than {MAX_DEPTH} deep")
    try:
        value = json.loads(text)
    except RecursionError:
        raise too_deep from None
    level = [value] if type(value) in _NESTING else []
    for _ in range(MAX_DEPTH + 1):
        if not level:
            return value
        nodes = [node.values() if type(node) is dict else node for node in level]
        level = [child for node in nodes for child in node if type(child) in _NESTING]
    raise too_deep


class Fields:
    """A JSON object, and its path in the request. A field that is null counts as left out."""

    def __init__(self, data: Any, path: str = "") -> None:
        if not isinstance(data, dict):
            raise invalid(path, "must be an object")
        self.data: dict[str, Any] = data
        self.path = path

    def where(self, name: str) -> str:
        return f"{self.path}.{name}" if self.path else name

    def optional(self, name: str, kind: type) -> Any:
        value = self.data.get(name)
        if value is not None and type(value) is not kind:
            raise invalid(self.where(name), f"must be {_KINDS[kind]}")
        return value

    def required(self, name: str, kind: type) -> Any:
        if (value := self.optional(name, kind)) is None:
            raise invalid(self.where(name), "is required")
        return value

    def number(self, name: str, least: int, most: int) -> float | None:
        value = self.data.get(name)
        if value is not None and not (type(value) in (int, float) and least <= value <= most):
            raise invalid(self.where(name), f"must be a number from {least} to {most}")
        return value

    def refuse(self, advice: Mapping[str, str]) -> None:
        """Raises if one of these fields is set. To ignore it would give the client something that it didn't ask for."""
        for name in advice:
            if self.data.get(name):
                raise unsupported(self.where(name), advice[name])

    def child(self, name: str) -> "Fields":
        return Fields(self.optional(name, dict) or {}, self.where(name))

    def children(self, name: str, most: int | None = None) -> list["Fields"]:
        items = self.optional(name, list) or []
        if most is not None and len(items) > most:
            raise invalid(self.where(name), f"may hold at most {most} items")
        return [Fields(item, f"{self.where(name)}[{index}]") for index, item in enumerate(items)]


def read_body(data: bytes) -> Fields:
    try:
        parsed = load_json(data)
    except ValueError as error:
        raise ApiError(400, "invalid_json", f"The body can't be read as JSON: {error}.") from None
    if not isinstance(parsed, dict):
        raise ApiError(400, "invalid_json", "The body must be a JSON object.")
    return Fields(parsed)
