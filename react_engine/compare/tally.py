"""Scores the stored runs, and adds them up."""

from collections import Counter
from enum import IntEnum
from itertools import combinations

from .attempt import STEP_FORMS, Attempt
from .plan import Job, Plan
from .results import Pair, Standing
from .scorers import Scorer
from .stats import clusters_needed, paired_difference, rate_interval
from .store import Store
from .tasks import Task


class Mark(IntEnum):
    SOLVED = 0
    WRONG = 1
    UNANSWERED = 2
    FAILED = 3


class Tally:
    """Keeps one byte for each run. The runs themselves stay in the store."""

    def __init__(self, plan: Plan, store: Store, scorer: Scorer) -> None:
        self.plan, self.store = plan, store
        self.failure = ""  # the last that the server gave
        self._clusters = [cluster for cluster in plan.clusters for _ in range(plan.repeats)]
        self._marks = [bytearray() for _ in plan.candidates]
        self.standings = tuple(self._standing(number, scorer) for number in range(len(plan.candidates)))
        couples = list(combinations(range(len(plan.candidates)), 2))
        self.pairs = tuple(self._pair(a, b, len(couples)) for a, b in couples)

    def marks(self, candidate: int, task: int) -> bytearray:
        """One for each repeat."""
        return self._marks[candidate][task * self.plan.repeats : (task + 1) * self.plan.repeats]

    def cost(self, candidate: int, prompt_tokens: float, completion_tokens: float) -> float | None:
        price = self.plan.settings.prices.get(self.plan.agents[candidate].model.name)
        return (prompt_tokens * price[0] + completion_tokens * price[1]) / 1e6 if price else None

    def notes(self) -> tuple[str, ...]:
        plan, notes = self.plan, []
        if failed := sum(standing.failed for standing in self.standings):
            notes.append(
                f"The server failed {failed} of {len(plan)} runs. They are not scored, and are tried again when the "
                f"comparison is repeated. The last failure: {self.failure}"
            )
        clusters, pairs = len(set(plan.clusters)), len(self.pairs)
        unit = "groups" if clusters < len(plan.tasks) else "tasks"
        if clusters < len(plan.tasks):
            notes.append(f"The {len(plan.tasks)} tasks fall into {clusters} independent group{'s' * (clusters > 1)}.")
        if pairs and clusters < (needed := clusters_needed(pairs)):
            fix = f"add {unit}, or compare fewer at once" if pairs > 1 else f"add {unit}"
            notes.append(f"No difference can be clear with fewer than {needed} independent {unit}: {fix}.")
        if plan.repeats > 1 and not plan.settings.temperature:
            notes.append("At temperature 0, the repeats of a task differ little or not at all.")
        return tuple(notes)

    def _standing(self, number: int, scorer: Scorer) -> Standing:
        plan, marks = self.plan, self._marks[number]
        forms, errors, statuses = Counter(dict.fromkeys(STEP_FORMS, 0)), Counter[str](), Counter[str]()
        calls = read = written = redraws = 0
        seconds, estimated = 0.0, False
        for position, task in enumerate(plan.tasks):
            for repeat in range(plan.repeats):
                attempt = self.store.get(plan.key(Job(number, position, repeat)))
                marks.append(_mark(attempt, task, scorer))
                if attempt.failed:
                    self.failure = attempt.failure
                    continue
                forms.update(attempt.forms)
                errors.update(attempt.errors)
                statuses[attempt.status] += 1
                calls += attempt.tool_calls
                read += attempt.prompt_tokens
                written += attempt.completion_tokens
                redraws += attempt.redraws
                seconds += attempt.seconds
                estimated |= attempt.estimated
        scored = [run for run, mark in enumerate(marks) if mark != Mark.FAILED]
        low, high = rate_interval(
            [marks[run] == Mark.SOLVED for run in scored], [self._clusters[run] for run in scored]
        )
        candidate = plan.candidates[number]
        return Standing(
            candidate.name,
            candidate.template,
            candidate.model,
            solved=marks.count(Mark.SOLVED),
            total=len(scored),
            wrong=marks.count(Mark.WRONG),
            unanswered=marks.count(Mark.UNANSWERED),
            failed=marks.count(Mark.FAILED),
            low=low,
            high=high,
            steps=dict(forms),
            redraws=redraws,
            errors=dict(errors.most_common()),
            statuses=dict(statuses.most_common()),
            spent={
                "steps": calls,
                "tokens": read + written,
                "seconds": seconds,
                "cost": self.cost(number, read, written),
            },
            tokens_estimated=estimated,
        )

    def _pair(self, first: int, second: int, pairs: int) -> Pair:
        sides = self._marks[first], self._marks[second]
        shared = [run for run, marks in enumerate(zip(*sides, strict=True)) if Mark.FAILED not in marks]
        a, b = ([marks[run] == Mark.SOLVED for run in shared] for marks in sides)
        difference = paired_difference(a, b, [self._clusters[run] for run in shared], pairs=pairs)
        both = sum(map(min, a, b))
        names = self.plan.candidates[first].name, self.plan.candidates[second].name
        return Pair(**vars(difference), a=names[0], b=names[1], only_a=sum(a) - both, only_b=sum(b) - both)


def is_correct(scorer: Scorer, reply: str, task: Task) -> bool:
    try:
        verdict: object = scorer(reply, task.answer)
    except Exception as error:
        raise ValueError(f"The scorer failed on task {task.id}: {type(error).__name__}: {error}") from error
    if isinstance(verdict, float) and verdict not in (0, 1):
        raise ValueError(f"The scorer gave {verdict} for task {task.id}; it must say True or False.")
    return bool(verdict)


def _mark(attempt: Attempt, task: Task, scorer: Scorer) -> Mark:
    if attempt.failed:
        return Mark.FAILED
    if attempt.status != "answered":
        return Mark.UNANSWERED
    return Mark.SOLVED if is_correct(scorer, attempt.reply or "", task) else Mark.WRONG
