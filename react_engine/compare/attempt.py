"""One run, here or on a worker, boiled down to what is stored."""

import copy
import pickle
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from ..agent import Agent, Completed, Correction, End, Event, Notice, Observed, Prompted, Text
from ..models import ModelError
from ..parser import FormatError

SERVER_FAILURE = "server_failure"
STEP_FORMS = ("well_formed", "repaired", "corrected", "unreadable")

Line = tuple[str, str, str]  # of a transcript: its kind, its text, and a remark


@dataclass(frozen=True)
class Attempt:
    """Holds no verdict: replies are scored each time that they are read, so a new scorer needs no new runs."""

    status: str  # the run's, or SERVER_FAILURE
    reply: str | None = None
    failure: str = ""
    seed: int | None = None
    tool_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    estimated: bool = False
    seconds: float = 0.0
    forms: dict[str, int] = field(default_factory=dict)  # steps, by STEP_FORMS
    errors: dict[str, int] = field(default_factory=dict)  # the parser's codes, and how tool calls failed
    redraws: int = 0
    transcript: Sequence[Line] = ()

    @property
    def failed(self) -> bool:
        return self.status == SERVER_FAILURE


class Team:
    """The candidates' agents. It travels to another process as their keywords, and is built there once."""

    def __init__(self, keywords: Sequence[dict[str, Any]]) -> None:
        self._keywords = keywords
        self.agents = [Agent(**each) for each in keywords]
        self.stopping = threading.Event()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self.packed,)

    @cached_property
    def packed(self) -> bytes:
        try:
            from cloudpickle import dumps  # type: ignore[import-untyped, import-not-found, unused-ignore]
        except ImportError:
            dumps = pickle.dumps
        try:
            return bytes(dumps(self._keywords))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise ValueError(f"The model and tools can't be sent to another process ({error}); use workers.") from None

    def attempt(self, candidate: int, question: str, seed: int | None) -> Attempt:
        agent = copy.copy(self.agents[candidate])
        agent.settings = replace(agent.settings, seed=seed)
        notes = _Notes(agent.settings.max_observation_chars)
        try:
            with closing(agent.stream(question)) as events:
                for event in events:
                    if isinstance(event, End):
                        return notes.attempt(event, seed)
                    if self.stopping.is_set():
                        break
                    notes.take(event)
            failure = "The comparison was stopped."
        except ModelError as error:
            failure = str(error)
        return Attempt(SERVER_FAILURE, failure=failure, seed=seed, transcript=notes.lines)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Team:
    return Team(pickle.loads(packed))


class _Notes:
    def __init__(self, observation_size: int) -> None:
        self.lines: list[Line] = []
        self._observation_size = observation_size
        self._forms: list[str] = []
        self._errors: Counter[str] = Counter()
        self._redraws = 0
        self._reply_start = ""
        self._means: str | None = None  # how the next reply is being asked for again
        self._steps_acted_on = 0
        self._retried = self._silent = False

    def take(self, event: Event) -> None:
        match event:
            case Prompted(request=request):
                self._reply_start, self._silent = request.prompt.reply_start, True
            case Text():
                self._silent = False
            case Completed():
                self._completed(event)
            case Correction(code, means):
                self._means = means
                self._redraws += means == "redraw"
                self.lines.append(("correction", f"{code.replace('_', ' ')} ({means})", ""))
            case Observed(step):
                self._steps_acted_on = len(self._forms)
                if step.outcome and not step.ok:
                    self._errors[f"tool_{step.outcome.kind}"] += 1
                hidden = len(step.observation) - self._observation_size
                remark = f"{hidden:,} more characters" if hidden > 0 else ""
                self.lines.append(
                    ("result" if step.ok else "error", step.observation[: self._observation_size], remark)
                )
            case Notice(kind, message):
                self._retried |= kind == "retry"
                self.lines.append(("note", message, ""))

    def _completed(self, event: Completed) -> None:
        read, unreadable = event.read, isinstance(event.read, FormatError)
        remark = f"repaired: {', '.join(read.repairs)}" if read.repairs else ""
        if isinstance(read, FormatError):
            self._errors[read.code] += 1
            remark = f"unreadable: {read.code}"
        if self._means is None:
            self._forms.append("unreadable" if unreadable else "repaired" if read.repairs else "well_formed")
        elif self._means != "redraw" and not unreadable:
            self._forms[-1] = "corrected"
        self._means, self._silent = None, False
        self.lines.append(("model", (self._reply_start + event.text).strip(), remark))

    def attempt(self, end: End, seed: int | None) -> Attempt:
        result, usage = end.result, end.result.usage
        stalled = result.status == "step_timeout" and self._silent
        if stalled or (self._retried and result.status in ("step_timeout", "run_timeout")):
            failure = "The time ran out while the server was silent or failing."
            return Attempt(SERVER_FAILURE, failure=failure, seed=seed, transcript=self.lines)
        # At these limits the last reply is an answer that we asked for, and no step of the model's own.
        forms = self._forms[: self._steps_acted_on] if result.status in ("max_steps", "repeated_call") else self._forms
        return Attempt(
            result.status,
            result.answer,
            seed=seed,
            tool_calls=len(result.steps),
            prompt_tokens=usage.prompt_tokens,
            completion_tokens=usage.completion_tokens,
            estimated=usage.estimated,
            seconds=result.seconds,
            forms=dict(Counter(forms)),
            errors=dict(self._errors),
            redraws=self._redraws,
            transcript=self.lines,
        )
