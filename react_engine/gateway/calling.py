"""A request with tools or a format: the agent runs until it answers or makes calls that are the client's to run."""

import json
import sys
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..agent import STATUSES, Agent, Completed, End, Observed, Result, Settings, Usage
from ..models import DeadlinePassed, Model
from ..parser import FormatError
from ..prompting import Step, Template, load_template
from ..tools import ArgumentError, OutputType, Tool
from .errors import ApiError, ClientGone
from .messages import MAX_MESSAGES
from .outlet import Outlet
from .replies import Call, Completion
from .request import ChatRequest

# The conversation is the client's, who would never learn of a cut, and who can't mark a tool as safe to repeat.
_FOR_A_CLIENT = {
    "max_question_chars": sys.maxsize,
    "max_observation_chars": sys.maxsize,
    "max_steps": 2 * MAX_MESSAGES,  # the client's calls are steps too
    "shorten_prompt": False,
    "hold_repeats": False,
    "min_confidence": 0,  # the protocol has no way to tell of a doubt
}


def call_or_answer(
    model: Model, request: ChatRequest, template: Template | None, settings: Settings, client_gone: Callable[[], bool]
) -> Generator[str, None, Completion]:
    """For a streamed request, yields an answer's text as it comes, unless it has yet to be checked as a whole."""
    messages, free_text = request.conversation, not (request.must_act or request.output)
    options = {**vars(settings), **_FOR_A_CLIENT}
    options["prices"] = tuple((name, tuple(price)) for name, price in settings.prices.items())
    schema = json.dumps(request.output and request.output.schema)
    agent = _agent(
        model, template, request.tools, tuple(map(id, request.tools)), messages.instructions, schema, **options
    )
    steps = [replace(step, usage=Usage()) for step in messages.steps]  # earlier requests have reported theirs
    context = {"history": messages.history, "steps": steps, "must_act": request.must_act}
    outlet = Outlet(early=request.stream and free_text and settings.repair, stop=request.stop, sample=_sample(template))
    usage, bad_replies = Usage(), set()
    with closing(agent.stream(messages.question, cancelled=client_gone, **context)) as events:
        for event in events:
            yield from outlet.take(event)
            if isinstance(event, End):
                return _completion(event.result, request, outlet)
            if isinstance(event, Completed):
                usage += event.usage
                if free_text and outlet.draft and isinstance(event.read, FormatError) and event.read.code == "cut_off":
                    return _answer("max_tokens", outlet.draft, usage, request, outlet)
            elif isinstance(event, Observed) and event.step.kind == "bad_arguments":
                bad_replies.add(usage.calls)  # a reply counts once, however many calls it has
                if len(bad_replies) >= settings.max_steps:
                    raise _unfit(event.step)
    raise ClientGone


@lru_cache(maxsize=32)
def _agent(
    model: Model,
    template: Template | None,
    tools: tuple[Tool, ...],
    identities: tuple[int, ...],
    instructions: str,
    schema: str,
    **settings: Any,
) -> Agent:
    """Clients send the same tools again and again, and rendering them with the examples is most of a request's work.

    `identities` tells apart tools that Python holds equal, such as one with true in its schema and one with 1.
    """
    settings["prices"] = dict(settings["prices"])
    return Agent(model, tools, template=template, instructions=instructions, output_type=json.loads(schema), **settings)


@lru_cache(maxsize=32)
def _sample(template: Template | None) -> str:
    return (template or load_template("classic")).block("sample_answer")


def _completion(result: Result, request: ChatRequest, outlet: Outlet) -> Completion:
    status, answer = result.status, "" if request.must_act else result.answer or ""
    if result.pending:
        calls = tuple(Call(call.tool, _json(call.input, "invalid_tool_arguments")) for call in result.pending.calls)
        return Completion("tool_calls", result.usage, calls=calls)
    if answer and status in ("answered", "unfounded_answer"):
        return _answer(status, answer, result.usage, request, outlet)
    if status == "max_tokens" and (answer or "max_tokens" in request.settings):
        return Completion("length", result.usage)  # half a call or half a JSON value is of no use
    if status in ("run_timeout", "step_timeout"):
        raise DeadlinePassed(STATUSES[status])
    if status == "repeated_call" and (unfit := [step for step in result.steps if step.kind == "bad_arguments"]):
        raise _unfit(unfit[-1])
    if status == "invalid_output" and request.output:
        _typed(answer, request.output)  # raises, with the cause
    raise ApiError(502, status, STATUSES[status])


def _answer(status: str, text: str, usage: Usage, request: ChatRequest, outlet: Outlet) -> Completion:
    if request.output:
        return Completion("stop", usage, _typed(text, request.output))
    cut = status == "max_tokens" and not any(word in text for word in request.stop)
    return Completion("length" if cut else "stop", usage, outlet.rest(text))


def _typed(answer: str, output: OutputType) -> str:
    try:
        return _json(output.data(answer), "invalid_output")
    except ArgumentError as error:
        raise ApiError(
            502, "invalid_output", f"The model gave no answer that fits the schema ({error!s:.500})."
        ) from None


def _json(value: object, code: str) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise ApiError(502, code, "The model gave a number that is not finite.") from None


def _unfit(step: Step) -> ApiError:
    mistake = f"{step.tool}: {ArgumentError(step.outcome.problems if step.outcome else ())}"
    return ApiError(502, "invalid_tool_arguments", f"The model gave no arguments that fit the schema ({mistake:.500}).")
