"""Draws a bad step again without showing it to the model, since a small model copies the mistakes that it sees."""

from ..parser import Action, Finish, FormatError
from ..prompting import Expect, Step
from .draw import Ask, draw
from .events import Correction, Text, Withdrawn, Yielding
from .grounding import doubt
from .result import Stop
from .run import Run


def vetted(run: Run, choice: Action | Finish, expect: Expect) -> Yielding[Action | Finish]:
    """A doubt refuses nothing: with no better draw, the first stands."""
    if not (_may_redraw(run) and (reason := doubt(run, choice))):
        return choice
    yield Withdrawn()
    if better := (yield from _redraw(run, reason, expect)):
        return better
    yield Text("thought", choice.thought)
    if isinstance(choice, Finish):
        yield Text("answer", choice.answer)
    return choice


def in_place_of(run: Run, step: Step, expect: Expect) -> Yielding[Action | Finish | None]:
    """Another step for one that taught nothing, or None if the model is to see this one."""
    tool, outcome = run.toolbox[step.tool], step.outcome
    rejected = outcome and (outcome.kind == "bad_arguments" or outcome.rejected_input)
    if not _may_redraw(run) or tool.side_effects or tool.needs_approval or not (rejected or step.repeated):
        return None
    return (yield from _redraw(run, "failed_call" if rejected else "repeated_call", expect))


def _may_redraw(run: Run) -> bool:
    return run.settings.redraws > 0 and bool(run.toolbox) and run.model.abilities().samples


def _redraw(run: Run, reason: str, expect: Expect) -> Yielding[Action | Finish | None]:
    for number in range(1, run.settings.redraws + 1):
        yield Correction(reason, "redraw")
        try:
            read = (yield from draw(run, Ask(expect, redraw=number))).read
        except Stop:
            return None
        if not isinstance(read, FormatError) and _is_better(run, read):
            return read
        yield Withdrawn()
    return None


def _is_better(run: Run, choice: Action | Finish) -> bool:
    return not doubt(run, choice) and not (isinstance(choice, Action) and run.earlier_call(choice))
