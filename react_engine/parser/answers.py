"""Reads what follows a final answer's label."""

import re

from .marks import ENDINGS, Mark, Scanner
from .names import matching
from .pieces import Draft
from .results import Finish, Refusal, cut_off
from .source import Cue, Reading
from .text import copy_code, final, opens_code, pass_reasoning, without_bold

_BLOB = (
    r"""(?:`{3}\w{0,8}\s{0,16})?\[?\{\s{0,32}["'](?:action|name)["']: ?["'][^"'\n]{1,80}["'],"""
    r"""\s{0,32}["'](?:action_input|arguments)["']"""
)
_BLOB_AHEAD = Cue(_BLOB)
_OWN_INPUT = Cue(rf"\s{{0,8}}(?:[\w.-]{{1,80}}[\[(]|{_BLOB})")
_CALL_AHEAD = Cue(r"\s{0,32}[\[{]")
_NAME_LINE = Cue(r"\s{0,8}[^\r\n]{1,120}")


def read_answer(scan: Scanner, label: Mark) -> Reading[Finish | None]:
    """The answer, or None, with the cursor at what follows, if it is empty."""
    if not (yield from _has_text(scan, label)):
        return None
    source, draft = scan.source, Draft(scan.outbox)
    # Where the answer ends if a step follows a question, or once the fence around the reply has closed.
    question: tuple[int, int] | None = None
    fence: tuple[int, int] | None = None
    mark = yield from scan.next_mark(draft.add)
    while mark.kind not in ENDINGS:
        is_action = yield from _is_full_action(scan, mark)
        begins_step = mark.kind in ("thought", "final") and (not mark.weak or mark.word == label.word)
        if question and (is_action or begins_step):
            scan.note("text_after")
            break
        if is_action:
            raise Refusal("ambiguous", "You gave both a final answer and an action. Give only one of them.")
        if mark.kind == "observation" and (yield from _is_last(scan, mark)):
            break
        if mark.kind == "question" and not mark.mid_line:
            question, draft.held = (mark.start, len(draft.parts)), True
        if mark.kind == "think":
            yield from pass_reasoning(scan, mark, draft)
        elif mark.kind != "fence" or fence:
            scan.take(mark, draft.add)
        elif (yield from opens_code(scan, mark, draft, look_ahead=True)):
            yield from copy_code(scan, mark, draft)
        else:
            fence, draft.held = (mark.start, len(draft.parts)), True
            scan.take(mark)
        mark = yield from scan.next_mark(draft.add)
    else:
        question = None
        if source.truncated and mark.kind in ("end", "fragment") and not (fence and scan.fenced):
            raise cut_off("its answer")
    if ends := [end for end in (question, fence) if end]:
        position, parts = min(ends)
        source.seek(position)
        del draft.parts[parts:]
    return final(without_bold(str(draft), label))


def _has_text(scan: Scanner, label: Mark) -> Reading[bool]:
    """Move to the answer's first character. A step in its place means that it is empty."""
    source = scan.source
    while mark := (yield from scan.mark_here()):
        if mark.kind == "think":
            yield from pass_reasoning(scan, mark)
        elif mark.kind == "final" and (not mark.weak or mark.word == label.word):
            scan.take(mark)
            scan.note("repeated_label")
        else:
            break
    if mark is None:
        return True
    if mark.kind in ("blob", "fence"):  # After `AI:`, which is also a speaker's name, a blob is the step.
        return not (label.word == "AI" and (yield from source.peek(_BLOB_AHEAD)))
    if mark.kind == "observation":
        return "\n" not in source.slice(label.start, mark.start)
    if (yield from _is_full_action(scan, mark)):
        return False
    if mark.kind == "action":
        scan.take(mark)
        line = yield from source.accept(_NAME_LINE)
        source.seek(mark.start)
        return not (re.fullmatch(r"\s*\w*\s*", line) if scan.tools is None else matching(line.strip(), scan.tools))
    return mark.kind not in (*ENDINGS, "thought")


def _is_full_action(scan: Scanner, mark: Mark) -> Reading[bool]:
    """Whether an action with its input starts at `mark`. The cursor stays."""
    source = scan.source
    if mark.kind == "blob":
        return not mark.mid_line and _follows_a_sentence(scan, mark) and bool((yield from source.peek(_BLOB_AHEAD)))
    if mark.kind not in ("action", "call") or (mark.weak and mark.mid_line):
        return False
    scan.take(mark)
    is_full = bool((yield from source.peek(_CALL_AHEAD if mark.kind == "call" else _OWN_INPUT)))
    if not is_full and mark.kind == "action":
        is_full = yield from _input_label_follows(scan)
    source.seek(mark.start)
    return is_full


def _follows_a_sentence(scan: Scanner, mark: Mark) -> bool:
    """A blob that a colon introduces, or that is the answer's start, is JSON for the reader."""
    before = scan.source.slice(max(0, mark.start - 40), max(0, mark.start)).rstrip(" \t\r\n*")
    return bool(before) and before[-1] not in ":：[,"


def _input_label_follows(scan: Scanner) -> Reading[bool]:
    """Whether an input's label ends the name at the cursor, or starts the next line."""
    source = scan.source
    yield from source.skip_space()
    while found := (yield from source.until(scan.words.name_end)):
        if found["label"]:
            return bool(found["action_input"]) and not found["weak"]
        if found[0] in "\r\n":
            following = yield from scan.mark_here()
            return following is not None and following.kind == "action_input"
        source.pos += len(found[0])
    return False


def _is_last(scan: Scanner, mark: Mark) -> Reading[bool]:
    """Whether nothing follows a label, which makes it a stop word. The cursor stays."""
    scan.take(mark)
    following = yield from scan.mark_here()
    scan.source.seek(mark.start)
    if following and following.kind == "end" and scan.source.truncated:
        raise cut_off("its answer")
    return following is not None and following.kind in ENDINGS
