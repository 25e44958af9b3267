"""Draws a bad step again without showing it to the model, since a small model copies the mistakes that it sees."""

import regex

from ..parser import Action, Finish, FormatError
from ..prompting import Expect, Narrowing, Step, input_kind, only_reads, stems
from .draw import Ask, draw
from .events import Correction, Withdrawn, Yielding
from .grounding import doubt, numbers_in
from .guide import after_failure, goes_too_far, is_astray, to_finding, to_nearest_tool, to_next_hop, to_skipped_tool
from .reply import as_text
from .result import Stop
from .run import Run
from .sums import sums_in

_GUIDED_PER_REDRAW = 2  # a guided redraw writes no thought, so it is cheap
_STILL_WAITING = regex.compile(r"(?i)pending|running|queued|wait|progress|processing|not (?:yet|ready)|%|等待|进行中")


def vetted(run: Run, choice: Action | Finish, expect: Expect) -> Yielding[Action | Finish]:
    """The choice, or a better one. With no better draw it stands, since the doubted value may be knowledge."""
    if not _may_redraw(run):
        return choice
    if check := _check_of_a_wrong_sum(run, choice.thought):
        yield Withdrawn()
        yield Correction("wrong_sum", "redraw")
        return (yield from _shown_again(check))
    if isinstance(choice, Finish):
        return (yield from _vetted_answer(run, choice))
    too_far = expect == "step" and goes_too_far(run, run.toolbox[choice.tool])
    if not (reason := "needless_call" if too_far else doubt(run, choice)):
        return choice
    yield Withdrawn()
    if reason == "needless_call" and expect == "step":
        better = yield from _moving_on(run, reason)
    else:
        better = yield from _sampled(run, reason, expect, choice.tool)
    return better or (yield from _shown_again(choice))


def _check_of_a_wrong_sum(run: Run, thought: str) -> Action | None:
    """All that follows a wrong sum rests on it, so the thought ends there and the calculator takes over."""
    tools = run.transcript.prompter.tools.values()
    calculator = next((tool for tool in tools if input_kind(tool) == "arithmetic" and only_reads(tool)), None)
    if not calculator or not (wrong := next((each for each in sums_in(thought) if not each.is_right), None)):
        return None
    check = Action(calculator.name, wrong.expression, f"{thought[: wrong.end]}.")
    return None if run.earlier_call(check) else check


def _vetted_answer(run: Run, answer: Finish) -> Yielding[Action | Finish]:
    next_hop = (to_next_hop(run) or to_skipped_tool(run, answer.answer)) if _may_narrow(run) else None
    if not (reason := "stopped_early" if next_hop else doubt(run, answer)):
        return (yield from _past_an_echo(run, _unless_a_guess(run, answer)))
    narrowing = next_hop or to_nearest_tool(run)
    if narrowing or reason == "copied_value":
        yield Withdrawn()
        if narrowing and _may_narrow(run):
            better = yield from _narrowed(run, reason, narrowing)
        else:
            better = yield from _sampled(run, reason, "step", None)
        if better:
            run.set_aside = answer
            return better
        yield from _shown_again(answer)
    return _unless_a_guess(run, answer)


def _past_an_echo(run: Run, answer: Finish) -> Yielding[Action | Finish]:
    if not (_may_narrow(run) and (narrowing := to_finding(run, answer.answer))):
        return answer
    yield Withdrawn()
    better = yield from _redraw(run, "echoed_input", Ask("answer", narrowing=narrowing), None)
    return better or (yield from _shown_again(answer))


def _unless_a_guess(run: Run, answer: Finish) -> Finish:
    if not run.steps or any(step.ok for step in run.steps):
        return answer
    bare_figure = numbers_in(answer.answer) and len(answer.answer.split()) <= 3
    tools_and_inputs = " ".join([run.transcript.prompter.tool_list, *(str(step.input) for step in run.calls)])
    if bare_figure or set() < stems(answer.answer) <= stems(tools_and_inputs) or doubt(run, answer):
        raise Stop("unfounded_answer", answer.answer)
    return answer


def in_place_of(run: Run, step: Step, expect: Expect) -> Yielding[Action | Finish | None]:
    """Another step for one that taught nothing, or None if the model is to see this one."""
    set_aside, run.set_aside = run.set_aside, None
    if set_aside and not step.ok:
        yield from _shown_again(set_aside)
        return _unless_a_guess(run, set_aside)
    assert step.outcome
    never_ran = step.outcome.kind == "bad_arguments"
    harmless = only_reads(run.toolbox[step.tool]) and (step.outcome.rejected_input or step.repeated)
    tries = run.settings.redraws * (_GUIDED_PER_REDRAW if harmless and _may_narrow(run) else 1)
    if not (_may_redraw(run) and (never_ran or harmless)) or run.discarded_in_a_row >= tries:
        return None
    if step.ok:
        return None if _STILL_WAITING.search(step.observation) else (yield from _moving_on(run, "repeated_call"))
    if harmless and _may_narrow(run):
        if is_astray(run):
            return (yield from _moving_on(run, "failed_call"))
        return (yield from _narrowed(run, "failed_call", after_failure(run), step.thought))
    return (yield from _sampled(run, "failed_call", "action" if never_ran else expect, step.tool))


def _moving_on(run: Run, reason: str) -> Yielding[Action | Finish | None]:
    """A model that makes a pointless call has lost its way to the next tool, or to the answer."""
    to_tool = to_next_hop if run.transcript.steps else to_nearest_tool
    if _may_narrow(run) and (narrowing := to_tool(run)):
        return (yield from _narrowed(run, reason, narrowing))
    thought = run.transcript.prompter.template.block("answer_thought")
    ask = Ask("answer", thought) if run.model.abilities().continues or _may_narrow(run) else Ask(redraw=1)
    better = yield from _redraw(run, reason, ask, None)
    return (yield from _past_an_echo(run, better)) if isinstance(better, Finish) else better


def _shown_again(choice: Action | Finish) -> Yielding[Action | Finish]:
    yield from as_text(choice)
    return choice


def _may_redraw(run: Run) -> bool:
    return run.settings.redraws > 0 and bool(run.toolbox) and run.model.abilities().samples


def _may_narrow(run: Run) -> bool:
    return run.settings.grammar and run.model.abilities().grammar


def _sampled(run: Run, reason: str, expect: Expect, chosen_tool: str | None) -> Yielding[Action | Finish | None]:
    for number in range(1, run.settings.redraws + 1):
        if better := (yield from _redraw(run, reason, Ask(expect, redraw=number), chosen_tool)):
            return better
    return None


def _narrowed(
    run: Run, reason: str, narrowing: Narrowing | None, thought: str = ""
) -> Yielding[Action | Finish | None]:
    return (yield from _redraw(run, reason, Ask("action", thought, narrowing=narrowing), None)) if narrowing else None


def _redraw(run: Run, reason: str, ask: Ask, chosen_tool: str | None) -> Yielding[Action | Finish | None]:
    """Chance must not pick a tool that changes things: it may call only `chosen_tool`, and those that read."""
    yield Correction(reason, "redraw")
    try:
        read = (yield from draw(run, ask)).read
    except Stop:
        return None
    if isinstance(read, Action):
        usable = (read.tool == chosen_tool or only_reads(run.toolbox[read.tool])) and not run.earlier_call(read)
    else:  # with no result to go on, an answer would be a guess that the model took for knowledge
        usable = ask.expect == "answer" or (ask.expect == "step" and any(step.ok for step in run.transcript.steps))
    if usable and not isinstance(read, FormatError) and not doubt(run, read):
        return read
    yield Withdrawn()
    return None
