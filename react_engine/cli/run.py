"""`react-engine run`"""

import json
import sys
from typing import Any

import click

from ..agent import End
from .failures import NO_ANSWER, plain_failures
from .options import agent_from, agent_options
from .terminal import Progress, printable, totals


@click.command("run")
@click.argument("question")
@agent_options
@click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON.")
@plain_failures()
def command(question: str, as_json: bool, **options: Any) -> None:
    """Answer one question. With - as the QUESTION, read it from standard input."""
    question = sys.stdin.read() if question == "-" else question
    if not question.strip():
        raise ValueError("The question is empty.")
    show = Progress()
    for event in agent_from(options).stream(question):
        show(event)
    assert isinstance(event, End)
    result = event.result
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    elif result.answer is not None:
        click.echo(printable(result.answer))
    click.secho(totals(result), dim=True, err=True)
    sys.exit(0 if result.success else NO_ANSWER)
