import json
from contextlib import ExitStack

import pytest
import requests

from react_engine.gateway import Gateway, Server
from react_engine.models import Abilities, Chunk, Model

TAKES_TOOLS = """\
{%- if tools %}<|im_start|>tools {{ tools | tojson }}<|im_end|>{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}
{{ message.content }}{% for call in message.tool_calls %}<tool_call>{{ call.function | tojson }}</tool_call>{% endfor %}
<|im_end|>{% endfor %}<|im_start|>assistant
"""


class Scripted(Model):
    """Gives its replies in turn, and the last one from then on.

    A reply is text, an error, a list of chunks, or a function from the request to one of those.
    """

    name = "scripted"

    def __init__(self, replies, abilities):
        self.replies, self._abilities, self.requests = replies, abilities, []

    def abilities(self):
        return self._abilities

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

    def streamed(self, *args, **fields):
        """A stream's pieces of text, the names in its calls, and its finish reason or the code of its error."""
        response = self.post(*args, stream=True, **fields)
        assert response.status_code == 200, response.text
        events = [json.loads(line[6:]) for line in response.text.split("\n\n") if line.startswith("data: {")]
        error = events[-1].get("error")
        assert response.text.endswith("data: [DONE]\n\n") != bool(error)
        deltas = [event["choices"][0]["delta"] for event in events if "choices" in event]
        names = [call["function"]["name"] for delta in deltas for call in delta.get("tool_calls", ())]
        end = error["code"] if error else events[-1]["choices"][0]["finish_reason"]
        return [delta["content"] for delta in deltas if delta.get("content")], names, end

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

        def start(*replies, model=None, context_size=4096, own_tools=False, queue=4, **options):
            model = model or Scripted(replies, Abilities(context_size, samples=False, own_tools=own_tools))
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


@pytest.fixture(params=[None, TAKES_TOOLS], ids=["classic", "own format"])
def jinja(request):
    """The chat template that a fake llama.cpp server shows."""
    return request.param
