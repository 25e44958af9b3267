"""Tasks, and the files that hold them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Number
from os import PathLike
from pathlib import Path
from typing import Any

from ..tools import import_file
from ..tools.csv_rows import read_csv
from .scorers import Scorer

_Entry = tuple[str, Any]  # where a task stands, for messages, and its fields

_FENCE_LINE = re.compile(r"^```\w*[ \t]*$", re.M)
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder(parse_float=str)  # 1.10 stays as it was typed


@dataclass(frozen=True)
class Task:
    """Tasks that share a `group` are variants of one another, and count as one piece of evidence."""

    question: str
    answer: str
    id: str = ""
    group: str | None = None


def load_tasks(path: str | PathLike[str], group_by: str | None = None) -> list[Task]:
    """From JSON Lines, JSON, CSV, or a Python file with TASKS. `group_by` names a field to use in place of `group`."""
    return load_task_file(path, group_by)[0]


def load_task_file(path: str | PathLike[str], group_by: str | None = None) -> tuple[list[Task], Scorer | None]:
    """The tasks, and the function `correct` if the file defines one. Raises ValueError, with the line and cause."""
    file, scorer = Path(path), None
    if not file.is_file():
        raise ValueError(f"{path}: no such file")
    match file.suffix.lower():
        case ".py":
            module = import_file(file)
            if not isinstance(getattr(module, "TASKS", None), Iterable):
                raise ValueError(f'{path} has no TASKS list: add one, as in [{{"question": "...", "answer": "..."}}]')
            entries = _numbered(module.TASKS, f"{path}, task")
            scorer = getattr(module, "correct", None)
        case ".csv" | ".tsv":
            entries = _csv_entries(file)
        case ".json" | ".jsonl" | ".ndjson":
            entries = _json_entries(file)
        case _:
            raise ValueError(f"{path}: a task file's name ends in .jsonl, .json, .csv, .tsv or .py")
    return _checked(entries, str(path), group_by), scorer if callable(scorer) else None


def as_tasks(items: Iterable[Task | Mapping[str, Any]], group_by: str | None = None) -> list[Task]:
    """Checks each task, and numbers those that have no id."""
    return _checked(_numbered(items, "task"), "the list", group_by)


def _numbered(items: Iterable[Any], word: str) -> Iterator[_Entry]:
    return ((f"{word} {number}", item) for number, item in enumerate(items, 1))


def _csv_entries(file: Path) -> Iterator[_Entry]:
    table = read_csv(file, header_has=("question", "answer"))
    names = [name.casefold() for name in table.columns]
    for name in ("question", "answer"):
        if names.count(name) != 1:
            count = "more than one" if name in names else "no"
            raise ValueError(f"{file}: the header has {count} column {name!r}; it reads: {', '.join(table.columns)}")
    for row in table.rows:
        if row.cells != table.columns:  # files that were joined repeat the header
            yield f"{file}, line {row.line}", dict(zip(names, row.cells, strict=True))


def _json_entries(file: Path) -> Iterator[_Entry]:
    """Objects one after another or in a list, whichever the file's name promises."""
    try:
        text = _FENCE_LINE.sub("", file.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{file} is not UTF-8 text: save it as UTF-8") from None
    position, counted, line, in_list = 0, 0, 1, False
    while (position := _BETWEEN_VALUES.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        if text[position] == ("]" if in_list else "["):
            position, in_list = position + 1, not in_list
            continue
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}" if error.pos < len(text.rstrip()) else f"line {line}"
            begun = f", in the task that starts on line {line}" if place != f"line {line}" else ""
            raise ValueError(f"{file}, {place}: this is not JSON ({error.msg}){begun}") from None
        except RecursionError:
            raise ValueError(f"{file}, line {line}: this is nested too deeply") from None
        if (wrapped := _wrapped_list(value)) is not None:
            yield from _numbered(wrapped, f"{file}, task")
        else:
            yield f"{file}, line {line}", value
    if in_list:
        raise ValueError(f"{file}, line {line}: the list is never closed; is the file cut short?")


def _wrapped_list(value: Any) -> list[Any] | None:
    """The list in {"tasks": [...]}, under any name."""
    if not isinstance(value, dict) or "question" in map(_field_name, value):
        return None
    lists = [each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
    return lists[0] if len(lists) == 1 else None


def _checked(entries: Iterable[_Entry], source: str, group_by: str | None) -> list[Task]:
    tasks: list[Task] = []
    ids: set[str] = set()
    for place, item in entries:
        try:
            task = _task(item, f"#{len(tasks) + 1}", _field_name(group_by or "group"))
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
        if task.id in ids:
            raise ValueError(f"{place}: an earlier task has the id {task.id!r} too; give each its own")
        ids.add(task.id)
        tasks.append(task)
    if not tasks:
        raise ValueError(f"{source} holds no tasks")
    if group_by and not any(task.group for task in tasks):
        raise ValueError(f"no task in {source} has a field {group_by!r} to group by")
    return tasks


def _task(item: Any, default_id: str, group_by: str) -> Task:
    given = vars(item) if isinstance(item, Task) else item
    if not isinstance(given, Mapping):
        raise ValueError(f"a task is an object with a question and an answer, not {item!r:.60}")
    fields = {_field_name(name): value for name, value in given.items()}
    question, answer, id, group = (_text(fields.get(name), name) for name in ("question", "answer", "id", group_by))
    for name, text in (("question", question), ("answer", answer)):
        if name not in fields:
            raise ValueError(f"the task has no {name!r}; its fields are: {', '.join(fields) or 'none'}")
        if not text:
            raise ValueError(f"the {name} is empty")
    return Task(question, answer, id or default_id, group or None)


def _field_name(name: Any) -> str:
    return str(name).strip().casefold()


def _text(value: Any, name: str) -> str:
    if value is None or value != value:  # pandas writes an empty cell as NaN
        return ""
    if not isinstance(value, str | Number):
        raise ValueError(f"the {name} must be text or a number, not {value!r:.60}")
    return str(value).replace("\xa0", " ").replace("\0", "").strip()
