"""Read a date or time as people write it: "2031-03-05 14:00", "next Friday at 5pm", "today + 3 weeks"."""

import calendar
import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MAX_LENGTH = 200

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_NEAR_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1, "day after tomorrow": 2, "day before yesterday": -2}
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10}
_REWRITES = [
    (r"today['’]?s date", "today"),
    (r"\bright now\b", "now"),
    (r"\(utc[^)]*\)|[?\"'`]|\.$|\b(?:the|on)\b", " "),
    (r",", " "),
    (r"(\d+)年(\d+)月(\d+)[日号]", r" \1-\2-\3 "),
    (r"(\d+) ?个?(天|周|月|年|小时|分钟)之?([前后])", r" \1 \2 \3 "),
    *{"现在": "now", "今天": "today", "明天": "tomorrow", "昨天": "yesterday", "后天": "day after tomorrow"}.items(),
    *{"天": " days", "周": " weeks", "月": " months", "年": " years", "小时": " hours", "分钟": " minutes"}.items(),
    *{"前": "ago", "后": "later", r"\bplus\b": "+", r"\bminus\b": "-", r"\bnoon\b": "12:00"}.items(),
    (r"(?<=\d)(?:st|nd|rd|th)\b(?: of)?", ""),
    (r"(?<=\d)t(?=\d)", " "),
    (r"\b([ap])\.m\b\.?", r"\1m"),
    (r"\bnext (week|month|year)\b", r"in 1 \1"),
    (r"\blast (week|month|year)\b", r"1 \1 ago"),
    (r"\s+", " "),
]
_SPAN = rf"\b(\d+|{'|'.join(_COUNTS)}) ?(second|minute|min|hour|day|week|month|year)s?\b"
_SPANS = rf"(?P<spans>{_SPAN}(?:(?: and)? {_SPAN})*)"
_SHIFTS = [
    (re.compile(rf"(?P<base>.*?) ?\+ ?{_SPANS}"), 1),
    (re.compile(rf"(?P<base>.*?) ?- ?{_SPANS}"), -1),
    (re.compile(rf"(?P<base>)(?:in|after) {_SPANS}"), 1),
    (re.compile(rf"(?P<base>){_SPANS} later"), 1),
    (re.compile(rf"(?P<base>){_SPANS} ago"), -1),
    (re.compile(rf"{_SPANS} (?:after|from) (?P<base>.+)"), 1),
    (re.compile(rf"{_SPANS} before (?P<base>.+)"), -1),
]
_CLOCK = re.compile(
    r"(?:\bat )?\b(\d\d?)(?:(?::(\d\d))(?::(\d\d)(?:\.\d+)?)? ?([ap]m)?| ?([ap]m))(z| ?[+-]\d\d:\d\d)?\b"
)


class Unreadable(ValueError):
    """The text is no date at all, as against a date that doesn't exist or could be read two ways."""


@dataclass(frozen=True)
class Moment:
    """`at` is naive for the machine's own zone. Where `has_time` is false, only its date counts."""

    at: datetime
    has_time: bool

    def __str__(self) -> str:
        day = f"{WEEKDAYS[self.at.weekday()]} {self.at.date().isoformat()}"
        return f"{day} {self.at:%H:%M}" if self.has_time else day


def normalised(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"the input is longer than {MAX_LENGTH} characters")
    text = unicodedata.normalize("NFKC", text).lower().strip()
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def read_moment(text: str, now: datetime) -> Moment:
    """The moment that a normalised text names, in the zone of `now`. A date with no year is in this one."""
    if text in ("", "now"):
        return Moment(now, has_time=True)
    for pattern, sign in _SHIFTS:
        if shift := pattern.fullmatch(text):
            moment = read_moment(shift["base"] or "now", now)
            spans = re.findall(_SPAN, shift["spans"])
            for count, unit in spans:
                moment = _shifted(moment, sign * (_COUNTS.get(count) or int(count)), unit)
            in_days = not shift["base"] and all(unit in ("day", "week", "month", "year") for _, unit in spans)
            return Moment(moment.at, moment.has_time and not in_days)
    if clock := _CLOCK.search(text):
        rest = f"{text[: clock.start()]} {text[clock.end() :]}".strip()
        day = read_moment(rest, now).at.date()
        return Moment(datetime.combine(day, _time(clock), offset_zone(clock[6]) if clock[6] else now.tzinfo), True)
    return Moment(datetime.combine(_day(text, now.date()), time(), now.tzinfo), has_time=False)


def read_coming_moment(text: str, now: datetime) -> Moment:
    """As `read_moment`, but a time of day or a date with no year is the next one to come."""
    moment = read_moment(text, now)
    if _CLOCK.fullmatch(text) and moment.at.timestamp() < now.timestamp():
        return _shifted(moment, 1, "day")
    lacks_year = not re.search(r"\d{4}", text) and any(name_index(word, MONTHS) is not None for word in text.split())
    return _shifted(moment, 1, "year") if lacks_year and moment.at.date() < now.date() else moment


def offset_zone(text: str) -> tzinfo:
    """The zone of an offset such as +8, -03:30 or z."""
    hours, _, minutes = text.strip(" +-z").partition(":")
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    return timezone(-offset if "-" in text else offset)


def _shifted(moment: Moment, count: int, unit: str) -> Moment:
    at = moment.at
    if unit in ("month", "year"):
        year, month = divmod(at.year * 12 + at.month - 1 + count * (12 if unit == "year" else 1), 12)
        last_day = calendar.monthrange(year, month + 1)[1]
        return Moment(at.replace(year, month + 1, min(at.day, last_day)), moment.has_time)
    if unit in ("day", "week"):
        return Moment(at + timedelta(days=count * (7 if unit == "week" else 1)), moment.has_time)
    # Hours pass at the same rate when the clocks change, so they are added in UTC.
    seconds = count * {"second": 1, "hour": 3600}.get(unit, 60)
    later = (at.astimezone(timezone.utc) + timedelta(seconds=seconds)).astimezone(at.tzinfo)
    return Moment(later.replace(tzinfo=at.tzinfo), has_time=True)


def _time(clock: re.Match[str]) -> time:
    hour, half = int(clock[1]), clock[4] or clock[5]
    if half and hour <= 12:
        hour = hour % 12 + (12 if half == "pm" else 0)
    return time(hour, int(clock[2] or 0), int(clock[3] or 0))


def _day(text: str, today: date) -> date:
    if text in _NEAR_DAYS:
        return today + timedelta(days=_NEAR_DAYS[text])
    words = text.split(" ")
    if (weekday := name_index(words[-1], WEEKDAYS)) is not None and words[:-1] in ([], ["this"], ["next"], ["last"]):
        ahead = (weekday - today.weekday()) % 7
        return today + timedelta(days={"next": ahead or 7, "last": ahead - 7}.get(words[0], ahead))
    if name_index(words[0], WEEKDAYS) is not None:  # As in this tool's own results.
        text = " ".join(words[1:])
    if iso := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text):
        return date(*map(int, iso.groups()))
    if figures := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
        first, second, year = map(int, figures.groups())
        if first != second and max(first, second) <= 12:
            raise ValueError(f"{text} could be day or month first; write it as YYYY-MM-DD")
        return date(year, min(first, second), max(first, second))
    named = re.fullmatch(r"(?:(\d\d?) ([a-z]+)|([a-z]+)\.? (\d\d?))(?: (\d{4}))?", text)
    if named and (month := name_index(named[2] or named[3], MONTHS)) is not None:
        return date(int(named[5] or today.year), month + 1, int(named[1] or named[4]))
    raise Unreadable(f"can't read {text!r} as a date; write it like today, 2031-03-05 or 2031-03-05 + 10 days")


def name_index(word: str, names: tuple[str, ...]) -> int | None:
    return next((n for n, name in enumerate(names) if len(word) >= 3 and name.lower().startswith(word)), None)
