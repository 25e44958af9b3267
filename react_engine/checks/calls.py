"""Checks on a call before it runs. Each finds a fault that can be named to the model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import regex

from ..models import Token
from ..parser import Call
from ..tools import ArgumentError, Tool
from .context import CheckContext
from .grounding import underived, ungrounded
from .logprobs import EVEN_CHANCE, least_probability

# A code of letters and digits, or a whole number that people don't spell out: three digits or more, and not round.
_ID = regex.compile(r"(?=.*\p{L}{2})\p{L}[\w-]*\d[\w-]*|\d{2,}[1-9]")


@dataclass(frozen=True)
class Doubt:
    """What speaks against a call. The template's block `doubt` words it."""

    code: str
    tool: str
    parameter: str = ""
    value: Any = None


def guessed_value(tool: Tool, name: str, value: Any, tokens: Sequence[Token], context: CheckContext) -> bool:
    """An id or an address that occurs nowhere in the run, or another number from nowhere that was improbable."""
    text, schema = str(value), str([tool.description, tool.shown_parameters["properties"].get(name)])
    if regex.fullmatch(r"[^\s@]+@[^\s@]+", text):
        return not any(text.casefold() in source.casefold() for source in (schema, *context.sources()))
    if not (_ID.fullmatch(text) or (text.isdecimal() and least_probability([value], tokens) < EVEN_CHANCE)):
        return False
    missing = ungrounded(text, context.sources())
    if missing and text.isdecimal():
        return bool(underived(missing, context.question, list(context.results())))
    return bool(missing)


def copied_sample(tool: Tool, name: str, value: Any, tokens: Sequence[Token], context: CheckContext) -> bool:
    """An optional argument that its description gives as a sample, with a number that nobody asked for."""
    schema = tool.shown_parameters["properties"].get(name)
    if name in tool.required or not (isinstance(value, str) and isinstance(schema, dict)):
        return False
    return value in f"{schema.get('description')} {schema.get('examples')}" and bool(
        ungrounded(value, context.sources())
    )


def first_doubt(calls: Sequence[Call], tokens: Sequence[Token], context: CheckContext) -> Doubt | None:
    """Run each check on each argument. A value that the schema offers is the model's to choose."""
    for call in calls:
        tool = context.tools[call.tool]
        with suppress(ArgumentError):  # the model will be told of that
            for name, value in tool.bind(call.input).items():
                schema = tool.shown_parameters["properties"].get(name)
                is_plain = isinstance(value, str | int) and not _is_offered(value, schema)
                for check in (copied_sample, guessed_value) if is_plain else ():
                    if check(tool, name, value, tokens, context):
                        return Doubt(check.__name__, tool.name, name, value)
    return None


def _is_offered(value: Any, schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    listed = [schema.get("default"), schema.get("const"), *schema.get("enum", ())]
    return value in listed or any(_is_offered(value, each) for each in schema.get("anyOf", ()))
