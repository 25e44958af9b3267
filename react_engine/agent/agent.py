"""The agent: a model, tools and a template, ready for any number of runs."""

from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal
from weakref import WeakValueDictionary

from ..models import DEFAULT_MODEL, Model, load_models
from ..prompting import Exchange, Step, Template, load_template
from ..tools import OutputType, Toolbox, as_tools
from ..tools.toolbox import Approver
from .chat.chat import Chat
from .drivers import aresult_of, astream, drive, result_of
from .events import Event
from .loop.requests import Flow, Work
from .loop.run import Run, Setup
from .loop.state import State
from .loop.stepping import NOT_GIVEN, Settlement, advance
from .result import Result
from .settings import Settings
from .trace import Tracer

ModelSpec = Model | str | Callable[[str], str | Iterable[str]]


class Agent:
    """Answers questions with tools. Threads and tasks can share it.

    `template` is a name or a file; by default, each model gets the one that suits it. `approve` decides on tools that
    need approval: a function of the tool and its arguments, sync or async, or `"pause"`. With `output_type`, the answer
    must be a value of that type. `trace` is a file to record runs in. Other keywords are fields of `Settings`.
    """

    def __init__(
        self,
        model: ModelSpec = DEFAULT_MODEL,
        tools: Iterable[Any] = (),
        *,
        template: str | PathLike[str] | Template | None = None,
        instructions: str = "",
        output_type: Any = None,
        fallbacks: Iterable[ModelSpec] = (),
        approve: Approver | Literal["pause"] | None = None,
        trace: str | PathLike[str] | None = None,
        **settings: Any,
    ) -> None:
        if not (approve is None or approve == "pause" or callable(approve)):
            raise ValueError(f'approve must be a function or "pause", not {approve!r:.60}.')
        self.settings = Settings(**settings)
        self.template = None if template is None else load_template(template)
        self.tools = as_tools(tools)
        self.instructions = instructions or ""
        output = None if output_type is None else OutputType(output_type)
        models = tuple(load_models([model, *fallbacks]))
        self.model, self.fallbacks = models[0], models[1:]
        self.settings.check_prices(each.name for each in models)
        toolbox = Toolbox(self.tools, approve if callable(approve) else None)
        self._setup = Setup(
            models, toolbox, self.template, self.instructions, output, approve == "pause", self.settings
        )
        self._tracer = Tracer(trace) if trace else None
        self._chats: WeakValueDictionary[str, Chat] = WeakValueDictionary()  # those with a paused turn, by id

    def run(self, question: str, **context: Any) -> Result:
        """Answer a question. Takes what `stream` takes, and raises `ModelError` if no model can be reached."""
        return result_of(self.stream(question, **context))

    async def arun(self, question: str, **context: Any) -> Result:
        """As `run`, without blocking the event loop. Async tools and approvers run on that loop."""
        return await aresult_of(self.astream(question, **context))

    def stream(
        self, question: str, *, cancelled: Callable[[], bool] | None = None, **context: Any
    ) -> Generator[Event, None, None]:
        """The events of a run, ending with `End`. Closing the generator stops the model, and no further tool starts.

        `history` holds earlier turns, `steps` the calls already made for this question, and `notes` text to show
        before it. With `must_act`, each step must be a tool call. Once `cancelled()` is true, the events stop.
        """
        return drive(self._advance(self._new_state(question, **context)), cancelled)

    def astream(self, question: str, **context: Any) -> AsyncGenerator[Event, None]:
        """As `stream`, for `async for`. Cancelling the task stops the run too."""
        return astream(self._advance(self._new_state(question, **context)))

    def resume(self, state: dict[str, Any], *, approved: bool | None = None, result: Any = NOT_GIVEN) -> Result:
        """Go on from `result.state`, in any process: `approved` after `approval`, or `result` after `tool_call`."""
        return result_of(drive(self._resumed(state, Settlement(approved, result))))

    async def aresume(self, state: dict[str, Any], *, approved: bool | None = None, result: Any = NOT_GIVEN) -> Result:
        """As `resume`, without blocking the event loop."""
        return await aresult_of(astream(self._resumed(state, Settlement(approved, result))))

    def chat(self, file: str | PathLike[str] | None = None, **memory: Any) -> Chat:
        """A conversation, resumed from `file` and saved to it if one is named. `Chat` lists the other keywords."""
        return Chat(self._setup, self._advance, self._chats, file, **memory)

    def _new_state(
        self,
        question: str,
        history: Sequence[Exchange] = (),
        steps: Sequence[Step] = (),
        notes: str = "",
        must_act: bool = False,
    ) -> State:
        if not question.strip():
            raise ValueError("The question is empty.")
        if must_act and not self.tools:
            raise ValueError("must_act needs a tool.")
        return State(question, tuple(history), notes, must_act, list(steps))

    def _advance(self, state: State, settlement: Settlement | None = None) -> Flow[Result]:
        run = Run(self._setup, state)
        flow = advance(run, settlement)
        return self._tracer.record(run, flow) if self._tracer else flow

    def _resumed(self, data: dict[str, Any], settlement: Settlement) -> Flow[Result]:
        state = State.from_dict(data, self._setup.toolbox)
        settlement.check(state.paused_for)
        if state.chat:  # The conversation must learn of the call, or its next turn could make it again.
            chat, file = self._chats.get(str(state.chat.get("id"))), state.chat.get("file")
            if not chat and file:
                chat = yield Work(partial(self._chat_if_there, file))
            if chat:
                return (yield from chat.resumed(settlement, data))
        return (yield from self._advance(state, settlement))

    def _chat_if_there(self, file: str) -> Chat | None:
        return self.chat(file) if Path(file).is_file() else None
