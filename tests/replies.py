"""Asking a back end for one reply, and gathering it as the agent does."""

from dataclasses import dataclass, field

from react_engine.models import Chunk, Request, Retry
from react_engine.prompting import Prompt, Turn

STOP = ("\nObservation:",)


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    tokens: tuple = ()
    retries: list = field(default_factory=list)
    last: Chunk = field(default_factory=Chunk)


def request(question="Why?", *, start="", max_tokens=50, stop=STOP, **options):
    return Request(Prompt("Be brief.", (Turn("user", question),), start), max_tokens, stop=stop, **options)


def ask(model, *args, **options):
    return gathered(model.stream(request(*args, **options)))


def gathered(stream):
    reply = Reply()
    for item in stream:
        assert reply.last.finish is None, "something came after the finish"
        if isinstance(item, Retry):
            reply = Reply(retries=[*reply.retries, item])
        else:
            reply.text += item.text
            reply.reasoning += item.reasoning
            reply.tokens += item.tokens
            reply.last = item
    assert reply.last.finish
    return reply
