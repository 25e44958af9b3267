"""`POST /v1/responses`, without stored state: reads its request, and writes its reply, whole or as a stream."""

import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from ..prompting import Step
from .errors import ApiError, invalid, unsupported
from .fields import Fields
from .messages import MAX_MESSAGES, Said, read_conversation, said, step, text_of
from .replies import Call, Completion, Json, new_id, server_event
from .request import output_type, read_request

STATELESS = "the gateway stores nothing, so send the whole conversation in `input`"

_UNSUPPORTED = {
    **dict.fromkeys(("previous_response_id", "conversation", "store", "prompt", "context_management"), STATELESS),
    "background": "the gateway stores nothing, so wait for the reply or stream it",
    "top_logprobs": "a reply is not the model's raw text",
}
# A reply repeats these fields of its request. Here are their defaults.
_ECHOED: Json = {
    **dict.fromkeys(("instructions", "max_output_tokens", "metadata", "temperature", "top_p")),
    "tools": [],
    "tool_choice": "auto",
    "parallel_tool_calls": True,
    "text": {"format": {"type": "text"}},
}


class ResponsesApi:
    """One request, and the ways to write its reply."""

    def __init__(self, body: Fields, model: str) -> None:
        body.refuse(_UNSUPPORTED)
        if body.optional("truncation", str) == "auto":
            raise unsupported("truncation", "nothing that a client sends is left out")
        if "message.output_text.logprobs" in (body.optional("include", list) or ()):
            raise unsupported("include", f"there are no logprobs, since {_UNSUPPORTED['top_logprobs']}")
        wanted = body.child("text").child("format")
        conversation = read_conversation(_items(body), "input")
        self.request = read_request(body, conversation, output_type(wanted, wanted), caps=("max_output_tokens",))
        self._message_id, self._numbers = new_id("msg_"), count()
        self._response: Json = {
            **{name: default if body.data.get(name) is None else body.data[name] for name, default in _ECHOED.items()},
            "id": new_id("resp_"),
            "object": "response",
            "created_at": int(time.time()),
            "model": model,
            "status": "in_progress",
            "output": [],
            "error": None,
            "incomplete_details": None,
            "store": False,
        }

    def whole(self, completion: Completion, streamed: str = "") -> Json:
        text, usage, cut = streamed + completion.text, completion.usage, completion.finish == "length"
        status = "incomplete" if cut else "completed"
        message = [self._message(status, [_text_part(text)])] if text or not completion.calls else []
        return self._response | {
            "status": status,
            "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
            "output": [*message, *map(_function_call, completion.calls)],
            "usage": {
                "input_tokens": usage.prompt_tokens,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": usage.completion_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage.total_tokens,
            },
        }

    def events(self, parts: Iterable[str | Completion]) -> Iterator[bytes]:
        event, pieces = self._event, []
        in_text = {"item_id": self._message_id, "output_index": 0, "content_index": 0}
        yield event("created", response=self._response)
        yield event("in_progress", response=self._response)
        for number, part in enumerate(parts):
            if number == 0 and (isinstance(part, str) or not part.calls):
                yield event("output_item.added", output_index=0, item=self._message("in_progress", []))
                yield event("content_part.added", **in_text, part=_text_part(""))
            if text := part if isinstance(part, str) else part.text:
                yield event("output_text.delta", **in_text, delta=text, logprobs=[])
            pieces += [part] if isinstance(part, str) else []
        assert isinstance(part, Completion)
        response = self.whole(part, "".join(pieces))
        for index, item in enumerate(response["output"]):
            if item["type"] == "message":
                yield event("output_text.done", **in_text, text=item["content"][0]["text"], logprobs=[])
                yield event("content_part.done", **in_text, part=item["content"][0])
            else:
                in_call, empty = {"item_id": item["id"], "output_index": index}, {"arguments": ""}
                yield event("output_item.added", output_index=index, item=item | empty | {"status": "in_progress"})
                yield event("function_call_arguments.delta", **in_call, delta=item["arguments"])
                yield event("function_call_arguments.done", **in_call, name=item["name"], arguments=item["arguments"])
            yield event("output_item.done", output_index=index, item=item)
        yield event(response["status"], response=response)

    def failure(self, error: ApiError) -> bytes:
        """The end of a stream that broke off. OpenAI's client raises only if the event has an `error` object."""
        details = error.to_dict()
        data = {**details["error"], **details, "type": "error", "sequence_number": next(self._numbers)}
        failed = self._response | {"status": "failed", "error": {"code": "server_error", "message": str(error)}}
        return server_event(data, "error") + self._event("failed", response=failed)

    def _event(self, name: str, /, **fields: Any) -> bytes:
        kind = f"response.{name}"
        return server_event({"type": kind, "sequence_number": next(self._numbers), **fields}, kind)

    def _message(self, status: str, content: list[Json]) -> Json:
        return {"id": self._message_id, "type": "message", "role": "assistant", "status": status, "content": content}


def _items(body: Fields) -> Iterator[Said | Step]:
    yield Said("system", body.optional("instructions", str) or "")
    if isinstance(question := body.data.get("input"), str):
        yield Said("user", question)
        return
    items = body.children("input", MAX_MESSAGES)
    results: dict[str, deque[Fields]] = defaultdict(deque)  # some models give each of their calls the same id
    for item in items:
        if item.data.get("type") == "function_call_output":
            results[item.required("call_id", str)].append(item)
    for item in items:
        kind = item.optional("type", str) or ("item_reference" if item.data.keys() == {"id"} else "message")
        if kind == "message":
            yield said(item)
        elif kind == "function_call":
            if not (waiting := results[item.required("call_id", str)]):
                raise invalid(item.path, "is a call that has no function_call_output")
            yield step(item, text_of(waiting.popleft(), "output"))
        elif kind not in ("function_call_output", "reasoning"):  # another model's reasoning means nothing to ours
            raise unsupported(item.path, f"send messages, function calls and their outputs, not {kind!r:.40}")
    if unclaimed := [item for waiting in results.values() for item in waiting]:
        raise invalid(unclaimed[0].where("call_id"), f"names no call: {STATELESS}")


def _text_part(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}


def _function_call(call: Call) -> Json:
    return {**vars(call), "id": f"fc_{call.id}", "call_id": call.id, "type": "function_call", "status": "completed"}
