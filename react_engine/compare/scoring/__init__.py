"""Whether a run was right, by what it said and what it did."""

from .calls import check_wanted, compare_calls
from .judging import Judge, Judgement, Mark, says_answer
from .scorers import SCORERS, Scorer, admits_failure, contains, get_scorer, numbers

__all__ = [
    "SCORERS",
    "Judge",
    "Judgement",
    "Mark",
    "Scorer",
    "admits_failure",
    "check_wanted",
    "compare_calls",
    "contains",
    "get_scorer",
    "numbers",
    "says_answer",
]
