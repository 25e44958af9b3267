"""Trying again after a passing fault."""

import logging
import math
import random
from collections.abc import Callable, Generator
from typing import TypeVar

from .base import ModelError, Retry
from .faults import Passing, StaysDown
from .options import ModelOptions
from .until import Until

T = TypeVar("T")
Y = TypeVar("Y")

_LONGEST_RETRY_AFTER = 120.0
_log = logging.getLogger(__name__)
_jitter = random.SystemRandom()  # leaves the user's seeded generator alone


def retrying(
    attempt: Callable[[Until], Generator[Y, None, T]], options: ModelOptions, until: Until
) -> Generator[Y | Retry, None, T]:
    """Run `attempt(until)` until it ends with no passing fault, and yield a Retry for each one that it meets."""
    give_up = until.within(options.total_timeout)
    faults = counted = 0
    while True:
        until.check()
        try:
            return (yield from attempt(give_up))
        except Passing as error:
            fault = error
        until.check()
        wait = max(fault.wait or 0, options.backoff * 2 ** min(faults, 4) * _jitter.uniform(0.5, 1))
        faults += 1
        counted += fault.retries != math.inf  # waiting for a model to load uses up no tries
        if fault.wait and fault.wait > min(_LONGEST_RETRY_AFTER, until.left()):
            raise ModelError(f"{fault}. It asks for a wait of {fault.wait:.0f} s: try again later")
        if wait >= give_up.left() and give_up.deadline < until.deadline:
            raise ModelError(f"{fault}. No whole reply came within total_timeout ({options.total_timeout:g} s)")
        if fault.retries != math.inf and counted > min(options.retries, fault.retries or math.inf):
            raise StaysDown(f"{fault} (gave up after {faults} {'tries' if faults > 1 else 'try'})")
        _log.info("%s; trying again in %.1f s", fault, wait)
        yield Retry(f"{str(fault).rstrip('.')}.", wait)
        until.sleep(wait)


def quietly(tries: Generator[Retry, None, T]) -> T:
    """The result of `retrying`, for a caller that can't pass the retries on."""
    while True:
        try:
            next(tries)
        except StopIteration as end:
            answer: T = end.value
            return answer
