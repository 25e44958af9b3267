"""Whether a call should be held back. Each doubt gives way to a model that is sure of itself.

The thresholds were chosen on the worlds in benchmarks/worlds/fitting and on the even half of BFCL.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..tools import Tool
from .scene import Scene
from .sureness import SURE, CallSureness
from .values import is_composed, numbers, pieces, unfounded

SOME_FIT = 0.25  # of a tool with the question. Below it, the encoder has no opinion
_WILD = 0.15  # the probability of an argument that is no better than a guess, wherever it came from
OWN_CHOICE = 0.5  # the model would have written it without a grammar too
_FORCED = 0.75
_LONG_QUESTION = 15  # different words


@dataclass(frozen=True)
class Judged:
    """A call with arguments that fit its schema."""

    tool: Tool
    arguments: Mapping[str, Any]
    sureness: CallSureness

    @property
    def required(self) -> dict[str, Any]:
        return {name: self.arguments[name] for name in self.tool.required}


def doubt_of(call: Judged, scene: Scene, redrawn: bool) -> str | None:
    """The code of what speaks against the call, if anything does. `redrawn` is for one that replaces a doubted call."""
    sureness = call.sureness
    if sureness.least >= SURE and not redrawn:
        return None
    if not scene.steps and _is_unfit(call, scene):
        return "unfit_tool"
    valued = {name: value for name, value in call.required.items() if not isinstance(value, bool)}
    if _least_probability(call, valued, scene) < _WILD or guesses(call, scene, redrawn):
        return "guessed_value"
    if redrawn and not call.arguments and sureness.tool < SURE:  # nothing ties it to the question
        return "unsure_tool"
    return "unsure_tool" if scene.found and call.tool.side_effects and sureness.tool < OWN_CHOICE else None


def _is_unfit(call: Judged, scene: Scene) -> bool:
    """No tool is like the question, and the model made the arguments fit. A search for a few words always fits."""
    if max(scene.fits.values()) >= SOME_FIT:
        return False
    if len(call.required) > 1:
        return _least_probability(call, call.arguments, scene) < _FORCED
    # A small model that puts a long problem into one formula does worse than one that works it out in words.
    is_long = len(scene.asked) >= _LONG_QUESTION
    return is_long and call.sureness.least_argument < SURE and any(map(_is_formula, call.required.values()))


def _least_probability(call: Judged, among: Mapping[str, Any], scene: Scene) -> float:
    names = [name for name, value in among.items() if not is_composed(value, scene.known)]
    return min((call.sureness.arguments[name] for name in names), default=1.0)


def _is_formula(value: object) -> bool:
    return isinstance(value, str) and not value.isdigit() and 0 < len(numbers(pieces(value))) == len(pieces(value))


def guesses(call: Judged, scene: Scene, redrawn: bool = False) -> list[str]:
    """The required arguments that came from nowhere. A model may be sure of one, as of 4 for "four"."""
    samples = numbers(pieces([call.tool.description, call.tool.parameters["properties"]]))

    def is_trusted(name: str) -> bool:
        is_copied = isinstance(call.arguments[name], str) and pieces(call.arguments[name]) & samples
        return call.sureness.arguments[name] >= SURE and not (redrawn or is_copied)

    return [name for name in unfounded(call.tool, call.required, scene.known) if not is_trusted(name)]
