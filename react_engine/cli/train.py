"""`react-engine train`"""

import sys
from typing import Any

import click

from ..training import train
from .compare import show_comparison
from .failures import NO_ANSWER, plain_failures
from .options import learning_options, model_from, system_option, teacher_from, tools_from
from .terminal import printable, tell

_PASSED_ON = ("out", "minutes", "template", "instructions", "run_changes", "scorer", "group_by")


@click.command("train")
@click.argument("tasks")
@click.option("--out", required=True, metavar="FOLDER", help="The model to write. Run it with --model gguf:FOLDER.")
@click.option("--minutes", default=20.0, show_default=True, help="For the training and its checks.")
@click.option("--yes", "run_changes", is_flag=True, help="Really run the tools that may change things.")
@learning_options
@system_option
@plain_failures()
def command(tasks: str, **options: Any) -> None:
    """Train a small model on TASKS for your own tools. Run it again to go on after an interruption."""
    model = model_from(options, options["model"])
    given = {name: options[name] for name in _PASSED_ON}
    training = train(tasks, model, tools_from(options), teacher=teacher_from(options), progress=tell, **given)
    show_comparison(training.comparison)
    click.echo(printable(f"Report: {training.comparison.report}"))
    if not training.path:
        click.echo("The model did worse after training, so it was not written. Try more tasks, or more minutes.")
        sys.exit(NO_ANSWER)
    kind, passes = model.name.partition(":")[0], f"{training.passes:.1f} passes over {training.examples} examples"
    click.echo(printable(f"Wrote {options['out']}, after {passes}. Run it with --model {kind}:{options['out']}"))
