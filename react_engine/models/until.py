"""How long a call may go on."""

import math
import threading
import time
from dataclasses import dataclass, field, replace

from .base import DeadlinePassed, Request


@dataclass(frozen=True)
class Until:
    """A time on the clock of `time.monotonic`, which comes at once when `cancelled` is set."""

    deadline: float = math.inf
    cancelled: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def of(cls, request: Request) -> "Until":
        return cls(math.inf if request.deadline is None else request.deadline, request.cancelled or threading.Event())

    def left(self) -> float:
        return 0.0 if self.cancelled.is_set() else max(0.0, self.deadline - time.monotonic())

    def within(self, seconds: float) -> "Until":
        return replace(self, deadline=min(self.deadline, time.monotonic() + seconds))

    def sleep(self, seconds: float) -> None:
        self.cancelled.wait(min(seconds, self.left()))

    def check(self) -> None:
        if not self.left():
            cause = "the call was cancelled" if self.cancelled.is_set() else "the time ran out"
            raise DeadlinePassed(f"{cause} before the model's reply was complete")
