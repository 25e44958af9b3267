"""What inputs and answers share as running text: code blocks, reasoning, brackets and enclosing quotes."""

import json
import re

import regex

from .echoes import refuse_echo
from .marks import ENDINGS, Mark, Scanner
from .pieces import Draft
from .results import MAX_DEPTH, Finish, Refusal, cut_off, too_deep
from .source import Cue, Reading, Sink, Source

_FENCE = Cue(
    r"(?<!`)(?:(?<=\n[ \t]{0,16})(?P<ticks>`{3,12}|~~~)(?P<language>[A-Za-z][\w+#-]{0,19})(?=[ \t]{0,16}[\r\n])"
    r"|(?P<ticks>`{3,12}|~~~)(?=[ \t]{0,16}(?:[\r\n]|<[|/]|(?![\s\S]))))"
)
_PROSE_NEXT = Cue(r"[ \t]{0,16}\r?\n[ \t]{0,16}(?:\r?\n|`{3})")
_BRACKET = Cue(r"[\[\](){}（）]|</think>|\nObservation[ \d]{0,5}:")
_CLOSERS = {"[": "]", "(": ")", "{": "}", "（": "）"}
_QUOTE_PAIRS = (('"""', '"""'), ("'''", "'''"), ('"', '"'), ("'", "'"), ("“", "”"), ("‘", "’"), ("「", "」"))
_STRINGS_AND_BRACKETS = r"""(?sx)
      \\. | (?<!\S)[:;]-?[()](?!\S) | (?<!\S)(?:\#|--)[ ][^\n]*+            # an escape, a smiley, a comment
    | (?P<triple>"{3}|'{3}) (?:.*?(?P=triple) | (?P<open>))
    | (?:(?<![A-Za-z0-9.!?)\]}%'])"(?!\s|$) | (?<=[(=,\[][ ]?|\b[frb]|\A)") (?:\\.|[^"])*+ (?:" | (?P<open>))
    | (?<=[(=,\[][ ]?|\b[frb]|\A|LIKE[ ])'(?!\d\ds|(?i:tis|til|em|n)\b|s\b)
      (?:\\.|[^']|(?<=\w)'(?=\w))*+ (?:' | (?P<open>))
    | (?<!\w)'[^'\n]*+'
    | “[^“”]*+ (?:[“”] | (?P<open>))
    | (?P<opener>[(\[{]) | (?P<closer>[)\]}）])
"""


def pass_code(source: Source, ticks: str, sink: Sink) -> Reading[str]:
    """Move past the fence that closes a code block and return it, or "" if there is none."""
    depth = 1
    while found := (yield from source.until(_FENCE, sink)):
        source.pos += len(found[0])
        if found["ticks"].startswith(ticks):
            depth += 1 if found["language"] else -1
            if not depth:
                return found[0]
        sink(found[0])
    return ""


def opens_code(scan: Scanner, fence: Mark, draft: Draft, *, look_ahead: bool) -> Reading[bool]:
    """Whether a fence in running text opens a block. If not, it closes the one around the reply, or is stray."""
    if fence.word:
        return True
    source = scan.source
    scan.take(fence)
    prose_next = yield from source.peek(_PROSE_NEXT)
    following = yield from scan.mark_here()
    if following and following.kind in ENDINGS:
        opens = False
    elif not draft.parts or draft.parts[-1].endswith((":", "：")):
        opens = True
    elif not scan.fenced:
        opens = look_ahead or not (following and following.kind == "observation")
    else:
        opens = look_ahead and not prose_next and (yield from source.until(_FENCE)) is not None
    source.seek(fence.start)
    return opens


def copy_code(scan: Scanner, fence: Mark, draft: Draft) -> Reading[bool]:
    """Add a code block to `draft`, fences and all, and say whether it is closed."""
    scan.take(fence, draft.add)
    closer = yield from pass_code(scan.source, fence.text.removesuffix(fence.word), draft.add)
    draft.add(closer)
    return bool(closer)


def pass_reasoning(scan: Scanner, tag: Mark, draft: Draft | None = None) -> Reading[None]:
    """Move past a `<think>` block. One in the middle of a sentence of `draft` is part of that sentence."""
    mentioned = draft and draft.parts and re.fullmatch("[A-Za-z,] ", scan.source.slice(tag.start - 2, tag.start))
    sink = draft.add if draft and mentioned else None
    scan.take(tag, sink)
    if not (yield from scan.skip_reasoning(sink)):
        raise cut_off("its reasoning")


def pass_brackets(source: Source, opener: str, sink: Sink | None = None) -> Reading[bool]:
    """Move from after `opener` to after its partner, and say whether there is one. Only an answer has a `sink`."""
    depth = 1
    while found := (yield from source.until(_BRACKET, sink)):
        if len(found[0]) > 1 and (not sink or found[0] == "</think>"):
            break
        source.pos += len(found[0])
        depth += (found[0] == opener) - (found[0] == _CLOSERS[opener])
        if depth > MAX_DEPTH:
            raise too_deep()
        if not depth:
            return True
        if sink:
            sink(found[0])
    return False


def leaves_open(text: str) -> bool:
    """Whether `text` opens a string or a bracket and never closes it. `6" nail` and `[0, 1)` do not."""
    depth = 0
    for found in regex.finditer(_STRINGS_AND_BRACKETS, text):
        if found["open"] is not None:
            return True
        depth = max(0, depth + bool(found["opener"]) - bool(found["closer"]))
    return depth > 0


def unquoted(text: str) -> str:
    """`text` without one pair of enclosing quotes. `"a" OR "b"` has no such pair."""
    for opener, closer in _QUOTE_PAIRS:
        if len(text) >= 2 * len(opener) and text.startswith(opener) and text.endswith(closer):
            inside = text[len(opener) : -len(closer)]
            if opener == '"' and not re.match(r"[C-H]:\\(?!\\)", inside):  # A Windows path holds no escapes.
                try:
                    return str(json.loads(text, strict=False))
                except ValueError:
                    pass
            inner = re.search(rf"(?<!\\)(?:(?<!\w)|(?!.\w)|(?!['’]))(?:{opener}|{closer})", inside)
            nested = inner and re.fullmatch(
                rf"[\s(\[{{=]{opener}\w", inside[max(0, inner.start() - 1) : inner.end() + 1]
            )
            return inside if not inner or nested else text
    return text


def without_bold(text: str, label: Mark) -> str:
    """Drop the end of the bold in `**Label: text**`."""
    return text.replace(label.unclosed_bold, "", 1).strip() if label.unclosed_bold.startswith(("*", "__")) else text


def final(answer: str) -> Finish:
    if not answer.strip():
        raise empty_answer()
    refuse_echo(answer)
    return Finish(answer)


def empty_answer() -> Refusal:
    return Refusal("empty_answer", "Your final answer is empty. Write the answer after its label.")
