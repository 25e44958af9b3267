"""The systems that are compared on one server: us, the model's own function calling, and forge.

Each does a task in one of two ways. It runs a world's task to its end, or it replies once to a BFCL request.
Either gives a dict with `status`, `answer`, `calls` and `tokens`. The status of a success is "answered".
"""

import ast
import json
from contextlib import contextmanager

import requests
import servers

from react_engine import Agent, load_model
from react_engine.gateway import Gateway, Server
from react_engine.tools import as_tools

MAX_STEPS, MAX_TOKENS = 8, 256


@contextmanager
def start(system, server, forge_python):
    """Gives `attempt(suite, task)`. A system is a name and perhaps keywords, as in "us redraws=0"."""
    name, *pairs = system.split()
    settings = {key: _value(text) for key, text in (pair.split("=", 1) for pair in pairs)}
    if name == "own":
        yield lambda suite, task: _over_http(f"{server.url}/v1", suite, task)
    elif name == "forge":
        with servers.forge(forge_python, server, settings) as url:

            def attempt(suite, task):  # forge's `usage` leaves out the tries that it rejected.
                before = server.tokens_generated()
                return {**_over_http(f"{url}/v1", suite, task), "tokens": server.tokens_generated() - before}

            yield attempt
    else:
        model = load_model("llamacpp:", base_url=server.url)
        with Server(Gateway(model, **settings), port=0) as gateway:
            yield (
                lambda suite, task: (
                    _agent(model, settings, suite.world, task) if suite.world else _over_http(gateway.url, suite, task)
                )
            )


def _value(text):
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _agent(model, settings, world, task):
    result = Agent(model, world["TOOLS"], instructions=world.get("INSTRUCTIONS", ""), **settings).run(task["question"])
    return {
        "status": result.status,
        "answer": result.answer,
        "calls": [{"name": step.tool, "arguments": step.input, "result": step.observation} for step in result.steps],
        "tokens": result.usage.completion_tokens,
        "confidence": result.confidence,
        "evidence": result.evidence,
    }


def _over_http(url, suite, task):
    instructions = suite.world.get("INSTRUCTIONS") if suite.world else task.get("system")
    messages = [{"role": "system", "content": instructions}] if instructions else []
    messages.append({"role": "user", "content": task["question"]})
    return (
        _loop(url, messages, as_tools(suite.world["TOOLS"])) if suite.world else _ask(url, messages, task["functions"])
    )


def _loop(url, messages, tools):
    """The plain loop of every function-calling guide. It runs the tools as we do, with the same conversions."""
    functions = [{"name": t.name, "description": t.description, "parameters": t.parameters} for t in tools]
    calls, tokens = [], 0
    while True:
        reply = _ask(url, messages, functions)
        tokens += reply["tokens"]
        if not reply["calls"]:
            return {**reply, "calls": calls, "tokens": tokens}
        if len(calls) >= MAX_STEPS:
            return {"status": "max_steps", "answer": None, "calls": calls, "tokens": tokens}
        made = {f"call_{len(calls) + n}": call for n, call in enumerate(reply["calls"])}
        asked = [{"id": key, "type": "function", "function": call} for key, call in made.items()]
        messages.append({"role": "assistant", "content": reply["answer"] or "", "tool_calls": asked})
        for key, call in made.items():
            calls.append({**call, "result": _result(tools, call)})
            messages.append({"role": "tool", "tool_call_id": key, "content": calls[-1]["result"]})


def _result(tools, call):
    try:
        tool = {tool.name: tool for tool in tools}[call["name"]]
        value = tool.apply(tool.bind(json.loads(call["arguments"])))
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=vars)


def _ask(url, messages, functions):
    body = {
        "model": "any",
        "messages": messages,
        "tools": [{"type": "function", "function": function} for function in functions],
        "parallel_tool_calls": True,
        "temperature": 0,
        "max_tokens": MAX_TOKENS,
    }
    response = requests.post(f"{url}/chat/completions", json=body, timeout=3600)
    if not response.ok:
        return {"status": f"HTTP {response.status_code}", "answer": response.text[:300], "calls": [], "tokens": 0}
    reply = response.json()
    choice = reply["choices"][0]
    return {
        "status": "max_tokens" if choice["finish_reason"] == "length" else "answered",
        "answer": choice["message"].get("content"),
        "calls": [call["function"] for call in choice["message"].get("tool_calls") or ()],
        "tokens": reply["usage"]["completion_tokens"],
    }
