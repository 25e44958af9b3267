"""Read a CSV file as people save it: with any common separator, a BOM, a title above the header, and empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 60
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?$', re.I | re.M)
_FENCE_LINE = re.compile(r"\A\s*?```\w*$|^```\s*\Z", re.M)
_FIGURE = re.compile(r"[\d\s.,:/+%$€£TZ-]*\d[\d\s.,:/+%$€£TZ-]*")


@dataclass(frozen=True)
class Row:
    """The cells of a row, without the spaces around them, and the line of the file on which it starts."""

    line: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """Every row has one cell for each column. Names are as the file spells them, so they may be empty or repeat."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str


def read_csv(path: str | Path, header_has: Collection[str] = ()) -> Table:
    """The table in a file. Raises ValueError, naming the file and line.

    A caller who expects certain columns names them in `header_has`: the first row with any of them, in any letter
    case, is then the header.
    """
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from None
    text = _FENCE_LINE.sub("", text).replace("\0", "")
    expected = {name.casefold() for name in header_has}
    if stated := _SEPARATOR_LINE.match(text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _evidence(text, candidate, expected))
    try:
        rows = list(_rows(text, separator, strict=True))
    except ValueError as error:
        raise ValueError(f"{path}, {error}") from None
    if not rows:
        raise ValueError(f"{path} is empty")

    start = _header_index(rows[:_SAMPLE_ROWS], expected)
    columns, body = rows[start].cells, rows[start + 1 :]
    for row in body:
        if len(row.cells) > len(columns):
            raise ValueError(
                f"{path}, line {row.line}: {len(row.cells)} values, but the header on line {rows[start].line} has "
                f"{len(columns)}; name every column, and put quotes around a value that holds {separator!r}"
            )
    padded = (Row(row.line, row.cells + ("",) * (len(columns) - len(row.cells))) for row in body)
    return Table(columns, tuple(padded), separator)


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    """The rows that hold anything, without their trailing empty cells."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, tuple(cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(f"line {line}: {error}; check the quotes there") from None


def _evidence(text: str, separator: str, expected: set[str]) -> tuple[bool, int, bool]:
    """How well a separator explains the start of the file. With nothing to go by, the comma wins."""
    rows = list(islice(_rows(text, separator, strict=False), _SAMPLE_ROWS))
    split = sum(len(row.cells) > 1 for row in rows)
    return any(_has_name(row, expected) for row in rows), split, not split and separator == ","


def _has_name(row: Row, expected: set[str]) -> bool:
    return any(cell.casefold() in expected for cell in row.cells)


def _has_figure(row: Row) -> bool:
    return any(len(cell) < 40 and _FIGURE.fullmatch(cell) for cell in row.cells)


def _header_index(rows: list[Row], expected: set[str]) -> int:
    for index, row in enumerate(rows):
        if _has_name(row, expected):
            return index
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda each: (widths[each], each))
    # An index column has no name, so the first cell may be empty.
    full = [n for n, row in enumerate(rows) if len(row.cells) >= width and all(row.cells[1:])]
    first = full[0] if full else 0
    above = rows[first - 1]
    if first and _has_figure(rows[first]) and above.line + 1 == rows[first].line and sum(map(bool, above.cells)) > 1:
        return first - 1  # That is data, under a header with a gap in it.
    # Details such as "Exported, 2024-05-01" can be as wide as the table, but an empty row sets them off.
    for index, (before, row) in enumerate(pairwise(rows[:8]), 1):
        if index > first and row.line > before.line + 1 and index in full and not _has_figure(row):
            wider = len(row.cells) > len(rows[first].cells)
            return index if wider or _has_figure(rows[first]) else first
    return first
