"""OpenAI's `POST /v1/chat/completions`."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Literal

from .errors import ApiError
from .schemas import ApiRequest, Json
from .streaming import Call, Completion, Part, server_event


class ChatRequest(ApiRequest):
    params: ClassVar = "messages", "response_format", "json_schema.schema"
    refused: ClassVar = {
        "functions": "use `tools`",
        "function_call": "use `tool_choice`",
        "logprobs": "a reply is not the model's raw text",
        "logit_bias": "the back ends take text alone",
        "audio": "the model writes only text",
        "web_search_options": "offer a search in `tools`",
    }

    stream_options: Json | None = None
    n: Literal[1] = 1  # A reply has one choice.

    def reply(self, completion: Completion) -> Json:
        message: Json = {"role": "assistant", "content": completion.text}
        if completion.calls:
            message |= {"content": None, "tool_calls": list(map(_tool_call, completion.calls))}
        elif completion.refusal:
            message |= {"content": None, "refusal": completion.refusal}
        choices = [{"index": 0, "message": message, "finish_reason": completion.finish}]
        return self._envelope("chat.completion") | {"choices": choices, **_usage(completion), **completion.verdict}

    def events(self, parts: Iterable[Part]) -> Iterator[bytes]:
        with_usage = self.stream_options and self.stream_options.get("include_usage")
        envelope = self._envelope("chat.completion.chunk") | ({"usage": None} if with_usage else {})

        def delta(finish: str | None = None, **fields: Any) -> bytes:
            return server_event(envelope | {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]})

        for number, part in enumerate(parts):
            if number == 0:
                has_no_text = isinstance(part, Completion) and (part.calls or part.refusal)
                yield delta(role="assistant", content=None if has_no_text else "")
            if isinstance(part, str):
                yield delta(content=part)
            elif isinstance(part, ApiError):
                yield server_event(part.to_openai())
            else:
                if part.refusal:
                    yield delta(refusal=part.refusal)
                for index, call in enumerate(part.calls):
                    yield delta(tool_calls=[{"index": index, **_tool_call(call)}])
                envelope |= part.verdict
                yield delta(part.finish)
                if with_usage:
                    yield server_event(envelope | {"choices": [], **_usage(part)})
                yield b"data: [DONE]\n\n"

    def _envelope(self, kind: str) -> Json:
        return {"id": f"chatcmpl-{self.id}", "object": kind, "created": self.created, "model": self.model}


def _tool_call(call: Call) -> Json:
    kind, field = ("custom", "input") if call.tool.takes_text else ("function", "arguments")
    return {"id": call.id, "type": kind, kind: {"name": call.tool.name, field: call.input}}


def _usage(completion: Completion) -> Json:
    usage = completion.result.usage
    return {"usage": {name: getattr(usage, name) for name in ("prompt_tokens", "completion_tokens", "total_tokens")}}
