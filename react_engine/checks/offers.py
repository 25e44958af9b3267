"""Which tools a step is drawn again with.

A small model calls whichever tool it is steered to, even one that cancels what it has just found. So a tool that may
change things is offered only on evidence that the model or the question wants it.
"""

from collections.abc import Sequence

from ..tools import Tool
from .doubts import OWN_CHOICE, SOME_FIT, Judged, doubt_of, guesses
from .evidence import has_new_number
from .scene import Scene
from .sureness import SURE
from .values import fields, numbers, pieces, unfounded

# Fits with the question.
_MARGIN = 0.15
_LOOKALIKE = 0.35
_ANSWERING_FIELD = 0.45
_PLAIN_FIT = 0.5
# Numbers of tools.
_SHORTLIST = 3
_OFFERED = 6


def shortlist(call: Judged, scene: Scene) -> list[str]:
    """The tools to choose among once more, the best first, if the model was unsure of its first call."""
    if scene.steps:
        return []
    name, best, ruled_out = call.tool.name, max(scene.fits.values()), _unfit_to_replace(call, scene)
    # The encoder can't tell a question about a thing from a request to change it, but a change takes a further value.
    if not doubt_of(call, scene, redrawn=False):
        changing = {each: tool for each, tool in scene.tools.items() if tool.side_effects}
        ruled_out |= {each for each, tool in changing.items() if len(tool.required) > len(call.arguments)}
    near = [each for each, fit in scene.fits.items() if fit >= best - _MARGIN and each not in ruled_out][:_SHORTLIST]
    if near[:1] in ([], [name]):
        return []
    if call.sureness.tool < SURE:
        return near
    # Small models take the first tool listed, and are sure of it. Still, the encoder is a prior and no wall.
    return [*near, name] if name not in near and best >= SOME_FIT else []


def offered_instead(held: Sequence[Judged], scene: Scene) -> list[str]:
    """The nearest other tools, without those that need a number, such as an id, that the model had to guess."""
    unknown = {name for call in held for name in guesses(call, scene) if not isinstance(call.arguments[name], str)}
    ruled_out = {call.tool.name for call in held} | _unfit_to_replace(held[0], scene)
    usable = [name for name in scene.fits if unknown.isdisjoint(scene.tools[name].required)]
    least_fit = max(scene.fits.values()) - _MARGIN
    ruled_out |= {name for name in usable if scene.fits[name] < least_fit and not _may_be_a_search(scene.tools[name])}
    nearest = [name for name in usable if name not in ruled_out][:_OFFERED]
    return [name for name in scene.tools if name in nearest]


def worth_a_look(scene: Scene, answer: str | None) -> list[str]:
    """The tools for a further step in place of this answer or, with None, of any answer."""
    if max(scene.field_fits.values(), default=0) >= _ANSWERING_FIELD and numbers(scene.asked) <= scene.passed:
        return []  # a result has a field like the question
    found = {step.tool for step in scene.found}
    wanted = scene.held | ({step.tool for step in scene.steps} - found)  # chosen freely, but with no right key
    (best, fit), (_, next_fit), *_ = scene.fits.items()
    if fit >= max(_PLAIN_FIT, next_fit + _MARGIN) and (answer is None or has_new_number(answer, scene)):
        wanted.add(best)  # the question is plainly for this tool, whose result the model has made up
    spent = {scene.steps[-1].tool, *(step.tool for step in scene.found if len(fields(step.observation)) > 1)}
    takes_a_key = {name for name, tool in scene.tools.items() if len(tool.required) == 1}
    safe = [name for name, tool in scene.tools.items() if not tool.side_effects or name in wanted & takes_a_key - found]
    return [name for name in safe if name not in spent]


def leads_on(call: Judged, scene: Scene) -> bool:
    """Whether a call that the model wrote on a second look is worth more than the answer that it had."""
    if min(call.sureness.tool, call.sureness.least_argument) < OWN_CHOICE:
        return False
    result = pieces(scene.steps[-1].observation)
    uses_result = any(own <= result and own - scene.asked for own in map(pieces, call.arguments.values()))
    mends_failure = scene.last_failed and not call.tool.side_effects
    return (uses_result or mends_failure) and not unfounded(call.tool, call.required, scene.known)


def _may_be_a_search(tool: Tool) -> bool:
    """A tool that is unlike the question is of use only to look up what the model had to guess, which takes a text."""
    schemas = [tool.parameters["properties"].get(name) for name in tool.required]
    return not tool.side_effects or all(isinstance(each, dict) and each.get("type") == "string" for each in schemas)


def _unfit_to_replace(call: Judged, scene: Scene) -> set[str]:
    """No change replaces a call that only reads. Nor does a lesser lookalike, which would be used in its stead."""
    changing = {name for name, tool in scene.tools.items() if tool.side_effects}
    lookalikes = {name for name in changing if _LOOKALIKE <= scene.fits[name] < scene.fits[call.tool.name]}
    return lookalikes if call.tool.side_effects else changing
