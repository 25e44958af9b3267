"""Gets one usable step from the model, by the cheapest means that works."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...models import Token
from ...parser import Action, Finish, FormatError
from ...prompting import Expect, Turn
from ...tools import ArgumentError
from ...tools.outputs import asked_for
from ..events import Correction, Withdrawn
from ..result import Stop
from .draw import Ask, Drawn, draw
from .reply import Answers
from .requests import Flow
from .run import Run

_ABOUT_AN_ACTION = ("unknown_tool", "invalid_input", "too_deep")
_THOUGHT_KEPT = 400  # characters
_BAD_OUTPUT = "invalid_output"


@dataclass(frozen=True)
class Draft:
    """A step that is well formed."""

    read: Action | Finish
    tokens: Sequence[Token]
    output: Any = None  # an answer's value, for an agent with an output type


def corrected(run: Run, expect: Expect, answers: Answers = "show") -> Flow[Draft]:
    """The first correction is feedback, and the later ones also write the next label for the model."""
    settings = run.settings
    ask = Ask(expect, aside=_aside(run, expect), answers=answers)
    budget = settings.max_corrections if settings.feedback or settings.prefill else 0
    for attempt in range(budget + 1):
        drawn = yield from draw(run, ask)
        fault = _accepted(run, drawn, expect, ask.expect)
        if isinstance(fault, Draft):
            return fault
        if attempt == budget or drawn.cut_by not in (None, "max_tokens"):
            break
        label = expect
        if settings.prefill and expect == "step" and (attempt or not settings.feedback or fault.code == _BAD_OUTPUT):
            label = _likely_label(run, fault, drawn)
        feedback = fault.message if fault.code == _BAD_OUTPUT else run.transcript.prompter.correction(fault)
        thought = fault.thought[:_THOUGHT_KEPT] if label != expect and not drawn.cut_by else ""
        ask = Ask(label, thought, _aside(run, expect, feedback if settings.feedback else ""), answers)
        if drawn.reply.shown:
            yield Withdrawn()
        yield Correction(fault.code, "feedback" if label == expect else "prefill")
    assert isinstance(fault, FormatError)
    if drawn.cut_by and drawn.reply.answer:
        raise Stop(drawn.cut_by, drawn.reply.answer.strip())
    if fault.code == _BAD_OUTPUT and isinstance(drawn.read, Finish):
        raise Stop(_BAD_OUTPUT, drawn.read.answer)
    if drawn.reply.shown:
        yield Withdrawn()
    raise Stop(drawn.cut_by or "format_error")


def best_answer(run: Run) -> Flow[str | None]:
    """Asked once, when the run is over anyway."""
    prompter = run.transcript.prompter
    try:
        drawn = yield from draw(run, Ask("answer", aside=[prompter.aside(prompter.template.block("best_answer"))]))
    except Stop:
        return None
    return drawn.read.answer if isinstance(drawn.read, Finish) else drawn.reply.answer.strip() or None


def _aside(run: Run, expect: Expect, feedback: str = "") -> list[Turn]:
    prompter = run.transcript.prompter
    # A model that is told to use its tools calls all that are named, so it is told only where no grammar holds it.
    held = not prompter.labelled and run.settings.grammar and run.abilities.grammar and run.abilities.call_frame
    must_tell = expect == "action" and (feedback or not held)
    demand = prompter.template.block("must_act", tool_names=list(prompter.by_name)) if must_tell else ""
    if expect == "answer" and not (held or (prompter.labelled and run.abilities.continues)):
        demand = prompter.template.block("best_answer")  # nothing else keeps the model from calling
    text = f"{feedback}\n{demand}".strip()
    return [prompter.aside(text)] if text else []


def _accepted(run: Run, drawn: Drawn, expect: Expect, written: Expect) -> Draft | FormatError:
    """`expect` is what the caller wants, and `written` the label that the reply was given to start with."""
    read, prompter = drawn.read, run.transcript.prompter
    if isinstance(read, FormatError):
        return read
    if isinstance(read, Action):
        if expect == "answer":
            return FormatError("empty_answer", "An answer is wanted.")
        if written != expect and written == "action" and any(run.toolbox[c.tool].side_effects for c in read.calls):
            return FormatError("no_label", "A call that changes things must be the model's own choice.")
        return Draft(read, drawn.reply.tokens)
    if expect == "action":
        return FormatError("missing_tool", "A tool must be used.")
    if read.answer == prompter.writer.sample_answer and prompter.labelled:
        return FormatError("format_echo", "The answer is the instructions' sample.")
    try:
        return Draft(read, drawn.reply.tokens, run.setup.output and run.setup.output.read(read.answer))
    except ArgumentError as error:
        schema = asked_for(prompter.output or {})
        message = prompter.template.block("bad_output", problems=error.problems, schema=schema)
        return FormatError(_BAD_OUTPUT, prompter.writer.defuse(message), thought=read.thought)


def _likely_label(run: Run, error: FormatError, drawn: Drawn) -> Expect:
    """What the model seems to have been trying to write. It is never led into a call that changes things."""
    if not run.toolbox or drawn.reply.answer or error.code in ("empty_answer", _BAD_OUTPUT):
        return "answer"
    named = [tool for name, tool in run.toolbox.items() if name in drawn.reply.text]
    nothing_known_yet = not run.state.steps and not run.state.history and error.code != "missing_tool"
    if not (named or error.code in _ABOUT_AN_ACTION or nothing_known_yet):
        return "answer"
    return "step" if any(tool.side_effects for tool in named or run.toolbox.values()) else "action"
