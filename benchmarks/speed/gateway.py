"""The gateway's own CPU time for a request, with a model that answers at once, beside reading the body as JSON."""

import io
import json
import time

from react_engine.gateway import Gateway
from react_engine.models import Abilities, Chunk, Model

SIZES = {"small": (3, 4), "medium": (20, 48), "large": (200, 500)}  # tools, messages
ROUNDS = 7


class Instant(Model):
    name = "instant"

    def __init__(self, own_tools):
        self.own_tools = own_tools

    def abilities(self):
        return Abilities(1_000_000, grammar=True, own_tools=self.own_tools, call_frame=('{"name": "', '", ', "}"))

    def stream(self, request):
        yield Chunk('<tool_call>{"name": "find_0", "arguments": {"query": "order"}}</tool_call>', finish="stop")


def tool(name):
    properties = {
        "query": {"type": "string", "description": f"What {name} is to look for."},
        "limit": {"type": "integer", "minimum": 1, "description": "How many records to give."},
        "order": {"enum": ["newest", "oldest"]},
    }
    parameters = {"type": "object", "properties": properties, "required": ["query"]}
    return {"type": "function", "function": {"name": name, "description": "Find records.", "parameters": parameters}}


def exchange(number):
    call = {"id": f"c{number}", "function": {"name": "find_0", "arguments": json.dumps({"query": f"order {number}"})}}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": json.dumps([{"id": number, "state": "sent"}] * 5)},
        {"role": "assistant", "content": f"Order {number} was sent on Monday, and should arrive within the week."},
        {"role": "user", "content": f"Thank you. And what has become of order {number + 1}?"},
    ]


def body(tools, messages, salt=""):
    said = [{"role": "user", "content": "What has become of order 0?"}]
    said += [message for number in range(messages // 4) for message in exchange(number)]
    names = ["find_0", *(f"find_{number}{salt}" for number in range(1, tools))]
    return json.dumps({"messages": said, "tools": list(map(tool, names))}).encode()


def post(gateway, data):
    environ = {"REQUEST_METHOD": "POST", "PATH_INFO": "/v1/chat/completions", "HTTP_HOST": "localhost"}
    reply = b"".join(
        gateway(environ | {"CONTENT_LENGTH": str(len(data)), "wsgi.input": io.BytesIO(data)}, lambda *_: None)
    )
    assert b"tool_calls" in reply, reply


def milliseconds(function, *args):
    started = time.process_time()
    function(*args)
    return (time.process_time() - started) * 1000


def main():
    print("| Prompt | Tools | Messages | New tools | Tools seen before | Times `json.loads` |\n" + "|---" * 6 + "|")
    for prompt in ("classic", "own format"):
        gateway = Gateway(Instant(own_tools=prompt == "own format"))
        for tools, messages in SIZES.values():
            bodies = [body(tools, messages, f"_{prompt[0]}{messages}_{salt}") for salt in range(ROUNDS)]
            new = min(milliseconds(post, gateway, data) for data in bodies)
            seen = min(milliseconds(post, gateway, bodies[-1]) for _ in range(ROUNDS))
            floor = min(milliseconds(json.loads, bodies[-1]) for _ in range(ROUNDS))
            print(f"| {prompt} | {tools} | {messages} | {new:.1f} ms | {seen:.1f} ms | {seen / floor:.0f} |")


if __name__ == "__main__":
    main()
