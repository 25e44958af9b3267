"""Checks the sums that a model works out in a thought, such as "6 * 45 = 270"."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import regex

from ..tools.builtin.calculation import calculate

_FIGURE = r"[$€£]?[0-9]{1,15}+(?:,[0-9]{3}){0,4}+(?:\.[0-9]{1,15})?+"
_TERM = rf"\(?{_FIGURE}%?\)?"
# What stands on either side must not be part of the sum, as it is in "x + 2 * 3 = 10" or "1 / 2 + 1 / 4 = 3 / 4".
_SUM = regex.compile(
    rf"(?<![\w$€£(]|[0-9][.,:]|[-+*/×÷^)%0-9] ?|\b(?:x|of|by|times|plus|minus) )"
    rf"(?P<sum>{_TERM}(?: ?[-+*/×÷] ?{_TERM}){{1,20}})"
    rf" ?= ?(?P<result>{_FIGURE})(?![\w%:]| ?[-+*/×÷^]| (?:[0-9x]\b|percent|cent))"
)


@dataclass(frozen=True)
class Sum:
    expression: str  # without currency signs and commas, which not every calculator reads
    result: Decimal  # as the model gave it
    is_right: bool  # to the last digit given, so that 10 / 3 = 3.3 is
    end: int  # of the expression, in the thought


def sums_in(thought: str) -> Iterator[Sum]:
    for found in _SUM.finditer(thought):
        expression, result = (regex.sub(r"[$€£,]", "", found[part]) for part in ("sum", "result"))
        try:
            error = abs(Decimal(calculate(expression)) - Decimal(result))
        except (ValueError, ArithmeticError):
            continue
        is_right = error < Decimal(1).scaleb(-len(result.partition(".")[2]))
        yield Sum(expression, Decimal(result), is_right, found.end("sum"))
