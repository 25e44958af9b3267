"""All that a run knows, and its stored form."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..parser import Action
from ..prompting import Exchange, Step, Usage
from ..prompting.records import checked
from ..tools import Tool

STATE_VERSION = 2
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
    call_probability: float = 1.0  # the least of any tool's name or value in a call
    held: dict[str, int] = field(default_factory=dict)  # for a tool, the step at which a call was last held back
    model: str = ""  # the name of the one in use
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0  # without the time spent waiting for the caller
    chat: dict[str, str | None] | None = None  # the `id` and `file` of the conversation that this is a turn of

    def to_dict(self, tools: Mapping[str, Tool]) -> dict[str, Any]:
        data = {
            "format": _FORMAT,
            "version": STATE_VERSION,
            "tools": signatures(tools),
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
        if data.get("version") not in (1, STATE_VERSION):
            raise ValueError(f"State version {data.get('version')!r:.20} needs a newer react-engine.")
        try:
            if changed := changed_tools(data["tools"], tools):
                raise ValueError(f"The state is from an agent with other tools: {changed}.")
            held = {step["tool"]: 0 for step in data["discarded"]} if data["version"] == 1 else data["held"]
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
                {tool: checked(step, int) for tool, step in held.items()},
                checked(data["model"], str),
                Usage.from_dict(data["usage"]),
                checked(data["seconds"], int | float),
                checked(data["chat"], dict | None),
            )
            checked(state.waiting[0], Action)
        except (AttributeError, LookupError, TypeError) as error:
            raise ValueError(f"The state is damaged: {error!r}.") from None
        return state


def signatures(tools: Mapping[str, Tool]) -> dict[str, str]:
    """A digest of each tool's parameters, by its name."""
    texts = {name: json.dumps(tool.parameters, sort_keys=True, default=str) for name, tool in tools.items()}
    return {name: hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()}


def changed_tools(stored: Mapping[str, str], tools: Mapping[str, Tool]) -> str:
    """How the tools differ from those with the stored signatures, in words, or nothing if they don't."""
    ours = signatures(tools)
    differences = {
        "this agent lacks": stored.keys() - ours.keys(),
        "it newly has": ours.keys() - stored.keys(),
        "the parameters have changed of": {name for name in stored.keys() & ours.keys() if stored[name] != ours[name]},
    }
    return "; ".join(f"{what} {', '.join(sorted(names))}" for what, names in differences.items() if names)
