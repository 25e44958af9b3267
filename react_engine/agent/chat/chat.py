"""A conversation: each turn is a run of the one loop, which is shown what memory holds of the earlier ones."""

import threading
import weakref
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...prompting import Exchange, Step, Usage
from ...tools import Outcome
from ..drivers import aresult_of, astream, drive, result_of
from ..events import Event, Observed
from ..loop.effects import Effect, Flow, RunTool, Work, relay
from ..loop.generate import connect_first
from ..loop.loop import NOT_GIVEN, Settlement
from ..loop.meter import Meter
from ..result import Result, Stop
from ..setup import Setup
from ..state import State
from .conversation import Conversation, ConversationFile
from .long_term import LongTermMemory
from .memory import Memory

if TYPE_CHECKING:
    import asyncio

NOT_WAITING = "The conversation is not waiting for that call: it has been resumed, or has moved on."


class Chat:
    """Made by `Agent.chat`. It takes one turn at a time: a new turn closes a stream that was left unfinished.

    With `file`, it resumes what is there and saves each turn. `window` is how many tokens of earlier turns the model
    sees, and `summarize` keeps a summary of those that leave. `long_term` recalls older turns by meaning: this
    conversation's or, with `user`, those of all that user's conversations.
    """

    def __init__(
        self,
        setup: Setup,
        advance: Callable[[State, Settlement | None], Flow[Result]],
        pauses: "Pauses",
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
        self.long_term, self.user = long_term, user
        self._setup, self._advance, self._pauses = setup, advance, pauses
        self._window, self._summarize = window, summarize
        self._memory: Memory | None = None  # sized at the first turn, since that may load the model
        self._stream: Callable[[], Any] = lambda: None  # a weak reference, so that dropping the stream closes it
        self._sending, self._claiming = threading.Lock(), threading.Lock()
        self._turn_locks: weakref.WeakKeyDictionary[object, asyncio.Lock] = weakref.WeakKeyDictionary()  # by loop
        self._file = None if file is None else ConversationFile(file)
        self._conversation = self._file.read() if self._file and self._file.exists() else Conversation()
        self._save()  # a file that can't be written is reported now

    @property
    def id(self) -> str:
        return self._conversation.id

    @property
    def file(self) -> Path | None:
        return self._file.path if self._file else None

    @property
    def turns(self) -> tuple[Exchange, ...]:
        """All of them, in the window or not. One that did not end has the calls that it started, and no answer."""
        unfinished = self._conversation.open_turn
        return (*self._conversation.turns, *([unfinished] if unfinished and unfinished.steps else []))

    @property
    def summary(self) -> str:
        return self._conversation.summary

    @property
    def usage(self) -> Usage:
        """Of the whole conversation, with its summaries and its failed turns."""
        usage, paused = self._conversation.usage, self._conversation.paused
        return usage + Usage.from_dict(paused["usage"]) if paused else usage

    @property
    def state(self) -> dict[str, Any] | None:
        """That of the last turn, if it is paused."""
        return self._conversation.paused

    def send(self, text: str) -> Result:
        """Take a turn. Raises `ModelError` if no model can be reached, after which the chat can go on."""
        with self._sending:
            return result_of(self.stream(text))

    async def asend(self, text: str) -> Result:
        """As `send`, without blocking the event loop."""
        return await aresult_of(self._in_turn(self._new_turn(text), self._stream()))

    def stream(self, text: str) -> Generator[Event, None, None]:
        """The events of a turn, ending with `End`. Closing the generator cancels the turn."""
        flow = self._new_turn(text)
        self._close_stream()
        events = drive(flow)
        self._stream = weakref.ref(events)
        return events

    def astream(self, text: str) -> AsyncGenerator[Event, None]:
        """As `stream`, for `async for`."""
        events = self._in_turn(self._new_turn(text), self._stream())
        self._stream = weakref.ref(events)
        return events

    def resume(self, state: Any = None, *, approved: bool | None = None, result: Any = NOT_GIVEN) -> Result:
        """Go on with the paused turn, as `Agent.resume` does. A `state` that is given must be that turn's."""
        with self._sending:
            return result_of(drive(self.resumed(Settlement(approved, result), state)))

    async def aresume(self, state: Any = None, *, approved: bool | None = None, result: Any = NOT_GIVEN) -> Result:
        """As `resume`, without blocking the event loop."""
        return await aresult_of(self._in_turn(self.resumed(Settlement(approved, result), state), None))

    def reset(self) -> None:
        """Start a new conversation. A user's long-term memory stays, and so do the old lines of the file."""
        self._close_stream()
        self._conversation, self._memory = Conversation(), None
        self._save()

    def save(self, file: str | PathLike[str]) -> None:
        """Write a copy of the conversation as it stands, for `Agent.chat(file)` to resume."""
        copy = ConversationFile(file)
        if self.file == copy.path:
            self._save()
        else:
            copy.write(self._conversation)

    def resumed(self, settlement: Settlement, given: object) -> Flow[Result]:
        """Claim the paused turn, and go on with it. Of two that come together, one gets a ValueError."""
        conversation = self._conversation
        with self._claiming:
            paused = conversation.paused
            if paused is None or given not in (None, paused):
                raise ValueError(NOT_WAITING)
            state = State.from_dict(paused, self._setup.toolbox)
            settlement.check(state.paused_for)
            conversation.paused = None
        try:
            yield Work(self._save)  # which fails if another process has claimed it
        except ValueError:
            raise ValueError(NOT_WAITING) from None
        except BaseException:
            conversation.paused = paused
            yield Work(self._save)
            raise
        return (yield from self._recorded(state, self._advance(state, settlement), paused))

    def _new_turn(self, text: str) -> Flow[Result]:
        if not text.strip():
            raise ValueError("The message is empty.")
        state = State(text, model=self._setup.models[0].name)
        return self._recorded(state, self._recalling(state))

    def _recalling(self, state: State) -> Flow[Result]:
        """Fill in what the model is shown of the conversation, and run the turn."""
        conversation, setup = self._conversation, self._setup
        conversation.close_turn()
        aside = State("", model=state.model)  # a summary has the agent's limits to itself
        meter, models = Meter(setup.settings, aside), list(setup.models)
        try:
            if not self._memory:
                abilities = yield from connect_first(models, meter)
                self._memory = Memory(setup, setup.prompter(models[0], abilities), abilities.context_size, self._window)
            state.history = tuple((yield from self._memory.slide(conversation)))
            if self._summarize:
                yield from self._memory.summarize(conversation, meter)
        except Stop as stop:
            return Result(stop.status, None, (), aside.usage, meter.seconds, state.model)
        finally:
            conversation.count(aside.usage)
        recalled = []
        if self.long_term:
            scope: dict[str, Any] = {
                "conversation": self.id,
                "user": self.user,
                "window_start": conversation.window_start,
            }
            recalled = yield Work(partial(self.long_term.recall, state.question, **scope))
        state.notes, state.model = self._memory.notes(conversation.summary, recalled), models[0].name
        state.chat = {"id": self.id, "file": str(self.file) if self.file else None}
        result = yield from self._advance(state, None)
        return replace(result, usage=aside.usage + result.usage) if aside.usage.calls else result

    def _recorded(self, state: State, flow: Flow[Result], paused: dict[str, Any] | None = None) -> Flow[Result]:
        """Run the turn, and save each call that changes things before it starts and when it has ended.

        A turn that was `paused` waits again if it breaks off before its call is settled.
        """
        conversation, steps_before = self._conversation, len(state.steps)
        running: list[Step] = []

        def before(item: Event | Effect) -> Work | None:
            if isinstance(item, RunTool) and item.tool.side_effects and not running:
                running.append(self._interrupted(state))
            elif isinstance(item, Observed) and (running or not self._setup.toolbox[item.step.tool].function):
                running.clear()
            else:
                return None
            conversation.open_turn = Exchange(state.question, steps=(*state.steps, *running))
            return Work(self._save) if self._file else None

        result = None
        try:
            result = yield from relay(flow, before)
            return result
        finally:  # after Ctrl-C and a cancellation too
            if state.paused_for == "tool_call":  # the caller may run it and never tell us
                running.append(self._interrupted(state))
            turn = Exchange(state.question, steps=(*state.steps, *running))
            if result:
                turn = replace(turn, answer=result.answer, thought=result.thought, status=result.status)
            if paused and len(turn.steps) == steps_before:
                conversation.paused = paused
            elif result and result.state:
                conversation.open_turn, conversation.paused = turn, result.state
            else:
                conversation.open_turn = turn
                conversation.count(state.usage)
                conversation.close_turn()
            yield Work(partial(self._store, turn))

    def _interrupted(self, state: State) -> Step:
        """The call that is about to start, as the model must be told of it if its end is never seen."""
        call, outcome = state.waiting[0], Outcome("interrupted")
        observation = self._setup.writer.observed(call.tool, outcome)
        return Step(call.tool, call.input, observation, call.thought, outcome)

    def _store(self, turn: Exchange) -> None:
        try:
            self._save()
        finally:
            if self.long_term and turn.answer is not None:
                turn = turn if turn.believed else replace(turn, answer="")  # what the user said still counts
                self.long_term.remember(turn, conversation=self.id, number=len(self.turns) - 1, user=self.user)

    def _save(self) -> None:
        self._pauses.note(self)
        if self._file:
            self._file.update(self._conversation)

    def _close_stream(self) -> None:
        if isinstance(events := self._stream(), Generator):
            events.close()

    async def _in_turn(self, flow: Flow[Result], earlier: Any) -> AsyncGenerator[Event, None]:
        import asyncio

        if isinstance(earlier, Generator):
            earlier.close()
        elif earlier and not earlier.ag_running:
            await earlier.aclose()
        del earlier
        lock = self._turn_locks.setdefault(asyncio.get_running_loop(), asyncio.Lock())
        async with lock, aclosing(astream(flow)) as events:
            async for event in events:
                yield event


class Pauses:
    """An agent's paused chats, so that `Agent.resume` can tell them of the call, and make it only once."""

    def __init__(self) -> None:
        self.chats: weakref.WeakValueDictionary[str, Chat] = weakref.WeakValueDictionary()
        self._waiting: dict[str, object] = {}  # by a chat's id, its paused state's age, or None once it has gone on
        self._lock = threading.Lock()

    def note(self, chat: Chat) -> None:
        if chat.state:
            self.chats[chat.id] = chat
        if not chat.file and (chat.state or chat.id in self._waiting):
            self._waiting[chat.id] = chat.state and chat.state["seconds"]

    def claim(self, chat_id: str, seconds: float, again: bool = False) -> None:
        """Take the turn of a chat that is gone and left no file, or let it wait `again`."""
        with self._lock:
            if not again and self._waiting.get(chat_id, seconds) != seconds:
                raise ValueError(NOT_WAITING)
            self._waiting[chat_id] = seconds if again else None
