"""Turns a client's messages into instructions, earlier turns, a question and its steps."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..prompting import Exchange, Step, Usage
from ..prompting.escaping import escape_controls
from ..prompting.writer import Writer
from ..tools import Outcome
from .errors import invalid, unsupported
from .schemas import CALLS, RESULTS, ApiRequest, Entry, load_json
from .tools import Toolset

_GO_ON = "Continue."  # the question, where the messages end without one
_TEXTS = ("text", "input_text", "output_text", "refusal")
_ID_FIELDS = {"message": "tool_call_id", "tool_result": "tool_use_id"}  # by a result's type
_NO_USAGE = Usage()  # for a client's steps, since earlier replies have reported theirs

_Item = tuple[str, Entry, str]  # a role, "call" or "tool" for a result; the entry; and its path in the request


class Conversation(NamedTuple):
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


def read_conversation(request: ApiRequest, toolset: Toolset, writer: Writer, house_rules: str) -> Conversation:
    """Group a request's messages into turns. `writer` words the calls that failed or were stopped."""
    items = list(_flatten(request.messages, request.params[0]))
    rules, turns, results = [request.instructions], [_Turn()], _pair_results(items)
    for kind, entry, path in items:
        turn = turns[-1]
        if kind == "call":  # What the assistant said before a call was no answer, but the call's thought.
            name, thought = toolset.name_of(entry.name, entry.namespace), " ".join(_join(turn.said).split())
            outcome = results.get(path) or Outcome("interrupted")
            observation = outcome.text if outcome.kind == "ok" else writer.observed(name, outcome)
            turn.steps.append(Step(name, _input_of(entry, path), observation, thought, outcome, usage=_NO_USAGE))
            turn.said = []
        elif kind == "user":
            if turn.steps or turn.said:
                turns.append(_Turn())
            turns[-1].asked.append(text_of(entry, path))
        elif kind != "tool" and (text := text_of(entry, path)).strip():
            (turn.said if kind == "assistant" else rules).append(text)
    if turns[-1].said:
        turns.append(_Turn())
    *history, last = (Exchange(_join(turn.asked), _join(turn.said) or None, tuple(turn.steps)) for turn in turns)
    if not (question := last.question or (_GO_ON if history or last.steps else _join(rules))):
        raise invalid(request.params[0], "must hold a message with some text")
    instructions = _join([house_rules, escape_controls(_join([*rules, *toolset.notes]))])
    return Conversation(instructions, tuple(history), question, last.steps)


def text_of(entry: Entry, path: str) -> str:
    """Return the text of a message or a result, which is a string or in parts."""
    for index, part in enumerate(entry.parts or ()):
        if part.type not in (*_TEXTS, "tool_use", "tool_result", "left_out"):
            param = f"{path}.{'output' if entry.type.endswith('_output') else 'content'}[{index}]"
            raise unsupported(param, f"the model reads only text, not {part.type!r:.40}")
    return "\n".join(part.text for part in entry.parts if part.type in _TEXTS) if entry.parts else entry.text


def _flatten(entries: list[Entry], param: str) -> Iterator[_Item]:
    """Yield the messages, calls and results in order, from wherever an API keeps them."""
    for index, entry in enumerate(entries):
        path = f"{param}[{index}]"
        if entry.type in CALLS or entry.type in RESULTS:
            yield "call" if entry.type in CALLS else "tool", entry, path
        elif entry.type == "message":
            if entry.function_call:
                raise unsupported(f"{path}.function_call", "use `tool_calls`")
            if not entry.role or (entry.role == "tool" and not entry.id):
                raise invalid(f"{path}.role", "must be system, developer, user, assistant, or tool with a call's id")
            yield from _unpack(entry, path) if entry.parts or entry.tool_calls else [(entry.role, entry, path)]
        elif entry.type not in ("left_out", "additional_tools"):
            raise unsupported(path, f"send messages, calls and their results, not {entry.type!r:.40}")


def _unpack(message: Entry, path: str) -> list[_Item]:
    """Split a message into the results that it holds, its text, and its calls."""
    parts = [(part, f"{path}.content[{at}]") for at, part in enumerate(message.parts or ())]
    results = [("tool", part, where) for part, where in parts if part.type == "tool_result"]
    calls = [("call", part, where) for part, where in parts if part.type == "tool_use"]
    calls += [("call", call, f"{path}.tool_calls[{at}]") for at, call in enumerate(message.tool_calls or ())]
    return results if results and len(results) == len(parts) else [*results, (str(message.role), message, path), *calls]


def _pair_results(items: list[_Item]) -> dict[str, Outcome]:
    """Map each call's path to its result. Some models reuse ids, so a result goes to the latest calls with its id."""
    results = {}
    waiting: dict[str, deque[str]] = {}
    in_a_row: dict[str, deque[str]] = {}
    for kind, entry, path in items:
        if kind == "call":
            waiting[entry.id] = in_a_row.setdefault(entry.id, deque())
            waiting[entry.id].append(path)
            continue
        in_a_row.clear()
        if kind == "tool":
            if not waiting.get(entry.id):
                raise invalid(f"{path}.{_ID_FIELDS.get(entry.type, 'call_id')}", "names no call that awaits a result")
            results[waiting[entry.id].popleft()] = Outcome("error" if entry.is_error else "ok", text_of(entry, path))
    return results


def _input_of(call: Entry, path: str) -> Any:
    if not (call.name and call.id):
        raise invalid(path, "is a call, and needs a name and an id")
    if call.arguments and isinstance(call.arguments, str):
        with suppress(ValueError):  # Another model's broken call is still a part of the history, and stays text.
            return load_json(call.arguments)
    return call.arguments or call.input or {}


def _join(texts: Iterable[str]) -> str:
    return "\n\n".join(text for text in texts if text.strip())
