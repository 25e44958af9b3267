"""A conversation: each turn is a run of the one loop, which is shown what memory holds of the earlier ones."""

import threading
import weakref
from collections import deque
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING

from ..models import ModelError
from ..parser import Action
from ..prompting import Exchange, Step, estimate_tokens
from ..tools import Outcome
from .conversation import Conversation, ConversationFile
from .events import Acting, Completed, End, Event, Observed, Prompted, Text, Yielding
from .long_term import LongTermMemory
from .memory import Memory
from .meter import Meter
from .result import Result, Usage

if TYPE_CHECKING:
    from .agent import Agent


class Chat:
    """Made by `Agent.chat`. It takes one turn at a time: a new turn closes a stream that was left unfinished.

    With `file`, it resumes what is there and saves each turn. `window` is how many tokens of earlier turns the model
    sees, and `summarize` keeps a summary of those that leave. `long_term` recalls older turns by meaning: this
    conversation's or, with `user`, those of all that user's conversations.
    """

    def __init__(
        self,
        agent: "Agent",
        file: str | PathLike[str] | None = None,
        *,
        window: int | None = None,
        summarize: bool = False,
        long_term: LongTermMemory | None = None,
        user: str | None = None,
    ) -> None:
        if window is not None and window < 1:
            raise ValueError(f"window must be above 0, not {window}.")
        if user is not None and not user.strip():
            raise ValueError("The user's name is empty.")
        if user is not None and long_term is None:
            raise ValueError("user says whose long-term memory to use, so it needs long_term.")
        self.agent, self.long_term, self.user = agent, long_term, user
        self._window, self._summarize = window, summarize
        self._memory: Memory | None = None  # sized at the first turn, since that may load the model
        self._stream: weakref.ref[Generator[Event, None, None]] | None = None  # weak, so that dropping it closes it
        self._sending = threading.Lock()
        self._file = None if file is None else ConversationFile(file)
        self._conversation = self._file.read() if self._file and self._file.exists() else Conversation()
        self._autosave()  # a file that can't be written is reported now

    @property
    def id(self) -> str:
        return self._conversation.id

    @property
    def turns(self) -> tuple[Exchange, ...]:
        """All of them, in the window or not. One that failed after a tool ran has its steps and no answer."""
        return tuple(self._conversation.turns)

    @property
    def summary(self) -> str:
        return self._conversation.summary

    @property
    def usage(self) -> Usage:
        """Of the whole conversation, with its summaries and its failed turns."""
        return self._conversation.usage

    def send(self, text: str) -> Result:
        """Raises `ModelError` if no model can be reached. The chat can go on after that."""
        with self._sending:
            (end,) = deque(self.stream(text), maxlen=1)
        assert isinstance(end, End)
        return end.result

    def stream(self, text: str) -> Generator[Event, None, None]:
        """The events of a turn, ending with `End`. Closing the generator cancels the turn."""
        if not text.strip():
            raise ValueError("The message is empty.")
        self._close_stream()
        events = self._turn(text)
        self._stream = weakref.ref(events)
        return events

    def reset(self) -> None:
        """Starts a new conversation. A user's long-term memory stays, and so do the old lines of the file."""
        self._close_stream()
        self._conversation, self._memory = Conversation(), None
        self._autosave()

    def save(self, file: str | PathLike[str]) -> None:
        """Writes a copy of the conversation as it stands, for `Agent.chat(file)` to resume."""
        copy = ConversationFile(file)
        if self._file and self._file.path == copy.path:
            self._autosave()
        else:
            copy.write(self._conversation)

    def _turn(self, text: str) -> Yielding[None]:
        so_far = _SoFar(Meter(self.agent.settings, self.agent.model.name))
        try:
            result = yield from self._run(text, so_far)
        except BaseException as error:  # Ctrl-C and a closed stream too
            if not isinstance(error, ModelError):
                so_far.count_open_call()
            self._record(Exchange(text, steps=self._steps_that_ran(so_far)), so_far.meter.usage + so_far.usage)
            raise
        if so_far.meter.usage.calls:
            result = replace(result, usage=so_far.meter.usage + result.usage)
        self._record(Exchange(text, result.answer, result.steps, result.thought), result.usage)
        yield End(result)

    def _run(self, text: str, so_far: "_SoFar") -> Yielding[Result]:
        conversation = self._conversation
        memory = self._memory = self._memory or Memory(self.agent, self._window)
        history = yield from memory.slide(conversation)
        if self._summarize:
            yield from memory.summarize(conversation, so_far.meter)
        notes = memory.notes(conversation.summary, self._recall(text))
        with closing(self.agent.stream(text, history=history, notes=notes)) as events:
            for event in events:
                if not isinstance(event, End):
                    so_far.see(event)
                    yield event
                    # Only now is a tool let start: a stream that is closed at `Acting` never runs it.
                    so_far.running = event.action if isinstance(event, Acting) else None
        assert isinstance(event, End)
        return event.result

    def _recall(self, text: str) -> list[Exchange]:
        if self.long_term is None:
            return []
        start = self._conversation.window_start
        return self.long_term.recall(text, conversation=self.id, user=self.user, window_start=start)

    def _steps_that_ran(self, so_far: "_SoFar") -> tuple[Step, ...]:
        """The model must know of these, or it would send the same letter twice."""
        action = so_far.running
        if action and self.agent.prompter.tools[action.tool].side_effects:
            unknown = Outcome("timeout")
            observation = self.agent.prompter.writer.observed(action.tool, unknown)
            return (*so_far.steps, Step(action.tool, action.input, observation, action.thought, unknown))
        return tuple(so_far.steps)

    def _record(self, turn: Exchange, usage: Usage) -> None:
        """A turn with neither an answer nor a step leaves only its usage."""
        conversation = self._conversation
        if usage.calls:
            conversation.usage += usage
        if turn.answer is not None or turn.steps:
            conversation.turns.append(turn)
        try:
            self._autosave()
        finally:
            if self.long_term and turn.answer is not None:
                self.long_term.remember(turn, conversation=self.id, number=len(conversation.turns) - 1, user=self.user)

    def _autosave(self) -> None:
        if self._file:
            self._file.update(self._conversation)

    def _close_stream(self) -> None:
        if self._stream and (events := self._stream()):
            events.close()


@dataclass
class _SoFar:
    """What a turn has done, for when it ends without a result."""

    meter: Meter  # for the calls that the run doesn't report: a summary, and one that is cancelled
    usage: Usage = field(default_factory=Usage)
    steps: list[Step] = field(default_factory=list)
    running: Action | None = None
    call: Prompted | None = None
    written: str = ""

    def see(self, event: Event) -> None:
        self.running = None
        match event:
            case Prompted():
                self.call, self.written = event, ""
            case Text(_, text):
                self.written += text
            case Completed():
                self.usage, self.call = self.usage + event.usage, None
            case Observed(step):
                self.steps.append(step)

    def count_open_call(self) -> None:
        if self.call and self.written:
            prompt_tokens = estimate_tokens(self.call.request.prompt.text())
            self.meter.count(self.call.model, prompt_tokens, estimate_tokens(self.written), estimated=True)
