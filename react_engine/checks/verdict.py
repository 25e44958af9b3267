"""The status of a run that ended in an answer. Facts decide first, and then the confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..parser import Finish
from ..prompting import Step
from .context import CheckContext
from .grounding import underived, ungrounded


@dataclass(frozen=True)
class Verdict:
    status: str
    doubts: tuple[str, ...] = ()
    confidence: float | None = None
    evidence: dict[str, float] = field(default_factory=dict)


def verdict_of_facts(answer: Finish, held: Mapping[str, int], context: CheckContext) -> Verdict | None:
    """The verdict, if a fact speaks against the answer. `held` has the step at which a tool's call was held back."""
    if failures := _failures(held, context):
        return Verdict("failed_call", failures)
    if answer.declined:
        return Verdict("declined")
    missing = quoted_from_nowhere(answer.answer, context) if context.tools else []  # with none, nothing could back one
    if missing and (numbers := underived(missing, context.question, list(context.results()))):
        listed = ", ".join(dict.fromkeys(numbers))
        return Verdict("unfounded_answer", (f"The answer has a number that nothing in the run gives: {listed:.200}.",))
    return None


def quoted_from_nowhere(answer: str, context: CheckContext) -> list[str]:
    """The answer's numbers that occur nowhere. It may quote its own calls that worked, and the tools' descriptions."""
    calls = (str(step.input) for step in context.steps if step.ok)
    errors = (context.as_shown(step.observation) for step in context.steps if step.kind == "error")
    described = (tool.description for tool in context.tools.values())
    return ungrounded(answer, (text for texts in (context.sources(), calls, errors, described) for text in texts))


def cut_results(context: CheckContext) -> tuple[str, ...]:
    """A doubt for each tool of whose result the model saw only the ends."""
    cut = (step.tool for step in context.steps if context.as_shown(step.observation) != step.observation.strip())
    return tuple(f"The model saw only the ends of a long result of {tool}." for tool in dict.fromkeys(cut))


def _failures(held: Mapping[str, int], context: CheckContext) -> tuple[str, ...]:
    steps = _with_first_outcomes(context)
    worked = {step.tool: number for number, step in enumerate(steps) if step.ok}
    failed = {tool: "was held back" for tool, at in held.items() if worked.get(tool, -1) < at}
    for number, step in enumerate(steps):
        if not step.ok and worked.get(step.tool, -1) < number:
            failed[step.tool] = f"did not work ({step.kind.replace('_', ' ')})"
    last = steps[-1].tool if steps and not steps[-1].ok else None
    return tuple(f"A call of {tool} {how}." for tool, how in failed.items() if tool == last or context.may_change(tool))


def _with_first_outcomes(context: CheckContext) -> Sequence[Step]:
    """The steps, each repeat replaced by the call that it repeated, which may be an earlier turn's."""
    latest = {step.tool: step for turn in context.history for step in turn.steps if step.started}
    steps = []
    for step in context.steps:
        steps.append(latest.get(step.tool, step) if step.kind == "repeat" else step)
        if step.started:
            latest[step.tool] = step
    return steps
