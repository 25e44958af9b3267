"""Counts a run's tokens, money and time, and stops it at their limits."""

import time
from dataclasses import replace

from ...prompting import Usage
from ..result import Stop
from ..settings import Price, Settings
from ..state import State


class Meter:
    def __init__(self, settings: Settings, state: State) -> None:
        self.settings, self._state = settings, state
        if not state.usage.calls and state.model not in settings.prices:
            state.usage = replace(state.usage, cost=None)
        self._lap = Usage()
        self._step_started = time.monotonic()
        self._started = self._step_started - state.seconds

    @property
    def usage(self) -> Usage:
        return self._state.usage

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def deadline(self) -> float | None:
        return min(self._deadlines().values(), default=None)

    def timed_out(self) -> Stop:
        deadlines = self._deadlines()
        return Stop(min(deadlines, key=deadlines.__getitem__, default="step_timeout"))

    def check_time(self) -> None:
        if (deadline := self.deadline) is not None and time.monotonic() >= deadline:
            raise self.timed_out()

    def next_step(self) -> None:
        self.check_time()
        self._step_started = time.monotonic()

    def leave_out(self, seconds: float) -> None:
        """Time spent waiting for a person counts towards no limit."""
        self._started += seconds
        self._step_started += seconds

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
        call = self.settings.usage(model, prompt_tokens, completion_tokens, estimated)
        self.add(call)
        return call

    def add(self, usage: Usage) -> None:
        self._state.usage = self.usage + usage if self.usage.calls else usage
        self._lap += usage

    def lap(self) -> Usage:
        """What was used since this was last asked."""
        lap, self._lap = self._lap, Usage()
        return lap

    def cost_warning(self, call: Usage) -> str | None:
        """Given for the call with which the cost passes the threshold."""
        threshold, cost = self.settings.warn_cost, self.usage.cost
        if threshold is None or cost is None or not cost - (call.cost or 0) <= threshold < cost:
            return None
        return f"This run has cost {cost:.4g}, past the warning threshold of {threshold:g}."

    def _deadlines(self) -> dict[str, float]:
        limits = [
            ("run_timeout", self._started, self.settings.run_timeout),
            ("step_timeout", self._step_started, self.settings.step_timeout),
        ]
        return {status: start + seconds for status, start, seconds in limits if seconds is not None}
