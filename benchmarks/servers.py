"""The servers that a benchmark starts on loopback and stops again: llama.cpp, and forge's proxy before it."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

LLAMA_SERVER = Path(__file__).parents[1] / ".ci" / "llama_server.py"
START_SECONDS = 600


@dataclass(frozen=True)
class Llama:
    """A llama.cpp server. Its `pid` is known only if we started it."""

    url: str
    pid: int | None = None

    def get(self, path):
        response = requests.get(self.url + path, timeout=600)
        response.raise_for_status()
        return response

    def cpu_seconds(self):
        if self.pid is None:
            return None
        import psutil

        return sum(psutil.Process(self.pid).cpu_times()[:2])

    def tokens_generated(self):
        return int(float(re.search(r"^llamacpp:tokens_predicted_total (\S+)", self.get("/metrics").text, re.M)[1]))

    def takes_tools(self):
        """Whether the model's chat template has a place for tools."""
        function = {"name": "probe_4711", "description": "", "parameters": {"type": "object", "properties": {}}}
        body = {"messages": [{"role": "user", "content": "?"}], "tools": [{"type": "function", "function": function}]}
        response = requests.post(f"{self.url}/apply-template", json=body, timeout=600)
        response.raise_for_status()
        return function["name"] in response.json()["prompt"]


def model_name(model):
    """The name of the GGUF file, so that a model has one name whether it is given by path or by URL."""
    if "://" in model:
        return Path(Llama(model).get("/props").json()["model_path"]).stem
    if not Path(model).is_file():
        raise ValueError(f"{model} is neither a file nor a URL")
    return Path(model).stem


@contextmanager
def llama(model):
    """The server at a URL, or a new one with one slot and one thread for a GGUF file."""
    if "://" in model:
        yield Llama(model)
    else:
        with _started(lambda port: [sys.executable, LLAMA_SERVER, model, port, "1", "1"], "/health") as (url, pid):
            yield Llama(url, pid)


@contextmanager
def forge(python, server, settings):
    """The URL of forge's proxy. Without its `respond` tool, it takes every reply in text for a mistake."""
    options = ["--backend-url", server.url, "--backend-capability", "native" if server.takes_tools() else "prompt"]
    options += ["--backend-timeout", "3600", "--inject-respond-tool"]
    options += [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    with _started(lambda port: [python, "-m", "forge.proxy", "--port", port, *options], "/forge/health") as (url, _):
        yield url


@contextmanager
def _started(command, health_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + START_SECONDS
    with tempfile.TemporaryFile() as log, subprocess.Popen(command(port), stdout=log, stderr=log) as process:
        try:
            while not _is_up(url + health_path):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    sys.exit(f"A server did not start. It said:\n{log.read().decode(errors='replace')[-1000:]}")
                time.sleep(0.5)
            yield url, process.pid
        finally:
            process.kill()


def _is_up(url):
    try:
        return requests.get(url, timeout=5).ok
    except requests.RequestException:
        return False
