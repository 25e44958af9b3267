"""Scripted models and small tools for the tests of the loop."""

from functools import wraps

from react_engine.models import Abilities, Chunk, Model


class Script(Model):
    """Gives its replies in order, a word at a time, and the last one from then on. An exception is raised."""

    def __init__(self, *replies, name="script", **abilities):
        self.name, self.replies, self.requests, self.sent = name, list(replies), [], ""
        self._abilities = Abilities(**{"samples": False, **abilities})

    def abilities(self):
        return self._abilities

    @property
    def prompts(self):
        return [request.prompt.text() for request in self.requests]

    def stream(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, Exception):
            raise reply
        words = reply.split(" ")
        for count, word in enumerate(words[: request.max_tokens], 1):
            piece = word if count == 1 else f" {word}"
            self.sent += piece
            yield Chunk(piece, prompt_tokens=100, completion_tokens=count)
        yield Chunk(finish="length" if len(words) > request.max_tokens else "stop")


def act(tool, value):
    return f" Let me see.\nAction: {tool}\nAction Input: {value}"


def answer(text):
    return f" I know.\nFinal Answer: {text}"


def get_height(tower: str) -> str:
    """Get the height of a tower."""
    return {"spire": "The spire is 123 m high.", "keep": "The keep is 31 m high."}[tower]


def recorded(function, calls):
    """The function as a tool that adds each call's arguments to `calls`."""

    @wraps(function)
    def tool(*args, **arguments):
        calls.append(arguments or args)
        return function(*args, **arguments)

    return tool


def of_type(events, kind):
    return [event for event in events if event.type == kind]
