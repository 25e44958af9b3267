from contextlib import ExitStack

import pytest
import requests

from react_engine.gateway import Gateway, Server
from react_engine.models import Abilities, Chunk, Model


class Scripted(Model):
    """Gives its replies in turn, and the last one from then on.

    A reply is text, an error, a list of chunks, or a function from the request to one of those.
    """

    name = "scripted"

    def __init__(self, replies, context_size):
        self.replies, self.context_size, self.requests = replies, context_size, []

    def abilities(self):
        return Abilities(self.context_size, samples=False)

    def stream(self, request):
        self.requests.append(request)
        reply = self.replies[min(len(self.requests), len(self.replies)) - 1]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        yield from [Chunk(reply, "", 100, 7, "stop")] if isinstance(reply, str) else reply


class Served:
    def __init__(self, url, model):
        self.url, self.model = url, model

    def post(self, messages="Hello?", *, headers=None, **fields):
        messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        body = {"model": "any", "messages": messages, **fields}
        return requests.post(f"{self.url}/chat/completions", json=body, headers=headers, timeout=20)

    def choice(self, *args, **fields):
        response = self.post(*args, **fields)
        assert response.status_code == 200, response.text
        (choice,) = response.json()["choices"]
        return choice

    def error(self, status, *args, **fields):
        response = self.post(*args, **fields)
        assert response.status_code == status, response.text
        error = response.json()["error"]
        assert error.keys() == {"message", "type", "param", "code"}
        return error

    @property
    def prompt(self):
        return self.model.requests[-1].prompt


@pytest.fixture
def serve():
    """Starts a gateway on loopback, before a scripted model unless `model` is given."""
    with ExitStack() as servers:

        def start(*replies, model=None, context_size=4096, queue=4, **options):
            model = model or Scripted(replies, context_size)
            return Served(servers.enter_context(Server(Gateway(model, queue=queue, **options), port=0)).url, model)

        yield start


@pytest.fixture
def tools():
    def function(name, description, **properties):
        parameters = {"type": "object", "properties": properties, "required": list(properties)[:1]}
        return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}

    return [
        function("get_weather", "The weather in a city.", city={"type": "string"}, days={"type": "integer"}),
        function("clock.now", "The time in a zone.", zone={"type": "string"}),
    ]
