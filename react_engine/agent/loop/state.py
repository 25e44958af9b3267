"""All that a run knows, and its stored form."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...parser import Action
from ...prompting import Exchange, Step, Usage
from ...prompting.records import checked
from ...tools import Tool

STATE_VERSION = 1
_FORMAT = "react-engine state"


@dataclass
class State:
    question: str
    history: tuple[Exchange, ...] = ()
    notes: str = ""  # shown before the question
    must_act: bool = False
    steps: list[Step] = field(default_factory=list)
    discarded: list[Step] = field(default_factory=list)
    waiting: list[Action] = field(default_factory=list)  # calls of the last reply that have not been made
    paused_for: str | None = None  # the status with which the run handed the first of them to its caller
    call_probability: float = 1.0  # the least of any part of any call
    guessed: bool = False  # a call was held back for a value from nowhere
    looks: int = 0  # answers that gave way to a further call
    model: str = ""  # the name of the one in use
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0  # without the time spent waiting for the caller
    chat: dict[str, str | None] | None = None  # the `id` and `file` of the conversation that this is a turn of

    def to_dict(self, tools: Mapping[str, Tool]) -> dict[str, Any]:
        data = {
            "format": _FORMAT,
            "version": STATE_VERSION,
            "tools": _signatures(tools),
            **vars(self),
            "history": [turn.to_dict() for turn in self.history],
            "steps": [step.to_dict() for step in self.steps],
            "discarded": [step.to_dict() for step in self.discarded],
            "waiting": [{"tool": call.tool, "input": call.input, "thought": call.thought} for call in self.waiting],
            "usage": self.usage.to_dict(),
        }
        copy: dict[str, Any] = json.loads(json.dumps(data, default=str))
        return copy

    @classmethod
    def from_dict(cls, data: object, tools: Mapping[str, Tool]) -> "State":
        """The state of a paused run. Raises ValueError, with the cause, if these tools can't go on with it."""
        if not isinstance(data, dict) or data.get("format") != _FORMAT:
            raise ValueError("This is not the state of a paused run: pass `result.state`, as a dict.")
        if data.get("version") != STATE_VERSION:
            raise ValueError(f"State version {data.get('version')!r:.20} needs a newer react-engine.")
        try:
            _check_same_tools(data["tools"], _signatures(tools))
            state = cls(
                checked(data["question"], str),
                tuple(map(Exchange.from_dict, data["history"])),
                checked(data["notes"], str),
                checked(data["must_act"], bool),
                list(map(Step.from_dict, data["steps"])),
                list(map(Step.from_dict, data["discarded"])),
                [Action(tools[call["tool"]].name, call["input"], call["thought"]) for call in data["waiting"]],
                checked(data["paused_for"], str),
                checked(data["call_probability"], int | float),
                checked(data["guessed"], bool),
                checked(data["looks"], int),
                checked(data["model"], str),
                Usage.from_dict(data["usage"]),
                checked(data["seconds"], int | float),
                checked(data["chat"], dict | None),
            )
            checked(state.waiting[0], Action)
        except (AttributeError, LookupError, TypeError) as error:
            raise ValueError(f"The state is damaged: {error!r}.") from None
        return state


def _signatures(tools: Mapping[str, Tool]) -> dict[str, str]:
    texts = {name: json.dumps(tool.parameters, sort_keys=True, default=str) for name, tool in tools.items()}
    return {name: hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()}


def _check_same_tools(stored: dict[str, str], ours: dict[str, str]) -> None:
    differences = {
        "this agent lacks": stored.keys() - ours.keys(),
        "the run did not have": ours.keys() - stored.keys(),
        "the parameters have changed of": {name for name in stored.keys() & ours.keys() if stored[name] != ours[name]},
    }
    if causes := [f"{what} {', '.join(sorted(names))}" for what, names in differences.items() if names]:
        raise ValueError(f"The state is from an agent with other tools: {'; '.join(causes)}.")
