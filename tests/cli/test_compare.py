import json
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner
from compare_helpers import needs_a_hint, numbered_tasks, two_templates

from react_engine.cli import main

WORLD = f'''
TASKS = {numbered_tasks(12)}
def echo(text: str):
    """Says it back."""
    return text
TOOLS = [echo]
def correct(reply, answer):
    return reply == answer
'''


class Completions(BaseHTTPRequestHandler):
    def do_GET(self):
        found = self.path == "/v1/models"
        self.send_text(200 if found else 404, json.dumps({"data": [{"id": "m"}, {"id": "n"}]} if found else {}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/completions":
            return self.send_text(404, "{}")
        if len(self.server.prompts) == self.server.hangs_after:
            self.server.hanging.set()
            self.server.released.wait(60)
            return
        self.server.prompts.append(body["prompt"])
        event = {"choices": [{"text": self.server.reply(body["prompt"]), "finish_reason": "stop"}]}
        self.send_text(200, f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n", "text/event-stream")

    def send_text(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Completions) as server:
        server.prompts, server.reply, server.hangs_after = [], needs_a_hint, None
        server.hanging, server.released = threading.Event(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def arguments(server, tmp_path):
    world = tmp_path / "world.py"
    world.write_text(WORLD)
    plain, hinted = two_templates(tmp_path)
    words = ["compare", world, "--tools", world, "--template", plain, "--template", hinted, "--out", tmp_path / "out"]
    return [*map(str, words), "--model", "openai:m", "--base-url", server.url, "--no-correction"]


def as_json(*arguments):
    result = CliRunner().invoke(main, [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def solved(found):
    return [(each["name"], each["solved"], each["total"]) for each in found["templates"]]


def test_the_verdict_goes_to_stdout_and_progress_to_stderr(arguments):
    result = CliRunner().invoke(main, arguments)
    assert result.stdout.startswith("hinted is better") and "correct() in world.py" in result.stdout
    assert "24 runs" in result.stderr and "report.html" in result.stderr


def test_json_holds_the_figures_and_the_record(arguments):
    found = as_json(*arguments, "--seed", "7", "--no-grammar", "--scorer", "exact")
    assert solved(found) == [("plain", 3, 12), ("hinted", 12, 12)]
    assert [(pair["a"], pair["b"], pair["p_value"]) for pair in found["pairs"]] == [("plain", "hinted", 2 / 2**9)]
    record = found["record"]
    assert record["settings"].items() >= {"seed": 7, "max_corrections": 0, "redraws": 0, "grammar": False}.items()
    assert (record["models"][0]["name"], record["scorer"]) == ("openai:m", "exact")
    assert record["templates"][0]["hash"] != record["templates"][1]["hash"]


def test_several_models(arguments, server):
    found = as_json(*arguments, "--model", f"openai:n@{server.url}", "--workers", "3")
    assert solved(found)[1:3] == [("hinted on openai:m", 12, 12), ("plain on openai:n", 3, 12)]


@pytest.mark.parametrize(
    "extra, message",
    [
        (["--model", "openai:m"], "given twice"),
        (["--scorer", "bleu"], "no scorer"),
        (["--template", "x"], "no template"),
    ],
)
def test_bad_usage(arguments, server, extra, message):
    result = CliRunner().invoke(main, [*arguments, *extra])
    assert result.exit_code == 2 and message in result.stderr and not server.prompts


@pytest.mark.parametrize("stop, status", [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_a_stopped_command_goes_on_with_nothing_done_twice(arguments, server, stop, status):
    server.hangs_after = 7
    with subprocess.Popen([sys.executable, "-m", "react_engine", *arguments], stderr=subprocess.DEVNULL) as process:
        reached = server.hanging.wait(60)
        process.send_signal(stop)
    assert reached and process.returncode == status
    server.hangs_after = None
    assert solved(as_json(*arguments)) == [("plain", 3, 12), ("hinted", 12, 12)]
    assert len(server.prompts) == len(set(server.prompts)) == 24


def test_a_dask_cluster_runs_the_tools_of_a_users_file(arguments, server):
    distributed = pytest.importorskip("distributed")
    call = " So.\nAction: echo\nAction Input: Say"
    server.reply = lambda prompt: needs_a_hint(prompt) if "Observation: Say" in prompt else call
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        found = as_json(*arguments, "--dask", cluster.scheduler_address)
    assert solved(found) == [("plain", 3, 12), ("hinted", 12, 12)]
    assert len(server.prompts) == 48
    assert solved(as_json(*arguments)) == solved(found) and len(server.prompts) == 48
