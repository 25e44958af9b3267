"""Turns sampled runs that reached a known answer into worked examples."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import regex

from ...agent import Result
from ...prompting import Exchange, Step
from ..scoring import Judgement, Mark, numbers, says_answer
from ..tasks import Task

_LONGEST_OBSERVATION = 600  # characters; a longer one would crowd the other examples out
_WORD = regex.compile(r"\p{Han}|[\p{L}\p{N}]+")


def demonstration(task: Task, result: Result, judgement: Judgement, tool_names: Collection[str]) -> Exchange | None:
    """The shortest part of a run that leads through the tools to the task's answer, if there is one.

    A run that went on past the answer still shows the way to it.
    """
    answer = ", ".join(part.split("|")[0] for part in task.answer) if isinstance(task.answer, tuple) else task.answer
    steps = [step for step in result.steps if not step.repeated and (step.ok or task.unanswerable)]
    last = next((number for number, step in enumerate(steps) if _reveals(step, task)), None)
    if task.calls or answer is None:  # every call may matter, and only the model has words for how it went
        if judgement.mark != Mark.SOLVED or not result.success:
            return None
        answer = result.answer
    elif judgement.stray_tool:
        return None
    else:
        if last is not None:
            steps = _leading_to(steps[: last + 1], task.question)
        elif judgement.mark != Mark.SOLVED or answer.casefold() not in ("yes", "no"):  # a verdict is in no observation
            return None
        if _invents_a_number(task.question, steps):
            return None
    if not (steps or task.unanswerable) or any(len(step.observation) > _LONGEST_OBSERVATION for step in steps):
        return None
    shown = (replace(step, outcome=None, thought=_fitting_thought(step, tool_names)) for step in steps)
    return Exchange(task.question, answer, tuple(shown))


def length(example: Exchange) -> tuple[int, int]:
    return len(example.steps), sum(len(step.thought) + len(str(step.input)) for step in example.steps)


def _fitting_thought(step: Step, tool_names: Collection[str]) -> str:
    """A thought that names another tool is dropped, since it would teach the model to say one thing and do another."""
    said = _spaced(step.thought)
    own = _spaced(step.tool)
    others = (_spaced(name) for name in tool_names if name != step.tool)
    return "" if any(name in (said.replace(own, " ") if name in own else said) for name in others) else step.thought


def _reveals(step: Step, task: Task) -> bool:
    """Whether the result holds the answer. A tool that only echoes its input shows nothing."""
    return says_answer(step.observation, task) and not says_answer(str(step.input or ""), task)


def _leading_to(steps: Sequence[Step], question: str) -> list[Step]:
    """The last step, and each earlier one that a kept step's input learnt a word from."""
    kept = [steps[-1]]
    for step in reversed(steps[:-1]):
        needed = {word for later in kept for word in _values(later)} - _words(question)
        if needed & (_words(step.observation) - _values(step)):
            kept.insert(0, step)
    return kept


def _invents_a_number(question: str, steps: Sequence[Step]) -> bool:
    """Whether a call has a number that neither the question nor an earlier result gave. Signs don't count."""
    seen = question
    for step in steps:
        if set(map(abs, numbers(str(step.input or "")))) - set(map(abs, numbers(seen))):
            return True
        seen += f"\n{step.observation}"
    return False


def _values(step: Step) -> set[str]:
    """The words of a call's input, without the names of its arguments."""
    return _words(str(list(step.input.values()) if isinstance(step.input, dict) else step.input))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "
