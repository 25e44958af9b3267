"""A request with tools: the agent runs until it answers or makes a call that is the client's to run."""

import json
import sys
from dataclasses import replace
from functools import lru_cache

from ..agent import STATUSES, Agent, Result, Settings
from ..models import DeadlinePassed, Model
from ..parser import Action
from ..prompting import Prompter, Template
from ..tools import ArgumentError, Tool
from .errors import ApiError, TooLong
from .replies import Call, Completion
from .request import ChatRequest


def call_or_answer(model: Model, request: ChatRequest, template: Template, settings: Settings) -> Completion:
    conversation = request.conversation
    settings = replace(settings, max_question_chars=sys.maxsize, max_observation_chars=sys.maxsize)
    agent = Agent(model, request.tools, template=template, instructions=conversation.instructions, **vars(settings))
    steps = [
        step if step.observation.strip() else replace(step, observation=template.block("no_output"))
        for step in conversation.steps
    ]

    def run(*, examples: bool) -> Result:
        agent.prompter = _prompter(template, request.tools, repr(request.tools), agent.instructions, examples)
        return agent.run(conversation.question, history=conversation.history, steps=steps, must_act=request.must_act)

    try:
        result = run(examples=True)
    except TooLong:  # The examples are the one part of the prompt that is ours to give up.
        result = run(examples=False)
    return _completion(result, request)


@lru_cache(maxsize=32)
def _prompter(
    template: Template, tools: tuple[Tool, ...], spelling: str, instructions: str, examples: bool
) -> Prompter:
    """Clients send the same tools again and again, and rendering them with the examples is most of a request's work.

    `spelling` tells apart schemas that Python holds equal, such as one with true and one with 1.
    """
    return Prompter(template, tools, instructions, None if examples else ())


def _completion(result: Result, request: ChatRequest) -> Completion:
    if result.pending:
        return Completion("tool_calls", result.usage, call=_call(result.pending))
    answer = "" if request.must_act else result.answer or ""
    end = min((answer.index(word) for word in request.stop if word in answer), default=None)
    if result.success:
        return Completion("stop", result.usage, answer[:end])
    if result.status == "max_tokens" and (answer or "max_tokens" in request.settings):
        return Completion("length" if end is None else "stop", result.usage, answer[:end])
    if result.status in ("run_timeout", "step_timeout"):
        raise DeadlinePassed(STATUSES[result.status])
    if result.status in ("max_steps", "repeated_call"):
        raise _unfit(_last_mistake(result))
    raise ApiError(502, result.status, STATUSES[result.status])


def _call(action: Action) -> Call:
    try:
        return Call(action.tool, json.dumps(action.input, ensure_ascii=False, allow_nan=False))
    except ValueError:
        raise _unfit(f"{action.tool}: a number is not finite") from None


def _last_mistake(result: Result) -> str:
    """Each step that the agent ran was a call with bad arguments, since a good one ends the run."""
    step = result.steps[-1]
    return f"{step.tool}: {ArgumentError(step.outcome.problems if step.outcome else ())}"


def _unfit(mistake: str) -> ApiError:
    return ApiError(502, "invalid_tool_arguments", f"The model gave no arguments that fit the schema ({mistake:.500}).")
