"""The loop of a run: think, act, observe, until there is an answer, a limit or a pause."""

from dataclasses import dataclass, replace

from ...checks.confidence import evidence_for, verdict_of_evidence
from ...checks.logprobs import least_probability
from ...checks.verdict import Verdict, cut_results, verdict_of_facts
from ...models import ModelError
from ...parser import Action, Finish
from ...prompting import estimate_tokens
from ...tools import Outcome
from ...tools.results import result_text
from ..events import Observed, notice
from ..result import Result, Stop
from .calls import make_calls, pending, settle
from .effects import Flow
from .generate import connect
from .run import Run
from .step import ParsedStep, best_answer, next_step

NOT_GIVEN = object()


@dataclass(frozen=True)
class Settlement:
    """The approval or result that resumes a run."""

    approved: object = None
    result: object = NOT_GIVEN

    def check(self, paused_for: str | None) -> None:
        gives = {"approval": self.approved is not None, "tool_call": self.result is not NOT_GIVEN}
        if [status for status, given in gives.items() if given] != [paused_for]:
            wanted = "approved=True or approved=False" if paused_for == "approval" else "the tool's result=..."
            raise ValueError(f"The run paused with the status {paused_for!r}, so resume it with {wanted} alone.")


def advance(run: Run, settlement: Settlement | None = None) -> Flow[Result]:
    """Run until the model answers, a limit is met, or a call is the caller's to settle."""
    state = run.state
    state.paused_for = None
    try:
        if len(state.question) > run.settings.max_question_chars:
            raise Stop("question_too_long")
        if settlement and settlement.result is not NOT_GIVEN:  # first, so that a model that is down can't lose it
            yield Observed(settle(run, Outcome("ok", result_text(settlement.result))))
        yield from connect(run)
        if not settlement:
            _count_given_steps(run)
            if run.setup.first_search and not state.steps:
                state.waiting = [Action(run.setup.first_search, state.question)]
        approved = settlement.approved if settlement else None
        yield from make_calls(run, None if approved is None else approved is True)
        return (yield from _steps(run))
    except Stop as stop:
        return run.result(stop.status, stop.answer)
    except ModelError as error:
        error.steps = tuple(state.steps)
        raise


def _steps(run: Run) -> Flow[Result]:
    state, note = run.state, ""
    while not state.paused_for:
        if run.record.is_stuck or len(state.steps) >= run.settings.max_steps:
            answer = None if state.must_act else (yield from best_answer(run))
            return run.result("repeated_call" if run.record.is_stuck else "max_steps", answer)
        step = yield from next_step(run, note)
        read = step.read
        if isinstance(read, Finish):
            verdict = _verdict(run, read, step)
            output = step.output if verdict.status == "answered" else None
            return run.result(answer=read.answer, thought=read.thought, output=output, **vars(verdict))
        note = run.prompter.template.block("dropped_call") if "dropped_call" in read.repairs else ""
        if note:
            yield notice("call", "The reply went on to a further call, which was not made. The model is told so.")
        written = [each for call in read.calls for each in (call.tool, call.input)]
        state.call_probability = min(state.call_probability, least_probability(written, step.tokens))
        state.waiting = [Action(call.tool, call.input, "" if n else read.thought) for n, call in enumerate(read.calls)]
        yield from make_calls(run)
    waiting = pending(run)
    return run.result(state.paused_for, thought=waiting.thought, pending=waiting)


def _verdict(run: Run, answer: Finish, step: ParsedStep) -> Verdict:
    """Probabilities that are all exactly 0 are a server's stand-in for none."""
    context = run.context()
    is_rated = any(token.logprob for token in step.tokens)
    if verdict := verdict_of_facts(answer, run.state.held, context):
        verdict = replace(verdict, confidence=0.0 if is_rated else None)
    elif is_rated:
        evidence = evidence_for(answer.answer, step.tokens, run.state.call_probability, context)
        if run.model.trained and context.steps and context.may_change(context.steps[-1].tool):  # it learnt only "OK"
            evidence = {name: measure * (name == "unsure_call") for name, measure in evidence.items()}
        fitted = run.model.trained.confidence if run.model.trained else None
        verdict = verdict_of_evidence(evidence, fitted, run.settings.min_confidence)
    else:
        verdict = Verdict("answered")
    return replace(verdict, doubts=verdict.doubts + cut_results(context))


def _count_given_steps(run: Run) -> None:
    """Count the steps that a run starts with towards its limits. One that a caller made took a model call too."""
    steps = run.state.steps
    for number, step in enumerate(steps):
        written = estimate_tokens(f"{step.thought} {step.tool} {step.input}")
        usage = step.usage or run.settings.usage(run.model.name, run.transcript.size, written, estimated=True)
        run.meter.add(usage)
        steps[number] = replace(step, usage=run.meter.lap())
