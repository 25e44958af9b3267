"""Runs the model for a request, until it answers or makes calls that are the client's to run."""

import json
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from ..agent import STATUSES, Agent, Completed, End, Event, Observed, Prompted, Result, Settings, Usage
from ..agent.trace import Observer
from ..models import ContextOverflow, DeadlinePassed, Model
from ..parser import FormatError
from ..prompting import Step, Template, estimate_tokens, load_template
from ..prompting.writer import writer_of
from ..tools import ArgumentError, as_tools
from .conversation import read_conversation
from .errors import ApiError, client_left, explain, invalid, log
from .plain_chat import chat_events
from .request_queue import RequestQueue
from .schemas import MAX_MESSAGES, ApiRequest
from .streaming import Call, Completion, Part, StreamBuffer
from .tools import Toolset

_DOUBTED = ("unfounded_answer", "failed_call")
# The conversation is the client's, who would never learn of a cut, and who can't mark a tool as safe to repeat.
_FOR_A_CLIENT: dict[str, Any] = {
    **dict.fromkeys(("max_question_chars", "max_observation_chars"), sys.maxsize),
    "max_steps": 2 * MAX_MESSAGES,  # the client's calls are steps too
    "shorten_prompt": False,
    "hold_repeats": False,
}


class Engine:
    """What all requests share. With `min_confidence` among the settings, a doubted answer is refused."""

    def __init__(self, model: Model, template: Template | None, instructions: str, **settings: Any) -> None:
        self.model, self.template, self.instructions = model, template, instructions
        self.settings, self.refuses = Settings(**settings), "min_confidence" in settings
        self.max_bad_replies = settings.get("max_steps", self.settings.max_corrections + 1)
        self.writer = writer_of(template or load_template("classic"))
        # Clients send the same tools again and again, and to check and render them is most of a request's work.
        self._tools = lru_cache(maxsize=32)(lambda functions: as_tools(json.loads(functions)))
        self.agent = lru_cache(maxsize=32)(self._new_agent)

    def _new_agent(self, functions: str, instructions: str, schema: str, **settings: Any) -> Agent:
        try:
            tools = self._tools(functions)
        except ValueError as error:
            raise invalid("tools", f"can't be used: {error}") from None
        options = {**vars(self.settings), **settings, **_FOR_A_CLIENT, "output_type": json.loads(schema)}
        return Agent(self.model, tools, template=self.template, instructions=instructions, **options)


class Job:
    """One request, checked and ready to run. Without tools or a format it is plain chat, and has no agent."""

    def __init__(self, engine: Engine, request: ApiRequest, client_gone: Callable[[], bool]) -> None:
        self._engine, self._request, self._client_gone = engine, request, client_gone
        self._tools, self._output = Toolset(request), request.output_type()
        self._chat = read_conversation(request, self._tools, engine.writer, engine.instructions)
        self._free_text, early, sample = not (self._tools.must_act or self._output), request.stream, None
        self._is_plain = not (self._tools.offered or self._output)
        if self._is_plain:
            settings = replace(engine.settings, **request.settings())
            self._events = chat_events(engine.model, self._chat, request, settings, client_gone)
        else:
            schema = json.dumps(self._output and self._output.schema)
            agent = engine.agent(self._tools.functions, self._chat.instructions, schema, **request.settings())
            self._events, sample = self._agent_events(agent), engine.writer.sample_answer
            early &= self._free_text and engine.settings.repair and not engine.refuses
        self._buffer = StreamBuffer(early=early, stop=tuple(filter(None, request.stop)), sample=sample)

    def count_tokens(self) -> int:
        """Estimate the size of the first prompt, with what the model's chat format adds. The model is not called."""
        try:
            with closing(self._events):
                prompt = next((each.request.prompt for each in self._events if isinstance(each, Prompted)), None)
            return max(prompt.size, estimate_tokens(self._engine.model.framed(prompt))) if prompt else 0
        except ContextOverflow as error:
            return error.prompt_tokens or 0

    def parts(self, queue: RequestQueue, observers: Iterable[Observer]) -> Generator[Part, None, None]:
        """Yield the reply's text in pieces, each once it is certain, and then its end. By then the model is free."""
        try:
            with queue.turn(self._client_gone):
                result = yield from self._run(observers)
            completion = self._completion(result)
        except Exception as error:
            yield explain(error)
            return
        spent = result.usage.total_tokens, result.seconds
        log.info("200 %s (%s): %d tokens, %.1f s", completion.finish, result.status, *spent)
        yield from filter(None, [completion.text[len(self._buffer.sent) :], completion])

    def _run(self, observers: Iterable[Observer]) -> Generator[str, None, Result]:
        with ExitStack() as stack:
            listeners = [stack.enter_context(each(self._chat.question, self._engine.model.name)) for each in observers]
            for event in stack.enter_context(closing(self._events)):
                for listener in listeners:
                    listener(event)
                yield from self._buffer.take(event)
                if isinstance(event, End):
                    return event.result
        raise client_left()

    def _agent_events(self, agent: Agent) -> Generator[Event, None, None]:
        """Yield the agent's events. An answer that meets the token cap ends the run, as clients expect."""
        context = {"history": self._chat.history, "steps": self._chat.steps, "must_act": self._tools.must_act}
        usage, bad_replies = Usage(), set()
        with closing(agent.stream(self._chat.question, cancelled=self._client_gone, **context)) as events:
            for event in events:
                yield event
                if isinstance(event, Completed):
                    usage += event.usage
                    is_cut = isinstance(event.read, FormatError) and event.read.code == "cut_off"
                    if is_cut and self._free_text and self._buffer.draft:
                        yield End(Result("max_tokens", self._buffer.draft, (), usage, event.seconds, agent.model.name))
                elif isinstance(event, Observed) and event.step.kind == "bad_arguments":
                    bad_replies.add(usage.calls)  # a reply counts once, however many calls it has
                    if len(bad_replies) >= self._engine.max_bad_replies:
                        raise _unfit(event.step)

    def _completion(self, result: Result) -> Completion:
        status, answer = result.status, "" if self._tools.must_act else result.answer or ""
        refuses = self._engine.refuses and not self._is_plain
        if result.pending:
            calls = tuple(self._call(call.tool, call.input) for call in result.pending.calls)
            return Completion("tool_calls", result, self._buffer.sent, calls=calls)
        if refuses and status in _DOUBTED:
            return Completion("stop", result, refusal=" ".join(["The answer did not pass the checks.", *result.doubts]))
        if self._output and status == "declined":  # Its reason is no value of the type.
            return Completion("stop", result, refusal=answer or STATUSES[status])
        if self._output and status in ("answered", "invalid_output", *_DOUBTED):
            return Completion("stop", result, _json(partial(self._output.data, answer), "invalid_output"))
        if status in ("answered", "declined", *_DOUBTED):
            return Completion("stop", result, *self._buffer.whole(answer))
        if status == "max_tokens" and (answer or self._request.max_tokens or self._is_plain):
            # Half a call or half a JSON value is of no use, and half an answer has not been checked.
            text, word = self._buffer.whole(answer if self._free_text and not refuses else "")
            return Completion("stop" if word else "length", result, text, word)
        if status in ("run_timeout", "step_timeout"):
            raise DeadlinePassed(STATUSES[status])
        if status == "repeated_call" and (unfit := [step for step in result.steps if step.kind == "bad_arguments"]):
            raise _unfit(unfit[-1])
        raise ApiError(502, status, STATUSES[status])

    def _call(self, name: str, given: Any) -> Call:
        tool = self._tools.offered[name]
        return Call(tool, given["input"] if tool.takes_text else _json(lambda: given, "invalid_tool_arguments"))


def _json(value: Callable[[], object], code: str) -> str:
    """Write what `value()` gives as JSON. It is a 502 if that does not fit its schema, or holds an infinite number."""
    try:
        return json.dumps(value(), ensure_ascii=False, allow_nan=False)
    except ValueError as error:
        raise ApiError(502, code, f"The model gave no value that fits the schema ({error!s:.500}).") from None


def _unfit(step: Step) -> ApiError:
    mistake = f"{step.tool}: {ArgumentError(step.outcome.problems if step.outcome else ())}"
    return ApiError(502, "invalid_tool_arguments", f"The model gave no arguments that fit the schema ({mistake:.500}).")
