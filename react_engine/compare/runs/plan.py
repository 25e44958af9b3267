"""What a comparison is to run, and the keys under which its runs and replies are stored."""

import hashlib
import json
import platform
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

from ... import __version__
from ...agent import Settings
from ...models import Model
from ...prompting import Template
from ...tools import Tool
from ..tasks import Task, clusters
from .function_identity import described


@dataclass(frozen=True)
class Candidate:
    """One template on one model. Candidates with the same `replies_key` share their stored replies."""

    name: str
    template: str
    model: str
    replies_key: str
    keywords: dict[str, Any]  # for its `Agent`


class Job(NamedTuple):
    """One run. The first two are positions in the plan's lists."""

    candidate: int
    task: int
    repeat: int


class Plan:
    """Every template on the first model, then on the next. Making a plan reaches the models."""

    def __init__(
        self,
        models: Sequence[Model],
        templates: Sequence[Template],
        tools: Sequence[Tool],
        tasks: Sequence[Task],
        repeats: int,
        keywords: dict[str, Any],
    ) -> None:
        self.tasks, self.repeats, self.clusters = tasks, repeats, clusters(tasks)
        self.settings = Settings(
            **{each.name: keywords[each.name] for each in fields(Settings) if each.name in keywords}
        )
        self._questions = _told_apart(_digest(task.question) for task in tasks)

        identities = [_identity(model) for model in models]
        limits = [float(seconds or 0) for seconds in (self.settings.step_timeout, self.settings.run_timeout)]
        model_keys = _told_apart(_digest([__version__, identity, limits]) for identity in identities)
        template_names = _template_names(templates)
        # A copy of a template is there to show the noise, so it draws replies of its own.
        copies = [sum(other.digest == each.digest for other in templates[:n]) for n, each in enumerate(templates)]
        self.candidates = [
            Candidate(
                name if len(models) == 1 else model_name if len(templates) == 1 else f"{name} on {model_name}",
                name,
                model_name,
                f"{key} {copy}",
                {**keywords, "model": model, "tools": tools, "template": template},
            )
            for model, model_name, key in zip(models, _told_apart(m.name for m in models), model_keys, strict=True)
            for template, name, copy in zip(templates, template_names, copies, strict=True)
        ]
        self.record: dict[str, Any] = {
            "versions": {"react-engine": __version__, "python": platform.python_version()},
            "models": identities,
            "templates": [{"name": n, "hash": each.digest} for n, each in zip(template_names, templates, strict=True)],
            "tasks": {
                "count": len(tasks),
                "groups": len(set(self.clusters)),
                "hash": _digest([[_digest(task) for task in tasks], self.clusters]),
            },
            "tools": {
                "names": [tool.name for tool in tools],
                "hash": _digest([(tool.name, tool.description, tool.parameters) for tool in tools]),
            },
            "instructions": keywords.get("instructions") or "",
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
        return self.candidates[job.candidate].name, self.tasks[job.task].id, job.repeat

    def replies_key(self, job: Job) -> str:
        """For the replies that this run may use. They travel with it, since a worker may have no way to the store."""
        return _digest([self.candidates[job.candidate].replies_key, self._questions[job.task], job.repeat])

    def seed(self, job: Job) -> int | None:
        """The same for every candidate. Tasks differ too, since one seed for all would make them lucky together."""
        if not job.repeat and not self.settings.temperature:
            return self.settings.seed  # as `run` would do it
        return int(_digest([self.settings.seed or 0, self._questions[job.task], job.repeat])[:7], 16)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]


def _identity(model: Model) -> dict[str, Any]:
    functions = tuple(filter(callable, vars(model).values()))
    identity = {**model.identity(), "function": _digest(described(functions)) if functions else None}
    return {name: value for name, value in identity.items() if value is not None}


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
