"""Writes examples as an ordinary template."""

import json
from collections.abc import Sequence
from typing import Any

from ...prompting import Exchange, Template, load_template, template_names

_FORMAT_VERSION = 1


def template_source(base: Template, examples: Sequence[Exchange], thoughts: bool) -> str:
    shipped = base.name in template_names() and load_template(base.name).path == base.path
    lines = [
        "{# Written by `react-engine tune`. Edit it freely, then run `react-engine templates check` on it. #}",
        f"{{% extends {_literal(base.name if shipped else base.path.as_posix())} %}}",
        f"{{% set format_version = {_FORMAT_VERSION} %}}",
        f"{{% set thoughts = {_literal('optional' if thoughts and not base.always_thinks else thoughts)} %}}",
        "{% set examples = [",
    ]
    for example in examples:
        lines += ["    {", f'        "question": {_literal(example.question)},']
        if example.tools:
            tools = [{"name": t.name, "description": t.description, "parameters": t.parameters} for t in example.tools]
            lines.append(f'        "tools": {_literal(tools)},')
        if example.only_for:
            lines.append(f'        "only_for": {_literal(sorted(example.only_for))},')
        lines.append('        "steps": [')
        for step in example.steps:
            thought = {"thought": step.thought} if thoughts and step.thought else {}
            fields = {**thought, "tool": step.tool, "input": step.input, "observation": step.observation}
            lines.append(f"            {_literal(fields)},")
        lines.append("        ],")
        if thoughts and example.thought:
            lines.append(f'        "thought": {_literal(example.thought)},')
        lines += [f'        "answer": {_literal(example.answer)},', "    },"]
    return "\n".join([*lines, "] %}", ""])


def _literal(value: Any) -> str:
    """Jinja2 reads JSON, but for null. Inside a string, `{{` and `%}` are text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    return "none" if value is None else json.dumps(value, ensure_ascii=False).encode("utf-8", "replace").decode()
