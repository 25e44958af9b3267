"""Find the rows of a table that sum up other rows, by arithmetic and by how they stand out from the data.

Evidence is counted in digits: a sum that matches in one more digit is ten times less likely to be chance.
"""

import re
from collections.abc import Sequence

from ..amounts import MISSING, Amount
from ..table_files import Row

_CERTAIN, _UNLABELLED, _ODD_LABEL, _LIKE_DATA = 5, 4, 3, -2
_CLOSING_ROWS = 5
_LONGEST_BLOCK = 200
# Under 10 and 20, "Total,30" differs from "Carol,30" in nothing but the word. It removes no row that doesn't add up.
_TOTAL = re.compile(r"\b(?:(?:grand |sub-?)?totals?|sum|合计|总计)\b:?", re.I)
_CODE = re.compile(r"\d|^[A-Z]$")

_Numbers = dict[int, list[Amount | None]]  # By row, for the rows that have any.
_Reading = tuple[dict[int, int], bool]


def find_totals(rows: Sequence[Row], amounts: Sequence[dict[str, Amount]]) -> tuple[set[int], set[int]]:
    """The lines that are surely not data, and those that may not be. `amounts` has each column's numbers by cell."""
    present = [[row.cells[c] for row in rows if row.cells[c].lower() not in MISSING] for c in range(len(amounts))]
    numeric = [c for c, cells in enumerate(present) if 0 < len(cells) <= 2 * sum(x in amounts[c] for x in cells)]
    labelled = [c for c, cells in enumerate(present) if c not in numeric and 2 * len(cells) >= len(rows)]
    numbers = {n: each for n, row in enumerate(rows) if any(each := [amounts[c].get(row.cells[c]) for c in numeric])}
    if not (order := list(numbers)):
        return set(), set()
    labels = [[row.cells[c] for c in labelled] for row in rows]
    marks = {n: _mark(labels, n, lacks_id=numeric[0] == 0 and not numbers[n][0]) for n in order}
    if all(rows[n].cells[0] == str(n + 1) for n in order):  # The rows are numbered.
        marks = {n: mark or _LIKE_DATA for n, mark in marks.items()}

    # Totals stand below their rows or above them. A pivot table has subtotals above, and the grand total below.
    orders = (order, order[::-1], order[-2::-1] + order[-1:])
    readings = [_adding_up(each, numbers, marks, unmarked) for each in orders for unmarked in (False, True)]
    readings[2:] = [(found, True) for found, ends in readings[2:] if ends and max(found.values()) > 2]
    found, is_complete = max(readings, key=lambda each: (each[1], sum(each[0].values())))
    is_certain = is_complete and sum(found.values()) >= _CERTAIN and max(found.values()) > 2
    certain = set(found) if is_certain else set()

    # These don't add up, but are no ordinary rows: a stale total, and an average or a tax at the end.
    doubtful = {n for n, weight in found.items() if is_complete or weight > _CERTAIN}
    doubtful.update(n for n in order if _TOTAL.fullmatch("".join(labels[n])))
    if marks[order[-1]] >= _UNLABELLED or (marks[order[-1]] >= 0 and _is_share(order[-1], numbers)):
        doubtful.add(order[-1])
    if (found, True) in readings[:2] and (last := max(certain, default=-1)) in order[-_CLOSING_ROWS:]:
        doubtful.update(n for n in order[-_CLOSING_ROWS:] if n > last)

    # A lone cell is a group's heading or a note if it follows a total, or is set off below the table.
    for n in (n for n, row in enumerate(rows) if n not in numbers and row.cells[1:] and not any(row.cells[1:])):
        is_set_off = n > order[-1] and (n - 1 in doubtful or rows[n].line > rows[n - 1].line + 1)
        if is_set_off or n - 1 in certain or (certain and not n):
            (certain if n > order[-1] or len(found) > 1 else doubtful).add(n)
            doubtful.add(n)
    return {rows[n].line for n in certain}, {rows[n].line for n in doubtful - certain}


def _mark(labels: list[list[str]], n: int, lacks_id: bool) -> int:
    """How much a row's labels stand out from those of the row next to it, in digits of evidence."""
    own, near = labels[n], labels[n - 1 if n else min(1, len(labels) - 1)]
    if any(map(_TOTAL.search, own)):
        return _CERTAIN
    if not any(own) and (own or lacks_id):
        return _UNLABELLED
    for label, other in zip(own, near, strict=True):
        names_group = other and (label.startswith(f"{other} ") or label.endswith(f" {other}"))  # "North Ergebnis"
        if lacks_id or not label or names_group or (other[:1].isdigit() and label.isalpha()):
            return _ODD_LABEL
    is_code, is_near_code = (bool(_CODE.search("".join(each))) for each in (own, near))
    return _LIKE_DATA if len(own) > 1 or own == near != [] or (is_code and is_near_code) else 2 * is_code


def _adding_up(order: list[int], numbers: _Numbers, marks: dict[int, int], unmarked: bool) -> _Reading:
    """The rows that add up the ones before them in this order, with their evidence, and whether they close the table.

    Amid the data, a row with ordinary labels counts only with `unmarked`, and then only if the last row is a total.
    """
    found: dict[int, int] = {}
    count, sums = 0, [0.0] * len(numbers[order[0]])
    starts = [(count, sums)]  # A block of data begins at the top, or after a total.
    for n in order:
        tried = range(len(starts))[: -_LONGEST_BLOCK if starts[-1][0] == count else -2 : -1]
        for index in (*tried, 0) if unmarked or marks[n] > 0 or n == order[-1] else ():
            terms, block = count - starts[index][0], [a - b for a, b in zip(sums, starts[index][1], strict=True)]
            digits = [_matching_digits(x, total, terms) for x, total in zip(numbers[n], block, strict=True) if x]
            size = max(map(abs, block))  # Data is seldom as large as several other rows, but 1 + 1 is often 2.
            weight = marks[n] + sum(digits) + (terms > 2 and size >= 10) - (size in (1, 2))
            weight -= digits.count(0) if marks[n] <= 0 else 0
            # Any row may happen to equal one row before it.
            if any(digits) and weight > 0 and terms > (marks[n] < _ODD_LABEL):
                found[n] = weight if terms > 1 else marks[n]
                starts[index + 1 :] = [(count, sums)]
                break
        else:
            count, sums = count + 1, [a + (x.value if x else 0) for a, x in zip(sums, numbers[n], strict=True)]
            if unmarked and count - starts[-1][0] > _LONGEST_BLOCK:
                break
    # Rows that match by chance leave data after them. So does a total with a few lines of tax below it.
    closes = order[-1] in found or any(found.get(n, 0) > _CERTAIN == marks[n] for n in order[-_CLOSING_ROWS:])
    return found if closes or not unmarked else {}, closes


def _is_share(n: int, numbers: _Numbers) -> bool:
    """Whether a row is the average of the others, or half their sum, as a total is after subtotals that we missed."""
    columns = zip(numbers[n], zip(*numbers.values(), strict=True), strict=True)
    sums = [(x, sum(y.value for y in column if y)) for x, column in columns if x]
    shares = [(len(numbers), 3)] * (len(numbers) > 2) + [(3, 1)] * (len(numbers) > _CLOSING_ROWS)
    return any(sum(_matching_digits(x, total / parts, 0) for x, total in sums) >= least for parts, least in shares)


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
