"""What a run works with: the agent's fixed parts, its own state, and what can be worked out again from the two."""

from functools import partial
from typing import Any

from ...checks.context import CheckContext
from ...models import Abilities, Model
from ...prompting import Prompter, Transcript
from ..result import Result
from ..setup import Setup
from ..state import State
from .meter import Meter
from .record import CallRecord


class Run:
    # These depend on the model, and are set once it has been reached.
    abilities: Abilities
    transcript: Transcript

    def __init__(self, setup: Setup, state: State) -> None:
        self.setup, self.state = setup, state
        self.settings, self.toolbox = setup.settings, setup.toolbox
        names = [model.name for model in setup.models]
        self.models = list(setup.models[names.index(state.model) if state.model in names else 0 :])
        state.model = self.model.name
        self.meter = Meter(setup.settings, state)
        self.record = CallRecord(setup.toolbox, state.history)
        state.steps[:] = map(self.record.note, state.steps)
        self.reasoning = ""  # of the last reply, until its first call is a step
        self.room: int | None = None  # tokens for the prompt, once a server has refused one that we thought would fit

    @property
    def model(self) -> Model:
        return self.models[0]

    @property
    def prompter(self) -> Prompter:
        return self.transcript.prompter

    def use(self, abilities: Abilities) -> None:
        """Start a prompt for the model that has just been reached. Its tools stay the same to the run's end."""
        state, limit = self.state, self.settings.max_observation_chars
        self.abilities, self.room, state.model = abilities, None, self.model.name
        prompter = self.setup.prompter(self.model, abilities)
        if listed := self.setup.index.shortlist(state.question, state.history):
            prompter = prompter.showing(listed)
        self.transcript = Transcript(prompter, state.question, state.history, state.notes, limit, abilities.continues)

    def context(self) -> CheckContext:
        state, as_shown = self.state, partial(self.setup.writer.shortened, limit=self.settings.max_observation_chars)
        background = f"{self.setup.instructions}\n{state.notes}"
        return CheckContext(state.question, background, state.history, state.steps, self.toolbox, as_shown)

    def result(self, status: str, answer: str | None = None, **fields: Any) -> Result:
        state = self.state
        state.seconds = self.meter.seconds
        if state.paused_for:
            fields["state"] = state.to_dict(self.toolbox)
        steps, may_change = tuple(state.steps), self.context().may_change
        fields["changes"] = tuple(step for step in steps if step.started and may_change(step.tool))
        fields["discarded"] = tuple(state.discarded)
        return Result(status, answer, steps, state.usage, state.seconds, state.model, **fields)
