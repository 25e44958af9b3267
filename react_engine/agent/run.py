"""The state of one run. An agent holds none, which is why threads can share it."""

import time
from dataclasses import dataclass, field
from itertools import takewhile

from ..models import Model
from ..parser import Action, Finish
from ..prompting import Exchange, Step, Transcript
from ..tools import ArgumentError, Toolbox
from .meter import Meter
from .result import Result
from .settings import Settings


@dataclass
class Run:
    settings: Settings
    toolbox: Toolbox
    models: list[Model]  # the one in use, then the fallbacks that are left
    transcript: Transcript
    history: tuple[Exchange, ...]
    meter: Meter
    calls: list[Step] = field(default_factory=list)  # every one made, from the moment that it returns
    set_aside: Finish | None = None  # an answer that was doubted, and stands if the call made instead fails
    room: int | None = None  # tokens for the prompt, once a server has refused one that we thought would fit

    @property
    def model(self) -> Model:
        return self.models[0]

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for step in self.calls if not step.discarded)

    @property
    def discarded_in_a_row(self) -> int:
        """Before the last call."""
        return len(list(takewhile(lambda step: step.discarded, reversed(self.calls[:-1]))))

    def earlier_call(self, action: Action) -> Step | None:
        """The last step that made the same call, however it spelt the arguments."""
        same_tool = [step for step in reversed(self.calls) if step.tool == action.tool]
        arguments = self._arguments(action) if same_tool else None
        return next((step for step in same_tool if self._arguments(step) == arguments), None)

    def _arguments(self, call: Action | Step) -> object:
        try:
            return self.toolbox[call.tool].bind(call.input)
        except ArgumentError:
            return call.input

    def result(
        self, status: str, answer: str | None = None, thought: str = "", pending: Action | None = None
    ) -> Result:
        seconds = time.monotonic() - self.meter.started
        discarded = tuple(step for step in self.calls if step.discarded)
        usage, model = self.meter.usage, self.model.name
        return Result(status, answer, self.steps, usage, seconds, model, thought, pending, discarded)
