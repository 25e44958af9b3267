"""Runs templates that exist only in memory, and judges the runs."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...agent import Result
from ...models import Model, ModelError
from ...prompting import Exchange, Template, check_template
from ...tools import Tool
from ..runs import Ran, attempt, run_all
from ..scoring import Judge, Judgement, Mark
from ..tasks import Task
from .source import template_source


class Trial(NamedTuple):
    result: Result
    judgement: Judgement


class Score(NamedTuple):
    solved: int
    wrong: int
    tokens: int  # generated

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> "Score":
        marks = [trial.judgement.mark for trial in trials]
        tokens = sum(trial.result.usage.completion_tokens for trial in trials)
        return cls(marks.count(Mark.SOLVED), marks.count(Mark.WRONG), tokens)

    @property
    def quality(self) -> tuple[int, int]:
        return self.solved, -self.wrong

    def __str__(self) -> str:
        return f"{self.solved} right and {self.wrong} wrong, in {self.tokens} tokens"


@dataclass(frozen=True)
class Bench:
    """What every run of one tuning shares."""

    base: Template
    tools: tuple[Tool, ...]
    judge: Judge
    out: Path
    workers: int
    keywords: dict[str, Any]  # for `Agent`

    def template(self, examples: Sequence[Exchange], thoughts: bool) -> Template:
        return Template(self.out, {str(self.out.resolve()): template_source(self.base, examples, thoughts)})

    def reads_back(self, example: Exchange) -> bool:
        try:
            check_template(self.template([example], self.base.thoughts))
        except ValueError:
            return False
        return True

    def run(self, model: Model, jobs: Iterable[tuple[Task, Template]], **sampling: Any) -> list[Trial]:
        jobs, stopping, trials = list(jobs), threading.Event(), {}
        keywords = {**self.keywords, **sampling, "model": model, "tools": self.tools}

        def keep(number: int, ran: Ran) -> None:
            if not ran.result:
                raise ModelError(ran.attempt.failure)
            trials[number] = Trial(ran.result, self.judge(jobs[number][0], ran.result))

        calls = (partial(attempt, task, {**keywords, "template": template}, {}, stopping) for task, template in jobs)
        run_all(enumerate(calls), keep, stopping, self.workers)
        return [trials[number] for number in range(len(jobs))]
