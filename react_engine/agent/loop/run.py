"""What a run works with: the agent's fixed parts, its own state, and what can be worked out again from the two."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...models import Abilities, Model, ModelError
from ...prompting import Prompter, Template, Transcript, load_template, prompter_for
from ...prompting.writer import Writer, writer_of
from ...tools import OutputType, Toolbox
from ..result import Result
from ..settings import Settings
from .meter import Meter
from .record import CallRecord
from .state import State


def default_template(abilities: Abilities) -> str:
    """The name of the template that suits a model."""
    return "native" if abilities.own_tools else "call" if abilities.grammar else "classic"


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
    _prompters: dict[object, Prompter] = field(default_factory=dict, repr=False)

    @property
    def writer(self) -> Writer:
        """For the wording of outcomes, which is the same in all default templates."""
        return writer_of(self.template or load_template("classic"))

    def prompter(self, abilities: Abilities) -> Prompter:
        suited = default_template(abilities)
        key = suited, abilities.call_frame
        if key not in self._prompters:
            template = self.template or load_template(suited)
            if template.dialect == "native" and not abilities.own_tools:
                raise ModelError("The model has no tool format of its own that we can see: name another template.")
            self._prompters[key] = prompter_for(
                template,
                tuple(self.toolbox.values()),
                self.instructions,
                output=self.output and self.output.schema,
                several=self.settings.parallel_calls,
                call_frame=abilities.call_frame,
            )
        return self._prompters[key]


class Run:
    # These depend on the model, and are set once it has been met.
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
        self.fits: dict[str, float] = {}  # how well each tool fits the question, the best first, once that is needed
        self.listed: list[str] | None = None  # the tools to list, where there are too many for all
        self.room: int | None = None  # tokens for the prompt, once a server has refused one that we thought would fit

    @property
    def model(self) -> Model:
        return self.models[0]

    @property
    def is_checked(self) -> bool:
        """Whether steps can be judged, and anything needs them to be."""
        wanted = self.settings.redraws or self.settings.min_confidence
        return bool(self.abilities.probabilities and self.toolbox and wanted)

    def use(self, abilities: Abilities) -> None:
        """Start a prompt for the model that has just been met."""
        state, limit = self.state, self.settings.max_observation_chars
        self.abilities, self.room, state.model = abilities, None, self.model.name
        self.transcript = Transcript(
            self._prompter(), state.question, state.history, state.notes, limit, abilities.continues
        )

    def show(self, only: Sequence[str] | None) -> None:
        """Offer the model these tools and no other, or with None the usual ones."""
        prompter = self._prompter()
        self.transcript.use(prompter if only is None else prompter.showing(only).allowing(only))

    def _prompter(self) -> Prompter:
        everything = self.setup.prompter(self.abilities)
        return everything.showing(self.listed) if self.listed else everything

    def result(self, status: str, answer: str | None = None, **fields: Any) -> Result:
        state = self.state
        state.seconds = self.meter.seconds
        if state.paused_for:
            fields["state"] = state.to_dict(self.toolbox)
        steps, discarded = tuple(state.steps), tuple(state.discarded)
        return Result(status, answer, steps, state.usage, state.seconds, state.model, discarded=discarded, **fields)
