"""Arithmetic on exact fractions, which keeps track of whether a result has been approximated."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from fractions import Fraction
from operator import floordiv, mod, mul, truediv

MAX_DIGITS = 1000
MAX_DECIMALS = 40
SHOWN_DIGITS = 12

_MAX_BITS = math.ceil(MAX_DIGITS * math.log2(10))
_PRECISE = Context(prec=60)
_PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494")
_NOISE = Fraction(1, 10**45)


@dataclass(frozen=True)
class Number:
    value: Fraction
    exact: bool = True

    def __post_init__(self) -> None:
        if max(self.value.numerator.bit_length(), self.value.denominator.bit_length()) > _MAX_BITS:
            raise _too_long()

    def __str__(self) -> str:
        """In full where the decimal expansion ends soon, and otherwise rounded to SHOWN_DIGITS."""
        if self.exact and 10**MAX_DECIMALS % self.value.denominator == 0:
            return f"{_decimal(self.value, Context(prec=2 * MAX_DIGITS)):f}"
        # A fraction keeps its whole part and some decimals, or it would look like an exact whole number.
        digits = max(SHOWN_DIGITS, len(str(abs(int(self.value)))) + 4) if self.exact else SHOWN_DIGITS
        context = Context(prec=digits, rounding=ROUND_HALF_UP)
        rounded = _decimal(self.value, context).normalize(context)
        return f"{rounded:f}" if -10 < rounded.adjusted() < digits else f"{rounded:e}"


CONSTANTS = {"pi": Number(_PI, False), "π": Number(_PI, False), "e": Number(Fraction(_PRECISE.exp(1)), False)}


def combine(operator: str, left: Number, right: Number) -> Number:
    a, b = left.value, right.value
    if operator == "**":
        return _power(left, right)
    if operator in ("//", "%"):
        a, b = _settled(left), _settled(right)
        if not (left.exact and right.exact) and abs(a) > abs(b) * 10**30:
            raise OverflowError("the numbers are not known precisely enough for a remainder")
    if operator in ("/", "//", "%") and b == 0:
        raise ZeroDivisionError("division by zero")
    if operator in ("+", "-"):
        value = a + b if operator == "+" else a - b
        if not (left.exact and right.exact) and abs(value) < abs(a) * _NOISE:
            value = Fraction(0)  # All that is left of sqrt(2)**2 - 2 is rounding error.
    else:
        value = Fraction({"*": mul, "/": truediv, "//": floordiv, "%": mod}[operator](a, b))
    return Number(value) if left.exact and right.exact else _approximate(value)


def apply(name: str, arguments: list[Number]) -> Number:
    try:
        return FUNCTIONS[name](*arguments)
    except TypeError:
        raise ValueError(f"{name} can't take {len(arguments)} numbers") from None


def _too_long() -> OverflowError:
    return OverflowError(f"the result would have more than {MAX_DIGITS} digits")


def _decimal(value: Fraction, context: Context = _PRECISE) -> Decimal:
    return context.divide(Decimal(value.numerator), Decimal(value.denominator))


def _approximate(value: Fraction | Decimal) -> Number:
    return Number(Fraction(_decimal(Fraction(value))), False)


def _settled(number: Number) -> Fraction:
    """The value without its rounding error, for steps such as floor where 1.999... and 2 differ."""
    return number.value if number.exact else Fraction(_decimal(number.value, Context(prec=45)))


def _power(base: Number, exponent: Number) -> Number:
    a, b = base.value, _settled(exponent)
    if a == 0:
        if b < 0:
            raise ZeroDivisionError("division by zero")
        return Number(Fraction(b == 0))
    if a < 0 and b.denominator % 2 == 0:
        raise ValueError("a negative number has no real root of that kind")
    sign = -1 if a < 0 and b.numerator % 2 else 1
    bits = max(a.numerator.bit_length(), a.denominator.bit_length())
    if b.denominator == 1 and base.exact and exponent.exact and bits * abs(b) <= 2 * _MAX_BITS:
        value = a ** int(b)
        if max(value.numerator.bit_length(), value.denominator.bit_length()) <= _MAX_BITS:
            return Number(value)
    # A base close to 1 needs as many extra digits as the exponent has.
    context = Context(prec=_PRECISE.prec + len(str(abs(int(b)))))
    magnitude = _decimal(abs(a), context)
    if abs(Fraction(_PRECISE.log10(magnitude)) * b) > MAX_DIGITS:
        raise _too_long()
    return _approximate(sign * Fraction(_PRECISE.power(magnitude, _decimal(b, context))))


def _whole(number: Number) -> int:
    if _settled(number).denominator != 1:
        raise ValueError(f"{number} must be a whole number here")
    return int(_settled(number))


def _round(number: Number, places: Number | None = None) -> Number:
    """Halves go away from zero, as at school."""
    count = _whole(places) if places else 0
    if abs(count) > MAX_DIGITS:
        raise _too_long()
    scale = Fraction(10) ** count
    scaled = _settled(number) * scale
    rounded = math.floor(abs(scaled) + Fraction(1, 2))
    return Number((rounded if scaled > 0 else -rounded) / scale, number.exact or rounded < 10**40)


def _factorial(number: Number) -> Number:
    if _whole(number) < 0:
        raise ValueError("a negative number has no factorial")
    if _whole(number) > MAX_DIGITS:
        raise _too_long()
    return Number(Fraction(math.factorial(_whole(number))))


def _ln(number: Number) -> Number:
    if number.value <= 0:
        raise ValueError("only a positive number has a logarithm")
    return _approximate(_PRECISE.ln(_decimal(number.value, Context(prec=MAX_DIGITS))))


def _log(number: Number, base: Number | None = None) -> Number:
    if base is None:
        raise ValueError("log can mean two things: write ln(x), log10(x) or log(x, base)")
    return combine("/", _ln(number), _ln(base))


def _sine(angle: Number, quarter_turns: int = 0) -> Number:
    if abs(angle.value) > 10**12:
        raise ValueError("the angle is too large")
    # Reduce to [-pi/2, pi/2] while still precise, so that sin(pi) is 0.
    turned = angle.value + quarter_turns * _PI / 2
    half_turns = round(turned / _PI)
    rest = turned - half_turns * _PI
    if abs(rest) < abs(turned) * _NOISE:
        return Number(Fraction(0))
    with localcontext(_PRECISE):
        x = _decimal(-rest if half_turns % 2 else rest)
        series = sum((-1) ** n * x ** (2 * n + 1) / math.factorial(2 * n + 1) for n in range(30))
    return _approximate(Fraction(series))


def _to_whole(rounding: Callable[[Fraction], int]) -> Callable[[Number], Number]:
    return lambda x: Number(Fraction(rounding(_settled(x))), x.exact or abs(x.value) < 10**40)


def _sum(first: Number, *rest: Number) -> Number:
    for number in rest:
        first = combine("+", first, number)
    return first


def _constant(numerator: int, denominator: int = 1) -> Number:
    return Number(Fraction(numerator, denominator))


FUNCTIONS: dict[str, Callable[..., Number]] = {
    "sqrt": lambda x: _power(x, _constant(1, 2)),
    "cbrt": lambda x: _power(x, _constant(1, 3)),
    "pow": _power,
    "round": _round,
    "abs": lambda x: Number(abs(x.value), x.exact),
    "floor": _to_whole(math.floor),
    "ceil": _to_whole(math.ceil),
    "min": lambda first, *rest: min(first, *rest, first, key=lambda x: x.value),
    "max": lambda first, *rest: max(first, *rest, first, key=lambda x: x.value),
    "sum": _sum,
    "mean": lambda *numbers: combine("/", _sum(*numbers), _constant(len(numbers))),
    "gcd": lambda *numbers: _constant(math.gcd(*map(_whole, numbers))),
    "lcm": lambda *numbers: _constant(math.lcm(*map(_whole, numbers))),
    "factorial": _factorial,
    "exp": lambda x: _power(CONSTANTS["e"], x),
    "ln": _ln,
    "log": _log,
    "log2": lambda x: _log(x, _constant(2)),
    "log10": lambda x: _log(x, _constant(10)),
    "sin": _sine,
    "cos": lambda x: _sine(x, 1),
    "tan": lambda x: combine("/", _sine(x), _sine(x, 1)),
    "radians": lambda x: _approximate(x.value * _PI / 180),
}
