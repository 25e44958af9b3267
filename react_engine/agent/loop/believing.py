"""Ends a run that has an answer: as a success if the answer can be believed."""

from ...checks.confidence import Belief, belief_in
from ...parser import Finish
from ..result import Result
from .correct import Draft
from .requests import Flow
from .run import Run
from .showing import scene_now


def answered(run: Run, read: Finish, draft: Draft) -> Flow[Result]:
    belief, state = Belief(), run.state
    if draft.tokens and run.is_checked:
        scene = yield from scene_now(run)
        typed = run.setup.output is not None
        belief = belief_in(read.answer, draft.tokens, scene, state.call_probability, state.guessed, typed)
    if belief.confidence is None or belief.confidence >= run.settings.min_confidence:
        return run.result("answered", read.answer, thought=read.thought, output=draft.output, **vars(belief))
    belief = Belief(belief.confidence, belief.doubts or ("The confidence is below min_confidence.",), belief.evidence)
    return run.result("unfounded_answer", read.answer, thought=read.thought, **vars(belief))
