"""A request without tools or a format: plain chat, with nothing of ReAct in the prompt."""

import json
import re
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import lru_cache

from ..agent import Completed, End, Event, Prompted, Result, Settings, Text, Withdrawn, complete
from ..models import Model, Request
from ..parser import Finish
from ..prompting import Exchange, Prompt, Turn, estimate_tokens
from ..prompting.escaping import escape_controls
from .conversation import Conversation
from .schemas import ApiRequest

_SPEAKERS = {"user": "User:", "tool": "Tool:", "assistant": "Assistant:"}
_SPEAKER_AT_LINE_START = re.compile(r"^[ \t]*(?:user|tool|assistant)(?=:)", re.IGNORECASE | re.MULTILINE)


def chat_events(
    model: Model, chat: Conversation, request: ApiRequest, settings: Settings, cancelled: Callable[[], bool]
) -> Generator[Event, None, None]:
    """Yield the events of a run that is one call of the model."""
    prompt, stop = _prompt(chat, model)
    # No back end says which stop word it met, so for an API that does, we look for them ourselves.
    words = tuple(filter(None, request.stop))
    ours, stop = (words, stop) if request.names_stop_word else ((), words + stop)
    yield Prompted(1, model.name, Request(prompt, settings.max_tokens, settings.sampling, stop))
    text, started = "", time.monotonic()
    with closing(complete(model, prompt, settings, stop, cancelled)) as events:
        for event in events:
            if isinstance(event, Text):
                text += event.text
                if any(word in text[-len(word + event.text) :] for word in ours):
                    usage = settings.usage(model.name, prompt.size, estimate_tokens(text), estimated=True)
                    event = End(Result("answered", text, (), usage, time.monotonic() - started, model.name))
            elif isinstance(event, Withdrawn):
                text = ""
            if isinstance(event, End):
                yield Completed(text, "", Finish(text), event.result.usage, event.result.seconds)
            yield event


@lru_cache(maxsize=1)
def _has_chat_format(model: Model) -> bool:
    """Whether the back end marks who speaks. For a base model, it sets one turn under the other."""
    described = model.identity().get("chat_format")
    name = described[0] if isinstance(described, list) else described
    return name != "plain" or not model.abilities().continues


def _prompt(conversation: Conversation, model: Model) -> tuple[Prompt, tuple[str, ...]]:
    """Return the prompt and its stop words. For a base model, each turn starts with its speaker."""
    exchanges = (*conversation.history, Exchange(conversation.question, steps=conversation.steps))
    turns = tuple(turn for exchange in exchanges for turn in _turns(exchange))
    prompt = Prompt(conversation.instructions, turns).edited(escape_controls)
    if _has_chat_format(model):
        return prompt, ()
    prompt = prompt.edited(lambda text: _SPEAKER_AT_LINE_START.sub(r"\g<0>\\", text))
    turns = tuple(Turn(turn.role, f"{_SPEAKERS[turn.role]} {turn.text}") for turn in prompt.turns)
    return Prompt(prompt.instructions, turns, _SPEAKERS["assistant"]), tuple(f"\n{who}" for who in _SPEAKERS.values())


def _turns(exchange: Exchange) -> Iterator[Turn]:
    yield Turn("user", exchange.question)
    for step in exchange.steps:  # Not as the assistant's words, or it would go on to write calls of its own.
        yield Turn("tool", f"{step.tool}({json.dumps(step.input, ensure_ascii=False)}) returned: {step.observation}")
    if exchange.answer is not None:
        yield Turn("assistant", exchange.answer)
