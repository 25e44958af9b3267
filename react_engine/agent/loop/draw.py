"""One reply from the model: fitted to its context, streamed through the parser, and counted."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...models import Abilities, ContextOverflow, DeadlinePassed, Model, ModelError, Request, Retry
from ...parser import Action, Call, Finish
from ...prompting import Expect, Turn, estimate_tokens, starting_with, step_schema
from ..events import Completed, Prompted, notice
from ..result import Stop
from .meter import Meter
from .reply import Answers, Read, StepReply, receive, retry_notice
from .requests import EndStream, Flow, MeetModel, NextPiece
from .run import Run


@dataclass(frozen=True)
class Ask:
    """What is special about one call."""

    expect: Expect = "step"  # for "action" or "answer", that label is written for the model
    thought: str = ""  # kept before that label
    aside: Sequence[Turn] = ()  # shown to the model this once
    answers: Answers = "show"


@dataclass(frozen=True)
class Drawn:
    read: Read
    reply: StepReply
    cut_by: str | None  # the status of the limit that cut it off


def meet_first(models: list[Model], meter: Meter) -> Flow[Abilities]:
    """The abilities of the first model that can be reached. Those before it leave the list."""
    while True:
        try:
            piece = yield MeetModel(models[0], meter.deadline)
            while isinstance(piece, Retry):
                yield retry_notice(piece)
                piece = yield NextPiece()
            yield EndStream()
            abilities: Abilities = piece
            return abilities
        except ModelError as error:
            yield from _fall_back(models, meter, error)


def meet(run: Run) -> Flow[None]:
    run.use((yield from meet_first(run.models, run.meter)))


def draw(run: Run, ask: Ask) -> Flow[Drawn]:
    """Tries again with a shorter prompt when the context overflows, and with the next model when this one fails."""
    refused: tuple[int, ContextOverflow] | None = None
    while True:
        yield from _fit(run, ask)
        if refused and run.transcript.size >= refused[0]:
            raise Stop("context_overflow") if run.settings.shorten_prompt else refused[1]
        try:
            return (yield from _call(run, ask))
        except ContextOverflow as error:
            refused = run.transcript.size, error
            run.room = int(run.transcript.size * _share_that_fits(run, error))
        except ModelError as error:
            yield from _fall_back(run.models, run.meter, error)
            yield from meet(run)
            refused = None


def refuse_if_too_long(size: int, context_size: int) -> None:
    """Our estimate of a size leans high. Two thirds of it leans low, so what this refuses can't have fitted."""
    if size * 2 / 3 >= context_size:
        raise ContextOverflow("The prompt does not fit the model's context.", size, context_size)


def _fall_back(models: list[Model], meter: Meter, error: ModelError) -> Flow[None]:
    if isinstance(error, DeadlinePassed):
        raise meter.timed_out() from None
    if len(models) == 1:
        raise error
    failed = models.pop(0)
    yield notice("fallback", f"{failed.name} failed, so {models[0].name} takes over. {error}")


def _share_that_fits(run: Run, error: ContextOverflow) -> float:
    if not (error.context_size and error.prompt_tokens):
        return 0.7
    return min((error.context_size - run.settings.reply_room(error.context_size)) / error.prompt_tokens, 0.9)


def _fit(run: Run, ask: Ask) -> Flow[None]:
    for step in run.state.steps[len(run.transcript.steps) :]:
        run.transcript.add(step)
    context_size, may_cut = run.abilities.context_size, run.settings.shorten_prompt
    room = context_size - run.settings.reply_room(context_size) if run.room is None else run.room
    aside = sum(turn.size for turn in ask.aside) + estimate_tokens(ask.thought)
    if cuts := run.transcript.fit(room, aside, only_examples=not may_cut):
        yield notice("context", f"To fit the model's context: {', '.join(cuts)}.")
    if not may_cut:
        refuse_if_too_long(run.transcript.size, context_size)


def _call(run: Run, ask: Ask) -> Flow[Drawn]:
    run.meter.check_time()
    prompter = run.transcript.prompter
    allowed = run.meter.affordable(run.model.name, run.transcript.size)
    limit = min(allowed, key=allowed.__getitem__)
    start, schema = _opening(run, ask)
    request = _request(run, ask, start, schema, allowed[limit])
    options = {
        "tools": list(run.toolbox),
        "prefix": start,
        "strict": not run.settings.repair,
        "dialects": prompter.template.dialects,
        "several": prompter.several,
        "prose": not prompter.labelled,
    }
    yield Prompted(len(run.state.steps) + 1, run.model.name, request)
    started = time.monotonic()
    reply = yield from receive(run.model, request, run.meter, lambda: StepReply(options, ask.answers))
    read = _restored(run, (yield from reply.close()))
    yield Completed(reply.text, reply.reasoning, read, reply.usage, time.monotonic() - started)
    if "dropped_call" in read.repairs:
        yield notice("call", "The reply went on to a further call, which was not made. The model may make it next.")
    if warning := run.meter.cost_warning(reply.usage):
        yield notice("cost", warning)
    return Drawn(read, reply, limit if reply.cut_off else None)


def _opening(run: Run, ask: Ask) -> tuple[str, dict[str, Any] | None]:
    """What is written for the model, and the schema of the rest, for a back end that takes one."""
    prompter = run.transcript.prompter
    start = prompter.reply_start(ask.expect, ask.thought) if run.abilities.continues else ""
    if not (start and run.settings.grammar and run.abilities.schema):
        return start, None
    schema = step_schema(prompter.writer, prompter.tools, ask.expect, prompter.output)
    if schema and ask.expect == "action":  # the model has to write the whole object
        start = start[: start.rindex("{")].rstrip()
    return start, schema


def _request(run: Run, ask: Ask, start: str, schema: dict[str, Any] | None, max_tokens: int) -> Request:
    settings, abilities, prompter = run.settings, run.abilities, run.transcript.prompter
    grammar = prompter.grammar(ask.expect) if settings.grammar and abilities.grammar else None
    if grammar and not abilities.continues:
        grammar = starting_with(prompter.reply_start(ask.expect), grammar)
    max_tokens = min(max_tokens, max(abilities.context_size - run.transcript.size, abilities.context_size // 4))
    # An answer may hold any word, so where one can come, the parser alone says when the reply is over.
    stop = prompter.writer.stop_words if ask.expect == "action" else ()
    prompt = run.transcript.prompt(ask.aside, start)
    alternatives = 0 if run.is_checked else None
    return Request(prompt, max_tokens, settings.sampling, stop, grammar, run.meter.deadline, alternatives, schema)


def _restored(run: Run, read: Read) -> Read:
    restore = run.transcript.prompter.template.defuser.restore
    if isinstance(read, Action):
        more = tuple(Call(call.tool, restore(call.input)) for call in read.more)
        return replace(read, input=restore(read.input), more=more)
    return replace(read, answer=restore(read.answer)) if isinstance(read, Finish) else read
