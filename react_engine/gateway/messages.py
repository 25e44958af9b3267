"""From a client's messages to instructions, earlier turns, a question and its steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..prompting import Exchange, Step
from ..prompting.defuse import defuse_controls
from .errors import invalid, unsupported
from .fields import Fields, load_json

MAX_CALLS = 128  # in one message

_GO_ON = "Continue."  # the question, where the messages end without one


@dataclass(frozen=True)
class Messages:
    instructions: str
    history: tuple[Exchange, ...]
    question: str
    steps: tuple[Step, ...]  # the calls already made for the question


def read_conversation(messages: list[Fields]) -> Messages:
    rules: list[str] = []
    turns = [_Turn()]
    unread = iter(messages)
    for message in unread:
        role, text, turn = message.required("role", str), _text(message), turns[-1]
        if role in ("system", "developer"):
            rules.append(text)
        elif role == "user":
            if turn.steps or turn.said:
                turns.append(_Turn())
            turns[-1].asked.append(text)
        elif role == "assistant":
            turn.said += [text] if text.strip() else []
            turn.add_steps(_steps(message, unread))
        elif role == "tool":
            raise invalid(message.path, "is a tool's result, but no call in the assistant message before it awaits one")
        else:
            raise invalid(message.where("role"), "must be system, developer, user, assistant or tool")
    if turns[-1].said:
        turns.append(_Turn())
    instructions = _joined(rules)
    *history, last = (turn.exchange() for turn in turns)
    question = last.question or (_GO_ON if history or last.steps else instructions)
    if not question:
        raise invalid("messages", "must hold a message with some text")
    return Messages(defuse_controls(instructions), tuple(history), question, last.steps)


class _Turn:
    """The user's messages in a row, and all that the assistant did about them."""

    def __init__(self) -> None:
        self.asked: list[str] = []
        self.steps: list[Step] = []
        self.said: list[str] = []  # since the last call

    def add_steps(self, steps: list[Step]) -> None:
        """What the assistant said before a call was no answer, so it becomes the call's thought."""
        for step in steps:
            self.steps.append(replace(step, thought=" ".join(_joined(self.said).split())))
            self.said = []

    def exchange(self) -> Exchange:
        return Exchange(_joined(self.asked), _joined(self.said) or None, tuple(self.steps))


def _steps(message: Fields, unread: Iterator[Fields]) -> list[Step]:
    """The message's calls, with the results that follow it in any order."""
    if message.data.get("function_call"):
        raise unsupported(message.where("function_call"), "use `tool_calls`")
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
        results[index] = _text(result)
    functions = (call.child("function") for call in calls)
    return [Step(each.required("name", str), _arguments(each), results[index]) for index, each in enumerate(functions)]


def _arguments(function: Fields) -> Any:
    if isinstance(given := function.data.get("arguments"), dict):
        return given
    text = function.optional("arguments", str) or "{}"
    try:
        return load_json(text)
    except ValueError:
        return text  # another model's broken call is still a part of the history


def _text(message: Fields) -> str:
    content = message.data.get("content")
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise invalid(message.where("content"), "must be a string or an array of parts")
    return "\n".join(map(_part_text, message.children("content")))


def _part_text(part: Fields) -> str:
    kind = part.required("type", str)
    if kind not in ("text", "refusal"):
        raise unsupported(part.path, f"the model reads only text, not {kind!r:.40}")
    return str(part.required(kind, str))


def _joined(texts: list[str]) -> str:
    return "\n\n".join(text for text in texts if text.strip())
