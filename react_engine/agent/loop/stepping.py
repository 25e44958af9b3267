"""The one loop: think, act, observe."""

from dataclasses import dataclass, replace

from ...models import ModelError
from ...parser import Action, Finish
from ...prompting import estimate_tokens
from ...tools import Outcome
from ...tools.results import result_text
from ..events import Observed
from ..result import Result, Stop
from .believing import answered
from .calls import make_calls, pending, settle
from .correct import best_answer
from .draw import meet
from .requests import Flow
from .run import Run
from .vetting import next_step

_REPEATS_THAT_END_A_RUN = 2  # the first is pointed out
NOT_GIVEN = object()


@dataclass(frozen=True)
class Settlement:
    """The caller's word on the call that a run paused for."""

    approved: object = None
    result: object = NOT_GIVEN

    def check(self, paused_for: str | None) -> None:
        gives = {"approval": self.approved is not None, "tool_call": self.result is not NOT_GIVEN}
        if [status for status, given in gives.items() if given] != [paused_for]:
            wanted = "approved=True or approved=False" if paused_for == "approval" else "the tool's result=..."
            raise ValueError(f"The run paused with the status {paused_for!r}, so resume it with {wanted} alone.")


def advance(run: Run, settlement: Settlement | None = None) -> Flow[Result]:
    """Run until the model answers, a limit is met, or a call is the caller's to settle."""
    run.state.paused_for = None
    try:
        if len(run.state.question) > run.settings.max_question_chars:
            raise Stop("question_too_long")
        if settlement and settlement.result is not NOT_GIVEN:  # first, so that a model that is down can't lose it
            yield Observed(settle(run, Outcome("ok", result_text(settlement.result))))
        yield from meet(run)
        if settlement:
            yield from make_calls(run, None if settlement.approved is None else settlement.approved is True)
        else:
            _count_given_steps(run)
        return (yield from _steps(run))
    except Stop as stop:
        return run.result(stop.status, stop.answer)
    except ModelError as error:
        error.steps = tuple(run.state.steps)
        raise


def _steps(run: Run) -> Flow[Result]:
    state = run.state
    while not state.paused_for:
        looping = run.record.fruitless >= _REPEATS_THAT_END_A_RUN
        if looping or len(state.steps) >= run.settings.max_steps:
            answer = None if state.must_act else (yield from best_answer(run))
            return run.result("repeated_call" if looping else "max_steps", answer)
        draft = yield from next_step(run)
        read = draft.read
        if isinstance(read, Finish):
            return (yield from answered(run, read, draft))
        state.waiting = [Action(call.tool, call.input, "" if n else read.thought) for n, call in enumerate(read.calls)]
        yield from make_calls(run)
    return run.result(state.paused_for, thought=state.waiting[0].thought, pending=pending(run))


def _count_given_steps(run: Run) -> None:
    """The steps that a run starts with count towards its limits. One that a caller made took a model call too."""
    steps = run.state.steps
    for number, step in enumerate(steps):
        written = estimate_tokens(f"{step.thought} {step.tool} {step.input}")
        usage = step.usage or run.settings.usage(run.model.name, run.transcript.size, written, estimated=True)
        run.meter.add(usage)
        steps[number] = replace(step, usage=run.meter.lap())
