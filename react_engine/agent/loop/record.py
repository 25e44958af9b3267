"""Which calls a run has made, and so which it must not make again."""

from collections.abc import Sequence
from dataclasses import replace

from ...prompting import Exchange, Step
from ...tools import ArgumentError, Toolbox
from ...tools.toolbox import CallKey, call_key

_UNKNOWN = ("timeout", "still_running", "interrupted")
_HELD_BACK = ("repeat", "refused", "unapproved", "bad_arguments", "still_running")
HELD_REPEATS = 2  # in a row, which end a run. The first is pointed out
SAME_READINGS = 4  # of one call with one result, in a row, which end a run


class CallRecord:
    """A call that changes things is barred until another has come between. So is one that the user refused."""

    def __init__(self, toolbox: Toolbox, history: Sequence[Exchange] = ()) -> None:
        self._toolbox = toolbox
        self._observations: dict[CallKey, str] = {}
        self.barred: dict[CallKey, Step] = {}
        self.pointed_out: set[CallKey] = set()
        self._held_repeats = self._same_readings = 0  # among the last steps
        self._last: tuple[CallKey, str] | None = None
        for step in _unsettled(history):
            self.note(step)
        self._held_repeats, self._last = 0, None

    @property
    def is_stuck(self) -> bool:
        """Whether the model keeps making a call that teaches it nothing."""
        return self._held_repeats >= HELD_REPEATS or self._same_readings >= SAME_READINGS

    def note(self, step: Step) -> Step:
        """Add a step, and return it with `repeated` set."""
        key = self._key(step)
        repeated = step.kind == "repeat" or self._observations.get(key) == step.observation
        self._observations[key] = step.observation
        tool = self._toolbox.get(step.tool)
        self._held_repeats = self._held_repeats + 1 if repeated and step.kind in _HELD_BACK else 0
        is_reading = tool and not tool.side_effects
        self._same_readings = self._same_readings + 1 if is_reading and self._last == (key, step.observation) else 1
        self._last = key, step.observation
        if step.kind == "repeat":
            self.pointed_out.add(key)
        elif step.kind == "refused":
            self.barred[key] = step
        elif tool and tool.side_effects and step.started:
            # We never see what the caller's own tools do, so their calls lift no bar from a call that ran here.
            ours = {} if tool.function else self.barred
            self.barred = {other: kept for other, kept in ours.items() if self._toolbox[kept.tool].function}
            self.barred[key] = step
            self.pointed_out = set()
        return step if step.repeated == repeated else replace(step, repeated=repeated)

    def _key(self, step: Step) -> CallKey:
        try:
            tool, bound = self._toolbox[step.tool], step.outcome.arguments if step.outcome else None
            return call_key(tool, tool.bind(step.input) if bound is None else bound)
        except (ArgumentError, KeyError):
            return step.tool, repr(step.input)


def _unsettled(history: Sequence[Exchange]) -> list[Step]:
    """The calls of earlier turns whose end the user was never told. Any other may be asked for anew."""
    steps: list[Step] = []
    for turn in reversed(history):
        if turn.answer is not None:
            return [*(step for step in turn.steps[-1:] if step.kind in _UNKNOWN), *steps]
        steps[:0] = (step for step in turn.steps if step.started)
    return steps
