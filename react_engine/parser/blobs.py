"""Reads a step that is written as one JSON object."""

import re
from functools import lru_cache
from typing import Any

from .echoes import echo
from .inputs import as_answer, as_input, unreadable
from .marks import Scanner
from .names import NoTool, Step, is_final, loosely, matching, missing_tool, resolve
from .results import invalid_input
from .source import Reading, Sink
from .text import final
from .values import Unreadable, ValueReader, decoded

# Keys are compared loosely, so these have no case or separators.
_NAME_KEYS = ("action", "tool", "toolname", "name", "function")
_INPUT_KEYS = ("actioninput", "arguments", "toolinput", "input", "parameters", "args")
_OTHER_KEYS = ("thought", "reasoning", "id", "type", "toolcallid")
_STEP_KEY = r"""(?i)[{,]\s{0,40}["'“]?(?:action|tool|arguments|parameters|action\\?_input)["'”]?\s?:"""


def read_blob(scan: Scanner, announced: bool) -> Reading[Step | None]:
    """The step at the cursor. Unless a label or tag `announced` it, it may be other JSON, which gives None."""

    def listener(members: dict[str, Any], key: str) -> Sink | None:
        name = members.get("action") if key == "action_input" else None
        if isinstance(name, str) and len(name) < 40 and is_final(name, scan.tools):
            scan.answer = []
            return scan.answer.append
        return None

    start, reader = scan.pos, ValueReader(scan, None if scan.closed else listener)
    try:
        blob = yield from reader.value()
    except Unreadable:
        if announced or re.search(_STEP_KEY, scan.slice(start, scan.pos)):
            raise (yield from unreadable(scan, start, "{")) from None
        return None
    listed = blob.get("tool_calls")
    if not (isinstance(listed, list) and listed):
        return _step_in(scan, blob, reader, announced)
    steps = [_step_in(scan, call, reader, True) if isinstance(call, dict) else None for call in listed]
    if not all(isinstance(step, list) for step in steps):
        raise invalid_input()
    return [call for step in steps if isinstance(step, list) for call in step]


@lru_cache(maxsize=256)
def _roles(written: tuple[str, ...]) -> tuple[str, str, bool, bool]:
    """The keys of the name and the input, whether only a step has such keys, and whether it has other keys."""
    keys = {loosely(key): key for key in written}
    name_key = next((keys[key] for key in _NAME_KEYS if key in keys), "")
    input_key = next((keys[key] for key in _INPUT_KEYS if key in keys), "")
    if not name_key and "finalanswer" in keys:
        name_key = input_key = keys["finalanswer"]
    has_others = any(key != name_key and loose not in _OTHER_KEYS for loose, key in keys.items())
    return name_key, input_key, "action" in keys or "actioninput" in keys, has_others


def _step_in(scan: Scanner, blob: dict[str, Any], reader: ValueReader, announced: bool) -> Step | None:
    if isinstance(blob.get("function"), dict):
        blob = blob["function"]
    elif isinstance(blob.get("action"), dict):
        blob = {"thought": blob.get("thought"), **blob["action"]}
    name_key, input_key, has_step_key, has_others = _roles(tuple(blob))
    name = name_key if name_key == input_key else blob.get(name_key) or ""
    if announced and len(blob) == 1 and not (name_key or input_key) and isinstance(next(iter(blob.values())), dict):
        name = input_key = next(iter(blob))  # The name is the only key.
    is_step = announced or (name_key and input_key) or (has_step_key and not scan.answering)
    if not is_step and (has_others or not isinstance(name, str) or not matching(name, scan.tools or ())):
        return None
    if not isinstance(name, str):
        raise missing_tool(scan.tools)
    scan.note(*sorted(reader.repairs))
    tool = resolve(scan, name.strip(), in_prose=False)
    if tool is NoTool.NONE:
        return NoTool.NONE
    if has_others and not input_key:
        raise invalid_input()  # The arguments stand beside the name, and to drop them would change the call.
    if isinstance(thought := blob.get("thought"), str) and not scan.thought:
        scan.thought = [thought]
    value = blob[input_key] if input_key else None
    if (
        input_key == "parameters"
        and isinstance(value, dict)
        and value.get("type") == "object"
        and "properties" in value
    ):
        raise echo()  # It is the tool's schema.
    if isinstance(value, str) and input_key.lower() in ("arguments", "parameters") and value.lstrip()[:1] in ("{", "["):
        try:
            value, repairs = decoded(value)
        except Unreadable:
            raise invalid_input() from None
        scan.note("encoded_arguments", *sorted(repairs))
    if isinstance(tool, NoTool):
        return final(as_answer(value, reader.text_of(input_key)))
    return [
        (tool, value if isinstance(value, dict) else as_input(value, reader.text_of(input_key) or as_answer(value)))
    ]
