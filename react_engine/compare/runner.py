"""Makes the runs that the store lacks: in this thread, in several, or on any executor."""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial

from ..models import ModelError
from .attempt import Attempt, Team
from .plan import Job, Plan
from .store import Store

Progress = Callable[[int, int], object]  # is given the runs done, stored ones included, and their total

_EXECUTOR_WIDTH = 64
_FAILURES_BEFORE_A_PROBE = 3
_FAILURES_BEFORE_GIVING_UP = 20

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, plan: Plan, team: Team, store: Store, progress: Progress | None) -> None:
        self._plan, self._team, self._store = plan, team, store
        self._progress = progress or (lambda done, total: None)
        self._failures_in_a_row = 0
        self.reused = self._done = sum(store.failed(plan.key(job)) is False for job in plan.jobs())

    def run(self, workers: int | None, executor: Executor | None) -> None:
        """Raises `ModelError` if the server goes down before each run has had one try."""
        self._progress(self._done, len(self._plan))
        if executor:
            if isinstance(executor, ProcessPoolExecutor) or type(executor).__module__.startswith("distributed"):
                _ = self._team.packed  # fails here, with our message, and not in one of the executor's threads
            self._both_passes(partial(self._on, executor, workers or _EXECUTOR_WIDTH))
        elif workers and workers > 1:
            pool = ThreadPoolExecutor(workers, "compare")
            try:
                self._both_passes(partial(self._on, pool, workers))
            finally:
                pool.shutdown(wait=False)
        else:
            self._both_passes(self._here)

    def _both_passes(self, run_all: Callable[[Iterable[Job]], None]) -> None:
        plan, store = self._plan, self._store
        try:
            run_all(job for job in plan.jobs() if store.failed(plan.key(job)) is None)
            self._failures_in_a_row = 0
            with suppress(ModelError):  # what fails again is shown apart
                run_all(job for job in plan.jobs() if store.failed(plan.key(job)))
        finally:
            self._team.stopping.set()

    def _here(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            self._keep(job, self._call(job)())

    def _on(self, executor: Executor, width: int, jobs: Iterable[Job]) -> None:
        """Only `width` runs are handed out at a time, so memory doesn't grow with the job."""
        running: dict[Future[Attempt], Job] = {}

        def keep_some() -> None:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                self._keep(running[future], future.result())
                del running[future]

        try:
            for job in jobs:
                running[executor.submit(self._call(job))] = job
                if len(running) >= width:
                    keep_some()
            while running:
                keep_some()
        finally:
            for future, job in running.items():
                if not future.cancel() and future.done() and not future.exception():
                    self._store.put(self._plan.key(job), future.result())

    def _call(self, job: Job) -> Callable[[], Attempt]:
        return partial(self._team.attempt, job.candidate, self._plan.tasks[job.task].question, self._plan.seed(job))

    def _keep(self, job: Job, attempt: Attempt) -> None:
        self._store.put(self._plan.key(job), attempt)
        self._failures_in_a_row = self._failures_in_a_row + 1 if attempt.failed else 0
        if not attempt.failed:
            self._done += 1
            self._progress(self._done, len(self._plan))
            return
        log.info("task %s was not run: %s", self._plan.tasks[job.task].id, attempt.failure)
        if self._failures_in_a_row == _FAILURES_BEFORE_A_PROBE:
            self._plan.agents[job.candidate].model.identity()  # raises if the server is gone
        if self._failures_in_a_row == _FAILURES_BEFORE_GIVING_UP:
            raise ModelError(f"{self._failures_in_a_row} runs in a row failed: {attempt.failure}")
