"""Which tools the model is shown, and what it has before it. Both may run the encoder, which is `Work`."""

from dataclasses import replace
from functools import partial

from ...checks.ranking import tool_fits
from ...checks.scene import Scene, scene_of
from .requests import Flow, Work
from .run import Run

_MOST_LISTED = 24  # of more tools than this, only the following are listed
_FOR_THE_QUESTION = 12
_FOR_A_RESULT = 4
_RESULT_READ = 300  # characters
_STEPS_READ = 8  # and as many earlier turns, so that a step's cost doesn't grow with the run


def list_tools(run: Run) -> Flow[None]:
    """The model may still call a tool that is not listed."""
    if len(run.toolbox) > _MOST_LISTED:
        steps = [step for step in run.state.steps[-_STEPS_READ:] if step.tool in run.toolbox]
        names = [*(yield from _fits(run))][:_FOR_THE_QUESTION] + [step.tool for step in steps]
        if steps:  # the tool for a second hop may be like the result, and not like the question
            text = f"{steps[-1].observation[:_RESULT_READ]} {run.state.question}"
            names += [*(yield Work(partial(tool_fits, [text], tuple(run.toolbox.values()))))][:_FOR_A_RESULT]
        run.listed = list(dict.fromkeys(names))
    run.show(None)


def scene_now(run: Run) -> Flow[Scene]:
    state, shorten = run.state, partial(run.setup.writer.shortened, limit=run.settings.max_observation_chars)
    earlier = [
        text
        for turn in state.history[-_STEPS_READ:]
        for text in (turn.question, turn.answer or "", *(shorten(step.observation) for step in turn.steps if step.ok))
    ]
    steps = [replace(step, observation=shorten(step.observation)) for step in state.steps[-_STEPS_READ:]]
    background = " ".join([run.setup.instructions, state.notes, *earlier])
    fits = yield from _fits(run)
    held = {step.tool for step in state.discarded}
    scene: Scene = yield Work(partial(scene_of, state.question, background, steps, held, run.toolbox, fits))
    return scene


def _fits(run: Run) -> Flow[dict[str, float]]:
    """A follow-up may make sense only with the question before it."""
    if not run.fits:
        questions = [run.state.question, *(f"{old.question} {run.state.question}" for old in run.state.history[-1:])]
        run.fits = yield Work(partial(tool_fits, questions, tuple(run.toolbox.values())))
    return run.fits
