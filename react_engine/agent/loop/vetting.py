"""Gets the model's next step, and draws it again where the checks have a doubt."""

from ...checks.doubts import Judged, doubt_of, guesses
from ...checks.offers import leads_on, offered_instead, shortlist, worth_a_look
from ...checks.scene import Scene
from ...checks.sureness import SURE, is_sure, of_calls
from ...parser import Action
from ...prompting import Step
from ...tools import ArgumentError, Outcome
from ...tools.toolbox import CallKey, call_key
from ..events import Correction, Text, Withdrawn
from ..result import Stop
from .correct import Draft, corrected
from .draw import Ask, draw
from .requests import Flow
from .run import Run
from .showing import list_tools, scene_now

_MOST_LOOKS = 3  # that lead to a call, in one run


def next_step(run: Run) -> Flow[Draft]:
    yield from list_tools(run)
    state = run.state
    if run.is_checked and run.settings.redraws:
        draft = yield from (_demanded_call(run) if state.must_act else _vetted(run))
    else:
        draft = yield from corrected(run, "action" if state.must_act else "step")
    state.call_probability = min([state.call_probability, *(call.sureness.least for call in _judged(run, draft))])
    return draft


def _demanded_call(run: Run) -> Flow[Draft]:
    """The caller wants a call, so one with a guessed value gives way only to a sound call of another tool."""
    draft = yield from corrected(run, "action")
    calls = _judged(run, draft)
    if len(calls) != 1 or len(run.toolbox) == 1 or calls[0].sureness.least >= SURE:
        return draft
    scene = yield from scene_now(run)
    if not guesses(calls[0], scene, redrawn=True) or not (offered := offered_instead(calls, scene)):
        return draft
    yield from _withdraw(draft, "guessed_value")
    run.show(offered)
    again = yield from corrected(run, "action")
    others = _judged(run, again)
    return again if others and not any(_doubt(run, call, scene, redrawn=True) for call in others) else draft


def _vetted(run: Run) -> Flow[Draft]:
    """A scene may need the encoder, so none is made for a model that is sure, or that gives no probabilities."""
    may_look = bool(run.state.steps) and len(run.toolbox) > 1 and run.state.looks < _MOST_LOOKS
    if may_look and run.state.call_probability < SURE:  # where no look can follow, an answer streams as it comes
        may_look = bool(worth_a_look((yield from scene_now(run)), None))
    draft = yield from corrected(run, "step", "hold" if may_look else "show")
    if not draft.tokens:
        return draft
    if isinstance(draft.read, Action):
        return (yield from _vetted_call(run, draft))
    if may_look:
        if not is_sure(draft.tokens) and (further := (yield from _second_look(run, draft.read.answer))):
            return further
        yield Text("answer", draft.read.answer)
    return draft


def _vetted_call(run: Run, draft: Draft) -> Flow[Draft]:
    """A call that is doubted does not run. The model writes the step again without that tool, or else answers."""
    calls = _judged(run, draft)
    if all(call.sureness.least >= SURE for call in calls):
        return draft
    scene = yield from scene_now(run)
    if len(calls) == 1 and (nearest := shortlist(calls[0], scene)):
        yield from _withdraw(draft, "unsure_tool")
        run.show(nearest)
        again = yield from corrected(run, "step")
        if all(call.sureness.tool >= min(calls[0].sureness.tool, SURE) for call in _judged(run, again)):
            draft = again  # but a shorter list must not talk the model into a tool that it is less sure of
    held: list[Judged] = []
    redraws_left = 0 if scene.found else run.settings.redraws  # with a result in hand, it is time to answer
    while calls := _judged(run, draft):
        doubts = [_doubt(run, call, scene, redrawn=bool(held)) for call in calls]
        if not (doubts[0] and all(doubts)):  # of several calls, none is dropped for a doubt about it alone
            break
        yield from _withdraw(draft, doubts[0])
        held += calls
        run.state.discarded += (_discarded(call, draft.read.thought) for call in calls)
        run.state.guessed |= doubts[0] == "guessed_value"
        offered = offered_instead(held, scene) if redraws_left else []
        if offered or doubts[0] == "unfit_tool":  # with no tool in view, a model works the problem out itself
            run.show(offered)
        draft = yield from corrected(run, "step" if offered else "answer")
        redraws_left -= 1
    return draft


def _second_look(run: Run, answer: str) -> Flow[Draft | None]:
    """Small models answer after one call. The model is asked once whether it needs another, and is free to answer."""
    scene, prompter = (yield from scene_now(run)), run.transcript.prompter
    if not (others := worth_a_look(scene, answer)):
        return None
    nudge = prompter.template.block("look_again", question=prompter.writer.defuse(run.state.question))
    run.transcript.use(prompter.allowing(others))
    try:
        drawn = yield from draw(run, Ask(aside=[prompter.aside(nudge)], answers="stop"))
    except Stop:  # a limit was met, but the answer is there
        return None
    if not isinstance(drawn.read, Action):
        return None
    calls = _judged(run, draft := Draft(drawn.read, drawn.reply.tokens))
    is_new = all(call.tool.name in others and not run.record.was_made(_key(call)) for call in calls)
    if not (calls and is_new and all(leads_on(call, scene) for call in calls)):
        return None
    run.state.looks += 1
    yield Correction("early_answer", "redraw")
    return draft


def _judged(run: Run, draft: Draft) -> list[Judged]:
    """The step's calls. None are judged if one has bad arguments, which the model will be told of anyway."""
    if not (isinstance(draft.read, Action) and draft.tokens):
        return []
    try:
        calls = [(call.tool, run.toolbox[call.tool].bind(call.input)) for call in draft.read.calls]
    except ArgumentError:
        return []
    sureness = of_calls(draft.tokens, draft.read.thought, calls)
    return [Judged(run.toolbox[name], given, sure) for (name, given), sure in zip(calls, sureness, strict=True)]


def _doubt(run: Run, call: Judged, scene: Scene, redrawn: bool) -> str | None:
    if run.settings.hold_repeats and call.sureness.least < SURE and _key(call) in run.record.barred:
        return "repeated_call"
    return doubt_of(call, scene, redrawn)


def _key(call: Judged) -> CallKey:
    return call_key(call.tool, dict(call.arguments))


def _withdraw(draft: Draft, code: str) -> Flow[None]:
    if draft.read.thought:
        yield Withdrawn()
    yield Correction(code, "redraw")


def _discarded(call: Judged, thought: str) -> Step:
    arguments = dict(call.arguments)
    return Step(call.tool.name, arguments, "", thought, Outcome("doubted", arguments=arguments), discarded=True)
