"""What the parser returns. Error codes and repair names stay the same across releases."""

from dataclasses import dataclass
from typing import Any, Literal

ERROR_CODES = {
    "empty": "The reply has no text.",
    "no_label": "The reply is prose or a thought alone, which the error's `thought` holds.",
    "unknown_tool": "The action names a tool that does not exist.",
    "missing_tool": "The action is empty or `None`, or an input has no action.",
    "invalid_input": "The input is closed, but can't be read without a guess.",
    "cut_off": "The reply ends before the step does.",
    "ambiguous": "The reply has two meanings.",
    "empty_answer": "The final answer is empty.",
    "format_echo": "The reply repeats the format's instructions.",
    "too_long": "The reply is past the size limit.",
    "too_deep": "The input is past the nesting limit.",
    "needs_repair": "The step needed a repair, and `strict` is set.",
}

REPAIRS: dict[str, str] = {}

Input = str | dict[str, Any] | list[Any] | None


@dataclass(frozen=True, slots=True)
class Action:
    """The model wants `tool` run on `input`."""

    tool: str
    input: Input = None
    thought: str = ""
    span: tuple[int, int] = (0, 0)
    repairs: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"type": "action", "tool": self.tool, "input": self.input, **_shared(self)}


@dataclass(frozen=True, slots=True)
class Finish:
    """The model gave its final answer."""

    answer: str
    thought: str = ""
    span: tuple[int, int] = (0, 0)
    repairs: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"type": "final", "answer": self.answer, **_shared(self)}


@dataclass(frozen=True, slots=True)
class FormatError:
    """The reply can't be read. `message` is written for the model; `name` is an unknown tool's name as written."""

    code: str
    message: str
    position: int = 0
    thought: str = ""
    span: tuple[int, int] = (0, 0)
    repairs: tuple[str, ...] = ()
    name: str | None = None
    suggestion: str | None = None

    def to_dict(self) -> dict[str, Any]:
        fault = {"type": "error", "code": self.code, "message": self.message, "position": self.position}
        return {**fault, "name": self.name, "suggestion": self.suggestion, **_shared(self)}


Result = Action | Finish | FormatError


@dataclass(frozen=True, slots=True)
class Piece:
    """Provisional text from a stream. A `discard` voids all earlier pieces."""

    kind: Literal["thought", "answer", "discard"]
    text: str = ""


def _shared(result: Result) -> dict[str, Any]:
    return {"thought": result.thought, "span": list(result.span), "repairs": list(result.repairs)}
