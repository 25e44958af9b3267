"""Makes few-shot examples from the user's own tools, and searches for the set and order that solve most."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ..agent import Agent, Result
from ..agent.agent import ModelSpec
from ..models import DEFAULT_MODEL, Model, load_model
from ..prompting import Exchange, Template, check_template, load_template
from ..tools import Tool, as_tools
from .demonstrations import demonstration, length
from .scorers import Scorer, get_scorer
from .stats import Difference, paired_difference
from .tasks import Task, as_tasks, load_task_file
from .tuned_template import template_source

Tasks = str | PathLike[str] | Iterable[Task | Mapping[str, Any]]

_FEWEST_TO_SPLIT = 12  # with fewer tasks, each is worth more as an example than as a test


@dataclass(frozen=True)
class Tuning:
    """`before` and `after` count solved tasks among the `held_out` ones, which took no part in the search."""

    path: Path | None  # None if no run reached its answer through the tools, so that nothing was written
    examples: int = 0
    held_out: int = 0
    before: int = 0
    after: int = 0
    gain: Difference | None = None

    @property
    def verdict(self) -> str:
        if not self.path:
            return (
                "No run reached its answer through the tools, so there are no examples. Try a teacher, or more samples."
            )
        if not self.gain:
            return (
                f"No gain was measured, since no task was held out. Give held-out tasks, or {_FEWEST_TO_SPLIT} or more."
            )
        scores = f"{self.after} of {self.held_out} held-out tasks solved, against {self.before} before"
        gap = f"the gap lies between {self.gain.low * 100:+.0f} and {self.gain.high * 100:+.0f} points"
        if self.after <= self.before:
            return f"No gain: {scores}; {gap}."
        return f"{'A clear gain' if self.gain.clear else 'No clear gain'}: {scores}; {gap}."

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "path": self.path and str(self.path), "verdict": self.verdict}


def tune(
    tasks: Tasks,
    model: ModelSpec = DEFAULT_MODEL,
    tools: Iterable[Any] = (),
    *,
    out: str | PathLike[str],
    template: str | PathLike[str] | Template = "classic",
    teacher: ModelSpec | None = None,
    held_out: Tasks | None = None,
    scorer: str | Scorer | None = None,
    samples: int = 8,
    candidates: int = 6,
    max_examples: int = 6,
    workers: int = 1,
    progress: Callable[[str], None] = lambda message: None,
    **settings: Any,
) -> Tuning:
    """Writes `template`, with examples of its own, to `out`. Other keywords are `Agent`'s.

    Each task is tried up to `samples` times, by `teacher` if there is one. `candidates` templates are then scored.
    Without `held_out`, a third of the tasks is kept from both, if there are 12 or more.
    """
    searched, own_scorer = _read(tasks)
    bench = _Bench(
        load_template(template), as_tools(tools), get_scorer(scorer or own_scorer), Path(out), workers, settings
    )
    if min(samples, candidates, max_examples, workers) < 1:
        raise ValueError("samples, candidates, max_examples and workers must each be 1 or more.")
    bench.check()
    shuffler = random.Random(settings.get("seed") or 0)
    searched, tests = _split(searched, shuffler) if held_out is None else (searched, _read(held_out)[0])
    questions = {task.question for task in searched}
    tests = [task for task in tests if task.question not in questions]
    student = load_model(model)

    examples = _demonstrations(bench, load_model(teacher or student), searched, samples, max_examples, progress)
    if not examples:
        return Tuning(None)
    scores: dict[Template, tuple[int, int]] = {}
    for chosen, thoughts in _candidates(examples, bench.base.thoughts, max_examples, candidates, shuffler):
        candidate = bench.template(chosen, thoughts)
        runs = bench.run(student, candidate, searched)
        solved, tokens = sum(solved for _, solved in runs), sum(result.usage.completion_tokens for result, _ in runs)
        scores[candidate] = solved, tokens
        style = "with" if thoughts else "without"
        progress(f"{len(chosen)} examples, {style} thoughts: {solved}/{len(searched)} solved in {tokens} tokens")
    best = _best(scores)
    bench.out.write_text(best.source, "utf-8")
    if not tests:
        return Tuning(bench.out, len(best.examples))

    progress(f"Testing before and after, on {len(tests)} held-out tasks")
    before, after = ([solved for _, solved in bench.run(student, each, tests)] for each in (bench.base, best))
    gain = paired_difference(before, after, [task.group for task in tests])
    return Tuning(bench.out, len(best.examples), len(tests), sum(before), sum(after), gain)


@dataclass(frozen=True)
class _Bench:
    """What every run of one tuning shares."""

    base: Template
    tools: tuple[Tool, ...]
    scorer: Scorer
    out: Path
    workers: int
    settings: dict[str, Any]

    def check(self) -> None:
        if not self.tools:
            raise ValueError("Tuning needs tools: its examples are runs that use them.")
        if self.base.stands_alone:
            raise ValueError(f"{self.base.path} has no place for examples. Tune a template that extends a shipped one.")
        if not self.out.parent.is_dir():
            raise ValueError(f"There is no folder {self.out.parent} to write {self.out.name} in.")
        if self.out.exists():
            raise ValueError(f"{self.out} exists, and may hold edits. Remove it, or name another file.")

    def template(self, examples: Sequence[Exchange], thoughts: bool) -> Template:
        return Template(self.out, {str(self.out.resolve()): template_source(self.base, examples, thoughts)})

    def reads_back(self, example: Exchange) -> bool:
        try:
            check_template(self.template([example], self.base.thoughts))
        except ValueError:
            return False
        return True

    def run(
        self, model: Model, template: Template, tasks: Sequence[Task], **sampling: Any
    ) -> list[tuple[Result, bool]]:
        agent = Agent(model, self.tools, template=template, **{**self.settings, **sampling})

        def attempt(task: Task) -> tuple[Result, bool]:
            result = agent.run(task.question)
            return result, result.success and self.scorer(result.answer or "", task.answer)

        if self.workers == 1:  # on this thread, so that Ctrl-C stops it at once
            return list(map(attempt, tasks))
        with ThreadPoolExecutor(self.workers) as pool:
            return list(pool.map(attempt, tasks))


def _best(scores: Mapping[Template, tuple[int, int]]) -> Template:
    """Of those that solve most, the first that is about as cheap as any: a small gap in tokens is noise."""
    most = max(solved for solved, _ in scores.values())
    tokens = {template: tokens for template, (solved, tokens) in scores.items() if solved == most}
    return next(template for template in tokens if tokens[template] <= 1.25 * min(tokens.values()))


def _read(tasks: Tasks) -> tuple[list[Task], Scorer | None]:
    return load_task_file(tasks) if isinstance(tasks, str | PathLike) else (as_tasks(tasks), None)


def _split(tasks: list[Task], shuffler: random.Random) -> tuple[list[Task], list[Task]]:
    if len(tasks) < _FEWEST_TO_SPLIT:
        return tasks, []
    held = set(shuffler.sample(range(len(tasks)), len(tasks) // 3))
    return [task for n, task in enumerate(tasks) if n not in held], [tasks[n] for n in sorted(held)]


def _demonstrations(
    bench: _Bench, model: Model, tasks: Sequence[Task], samples: int, max_examples: int, progress: Callable[[str], None]
) -> list[Exchange]:
    """The first try is greedy. The later ones sample, and are shown the examples found so far beside the template's."""
    found: dict[Task, Exchange] = {}
    for number in range(samples):
        if not (left := [task for task in tasks if task not in found]):
            break
        sampling = {"temperature": 0.8, "seed": (bench.settings.get("seed") or 0) + 10 * number} if number else {}
        template = bench.template([], bench.base.thoughts)
        own = _varied(list(found.values()), max_examples) if number % 2 == 0 else []
        template.examples = (*bench.base.examples, *own)
        for task, (result, solved) in zip(left, bench.run(model, template, left, **sampling), strict=True):
            if (example := demonstration(task, result, solved)) and bench.reads_back(example):
                found[task] = example
        progress(f"Try {number + 1}: {len(found)} of {len(tasks)} tasks have a worked example")
    return [found[task] for task in tasks if task in found]


def _varied(examples: Sequence[Exchange], count: int) -> list[Exchange]:
    """The shortest example of each sequence of tools, then the next shortest of each, and so on."""
    ranks: dict[tuple[str, ...], int] = {}
    ranked = []
    for example in sorted(examples, key=length):
        route = tuple(step.tool for step in example.steps)
        ranks[route] = ranks.get(route, 0) + 1
        ranked.append((ranks[route], examples.index(example)))
    return [examples[index] for index in sorted(index for _, index in sorted(ranked)[:count])]


def _candidates(
    examples: Sequence[Exchange], thoughts: bool, size: int, count: int, shuffler: random.Random
) -> Iterator[tuple[list[Exchange], bool]]:
    """First a varied set with the longest chains first, then random sets and orders. Each with and without thoughts.

    A model leans to the last examples, and a redraw can mend a run that stops early but not one that goes too far.
    """
    sets = [sorted(_varied(examples, size), key=lambda example: -len(example.steps))]
    for _ in range(count):
        if (drawn := shuffler.sample(examples, min(size, len(examples)))) not in sets:
            sets.append(drawn)
    styles = dict.fromkeys([False, thoughts])
    yield from [(chosen, style) for chosen in sets for style in styles][:count]
