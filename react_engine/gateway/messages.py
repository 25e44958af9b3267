"""From a client's messages to instructions, earlier turns, a question and its steps."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..prompting import Exchange, Step
from ..prompting.defuse import defuse_controls
from .errors import invalid, unsupported
from .fields import Fields, load_json

MAX_MESSAGES = 2048

_GO_ON = "Continue."  # the question, where the messages end without one
_TEXT_FIELDS = {"text": "text", "input_text": "text", "output_text": "text", "refusal": "refusal"}  # by a part's type


class Said(NamedTuple):
    role: str
    text: str


@dataclass(frozen=True)
class Messages:
    instructions: str
    history: tuple[Exchange, ...]
    question: str
    steps: tuple[Step, ...]  # the calls already made for the question


@dataclass
class _Turn:
    """The user's messages in a row, and all that the assistant did about them."""

    asked: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    said: list[str] = field(default_factory=list)  # since the last call


def read_conversation(items: Iterable[Said | Step], param: str) -> Messages:
    """`param` is the request's field that holds the items."""
    rules: list[str] = []
    turns = [_Turn()]
    for item in items:
        turn = turns[-1]
        if isinstance(item, Step):  # What the assistant said before a call was no answer, so it is the call's thought.
            turn.steps.append(replace(item, thought=" ".join(_joined(turn.said).split())) if turn.said else item)
            turn.said = []
        elif item.role == "user":
            if turn.steps or turn.said:
                turns.append(_Turn())
            turns[-1].asked.append(item.text)
        elif item.text.strip():
            (turn.said if item.role == "assistant" else rules).append(item.text)
    if turns[-1].said:
        turns.append(_Turn())
    instructions = _joined(rules)
    *history, last = (Exchange(_joined(turn.asked), _joined(turn.said) or None, tuple(turn.steps)) for turn in turns)
    question = last.question or (_GO_ON if history or last.steps else instructions)
    if not question:
        raise invalid(param, "must hold a message with some text")
    return Messages(defuse_controls(instructions), tuple(history), question, last.steps)


def said(message: Fields) -> Said:
    if (role := message.required("role", str)) not in ("system", "developer", "user", "assistant"):
        raise invalid(message.where("role"), "must be system, developer, user or assistant")
    return Said(role, text_of(message, "content"))


def step(call: Fields, result: str) -> Step:
    return Step(call.required("name", str), _arguments(call), result)


def text_of(holder: Fields, name: str) -> str:
    """The text in a field that is a string, or an array of parts."""
    content = holder.data.get(name)
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise invalid(holder.where(name), "must be a string or an array of parts")
    return "\n".join(map(_part_text, holder.children(name)))


def _part_text(part: Fields) -> str:
    if (kind := part.required("type", str)) not in _TEXT_FIELDS:
        raise unsupported(part.path, f"the model reads only text, not {kind!r:.40}")
    return str(part.required(_TEXT_FIELDS[kind], str))


def _arguments(call: Fields) -> Any:
    if isinstance(given := call.data.get("arguments"), dict):
        return given
    text = call.optional("arguments", str) or "{}"
    try:
        return load_json(text)
    except ValueError:
        return text  # another model's broken call is still a part of the history


def _joined(texts: list[str]) -> str:
    return "\n\n".join(text for text in texts if text.strip())
