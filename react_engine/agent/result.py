"""How a run ended, and what it used."""

from dataclasses import asdict, dataclass
from typing import Any

from ..parser import Action
from ..prompting import Step

STATUSES = {
    "answered": "The model answered of its own accord.",
    "tool_call": "The model called a tool that has no function here; the call is in `pending`.",
    "max_steps": "The step limit was reached. Any answer is the model's best guess.",
    "repeated_call": "The model kept making the same call. Any answer is its best guess.",
    "unfounded_answer": "Every tool call failed, so the figure in the answer is a guess.",
    "format_error": "The model's reply could not be read, and corrections did not help.",
    "max_tokens": "The reply was cut off at the token limit for one call.",
    "max_total_tokens": "The run's token limit was reached.",
    "max_cost": "The run's cost limit was reached.",
    "step_timeout": "A step took too long.",
    "run_timeout": "The run took too long.",
    "question_too_long": "The question is past the length limit.",
    "context_overflow": "The instructions, tools and question do not fit in the model's context.",
}


@dataclass(frozen=True)
class Usage:
    """Every model call counts: corrections, redraws, retries and streams that we cut."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    calls: int = 0
    estimated: bool = False  # some count is ours, not the server's
    cost: float | None = 0.0  # None where a price is unknown

    @property
    def total_tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.calls + other.calls,
            self.estimated or other.estimated,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "total_tokens": self.total_tokens}


@dataclass(frozen=True)
class Result:
    status: str  # a key of STATUSES
    answer: str | None
    steps: tuple[Step, ...]  # the tool calls
    usage: Usage
    seconds: float
    model: str  # the one that spoke last, which may be a fallback
    thought: str = ""  # the one before the answer
    pending: Action | None = None  # with the status "tool_call"; its input fits the tool's schema
    discarded: tuple[Step, ...] = ()  # calls that ran, taught nothing and were redrawn

    @property
    def success(self) -> bool:
        return self.status == "answered"

    def to_dict(self) -> dict[str, Any]:
        return {
            "success": self.success,
            "answer": self.answer,
            "status": self.status,
            "thought": self.thought,
            "steps": [step.to_dict() for step in self.steps],
            "discarded": [step.to_dict() for step in self.discarded],
            "usage": self.usage.to_dict(),
            "seconds": self.seconds,
            "model": self.model,
            "pending": self.pending and {"tool": self.pending.tool, "input": self.pending.input},
        }


class Stop(Exception):
    """Ends a run from wherever a limit is met."""

    def __init__(self, status: str, answer: str | None = None) -> None:
        self.status, self.answer = status, answer
