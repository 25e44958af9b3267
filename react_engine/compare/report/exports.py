"""The files that a comparison leaves beside its stored runs."""

import csv
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ..results import Comparison
from ..runs import STEP_FORMS
from ..scoring import Mark
from ..tally import Tally
from .page import render_report

_COLUMNS = (
    *("name", "template", "model", "task", "group", "repeat", "seed", "question", "answer", "reply", "outcome"),
    *("status", "tool_calls", "prompt_tokens", "completion_tokens", "seconds", "cost", *STEP_FORMS, "failure"),
    *("confidence", "reason"),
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
    """The file is its owner's alone, and takes the place of the last one only when it is whole."""
    draft = None
    try:
        handle, draft = tempfile.mkstemp(".part", f".{path.name}.", path.parent)
        with open(handle, "w", encoding=encoding, errors="replace", newline="") as file:
            yield file
        Path(draft).replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft:
            Path(draft).unlink(missing_ok=True)


def _rows(tally: Tally) -> Iterator[tuple[Any, ...]]:
    plan = tally.plan
    for job in plan.jobs():
        candidate, task, run = plan.candidates[job.candidate], plan.tasks[job.task], tally.store.get(plan.key(job))
        yield (
            *(candidate.name, candidate.template, candidate.model, task.id, task.group, job.repeat + 1, run.seed),
            *(task.question, task.expected, run.reply, Mark(run.mark).name.lower(), run.status, run.tool_calls),
            *(run.prompt_tokens, run.completion_tokens, round(run.seconds, 3), run.cost),
            *(run.forms.get(form, 0) for form in STEP_FORMS),
            *(run.failure, run.confidence, run.reason),
        )


def _inert(cell: Any) -> Any:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return _FORMULA_START.sub(r"\1'", cell.replace("\0", "")) if isinstance(cell, str) else cell
