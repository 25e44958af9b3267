"""An agent as another's tool."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..models import ModelError
from ..tools import Outcome, Toolbox
from ..tools.toolbox import Approver
from .drivers import drive, result_of
from .loop.effects import Flow, relay
from .loop.meter import Meter
from .result import STATUSES, Result


@dataclass(frozen=True)
class Delegate:
    """The function of such a tool. `start` takes the request, an approver to fall back on, and a time limit."""

    start: Callable[[str, Approver | None, float | None], Flow[Result]]

    def __call__(self, request: str) -> str:
        """Run it outside an agent."""
        result = result_of(drive(self.start(request, None, None)))
        if not result.success:
            raise RuntimeError(_failure(result))
        return str(result.answer)

    def within(self, toolbox: Toolbox, meter: Meter, arguments: dict[str, Any]) -> Flow[Outcome]:
        """Run it on the outer run's own driver, so that a cancellation stops it and its usage is counted."""
        started = time.monotonic()
        seconds = meter.deadline and max(meter.deadline - started, 1e-9)
        try:
            flow = self.start(arguments["request"], toolbox.approver, seconds)
            result = yield from relay(flow, lambda item: None, silent=True)
        except (ModelError, ValueError) as error:
            return Outcome("error", str(error), arguments, error=type(error).__name__)
        meter.add(result.usage)
        text = str(result.answer) if result.success else _failure(result)
        return Outcome("ok" if result.success else "error", text, arguments, seconds=time.monotonic() - started)


def _failure(result: Result) -> str:
    status = "A call needs approval, so it did not run." if result.status == "approval" else STATUSES[result.status]
    reason = [str(result.answer)] if result.status == "declined" else []
    changes = [f"It may have made a change with {step.tool}." for step in result.changes]
    return " ".join([status, *reason, *result.doubts, *changes])
