"""What the model had before it when it wrote a step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..prompting import Step
from ..tools import Tool
from .ranking import in_words, likeness
from .values import fields, pieces

_MOST_FIELDS = 40


@dataclass(frozen=True)
class Scene:
    tools: Mapping[str, Tool]
    fits: Mapping[str, float]  # how well each tool fits the question, the best first
    steps: Sequence[Step]  # the last few, with their results as long as the model saw them
    found: Sequence[Step]  # those of them that gave something
    field_fits: Mapping[str, float]  # how well each key in their results fits the question
    asked: set[str]  # the words and numbers of the question
    known: set[str]  # those that a value may come from
    passed: set[str]  # those that went into a call which gave something
    held: set[str]  # the tools of calls that were doubted

    @property
    def last_failed(self) -> bool:
        return bool(self.steps) and not (self.found and self.found[-1] is self.steps[-1])


def scene_of(
    question: str,
    background: str,
    steps: Sequence[Step],
    held: set[str],
    tools: Mapping[str, Tool],
    fits: Mapping[str, float],
) -> Scene:
    """`background` is the text of instructions, notes and earlier turns. This may run the encoder."""
    found = [step for step in steps if step.ok and fields(step.observation)]
    keys = list(dict.fromkeys(key for step in reversed(found) for key, _ in fields(step.observation) if key))
    keys = keys[:_MOST_FIELDS]
    field_fits = dict(zip(keys, likeness(question, list(map(in_words, keys))), strict=True))
    asked = pieces(question)
    known = asked.union(pieces(background), *(pieces(step.observation) for step in found))
    return Scene(tools, fits, steps, found, field_fits, asked, known, pieces([step.input for step in found]), held)
