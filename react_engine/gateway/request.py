"""What both APIs ask for, checked."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..tools import OutputType, Tool, as_tools
from .errors import invalid, unsupported
from .fields import Fields
from .messages import Messages

MAX_TOOLS = 256
MAX_STOPS = 16
MAX_STOP_CHARS = 200


@dataclass(frozen=True)
class ChatRequest:
    conversation: Messages
    tools: tuple[Tool, ...]  # those that `tool_choice` leaves
    must_act: bool
    output: OutputType | None
    settings: dict[str, Any]  # the fields of the agent's `Settings` that the client set
    stop: tuple[str, ...]
    stream: bool


def read_request(body: Fields, conversation: Messages, output: OutputType | None, caps: tuple[str, ...]) -> ChatRequest:
    """`caps` are the fields that can limit the reply's tokens. The last that is set wins."""
    tools, must_act = _chosen(body, _tools(body))
    stream = bool(body.optional("stream", bool))
    return ChatRequest(conversation, tools, must_act, output, _settings(body, caps), _stop(body), stream)


def output_type(wanted: Fields, details: Fields) -> OutputType | None:
    """What a format such as `response_format` asks for. `details` is the object that holds its schema."""
    kind = wanted.optional("type", str) or "text"
    if kind == "text":
        return None
    if kind not in ("json_object", "json_schema"):
        raise unsupported(wanted.where("type"), f"the formats are text, json_object and json_schema, not {kind!r:.40}")
    schema = details.required("schema", dict) if kind == "json_schema" else {"type": "object"}
    if schema and (description := details.optional("description", str)):
        schema = {"description": description, **schema}
    try:
        return OutputType(schema)
    except ValueError as error:
        raise invalid(details.where("schema"), f"is refused, since {error}") from None


def _tools(body: Fields) -> tuple[Tool, ...]:
    definitions = body.children("tools", MAX_TOOLS)
    for each in definitions:
        _only_a_function(each)
    try:
        return _defined_by(json.dumps([each.data for each in definitions]))
    except ValueError as error:
        raise invalid("tools", f"can't be used: {error}") from None


@lru_cache(maxsize=32)  # Clients send the same tools with each request.
def _defined_by(definitions: str) -> tuple[Tool, ...]:
    return as_tools(json.loads(definitions))


def _only_a_function(tool: Fields) -> None:
    if (kind := tool.data.get("type", "function")) != "function":
        raise unsupported(tool.path, f"a tool must be a function that the client runs, not {kind!r:.40}")


def _chosen(body: Fields, tools: tuple[Tool, ...]) -> tuple[tuple[Tool, ...], bool]:
    """The tools that the model may call, and whether it must."""
    mode = body.data.get("tool_choice") or "auto"
    if isinstance(mode, dict):
        choice = body.child("tool_choice")
        mode, named = "required", [choice]
        if choice.data.get("type") == "allowed_tools":
            allowed = _details(choice, "allowed_tools")
            mode, named = allowed.required("mode", str), allowed.children("tools")
        for each in named:
            _only_a_function(each)
        names = {_details(each, "function").required("name", str) for each in named}
        if unknown := names - {tool.name for tool in tools}:
            raise invalid("tool_choice", f"names {min(unknown)!r:.80}, which is not in `tools`")
        tools = tuple(tool for tool in tools if tool.name in names)
    if mode not in ("none", "auto", "required"):
        raise invalid("tool_choice", "must be none, auto, required or an object that names a function")
    if mode == "required" and not tools:
        raise invalid("tool_choice", "requires a call, but there is no tool")
    return () if mode == "none" else tools, mode == "required"


def _details(choice: Fields, kind: str) -> Fields:
    """The chat API nests an object's fields under the name of its type. The Responses API does not."""
    return choice.child(kind) if kind in choice.data else choice


def _settings(body: Fields, caps: tuple[str, ...]) -> dict[str, Any]:
    top_p = body.number("top_p", 0, 1)
    settings = {
        "temperature": body.number("temperature", 0, 2),
        "top_p": 1e-6 if top_p == 0 else top_p,  # OpenAI takes 0 for the likeliest token alone
        "parallel_calls": body.optional("parallel_tool_calls", bool),
        "seed": body.optional("seed", int),
    }
    if abs(settings["seed"] or 0) >= 2**63:
        raise invalid("seed", "must fit in 64 bits")
    for name in caps:
        if (cap := body.optional(name, int)) is not None:
            if cap < 1:
                raise invalid(name, "must be at least 1")
            settings["max_tokens"] = cap
    return {name: value for name, value in settings.items() if value is not None}


def _stop(body: Fields) -> tuple[str, ...]:
    given = body.data.get("stop")
    words = [] if given is None else given if isinstance(given, list) else [given]
    if len(words) > MAX_STOPS or not all(isinstance(word, str) and len(word) <= MAX_STOP_CHARS for word in words):
        raise invalid("stop", f"must be a string or up to {MAX_STOPS} strings, of {MAX_STOP_CHARS} characters at most")
    return tuple(filter(None, words))
