"""Makes the calls of one reply in order, each with its own checks and approval."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...parser import Action, Call
from ...prompting import Step
from ...tools import ArgumentError, Outcome
from ...tools.toolbox import call_key
from ..delegation import Delegate
from ..events import Acting, Observed
from .effects import AskApproval, Flow, RunTool
from .run import Run


def make_calls(run: Run, approved: bool | None = None) -> Flow[None]:
    """Make calls until none waits, or the first is the caller's to settle. `approved` is the caller's word on it."""
    state = run.state
    hindered = _hindered_handover(run)
    while state.waiting:
        call, tool = state.waiting[0], run.toolbox[state.waiting[0].tool]
        arguments = _checked(run, call)
        if isinstance(arguments, Outcome):
            outcome: Outcome | None = arguments
        elif hindered or len(state.steps) >= run.settings.max_steps:
            outcome = Outcome("skipped", arguments=arguments)
        else:
            outcome = yield from _without_approval(run, call, arguments, approved)
        if outcome is None and not tool.function and not state.paused_for:
            state.paused_for = "tool_call"
        if state.paused_for:
            return
        run.meter.check_time()
        yield Acting(call)
        if outcome is None:
            assert isinstance(arguments, dict)
            if isinstance(tool.function, Delegate):
                outcome = yield from tool.function.within(run.toolbox, run.meter, arguments)
            else:
                outcome = yield RunTool(run.toolbox, tool, arguments, run.meter.deadline)
        yield Observed(settle(run, outcome))
        run.meter.next_step()
        approved = None


def settle(run: Run, outcome: Outcome) -> Step:
    """Turn the first waiting call into a step."""
    call = run.state.waiting.pop(0)
    observation = run.setup.writer.observed(call.tool, outcome)
    step = Step(
        call.tool, call.input, observation, call.thought, outcome, usage=run.meter.lap(), reasoning=run.reasoning
    )
    step, run.reasoning = run.record.note(step), ""
    run.state.steps.append(step)
    return step


def pending(run: Run) -> Action:
    """The waiting calls. Their arguments are bound where they can be, since JSON would lose how `3.10` was written."""
    waiting = run.state.waiting
    for number, call in enumerate(waiting):
        with suppress(ArgumentError):
            waiting[number] = replace(call, input=run.toolbox[call.tool].bind(call.input))
    return replace(waiting[0], more=tuple(Call(call.tool, call.input) for call in waiting[1:]))


def _checked(run: Run, call: Action) -> dict[str, Any] | Outcome:
    """The call's arguments, or the outcome that says why it may not run."""
    tool, record = run.toolbox[call.tool], run.record
    try:
        arguments = tool.bind(call.input)
    except ArgumentError as error:
        return Outcome("bad_arguments", problems=error.problems)
    earlier = record.barred and record.barred.get(key := call_key(tool, arguments))
    if not earlier:
        return arguments
    if earlier.kind == "refused":
        return Outcome("refused", arguments=arguments)
    if not run.settings.hold_repeats and key in record.pointed_out:
        return arguments
    shown = run.setup.writer.shortened(earlier.observation, run.settings.max_observation_chars // 2)
    return Outcome("repeat", shown, arguments)


def _hindered_handover(run: Run) -> bool:
    """The caller is handed a reply's calls together. If one can't be, the model writes them all again."""
    calls = run.state.waiting
    if len(calls) < 2 or any(run.toolbox[call.tool].function for call in calls):
        return False
    return any(isinstance(_checked(run, call), Outcome) for call in calls)


def _without_approval(run: Run, call: Action, arguments: dict[str, Any], approved: bool | None) -> Flow[Outcome | None]:
    """The outcome of a call that lacks the approval it needs. It may pause the run instead."""
    tool = run.toolbox[call.tool]
    if approved is None and not tool.needs_approval:
        return None
    if approved is None and run.setup.pauses:
        run.state.paused_for = "approval"
        return None
    if approved is None and not run.toolbox.approver:
        return Outcome("unapproved", arguments=arguments)
    if approved is None:
        asked = time.monotonic()
        approved = yield AskApproval(run.toolbox, tool, arguments)
        run.meter.leave_out(time.monotonic() - asked)
    return None if approved else Outcome("refused", arguments=arguments)
