"""The one loop: think, act, observe."""

import time
from dataclasses import replace

from ..parser import Action, Finish
from ..prompting import Expect, Step
from ..tools import ArgumentError, Outcome
from .correct import best_answer, corrected
from .events import Acting, Observed, Yielding
from .redraw import in_place_of, vetted
from .result import Result, Stop
from .run import Run

_REPEATS_THAT_END_A_RUN = 2  # the first is pointed out


def loop(run: Run, expect: Expect) -> Yielding[Result]:
    try:
        if len(run.transcript.question) > run.settings.max_question_chars:
            raise Stop("question_too_long")
        return (yield from _steps(run, expect))
    except Stop as stop:
        return run.result(stop.status, stop.answer)


def _steps(run: Run, expect: Expect) -> Yielding[Result]:
    redrawn: Action | Finish | None = None
    repeats = 0
    while True:
        choice = redrawn or (yield from vetted(run, (yield from corrected(run, expect)), expect))
        if isinstance(choice, Finish):
            return run.result("answered", choice.answer, choice.thought)
        if pending := _for_the_caller(run, choice):
            return run.result("tool_call", thought=choice.thought, pending=pending)

        run.meter.check_time()
        yield Acting(choice)
        step = _act(run, choice)
        run.calls.append(step)
        yield Observed(step)
        run.meter.check_time()
        run.meter.step_started = time.monotonic()

        if redrawn := (yield from in_place_of(run, step, expect)):
            run.calls[-1] = replace(step, discarded=True)
            continue
        run.transcript.add(step)
        repeats = repeats + 1 if step.repeated else 0
        if len(run.steps) == run.settings.max_steps or repeats == _REPEATS_THAT_END_A_RUN:
            status = "repeated_call" if repeats == _REPEATS_THAT_END_A_RUN else "max_steps"
            return run.result(status, (yield from best_answer(run)) if expect == "step" else None)


def _for_the_caller(run: Run, action: Action) -> Action | None:
    """A tool with no function is the caller's to run, once its arguments are right."""
    tool = run.toolbox[action.tool]
    try:
        return None if tool.function else replace(action, input=tool.bind(action.input))
    except ArgumentError:
        return None


def _act(run: Run, action: Action) -> Step:
    earlier = run.earlier_call(action)
    if earlier and earlier.outcome and not _safe_to_repeat(run, earlier, earlier.outcome):
        outcome = replace(earlier.outcome, seconds=0.0)
    else:
        outcome = run.toolbox.call(action.tool, action.input, deadline=run.meter.deadline)
    observation = run.transcript.prompter.writer.observed(action.tool, outcome)
    repeated = bool(earlier and (earlier.repeated or not earlier.discarded) and earlier.observation == observation)
    return Step(action.tool, action.input, observation, action.thought, outcome, repeated)


def _safe_to_repeat(run: Run, step: Step, outcome: Outcome) -> bool:
    """A model may poll a tool. But it can't mean to retry a failure that a redraw hid from it."""
    hidden_failure = step.discarded and not step.ok
    return not (run.toolbox[step.tool].side_effects or hidden_failure or outcome.kind in ("timeout", "refused"))
