"""The state of one run. An agent holds none, which is why threads can share it."""

import time
from dataclasses import dataclass, field

from ..models import Model
from ..parser import Action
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
    steps: list[Step] = field(default_factory=list)  # every call made, from the moment that it returns
    room: int | None = None  # tokens for the prompt, once a server has refused one that we thought would fit

    @property
    def model(self) -> Model:
        return self.models[0]

    def earlier_call(self, action: Action) -> Step | None:
        """The last step that made the same call, however it spelt the arguments."""
        same_tool = [step for step in reversed(self.steps) if step.tool == action.tool]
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
        return Result(status, answer, tuple(self.steps), self.meter.usage, seconds, self.model.name, thought, pending)
