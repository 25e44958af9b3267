"""A request with tools: the agent runs until it answers or makes a call that is the client's to run."""

import json
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..agent import STATUSES, Agent, End, Result, Settings, Usage
from ..models import DeadlinePassed, Model
from ..prompting import Template
from ..tools import ArgumentError, Tool
from .errors import ApiError, ClientGone
from .replies import Call, Completion
from .request import ChatRequest

# The conversation is the client's, who would never learn of a cut, and who can't mark a tool as safe to repeat.
_FOR_A_CLIENT = {
    "max_question_chars": sys.maxsize,
    "max_observation_chars": sys.maxsize,
    "shorten_prompt": False,
    "hold_repeats": False,
}


def call_or_answer(
    model: Model, request: ChatRequest, template: Template | None, settings: Settings, client_gone: Callable[[], bool]
) -> Completion:
    messages = request.conversation
    options = {**vars(settings), **_FOR_A_CLIENT, "max_steps": settings.max_steps + len(messages.steps)}
    del options["prices"]
    agent = _agent(model, template, request.tools, repr(request.tools), messages.instructions, **options)
    steps = [replace(step, usage=Usage()) for step in messages.steps]  # earlier requests have reported theirs
    context = {"history": messages.history, "steps": steps, "must_act": request.must_act}
    for event in agent.stream(messages.question, cancelled=client_gone, **context):
        if isinstance(event, End):
            return _completion(event.result, request)
    raise ClientGone


@lru_cache(maxsize=32)
def _agent(
    model: Model, template: Template | None, tools: tuple[Tool, ...], spelling: str, instructions: str, **settings: Any
) -> Agent:
    """Clients send the same tools again and again, and rendering them with the examples is most of a request's work.

    `spelling` tells apart schemas that Python holds equal, such as one with true and one with 1.
    """
    return Agent(model, tools, template=template, instructions=instructions, **settings)


def _completion(result: Result, request: ChatRequest) -> Completion:
    if result.pending:
        return Completion("tool_calls", result.usage, calls=tuple(_call(c.tool, c.input) for c in result.pending.calls))
    answer = "" if request.must_act else result.answer or ""
    end = min((answer.index(word) for word in request.stop if word in answer), default=None)
    if result.status in ("answered", "unfounded_answer"):
        return Completion("stop", result.usage, answer[:end])
    if result.status == "max_tokens" and (answer or "max_tokens" in request.settings):
        return Completion("length" if end is None else "stop", result.usage, answer[:end])
    if result.status in ("run_timeout", "step_timeout"):
        raise DeadlinePassed(STATUSES[result.status])
    if result.status in ("max_steps", "repeated_call"):
        raise _unfit(_last_mistake(result))
    raise ApiError(502, result.status, STATUSES[result.status])


def _call(tool: str, arguments: object) -> Call:
    try:
        return Call(tool, json.dumps(arguments, ensure_ascii=False, allow_nan=False))
    except ValueError:
        raise _unfit(f"{tool}: a number is not finite") from None


def _last_mistake(result: Result) -> str:
    """A call with good arguments would have ended the run."""
    step = next((step for step in reversed(result.steps) if step.kind == "bad_arguments"), result.steps[-1])
    return f"{step.tool}: {ArgumentError(step.outcome.problems if step.outcome else ())}"


def _unfit(mistake: str) -> ApiError:
    return ApiError(502, "invalid_tool_arguments", f"The model gave no arguments that fit the schema ({mistake:.500}).")
