"""Give each column of a table a plain SQL name and one type, without guessing where the file is ambiguous."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timezone
from typing import Literal

from dateutil.parser import parserinfo

from ..amounts import MISSING, Amount, read_amount
from ..table_files import Row, Table
from .datetimes import read_cell

Value = int | float | str | None

# A digit before any word, after a short one or a month as in "Rs 5" and "March 5", or a year anywhere.
_MONTHS = "|".join(names[-1] for names in parserinfo.MONTHS)
_LOOKS_LIKE_FIGURE = re.compile(rf"\W*(?:(?:[^\W\d]{{1,3}}|{_MONTHS})\W+|v)?\d|.{{0,20}}\b(?:19|20)\d\d\b")
_SORTING_SHAPE = re.compile(r"(?![-(])\D*(?:0+\D*|0000.*)")
_DECIMAL_OR_VERSION = re.compile(r"\d\d?(?:\.\d\d?)?")
_VERSION = re.compile(r"[vV]?\d{1,9}(?:\.\d{1,9})*")


@dataclass(frozen=True)
class Column:
    """A typed column. `flaw` says why one that looks like numbers or dates had to stay text."""

    name: str
    values: list[Value]
    kind: Literal["number", "date", "version", "text"] = "text"
    unit: str = ""
    flaw: str = ""
    spellings: dict[Value, str] = field(default_factory=dict)  # So that 1.10 is not shown as 1.1.
    merged_line: int = 0  # A line that repeats the number of a merged cell.

    @property
    def sample(self) -> str:
        return next((str(value) for value in self.values if value), "")


def sql_name(text: str) -> str:
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", text).lower()).strip("_")
    return f"_{name}" if name[:1].isdigit() else name


def amounts_in(table: Table, position: int) -> tuple[dict[str, Amount], str]:
    """The numbers among a column's cells, and a cell that is in doubt because the decimal mark is unknown."""
    cells = dict.fromkeys(row.cells[position] for row in table.rows)
    point = {cell: amount for cell in cells if (amount := read_amount(cell, "."))}
    marked = [cell for cell in cells if "." in cell or "," in cell]
    comma = {cell: amount for cell in marked if (amount := read_amount(cell, ","))}
    lead = sum(cell in point for cell in marked) - len(comma)
    mark = "." if lead > 0 or not comma else "," if lead < 0 else table.decimal_mark
    if mark == ",":
        return {cell: point[cell] for cell in point.keys() - marked} | comma, ""
    return point, "" if mark else next(iter(comma))


def typed_columns(
    headings: Sequence[str], rows: Sequence[Row], amounts: Sequence[tuple[dict[str, Amount], str]]
) -> list[Column]:
    """Name and type each column. `amounts` has what `amounts_in` found in each column."""
    cells = [[row.cells[n] for row in rows] for n in range(len(headings))]
    present = [[cell for cell in dict.fromkeys(column) if cell.lower() not in MISSING] for column in cells]
    dates = [{order: found for order in (True, False) if (found := _dates(each, order))} for each in present]
    # 01/02/2031 is settled by a 31/01/2031 in any column of the file.
    orders = {order for readings in dates if len(readings) == 1 for order in readings}

    def column(n: int, name: str) -> Column:
        def text(odd: str = "", fault: str = "") -> Column:
            flaw = odd and f"{odd[:40]!r} on line {rows[cells[n].index(odd)].line} {fault}"
            tidy = {cell: unicodedata.normalize("NFC", cell).replace("\xa0", " ") for cell in set(cells[n])}
            return Column(name, [tidy[cell] or None for cell in cells[n]], flaw=flaw)

        numbers, undecided = amounts[n]
        if not dates[n] and _are_versions(name, present[n], numbers):
            return Column(name, [None if cell.lower() in MISSING else cell for cell in cells[n]], "version")
        if present[n] and all(cell in numbers for cell in present[n]):
            if undecided:
                return text(undecided, "could be thousands or a decimal; write it without a thousands separator")
            units = _units({cell: numbers[cell] for cell in present[n]})
            if len(units) > 1:
                first, odd, *_ = units.values()
                return text(odd, f"has another unit than {first!r}")
            spellings: dict[Value, str] = {}
            if all(map(_DECIMAL_OR_VERSION.fullmatch, present[n])) and (odd := _ending_in_zero(present[n])):
                as_versions = sorted(present[n], key=version_key)
                spellings = {float(cell): cell for cell in sorted(present[n], key=float)}
                if as_versions != list(spellings.values()):
                    return text(odd, "could be a decimal or a version; give all decimals the same number of digits")
            values: list[Value] = [numbers[cell].value if cell in numbers else None for cell in cells[n]]
            merged = next((row.line for row in rows if n in row.merged and row.cells[n] in numbers), 0)
            return Column(name, values, "number", "".join(units), spellings=spellings, merged_line=merged)

        if readings := [dates[n][order] for order in dates[n] if order in orders] or list(dates[n].values()):
            if odd := next((cell for cell in present[n] if readings[0][cell] != readings[-1][cell]), ""):
                return text(odd, "could be day or month first; write dates as YYYY-MM-DD")
            if iso := _in_iso_form(readings[0]):
                return Column(name, [iso[0].get(cell) for cell in cells[n]], "date", iso[1])
        return text(*_flaw(present[n], numbers))

    return [column(n, name) for n, name in enumerate(_unique_names(headings))]


def version_key(text: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,9}", text)]


def _are_versions(name: str, cells: list[str], numbers: dict[str, Amount]) -> bool:
    """Whether cells are versions. Nothing but its heading tells a column of 1.9 and 1.11 from one of decimals."""
    if not all(map(_VERSION.fullmatch, cells)) or not any("." in cell for cell in cells):
        return False
    is_plain = any(cell[0] in "vV" or (cell.count(".") > 1 and cell not in numbers) for cell in cells)
    return is_plain or bool(re.search(r"(?:^|_)(?:versi|ver$|release$)|версия|版本", name))


def _unique_names(headings: Sequence[str]) -> list[str]:
    names: list[str] = []
    for position, heading in enumerate(headings, 1):
        name = sql_name(heading) or f"column_{position}"
        while name in names:
            name = f"{name}_{position}"
        names.append(name)
    return names


def _units(amounts: dict[str, Amount]) -> dict[str, str]:
    """A cell for each unit. A bare number may stand among amounts of one currency, and a bare zero anywhere."""
    units: dict[str, str] = {}
    for cell, amount in amounts.items():
        if amount.value or amount.unit:
            units.setdefault(amount.unit, cell)
    if any(unit and unicodedata.category(unit[-1]) == "Sc" for unit in units):
        units.pop("", None)
    return units


def _ending_in_zero(cells: list[str]) -> str:
    return next((cell for cell in cells if re.search(r"\.\d0", cell)), "")


def _dates(cells: list[str], day_first: bool) -> dict[str, datetime] | None:
    found = {}
    for cell in cells:
        if len(cell) > 50 or not (moment := read_cell(cell, day_first)):
            return None
        found[cell] = moment
    return found


def _in_iso_form(moments: dict[str, datetime]) -> tuple[dict[str, str], str] | None:
    """Write each cell in one form that sorts, and name their time zone. None if they can't be put in one order."""
    if len({(at.date() == date.min, at.tzinfo is None) for at in moments.values()}) > 1:
        return None
    zones = {at.tzinfo for at in moments.values()}
    zone = zones.pop() if len(zones) == 1 else timezone.utc
    moments = {cell: at.astimezone(zone) for cell, at in moments.items()} if zone else moments
    # Only as much of 2031-03-05 14:00:00.000 as is needed.
    start = 11 if next(iter(moments.values())).date() == date.min else 0
    stop = max(23 if t.microsecond else 19 if t.second else 16 if t.hour or t.minute else 10 for t in moments.values())
    stop = max(stop, 16 if start or zone else 10)
    return {cell: at.isoformat(" ", "milliseconds")[start:stop] for cell, at in moments.items()}, str(zone or "")


def _flaw(cells: list[str], numbers: dict[str, Amount]) -> tuple[str, str]:
    """A cell that keeps a column of figures from being numbers or dates, and why. Nothing for ordinary text."""
    figures = [cell for cell in cells if _LOOKS_LIKE_FIGURE.match(cell)]
    if not figures or 2 * len(figures) < len(cells):
        return "", ""
    # Codes of one width, such as 01234, INV-007 and 2031-03, sort rightly as text.
    shape = re.sub(r"\d", "0", cells[0])
    if _SORTING_SHAPE.fullmatch(shape) and all(re.sub(r"\d", "0", cell) == shape for cell in cells):
        return "", ""
    if 2 * sum(cell in numbers for cell in cells) >= len(cells):
        return next(cell for cell in cells if cell not in numbers), "is not a number like the others"
    if odd := next((cell for cell in cells if not (_dates([cell], True) or _dates([cell], False))), ""):
        return odd, "is neither a number nor a complete date"
    return cells[-1], "is in a column that mixes forms of dates; write them as YYYY-MM-DD"
