"""Whether a number occurs in a run, or is plainly derived from what does."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice, permutations
from typing import Any

import regex

_NUMBER = regex.compile(r"\d+(?:[.,:'’]\d+|\p{Zs}\d{3}(?![\d:]))*+(?:e-?\d\d\b)?")
# The number of an item in a list, and a lone digit in a word, as in CO2, claim nothing.
_NO_CLAIM = regex.compile(r"^[ \t]*\d\d?[.)](?= \S)|(?<=[A-Za-z])\d(?![\d.,:]?\d)|(?<![\d.,:])\d(?=[A-Z])", regex.M)
_POINT = regex.compile(r"(\d+|\d{1,3}(?:[^.:\d]\d\d\d?)*[^.:\d]\d{3})(\.\d+)?(e-?\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
# A half and small multiples, and changes of unit: percent, thousands, millions, hours and days.
_UNITS = (60, 24, 100, 1000, 10**6, 10**9)
_FACTORS = (0.5, *range(2, 11), *_UNITS, *(1 / unit for unit in _UNITS))
OPERANDS = 24  # the newest numbers, which arithmetic may start from. With more, anything could be derived


def numbers_in(text: str) -> list[Decimal]:
    """Each value that the text's numbers may stand for: `1,250` is 1250 or 1.25, and `14:30` is 14, 2 and 30."""
    found = []
    for written in _NUMBER.findall(text):
        found += _readings(written)
        if not regex.fullmatch(r"\d+(\.\d+)?", written):
            found += _parts(written)
        if ":" in written:
            found.append(Decimal(int(written.partition(":")[0][-2:]) % 12 or 12))
    return found


def ungrounded(text: str, sources: Iterable[str]) -> list[str]:
    """The numbers of the text, as written, that occur in none of the sources."""
    missing, known = _NUMBER.findall(_NO_CLAIM.sub(" ", text)), set()
    for source in sources:
        if not missing:
            break
        known.update(numbers_in(source))
        missing = [each for each in missing if not _is_among(each, known)]
    return missing


def underived(numbers: Sequence[str], question: str, results: Sequence[str]) -> list[str]:
    """Those of the numbers that are no count, rounding, multiple or one-step sum of the question and the results.

    A number that was derived may be the start of the next, as in a sum that is worked out in words.
    """
    tables = [_columns(result) for result in results]
    most_items = max(sum(max(map(len, table), default=0) for table in tables), len(results))
    columns = [[float(each) for each in column if each is not None] for table in tables for column in table]
    totals = [total for column in columns if column[1:] for total in (sum(column), sum(column) / len(column))]
    known = list(dict.fromkeys(float(each) for text in (question, *results) for each in numbers_in(text)))
    left = []
    for written in numbers:
        for value in _readings(written):
            is_count = value == int(value) <= most_items
            if is_count or any(_rounds_to(each, value) for each in chain(known, totals)) or _follows(value, known):
                known.insert(0, float(value))
                break
        else:
            left.append(written)
    return left


def _is_among(written: str, known: set[Decimal]) -> bool:
    parts = _parts(written)
    return not known.isdisjoint(_readings(written)) or (len(parts) > 1 and known.issuperset(filter(None, parts)))


def _readings(written: str) -> list[Decimal]:
    """The number's value with a decimal point, and with a decimal comma."""
    found = filter(None, (_POINT.fullmatch(each) for each in {written[:100], written[:100].translate(_SWAP_MARKS)}))
    return sorted(Decimal(regex.sub(r"\D", "", each[1]) + (each[2] or "") + (each[3] or "")) for each in found)


def _parts(written: str) -> list[Decimal]:
    return [Decimal(part) for part in regex.findall(r"\d+", written)]


def _follows(value: Decimal, known: Sequence[float]) -> bool:
    """Whether one operation gives the value. One of a single digit must be exact, since much rounds to it."""
    operands = list(islice(filter(None, known), OPERANDS))
    scaled = (each * factor for each in operands for factor in _FACTORS)
    paired = (each for a, b in permutations(operands, 2) for each in (a + b, a - b, a * b, a / b, 100 * a / b))
    may_round = len(value.normalize().as_tuple().digits) > 1
    return any(
        _rounds_to(each, value) if may_round else abs(each - float(value)) < 1e-9 for each in chain(scaled, paired)
    )


def _rounds_to(exact: float, value: Decimal) -> bool:
    """Whether the value is the exact one to as many decimals as it shows, or to two or more significant digits."""
    _, digits, exponent = value.normalize().as_tuple()
    place = int(exponent if len(digits) > 1 and value == int(value) else value.as_tuple().exponent)
    return len(digits) < 16 and abs(exact - float(value)) <= 10.0**place * 0.500001  # a float holds no more


def _columns(result: str) -> list[list[Any]]:
    """The lists in a result, with None for an item that is no number: a field of each record, or of each line."""
    columns: dict[Any, list[Any]] = defaultdict(list)
    try:
        for key, item in _items(json.loads(result), ()):
            columns[key].append(item if isinstance(item, int | float) and abs(item) < 1e100 else None)
    except (ValueError, RecursionError):
        for line in regex.split(r"\n" if "\n" in result else r"[;,] ", result):
            for place, item in enumerate([None, *reversed(numbers_in(line))]):
                columns[place].append(item)
    return list(columns.values())


def _items(data: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value with its path. The values of an object that are all of one type count as a list too."""
    yield path, data
    if isinstance(data, dict):
        yield from (found for key, item in data.items() for found in _items(item, (*path, key)))
        if len(set(map(type, data.values()))) == 1:
            yield from (((*path, "*"), item) for item in data.values())
    elif isinstance(data, list):
        yield from (found for item in data for found in _items(item, (*path, "[]")))
