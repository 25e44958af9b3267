"""Find the header of a table: below its titles, and perhaps of several rows."""

import re
from pathlib import Path

from .amounts import MISSING, read_amount
from .workbooks import Row

_TITLE_ROWS = 12
_FIGURE = re.compile(r"\W*\d")
_YEAR = re.compile(r"(?:19|20)\d\d(?: \D.*)?")
_TITLE_OR_HEADER = "could be a title or the header; name every column, or put an empty row below the title"


def find_header(path: str | Path, rows: list[Row]) -> tuple[Row, int]:
    """The header among a file's first rows, and the index of the row after it. Raises ValueError if it is unclear."""
    start, doubt = _first_below_titles(rows)
    while start and _stacked(rows[start - 1], rows[start:]):
        start, doubt = start - 1, ""
    header, end = rows[start], start + 1
    while end < len(rows) and (joined := _stacked(header, rows[end:])):
        header, end, doubt = joined, end + 1, ""
    numbers = [each.value for cell in _values(header) if (each := read_amount(cell, ".") or read_amount(cell, ","))]
    is_scale = len(numbers) > 1 and numbers == sorted(set(numbers))
    if numbers and not is_scale and not _headed(header, rows[end:]):
        doubt = "looks like data; put a row of column names above it"
    if doubt:
        raise ValueError(f"{path}, line {header.line} {doubt}")
    return header, end


def _values(row: Row) -> list[str]:
    """The cells that are figures. Years don't count, since they often head columns."""
    return [cell for cell in row.cells if _FIGURE.match(cell) and not _YEAR.fullmatch(cell)]


def _headed(row: Row, below: list[Row]) -> list[int]:
    """The columns of figures above which this row has a word."""
    words = (n for n, cell in enumerate(row.cells) if cell.lower() not in MISSING and not _FIGURE.match(cell))
    return [n for n in words if 2 * sum(any(map(_FIGURE.match, r.cells[n : n + 1])) for r in below) > len(below)]


def _first_below_titles(rows: list[Row]) -> tuple[int, str]:
    """The first row, unless a later one shows that all above it are titles or details of the export, and any doubt."""
    filled = [sum(map(bool, row.cells)) for row in rows]
    start, doubt = 0, ""
    for index, row in enumerate(rows[1:_TITLE_ROWS], 1):
        above, widest, values = rows[index - 1], max(filled[:index]), _values(row)
        set_off = widest <= 2 and row.line > above.line + 1
        if filled[index] <= widest:
            if set_off and filled[index] == 2 and _values(rows[filled.index(2)]) and not values:
                start, doubt = index, ""  # Details such as "Exported, 2024-05-01", above a table of two columns.
        elif set_off and (widest == 1 or not values):
            start, doubt = index, ""
        elif not values and (headed := _headed(row, rows[index + 1 :])):
            top = rows[start].cells
            if widest > 1 and top[0] and not _values(rows[start]) and not any(any(top[n : n + 1]) for n in headed):
                doubt = _TITLE_OR_HEADER  # The word may be a stray one, in a column with no name.
            else:
                start, doubt = index, ""
        elif widest == 1 and above.cells[0] and not _FIGURE.match(row.cells[0]):
            if len(above.cells) == 1 or (filled[index] > 2 and not values):
                start = index
            elif filled[index] > 2 or not values:
                doubt = _TITLE_OR_HEADER
    return start, doubt


def _stacked(upper: Row, rows: list[Row]) -> Row | None:
    """Join a row and the next if they are one header, as "Sales" above "Q1" and "Q2", or names above units."""
    lower, width = rows[0], max(len(upper.cells), len(rows[0].cells))
    tops, names = ([*row.cells, *[""] * (width - len(row.cells))] for row in (upper, lower))
    first = next(n for n in range(width) if tops[n] or names[n])
    if lower.line > upper.line + 1 or _values(upper) or _values(lower) or not any(tops[first + 1 :]):
        return None
    repeated = {name for name in names if name and names.count(name) > 1}
    years = [name for top, name in zip(tops, names, strict=True) if _YEAR.fullmatch(name) and not top]
    is_merged = any(names[n] for n in lower.merged if n < width)
    is_header = is_merged or _headed(lower, rows[1:]) or (years and rows[1:] and _values(rows[1]))
    # Details such as "Exported by, Ann" have a top of their own above the first name.
    fits = not tops[first] or names[first] in ("", tops[first], *repeated) or first + 1 in upper.merged
    if not (is_header and fits):
        return None
    for n in range(first + 1, width):  # A CSV file doesn't say how far a label reaches, but names that repeat do.
        if not tops[n] and (n in upper.merged if upper.merged else names[n] in (repeated or {*names} - {""})):
            tops[n] = tops[n - 1]
        if not names[n] and n in lower.merged and tops[n] == tops[n - 1]:
            names[n] = names[n - 1]
    pairs = zip(tops, names, strict=True)
    return Row(lower.line, tuple(top if top == name else f"{top} {name}".strip() for top, name in pairs))
