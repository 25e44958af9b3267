"""What a prompt is rendered from. Examples, earlier turns and the live run share these records."""

from dataclasses import dataclass
from typing import Any

from ..tools import Outcome, Tool


@dataclass(frozen=True)
class Step:
    """One tool call. `observation` is the tool's whole result, or the template's words for why there is none."""

    tool: str
    input: Any
    observation: str
    thought: str = ""
    outcome: Outcome | None = None  # None for a step that ran elsewhere, such as an example's
    repeated: bool = False  # an earlier step made the same call with the same result
    discarded: bool = False  # it ran, but was redrawn, so the model never saw it

    @property
    def ok(self) -> bool:
        return self.outcome is None or self.outcome.kind == "ok"

    def to_dict(self) -> dict[str, Any]:
        return {
            "thought": self.thought,
            "tool": self.tool,
            "input": self.input,
            "observation": self.observation,
            "outcome": self.outcome.kind if self.outcome else "ok",
            "seconds": self.outcome.seconds if self.outcome else None,
            "cached": bool(self.outcome and self.outcome.cached),
            "repeated": self.repeated,
            "discarded": self.discarded,
        }


@dataclass(frozen=True)
class Exchange:
    """A question that was answered: an example, or an earlier turn of a conversation."""

    question: str
    answer: str | None = None
    steps: tuple[Step, ...] = ()
    thought: str = ""  # the one before the answer
    tools: tuple[Tool, ...] = ()  # a general example's own; empty means the agent's
    only_for: frozenset[str] = frozenset()  # an example's, if it is for an agent with just these tools
