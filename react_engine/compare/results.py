"""What a comparison found, in figures and in words."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .stats import Difference

FORMAT_VERSION = 3  # of summary.json
_BUT_WRONG = ", but is wrong more often"


@dataclass(frozen=True)
class ConfidenceBand:
    """The runs whose confidence lay from `low` up to `high`. A reply that the run withheld counts if it was right."""

    low: float
    high: float
    runs: int
    right: int
    mean: float  # of their confidence


@dataclass(frozen=True)
class Standing:
    """How one template did on one model. Runs that the server failed count in `failed` and nowhere else."""

    name: str
    template: str
    model: str
    solved: int
    total: int
    wrong: int  # a wrong answer was given as a success, or a call was made that the task doesn't allow
    declined: int  # the run or its reply said that it had failed
    failed: int
    low: float  # the 95% interval for `rate`
    high: float
    steps: dict[str, int]  # well_formed, repaired, corrected, unreadable
    redraws: int
    errors: dict[str, int]
    statuses: dict[str, int]
    spent: dict[str, float | None]  # steps (tool calls), tokens, seconds and cost, over all runs
    tokens_estimated: bool
    by_confidence: tuple[ConfidenceBand, ...]  # those that hold any runs

    @property
    def rate(self) -> float:
        return self.solved / self.total if self.total else 0.0

    @property
    def per_solved(self) -> dict[str, float | None]:
        """What a solved task costs, with the unsolved ones paid for too."""
        return {
            name: None if value is None or not self.solved else value / self.solved
            for name, value in self.spent.items()
        }

    def to_dict(self) -> dict[str, Any]:
        derived = {"rate": self.rate, "per_solved": self.per_solved}
        return {**asdict(self), "by_confidence": list(map(asdict, self.by_confidence)), **derived}


@dataclass(frozen=True, kw_only=True)
class Pair(Difference):
    """Over the runs that both of them finished. `a` is the baseline, if there is one."""

    a: str
    b: str
    only_a: int  # runs that a solved and b did not
    only_b: int
    unit: str  # what a cluster is: "task" or "group"
    wrong_a: int = 0  # runs that a got wrong
    wrong_b: int = 0

    @property
    def wrong_more_often(self) -> str | None:
        """The one with more wrong runs. `better` and `difference` go by the right ones alone."""
        return None if self.wrong_a == self.wrong_b else self.a if self.wrong_a > self.wrong_b else self.b

    @property
    def worse(self) -> str | None:
        return None if not self.clear else self.a if self.difference > 0 else self.b

    @property
    def better(self) -> str | None:
        return None if not self.clear else self.b if self.difference > 0 else self.a

    @property
    def lead(self) -> str:
        """For a difference that isn't clear: which is ahead, and what would settle it."""
        if not self.more_needed:
            but = f", but {self.wrong_more_often} is wrong more often" if self.wrong_more_often else ""
            return f"{self.a} and {self.b} get the same number right{but}"
        ahead, behind = (self.b, self.a) if self.difference > 0 else (self.a, self.b)
        gap = f"{ahead} is {points(abs(self.difference)).lstrip('+')} points ahead of {behind} on these tasks"
        return f"{gap}{_BUT_WRONG * (self.wrong_more_often == ahead)}, and {settling(self.more_needed, self.unit)}"

    @property
    def verdict(self) -> str:
        if not self.clear:
            return f"no clear difference: {self.lead}"
        least, most = sorted(map(abs, (self.low, self.high)))
        gap, least_gap, most_gap = (points(value).lstrip("+") for value in (abs(self.difference), least, most))
        claim, but = ("solves more", _BUT_WRONG) if self.wrong_more_often == self.better else ("is better", "")
        return f"{self.better} {claim}, by {gap} points (between {least_gap} and {most_gap}){but}"

    def to_dict(self) -> dict[str, Any]:
        derived = {"better": self.better, "wrong_more_often": self.wrong_more_often, "verdict": self.verdict}
        return {"a": self.a, "b": self.b, **asdict(self), **derived}


@dataclass(frozen=True)
class Comparison:
    templates: tuple[Standing, ...]  # in the order given
    pairs: tuple[Pair, ...]
    baseline: str | None  # None where all pairs were compared
    notes: tuple[str, ...]  # what a reader should know before trusting the verdict
    record: dict[str, Any]  # what is needed to repeat it
    reused: int  # runs that needed no model call
    report: Path | None

    @property
    def ranked(self) -> list[Standing]:
        """By the share solved, then by the fewest wrong, and then by the fewest tokens."""
        return sorted(self.templates, key=lambda each: (-each.rate, each.wrong, each.spent["tokens"]))

    @property
    def verdict(self) -> str:
        """What was found, with the right and wrong runs of the leader and of the baseline or the runner-up."""
        leader, *others = self.ranked
        counts = f"{leader.name} got {leader.solved} of {leader.total} right and {leader.wrong} wrong"
        if not others:
            return f"{counts}."
        rival = next((each for each in others if each.name == self.baseline), others[0])
        counts += f"; {rival.name} got {rival.solved} of {rival.total} right and {rival.wrong} wrong."
        if len(self.pairs) == 1 and self.pairs[0].clear:
            return f"{self.pairs[0].verdict}. {counts}"
        sentences = [_wins(won) for each in self.ranked if (won := [p for p in self.pairs if p.better == each.name])]
        del sentences[2:]
        # The open question that matters: whether the leader should replace the baseline, or else its widest lead.
        if unsettled := [pair for pair in self.pairs if not pair.clear and leader.name in (pair.a, pair.b)]:
            widest = max(unsettled, key=lambda pair: abs(pair.difference))
            sentences.append(f"{'Not yet clear' if sentences else 'No clear difference'}: {widest.lead}.")
        return " ".join([*sentences, counts])

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "verdict": self.verdict,
            "baseline": self.baseline,
            "notes": list(self.notes),
            "templates": [standing.to_dict() for standing in self.templates],
            "pairs": [pair.to_dict() for pair in self.pairs],
            "record": self.record,
        }


def settling(more: int, unit: str) -> str:
    return f"about {more:,} more {unit}{'s' * (more > 1)} would settle it"


def points(share: float) -> str:
    """Write a share in percentage points, with its sign. What is not 0 is never rounded to it."""
    value = share * 100
    return f"{value:+.0f}" if abs(value) >= 0.95 else f"{value:+.1g}" if abs(value) > 1e-4 else "0"


def figure(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}" if value >= 0.1 else f"{value:.2g}"


def p_text(p: float) -> str:
    """Write a p-value, never rounded up to the 0.05 that it is below."""
    return "< 0.001" if p < 0.001 else f"{min(p, 0.049) if p < 0.05 else p:.3f}"


def _wins(won: Sequence[Pair]) -> str:
    """Say whom the winner of these clear pairs beats, and whether it pays for that with wrong runs."""
    beaten = _listed([str(pair.worse) for pair in won])
    if safer := [str(pair.worse) for pair in won if pair.wrong_more_often == pair.better]:
        return f"{won[0].better} solves more than {beaten}{_BUT_WRONG} than {_listed(safer)}."
    return f"{won[0].better} is better than {beaten}."


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
