"""Reads what follows an input's label: an object, an array, a fenced block or running text."""

import json
import re
from typing import Any

from .echoes import refuse_echo
from .marks import ENDINGS, Mark, Scanner
from .pieces import Draft
from .results import Input, Refusal, cut_off
from .source import Cue, Reading
from .text import copy_code, leaves_open, opens_code, pass_brackets, pass_code, pass_reasoning, unquoted, without_bold
from .values import Unreadable, ValueReader

_OPERATOR = Cue(r"[ \t]{0,16}(?:[-+%@&|^>=]|/(?!/ [A-Za-z])|\*{1,2}+(?= ?\S)|<(?![|/｜a-z])|!=)|\.\w|\[|, ?\[")
_TICK_BEFORE_VALUE = Cue(r"`{1,3}(?=\{|\[[\[{\"'\d])")
_CLOSING_TICKS = Cue(r"```|~~~")
_DATA_LANGUAGES = ("", "json", "json5", "jsonc")
_ANSWER_KEYS = ("answer", "final_answer")


def invalid_input() -> Refusal:
    return Refusal(
        "invalid_input",
        'The input can\'t be read. Write it as JSON, such as {"name": "value"}, with each key once and a real value '
        "for it: no variables, sums or dots.",
    )


def read_input(scan: Scanner, label: Mark) -> Reading[Input]:
    source = scan.source
    mark = yield from start_of_input(scan, label)
    if mark and mark.kind == "fence":
        return (yield from _fenced(scan, mark))
    start = source.pos
    ticks = yield from source.accept(_TICK_BEFORE_VALUE)
    char = yield from source.skip_space()
    if char in ("{", "[") and (value := (yield from read_structure(scan, char))) is not None:
        if ticks:
            scan.note("fence")
        return value
    source.seek(start)
    text = yield from read_text(scan, label, Draft())
    refuse_echo(text)
    if leaves_open(text):
        raise cut_off("its input")
    if span := re.fullmatch(r"(`{1,3})([^`]+)\1", text):
        scan.note("fence")
        return span[2].strip() or None
    return unquoted(text) or None


def start_of_input(scan: Scanner, label: Mark) -> Reading[Mark | None]:
    """Move to the input's first character, past a repeat of its label, and return the mark that is there."""
    while mark := (yield from scan.mark_here()):
        if mark.kind == "think":
            yield from pass_reasoning(scan, mark)
        elif mark.kind == "action_input" and (not mark.weak or mark.word == label.word):
            scan.take(mark)
            scan.note("repeated_label")
        else:
            break
    return mark


def read_structure(scan: Scanner, opener: str, *, must_be_data: bool = True) -> Reading[Input]:
    """The object or array at the cursor, or None if it is text, as `[x for x in y]` and `[1] + [2]` are."""
    source, start = scan.source, scan.source.pos
    reader = ValueReader(source)
    try:
        value: Input = yield from reader.value()
    except Unreadable:
        if not must_be_data:
            return None
        if opener == "[" and not re.match(r"""\[\s*[{"']""", source.slice(start, source.pos)):
            return None
        refusal = yield from unreadable(scan, start, opener)
        written = source.slice(start, source.pos)
        if opener == "[" and refusal.code != "cut_off" and re.search(r"\sfor \w[\w, ]{0,40} in\s", written):
            return None
        raise refusal from None
    if opener == "[" and (yield from source.peek(_OPERATOR)):
        return None
    scan.note(*sorted(reader.repairs))
    return value


def unreadable(scan: Scanner, start: int, opener: str) -> Reading[Refusal]:
    """The fault in the value at `start`: it is invalid if its bracket closes, and else cut off."""
    if not (yield from scan.source.skip_space()):
        return cut_off("its input")
    scan.source.seek(start + 1)
    return invalid_input() if (yield from pass_brackets(scan.source, opener)) else cut_off("its input")


def read_text(scan: Scanner, label: Mark, draft: Draft) -> Reading[str]:
    """Running text, up to the next label, the fence that closes the reply, or the end."""
    first = yield from scan.mark_here()
    mark = first if first and first.kind == "observation" else (yield from scan.next_mark(draft.add, is_input=True))
    while not (mark.kind in ENDINGS or _ends_text(mark, label)):
        if mark.kind == "half":
            raise cut_off("a label")
        if mark.kind == "think":
            yield from pass_reasoning(scan, mark, draft)
        elif mark.kind != "fence":
            scan.take(mark, draft.add)
        elif not (yield from opens_code(scan, mark, draft, look_ahead=False)):
            break
        elif not (yield from copy_code(scan, mark, draft)):
            raise cut_off("its input")
        mark = yield from scan.next_mark(draft.add)
    text = without_bold(str(draft), label)
    closed = unquoted(text) != text or (mark.kind == "fence" and scan.fenced)
    if mark.kind in ("end", "fragment", "fence") and not closed and (yield from was_truncated(scan)):
        raise cut_off("its input")
    if mark.is_label:
        scan.note("text_after")
        if ruled := re.search(r"\n(?:-{3,80}|={3,80})\Z", text):  # A rule before a label parts two sections.
            return text[: ruled.start()].rstrip()
    return text


def was_truncated(scan: Scanner) -> Reading[bool]:
    """Whether the model hit its token limit at the mark at the cursor, which is known only once the text ends."""
    source, start = scan.source, scan.source.pos
    while (mark := (yield from scan.mark_here())) and mark.kind in ("fence", "fragment"):
        scan.take(mark)
    source.seek(start)
    return mark is not None and mark.kind == "end" and source.truncated


def as_answer(value: Any, written: str) -> str:
    """The answer in a final action's input, whose text is `written`."""
    if isinstance(value, dict) and len(value) == 1 and (key := next(iter(value))) in _ANSWER_KEYS:
        value = value[key]
        written = json.dumps(value, ensure_ascii=False)
    return value if isinstance(value, str) else "" if value is None or value == {} else written


def _ends_text(mark: Mark, label: Mark) -> bool:
    return mark.is_label and not mark.is_nested_under(label) and not (mark.mid_line and mark.weak)


def _fenced(scan: Scanner, fence: Mark) -> Reading[Input]:
    source = scan.source
    scan.take(fence)
    start = source.pos
    following = yield from scan.mark_here()
    if scan.fenced and not fence.word and following and following.kind in (*ENDINGS, "observation"):
        source.seek(fence.start)  # It closes the fence around the reply, after an empty input.
        return None
    scan.note("fence")
    is_data = fence.word.lower() in _DATA_LANGUAGES
    char = yield from source.skip_space()
    value = (yield from read_structure(scan, char, must_be_data=is_data)) if char in ("{", "[") else None
    if value is not None:
        yield from source.skip_space()
        if (yield from source.accept(_CLOSING_TICKS)):
            return value
    source.seek(start)
    code = Draft()
    if not (yield from pass_code(source, fence.text.removesuffix(fence.word), code.add)):
        raise cut_off("its input")
    if is_data and isinstance(value, dict):
        scan.note("text_after")
        return value
    return str(code) or None
