"""Read dates and times as a spreadsheet shows them, and write them in ISO form, which sorts."""

import re
from collections.abc import Collection
from datetime import date, datetime, time, timezone
from functools import lru_cache

from .moments import MONTHS, WEEKDAYS, name_index, offset_zone

_CLOCK = re.compile(
    r"(?:^|(?<=\d)(?:T|,? +))(\d\d?)(?::(\d\d)(?::(\d\d)(\.\d+)?)?|(?= ?[ap]))(?: ?([ap])\.?m\.?)?"
    r" ?(Z|UTC|[-+]\d\d:\d\d)?$",
    re.I,
)
# With points, a short year needs a padded day and month: 1.2.10 is a version.
_FIGURES = re.compile(r"(\d\d?)([-/])(\d\d?)\2(\d\d|\d{4})|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d")


def read_cell_date(cell: str, day_first: bool) -> datetime | None:
    """The cell as a date, perhaps with a time. A time alone is on the first day of the year 1."""
    try:
        if not (clock := _CLOCK.search(cell)):
            return datetime.combine(_day(cell, day_first), time())
        hour, minute, second, fraction, half, zone = clock.groups()
        if not (minute or half) or (half and int(hour) > 12):
            return None
        hour = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
        at = time(hour, int(minute or 0), int(second or 0), int(float(fraction or 0) * 1e6))
        if not clock.start():
            return None if zone else datetime.combine(date.min, at)
        offset = offset_zone(zone.lower().replace("utc", "z")) if zone else None
        return datetime.combine(_day(cell[: clock.start()], day_first), at, offset)
    except ValueError:
        return None


def in_iso_form(moments: dict[str, datetime]) -> tuple[dict[str, str], str] | None:
    """Each cell's text, all in one form, and their time zone. None if they can't be put in one order."""
    if len({(at.date() == date.min, at.tzinfo is None) for at in moments.values()}) > 1:
        return None
    zones = {at.tzinfo for at in moments.values()}
    zone = zones.pop() if len(zones) == 1 else timezone.utc
    moments = {cell: at.astimezone(zone) for cell, at in moments.items()} if zone else moments
    start = 11 if next(iter(moments.values())).date() == date.min else 0
    stop = max(_length(moments.values()), 16 if start or zone else 10)
    return {cell: at.isoformat(" ", "milliseconds")[start:stop] for cell, at in moments.items()}, str(zone or "")


def _length(moments: Collection[datetime]) -> int:
    """How much of 2031-03-05 14:00:00.000 is needed to tell the moments."""
    return max(23 if at.microsecond else 19 if at.second else 16 if at.hour or at.minute else 10 for at in moments)


@lru_cache(maxsize=20_000)
def _day(text: str, day_first: bool) -> date:
    parts = re.findall(r"\d+|[^\W\d]+", re.sub(r"[年月日]|(?<=\d)(?:st|nd|rd|th)\b", " ", text.lower()))
    if len(parts) == 4 and name_index(parts[0], WEEKDAYS) is not None:
        del parts[0]
    first, second, third = parts
    if _FIGURES.fullmatch(text):
        day, month, year = (first, second, third) if day_first or "." in text else (second, first, third)
    elif re.fullmatch(r"\d{4}(?:[-/.]|年)\d\d?(?:[-/.]|月)\d\d?日?", text):
        year, month, day = parts
    else:
        day, name, year = (first, second, third) if first.isdigit() else (second, first, third)
        if (index := name_index(name, MONTHS)) is None or len(year) not in (2, 4):
            raise ValueError(text)
        month = str(index + 1)
    return date(int(year) if len(year) == 4 else _full_year(int(year)), int(month), int(day))


def _full_year(year: int) -> int:
    if 2000 + year <= date.today().year + 10:
        return 2000 + year
    if year >= 69:
        return 1900 + year
    raise ValueError("a birth in the last century, or a due date in this one")
