"""What a comparison is to run, and the keys under which its runs are stored."""

import platform
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from .. import __version__
from ..agent import Agent, Settings
from ..prompting import Template
from .fingerprint import digest, model_function_digest
from .tasks import Task


@dataclass(frozen=True)
class Candidate:
    """One template on one model. `key` changes with all that can change a run."""

    name: str
    template: str
    model: str
    key: str


class Job(NamedTuple):
    """One run. The first two are positions in the plan's lists."""

    candidate: int
    task: int
    repeat: int


class Plan:
    """`agents` holds every template on the first model, then on the next. Making a plan reaches the models."""

    def __init__(self, agents: Sequence[Agent], tasks: Sequence[Task], repeats: int, tools_digest: str) -> None:
        self.agents, self.tasks, self.repeats = agents, tasks, repeats
        self.settings = agents[0].settings
        self.task_keys = _told_apart(digest([task.question, task.answer]) for task in tasks)
        self.clusters = _clusters(tasks)

        templates = list(dict.fromkeys(agent.template for agent in agents))
        models = list(dict.fromkeys(agent.model for agent in agents))
        template_names = dict(zip(templates, _template_names(templates), strict=True))
        model_names = dict(zip(models, _told_apart(model.name for model in models), strict=True))
        identities = {model: {**model.identity(), "function": model_function_digest(model)} for model in models}
        shared = [__version__, _deciding(self.settings), agents[0].instructions, tools_digest]
        keys = _told_apart(digest([agent.template.digest, identities[agent.model], shared]) for agent in agents)
        self.candidates = []
        for agent, key in zip(agents, keys, strict=True):
            template, model = template_names[agent.template], model_names[agent.model]
            name = template if len(models) == 1 else model if len(templates) == 1 else f"{template} on {model}"
            self.candidates.append(Candidate(name, template, model, key))

        self.record: dict[str, Any] = {
            "versions": {"react-engine": __version__, "python": platform.python_version()},
            "models": [{k: v for k, v in identities[model].items() if v is not None} for model in models],
            "templates": [{"name": name, "hash": each.digest} for each, name in template_names.items()],
            "tasks": {
                "count": len(tasks),
                "groups": len(set(self.clusters)),
                "hash": digest(self.task_keys + self.clusters),
            },
            "tools": {"names": [tool.name for tool in agents[0].tools], "hash": tools_digest},
            "instructions": agents[0].instructions,
            "settings": {**asdict(self.settings), "seed": self.settings.seed or 0},
            "repeats": repeats,
        }

    def __len__(self) -> int:
        return len(self.candidates) * len(self.tasks) * self.repeats

    def jobs(self) -> Iterator[Job]:
        """One candidate after another, so that a server keeps its model loaded and the prompt's opening cached."""
        for candidate in range(len(self.candidates)):
            for task in range(len(self.tasks)):
                for repeat in range(self.repeats):
                    yield Job(candidate, task, repeat)

    def key(self, job: Job) -> tuple[str, str, int]:
        return self.candidates[job.candidate].key, self.task_keys[job.task], job.repeat

    def seed(self, job: Job) -> int | None:
        """The same for every candidate. Tasks differ too, since one seed for all would make them lucky together."""
        if not job.repeat and not self.settings.temperature:
            return self.settings.seed  # as `run` would do it
        return int(digest([self.settings.seed or 0, self.task_keys[job.task], job.repeat])[:7], 16)


def _deciding(settings: Settings) -> dict[str, Any]:
    """The settings that can change a run. Prices do so only through a cost limit."""
    ignored = ("warn_cost", "prices") if settings.max_cost is None else ("warn_cost",)
    values = {name: value for name, value in asdict(settings).items() if name not in ignored}
    return {name: float(value) if isinstance(value, int) else value for name, value in values.items()}


def _clusters(tasks: Sequence[Task]) -> list[int]:
    """A number for each task, shared within a group. A question that is asked again is no new evidence either."""
    first: dict[str, int] = {}
    groups: dict[str, int] = {}
    for number, task in enumerate(tasks):
        if task.group:
            first.setdefault(task.question, groups.setdefault(task.group.casefold(), number))
    return [
        groups[task.group.casefold()] if task.group else first.setdefault(task.question, number)
        for number, task in enumerate(tasks)
    ]


def _template_names(templates: Sequence[Template]) -> list[str]:
    """Files with one stem are named by as much of their paths as tells them apart."""
    names = []
    for template in templates:
        rivals = [other.path.parts for other in templates if other.name == template.name and other is not template]
        parts, length = template.path.parts, 1
        while length < len(parts) and any(rival[-length:] == parts[-length:] for rival in rivals):
            length += 1
        names.append("/".join(parts[-length:]) if rivals else template.name)
    return _told_apart(names)


def _told_apart(names: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    apart = []
    for name in names:
        seen[name] += 1
        apart.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return apart
