"""Whether a step should be drawn again. Each doubt gives way to a model that is sure of itself.

The thresholds were chosen on the worlds in benchmarks/worlds/fitting and on the even half of BFCL.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..tools import Tool
from .scene import Scene
from .sureness import SURE, CallSureness
from .values import fields, numbers, pieces, unfounded

# Fits with the question.
_NEAR_THE_BEST = 0.15
_SOME_FIT = 0.25  # below it, the encoder has no opinion
_ANSWERING_FIELD = 0.45
# Probabilities.
_WILD = 0.15  # of an argument that is no better than a guess, wherever it came from
_POSSIBLE = 0.2
_OWN_CHOICE = 0.5  # the model would have written it without a grammar too
_FORCED = 0.75
# Counts.
_SHORTLIST = 3
_OFFERED = 6
_LONG_QUESTION = 15  # different words


@dataclass(frozen=True)
class Judged:
    """A call with arguments that fit its schema."""

    tool: Tool
    arguments: Mapping[str, Any]
    sureness: CallSureness

    @property
    def required(self) -> dict[str, Any]:
        return {name: self.arguments[name] for name in self.tool.parameters.get("required", ())}


def shortlist(call: Judged, scene: Scene) -> list[str]:
    """The tools to choose among once more, the best first, if the model was unsure of its first call."""
    name, sureness, best = call.tool.name, call.sureness, max(scene.fits.values())
    near = [other for other, fit in scene.fits.items() if fit >= best - _NEAR_THE_BEST][:_SHORTLIST]
    if scene.steps or sureness.least >= SURE or name == near[0]:
        return []
    if sureness.tool < SURE:
        return near
    # Small models take the first tool listed, and are sure of it. Still, the encoder is a prior and no wall.
    return [*near, name] if name not in near and best >= _SOME_FIT else []


def doubt_of(call: Judged, scene: Scene, redrawn: bool) -> str | None:
    """The code of what speaks against the call, if anything does. `redrawn` is for one that replaces a doubted call."""
    sureness = call.sureness
    if sureness.least >= SURE and not redrawn:
        return None
    if not scene.steps and _is_unfit(call, scene):
        return "unfit_tool"
    wild = (sureness.arguments[name] < _WILD for name, value in call.required.items() if not isinstance(value, bool))
    if any(wild) or _guesses(call, scene, redrawn):
        return "guessed_value"
    if redrawn and not call.arguments and sureness.tool < SURE:  # nothing ties it to the question
        return "unsure_tool"
    return "unsure_tool" if scene.found and not _is_chosen(call) else None


def offered_instead(held: Sequence[Judged], scene: Scene) -> list[str]:
    """The nearest other tools, without those that need a number, such as an id, that the model had to guess."""
    tried = {call.tool.name for call in held}
    unknown = {name for call in held for name in _guesses(call, scene) if not isinstance(call.arguments[name], str)}
    usable = [name for name in scene.fits if unknown.isdisjoint(scene.tools[name].parameters.get("required", ()))]
    nearest = [name for name in usable if name not in tried][:_OFFERED]
    return [name for name in scene.tools if name in nearest]


def may_be_early(scene: Scene) -> bool:
    """Whether an answer now may skip a step: no field of a result is what was asked for, or a number is unused."""
    has_field = max(scene.field_fits.values(), default=0) >= _ANSWERING_FIELD
    return bool(scene.steps) and not (has_field and numbers(scene.asked) <= scene.passed)


def worth_a_look(scene: Scene) -> list[str]:
    """The tools but the last one used, and those that have given a whole record."""
    spent = {scene.steps[-1].tool, *(step.tool for step in scene.found if len(fields(step.observation)) > 1)}
    return [name for name in scene.tools if name not in spent]


def leads_on(call: Judged, scene: Scene) -> bool:
    """Whether a call that the model wrote on a second look is worth more than the answer that it had."""
    if call.tool.side_effects and len(call.required) > 1:  # a lookup takes a key, and a change often a value too
        return False
    if unfounded(call.tool, call.required, scene.known) or call.sureness.least_argument < _OWN_CHOICE:
        return False
    result = scene.steps[-1].observation
    uses_result = any(own <= pieces(result) and own - scene.asked for own in map(pieces, call.arguments.values()))
    gave_little = scene.last_failed or [bool(key) for key, _ in fields(result)] == [True]
    return (uses_result or gave_little) and _is_chosen(call)


def _is_chosen(call: Judged) -> bool:
    """A tool that may change things must be the model's own choice, and not what a grammar left over."""
    return call.sureness.tool >= (_OWN_CHOICE if call.tool.side_effects else _POSSIBLE)


def _is_unfit(call: Judged, scene: Scene) -> bool:
    """No tool is like the question, and the model made the arguments fit. A search for a few words always fits."""
    if max(scene.fits.values()) >= _SOME_FIT:
        return False
    if len(call.required) > 1:
        return call.sureness.least_argument < _FORCED
    # A small model that puts a long problem into one formula does worse than one that works it out in words.
    is_long = len(scene.asked) >= _LONG_QUESTION
    return is_long and call.sureness.least_argument < SURE and any(map(_is_formula, call.required.values()))


def _is_formula(value: object) -> bool:
    return isinstance(value, str) and not value.isdigit() and 0 < len(numbers(pieces(value))) == len(pieces(value))


def _guesses(call: Judged, scene: Scene, redrawn: bool = False) -> list[str]:
    """The required arguments that came from nowhere. A model may be sure of one, as of 4 for "four"."""
    samples = numbers(pieces([call.tool.description, call.tool.parameters["properties"]]))

    def is_trusted(name: str) -> bool:
        is_copied = isinstance(call.arguments[name], str) and pieces(call.arguments[name]) & samples
        return call.sureness.arguments[name] >= SURE and not (redrawn or is_copied)

    return [name for name in unfounded(call.tool, call.required, scene.known) if not is_trusted(name)]
