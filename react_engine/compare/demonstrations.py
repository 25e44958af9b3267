"""Turns sampled runs that reached a known answer into worked examples."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from ..agent import Result
from ..agent.grounding import known_numbers, numbers_in
from ..prompting import Exchange, Step
from .scorers import contains
from .tasks import Task

_LONGEST_OBSERVATION = 600  # characters; a longer one would crowd the other examples out
_WORD = regex.compile(r"\p{Han}|[\p{L}\p{N}]+")


def demonstration(task: Task, result: Result, solved: bool) -> Exchange | None:
    """The shortest part of a run that leads through the tools to the task's answer, if there is one.

    A run that went on past the answer still shows the way to it.
    """
    steps = [step for step in result.steps if step.ok and not step.repeated]
    holds_answer = (number for number, step in enumerate(steps) if _reveals(step, task.answer))
    if (last := next(holds_answer, None)) is not None:
        steps = _leading_to(steps[: last + 1], task.question)
    elif not solved or task.answer.casefold() not in ("yes", "no"):  # a verdict is in no observation
        return None
    if not steps or _invents_a_number(task.question, steps):
        return None
    if any(len(step.observation) > _LONGEST_OBSERVATION for step in steps):
        return None
    return Exchange(task.question, task.answer, tuple(replace(step, outcome=None) for step in steps))


def length(example: Exchange) -> tuple[int, int]:
    return len(example.steps), sum(len(step.thought) + len(str(step.input)) for step in example.steps)


def _reveals(step: Step, answer: str) -> bool:
    """A tool that only echoes its input shows nothing."""
    return contains(step.observation, answer) and not contains(str(step.input or ""), answer)


def _leading_to(steps: Sequence[Step], question: str) -> list[Step]:
    """The last step, and each earlier one that a kept step's input learnt a word from."""
    kept = [steps[-1]]
    for step in reversed(steps[:-1]):
        needed = {word for later in kept for word in _words(str(later.input))} - _words(question)
        if needed & (_words(step.observation) - _words(str(step.input))):
            kept.insert(0, step)
    return kept


def _invents_a_number(question: str, steps: Sequence[Step]) -> bool:
    seen = question
    for step in steps:
        if numbers_in(str(step.input or "")) - known_numbers(seen):
            return True
        seen += f"\n{step.observation}"
    return False


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
