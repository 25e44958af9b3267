"""What a run works with: the agent's fixed parts, its own state, and what can be worked out again from the two."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ...checks.context import CheckContext
from ...models import Abilities, Model, ModelError
from ...prompting import Prompt, Prompter, Template, Transcript, Turn, load_template, prompter_for, template_names
from ...prompting.selection import ToolIndex
from ...prompting.writer import Writer, writer_of
from ...tools import OutputType, Toolbox
from ..result import Result
from ..settings import Settings
from .meter import Meter
from .record import CallRecord
from .state import State


def default_template(abilities: Abilities) -> str:
    """The name of the template that suits a model."""
    return "native" if abilities.own_tools and not abilities.one_call else "call" if abilities.grammar else "classic"


def template_for(model: Model, abilities: Abilities) -> str:
    """The name or path of a model's default template. A trained model's is the one that it was trained with."""
    if not (trained := model.trained):
        return default_template(abilities)
    return trained.template if trained.template in template_names() else str(trained.folder / trained.template)


@dataclass(frozen=True)
class Setup:
    """The parts of an agent that no run changes, which is why threads and tasks can share it."""

    models: tuple[Model, ...]  # the first, and then its fallbacks
    toolbox: Toolbox
    template: Template | None  # None for the one that suits each model
    instructions: str
    output: OutputType | None
    pauses: bool  # for approval
    settings: Settings
    first_search: str | None  # the tool that is given each question before the first step
    index: ToolIndex
    _prompters: dict[object, Prompter] = field(default_factory=dict, repr=False)

    @property
    def writer(self) -> Writer:
        """For the wording of outcomes, which is the same in all default templates."""
        return writer_of(self.template or load_template("classic"))

    def prompter(self, model: Model, abilities: Abilities) -> Prompter:
        """The fixed part of that model's prompt. Where its chat template fails on these tools, `call` shows them."""
        key = id(model), abilities
        if key not in self._prompters:
            prompter = self._with(self.template or load_template(template_for(model, abilities)), abilities)
            if not (prompter.labelled or abilities.own_tools):
                raise ModelError("The model has no tool format of its own that we can see: name another template.")
            try:
                if prompter.specs:
                    model.framed(Prompt("", (Turn("user", "?"),), tools=prompter.specs))
            except ModelError:
                prompter = prompter if self.template else self._with(load_template("call"), abilities)
            self._prompters[key] = prompter
        return self._prompters[key]

    def _with(self, template: Template, abilities: Abilities) -> Prompter:
        fields = {"several": self.settings.parallel_calls, "call_frame": abilities.call_frame}
        tools, schema = tuple(self.toolbox.values()), self.output and self.output.schema
        return prompter_for(template, tools, self.instructions, output=schema, **fields)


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
