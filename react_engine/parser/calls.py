"""Reads an input that follows its tool's name in brackets: `Search[x]`, `add(a=1)` or `search {"q": "x"}`."""

import json
import re

from .blobs import as_input
from .echoes import refuse_echo
from .inputs import as_answer, invalid_input, read_structure
from .marks import Scanner
from .pieces import Draft
from .results import Input, cut_off
from .source import Cue, Reading
from .text import pass_brackets, unquoted
from .values import Unreadable, ValueReader

_QUOTE_END = Cue(r'\\.|["\n]')
_CLOSING_BRACKET = Cue(r"\s{0,16}\]")


def read_bracketed_answer(scan: Scanner, opener: str) -> Reading[str]:
    source, start = scan.source, scan.source.pos
    if opener == "[":
        text = yield from _enclosed(scan, opener, Draft(scan.outbox))
        return _answer_in(text)
    value, is_literal = yield from read_bracketed(scan, opener)
    if opener != "{" and not is_literal:
        return _answer_in(str(value or ""))
    written = source.slice(start, source.pos)
    return as_answer(value, written if opener == "{" else written[1:-1].strip())


def read_bracketed(scan: Scanner, opener: str) -> Reading[tuple[Input, bool]]:
    """The input at `opener`, and whether it is beyond doubt an input rather than a remark."""
    source, start = scan.source, scan.source.pos
    if opener == "{":
        return (yield from read_structure(scan, opener)), True
    source.pos += 1
    first = yield from source.skip_space()
    if opener == "(":
        reader = ValueReader(source)
        try:
            positional, named = yield from reader.arguments()
        except Unreadable:
            pass
        else:
            if positional and named:
                raise invalid_input()
            scan.note(*sorted(reader.repairs - {"quotes", "python_literal"}))  # A call is Python's syntax.
            if len(positional) == 1:
                return as_input(positional[0], reader.written[""]), True
            return named or positional or None, bool(named or positional)
    elif first in ("{", "["):
        value = yield from read_structure(scan, first)
        if value is not None and (yield from source.accept(_CLOSING_BRACKET)):
            return value, True
    source.seek(start)
    text = yield from _enclosed(scan, opener)
    if opener == "(" and re.match(r"[\"'{]|\w+ ?=(?!=)", text):
        if first in "\"'" and text.count(first) % 2:
            raise cut_off("its input")
        raise invalid_input()
    refuse_echo(text)
    return unquoted(text) or None, False


def _enclosed(scan: Scanner, opener: str, answer: Draft | None = None) -> Reading[str]:
    """The text between the bracket at the cursor and its partner."""
    source = scan.source
    start = source.pos = source.pos + 1
    if opener == "[" and (yield from _pass_lone_string(scan)):
        return source.slice(start, source.pos - 1).strip()
    source.seek(start)
    if not (yield from pass_brackets(source, opener, answer.add if answer else None)):
        raise cut_off("its answer" if answer else "its input")
    return source.slice(start, source.pos - 1).strip()


def _pass_lone_string(scan: Scanner) -> Reading[bool]:
    """Move past `"a ] b"]`, whose quoted bracket closes nothing."""
    source = scan.source
    if (yield from source.skip_space()) != '"':
        return False
    source.pos += 1
    while found := (yield from source.until(_QUOTE_END)):
        source.pos += len(found[0])
        if len(found[0]) == 1:
            return found[0] == '"' and bool((yield from source.accept(_CLOSING_BRACKET)))
    return False


def _answer_in(text: str) -> str:
    if re.match(r'\{\s*"answer"\s*:\s*"', text):
        try:
            return as_answer(json.loads(text), text)
        except (ValueError, RecursionError):
            pass
    return unquoted(text)
