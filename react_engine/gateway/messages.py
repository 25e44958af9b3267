"""Anthropic's `POST /v1/messages`."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from .conversation import text_of
from .errors import ApiError
from .schemas import ApiRequest, Entry, Json
from .streaming import Call, Completion, Part, named_event

_STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}
_ENDING = ("stop_reason", "stop_sequence", "stop_details")
# Claude Code starts its instructions with this line. It differs in each request, which would defeat a prompt cache.
_BILLING_LINE = re.compile(r"\Ax-anthropic-billing-header:.*\n?")


class MessagesRequest(ApiRequest):
    params: ClassVar = "messages", "output_config.format", "schema"
    names_stop_word: ClassVar = True

    system: Entry

    @classmethod
    def normalize(cls, data: Json) -> Json:
        return super().normalize(data | {"system": {"content": data.get("system")}})

    def model_post_init(self, context: Any) -> None:
        self.instructions = _BILLING_LINE.sub("", text_of(self.system, "system"))

    def reply(self, completion: Completion) -> Json:
        usage, refusal = completion.result.usage, completion.refusal
        reason = "refusal" if refusal else "stop_sequence" if completion.stop_word else _STOP_REASONS[completion.finish]
        text = [{"type": "text", "text": completion.text}] if completion.text else []
        return self._empty_message() | {
            **completion.verdict,
            "content": [*text, *map(_tool_use, completion.calls)],
            "stop_reason": reason,
            "stop_sequence": completion.stop_word,
            "stop_details": {"type": "refusal", "category": None, "explanation": refusal} if refusal else None,
            "usage": {"input_tokens": usage.prompt_tokens, "output_tokens": usage.completion_tokens},
        }

    def events(self, parts: Iterable[Part]) -> Iterator[bytes]:
        yield named_event("message_start", message=self._empty_message())
        for number, part in enumerate(parts):
            if isinstance(part, str):
                if number == 0:
                    yield named_event("content_block_start", index=0, content_block={"type": "text", "text": ""})
                yield named_event("content_block_delta", index=0, delta={"type": "text_delta", "text": part})
            elif isinstance(part, ApiError):
                yield named_event("error", **part.to_anthropic())
            else:
                yield from _last_events(self.reply(part))

    def _empty_message(self) -> Json:
        identity = {"id": f"msg_{self.id}", "type": "message", "role": "assistant", "model": self.model}
        return {**identity, **dict.fromkeys(_ENDING), "content": [], "usage": {"input_tokens": 0, "output_tokens": 0}}


def _tool_use(call: Call) -> Json:
    given = {"input": call.input} if call.tool.takes_text else json.loads(call.input)
    return {"type": "tool_use", "id": call.id, "name": call.tool.name, "input": given}


def _last_events(message: Json) -> Iterator[bytes]:
    for index, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            yield named_event("content_block_start", index=index, content_block=block | {"input": {}})
            yield named_event("content_block_delta", index=index, delta=delta)
        yield named_event("content_block_stop", index=index)
    ending = {name: message[name] for name in _ENDING}
    yield named_event("message_delta", delta=ending, usage=message["usage"], react_engine=message["react_engine"])
    yield named_event("message_stop")
