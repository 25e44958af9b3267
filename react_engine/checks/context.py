"""What the checks know of a run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..prompting import Exchange, Step
from ..tools import Tool


@dataclass(frozen=True)
class CheckContext:
    question: str
    background: str  # the instructions and notes
    history: Sequence[Exchange]
    steps: Sequence[Step]
    tools: Mapping[str, Tool]
    as_shown: Callable[[str], str]  # shortens a result as the prompt does

    def results(self) -> Iterator[str]:
        """The results of the calls that worked, in this turn and earlier ones, the newest first."""
        for steps in (self.steps, *(turn.steps for turn in reversed(self.history))):
            yield from (self.as_shown(step.observation) for step in reversed(steps) if step.ok)

    def sources(self) -> Iterator[str]:
        """Each text that a value may come from. An earlier answer that was no success is not one."""
        yield self.question
        yield from self.results()
        yield self.background
        for turn in reversed(self.history):
            yield f"{turn.question}\n{turn.answer if turn.believed else ''}"

    def may_change(self, tool: str) -> bool:
        return tool not in self.tools or self.tools[tool].side_effects
