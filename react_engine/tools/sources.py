"""Take tools in the forms that people already have them in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .checking import Schema
from .definition import Tool, tool
from .functions import Function


def as_tools(items: Iterable[Any]) -> tuple[Tool, ...]:
    """Tools from Tools, functions, LangChain tools, OpenAI-style definitions, (definition, function) pairs or lists."""
    tools = tuple(_flattened(items))
    for name, count in Counter(each.name for each in tools).items():
        if count > 1:
            raise ValueError(f"{count} tools are named {name!r}: rename one, as in tool(function, name='other')")
    return tools


def _flattened(item: Any) -> Iterator[Tool]:
    if isinstance(item, Tool):
        yield item
    elif all(hasattr(item, attribute) for attribute in ("name", "description", "args", "invoke")):
        yield _from_langchain(item)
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


def _from_langchain(source: Any) -> Tool:
    only_async = getattr(source, "coroutine", None) is not None and getattr(source, "func", None) is None

    def invoke(**arguments: Any) -> Any:
        return source.ainvoke(arguments) if only_async else source.invoke(arguments)

    return Tool(source.name, source.description, _langchain_schema(source), invoke)


def _langchain_schema(source: Any) -> Schema:
    # The one-string Tool has no model of its input, and only `args` describes it rightly.
    model = getattr(source, "tool_call_schema", None) if list(source.args) != ["tool_input"] else None
    if model is None:
        required = [name for name, schema in source.args.items() if "default" not in schema]
        return {"properties": source.args, "required": required}
    schema = model if isinstance(model, dict) else model.model_json_schema()
    return {key: value for key, value in schema.items() if key not in ("title", "description")}
