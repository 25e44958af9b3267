import json
import os
import signal
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests
from click.testing import CliRunner
from scripted import Script, answer

from react_engine.cli import main
from react_engine.gateway import Server


@pytest.fixture
def upstream():
    """A /v1/completions server, and all that it was sent."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply("application/json", json.dumps({"data": [{"id": "small"}]}))

        def do_POST(self):
            heard.append(f"{self.headers}{self.rfile.read(int(self.headers['Content-Length'])).decode()}")
            event = json.dumps({"choices": [{"text": " Hello.", "finish_reason": "stop"}]})
            self.reply("text/event-stream", f"data: {event}\n\ndata: [DONE]\n\n")

        def reply(self, kind, text):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", heard
        server.shutdown()


def test_serves_until_interrupted_and_keeps_its_key_to_itself(upstream):
    base_url, heard = upstream
    options = ["--model", "openai:small", "--base-url", base_url, "--port", "0", "--system", "House rule."]
    environment = {**os.environ, "REACT_ENGINE_GATEWAY_KEY": "s3cret"}
    command = [sys.executable, "-m", "react_engine", "serve", *options]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = f"{process.stderr.readline().split()[-1]}/chat/completions"
            body = {"messages": [{"role": "user", "content": "Hi"}]}
            refused = requests.post(url, json=body, timeout=10)
            reply = requests.post(url, json=body, headers={"Authorization": "Bearer s3cret"}, timeout=10)
            process.send_signal(signal.SIGINT)
            log = process.communicate(timeout=10)[1]
        finally:
            process.kill()
    assert url.startswith("http://127.0.0.1:")
    assert (refused.status_code, reply.json()["choices"][0]["message"]["content"]) == (401, "Hello.")
    assert "House rule." in heard[-1]
    assert "s3cret" not in log + "".join(heard)
    assert process.returncode == 130 and "200 stop" in log and "Traceback" not in log


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "192.0.2.1"], "REACT_ENGINE_GATEWAY_KEY"),
        (["--template", "nothing"], "no template"),
        (["--max-tokens", "0"], "max_tokens"),
        (["--allow-origin", "*"], "is no origin"),
        ([], "--port"),
    ],
)
def test_bad_options_end_it_before_a_model_loads(options, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        arguments = [
            "serve",
            "--model",
            "llamacpp:",
            "--base-url",
            f"http://127.0.0.1:{port}",
            "--port",
            port,
            *options,
        ]
        result = CliRunner().invoke(main, arguments, env={"REACT_ENGINE_GATEWAY_KEY": None})
    assert result.exit_code == 2 and cause in result.stderr


def served_reply(monkeypatch, reply, *options, headers=None):
    """Runs the command on a scripted model, for one request with a tool."""
    body, replies = {"messages": [{"role": "user", "content": "How far?"}], "tools": [{"name": "measure"}]}, []

    def one_request(server):
        replies.append(requests.post(f"{server.url}/chat/completions", json=body, headers=headers, timeout=10))

    monkeypatch.setattr("react_engine.cli.serve.model_from", lambda *_: Script(reply))
    monkeypatch.setattr(Server, "wait", one_request)
    result = CliRunner().invoke(main, ["serve", "--port", "0", *options], env={"REACT_ENGINE_GATEWAY_KEY": None})
    assert result.exit_code == 0, result.output
    return replies[0].json()["choices"][0]["message"], result.stderr


def test_only_min_confidence_makes_it_refuse(monkeypatch):
    assert served_reply(monkeypatch, answer("77 km."))[0]["content"] == "77 km."
    assert served_reply(monkeypatch, answer("77 km."), "--min-confidence", "0")[0]["refusal"]


def test_otel_joins_the_clients_trace_and_says_if_nothing_is_exported(monkeypatch):
    sdk, ended = pytest.importorskip("opentelemetry.sdk.trace"), []
    assert "No span will be exported" in served_reply(monkeypatch, answer("Far."), "--otel")[1]
    provider, processor = sdk.TracerProvider(), sdk.SpanProcessor()
    processor.on_end = ended.append
    provider.add_span_processor(processor)
    monkeypatch.setattr("opentelemetry.trace.get_tracer_provider", lambda: provider)
    served_reply(monkeypatch, answer("Far."), "--otel", headers={"traceparent": f"00-{7:032x}-{9:016x}-01"})
    assert [(span.name, span.context.trace_id) for span in ended] == [("chat script", 7), ("invoke_agent", 7)]


def test_a_model_in_the_process_loads_before_the_address_is_announced(tmp_path):
    (tmp_path / "broken.gguf").write_text("not a model")
    command = [sys.executable, "-m", "react_engine", "serve", "--model", f"gguf:{tmp_path}/broken.gguf", "--port", "0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode and "gguf" in done.stderr
    assert "Serving" not in done.stderr and "Traceback" not in done.stderr
