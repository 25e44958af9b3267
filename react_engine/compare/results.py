"""What a comparison found, in figures and in words."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .stats import Difference

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Standing:
    """How one template did on one model. Runs that the server failed count in `failed` and nowhere else."""

    name: str
    template: str
    model: str
    solved: int
    total: int
    wrong: int  # the run reported success, and the scorer disagrees
    unanswered: int  # the run said itself that it had failed
    failed: int
    low: float  # the 95% interval for `rate`
    high: float
    steps: dict[str, int]  # well_formed, repaired, corrected, unreadable
    redraws: int
    errors: dict[str, int]
    statuses: dict[str, int]
    spent: dict[str, float | None]  # steps (tool calls), tokens, seconds and cost, over all runs
    tokens_estimated: bool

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
        return {**asdict(self), "rate": self.rate, "per_solved": self.per_solved}


@dataclass(frozen=True)
class Pair(Difference):
    """Over the runs that both of them finished."""

    a: str
    b: str
    only_a: int  # runs that a solved and b did not
    only_b: int

    @property
    def worse(self) -> str | None:
        return None if not self.clear else self.a if self.difference > 0 else self.b

    @property
    def better(self) -> str | None:
        return None if not self.clear else self.b if self.difference > 0 else self.a

    @property
    def verdict(self) -> str:
        if not self.clear:
            return f"no clear difference: the gap lies between {points(self.low)} and {points(self.high)} points"
        least, most = sorted(map(abs, (self.low, self.high)))
        gap, least_gap, most_gap = (points(value).lstrip("+") for value in (abs(self.difference), least, most))
        return f"{self.better} is better, by {gap} points (between {least_gap} and {most_gap})"

    def to_dict(self) -> dict[str, Any]:
        return {"a": self.a, "b": self.b, **asdict(self), "better": self.better, "verdict": self.verdict}


@dataclass(frozen=True)
class Comparison:
    templates: tuple[Standing, ...]  # in the order given
    pairs: tuple[Pair, ...]
    notes: tuple[str, ...]  # what a reader should know before trusting the verdict
    record: dict[str, Any]  # what is needed to repeat it
    reused: int  # runs that were already stored
    report: Path | None

    @property
    def ranked(self) -> list[Standing]:
        """By the share solved, and then by the fewest tokens."""
        return sorted(self.templates, key=lambda standing: (-standing.rate, standing.spent["tokens"]))

    @property
    def verdict(self) -> str:
        leader, clear = self.ranked[0], [pair for pair in self.pairs if pair.clear]
        if not self.pairs:
            return f"{leader.name} solved {leader.solved} of {leader.total}."
        if len(self.pairs) == 1:
            (pair,) = self.pairs
            if pair.clear:
                return f"{pair.verdict}."
            return f"N{pair.verdict[1:]} ({pair.b} minus {pair.a})."
        if not clear:
            return f"No clear difference among the {len(self.templates)}: these tasks can't tell them apart."
        beaten = {each.name: [str(pair.worse) for pair in clear if pair.better == each.name] for each in self.ranked}
        best = next(name for name, losers in beaten.items() if losers)
        if len(beaten[best]) == len(self.templates) - 1:
            return f"{best} is better than each of the other {len(beaten[best])}."
        level = [name for name in beaten if name != best and name not in beaten[best] and best not in beaten[name]]
        rest = f" It has no clear difference from {_listed(level)}." if level else ""
        return f"{best} is better than {_listed(beaten[best])}.{rest}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "verdict": self.verdict,
            "notes": list(self.notes),
            "templates": [standing.to_dict() for standing in self.templates],
            "pairs": [pair.to_dict() for pair in self.pairs],
            "record": self.record,
        }


def points(share: float) -> str:
    """In percentage points, with its sign. What is not 0 is never rounded to it."""
    value = share * 100
    return f"{value:+.0f}" if abs(value) >= 0.95 else f"{value:+.1g}" if abs(value) > 1e-4 else "0"


def figure(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}" if value >= 0.1 else f"{value:.2g}"


def p_text(p: float) -> str:
    """Never rounded up to the 0.05 that it is below."""
    return "< 0.001" if p < 0.001 else f"{min(p, 0.049) if p < 0.05 else p:.3f}"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
