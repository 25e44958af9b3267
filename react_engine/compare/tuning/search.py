"""Makes few-shot examples from the user's own tools, and searches for the set and order that solve most."""

import os
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ...agent import default_template
from ...models import DEFAULT_MODEL, Model, load_models
from ...models.load import ModelSpec
from ...prompting import Exchange, Template, load_template
from ...tools import as_tools
from ..results import points
from ..scoring import Judge, Mark, Scorer, get_scorer
from ..stats import Difference, paired_difference
from ..tasks import Task, Tasks, clusters, read_tasks
from .demonstrations import demonstration, length
from .trials import Bench, Score

_FEWEST_TO_SPLIT = 12  # with fewer tasks, each is worth more as an example than as a test

_Say = Callable[[str], None]


@dataclass(frozen=True)
class Tuning:
    """`before` and `after` count solved tasks among the `held_out` ones, which took no part in the search."""

    path: Path | None  # None if nothing was written
    verdict: str
    examples: int = 0
    held_out: int = 0
    before: int = 0
    after: int = 0
    gain: Difference | None = None

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "path": self.path and str(self.path)}


class _Choice(NamedTuple):
    examples: Sequence[Exchange]
    thoughts: bool
    with_original: bool  # the original's examples stay, before ours


def tune(
    tasks: Tasks,
    model: ModelSpec = DEFAULT_MODEL,
    tools: Iterable[Any] = (),
    *,
    out: str | PathLike[str],
    template: str | PathLike[str] | Template | None = None,
    teacher: ModelSpec | None = None,
    held_out: Tasks | None = None,
    scorer: str | Scorer | None = None,
    group_by: str | None = None,
    samples: int = 8,
    candidates: int = 6,
    max_examples: int = 6,
    workers: int = 1,
    progress: _Say = lambda message: None,
    **agent_keywords: Any,
) -> Tuning:
    """Writes `template`, with examples of its own, to `out`, unless it does worse so. Other keywords are `Agent`'s.

    Each task is tried up to `samples` times, by `teacher` if there is one. `candidates` templates are then scored.
    Without `held_out`, whole groups that make about a third of the tasks are kept from both, if there are 12 or more.
    """
    if min(samples, candidates, max_examples, workers) < 1:
        raise ValueError("samples, candidates, max_examples and workers must each be 1 or more.")
    (given, own_scorer), tools = read_tasks(tasks, group_by), as_tools(tools)
    judge = Judge(get_scorer(scorer or own_scorer), tools)
    student, teaching = load_models([model, teacher]) if teacher else 2 * load_models([model])
    base = load_template(template or default_template(student.abilities()))
    bench = Bench(base, tools, judge, Path(out), workers, agent_keywords)
    shuffler = random.Random(agent_keywords.get("seed") or 0)
    searched, tests = _split(given, shuffler) if held_out is None else _apart(given, read_tasks(held_out, group_by)[0])
    _check(bench, [*searched, *tests])

    examples = _demonstrations(bench, teaching, searched, samples, max_examples, progress)
    if not examples:
        advice = "Try a teacher, or more samples."
        return Tuning(None, f"No run reached its answer through the tools, so there are no examples. {advice}")
    original = Score.of(bench.run(student, ((task, bench.base) for task in searched)))
    progress(f"The original, on {len(searched)} tasks: {original}")
    choices = list(_choices(examples, bench.base, max_examples, shuffler, candidates))
    score, choice = _best([(_score(bench, student, each, searched, progress), each) for each in choices])
    if score.quality < original.quality:
        return Tuning(None, f"No gain, so nothing was written: {_against(score, original, f'{len(searched)} tasks')}.")
    best, count = _template(bench, choice), len(choice.examples)
    if not tests:
        advice = f"Give held-out tasks of other groups, or {_FEWEST_TO_SPLIT} or more tasks in several groups."
        return Tuning(_written(best, bench.out), f"No gain was measured, since no task was held out. {advice}", count)
    progress(f"Testing before and after, on {len(tests)} held-out tasks")
    return _tested(bench, student, best, count, tests)


def _check(bench: Bench, tasks: Sequence[Task]) -> None:
    if not bench.tools or any(task.tools for task in tasks):
        raise ValueError("Tuning needs tools that all the tasks share: its examples are runs that use them.")
    if bench.base.stands_alone:
        raise ValueError(f"{bench.base.path} has no place for examples. Tune a template that extends a shipped one.")
    if not bench.out.parent.is_dir():
        raise ValueError(f"There is no folder {bench.out.parent} to write {bench.out.name} in.")
    if os.path.lexists(bench.out):
        raise ValueError(f"{bench.out} exists, and may hold edits. Remove it, or name another file.")
    for task in tasks:
        bench.judge.check(task)


def _split(tasks: list[Task], shuffler: random.Random) -> tuple[list[Task], list[Task]]:
    """Holds out whole clusters, until they make a third of the tasks, and always leaves one to search on."""
    numbers, held = clusters(tasks), set()
    sizes, wanted = Counter(numbers), len(tasks) // 3 if len(tasks) >= _FEWEST_TO_SPLIT else 0
    for number in shuffler.sample(list(sizes), len(sizes) - 1):
        if wanted > 0:
            held.add(number)
            wanted -= sizes[number]
    return _apart([t for t, n in zip(tasks, numbers, strict=True) if n not in held], tasks)


def _apart(searched: list[Task], tests: list[Task]) -> tuple[list[Task], list[Task]]:
    """Takes out of `tests` each task that shares its question or its group with a searched one."""
    questions, groups = {task.question for task in searched}, {task.group.casefold() for task in searched if task.group}
    groups |= {task.group.casefold() for task in tests if task.group and task.question in questions}
    return searched, [t for t in tests if t.question not in questions and (t.group or "").casefold() not in groups]


def _demonstrations(
    bench: Bench, model: Model, tasks: Sequence[Task], samples: int, max_examples: int, progress: _Say
) -> list[Exchange]:
    """The first try is greedy. The later ones sample, and every other one is shown the examples found so far."""
    if bench.base.dialect == "native" and not model.abilities().own_tools:  # a teacher of another kind
        bench = replace(bench, base=load_template(default_template(model.abilities())))
    names = {tool.name for tools in (bench.tools, *(each.tools for each in bench.base.examples)) for tool in tools}
    found: dict[Task, Exchange] = {}
    for number in range(samples):
        if not (left := [task for task in tasks if task not in found]):
            break
        sampling = {"temperature": 0.8, "seed": (bench.keywords.get("seed") or 0) + 10 * number} if number else {}
        own = _varied(list(found.values()), max_examples) if number % 2 == 0 else []
        template = _template(bench, _Choice(own, bench.base.thoughts, True)) if own else bench.base
        for task, trial in zip(left, bench.run(model, ((task, template) for task in left), **sampling), strict=True):
            if (example := demonstration(task, *trial, names)) and bench.reads_back(example):
                found[task] = example
        progress(f"Try {number + 1}: {len(found)} of {len(tasks)} tasks have a worked example")
    return [found[task] for task in tasks if task in found]


def _varied(examples: Sequence[Exchange], count: int) -> list[Exchange]:
    """The shortest example of each sequence of tools, then the next shortest of each, and so on."""
    ranks: Counter[tuple[str, ...]] = Counter()
    ranked = []
    for example in sorted(examples, key=length):
        route = tuple(step.tool for step in example.steps)
        ranks[route] += 1
        ranked.append((ranks[route], examples.index(example)))
    return [examples[index] for index in sorted(index for _, index in sorted(ranked)[:count])]


def _choices(
    examples: Sequence[Exchange], base: Template, size: int, shuffler: random.Random, count: int
) -> Iterator[_Choice]:
    """First a varied set with the longest chains first, then random sets and orders. Each in up to three styles."""
    sets = [sorted(_varied(examples, size), key=lambda example: -len(example.steps))]
    for _ in range(count):
        if (drawn := shuffler.sample(examples, min(size, len(examples)))) not in sets:
            sets.append(drawn)
    styles = dict.fromkeys([(False, False), (base.thoughts, bool(base.examples)), (base.thoughts, False)])
    yield from [_Choice(chosen, *style) for chosen in sets for style in styles][:count]


def _template(bench: Bench, choice: _Choice) -> Template:
    return bench.template([*(bench.base.examples if choice.with_original else ()), *choice.examples], choice.thoughts)


def _score(bench: Bench, model: Model, choice: _Choice, tasks: Sequence[Task], progress: _Say) -> Score:
    """No task sees the examples made from its own cluster, unless there are no others: it could copy their answers."""
    cluster_of = {task.question: number for task, number in zip(tasks, clusters(tasks), strict=True)}
    templates: dict[tuple[str, ...], Template] = {}
    jobs = []
    for task in tasks:
        others = [each for each in choice.examples if cluster_of[each.question] != cluster_of[task.question]]
        if (shown := tuple(each.question for each in others)) not in templates:
            templates[shown] = _template(bench, choice._replace(examples=others or choice.examples))
        jobs.append((shown, task))
    score = Score.of(bench.run(model, ((task, templates[shown]) for shown, task in sorted(jobs, key=lambda j: j[0]))))
    style = f"{'with' if choice.thoughts else 'without'} thoughts" + ", after the original's" * choice.with_original
    progress(f"{len(choice.examples)} examples, {style}: {score}")
    return score


def _best(scored: Sequence[tuple[Score, _Choice]]) -> tuple[Score, _Choice]:
    """Of those that do best, the first that is about as cheap as any: a small gap in tokens is noise."""
    top = max(score.quality for score, _ in scored)
    best = [each for each in scored if each[0].quality == top]
    return next(each for each in best if each[0].tokens <= 1.25 * min(score.tokens for score, _ in best))


def _tested(bench: Bench, model: Model, tuned: Template, examples: int, tests: Sequence[Task]) -> Tuning:
    sides = [bench.run(model, ((task, template) for task in tests)) for template in (bench.base, tuned)]
    first, second = ([trial.judgement.mark == Mark.SOLVED for trial in trials] for trials in sides)
    gain, (before, after) = paired_difference(first, second, clusters(tests)), map(Score.of, sides)
    path = None if after.quality < before.quality else _written(tuned, bench.out)
    found = "No gain" if gain.difference <= 0 else "A clear gain" if gain.clear else "No clear gain"
    scores = _against(after, before, f"{len(tests)} held-out tasks")
    gap = f"the gap lies between {points(gain.low)} and {points(gain.high)} points"
    verdict = f"{found}{'' if path else ', so nothing was written'}: {scores}; {gap}."
    return Tuning(path, verdict, examples, len(tests), before.solved, after.solved, gain)


def _against(after: Score, before: Score, tasks: str) -> str:
    return (
        f"{after.solved} of {tasks} solved and {after.wrong} wrong, against {before.solved} and {before.wrong} before"
    )


def _written(template: Template, path: Path) -> Path:
    """Examples hold the tools' results, so the file is its owner's alone. No other file is replaced."""
    handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(handle, "w", encoding="utf-8") as file:
            file.write(template.source)
    except OSError as error:
        path.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None
    return path
