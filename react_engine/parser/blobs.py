"""Reads a step that is written as one JSON object, bare, fenced or tagged."""

import json
import re
from typing import Any

from .echoes import refuse_echo
from .inputs import as_answer, invalid_input, unreadable
from .marks import Scanner
from .names import NoTool, is_final, loosely, missing_tool, resolve
from .pieces import Draft
from .results import Action, Finish, Input, cut_off
from .source import Cue, Reading, Sink, Source, finish
from .text import final
from .values import Unreadable, ValueReader

# Keys are compared loosely, so these have no case or separators.
_NAME_KEYS = ("action", "tool", "toolname", "name", "function")
_INPUT_KEYS = ("actioninput", "arguments", "toolinput", "input", "parameters", "args")
_OTHER_KEYS = ("thought", "reasoning", "id", "type")
_WRAPPING = Cue(r"<tool_call>|\[TOOL_CALLS\]|`{3,12}\w{0,20}|[`\[]")
_LINE_END = Cue(r"[ \t.`\]]{0,16}(?:[\r\n<]|(?![\s\S]))")
_NEXT_CALL = Cue(r"\s{0,32}(?:,|(?:</tool_call>\s{0,32})?<tool_call>)(?=\s{0,32}\{)")
_STEP_KEY = r"""(?i)[{,]\s{0,40}["'“]?(?:action|tool|arguments|action\\?_input)["'”]?\s?:"""


class _BlobReader(ValueReader):
    """Hands out a final answer while its string is still open."""

    def __init__(self, scan: Scanner) -> None:
        super().__init__(scan.source)
        self._scan = scan

    def listener(self, members: dict[str, Any], key: str) -> Sink | None:
        name = members.get("action")
        if key == "action_input" and isinstance(name, str) and len(name) < 40 and is_final(name, self._scan.tools):
            return Draft(self._scan.outbox).add
        return None


def read_blob(scan: Scanner, *, announced: bool, mid_line: bool = False) -> Reading[Action | Finish | NoTool | None]:
    """The step at the cursor. Unless a label or tag `announced` it, it may be other JSON, which gives None."""
    source = scan.source
    while (char := (yield from source.skip_space())) != "{":
        wrapping = yield from source.accept(_WRAPPING)
        if not wrapping:
            raise invalid_input() if char else cut_off("its action")
        scan.fenced ^= wrapping.startswith("```")
    start, reader = source.pos, _BlobReader(scan)
    try:
        blob = yield from reader.value()
    except Unreadable:
        if announced or re.search(_STEP_KEY, source.slice(start, source.pos)):
            raise (yield from unreadable(scan, start, "{")) from None
        return None
    if mid_line and not (yield from source.peek(_LINE_END)):
        return None  # Its sentence goes on, so it is only being talked about.
    step = _step_in(scan, blob, reader, announced)
    if scan.several and isinstance(step, Action) and (yield from source.accept(_NEXT_CALL)):
        following = yield from read_blob(scan, announced=True)
        if not isinstance(following, Action):
            raise invalid_input()
        return Action(step.tool, step.input, step.thought, more=following.calls)
    return step


def _step_in(
    scan: Scanner, blob: dict[str, Any], reader: ValueReader, announced: bool
) -> Action | Finish | NoTool | None:
    if isinstance(blob.get("function"), dict):
        blob = blob["function"]
    elif isinstance(blob.get("action"), dict):
        blob = {"thought": blob.get("thought"), **blob["action"]}
    keys = {loosely(key): key for key in blob}
    name_key = next((keys[key] for key in _NAME_KEYS if key in keys), None)
    input_key = next((keys[key] for key in _INPUT_KEYS if key in keys), None)
    if name_key is None and "finalanswer" in keys:
        name_key = input_key = keys["finalanswer"]
        name = name_key
    elif announced or "action" in keys or "actioninput" in keys or (name_key and input_key):
        name = blob.get(name_key or "") or ""
    else:
        return None
    if not isinstance(name, str):
        raise missing_tool(scan.tools)
    scan.note(*sorted(reader.repairs))
    tool = resolve(scan, name.strip(), in_prose=False)
    if tool is NoTool.NONE:
        return tool
    if input_key is None and any(key != name_key and loose not in _OTHER_KEYS for loose, key in keys.items()):
        raise invalid_input()  # The arguments stand beside the name, and to drop them would change the call.
    value = blob[input_key] if input_key else None
    written = reader.written.get(input_key or "") or json.dumps(value, ensure_ascii=False)
    thought = blob.get("thought")
    thought = thought if isinstance(thought, str) else ""
    if isinstance(value, str) and input_key == keys.get("arguments"):
        value = _decoded(scan, value)
    if isinstance(tool, NoTool):
        return Finish(final(as_answer(value, written)).answer, thought)
    return Action(tool, as_input(value, written), thought)


def as_input(value: Any, written: str) -> Input:
    """A number or a truth value stays as it was written, for the tool's schema to convert."""
    if isinstance(value, str):
        refuse_echo(value)
        return value if value.strip() else None
    return value if value is None or isinstance(value, dict | list) else written


def _decoded(scan: Scanner, arguments: str) -> Any:
    if not arguments.lstrip().startswith(("{", "[")):
        return arguments
    reader = ValueReader(Source(arguments))
    try:
        value = finish(reader.value())
    except Unreadable:
        raise invalid_input() from None
    if finish(reader.source.skip_space()):
        raise invalid_input()
    scan.note("encoded_arguments", *sorted(reader.repairs))
    return value
