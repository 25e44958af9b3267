"""Makes, judges and stores a plan's runs."""

import logging
import pickle
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any

from ...models import ModelError
from ..scoring import Judge
from ..tasks import Task
from .attempt import Ran, attempt
from .parallel import run_all
from .plan import Job, Plan
from .store import Store

Progress = Callable[[int, int], object]  # is given the runs done and their total

_FAILURES_BEFORE_A_PROBE = 3
_FAILURES_BEFORE_GIVING_UP = 20

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, plan: Plan, store: Store, judge: Judge, progress: Progress | None) -> None:
        self._plan, self._store, self._judge = plan, store, judge
        self._team = _Team([candidate.keywords for candidate in plan.candidates])
        self._progress = progress or (lambda done, total: None)
        self._failed: list[Job] = []
        self._done = self._failures_in_a_row = 0
        self.reused = 0  # runs that needed no model call

    def run(self, workers: int | None, executor: Executor | None) -> None:
        """Raises `ModelError` if the server goes down before each run has had one try."""
        if isinstance(executor, ProcessPoolExecutor) or type(executor).__module__.startswith("distributed"):
            _ = self._team.packed  # fails here, with our message, and not in one of the executor's threads
        self._progress(0, len(self._plan))
        run_all(self._calls(self._plan.jobs()), self._keep, self._team.stopping, workers, executor)
        again, self._failed, self._failures_in_a_row = self._failed, [], 0
        with suppress(ModelError):  # what fails again is shown apart
            run_all(self._calls(again), self._keep, self._team.stopping, workers, executor)

    def _calls(self, jobs: Iterable[Job]) -> Iterable[tuple[Job, Callable[[], Ran]]]:
        plan = self._plan
        for job in jobs:
            stored = self._store.replies(plan.replies_key(job))
            yield job, partial(self._team.attempt, job.candidate, plan.tasks[job.task], plan.seed(job), stored)

    def _keep(self, job: Job, ran: Ran) -> None:
        plan, task = self._plan, self._plan.tasks[job.task]
        self._store.add_replies(plan.replies_key(job), ran.replies)  # first, since a scorer may fail
        judgement = self._judge(task, ran.result)._asdict() if ran.result else {}
        self._store.put(plan.key(job), replace(ran.attempt, **judgement))
        if ran.result:
            self._done, self._failures_in_a_row = self._done + 1, 0
            self.reused += not ran.model_calls
            self._progress(self._done, len(plan))
            return
        log.info("task %s was not run: %s", task.id, ran.attempt.failure)
        self._failed.append(job)
        self._failures_in_a_row += 1
        if self._failures_in_a_row == _FAILURES_BEFORE_A_PROBE:
            plan.candidates[job.candidate].keywords["model"].identity()  # raises if the server is gone
        if self._failures_in_a_row == _FAILURES_BEFORE_GIVING_UP:
            raise ModelError(f"{self._failures_in_a_row} runs in a row failed: {ran.attempt.failure}")


class _Team:
    """Each candidate's keywords for `Agent`. They are pickled once, and unpickled once in each other process."""

    def __init__(self, keywords: Sequence[dict[str, Any]]) -> None:
        self._keywords = keywords
        self.stopping = threading.Event()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self.packed,)

    @cached_property
    def packed(self) -> bytes:
        try:
            from cloudpickle import dumps  # type: ignore[import-untyped, import-not-found, unused-ignore]
        except ImportError:
            dumps = pickle.dumps
        try:
            return bytes(dumps(self._keywords))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise ValueError(f"The model and tools can't be sent to another process ({error}); use workers.") from None

    def attempt(self, candidate: int, task: Task, seed: int | None, stored: Mapping[str, str]) -> Ran:
        return attempt(task, {**self._keywords[candidate], "seed": seed}, stored, self.stopping)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> _Team:
    return _Team(pickle.loads(packed))
