"""Ends a run that has an answer: as a success if the answer can be believed."""

import math
from dataclasses import replace

from ...checks.confidence import Belief, belief_in
from ...checks.sureness import SURE, up_to
from ...parser import Finish
from ..result import Result
from .correct import Draft
from .requests import Flow
from .run import Run
from .showing import scene_now


def answered(run: Run, read: Finish, draft: Draft) -> Flow[Result]:
    belief = yield from _belief(run, read, draft)
    if belief.confidence is None or belief.confidence >= run.settings.min_confidence:
        return run.result("answered", read.answer, thought=read.thought, output=draft.output, **vars(belief))
    belief = replace(belief, doubts=belief.doubts or ("The confidence is below min_confidence.",))
    return run.result("unfounded_answer", read.answer, thought=read.thought, **vars(belief))


def _belief(run: Run, read: Finish, draft: Draft) -> Flow[Belief]:
    state = run.state
    if not (draft.tokens and run.is_checked):
        return Belief()
    tokens = up_to(draft.tokens, read.answer) if "text_after" in read.repairs else draft.tokens
    least = min(state.call_probability, *(math.exp(token.logprob) for token in tokens))
    if least >= SURE and not state.guessed:
        return Belief(least if state.steps else None)
    scene, typed = (yield from scene_now(run)), run.setup.output is not None
    return belief_in(read.answer, tokens, scene, state.call_probability, state.guessed, typed)
