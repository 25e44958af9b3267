"""Reads the commonest completion, a short and clean classic step, with one pattern.

It takes only text in which the full readers would find nothing else to weigh, and gives the result that they would.
"""

import json
import math
import re
from typing import Any

from .echoes import is_echo
from .results import MAX_DEPTH, Action, Finish, Input

_LONGEST = 2000
_PLAIN = r"""[^\x00-\x1f:：<`~#{\[【"“\\]"""
_PROSE = rf"""\w{_PLAIN}*(?:(?<= )"\w{_PLAIN}*"{_PLAIN}*)*(?<![\s*_])"""
_STEP = re.compile(
    rf"( ?)(?:(?:Thought: )?({_PROSE})\n\n?)?"
    rf"(?:Action: ([A-Za-z]\w*)\nAction Input: (?:(\{{.*\}})|(\w{_PLAIN}*(?<![\s*_])))|Final Answer: ({_PROSE}))(\n?)"
)
_NOT_A_PLAIN_NAME = re.compile(r"(?i)n_?a$|no|null|nil|f_*i_*n")
_MAY_BE_OPEN = re.compile(r"['(]")


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a repeated key")
    return members


def _finite(written: str) -> float:
    if not math.isfinite(number := float(written)):
        raise ValueError("not a JSON number")
    return number


_decode = json.JSONDecoder(object_pairs_hook=_members, parse_float=_finite, parse_constant=_finite).raw_decode


def read_clean_step(text: str, tools: tuple[str, ...] | None) -> Action | Finish | None:
    found = _STEP.fullmatch(text) if len(text) <= _LONGEST and "'''" not in text else None
    if not found:
        return None
    space, thought, tool, blob, words, answer, newline = found.groups("")
    span = (len(space), len(text) - len(newline))
    if answer:
        return None if is_echo(answer) else Finish(answer, thought, span)
    if _NOT_A_PLAIN_NAME.match(tool) or (tools is not None and tool not in tools):
        return None
    if words:
        return None if _MAY_BE_OPEN.search(words) or is_echo(words) else Action(tool, words, thought, span)
    if blob.count("{") + blob.count("[") > MAX_DEPTH:
        return None
    try:
        value: Input
        value, end = _decode(blob)
    except ValueError:
        return None
    return Action(tool, value, thought, span) if end == len(blob) else None
