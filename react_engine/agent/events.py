"""What a run yields. The terminal, traces, comparisons and the gateway all read this one stream."""

import logging
from dataclasses import dataclass
from typing import ClassVar, Literal

from ..models import Request
from ..parser import Action, Finish, FormatError
from ..prompting import Step, Usage
from .result import Result

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())  # or Python would print warnings itself

NoticeKind = Literal["retry", "fallback", "context", "cost", "call", "tools"]


@dataclass(frozen=True)
class Prompted:
    """A model call starts. `step` counts from 1; corrections and redraws share their step's number."""

    type: ClassVar[str] = "prompt"
    step: int
    model: str
    request: Request


@dataclass(frozen=True)
class Text:
    """A piece of a thought or of the answer, as it arrives."""

    type: ClassVar[str] = "text"
    kind: Literal["thought", "answer"]
    text: str


@dataclass(frozen=True)
class Withdrawn:
    """The text since the last `Prompted` is void."""

    type: ClassVar[str] = "withdraw"


@dataclass(frozen=True)
class Completed:
    """A model call ended. `text` is raw; `read` is what the parser made of it, with its repairs."""

    type: ClassVar[str] = "completion"
    text: str
    reasoning: str
    read: Action | Finish | FormatError
    usage: Usage
    seconds: float


@dataclass(frozen=True)
class Correction:
    """The last reply is not used. `code` is the parser's error code or, for a redraw, the doubt."""

    type: ClassVar[str] = "correction"
    code: str
    means: Literal["feedback", "prefill", "redraw"]


@dataclass(frozen=True)
class Acting:
    """A tool is about to run."""

    type: ClassVar[str] = "step"
    action: Action


@dataclass(frozen=True)
class Observed:
    """A call ended, or was not made: the step's `outcome` says which."""

    type: ClassVar[str] = "observation"
    step: Step


@dataclass(frozen=True)
class Notice:
    """Something that the user should know of."""

    type: ClassVar[str] = "notice"
    kind: NoticeKind
    message: str


@dataclass(frozen=True)
class End:
    """The last event of a run."""

    type: ClassVar[str] = "end"
    result: Result


Event = Prompted | Text | Withdrawn | Completed | Correction | Acting | Observed | Notice | End


def notice(kind: NoticeKind, message: str) -> Notice:
    """A notice, which is also logged as a warning."""
    log.warning("%s", message)
    return Notice(kind, message)
