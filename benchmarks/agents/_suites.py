"""A suite is a world or a BFCL category. Its records lie in OUT/MODEL/SYSTEM/SUITE.jsonl, one line a task."""

import json
import runpy
from dataclasses import dataclass
from pathlib import Path

import _bfcl as bfcl
import _verdicts as verdicts

WORLDS = Path(__file__).parents[1] / "worlds"


@dataclass(frozen=True)
class Suite:
    name: str
    tasks: list[dict]
    world: dict | None = None

    def verdict(self, task, record):
        return verdicts.verdict(self.world, task, record) if self.world else bfcl.verdict(task, record)

    def done(self, folder):
        """Each task that has a record in the folder, with that record."""
        path = folder / f"{self.name}.jsonl"
        lines = path.read_bytes().splitlines() if path.exists() else []
        records = {record["id"]: record for record in map(json.loads, lines)}
        return [(task, records[task["id"]]) for task in self.tasks if task["id"] in records]

    def left(self, folder):
        done = {task["id"] for task, _ in self.done(folder)}
        return [task for task in self.tasks if task["id"] not in done]

    def keep(self, folder, record):
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f"{self.name}.jsonl").open("a", encoding="utf-8") as lines:
            lines.write(json.dumps(record, default=str) + "\n")


def worlds(name):
    """The worlds of a file or a folder, whose path may start in worlds/. A folder with a tools.py is one world."""
    path = WORLDS / name if (WORLDS / name).exists() else Path(name)
    if path.is_dir() and not (path / "tools.py").exists():
        return [world for each in sorted(path.glob("[!_]*")) if each.suffix != ".md" for world in worlds(each)]
    files = [path / "tools.py", path / "tasks.py"] if path.is_dir() else [path]
    world = {key: value for file in files for key, value in runpy.run_path(str(file)).items()}
    return [Suite(path.stem, world["TASKS"], world)]
