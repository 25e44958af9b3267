"""Tells when a base model has finished its answer, and goes on to invent the next example's list of tools.

The parser waits for the question that follows such a list, but a small model may list until its tokens run out.
"""

import re
from collections.abc import Collection

_HEADING = "\nTools you can use:\n"
_ENTRY = re.compile(r"^- ([\w.%-]+)\(.*\):", re.M)
_TAIL = 4000  # characters that are searched, so that a long answer takes linear time


def invented_list(text: str, tools: Collection[str]) -> int | None:
    """Where a list starts that names a tool twice, or one that isn't there. A true answer would do neither."""
    start = text.rfind(_HEADING, max(len(text) - _TAIL, 0))
    names = _ENTRY.findall(text, start) if start >= 0 else []
    return start if len(set(names) & set(tools)) < len(names) else None
