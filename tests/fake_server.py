"""A model server on loopback that speaks the protocols of llama.cpp, Ollama and OpenAI, and misbehaves on request.

    with FakeServer(lambda prompt: " Paris", faults=["reset", "429"]) as server:
        model = server.model("ollama")

The function gets the prompt's text (on a chat route, the messages joined) and gives the reply, or a pair of the
reasoning field and the reply. Like a real server, this one cuts at stop words and at the cap; a token is a word.
"""

import json
import re
import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from react_engine.models import load_model

KINDS = ("llamacpp", "ollama", "openai", "openai-chat")
# Faults that pass. There are also "stall" and "pings", which last until the client hangs up.
PASSING = (
    "408",
    "429",
    "500",
    "502",
    "503",
    "loading",
    "reset",
    "reset-midway",
    "ends-early",
    "error-event",
    "garbled",
)
_GENERATING = ("/completion", "/api/generate", "/api/chat", "/v1/completions", "/v1/chat/completions")


@dataclass(frozen=True)
class Answer:
    """A whole HTTP response, to use as a fault or as a route's answer. Bytes are sent as they are."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Seen:
    path: str
    body: dict
    headers: dict


def chatml(messages):
    turns = "".join(f"<|im_start|>{message['role']}\n{message['content']}<|im_end|>\n" for message in messages)
    return f"{turns}<|im_start|>assistant\n"


class FakeServer(ThreadingHTTPServer):
    """`faults` is a list, used up one generating request at a time, or a function of any request.

    `template` turns messages into text, and `jinja` is the source that llama.cpp shows for it.
    `owner` is "llamacpp", "vllm" or anything else. `routes` overrides the
    answer on a path. `refuses` names fields that get a 400. `split` sends so many bytes at a time.
    """

    request_queue_size = 128

    def __init__(
        self,
        reply=lambda prompt: "ok",
        *,
        faults=(),
        template=None,
        jinja=None,
        owner="someone",
        context_size=4096,
        routes=None,
        refuses=(),
        obeys_stop=True,
        split=None,
        chunked=True,
    ):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.faults = reply, faults if callable(faults) else list(faults)
        self.template, self.owner, self.context_size = template, owner, context_size
        self.routes, self.refuses, self.obeys_stop = routes or {}, refuses, obeys_stop
        self.split, self.chunked = split, chunked
        self.weights, self.jinja = "one", jinja
        self.seen, self.connections = [], []
        self.hung_up, self.closing = threading.Event(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def model(self, kind="llamacpp", name="tiny", **options):
        """A back end for this server, whose retries hardly wait."""
        spec = "llamacpp:" if kind == "llamacpp" else f"{kind}:{name}"
        base_url = f"{self.url}/v1" if kind.startswith("openai") else self.url
        return load_model(spec, **{"base_url": base_url, "backoff": 0.001, **options})

    @property
    def generations(self):
        """The body of each request for a reply."""
        return [seen.body for seen in self.seen if seen.path in _GENERATING]

    def describe(self, path, body):
        """The answer on a route that generates nothing."""
        if path in ("/apply-template", "/tokenize") and self.template and "messages" in body:
            try:
                text = self.template(body["messages"])
            except ValueError as error:
                return _error(500, str(error))
            return Answer(200, {"prompt": text, "tokens": list(text.encode())})
        if path == "/detokenize":
            return Answer(200, {"prompt": bytes(body["tokens"]).decode()})
        listed = {"id": "tiny", "owned_by": self.owner}
        if self.owner == "vllm":
            listed |= {"max_model_len": self.context_size, "root": self.weights}
        go_template = self.template and self.template([{"role": role, "content": ""} for role in ("system", "user")])
        answers = {
            "/v1/models": {"data": [listed]},
            "/props": {
                "default_generation_settings": {"n_ctx": self.context_size},
                "model_path": self.weights,
                "chat_template": self.jinja,
            },
            "/api/tags": {"models": [{"name": "tiny:latest", "digest": self.weights}]},
            "/api/show": {
                "template": go_template or "{{ .Prompt }}",
                "model_info": {"general.architecture": "llama", "llama.context_length": self.context_size},
            },
        }
        return Answer(200, answers[path]) if path in answers else _error(404, "File Not Found")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.server.connections.append(self.connection)
        try:
            super().handle()
        except OSError:
            self.server.hung_up.set()

    def do_POST(self):
        server, path = self.server, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        server.seen.append(seen := Seen(path, body, dict(self.headers)))
        if callable(server.faults):
            fault = server.faults(seen)
        else:
            fault = server.faults.pop(0) if server.faults and path in _GENERATING else None
        if answer := _as_answer(fault) or server.routes.get(path):
            self.answer(answer)
        elif fault == "reset" or (fault and path not in _GENERATING):
            self.reset()
        elif path not in _GENERATING:
            self.answer(server.describe(path, body))
        elif refusal := self.refusal(path, body):
            self.answer(refusal)
        else:
            self.stream(path, _generate(server, path, body), fault)

    do_GET = do_POST

    def refusal(self, path, body):
        if path != "/completion" and body["model"] != "tiny":
            return Answer(404, {"error": f"model '{body['model']}' not found"})
        for name in self.server.refuses:
            if name in body:
                return _error(400, f"Unsupported parameter: '{name}'.", param=name, code="unsupported_parameter")
        size, limit = len(_tokens(_prompt(body))), self.server.context_size
        if size >= limit:
            return _error(400, "too long", type="exceed_context_size_error", n_prompt_tokens=size, n_ctx=limit)
        return None

    def answer(self, answer):
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.start(answer.status, {"Content-Length": len(data), **answer.headers})
        self.wfile.write(data)

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def stream(self, path, events, fault):
        ollama = path.startswith("/api")
        framing = {"Transfer-Encoding": "chunked"} if self.server.chunked else {"Connection": "close"}
        self.start(200, {"Content-Type": "application/x-ndjson" if ollama else "text/event-stream", **framing})
        if fault:
            events = events[: max(1, (len(events) - 1) // 2)]
            if fault == "error-event":
                events.append({"error": "it broke" if ollama else {"code": 500, "message": "it broke"}})
        lines = [event if isinstance(event, str) else json.dumps(event, ensure_ascii=False) for event in events]
        for line in [*lines, '{"cont'] if fault == "garbled" else lines:
            self.send(f"{line}\n" if ollama else f"data: {line}\n\n")
        while fault in ("stall", "pings") and not self.server.closing.wait(0.01):
            if fault == "pings":
                self.send(":\n\n")
        if fault == "reset-midway":
            self.reset()
        elif self.server.chunked:
            self.wfile.write(b"0\r\n\r\n")

    def send(self, text):
        data = text.encode()
        step = self.server.split or len(data)
        for at in range(0, len(data), step):
            piece = data[at : at + step]
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece) if self.server.chunked else piece)

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
        self.close_connection = True


def _error(status, message, **fields):
    return Answer(status, {"error": {"message": message, **fields}})


def _as_answer(fault):
    if fault == "loading":
        return _error(503, "Loading model", type="unavailable_error")
    if isinstance(fault, str):
        return _error(int(fault), "not now") if fault.isdigit() else None
    return fault


def _prompt(body):
    return body["prompt"] if "prompt" in body else "\n".join(message["content"] for message in body["messages"])


def _tokens(text):
    return re.findall(r" ?[^ \n]+|[ \n]", text)


def _generate(server, path, body):
    options = body.get("options", body)
    caps = ("n_predict", "num_predict", "max_tokens", "max_completion_tokens")
    cap = next((options[name] for name in caps if name in options), None)
    reply = server.reply(_prompt(body))
    reasoning, text = reply if isinstance(reply, tuple) else ("", reply)
    for word in options.get("stop", ()) if server.obeys_stop else ():
        if word in reasoning:
            reasoning, text = reasoning.partition(word)[0], ""
        text = text.partition(word)[0]
    pieces = [(token, "") for token in _tokens(reasoning)] + [("", token) for token in _tokens(text)]
    finish = "length" if cap is not None and len(pieces) > cap else "stop"
    protocol = _llamacpp if path == "/completion" else _ollama if path.startswith("/api") else _openai
    events = list(protocol(pieces[:cap], finish, len(_tokens(_prompt(body))), "messages" in body))
    if "n_probs" in body or "logprobs" in body:
        for event, piece in zip(events, pieces[:cap], strict=False):
            _score(event, "".join(piece), path)
    return events


def _score(event, token, path):
    """Each token has the log-probability -0.5, and "other" -2."""
    top = {"other": -2.0, token: -0.5}
    entries = [{"token": token, "logprob": -0.5, "top_logprobs": [{"token": t, "logprob": p} for t, p in top.items()]}]
    if path == "/v1/completions":
        event["choices"][0]["logprobs"] = {"tokens": [token], "token_logprobs": [-0.5], "top_logprobs": [top]}
    elif "choices" in event:
        event["choices"][0]["logprobs"] = {"content": entries}
    else:
        event["completion_probabilities" if path == "/completion" else "logprobs"] = entries


def _llamacpp(pieces, finish, read, chat):
    for count, (_, text) in enumerate(pieces, 1):
        yield {"content": text, "stop": False, "tokens_evaluated": read, "tokens_predicted": count}
    kind = "limit" if finish == "length" else "eos"
    yield {"content": "", "stop": True, "stop_type": kind, "tokens_evaluated": read, "tokens_predicted": len(pieces)}


def _ollama(pieces, finish, read, chat):
    for reasoning, text in pieces:
        piece = {"content" if chat else "response": text, "thinking": reasoning}
        yield {"done": False, **({"message": piece} if chat else piece)}
    yield {"done": True, "done_reason": finish, "prompt_eval_count": read, "eval_count": len(pieces)}


def _openai(pieces, finish, read, chat):
    for reasoning, text in pieces:
        delta = {"content": text or None, "reasoning_content": reasoning or None}
        yield {"choices": [{"delta": delta} if chat else {"text": text}]}
    yield {"choices": [{"finish_reason": finish}]}
    yield {"choices": [], "usage": {"prompt_tokens": read, "completion_tokens": len(pieces)}}
    yield "[DONE]"
