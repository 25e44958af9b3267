"""OpenAI's `POST /v1/responses`, without stored state."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, ClassVar

from .errors import ApiError, unsupported
from .schemas import ApiRequest, Json
from .streaming import Call, Completion, Part, named_event

STATELESS = "the gateway stores nothing, so send the whole conversation in `input`"

# A reply repeats these fields of its request. Here are their defaults.
_ECHOED: Json = dict.fromkeys(("instructions", "max_output_tokens", "metadata", "temperature", "top_p"))
_ECHOED |= {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True, "text": {"format": {"type": "text"}}}


class ResponsesRequest(ApiRequest):
    params: ClassVar = "input", "text.format", "schema"
    refused: ClassVar = {
        **dict.fromkeys(("previous_response_id", "conversation", "store", "prompt", "context_management"), STATELESS),
        "background": "the gateway stores nothing, so wait for the reply or stream it",
        "top_logprobs": "a reply is not the model's raw text",
    }

    echoed: Json

    @classmethod
    def normalize(cls, data: Json) -> Json:
        if data.get("truncation") == "auto":
            raise unsupported("truncation", "nothing that a client sends is left out")
        if "message.output_text.logprobs" in str(data.get("include")):
            raise unsupported("include", f"there are no logprobs, since {cls.refused['top_logprobs']}")
        if isinstance(data.get("input"), str):
            data["input"] = [{"role": "user", "content": data["input"]}]
        data["echoed"] = {name: data.get(name, default) for name, default in _ECHOED.items()}
        return super().normalize(data)

    def reply(self, completion: Completion) -> Json:
        usage, cut = completion.result.usage, completion.finish == "length"
        status, content = "incomplete" if cut else "completed", _content(completion.text, completion.refusal)
        message = [self._message(status, [content])] if completion.text or not completion.calls else []
        return self._response(status) | {
            **completion.verdict,
            "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
            "output": [*message, *map(_call_item, completion.calls)],
            "usage": {
                "input_tokens": usage.prompt_tokens,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": usage.completion_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage.total_tokens,
            },
        }

    def events(self, parts: Iterable[Part]) -> Iterator[bytes]:
        numbers, in_message = count(), {"item_id": f"msg_{self.id}", "output_index": 0, "content_index": 0}

        def event(step: str, /, **fields: Any) -> bytes:
            name = step if step == "error" else f"response.{step}"
            return named_event(name, **fields, sequence_number=next(numbers))

        yield from (event(step, response=self._response("in_progress")) for step in ("created", "in_progress"))
        for number, part in enumerate(parts):
            if isinstance(part, ApiError):  # OpenAI's client raises only if the event has an `error` object.
                yield event("error", **part.to_openai()["error"], **part.to_openai())
                error = {"code": "server_error", "message": str(part)}
                yield event("failed", response=self._response("failed") | {"error": error})
                return
            if number == 0 and (isinstance(part, str) or not part.calls):
                empty = {"type": "refusal", "refusal": ""} if getattr(part, "refusal", "") else _content("")
                yield event("output_item.added", output_index=0, item=self._message("in_progress", []))
                yield event("content_part.added", **in_message, part=empty)
            if isinstance(part, str):
                yield event("output_text.delta", **in_message, delta=part, logprobs=[])
            elif part.refusal:
                yield event("refusal.delta", **in_message, delta=part.refusal)
        assert isinstance(part, Completion)
        response = self.reply(part)
        for index, item in enumerate(response["output"]):
            if content := item.get("content"):
                yield event(f"{content[0]['type']}.done", **in_message, **content[0])
                yield event("content_part.done", **in_message, part=content[0])
            else:
                field = "input" if "input" in item else "arguments"
                in_call = {"item_id": item["id"], "output_index": index}
                yield event("output_item.added", output_index=index, item=item | {field: "", "status": "in_progress"})
                yield event(f"{item['type']}_{field}.delta", **in_call, delta=item[field])
                yield event(f"{item['type']}_{field}.done", **in_call, name=item["name"], **{field: item[field]})
            yield event("output_item.done", output_index=index, item=item)
        yield event(response["status"], response=response)

    def _response(self, status: str) -> Json:
        identity = {"id": f"resp_{self.id}", "object": "response", "created_at": self.created, "model": self.model}
        empty: Json = {"output": [], "error": None, "incomplete_details": None, "store": False}
        return {**self.echoed, **identity, **empty, "status": status}

    def _message(self, status: str, content: list[Json]) -> Json:
        return {"id": f"msg_{self.id}", "type": "message", "role": "assistant", "status": status, "content": content}


def _content(text: str, refusal: str = "") -> Json:
    output_text = {"type": "output_text", "text": text, "annotations": [], "logprobs": []}
    return {"type": "refusal", "refusal": refusal} if refusal else output_text


def _call_item(call: Call) -> Json:
    kind, field = ("custom_tool_call", "input") if call.tool.takes_text else ("function_call", "arguments")
    names = call.tool.model_dump(include={"name", "namespace"}, exclude_defaults=True)
    return {"type": kind, "id": f"fc_{call.id}", "call_id": call.id, **names, field: call.input, "status": "completed"}
