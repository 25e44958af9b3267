"""The one model call that is not a step of the loop: it writes a conversation's running summary."""

from contextlib import closing
from typing import TYPE_CHECKING

from ..models import Chunk, Model, ModelError, Request, Retry
from ..prompting import Prompt, Turn, estimate_tokens
from .meter import Meter
from .result import STATUSES, Stop

if TYPE_CHECKING:
    from .agent import Agent


class NoSummary(Exception):
    """The message says why."""


def write_summary(agent: "Agent", text: str, max_tokens: int, meter: Meter) -> str:
    """From the first of the agent's models that writes one, within the limits of a run."""
    prompt = Prompt("", (Turn("user", text),))
    for model in (agent.model, *agent.fallbacks):
        try:
            meter.check_time()
            allowed = min(max_tokens, *meter.affordable(model.name, estimate_tokens(text)).values())
            request = Request(prompt, allowed, stop=agent.prompter.writer.stop_words, deadline=meter.deadline)
            if summary := _complete(model, request, meter).strip():
                return str(agent.template.defuser.restore(summary))
            reason = f"{model.name} wrote nothing."
        except Stop as stop:
            reason = STATUSES[stop.status]
        except ModelError as error:
            reason = str(error)
    raise NoSummary(reason)


def _complete(model: Model, request: Request, meter: Meter) -> str:
    chunks: list[Chunk] = []
    try:
        with closing(model.stream(request)) as stream:
            for chunk in stream:
                if isinstance(chunk, Retry):
                    _count(model, request, chunks, meter)
                    chunks.clear()
                else:
                    chunks.append(chunk)
    finally:
        _count(model, request, chunks, meter)
    return "".join(chunk.text for chunk in chunks)


def _count(model: Model, request: Request, chunks: list[Chunk], meter: Meter) -> None:
    if not chunks:
        return
    prompt, completion = chunks[-1].prompt_tokens, chunks[-1].completion_tokens
    if prompt is None or completion is None:
        written = "".join(chunk.reasoning + chunk.text for chunk in chunks)
        meter.count(model.name, estimate_tokens(request.prompt.text()), estimate_tokens(written), estimated=True)
    else:
        meter.count(model.name, prompt, completion, estimated=False)
