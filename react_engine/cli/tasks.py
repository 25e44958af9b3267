"""`react-engine tasks`"""

import sys
from typing import Any

import click

from ..training import write_tasks
from .failures import NO_ANSWER, plain_failures
from .options import MODEL_HELP, model_from, server_options, system_option, tool_options, tools_from
from .terminal import printable, tell


@click.command("tasks")
@click.option("--out", required=True, metavar="FILE", help="The JSON Lines file to write, or to add to.")
@click.option("--teacher", required=True, metavar="MODEL", help=f"A stronger model: {MODEL_HELP}")
@server_options
@tool_options
@system_option
@click.option("--count", type=click.IntRange(min=1), default=400, show_default=True, help="Tasks in the file.")
@click.option("--seeds", metavar="TASKS", help="A few tasks of your own, to start from.")
@click.option("--traces", multiple=True, metavar="FILE", help="A trace whose successful runs become tasks.")
@plain_failures()
def command(teacher: str, **options: Any) -> None:
    """Have a teacher write tasks for `train`. It is sent your tools, and real results of those that only read."""
    given = {name: options[name] for name in ("out", "count", "instructions", "seeds", "traces")}
    written = write_tasks(model_from(options, teacher), tools_from(options), progress=tell, **given)
    usable = f"Of {written.proposed} that the teacher proposed, {written.usable} passed the checks."
    click.echo(printable(f"{written.path} holds {written.tasks} tasks. {usable} Read some before you train."))
    if written.tasks < options["count"]:
        click.echo("The teacher found nothing more. Give it --seeds with real values, or use a stronger one.")
        sys.exit(NO_ANSWER)
