"""Reads what follows an action's label: the tool's name, then its input."""

import re

from .blobs import read_blob
from .calls import read_bracketed, read_bracketed_answer
from .inputs import as_answer, read_input, read_text, start_of_input, unreadable, was_truncated
from .marks import ENDINGS, Mark, Scanner
from .names import NoTool, is_final, loosely, matching, resolve, undecorated
from .pieces import Draft
from .results import Action, Finish, Refusal, cut_off
from .source import Cue, Reading
from .text import final, leaves_open, pass_reasoning, unquoted
from .values import Unreadable, ValueReader

Outcome = Action | Finish | NoTool

_LONGEST_HEAD = 200
_BLOB_AHEAD = Cue(r"""(?:`{1,12}\w{0,20}\s{0,32})?(?:\[\s{0,16})?\{(?![\w ]{1,40}\})""")
_LABEL_WITHOUT_COLON = Cue(r"(?i)action[ _]input(?=\s{0,8}\{)")


def read_action(scan: Scanner, label: Mark) -> Reading[Outcome]:
    source = scan.source
    while True:
        mark = yield from scan.mark_here()
        if (mark and mark.kind == "call") or (yield from source.peek(_BLOB_AHEAD)):
            return (yield from read_blob(scan, announced=True)) or NoTool.NONE
        if mark is None or mark.kind in ("blob", "role_name"):
            break
        if mark.kind == "action":
            scan.note("repeated_label")
            label = mark
        elif mark.kind == "fence":
            scan.note("fence")
            scan.fenced = not scan.fenced
        elif mark.kind == "half" and not matching(mark.text, scan.tools or ()) and not is_final(mark.text, scan.tools):
            raise cut_off("a label")
        elif mark.kind == "half":
            break
        else:
            return NoTool.EMPTY
        scan.take(mark)
    if "\n" in source.slice(label.start, source.pos):
        scan.note("name_on_next_line")
    return (yield from _read_named(scan))


def _read_named(scan: Scanner) -> Reading[Outcome]:
    source, start = scan.source, scan.source.pos
    while found := (yield from source.until(scan.words.name_end)):
        if found["label"]:
            mark = scan.mark(found)
            if mark.kind == "action_input" or not (mark.weak or mark.word.islower()):
                return (yield from _with_input(scan, source.slice(start, source.pos).strip(), mark))
        elif found[0] not in "[({（":
            break
        elif source.pos - start < _LONGEST_HEAD and _is_call(scan, head := source.slice(start, source.pos), found[0]):
            return (yield from _read_call(scan, head, found[0]))
        source.pos += len(found[0])
    if not found and source.truncated:
        raise cut_off("its action")
    return (yield from _with_input(scan, source.slice(start, source.pos).strip(), None))


def _is_call(scan: Scanner, head: str, opener: str) -> bool:
    """Whether the bracket after `head` holds an input, rather than part of a name or its decoration."""
    tools, loose = scan.tools, loosely(head)
    longer = [tool for tool in tools or () if opener in tool and loosely(tool).startswith(loose + opener)]
    if matching(head, tools or ()) or is_final(head, tools):
        return not any(tool.casefold().startswith((head + opener).casefold()) for tool in longer)
    if longer or not loose:
        return False
    return head[-1].isalnum() or (tools is None and re.fullmatch(r"[\w.-]+", undecorated(head)) is not None)


def _read_call(scan: Scanner, head: str, opener: str) -> Reading[Outcome]:
    source = scan.source
    tool = resolve(scan, head.strip())
    if tool is NoTool.FINAL:
        return final((yield from read_bracketed_answer(scan, opener)))
    if isinstance(tool, NoTool):
        return tool
    value, is_literal = yield from read_bracketed(scan, opener)
    attached = not head[-1].isspace()
    if is_literal or (opener == "[" and attached):
        return Action(tool, value)
    # In `search (the web one)` or `search()`, the real input may be yet to come.
    end = source.pos
    mark = yield from scan.mark_here()
    if mark and mark.kind == "action_input":
        scan.take_label(mark)
        scan.note("tool_name")
        return Action(tool, (yield from read_input(scan, mark)))
    if mark and mark.kind == "half":
        raise cut_off("a label")
    source.seek(end)
    if opener == "(" and not attached and re.match("[A-Za-z]", str(value or "")):
        raise _unlabelled_input()
    return Action(tool, value)


def _with_input(scan: Scanner, written: str, label: Mark | None) -> Reading[Outcome]:
    """Go on from the end of a name. `label` is one that shares the name's line."""
    source, end = scan.source, scan.source.pos
    if is_final(written, scan.tools):
        return (yield from _read_final(scan, label))
    if resolve(scan, written) is NoTool.NONE:
        return NoTool.NONE
    label = label or (yield from _next_label(scan))
    tool = resolve(scan, written, has_input=label.kind == "action_input")
    assert isinstance(tool, str)
    if label.kind == "action_input":
        scan.take_label(label)
        return Action(tool, (yield from read_input(scan, label)))
    if (yield from was_truncated(scan)):
        raise cut_off("its action")
    source.seek(end)
    return Action(tool)


def _next_label(scan: Scanner) -> Reading[Mark]:
    """The label or ending after a name's line. An object or a code block there stands for an input's label."""
    source, end = scan.source, scan.source.pos
    mark = yield from scan.mark_here()
    start = source.pos
    colonless = yield from source.peek(_LABEL_WITHOUT_COLON)
    is_code = (
        mark and mark.kind == "fence" and (mark.word or not scan.fenced) and not (yield from _is_stray(scan, mark))
    )
    if colonless or is_code or (yield from source.skip_space()) == "{":
        return Mark("action_input", start, colonless[0] if colonless else "", plain=False)
    prose, is_thought = Draft(), False
    mark = mark or (yield from scan.next_mark(prose.add))
    while mark.kind == "thought" or not (mark.is_label or mark.kind in ENDINGS):
        is_thought |= mark.kind == "thought"  # The input may still follow it.
        if mark.kind == "half":
            raise cut_off("a label")
        if mark.kind == "think":
            yield from pass_reasoning(scan, mark)
        else:
            scan.take(mark, None if mark.kind == "fence" else prose.add)
        mark = yield from scan.next_mark(prose.add)
    if prose.parts and mark.kind == "action_input":
        scan.note("text_after")
    elif (words := str(prose).strip("*#=- ").casefold()) and not is_thought:
        if any(label.casefold().startswith(words) for label in scan.words.roles):
            raise cut_off("a label")
        if source.slice(end, start).count("\n") < 2:  # With no blank line before it, it may be the input.
            raise _unlabelled_input()
    return mark


def _is_stray(scan: Scanner, fence: Mark) -> Reading[bool]:
    scan.take(fence)
    following = yield from scan.mark_here()
    scan.source.seek(fence.start)
    return not fence.word and following is not None and (following.is_label or following.kind in ENDINGS)


def _read_final(scan: Scanner, label: Mark | None) -> Reading[Outcome]:
    """The input of `Action: Final Answer`, as an answer."""
    source = scan.source
    label = label or (yield from scan.mark_here())
    if label and label.kind in ("final", "thought"):
        return NoTool.FINAL
    if label and label.kind == "half":
        raise cut_off("a label")
    if label and label.kind == "action_input":
        scan.take_label(label)
    else:
        label = Mark("action_input", source.pos)
        scan.note("label")
    mark = yield from start_of_input(scan, label)
    if mark and mark.kind == "final" and not mark.weak:
        return NoTool.FINAL
    start = source.pos
    if (yield from source.peek(_BLOB_AHEAD)) and (answer := (yield from _answer_object(scan))) is not None:
        return final(answer)
    source.seek(start)
    text = yield from read_text(scan, label, Draft(scan.outbox))
    if text.startswith(('"', "“", "[")) and leaves_open(text):
        raise cut_off("its answer")
    return final(unquoted(text))


def _answer_object(scan: Scanner) -> Reading[str | None]:
    """The x of `{"answer": x}`, or None for other JSON, which is an answer as it stands."""
    source = scan.source
    if (mark := (yield from scan.mark_here())) and mark.kind == "fence":
        scan.take(mark)
    if (yield from source.skip_space()) != "{":
        return None
    start, reader = source.pos, ValueReader(source)
    try:
        value = yield from reader.value()
    except Unreadable:
        raise (yield from unreadable(scan, start, "{")) from None
    written = source.slice(start, source.pos)
    answer = as_answer(value, written)
    if answer == written and mark and mark.kind == "fence":
        return None
    scan.note(*sorted(reader.repairs))
    return answer


def _unlabelled_input() -> Refusal:
    return Refusal("ambiguous", "Text follows the tool's name. If it is the input, put the input's label before it.")
