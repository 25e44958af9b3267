"""Worked examples: from a template's data, and from the tools themselves."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from ..tools import Tool
from .kinds import input_kind, is_builtin
from .records import Exchange, Step


def example_from_data(data: Any) -> Exchange:
    _check_keys(data, "an example", needed=("question", "answer"), optional=("steps", "thought", "tools", "only_for"))
    steps = tuple(_step(step) for step in data.get("steps", ()))
    tools = tuple(_tool(tool) for tool in data.get("tools", ()))
    if not isinstance(only_for := data.get("only_for", []), list):
        raise ValueError(f"an example's only_for must be a list of tools' names, not {only_for!r}")
    thought = str(data.get("thought", ""))
    return Exchange(str(data["question"]), str(data["answer"]), steps, thought, tools, frozenset(only_for))


def usable_examples(
    examples: Sequence[Exchange], tools: Sequence[Tool], translated: Container[str]
) -> tuple[Exchange, ...]:
    """The examples that teach these tools, with the tools' own last, where they weigh most.

    The examples of a built-in tool are English, so a template that has `translated` it goes without them.
    """
    names = {tool.name for tool in tools}
    take_text = bool(tools) and all(tool.text_parameter for tool in tools)
    # These replace the general ones, beside which a model would go on thinking of the wrong tools.
    tailored = [example for example in examples if take_text and example.only_for == names]
    examples = [example for example in examples if not example.only_for]
    if not tools:
        return tuple(example for example in examples if not example.steps)
    # An example of a calculator, or of JSON, only misleads a model that has no such tool.
    kinds = {"text", *map(input_kind, tools)}
    general = [example for example in examples if example.tools and _kinds_used(example) <= kinds]
    own = [example for example in examples if not example.tools and all(step.tool in names for step in example.steps)]
    on_tools = [
        Exchange(
            shown.question, shown.answer or shown.output, (Step(tool.name, shown.input, shown.output, shown.thought),)
        )
        for tool in tools
        if not (is_builtin(tool) and (tailored or tool.name in translated))
        for shown in tool.examples
    ]
    return (*(tailored or general), *on_tools, *own)


def _kinds_used(example: Exchange) -> set[str]:
    return {input_kind(tool) for tool in example.tools if any(step.tool == tool.name for step in example.steps)}


def _step(data: Any) -> Step:
    _check_keys(data, "an example's step", needed=("tool", "observation"), optional=("input", "thought"))
    value = data.get("input")
    value = value if value is None or isinstance(value, dict | list) else str(value)
    return Step(str(data["tool"]), value, str(data["observation"]), str(data.get("thought", "")))


def _tool(data: Any) -> Tool:
    _check_keys(data, "an example's tool", needed=("name", "description"), optional=("parameter", "parameters"))
    name = data.get("parameter", "input")
    one_string = {"type": "object", "properties": {name: {"type": "string"}}, "required": [name]}
    return Tool(data["name"], data["description"], data.get("parameters", one_string), None)


def _check_keys(data: Any, what: str, needed: tuple[str, ...], optional: tuple[str, ...]) -> None:
    if not isinstance(data, Mapping):
        raise ValueError(f"{what} must be a mapping with {' and '.join(needed)}, not {data!r}")
    if unknown := [key for key in data if key not in needed + optional]:
        raise ValueError(f"{what} has the unknown key {unknown[0]!r}; it takes {', '.join(needed + optional)}")
    if missing := [key for key in needed if key not in data]:
        raise ValueError(f"{what} has no {missing[0]!r}")
