"""Give each column of a CSV file a plain SQL name and typed values, without guessing where the file is ambiguous."""

import math
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from ..table_files import Table

Value = int | float | str | None

_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?|合计|总计", re.I)
_AMOUNT = re.compile(r"([$€£¥]?) ?([-+]?[.,]?\d[\d.,' ]*?(?:e[-+]?\d{1,2})?)(?: ?([$€£¥%])| ([^\W\d]{1,8}))?", re.I)
_NUMERALS = {
    mark: re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|0|[1-9]\d*|(?=[.,]))(?:[{mark}]\d+)?(?:[eE].*)?")
    for mark, group in (".,", ",.")
}
_DATE_START = re.compile(r"\d+[/.-]\d+[/.-]\d|\d+[ -][^\W\d]{3,9}[ -]\d|[^\W\d]{3,9} \d+, \d")
_DATE_FORMATS = [
    *(layout.replace("/", mark) for layout in ("%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d") for mark in "/-"),
    *(layout.replace("%b", month) for layout in ("%d %b %Y", "%d-%b-%Y", "%b %d, %Y") for month in ("%b", "%B")),
    "%d.%m.%Y",
]


@dataclass(frozen=True)
class Column:
    """`flaw` says why a column that looks like numbers or dates had to stay text."""

    name: str
    values: list[Value]
    is_number: bool = False
    unit: str = ""
    flaw: str = ""


def sql_name(text: str) -> str:
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", text).lower()).strip("_")
    return f"_{name}" if name[:1].isdigit() else name


def typed_columns(table: Table) -> list[Column]:
    rows = table.rows
    if len(rows) > 1 and any(_TOTAL.fullmatch(cell) for cell in rows[-1].cells):
        above = _columns(replace(table, rows=rows[:-1]))
        if any(_adds_up(column, cell) for column, cell in zip(above, rows[-1].cells, strict=True)):
            return above  # Kept, the totals would be counted twice.
    return _columns(table)


def _columns(table: Table) -> list[Column]:
    rows = table.rows
    cells = [[_clean(row.cells[n]) for row in rows] for n in range(len(table.columns))]
    readings = [{mark: _numbers(column, mark) for mark in ".,"} for column in cells]
    # "1,200" is settled by the file's other numbers, or else by a separator that only one convention uses.
    marks = {"." if each["."] else "," for each in readings if bool(each["."]) != bool(each[","])}
    mark = marks.pop() if len(marks) == 1 else "" if marks or table.separator == ";" else "."
    lines = [row.line for row in rows]
    return [_column(*parts, mark, lines) for parts in zip(_unique_names(table.columns), cells, readings, strict=True)]


def _adds_up(column: Column, cell: str) -> bool:
    total = math.fsum(value for value in column.values if isinstance(value, int | float))
    found = [_number(_clean(cell), mark) for mark in ".,"]
    return column.is_number and any(each and math.isclose(each[0], total, abs_tol=0.011) for each in found)


def _clean(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).replace("\xa0", " ")


def _unique_names(headings: tuple[str, ...]) -> list[str]:
    names: list[str] = []
    for position, heading in enumerate(headings, 1):
        name = sql_name(heading) or f"column_{position}"
        while name in names:
            name = f"{name}_{position}"
        names.append(name)
    return names


def _column(
    name: str, cells: list[str], readings: dict[str, tuple[list[Value], str] | None], mark: str, lines: list[int]
) -> Column:
    point, comma = readings["."], readings[","]
    present = [(line, cell) for line, cell in zip(lines, cells, strict=True) if cell.lower() not in _MISSING]
    text: list[Value] = [cell or None for cell in cells]
    if point and comma and point != comma and not mark:
        line, cell = next((line, cell) for line, cell in present if "," in cell or "." in cell)
        return Column(name, text, flaw=f"{cell!r} on line {line} could be thousands or a decimal")
    if numbers := (comma or point) if mark == "," else (point or comma):
        return Column(name, numbers[0], is_number=True, unit=numbers[1])
    if dates := _dates(cells):
        if all(each == dates[0] for each in dates):
            return Column(name, dates[0])
        return Column(name, text, flaw=f"{present[0][1]!r} on line {present[0][0]} could be day or month first")
    # Codes with leading zeros are text on purpose, and sort rightly as text.
    odd = [(line, cell) for line, cell in present if not (_number(cell, ".") or _number(cell, ","))]
    if present and len(odd) * 2 <= len(present) and not all(cell.isdigit() for _, cell in present):
        line, cell = (odd or present)[0]
        fault = "is not a number" if odd else "is not written like the other numbers"
        return Column(name, text, flaw=f"{cell[:40]!r} on line {line} {fault}")
    return Column(name, text)


def _numbers(cells: list[str], mark: str) -> tuple[list[Value], str] | None:
    """The cells as numbers with this decimal mark, and their one unit, if they can all be read so."""
    values: list[Value] = []
    units = set()
    for cell in cells:
        if cell.lower() in _MISSING:
            values.append(None)
        elif found := _number(cell, mark):
            values.append(found[0])
            units.add(found[1])
        else:
            return None
    return (values, "".join(units)) if units and len(units - {""}) <= 1 else None


def _number(cell: str, mark: str) -> tuple[int | float, str] | None:
    if len(cell) > 40:
        return None
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if negative := re.fullmatch(r"\((.+)\)|(.+)-|-([$€£¥].+)", text):
        text = negative[1] or negative[2] or negative[3]
    amount = _AMOUNT.fullmatch(text)
    if not amount or not _NUMERALS[mark].fullmatch(amount[2]):
        return None
    digits = re.sub(rf"[^\d{mark}eE+-]", "", amount[2]).replace(",", ".")
    value = int(digits) if digits.lstrip("+-").isdigit() else float(digits)
    if isinstance(value, int) and abs(value) >= 2**63:
        return None
    return -value if negative else value, amount[1] or amount[3] or amount[4] or ""


def _dates(cells: list[str]) -> list[list[Value]]:
    """The cells as ISO dates, once for each format that reads them all."""
    distinct = {cell for cell in cells if cell.lower() not in _MISSING}
    readings: list[list[Value]] = []
    if distinct and all(_DATE_START.match(cell) for cell in distinct):
        for layout in _DATE_FORMATS:
            with suppress(ValueError):
                iso = {cell: datetime.strptime(cell, layout).date().isoformat() for cell in distinct}
                readings.append([iso.get(cell) for cell in cells])
    return readings
