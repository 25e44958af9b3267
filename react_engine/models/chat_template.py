"""A model's own Jinja chat template, rendered in the sandbox as transformers and llama.cpp render it."""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

Messages = list[dict[str, Any]]

_DATE = "unknown"  # today's would change the start of every prompt each day, and so defeat the caches


@dataclass(frozen=True)
class ChatTemplate:
    source: str
    variables: dict[str, Any] = field(default_factory=dict)  # such as bos_token

    def render(
        self, messages: Messages, variables: dict[str, Any], *, tools: Messages | None = None, reply: bool = True
    ) -> str | None:
        """None if the template refuses. With `reply`, the text ends where the model's next reply begins."""
        try:
            return _compiled(self.source).render(
                {"date_string": _DATE, **self.variables, **variables},
                messages=messages,
                tools=tools,
                add_generation_prompt=reply,
            )
        except Exception:  # A template is a stranger's program, and can raise anything.
            return None


def thinking_switches(on: bool) -> dict[str, Any]:
    """Templates know the switch under one of two names."""
    return {"enable_thinking": on, "thinking": on}


@lru_cache(maxsize=8)
def _compiled(source: str) -> jinja2.Template:
    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    sandbox.filters.update(tojson=to_json, safe=str)  # Jinja's own `safe` escapes the text that is joined to it
    sandbox.globals.update(raise_exception=_refuse, strftime_now=lambda form: _DATE)
    # `generation` blocks only mark the text to train on.
    return sandbox.from_string(re.sub(r"({%-?\s*(?:end)?)generation(?=\s*-?%})", r"\1with", source))


def to_json(value: Any, ensure_ascii: bool = False, **layout: Any) -> str:
    """Jinja's own filter sorts keys and escapes HTML, which is not what models were trained on."""
    return json.dumps(value, ensure_ascii=ensure_ascii, default=str, **layout)


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
