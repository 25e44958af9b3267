"""Finds values in a step that come from nowhere the model could have learnt them."""

from decimal import Decimal

import regex

from ..parser import Action, Finish
from .run import Run

_NUMBER = regex.compile(r"[0-9]+(?:\.[0-9]+)?")
_THOUSANDS = regex.compile(r"(?<=[0-9]),(?=[0-9]{3}\b)")


def numbers(text):
    return {Decimal(number) for number in _NUMBER.findall(_THOUSANDS.sub("", text))}


def doubt(run: Run, choice: Action | Finish) -> str | None:
    known = numbers(" ".join([run.transcript.question, *(s.observation for s in run.transcript.steps)]))
    used = numbers(choice.answer if isinstance(choice, Finish) else str(choice.input))
    return "unfounded_number" if used - known else None
