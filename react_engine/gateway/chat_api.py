"""`POST /v1/chat/completions`: reads its request, and writes its reply, whole or as a stream."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from ..agent import Usage
from ..prompting import Step
from .errors import ApiError, invalid, unsupported
from .fields import Fields
from .messages import MAX_MESSAGES, Said, read_conversation, said, step, text_of
from .replies import Call, Completion, Json, new_id, server_event
from .request import output_type, read_request

MAX_CALLS = 128  # in one message

_UNSUPPORTED = {
    "functions": "use `tools`",
    "function_call": "use `tool_choice`",
    "logprobs": "a reply is not the model's raw text",
    "logit_bias": "the back ends take text alone",
    "audio": "the model writes only text",
    "web_search_options": "offer a search in `tools`",
}


class ChatApi:
    """One request, and the ways to write its reply."""

    def __init__(self, body: Fields, model: str) -> None:
        body.refuse(_UNSUPPORTED)
        if body.optional("n", int) not in (None, 1):
            raise unsupported("n", "a reply has one choice, so send a request for each")
        conversation = read_conversation(_items(body.children("messages", MAX_MESSAGES)), "messages")
        wanted = body.child("response_format")
        output = output_type(wanted, wanted.child("json_schema"))
        self.request = read_request(body, conversation, output, caps=("max_tokens", "max_completion_tokens"))
        self._streams_usage = body.child("stream_options").optional("include_usage", bool)
        self._envelope = {"id": new_id("chatcmpl-"), "created": int(time.time()), "model": model}

    def whole(self, completion: Completion) -> Json:
        message: Json = {"role": "assistant", "content": completion.text}
        if completion.calls:
            message |= {"content": None, "tool_calls": list(map(_tool_call, completion.calls))}
        choice = {"index": 0, "message": message, "finish_reason": completion.finish}
        return {**self._envelope, "object": "chat.completion", "choices": [choice], "usage": _usage(completion.usage)}

    def events(self, parts: Iterable[str | Completion]) -> Iterator[bytes]:
        envelope = {**self._envelope, "object": "chat.completion.chunk"}
        envelope |= {"usage": None} if self._streams_usage else {}

        def delta(finish: str | None = None, **fields: Any) -> bytes:
            return server_event({**envelope, "choices": [{"index": 0, "delta": fields, "finish_reason": finish}]})

        for number, part in enumerate(parts):
            if number == 0:
                yield delta(role="assistant", content=None if isinstance(part, Completion) and part.calls else "")
            if text := part if isinstance(part, str) else part.text:
                yield delta(content=text)
        assert isinstance(part, Completion)
        for index, call in enumerate(part.calls):
            yield delta(tool_calls=[{"index": index, **_tool_call(call)}])
        yield delta(part.finish)
        if self._streams_usage:
            yield server_event({**envelope, "choices": [], "usage": _usage(part.usage)})
        yield b"data: [DONE]\n\n"

    def failure(self, error: ApiError) -> bytes:
        """The end of a stream that broke off."""
        return server_event(error.to_dict())


def _items(messages: list[Fields]) -> Iterator[Said | Step]:
    unread = iter(messages)
    for message in unread:
        if message.data.get("role") == "tool":
            raise invalid(message.path, "is a tool's result, but no call in the assistant message before it awaits one")
        yield said(message)
        if message.data["role"] == "assistant":
            yield from _steps(message, unread)


def _steps(message: Fields, unread: Iterator[Fields]) -> list[Step]:
    """The message's calls, with the results that follow it in any order."""
    message.refuse({"function_call": "use `tool_calls`"})
    calls = message.children("tool_calls", MAX_CALLS)
    waiting = {index: call.required("id", str) for index, call in enumerate(calls)}
    results = {}
    while waiting:
        result = next(unread, None)
        if result is None or result.data.get("role") != "tool":
            missing = next(iter(waiting.values()))
            raise invalid(message.path, f"must be followed by a tool message for each call; {missing!r:.80} has none")
        answered = result.required("tool_call_id", str)
        index = next((index for index, call_id in waiting.items() if call_id == answered), None)
        if index is None:
            raise invalid(result.where("tool_call_id"), "names no call that awaits a result")
        del waiting[index]
        results[index] = text_of(result, "content")
    return [step(call.child("function"), results[index]) for index, call in enumerate(calls)]


def _tool_call(call: Call) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def _usage(usage: Usage) -> Json:
    return {name: getattr(usage, name) for name in ("prompt_tokens", "completion_tokens", "total_tokens")}
