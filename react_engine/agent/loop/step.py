"""The one retry loop: generate a step, run the checks, and retry or accept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...checks.calls import Doubt, first_doubt
from ...models import Token
from ...parser import Action, Finish, FormatError
from ...prompting import Expect, Step
from ...tools import ArgumentError, Outcome
from ...tools.outputs import asked_for
from ..events import Correction, Withdrawn
from ..result import Stop
from .effects import Flow
from .generate import Generation, GenerationOptions, generate
from .run import Run

_BAD_OUTPUT, _OTHER_CHANGE = "invalid_output", "other_change"


@dataclass(frozen=True)
class ParsedStep:
    """A step that is well formed."""

    read: Action | Finish
    tokens: Sequence[Token]
    output: Any = None  # an answer's value, for an agent with an output type


def next_step(run: Run, note: str = "") -> Flow[ParsedStep]:
    """Get a step that passes the checks. The same tools stay in view throughout."""
    settings = run.settings
    wanted: Expect = "action" if run.state.must_act else "step"
    options, corrections = GenerationOptions(wanted, aside=_aside(run, wanted, note)), 0
    doubted: list[Action] = []
    try:
        while True:
            generation = yield from generate(run, options)
            step = _well_formed(run, generation, wanted)
            if isinstance(step, FormatError):
                fault: FormatError | Doubt = step
            elif found := _steering(run, step, doubted, options.expect != wanted) or _doubt(run, step, doubted):
                fault = found
            else:
                doubted = [each for each in doubted if each.calls != getattr(step.read, "calls", ())]
                return step
            if isinstance(fault, Doubt):
                assert isinstance(generation.read, Action)
                doubted.append(generation.read)
                wanted = "answer" if len(doubted) > settings.redraws or fault.code == _OTHER_CHANGE else "step"
                options = GenerationOptions(wanted, aside=_aside(run, wanted, run.prompter.doubt(fault)))
                correction = Correction(fault.code, "redraw")
            else:
                corrections += 1
                is_last = corrections > settings.max_corrections or not (settings.feedback or settings.prefill)
                if is_last or generation.cut_by not in (None, "max_tokens"):
                    yield from _give_up(generation, fault)
                options = _correcting(run, fault, generation, wanted, corrections)
                correction = Correction(fault.code, "feedback" if options.expect == wanted else "prefill")
            if generation.reply.shown:
                yield Withdrawn()
            yield correction
    finally:
        for call in (call for action in doubted for call in action.calls):
            run.state.discarded.append(Step(call.tool, call.input, "", "", Outcome("doubted"), discarded=True))
            run.state.held[call.tool] = len(run.state.steps)


def best_answer(run: Run) -> Flow[str | None]:
    """Ask once for an answer, when the run is over anyway."""
    options = GenerationOptions("answer", aside=run.prompter.template.block("best_answer"))
    try:
        generation = yield from generate(run, options)
    except Stop:
        return None
    return generation.read.answer if isinstance(generation.read, Finish) else generation.reply.answer.strip() or None


def _steering(run: Run, step: ParsedStep, doubted: Sequence[Action], is_forced: bool) -> Doubt | FormatError | None:
    """Refuse a change that the engine led to: by writing the label, or by doubting a call of another tool."""
    calls = step.read.calls if isinstance(step.read, Action) else ()
    changing = {call.tool for call in calls if run.toolbox[call.tool].side_effects}
    if changing and is_forced:
        return FormatError("no_label", "A call that changes things must be the model's own choice.")
    others = changing - {call.tool for call in doubted[0].calls} if doubted else ()
    return Doubt(_OTHER_CHANGE, min(others)) if others else None


def _doubt(run: Run, step: ParsedStep, doubted: Sequence[Action]) -> Doubt | None:
    """Check a call, unless the model insists on it, or the caller demands one and no answer could take its place."""
    if isinstance(step.read, Finish) or run.state.must_act or not run.settings.redraws:
        return None
    is_insisted = step.read.calls in (each.calls for each in doubted)
    return None if is_insisted else first_doubt(step.read.calls, step.tokens, run.context())


def _well_formed(run: Run, generation: Generation, wanted: Expect) -> ParsedStep | FormatError:
    read, prompter, tokens = generation.read, run.prompter, generation.reply.tokens
    if isinstance(read, FormatError):
        return read
    if isinstance(read, Action):
        return FormatError("empty_answer", "An answer is wanted.") if wanted == "answer" else ParsedStep(read, tokens)
    if wanted == "action":
        return FormatError("missing_tool", "A tool must be used.")
    if read.answer == prompter.writer.sample_answer and prompter.labelled:
        return FormatError("format_echo", "The answer is the instructions' sample.")
    try:
        return ParsedStep(read, tokens, run.setup.output and not read.declined and run.setup.output.read(read.answer))
    except ArgumentError as error:
        schema = asked_for(prompter.output or {})
        message = prompter.template.block("bad_output", problems=error.problems, schema=schema)
        return FormatError(_BAD_OUTPUT, prompter.writer.escape(message), thought=read.thought)


def _correcting(run: Run, error: FormatError, last: Generation, wanted: Expect, count: int) -> GenerationOptions:
    """The first correction is feedback, and the later ones also write the next label for the model."""
    settings, label = run.settings, wanted
    if settings.prefill and wanted == "step" and (count > 1 or not settings.feedback or error.code == _BAD_OUTPUT):
        label = _likely_label(run, error, last)
    feedback = error.message if error.code == _BAD_OUTPUT else run.prompter.correction(error)
    thought = error.thought[:400] if label != wanted and not last.cut_by else ""
    return GenerationOptions(label, thought, _aside(run, wanted, feedback if settings.feedback else ""))


def _likely_label(run: Run, error: FormatError, last: Generation) -> Expect:
    """The label that the model seems to have meant. It is not written for a tool that changes things."""
    if not run.toolbox or last.reply.answer or error.code in ("empty_answer", _BAD_OUTPUT):
        return "answer"
    named = [tool for name, tool in run.toolbox.items() if name in last.reply.text]
    nothing_known_yet = not run.state.steps and not run.state.history and error.code != "missing_tool"
    if not (named or error.code in ("unknown_tool", "invalid_input", "too_deep") or nothing_known_yet):
        return "answer"
    return "step" if any(tool.side_effects for tool in named or run.toolbox.values()) else "action"


def _aside(run: Run, wanted: Expect, feedback: str) -> str:
    """The feedback, and what is wanted of the model where no grammar or label holds it to that."""
    prompter, abilities = run.prompter, run.abilities
    is_held = not prompter.labelled and run.settings.grammar and abilities.grammar and abilities.call_frame
    demand = ""
    if wanted == "action" and (feedback or not is_held):  # a model that is told to use its tools calls them all
        demand = prompter.template.block("must_act", tool_names=list(prompter.by_name))
    if wanted == "answer" and not (is_held or (prompter.labelled and abilities.continues)):
        demand = prompter.template.block("best_answer")
    return f"{feedback}\n{demand}".strip()


def _give_up(last: Generation, error: FormatError) -> Flow[None]:
    if last.cut_by and last.reply.answer:
        raise Stop(last.cut_by, last.reply.answer.strip())
    if error.code == _BAD_OUTPUT and isinstance(last.read, Finish):
        raise Stop(_BAD_OUTPUT, last.read.answer)
    if last.reply.shown:
        yield Withdrawn()
    raise Stop(last.cut_by or "format_error")
