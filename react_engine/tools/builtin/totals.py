"""Find the rows of a table that sum up other rows, by arithmetic and by how they stand out from the data.

Evidence is counted in digits: a sum that matches in one more digit is ten times less likely to be chance.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from ..amounts import Amount
from ..table_files import Row
from .cell_dates import read_cell_date
from .columns import MISSING

_CERTAIN, _UNLABELLED, _NAMES_GROUP, _ODD_LABEL, _LIKE_DATA = 5, 4, 3, 2, -2
_CLOSING_ROWS = 5
_LONG_BLOCK = 50
# Under 10 and 20, "Total,30" differs from "Carol,30" in nothing but the word. It removes no row that doesn't add up.
_TOTAL = re.compile(r"\b(?:(?:grand |sub-?)?totals?|sum|合计|总计)\b:?", re.I)

_Sums = list[tuple[float, int]]  # For each column of numbers, its sum and how many numbers other than 0 went into it.


def find_totals(rows: Sequence[Row], amounts: Sequence[dict[str, Amount]]) -> tuple[set[int], set[int]]:
    """The lines that are surely not data, and those that may not be. `amounts` has each column's numbers by cell."""
    sheet = _Sheet(rows, amounts)
    order = [n for n, numbers in enumerate(sheet.numbers) if any(numbers)]
    if not order:
        return set(), set()
    # Totals stand below their rows or above them. A pivot table has subtotals above, and the grand total below.
    below = [sheet.search(order, freely) for freely in (False, True)]
    above = [sheet.search(each, True) for each in (order[::-1], order[-2::-1] + order[-1:])]
    found = max(below + [each for each in above if _evidence(each) > _ODD_LABEL], key=_evidence)
    is_certain = _evidence(found) >= _CERTAIN and max(found.values()) > _ODD_LABEL
    certain, doubtful = set(found) if is_certain else set(), set(found)

    # These don't add up, but are no ordinary rows: a stale total, a maximum or a tax at the end, units at the top.
    says_total = _TOTAL.search if found else _TOTAL.fullmatch
    doubtful.update(n for n in order if any(map(says_total, sheet.labels_of(n))) and len(sheet.labels_of(n)) < 2)
    if len(sheet.labels_of(order[-1])) < 2 and sheet.mark(order[-1]) >= _UNLABELLED:
        doubtful.add(order[-1])
    if len(order) > _CLOSING_ROWS and sheet.mark(order[-1]) >= 0 and sheet.is_a_third(order[-1]):
        doubtful.add(order[-1])  # The data, subtotals that chance matches have hidden, and their total.
    if found in below and (last := max(certain, default=-1)) in order[-_CLOSING_ROWS:]:
        doubtful.update(n for n in order[-_CLOSING_ROWS:] if n > last)
    if order[0] and not rows[0].cells[0] and any(rows[0].cells[c].lower() not in MISSING for c in sheet.numeric):
        doubtful.add(0)

    # A lone cell is a group's heading or a note if it follows a total, or is set off below the table.
    for n in sorted(set(range(len(rows))).difference(order)):
        is_set_off = n > order[-1] and (n - 1 in doubtful or rows[n].line > rows[n - 1].line + 1)
        if rows[n].cells[1:] and not any(rows[n].cells[1:]) and (is_set_off or n - 1 in certain or (certain and not n)):
            (certain if is_set_off or n > order[-1] or len(found) > 1 else doubtful).add(n)
    return {rows[n].line for n in certain}, {rows[n].line for n in doubtful - certain}


def _evidence(found: dict[int, int]) -> int:
    return sum(found.values())


class _Sheet:
    def __init__(self, rows: Sequence[Row], amounts: Sequence[dict[str, Amount]]) -> None:
        self._rows = rows
        self.numeric: list[int] = []
        self._labels: dict[int, str] = {}  # The text columns that most rows fill, and what they mostly hold.
        for c, known in enumerate(amounts):
            cells = [row.cells[c] for row in rows if row.cells[c].lower() not in MISSING]
            if known and 2 * sum(cell in known for cell in cells) >= len(cells):
                self.numeric.append(c)
            elif cells and 2 * len(cells) >= len(rows):
                self._labels[c] = Counter(map(_kind, cells[:15])).most_common(1)[0][0]
        self.numbers = list(zip(*([amounts[c].get(row.cells[c]) for row in rows] for c in self.numeric), strict=True))
        self._limits = [_largest_total(column) for column in zip(*self.numbers, strict=True)]

    def search(self, order: list[int], freely: bool) -> dict[int, int]:
        """The rows that add up the ones before them in this order, each with its evidence.

        With `freely`, any match counts, but only if the table ends in one or has several.
        """
        found: dict[int, int] = {}
        sums: _Sums = [(0.0, 0)] * len(self.numeric)
        count, starts = 0, [(0, sums)]  # A block of data begins at the top, or after a total.
        for place, n in enumerate(order):
            tried = starts[: -_LONG_BLOCK if starts[-1][0] == count else -2 : -1]
            for start, before in tried + starts[:1] * (len(starts) > len(tried)):
                weight = self._weight(n, sums, before, count - start, found) if count > start else 0
                if weight > 0 and not (freely or place == len(order) - 1 or self.mark(n) > 0):
                    # Amid the data, a row that looks like any other needs a close match even to be doubted.
                    weight = int(weight > _ODD_LABEL and count - start < _LONG_BLOCK)
                if weight > 0:
                    found[n] = weight
                    while starts[-1][0] > start:
                        starts.pop()
                    starts.append((count, sums))
                    break
            else:
                count += 1
                sums = [
                    (s + x.value, k + bool(x.value)) if x else (s, k)
                    for (s, k), x in zip(sums, self.numbers[n], strict=True)
                ]
                if count % _LONG_BLOCK == 0 and all(
                    s - b > top for (s, _), (b, _), top in zip(sums, starts[-1][1], self._limits, strict=True)
                ):
                    break
        return found if not freely or order[-1] in found or (len(found) > 1 and _evidence(found) > 3) else {}

    def _weight(self, n: int, sums: _Sums, before: _Sums, count: int, found: dict[int, int]) -> int:
        digits, terms = [], 0
        for number, (total, parts), (earlier, used) in zip(self.numbers[n], sums, before, strict=True):
            if number and (matching := _matching_digits(number, total - earlier, count)):
                digits.append(matching)
                terms = max(terms, parts - used)
            elif (
                number
                and 1 < count < _LONG_BLOCK
                and (matching := _matching_digits(number, (total - earlier) / count, 0))
            ):
                digits.append(max(matching - 2, 0))  # An average, which data often comes close to.
                terms = max(terms, 2)
        if not digits:
            return 0
        mark = self.mark(n)
        if mark >= 0 and self.labels_of(n) in map(self.labels_of, islice(reversed(found), 2)) and self._labels:
            mark = max(mark, _NAMES_GROUP)
        if terms < 2:  # Any row may happen to equal one row before it.
            is_named = any(map(_TOTAL.fullmatch, self._rows[n].cells))
            return _CERTAIN if is_named else _NAMES_GROUP if mark > _ODD_LABEL else 0
        misses = sum(map(bool, self.numbers[n])) - len(digits) if mark <= 0 else 0
        return mark + sum(digits) - misses if any(digits) else 0

    def is_a_third(self, n: int) -> bool:
        columns = zip(self.numbers[n], zip(*self.numbers, strict=True), strict=True)
        return all(x and _matching_digits(x, sum(y.value for y in column if y) / 3, 0) for x, column in columns)

    def labels_of(self, n: int) -> list[str]:
        return [self._rows[n].cells[c] for c in self._labels if self._rows[n].cells[c]]

    def mark(self, n: int) -> int:
        """How much a row stands out from the data, in digits of evidence."""
        cells, labels = self._rows[n].cells, self.labels_of(n)
        near = [row.cells for row in self._rows[max(n - 1, 0) : n + 2] if row.line != self._rows[n].line]
        kinds = {c: _kind(cells[c]) for c in self._labels}
        lacks_number = self.numeric[0] == 0 and not self.numbers[n][0]  # Where other rows have an id or a year.
        if any(map(_TOTAL.search, cells)):
            return _CERTAIN
        if not labels and (self._labels or (lacks_number and cells[0].lower() not in MISSING)):
            return _UNLABELLED
        if "date" in kinds.values():
            return _LIKE_DATA
        for group, label in ((row[c], cells[c]) for row in near for c in self._labels):
            if group and (label.startswith(f"{group} ") or label.endswith(f" {group}")):
                return _NAMES_GROUP  # "North" is followed by "North Ergebnis".
        if len(labels) < len(self._labels) or kinds != self._labels or lacks_number:
            return _ODD_LABEL
        fresh = [kinds[c] for c in self._labels if all(row[c] != cells[c] for row in near)]
        return 0 if (fresh == ["word"] or not labels) and cells[0] != str(n + 1) else _LIKE_DATA


def _largest_total(column: Sequence[Amount | None]) -> float:
    """A block whose sum is past this can match no row, however it goes on."""
    values = [number.value for number in column if number] or [0]
    return max(values) + math.sqrt(len(values)) + 1 - sum(value for value in values if value < 0)


def _matching_digits(number: Amount, total: float, count: int) -> int:
    """In how many digits a number equals the total of `count` cells, which may have been rounded for display."""
    off = abs(total - number.value) * 10**number.decimals
    if off > 0.5 + count**0.5:
        return 0
    figures = f"{abs(number.value):.{number.decimals}f}".replace(".", "").lstrip("0")
    length = len(figures.rstrip("0"))
    if off < 0.01 or not count:
        return length
    return max(length - len(f"{2 * off:.0f}"), 1) if len(figures) > 2 else 0


def _kind(label: str) -> str:
    if len(label) < 50 and (read_cell_date(label, True) or read_cell_date(label, False)):
        return "date"
    return "code" if (len(label) == 1 and label.isascii()) or any(map(str.isdigit, label)) else "word"
