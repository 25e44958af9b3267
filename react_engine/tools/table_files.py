"""Read a table as people save it: CSV with any common separator, or a workbook, with titles and empty rows."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .amounts import read_amount
from .decoding import read_text
from .workbooks import read_sheets

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")

_SAMPLE_ROWS = 60
_TITLE_ROWS = 12
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?$', re.I | re.M)
_FENCE_LINE = re.compile(r"\A\s*?```\w*$|^```\s*\Z", re.M)
_FIGURE = re.compile(r"\W*\d")
_TITLE_OR_HEADER = "could be a title or the header; name every column, or put an empty row below the title"
_YEAR = re.compile(r"(?:19|20)\d\d")


class Row(NamedTuple):
    """The cells of a row, without the spaces around them, and the line of the file on which it starts."""

    line: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """Every row has one cell for each column. Names are as the file spells them, so they may be empty or repeat."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str  # Empty for a workbook.

    @cached_property
    def decimal_mark(self) -> str | None:
        """The decimal point or comma that the file writes, or None if it shows neither or both."""
        marks = {"."} if self.separator in ("", ",") else set()
        for cell in {cell for row in self.rows for cell in row.cells if "," in cell or "." in cell}:
            if len(fitting := [mark for mark in ".," if read_amount(cell, mark)]) == 1:
                marks.update(fitting)
        return marks.pop() if len(marks) == 1 else None


def read_table(path: str | Path, header_has: Collection[str] = (), sheet: str | None = None) -> Table:
    """The table in a file. Raises ValueError, naming the file and line.

    A caller who expects certain columns names them in `header_has`: the first row with any of them, in any letter
    case, is then the header, and its sheet is the one to read.
    """
    expected = {name.casefold() for name in header_has}
    is_workbook = Path(path).suffix.lower() in WORKBOOK_SUFFIXES
    separator, rows = ("", _sheet_rows(Path(path), expected, sheet)) if is_workbook else _csv_rows(path, expected)
    if not rows:
        raise ValueError(f"{path} is empty")
    start = _row_with(expected, rows)
    start = _header_index(path, rows[:_SAMPLE_ROWS]) if start is None else start
    header, body = rows[start], rows[start + 1 :]
    for row in body if separator else ():
        if any(row.cells[len(header.cells) :]):
            raise ValueError(
                f"{path}, line {row.line}: {len(row.cells)} values, but the header on line {header.line} has "
                f"{len(header.cells)}; name every column, and put quotes around a value that holds {separator!r}"
            )
    width = 0
    for row in rows[start:]:
        while any(row.cells[width:]):
            width += 1
    header, *body = (Row(line, cells[:width] + ("",) * (width - len(cells))) for line, cells in rows[start:])
    return Table(header.cells, tuple(row for row in body if row.cells != header.cells), separator)


def _sheet_rows(path: Path, expected: set[str], sheet: str | None) -> list[Row]:
    sheets = {
        name: [Row(line, cells) for line, raw in enumerate(rows, 1) if any(cells := tuple(map(str.strip, raw)))]
        for name, rows in read_sheets(path).items()
    }
    filled = [name for name, rows in sheets.items() if rows]
    named = [name for name in filled if _row_with(expected, sheets[name]) is not None]
    wide = [name for name in filled if any(sum(map(bool, row.cells)) > 1 for row in sheets[name])]  # Not just notes.
    chosen = [sheet] if sheet else named or wide or filled
    if len(chosen) > 1 or (sheet and sheet not in sheets):
        advice = "keep the table on one" if expected else f"name one, as in {path.name}#{''.join(filled[:1])}"
        raise ValueError(f"{path} has the sheets {', '.join(map(repr, filled))}: {advice}")
    return sheets[chosen[0]] if chosen else []


def _csv_rows(path: str | Path, expected: set[str]) -> tuple[str, list[Row]]:
    text = _FENCE_LINE.sub("", read_text(path)).replace("\0", "")

    def fit(separator: str) -> tuple[bool, int, bool]:
        sample: list[Row] = []
        with suppress(ValueError):
            sample += (row for _, row in zip(range(_SAMPLE_ROWS), _split(path, text, separator), strict=False))
        split = sum(len(row.cells) > 1 for row in sample)
        return _row_with(expected, sample) is not None, split, not split and separator == ","

    # csv.Sniffer is misled by titles and decimal commas. The separator is the one that splits the most rows.
    stated = _SEPARATOR_LINE.match(text)
    separator = stated[1] if stated else max("\t;,|", key=fit)
    return separator, list(_split(path, text[stated.end() :] if stated else text, separator))


def _split(path: str | Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for raw in reader:
            if any(cells := tuple(map(str.strip, raw))):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{path}, line {line}: {error}; check the quotes there") from None


def _row_with(names: set[str], rows: list[Row]) -> int | None:
    return next((n for n, row in enumerate(rows[:_SAMPLE_ROWS]) if names & set(map(str.casefold, row.cells))), None)


def _header_index(path: str | Path, rows: list[Row]) -> int:
    """The first row, unless a later one shows that all above it are titles or details of the export."""
    filled = [sum(map(bool, row.cells)) for row in rows]
    figures = [{n for n, cell in enumerate(row.cells) if _FIGURE.match(cell)} for row in rows]
    values = [
        [row.cells[n] for n in sorted(figures[i]) if not _YEAR.fullmatch(row.cells[n])] for i, row in enumerate(rows)
    ]

    def headed(index: int) -> list[int]:
        """The columns of figures above which this row has a word."""
        below = figures[index + 1 :]
        words = (n for n, cell in enumerate(rows[index].cells) if cell and n not in figures[index])
        return [n for n in words if 2 * sum(n in each for each in below) > len(below)]

    start, doubt = 0, ""
    for index, row in enumerate(rows[1:_TITLE_ROWS], 1):
        above, widest = rows[index - 1], max(filled[:index])
        set_off = widest <= 2 and row.line > above.line + 1
        if filled[index] <= widest:
            if set_off and filled[index] == 2 and values[filled.index(2)] and not values[index]:
                start, doubt = index, ""  # Details such as "Exported, 2024-05-01", above a table of two columns.
        elif set_off and (widest == 1 or not values[index]):
            start, doubt = index, ""
        elif headed(index) and not values[index]:
            top = rows[start].cells
            if widest > 1 and top[0] and not values[start] and not any(any(top[n : n + 1]) for n in headed(index)):
                doubt = _TITLE_OR_HEADER  # The word may be a stray one, in a column with no name.
            else:
                start, doubt = index, ""
        elif widest == 1 and above.cells[0] and 0 not in figures[index]:
            if len(above.cells) == 1 or (filled[index] > 2 and not values[index]):
                start = index
            elif filled[index] > 2 or not values[index]:
                doubt = _TITLE_OR_HEADER
    numbers = [amount.value for cell in values[start] if (amount := read_amount(cell, ".") or read_amount(cell, ","))]
    is_scale = len(numbers) > 1 and numbers == sorted(set(numbers))
    if numbers and not is_scale and not headed(start):
        doubt = "looks like data; put a row of column names above it"
    if doubt:
        raise ValueError(f"{path}, line {rows[start].line} {doubt}")
    return start
