"""The agent: a model, tools and a template, ready for any number of runs."""

from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from ..models import DEFAULT_MODEL, Model, ModelError, load_models
from ..prompting import Exchange, Step, Template, load_template
from ..prompting.examples import is_builtin
from ..prompting.selection import ToolIndex
from ..tools import OutputType, Tool, Toolbox, as_tools
from ..tools.toolbox import Approver
from .chat.chat import Chat, Pauses
from .delegation import Delegate
from .drivers import aresult_of, astream, drive, result_of
from .events import Event
from .loop.effects import Flow, Work
from .loop.loop import NOT_GIVEN, Settlement, advance
from .loop.run import Run
from .result import Result
from .settings import Settings
from .setup import Setup
from .state import State
from .trace import Observer, Tracer, observed

ModelSpec = Model | str | Callable[[str], str | Iterable[str]]


class Agent:
    """Answers questions with tools. Threads and tasks can share it.

    `template` is a name or a file; by default, each model gets the one that suits it. `approve` decides on tools that
    need approval: a function of the tool and its arguments, sync or async, or `"pause"`. With `output_type`, the answer
    must be a value of that type. `trace` is a file to record runs in, and `observers` read each run's events. Other
    keywords are fields of `Settings`.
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
        observers: Iterable[Observer] = (),
        **settings: Any,
    ) -> None:
        if not (approve is None or approve == "pause" or callable(approve)):
            raise ValueError(f'approve must be a function or "pause", not {approve!r:.60}.')
        self.settings = Settings(**settings)
        self.template = None if template is None else load_template(template)
        self.tools = as_tools(tools)
        output = None if output_type is None else OutputType(output_type)
        models = tuple(load_models([model, *fallbacks]))
        self.model, self.fallbacks = models[0], models[1:]
        self.instructions = instructions or (self.model.trained.instructions if self.model.trained else "")
        self.settings.check_prices(each.name for each in models)
        toolbox = Toolbox(self.tools, approve if callable(approve) else None)
        parts = models, toolbox, self.template, self.instructions, output, approve == "pause", self.settings
        self._setup = Setup(*parts, _first_search(toolbox, self.settings.search_first), ToolIndex(self.tools))
        self._observers = tuple(observers)
        self._tracer = Tracer(trace) if trace else None
        self._pauses = Pauses()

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
        return Chat(self._setup, self._advance, self._pauses, file, **memory)

    def as_tool(self, name: str, description: str) -> Tool:
        """This agent as a tool of another, which counts its usage. A run that is no success is a failed call."""
        schema = {"type": "object", "properties": {"request": {"type": "string"}}, "required": ["request"]}
        changes = any(tool.side_effects for tool in self.tools)
        return Tool(name, description, schema, Delegate(self._delegated), timeout=None, side_effects=changes)

    def _delegated(self, request: str, approver: Approver | None, seconds: float | None) -> Flow[Result]:
        """A run for another agent, which lends its approver if this has none, and has `seconds` left."""
        setup = self._setup
        if approver and not setup.toolbox.approver:
            setup = replace(setup, toolbox=Toolbox(self.tools, approver), pauses=False)
        if seconds:
            limit = min(seconds, self.settings.run_timeout or seconds)
            setup = replace(setup, settings=replace(self.settings, run_timeout=limit))
        return self._advance(self._new_state(request), setup=setup)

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

    def _advance(self, state: State, settlement: Settlement | None = None, setup: Setup | None = None) -> Flow[Result]:
        run = Run(setup or self._setup, state)
        flow = advance(run, settlement)
        flow = self._tracer.record(run, flow) if self._tracer else flow
        return observed(flow, self._observers, state.question, run.model.name) if self._observers else flow

    def _resumed(self, data: dict[str, Any], settlement: Settlement) -> Flow[Result]:
        state = State.from_dict(data, self._setup.toolbox)
        settlement.check(state.paused_for)
        if not state.chat:
            return (yield from self._advance(state, settlement))
        # The conversation must learn of the call, or its next turn could make it again.
        chat_id, file = str(state.chat.get("id")), state.chat.get("file")
        if chat := self._pauses.chats.get(chat_id) or (file and (yield Work(partial(self._chat_if_there, file)))):
            return (yield from chat.resumed(settlement, data))
        self._pauses.claim(chat_id, state.seconds)
        try:
            result = yield from self._advance(state, settlement)
        except ModelError:
            if len(state.steps) == len(data["steps"]):
                self._pauses.claim(chat_id, data["seconds"], again=True)
            raise
        if result.state:
            self._pauses.claim(chat_id, state.seconds, again=True)
        return result

    def _chat_if_there(self, file: str) -> Chat | None:
        return self.chat(file) if Path(file).is_file() else None


def _first_search(tools: Toolbox, wanted: bool | None) -> str | None:
    """The tool to give each question to first. Small models skip a search of documents, even when told to make it."""
    search = tools.get("search")
    if wanted and not (search and search.text_parameter and not search.side_effects):
        raise ValueError("search_first needs a tool named search that takes one text and has side_effects=False.")
    are_documents = set(tools) <= {"search", "lookup"} and all(map(is_builtin, tools.values()))
    return "search" if wanted or (wanted is None and search and are_documents) else None
