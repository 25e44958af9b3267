"""Counts a run's tokens, money and time, and stops it at their limits."""

import time

from .result import Stop, Usage
from .settings import Price, Settings


class Meter:
    def __init__(self, settings: Settings, model: str) -> None:
        self.settings = settings
        self.usage = Usage(cost=0.0 if model in settings.prices else None)
        self.started = self.step_started = time.monotonic()
        self._warned = False

    @property
    def deadline(self) -> float | None:
        return min(self._deadlines().values(), default=None)

    def timed_out(self) -> Stop:
        deadlines = self._deadlines()
        return Stop(min(deadlines, key=deadlines.__getitem__, default="step_timeout"))

    def check_time(self) -> None:
        if (deadline := self.deadline) is not None and time.monotonic() >= deadline:
            raise self.timed_out()

    def affordable(self, model: str, prompt_tokens: int) -> dict[str, int]:
        """How many tokens each limit lets the next call generate. Stops the run if one allows none."""
        settings, allowed = self.settings, {"max_tokens": self.settings.max_tokens}
        if settings.max_total_tokens is not None:
            allowed["max_total_tokens"] = settings.max_total_tokens - self.usage.total_tokens - prompt_tokens
        if settings.max_cost is not None:
            price = Price(*settings.prices[model])
            left = (settings.max_cost - (self.usage.cost or 0)) * 1e6 - prompt_tokens * price.prompt
            if price.completion or left < 0:
                allowed["max_cost"] = int(left / price.completion) if left > 0 else 0
        for status, tokens in allowed.items():
            if tokens < 1:
                raise Stop(status)
        return allowed

    def count(self, model: str, prompt_tokens: int, completion_tokens: int, estimated: bool) -> Usage:
        price = self.settings.prices.get(model)
        cost = (prompt_tokens * price[0] + completion_tokens * price[1]) / 1e6 if price else None
        call = Usage(prompt_tokens, completion_tokens, 1, estimated, cost)
        self.usage = self.usage + call if self.usage.calls else call
        return call

    def cost_warning(self) -> str | None:
        """Given once, when the cost passes the threshold."""
        threshold, cost = self.settings.warn_cost, self.usage.cost
        if self._warned or threshold is None or cost is None or cost < threshold:
            return None
        self._warned = True
        return f"This run has cost {cost:.4g}, past the warning threshold of {threshold:g}."

    def _deadlines(self) -> dict[str, float]:
        limits = [
            ("run_timeout", self.started, self.settings.run_timeout),
            ("step_timeout", self.step_started, self.settings.step_timeout),
        ]
        return {status: start + seconds for status, start, seconds in limits if seconds is not None}
