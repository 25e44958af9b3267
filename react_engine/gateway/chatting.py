"""A request without tools: plain chat, with nothing of ReAct in the prompt."""

import json
import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing

from ..agent import Settings, Usage
from ..models import Chunk, Model, Request, Retry, Sampling
from ..prompting import Exchange, Prompt, Turn, estimate_tokens
from ..prompting.defuse import defuse_controls
from .errors import ApiError
from .messages import Conversation
from .replies import Completion
from .request import ChatRequest

_SPEAKERS = {"user": "User:", "tool": "Tool:", "assistant": "Assistant:"}
_SPEAKER_AT_LINE_START = re.compile(r"^[ \t]*(?:user|tool|assistant)(?=:)", re.IGNORECASE | re.MULTILINE)


def has_chat_format(model: Model) -> bool:
    """Whether the back end marks who speaks. For a base model, it sets one turn under the other."""
    described = model.identity().get("chat_format")
    name = described[0] if isinstance(described, list) else described
    return name != "plain" or not model.abilities().continues


def chat(model: Model, request: ChatRequest, settings: Settings, *, framed: bool) -> Generator[str, None, Completion]:
    """For a streamed request, the text is yielded as it comes, and is not in the completion."""
    prompt, stop = _prompt(request.conversation), request.stop
    if not framed:
        prompt, stop = _with_speakers(prompt), (*stop, *(f"\n{speaker}" for speaker in _SPEAKERS.values()))
    sampling = Sampling(settings.temperature, settings.top_p, settings.seed)
    deadline = None if settings.run_timeout is None else time.monotonic() + settings.run_timeout
    pieces: list[str] = []
    last = Chunk()
    with closing(model.stream(Request(prompt, settings.max_tokens, sampling, stop, deadline=deadline))) as chunks:
        for chunk in chunks:
            if isinstance(chunk, Retry):
                if request.stream and pieces:
                    raise ApiError(502, "reply_interrupted", f"The model's reply broke off: {chunk.reason}")
                pieces.clear()
                continue
            last = chunk
            if piece := chunk.text if pieces else chunk.text.lstrip():
                pieces.append(piece)
                if request.stream:
                    yield piece
    text = "".join(pieces)
    usage = Usage(last.prompt_tokens or estimate_tokens(prompt.text()), last.completion_tokens or estimate_tokens(text))
    return Completion(last.finish or "stop", usage, "" if request.stream else text)


def _prompt(conversation: Conversation) -> Prompt:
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
