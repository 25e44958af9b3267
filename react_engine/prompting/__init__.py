"""Template + tools + transcript → prompt."""

from .catalog import check_template, load_template, template_names
from .grammar import Expect, Narrowing, reply_start, starting_with
from .kinds import input_kind, only_reads
from .prompt import Prompt, Turn, estimate_tokens
from .prompter import Prompter
from .records import Exchange, Step
from .selection import is_small_talk, relevance, stems
from .template import Template, TemplateError
from .transcript import Transcript

__all__ = [
    "Exchange",
    "Expect",
    "Narrowing",
    "Prompt",
    "Prompter",
    "Step",
    "Template",
    "TemplateError",
    "Transcript",
    "Turn",
    "check_template",
    "estimate_tokens",
    "input_kind",
    "is_small_talk",
    "load_template",
    "only_reads",
    "relevance",
    "reply_start",
    "starting_with",
    "stems",
    "template_names",
]
