"""One reply from the model: fitted to its context, streamed through the parser, and counted."""

import logging
import time
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from ..models import ContextOverflow, DeadlinePassed, ModelError, Request, Retry, Sampling
from ..parser import Action, Finish, FormatError
from ..prompting import Expect, Narrowing, estimate_tokens, reply_start, starting_with
from .events import Completed, Notice, NoticeKind, Prompted, Withdrawn, Yielding
from .reply import Reply
from .result import Stop, Usage
from .run import Run

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())  # or Python would print warnings itself


@dataclass(frozen=True)
class Ask:
    """What is special about one call."""

    expect: Expect = "step"  # for "action" or "answer", that label is written for the model
    thought: str = ""  # kept before that label
    aside: str = ""  # said to the model this once
    redraw: int = 0  # above 0, the reply is sampled, with this added to the seed
    narrowing: Narrowing | None = None


def draw(run: Run, ask: Ask) -> Yielding[Reply]:
    """Tries again with a shorter prompt when the context overflows, and with the next model when this one fails."""
    refused_size = None
    while True:
        try:
            yield from map(_retry_notice, run.model.prepare(run.meter.deadline))
            yield from _fit(run, ask)
            if refused_size is not None and run.transcript.size >= refused_size:
                raise Stop("context_overflow")
            return (yield from _call(run, ask))
        except ContextOverflow as error:
            refused_size = run.transcript.size
            run.room = int(refused_size * _share_that_fits(run, error))
        except DeadlinePassed:
            raise run.meter.timed_out() from None
        except ModelError as error:
            if len(run.models) == 1:
                raise
            failed, run.room, refused_size = run.models.pop(0), None, None
            yield notice("fallback", f"{failed.name} failed, so {run.model.name} takes over. {error}")


def notice(kind: NoticeKind, message: str) -> Notice:
    log.warning("%s", message)
    return Notice(kind, message)


def _retry_notice(retry: Retry) -> Notice:
    return notice("retry", f"Trying again{f' in {retry.wait:.1f} s' if retry.wait else ''}: {retry.reason}")


def _share_that_fits(run: Run, error: ContextOverflow) -> float:
    if not (error.context_size and error.prompt_tokens):
        return 0.7
    return min((error.context_size - run.settings.reply_room(error.context_size)) / error.prompt_tokens, 0.9)


def _fit(run: Run, ask: Ask) -> Yielding[None]:
    context_size = run.model.abilities().context_size
    room = context_size - run.settings.reply_room(context_size) if run.room is None else run.room
    if cuts := run.transcript.fit(room, estimate_tokens(ask.aside + ask.thought)):
        yield notice("context", f"To fit the model's context: {', '.join(cuts)}.")


def _call(run: Run, ask: Ask) -> Yielding[Reply]:
    run.meter.check_time()
    allowed = run.meter.affordable(run.model.name, run.transcript.size)
    limit = min(allowed, key=allowed.__getitem__)
    writer = run.transcript.prompter.writer
    start = reply_start(writer, ask.expect, ask.thought) if run.model.abilities().continues else ""
    request = _request(run, ask, start, allowed[limit])
    yield Prompted(len(run.steps) + 1, run.model.name, request)
    started, reply = time.monotonic(), Reply(_parser_options(run, start))
    try:
        with closing(run.model.stream(request)) as chunks:
            for chunk in chunks:
                if isinstance(chunk, Retry):
                    yield from _void(run, request, reply)
                    reply = Reply(reply.options)
                    yield _retry_notice(chunk)
                elif (yield from reply.add(chunk, limit)):
                    break
    except ModelError:
        yield from _void(run, request, reply)
        raise
    read = yield from reply.close()
    reply.read = _restored(run, read)
    yield Completed(reply.text, reply.reasoning, reply.read, _count(run, request, reply), time.monotonic() - started)
    if warning := run.meter.cost_warning():
        yield notice("cost", warning)
    return reply


def _request(run: Run, ask: Ask, start: str, max_tokens: int) -> Request:
    settings, abilities, prompter = run.settings, run.model.abilities(), run.transcript.prompter
    prompt = run.transcript.prompt(ask.aside, start)
    grammar = prompter.grammar(ask.expect, ask.narrowing) if settings.grammar and abilities.grammar else None
    if abilities.continues:
        prompt = prompt.inlined()
    elif grammar:
        grammar = starting_with(reply_start(prompter.writer, ask.expect), grammar)
    sampling = Sampling(settings.temperature, settings.top_p, settings.seed)
    if ask.redraw:  # seeded, so that a run at temperature 0 can be repeated
        seed = None if settings.seed is None and settings.temperature else (settings.seed or 0) + ask.redraw
        sampling = Sampling(max(settings.temperature, 0.7), settings.top_p, seed)
    max_tokens = min(max_tokens, max(abilities.context_size - run.transcript.size, abilities.context_size // 4))
    # On a chat API a model ends its own turn, and a question in its answer is part of the answer.
    stop = prompter.writer.stop_words if abilities.continues else prompter.writer.stop_words[:1]
    return Request(prompt, max_tokens, sampling, stop, grammar, run.meter.deadline)


def _parser_options(run: Run, prefix: str) -> dict[str, Any]:
    dialects = run.transcript.prompter.template.dialects
    return {"tools": list(run.toolbox), "prefix": prefix, "strict": not run.settings.repair, "dialects": dialects}


def _void(run: Run, request: Request, reply: Reply) -> Yielding[None]:
    """Half a reply is paid for, but never used."""
    if reply.text or reply.reasoning:
        _count(run, request, reply)
    if reply.shown:
        yield Withdrawn()


def _count(run: Run, request: Request, reply: Reply) -> Usage:
    return run.meter.count(run.model.name, *reply.tokens(request.prompt))


def _restored(run: Run, read: Action | Finish | FormatError) -> Action | Finish | FormatError:
    restore = run.transcript.prompter.template.defuser.restore
    if isinstance(read, Action):
        return replace(read, input=restore(read.input))
    return replace(read, answer=restore(read.answer)) if isinstance(read, Finish) else read
