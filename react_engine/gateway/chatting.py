"""A request without tools or a format: plain chat, with nothing of ReAct in the prompt."""

import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing

from ..agent import End, Settings, complete
from ..models import Model
from ..prompting import Exchange, Prompt, Turn
from ..prompting.defuse import defuse_controls
from .errors import ClientGone
from .messages import Messages
from .outlet import Outlet
from .replies import Completion
from .request import ChatRequest

_SPEAKERS = {"user": "User:", "tool": "Tool:", "assistant": "Assistant:"}
_SPEAKER_AT_LINE_START = re.compile(r"^[ \t]*(?:user|tool|assistant)(?=:)", re.IGNORECASE | re.MULTILINE)


def has_chat_format(model: Model) -> bool:
    """Whether the back end marks who speaks. For a base model, it sets one turn under the other."""
    described = model.identity().get("chat_format")
    name = described[0] if isinstance(described, list) else described
    return name != "plain" or not model.abilities().continues


def chat(
    model: Model, request: ChatRequest, settings: Settings, client_gone: Callable[[], bool], *, framed: bool
) -> Generator[str, None, Completion]:
    """For a streamed request, yields the text as it comes."""
    prompt, stop = _prompt(request.conversation), request.stop
    if not framed:
        prompt, stop = _with_speakers(prompt), (*stop, *(f"\n{speaker}" for speaker in _SPEAKERS.values()))
    outlet = Outlet(early=request.stream)
    with closing(complete(model, prompt, settings, stop, client_gone)) as events:
        for event in events:
            if isinstance(event, End):
                result = event.result
                return Completion(
                    "stop" if result.success else "length", result.usage, outlet.rest(result.answer or "")
                )
            yield from outlet.take(event)
    raise ClientGone


def _prompt(conversation: Messages) -> Prompt:
    exchanges = (*conversation.history, Exchange(conversation.question, steps=conversation.steps))
    turns = tuple(turn for exchange in exchanges for turn in _turns(exchange))
    return Prompt(conversation.instructions, turns).edited(defuse_controls)


def _turns(exchange: Exchange) -> Iterator[Turn]:
    yield Turn("user", exchange.question)
    for step in exchange.steps:  # Not as the assistant's words, or it would go on to write calls of its own.
        yield Turn("tool", f"{step.tool}({json.dumps(step.input, ensure_ascii=False)}) returned: {step.observation}")
    if exchange.answer is not None:
        yield Turn("assistant", exchange.answer)


def _with_speakers(prompt: Prompt) -> Prompt:
    prompt = prompt.edited(lambda text: _SPEAKER_AT_LINE_START.sub(r"\g<0>\\", text))
    turns = tuple(Turn(turn.role, f"{_SPEAKERS[turn.role]} {turn.text}") for turn in prompt.turns)
    return Prompt(prompt.instructions, turns, _SPEAKERS["assistant"])
