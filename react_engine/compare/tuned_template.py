"""Writes examples as an ordinary template."""

import json
from collections.abc import Sequence
from typing import Any

from ..prompting import Exchange, Template
from ..prompting.template import FORMAT_VERSION, SHIPPED


def template_source(base: Template, examples: Sequence[Exchange], thoughts: bool) -> str:
    parent = base.name if base.path.parent == SHIPPED else base.path.as_posix()
    lines = [
        "{# Written by `react-engine tune`. Edit it freely, then run `react-engine templates check` on it. #}",
        f"{{% extends {_literal(parent)} %}}",
        f"{{% set format_version = {FORMAT_VERSION} %}}",
        f"{{% set thoughts = {_literal(thoughts)} %}}",
        "{% set examples = [",
    ]
    for example in examples:
        lines += ["    {", f'        "question": {_literal(example.question)},', '        "steps": [']
        for step in example.steps:
            fields = {"thought": step.thought, "tool": step.tool, "input": step.input, "observation": step.observation}
            if not thoughts:
                del fields["thought"]
            lines.append(f"            {_literal(fields)},")
        lines += ["        ],", f'        "answer": {_literal(example.answer)},', "    },"]
    return "\n".join([*lines, "] %}", ""])


def _literal(value: Any) -> str:
    """Jinja2 reads JSON, but for null. Inside a string, `{{` and `%}` are text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    return "none" if value is None else json.dumps(value, ensure_ascii=False).encode("utf-8", "replace").decode()
