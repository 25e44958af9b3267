"""The agent: a model, tools and a template, ready for any number of runs."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from os import PathLike
from typing import Any

from ..models import DEFAULT_MODEL, Model, ModelError, load_model
from ..prompting import Exchange, Prompter, Step, Template, Transcript, is_small_talk, load_template
from ..tools import Tool, Toolbox, as_tools
from .chat import Chat
from .events import End, Event
from .loop import loop
from .meter import Meter
from .result import Result
from .run import Run
from .settings import Settings
from .trace import Tracer

ModelSpec = Model | str | Callable[[str], str]


class Agent:
    """Answers questions with tools. It can be shared between threads. Other keywords are fields of `Settings`."""

    def __init__(
        self,
        model: ModelSpec = DEFAULT_MODEL,
        tools: Iterable[Any] = (),
        *,
        template: str | PathLike[str] | Template = "classic",
        instructions: str = "",
        fallbacks: Iterable[ModelSpec] = (),
        approve: Callable[[Tool, dict[str, Any]], bool] | None = None,
        trace: str | PathLike[str] | None = None,
        **settings: Any,
    ) -> None:
        self.settings = Settings(**settings)
        self.template = load_template(template)
        self.tools = as_tools(tools)
        self.instructions = instructions or ""
        self.model = load_model(model)
        self.fallbacks = tuple(map(load_model, fallbacks))
        if self.settings.max_cost is not None or self.settings.warn_cost is not None:
            for each in (self.model, *self.fallbacks):
                if each.name not in self.settings.prices:
                    raise ValueError(f"A cost limit or warning needs a price for the model {each.name!r}.")
        self.prompter = Prompter(self.template, self.tools, self.instructions)
        self._toolbox = Toolbox(self.tools, approve)
        self._tracer = Tracer(trace) if trace else None

    def run(self, question: str, **context: Any) -> Result:
        """Takes what `stream` takes. Raises `ModelError`, with the steps so far, if no model can be reached."""
        (end,) = deque(self.stream(question, **context), maxlen=1)
        assert isinstance(end, End)
        return end.result

    def stream(
        self,
        question: str,
        *,
        history: Sequence[Exchange] = (),
        steps: Sequence[Step] = (),
        notes: str = "",
        must_act: bool = False,
    ) -> Generator[Event, None, None]:
        """The events of a run, ending with `End`. Closing the generator stops the model.

        `history` holds earlier turns, `steps` the calls already made for this question, and `notes` text to show
        before it. With `must_act`, each step must be a tool call.
        """
        if not question.strip():
            raise ValueError("The question is empty.")
        if must_act and not self.tools:
            raise ValueError("must_act needs a tool.")
        prompter = self.prompter.for_small_talk if self.tools and is_small_talk(question) else self.prompter
        transcript = Transcript(prompter, question, history, notes, self.settings.max_observation_chars)
        for step in steps:
            transcript.add(step)
        meter = Meter(self.settings, self.model.name)
        run = Run(self.settings, self._toolbox, [self.model, *self.fallbacks], transcript, tuple(history), meter)
        events = _events(run, must_act)
        return self._tracer.record(run, events) if self._tracer else events

    def chat(self, file: str | PathLike[str] | None = None, **memory: Any) -> Chat:
        """A conversation, resumed from `file` and saved to it if one is named. `Chat` lists the other keywords."""
        return Chat(self, file, **memory)


def _events(run: Run, must_act: bool) -> Generator[Event, None, None]:
    try:
        yield End((yield from loop(run, "action" if must_act else "step")))
    except ModelError as error:
        error.steps = run.steps
        raise
