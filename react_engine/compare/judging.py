"""Marks a run as solved, wrong or declined."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import IntEnum
from typing import Any, NamedTuple

from ..agent import Result
from ..tools import Tool
from .calls import check_wanted, compare_calls, made_calls
from .scorers import SCORERS, Scorer, admits_failure, contains, get_scorer
from .tasks import Task


class Mark(IntEnum):
    SOLVED = 0
    WRONG = 1
    DECLINED = 2
    FAILED = 3  # by the server


class Judgement(NamedTuple):
    mark: Mark
    sound: bool = False  # its calls and reply are right, whether or not the run trusted them
    reason: str = ""  # what was wrong with its calls
    stray_tool: str = ""  # the first tool that it should not have called


class Judge:
    """Call it with a task and a run's `Result` for a `Judgement`. `scorer` is anything that `get_scorer` takes."""

    def __init__(self, tools: Sequence[Tool], scorer: str | Scorer | None = None) -> None:
        self._scorer, self._shared_tools = get_scorer(scorer), tools
        self.name = getattr(self._scorer, "__name__", type(self._scorer).__name__)  # for the report
        self._extras: set[str] = set()
        with suppress(ValueError):  # a function written in C may have no signature
            self._extras = set(list(inspect.signature(self._scorer).parameters)[2:]) & {"result", "task"}

    def _tools(self, task: Task) -> Mapping[str, Tool]:
        return {tool.name: tool for tool in task.tools or self._shared_tools}

    def check(self, tasks: Sequence[Task]) -> None:
        """Raise ValueError, with its file and line, for the first task that can't be scored."""
        for task in tasks:
            try:
                check_wanted(task, self._tools(task))
                if self._scorer in SCORERS.values():
                    says_answer("", task, self._scorer)
            except ValueError as error:
                raise ValueError(f"{task.place or task.id}: {error}") from None

    def __call__(self, task: Task, result: Result) -> Judgement:
        missing, stray = compare_calls(task, result, self._tools(task))
        reason = " ".join([*(f"Called {call}, unasked." for call in stray), *(f"Missed {call}." for call in missing)])
        if stray:
            return Judgement(Mark.WRONG, False, reason, stray[0].tool.name)
        finished = result.status in ("answered", "tool_call")
        sound = not missing and (finished or result.status == "unfounded_answer") and self._is_right(task, result)
        if task.unanswerable:
            solved = sound or not (missing or finished)
        else:
            solved = sound and (finished or not (task.calls or task.answer))
        claimed = not admits_failure(result.answer or "") if result.success else finished and bool(missing)
        return Judgement(Mark.SOLVED if solved else Mark.WRONG if claimed else Mark.DECLINED, sound, reason)

    def _is_right(self, task: Task, result: Result) -> bool:
        if task.answer is None and "result" not in self._extras:
            return not task.unanswerable or admits_failure(result.answer or "")
        if self._scorer is contains and self._repeats_a_failed_order(task, result):
            return False
        return self._score(result.answer or "", task, result)

    def _repeats_a_failed_order(self, task: Task, result: Result) -> bool:
        """Whether the answer stands in the question and in a changing call that failed, and in no call that worked."""
        if all(step.ok for step in result.steps) or not says_answer(task.question, task):
            return False
        failed = [call for call in made_calls(result, self._tools(task)) if call.tool.side_effects and not call.ok]
        worked = (f"{step.input} {step.observation}" for step in result.steps if step.ok)
        return any(says_answer(str(call), task) for call in failed) and not says_answer(" ".join(worked), task)

    def _score(self, reply: str, task: Task, result: Result) -> bool:
        extras: dict[str, Any] = {"result": result, "task": task}
        answer = list(task.answer) if isinstance(task.answer, tuple) else task.answer
        try:
            if self._scorer in SCORERS.values():
                return says_answer(reply, task, self._scorer)
            verdict: object = self._scorer(reply, answer, **{name: extras[name] for name in self._extras})
        except Exception as error:
            raise ValueError(f"The scorer failed on task {task.id}: {type(error).__name__}: {error}") from error
        if isinstance(verdict, float) and verdict not in (0, 1):
            raise ValueError(f"The scorer gave {verdict} for task {task.id}; it must say True or False.")
        return bool(verdict)


def says_answer(text: str, task: Task, scorer: Scorer = contains) -> bool:
    """Whether the text gives the task's answer, or each of its parts in one of the forms that `|` separates."""
    if isinstance(task.answer, str):
        return scorer(text, task.answer)
    return all(any(scorer(text, form) for form in part.split("|")) for part in task.parts)
