"""`compare`: from tasks and templates to a verdict."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from os import PathLike
from pathlib import Path
from typing import Any

from ..agent.agent import ModelSpec
from ..models import DEFAULT_MODEL, Model, ModelError, load_model
from ..prompting import Template, load_template, template_names
from ..tools import as_tools
from .attempt import Team
from .exports import write_exports
from .fingerprint import digest, tools_digest
from .plan import Plan
from .results import Comparison
from .runner import Progress, Runner
from .scorers import SCORERS, Scorer, get_scorer
from .store import open_store
from .tally import Tally, is_correct
from .tasks import Task, as_tasks, load_task_file

AnyPath = str | PathLike[str]


def compare(
    tasks: AnyPath | Iterable[Task | Mapping[str, Any]],
    templates: Iterable[AnyPath | Template] | None = None,
    model: ModelSpec | Iterable[ModelSpec] = DEFAULT_MODEL,
    tools: Iterable[Any] = (),
    *,
    models: Iterable[ModelSpec] | None = None,
    out: AnyPath | None = None,
    repeats: int = 1,
    workers: int | None = None,
    executor: Executor | None = None,
    scorer: str | Scorer | None = None,
    group_by: str | None = None,
    depends_on: Iterable[AnyPath] = (),
    tools_version: str = "",
    progress: Progress | None = None,
    **agent_keywords: Any,
) -> Comparison:
    """Runs each template (by default, each shipped one) on each model and each task. Other keywords go to `Agent`.

    `out` is the folder for the stored runs and the report; with none, nothing is kept. `workers` is how many runs go
    at once: in threads, or on `executor`. `depends_on` names files that the tools read, beyond those that their code
    shows, and `tools_version` is any text that stands for the rest: a change in either means new runs. `progress` is
    called with the runs done and their total. Raises ValueError for bad input, and `ModelError` if a model can't be
    reached; the runs made until then are kept.
    """
    for name, count in (("repeats", repeats), ("workers", workers)):
        if count is not None and count < 1:
            raise ValueError(f"{name} must be 1 or more, not {count}.")
    if "fallbacks" in agent_keywords:
        raise ValueError("A comparison takes no fallbacks, since it would score one model's runs as another's.")
    task_list, judge, scorer_name = _tasks_and_scorer(tasks, scorer, group_by)
    tools, folder = as_tools(tools), None if out is None else Path(out)
    template_list, model_list = _templates(templates), _models(model if models is None else models)
    team = Team(
        [{**agent_keywords, "model": m, "tools": tools, "template": t} for m in model_list for t in template_list]
    )
    behind_tools = tools_digest([*tools, agent_keywords.get("approve")], _existing(depends_on), ignore=folder)
    if tools_version:
        behind_tools = digest([behind_tools, tools_version])

    with open_store(folder) as store:
        plan = Plan(team.agents, task_list, repeats, behind_tools)
        runner = Runner(plan, team, store, progress)
        runner.run(workers, executor)
        tally = Tally(plan, store, judge)
        if not any(standing.total for standing in tally.standings):
            raise ModelError(f"Every run failed: {tally.failure}")
        record = {**plan.record, "scorer": scorer_name}
        report = folder / "report.html" if folder else None
        comparison = Comparison(tally.standings, tally.pairs, tally.notes(), record, runner.reused, report)
        if folder:
            write_exports(folder, comparison, tally)
    return comparison


def _tasks_and_scorer(tasks: Any, scorer: str | Scorer | None, group_by: str | None) -> tuple[list[Task], Scorer, str]:
    task_list, own = (
        load_task_file(tasks, group_by) if isinstance(tasks, str | PathLike) else (as_tasks(tasks, group_by), None)
    )
    if scorer is None and own:
        return task_list, own, f"correct() in {Path(tasks).name}"
    judge = get_scorer(scorer)
    if judge in SCORERS.values():
        for task in task_list:  # an answer that the scorer can't use is reported before any run
            is_correct(judge, "", task)
    return task_list, judge, scorer if isinstance(scorer, str) else getattr(judge, "__name__", type(judge).__name__)


def _templates(given: Any) -> list[Template]:
    given = [given] if isinstance(given, str | PathLike | Template) else list(given or ())
    templates = [load_template(each) for each in given or template_names()]
    for number, template in enumerate(templates):
        if any((other.path, other.digest) == (template.path, template.digest) for other in templates[:number]):
            raise ValueError(f"The template {template.name} is given twice. To compare it with itself, copy its file.")
    return templates


def _models(given: Any) -> list[Model]:
    specs = [given] if isinstance(given, str | Model) or callable(given) else list(given)
    if not specs:
        raise ValueError("Give at least one model.")
    models = [load_model(spec) for spec in specs]
    for number, spec in enumerate(specs):
        if spec in specs[:number]:
            raise ValueError(f"The model {models[number].name} is given twice.")
    return models


def _existing(paths: Iterable[AnyPath]) -> list[Path]:
    found = [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
    for path in found:
        if not path.exists():
            raise ValueError(f"{path}: no such file or folder")
    return found
