"""The files that a comparison leaves beside its stored runs."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from .attempt import STEP_FORMS
from .report import render_report
from .results import Comparison
from .tally import Mark, Tally

_COLUMNS = (
    *("name", "template", "model", "task", "group", "repeat", "seed", "question", "answer", "reply", "outcome"),
    *("status", "tool_calls", "prompt_tokens", "completion_tokens", "seconds", "cost", *STEP_FORMS, "failure"),
)
# A spreadsheet that splits at semicolons or tabs starts a cell there too. A plain negative number is no formula.
_FORMULA_START = re.compile(r"""(\A|[;\t\r\n])(?=[ "]*[=+@-])(?!-\d+(?:\.\d+)?\Z)""")


def write_exports(folder: Path, comparison: Comparison, tally: Tally) -> None:
    with _replacing(folder / "summary.json") as file:
        json.dump(comparison.to_dict(), file, indent=2)
    with _replacing(folder / "runs.csv", "utf-8-sig") as file:  # Excel needs the mark
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        writer.writerows([_inert(cell) for cell in row] for row in _rows(tally))
    with _replacing(folder / "report.html") as file:
        file.writelines(render_report(comparison, tally))


@contextmanager
def _replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    draft = path.with_name(f".{path.name}.part")
    with draft.open("w", encoding=encoding, errors="replace", newline="") as file:
        yield file
    draft.replace(path)


def _rows(tally: Tally) -> Iterator[tuple[Any, ...]]:
    plan = tally.plan
    for job in plan.jobs():
        candidate, task, run = plan.candidates[job.candidate], plan.tasks[job.task], tally.store.get(plan.key(job))
        outcome = Mark(tally.marks(job.candidate, job.task)[job.repeat]).name.lower()
        tokens = run.prompt_tokens, run.completion_tokens
        yield (
            *(candidate.name, candidate.template, candidate.model, task.id, task.group, job.repeat + 1, run.seed),
            *(task.question, task.answer, run.reply, outcome, run.status, run.tool_calls, *tokens),
            *(round(run.seconds, 3), tally.cost(job.candidate, *tokens)),
            *(run.forms.get(form, 0) for form in STEP_FORMS),
            run.failure,
        )


def _inert(cell: Any) -> Any:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return _FORMULA_START.sub(r"\1'", cell.replace("\0", "")) if isinstance(cell, str) else cell
