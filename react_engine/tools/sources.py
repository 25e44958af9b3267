"""Take tools in the forms that people already have them in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .definition import Tool, tool
from .frameworks import framework_fields
from .functions import Function


def as_tools(items: Iterable[Any]) -> tuple[Tool, ...]:
    """Tools from functions, other frameworks' tools, OpenAI-style definitions, (definition, function) or lists."""
    tools = tuple(_flattened(items))
    for name, count in Counter(each.name for each in tools).items():
        if count > 1:
            raise ValueError(f"{count} tools are named {name!r}: rename one, as in tool(function, name='other')")
    return tools


def _flattened(item: Any) -> Iterator[Tool]:
    if isinstance(item, Tool):
        yield item
    elif fields := framework_fields(item):
        yield Tool(**fields)
    elif callable(item):
        yield tool(item)
    elif isinstance(item, Mapping):
        yield _from_definition(item, None)
    elif _is_pair(item):
        yield _from_definition(*item)
    elif isinstance(item, Iterable) and not isinstance(item, str | bytes):
        for each in item:
            yield from _flattened(each)
    elif isinstance(item, str):
        raise ValueError(f"{item!r:.60} is text, not a tool: for a built-in tool or a file, use load_tools()")
    else:
        raise ValueError(f"a tool is a function, a Tool, a LangChain tool or a definition, not {type(item).__name__}")


def _is_pair(item: Any) -> bool:
    if not (isinstance(item, tuple) and len(item) == 2):
        return False
    return isinstance(item[0], Mapping) and callable(item[1]) and not isinstance(item[1], Tool)


def _from_definition(definition: Mapping[str, Any], function: Function | None) -> Tool:
    if definition.get("type", "function") != "function":
        raise ValueError(f"a tool of type {definition['type']!r:.60} can't be used: only 'function' can")
    fields = definition.get("function", definition)
    if not isinstance(fields, Mapping) or "name" not in fields:
        raise ValueError("a tool's definition needs a 'name', and may have a 'description' and 'parameters'")
    parameters = fields.get("parameters", fields.get("input_schema"))
    return Tool(fields["name"], fields.get("description") or "", {} if parameters is None else parameters, function)
