"""A reply in OpenAI's shapes: whole, or as the events of a stream."""

import json
import secrets
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ..agent import Usage

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str  # JSON


@dataclass(frozen=True)
class Completion:
    finish: Literal["stop", "length", "tool_calls"]
    usage: Usage
    text: str = ""
    calls: tuple[Call, ...] = ()


def whole(completion: Completion, model: str) -> Json:
    message: Json = {"role": "assistant", "content": completion.text}
    if completion.calls:
        message |= {"content": None, "tool_calls": list(map(_tool_call, completion.calls))}
    choice = {"index": 0, "message": message, "finish_reason": completion.finish}
    return {**_envelope("chat.completion", model), "choices": [choice], "usage": _usage(completion.usage)}


def events(parts: Iterable[str | Completion], model: str, *, with_usage: bool) -> Iterator[bytes]:
    envelope = _envelope("chat.completion.chunk", model) | ({"usage": None} if with_usage else {})

    def delta(finish: str | None = None, **fields: Any) -> bytes:
        return event({**envelope, "choices": [{"index": 0, "delta": fields, "finish_reason": finish}]})

    for number, part in enumerate(parts):
        if number == 0:
            yield delta(role="assistant", content=None if isinstance(part, Completion) and part.calls else "")
        if isinstance(part, str):
            yield delta(content=part)
            continue
        if part.text:
            yield delta(content=part.text)
        for index, call in enumerate(part.calls):
            yield delta(tool_calls=[{"index": index, **_tool_call(call)}])
        yield delta(part.finish)
        if with_usage:
            yield event({**envelope, "choices": [], "usage": _usage(part.usage)})
    yield b"data: [DONE]\n\n"


def event(data: Json) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()


def _envelope(kind: str, model: str) -> Json:
    return {"id": f"chatcmpl-{secrets.token_hex(12)}", "object": kind, "created": int(time.time()), "model": model}


def _tool_call(call: Call) -> Json:
    return {"id": f"call_{secrets.token_hex(12)}", "type": "function", "function": vars(call)}


def _usage(usage: Usage) -> Json:
    return {name: getattr(usage, name) for name in ("prompt_tokens", "completion_tokens", "total_tokens")}
