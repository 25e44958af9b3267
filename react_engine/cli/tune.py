"""`react-engine tune`"""

import json
import sys
from functools import partial
from typing import Any

import click

from ..compare import SCORERS, tune
from .failures import NO_ANSWER, plain_failures
from .options import (
    model_from,
    model_option,
    other_model,
    server_options,
    setting_options,
    settings_from,
    template_option,
    tool_options,
    tools_from,
)
from .terminal import printable

_COUNT = click.IntRange(min=1)
_PASSED_ON = ("out", "template", "held_out", "scorer", "group_by", "samples", "candidates", "max_examples", "workers")


@click.command("tune")
@click.argument("tasks")
@click.option("--out", required=True, metavar="FILE", help="The template to write.")
@model_option
@server_options
@click.option("--teacher", metavar="MODEL", help="A stronger model, to write the examples.")
@click.option("--teacher-url", help="The teacher's server.")
@tool_options
@template_option
@click.option("--held-out", metavar="TASKS", help="To measure the gain on. By default, about a third of 12 or more.")
@click.option("--scorer", help=f"{', '.join(SCORERS)} or FILE.py:FUNCTION, as for compare.")
@click.option("--group-by", metavar="FIELD", help="The field that related tasks share, if it is not `group`.")
@click.option("--samples", type=_COUNT, default=8, show_default=True, help="Tries at each task, at most.")
@click.option("--candidates", type=_COUNT, default=6, show_default=True, help="Sets and orders of examples to score.")
@click.option("--max-examples", type=_COUNT, default=6, show_default=True)
@click.option("--workers", type=_COUNT, default=1, help="Runs at a time.")
@setting_options
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@plain_failures()
def command(tasks: str, as_json: bool, **options: Any) -> None:
    """Write a template with examples made from your own tools, for TASKS with known answers. The tools really run."""
    if options["teacher_url"] and not options["teacher"]:
        raise ValueError("--teacher-url needs --teacher, such as llamacpp:.")
    model = model_from(options, options["model"])
    teacher = other_model(options, options["teacher"], options["teacher_url"]) if options["teacher"] else None
    settings = settings_from(options, [model]) | {name: options[name] for name in _PASSED_ON}
    progress = partial(click.echo, err=True)
    tuning = tune(tasks, model, tools_from(options), teacher=teacher, progress=progress, **settings)
    if as_json:
        click.echo(json.dumps(tuning.to_dict()))
    else:
        written = f"Wrote {tuning.path}, with {tuning.examples} examples.\n" if tuning.path else ""
        click.echo(printable(written + tuning.verdict))
    sys.exit(0 if tuning.path else NO_ANSWER)
