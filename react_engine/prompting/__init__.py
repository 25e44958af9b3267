"""Template + tools + transcript → prompt."""

from .catalog import check_template, load_template, template_names
from .grammar import Expect, reply_start
from .prompt import Prompt, Turn, estimate_tokens
from .prompter import Prompter
from .records import Exchange, Step
from .template import Template, TemplateError
from .transcript import Transcript

__all__ = [
    "Exchange",
    "Expect",
    "Prompt",
    "Prompter",
    "Step",
    "Template",
    "TemplateError",
    "Transcript",
    "Turn",
    "check_template",
    "estimate_tokens",
    "load_template",
    "reply_start",
    "template_names",
]
