"""Split a Google, NumPy or Sphinx docstring into a description and the text of each parameter."""

import inspect
import re

_PARAMETER_HEADINGS = "args|arguments|parameters|params|keyword args|keyword arguments|other parameters|参数"
_GOOGLE_HEADING = re.compile(rf"(?:{_PARAMETER_HEADINGS})\s*[:：]", re.I)
_NUMPY_HEADING = re.compile(_PARAMETER_HEADINGS, re.I)
_GOOGLE_ENTRY = re.compile(r"(?:- )?\*{0,2}(\w+)\s*(?:\(.*?\))?\s*[:：]\s*(.*)")
_NUMPY_ENTRY = re.compile(r"\*{0,2}(\w+(?:, *\w+)*)\s*(?::.*)?()")
_SPHINX_ENTRY = re.compile(r":(?:param|parameter|arg|argument|key|keyword)\s+(?:[^:]*\s)?(\w+):\s*(.*)")


def split_docstring(docstring: str | None) -> tuple[str, dict[str, str]]:
    """The docstring without its parameter section, and what that section says of each parameter."""
    lines = inspect.cleandoc(docstring or "").splitlines()
    kept: list[str] = []
    described: dict[str, str] = {}
    at = 0
    while at < len(lines):
        line = lines[at].strip()
        if _GOOGLE_HEADING.fullmatch(line):
            at = _read_entries(lines, at + 1, _GOOGLE_ENTRY, described, heading_indent=_indent(lines[at]))
        elif _NUMPY_HEADING.fullmatch(line) and _is_underlined(lines, at):
            at = _read_entries(lines, at + 2, _NUMPY_ENTRY, described)
        elif _SPHINX_ENTRY.fullmatch(line):
            at = _read_entries(lines, at, _SPHINX_ENTRY, described)
        elif line.startswith((":type ", ":rtype:")):
            at += 1
        else:
            kept.append(lines[at])
            at += 1
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip(), described


def _read_entries(
    lines: list[str], start: int, entry: re.Pattern[str], described: dict[str, str], heading_indent: int = -1
) -> int:
    """Read the entries of one section into `described`, and return the number of the line after it."""
    names: list[str] = []
    margin = None
    for at in range(start, len(lines)):
        line = lines[at].strip()
        if not line:
            continue
        margin = _indent(lines[at]) if margin is None else margin
        if _indent(lines[at]) > margin:
            for name in names:
                described[name] = f"{described[name]} {line}".strip()
            continue
        match = entry.fullmatch(line)
        # Where entries aren't indented under their heading, only an empty line shows where they end.
        parted = margin <= heading_indent and bool(names) and not lines[at - 1].strip()
        if not match or parted or _indent(lines[at]) < margin or _is_underlined(lines, at):
            return at
        names = [name.strip() for name in match[1].split(",")]
        described.update(dict.fromkeys(names, match[2]))
    return len(lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_underlined(lines: list[str], at: int) -> bool:
    return at + 1 < len(lines) and lines[at + 1].strip().startswith("---")
