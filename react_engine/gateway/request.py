"""The body of a chat request, checked."""

from dataclasses import dataclass
from typing import Any

from ..tools import Tool, as_tools
from .errors import ApiError, invalid, unsupported
from .fields import Fields, load_json
from .messages import Messages, read_conversation

MAX_MESSAGES = 2048
MAX_TOOLS = 128
MAX_STOPS = 16
MAX_STOP_CHARS = 200

# To ignore one of these would be to give the client something other than it asked for.
_UNSUPPORTED = {
    "functions": "use `tools`",
    "function_call": "use `tool_choice`",
    "logprobs": "the back ends give text alone",
    "logit_bias": "the back ends take text alone",
    "audio": "the model writes only text",
    "web_search_options": "offer a search in `tools`",
}


@dataclass(frozen=True)
class ChatRequest:
    conversation: Messages
    tools: tuple[Tool, ...]  # those that `tool_choice` leaves
    must_act: bool
    settings: dict[str, Any]  # the fields of the agent's `Settings` that the client set
    stop: tuple[str, ...]
    stream: bool
    stream_usage: bool


def read_request(data: bytes) -> ChatRequest:
    try:
        parsed = load_json(data)
    except ValueError as error:
        raise ApiError(400, "invalid_json", f"The body can't be read as JSON: {error}.") from None
    if not isinstance(parsed, dict):
        raise ApiError(400, "invalid_json", "The body must be a JSON object.")
    body = Fields(parsed)
    _refuse_unsupported(body)
    tools, must_act = _chosen(body, _tools(body))
    return ChatRequest(
        read_conversation(body.children("messages", MAX_MESSAGES)),
        tools,
        must_act,
        _settings(body),
        _stop(body),
        stream=bool(body.optional("stream", bool)),
        stream_usage=bool(body.child("stream_options").optional("include_usage", bool)),
    )


def _refuse_unsupported(body: Fields) -> None:
    for name, advice in _UNSUPPORTED.items():
        if body.data.get(name):
            raise unsupported(name, advice)
    if body.optional("n", int) not in (None, 1):
        raise unsupported("n", "a reply has one choice, so send a request for each")
    if body.child("response_format").data.get("type", "text") != "text":
        raise unsupported("response_format", "for JSON that fits a schema, name a function in `tool_choice`")


def _tools(body: Fields) -> tuple[Tool, ...]:
    try:
        return as_tools(each.data for each in body.children("tools", MAX_TOOLS))
    except ValueError as error:
        raise invalid("tools", f"can't be used: {error}") from None


def _chosen(body: Fields, tools: tuple[Tool, ...]) -> tuple[tuple[Tool, ...], bool]:
    """The tools that the model may call, and whether it must."""
    mode = body.data.get("tool_choice") or "auto"
    if isinstance(mode, dict):
        choice = body.child("tool_choice")
        mode, named = "required", [choice]
        if choice.data.get("type") == "allowed_tools":
            allowed = choice.child("allowed_tools")
            mode, named = allowed.required("mode", str), allowed.children("tools")
        names = {each.child("function").required("name", str) for each in named}
        if unknown := names - {tool.name for tool in tools}:
            raise invalid("tool_choice", f"names {min(unknown)!r:.80}, which is not in `tools`")
        tools = tuple(tool for tool in tools if tool.name in names)
    if mode not in ("none", "auto", "required"):
        raise invalid("tool_choice", "must be none, auto, required or an object that names a function")
    if mode == "required" and not tools:
        raise invalid("tool_choice", "requires a call, but there is no tool")
    return () if mode == "none" else tools, mode == "required"


def _settings(body: Fields) -> dict[str, Any]:
    top_p = body.number("top_p", 0, 1)
    settings = {
        "temperature": body.number("temperature", 0, 2),
        "top_p": 1e-6 if top_p == 0 else top_p,  # OpenAI takes 0 for the likeliest token alone
        "parallel_calls": body.optional("parallel_tool_calls", bool),
        "seed": body.optional("seed", int),
    }
    if abs(settings["seed"] or 0) >= 2**63:
        raise invalid("seed", "must fit in 64 bits")
    for name in ("max_tokens", "max_completion_tokens"):  # the newer name wins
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
