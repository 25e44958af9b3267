from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from react_engine.tools.builtin import date

CASES = {
    "2024-01-31 + 1 month": "Thursday 2024-02-29",
    "2024-02-29 - 1 year + 2 days": "Thursday 2023-03-02",
    "45 days after March 5th, 2024": "Friday 2024-04-19",
    "What day of the week is 4 July 2024?": "Thursday 2024-07-04",
    "Thursday 2024-07-04 + 1,000 days": "Wednesday 2027-03-31",
    "2024年3月5日 + 3天": "Friday 2024-03-08",
    "25/12/2024": "Wednesday 2024-12-25",
    "days between 2024-01-01 and 2024-03-01": "60 days",
    "2024-03-01 - 2024-01-01": "60 days",
    "2024-03-01 to 2024-02-29": "-1 day",
    "weeks from 2024-01-01 to 2024-03-01": "8 weeks 4 days",
    "2024-01-01 9am to 2024-01-01 17:30": "8 hours 30 minutes",
    "2024-03-10 01:30 in New York + 1 hour": "Sunday 2024-03-10 03:30 in America/New_York (UTC-04:00)",
    "2024-06-01 3pm London to Tokyo": "Saturday 2024-06-01 23:00 in Asia/Tokyo (UTC+09:00)",
    "2024-06-01T10:00:00Z to UTC+5:30": "Saturday 2024-06-01 15:30 UTC+05:30",
    "yesterday to tomorrow": "2 days",
}


@pytest.mark.parametrize("query", CASES)
def test_results(query):
    assert date(query) == CASES[query]


@pytest.mark.parametrize("query", ["Pacific/Kiritimati", "now in kiritimati", "What time is it in Kiritimati?"])
def test_now_in_a_zone(query):
    before = datetime.now(ZoneInfo("Pacific/Kiritimati"))
    shown = date(query)
    assert any(f"{at:%Y-%m-%d %H:%M} in Pacific/Kiritimati" in shown for at in (before, before + timedelta(minutes=1)))


@pytest.mark.parametrize(
    ("query", "days"), [("today's date", 0), ("in 2 weeks", 14), ("in eight days", 8), ("3天前", -3), ("明天", 1)]
)
def test_days_from_today(query, days):
    assert date(f"today to {date(query)}").split()[0] == str(days)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("01/02/2024", "day or month first"),
        ("2023-02-29", "range"),
        ("now in Narnia", "zone"),
        ("soon", "like today"),
        *((f"in {count} days", "in digits") for count in ("a few", "forty", "1.5")),
    ],
)
def test_refusals(query, message):
    with pytest.raises((ValueError, LookupError), match=message):
        date(query)


def test_its_examples_are_true():
    today, later = date.examples
    assert date("2031-03-25") == today.output  # the day on which the examples are set
    assert date(later.input) == later.output
