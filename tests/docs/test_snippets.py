"""Runs each page's snippets in order, in one folder, and each example. A block with a title is saved as a file."""

import configparser
import json
import os
import re
import runpy
import shlex
import shutil
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

import react_engine
from react_engine.cli import main
from react_engine.compare import as_tasks
from react_engine.gateway import Gateway, Server
from react_engine.models import Abilities, Chunk, Model, load_model
from react_engine.prompting import load_template

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.M | re.S)
# Commands that install, or that start another project's server.
ELSEWHERE = {"python3", "py", "source", "stop_servers", "pytest", "mkdocs", "llama-server", "ollama", "vllm", "lms"}
NEEDS = {"langchain": "langchain_classic", "llamaindex": "llama_index", "mcp_tools": "mcp", "LongTerm": "torch"}
SAMPLES = {"string": "checkout", "integer": 6, "number": 6.5, "boolean": True, "array": []}


class Obliging(Model):
    """Calls the tool that a question names, or else the first, and then answers in the shape that was asked for."""

    def __init__(self, name):
        self.name = name

    def abilities(self):
        return Abilities(context_size=16_000, own_tools=True)

    def stream(self, request):
        prompt = request.prompt
        shape = re.search(r"fits this schema: (.*)", prompt.instructions)
        text = json.dumps(_sample(json.loads(shape[1]))) if shape else "It is 6."
        if prompt.tools and prompt.turns[-1].role == "user":
            question = prompt.turns[-1].text.lower()
            tool = max(prompt.tools, key=lambda tool: sum(word in question for word in tool["name"].split("_")))
            call = {"name": tool["name"], "arguments": _sample(tool["parameters"])}
            text = f"<tool_call>{json.dumps(call)}</tool_call>"
        yield Chunk(f" So.\nFinal Answer: {text}" if prompt.reply_start else text, finish="stop")


def _sample(schema):
    if "properties" in schema:
        return {name: _sample(schema["properties"][name]) for name in schema.get("required", ())}
    return schema["enum"][0] if "enum" in schema else SAMPLES[schema.get("type", "string")]


@pytest.fixture
def scripted(monkeypatch):
    """Each model's name and options are checked as usual, and then a scripted one takes its place."""

    def load(*spec, **options):
        if spec and not isinstance(spec[0], str):
            return load_model(*spec, **options)
        in_process = not spec or spec[0].startswith(("gguf:", "hf:"))  # which may not be installed
        return Obliging("in process" if in_process else load_model(*spec, **options).name)

    for name in ("run", "compare", "tune", "serve"):
        __import__(f"react_engine.cli.{name}")
    for name, module in list(sys.modules.items()):
        if name.startswith("react_engine") and vars(module).get("load_model") is load_model:
            monkeypatch.setattr(module, "load_model", load)
    for name in ("OPENAI_API_KEY", "DEEPSEEK_API_KEY"):
        monkeypatch.setenv(name, "unused")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With the files that the pages take to be the reader's own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(Server, "wait", lambda self: None)
    shutil.copytree(ROOT / "benchmarks", "benchmarks")
    Path("tasks.csv").write_text("question,answer\nWhat is 2 times 3?,6\n")
    shutil.copy(ROOT / "tests" / "adapters" / "mcp_server.py", "server.py")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("sales.csv").write_text("region,units\nnorth,10\nsouth,20\neast,30\n")
    book = openpyxl.Workbook()
    for row in (["region", "units"], ["north", 10], ["south", 25]):
        book.active.append(row)
    book.save("sales.xlsx")
    yield
    sys.modules.pop("tools", None)


def run_page(page, capsys):
    """Returns all that it printed."""
    names, printed = {"__name__": "snippet"}, ""
    with ExitStack() as stack:
        for language, title, text in BLOCK.findall(page.read_text("utf-8")):
            if any(word in text and not find_spec(module) for word, module in NEEDS.items()):
                continue
            if title:
                Path(title).write_text(text, "utf-8")
            if language == "python":
                if "127.0.0.1:8400/v1" in text:
                    server = stack.enter_context(Server(Gateway(react_engine.models.load_model()), port=0))
                    text = text.replace("http://127.0.0.1:8400/v1", server.url)
                exec(compile(text.replace("port=8400", "port=0"), page.name, "exec"), names)
                printed += capsys.readouterr().out
            elif language in ("sh", "console"):
                lines = text.replace("\\\n", " ").splitlines()
                commands = lines if language == "sh" else [line[2:] for line in lines if line.startswith("$ ")]
                printed += "".join(run_command(each) for line in commands for each in line.split("&&"))
            elif language == "jinja":
                Path("snippet.j2").write_text(text, "utf-8")
                load_template("snippet.j2")
            elif language == "json":
                as_tasks(map(json.loads, text.splitlines()))
            else:
                assert language in ("text", "powershell"), f"nothing runs this block: {text}"
    return printed


def run_command(line):
    words, given = shlex.split(line, comments=True), None
    while words and "=" in words[0]:
        del words[0]
    if words[:1] == ["echo"]:
        given, words = words[1], words[3:]
    program = Path(words[0]).name if words else "source"
    if program == "react-engine":
        words += ["--port", "0"] * ("serve" in words)
        ran = CliRunner().invoke(main, words[1:], given, catch_exceptions=False)
        assert ran.exit_code in (0, 1), f"{line}\n{ran.output}"
        return ran.output
    if program == "pip":
        settings = configparser.ConfigParser()
        settings.read(ROOT / "setup.cfg")
        assert set(re.search(r"\[(.*)\]", line)[1].split(",")) <= set(settings["options.extras_require"])
    elif program == "python":  # A benchmark takes minutes or hours, so only its name and options are checked.
        source = (ROOT / words[1]).read_text("utf-8")
        assert [word for word in words if word.startswith("--") and f'"{word}"' not in source] == []
    else:
        assert program in ELSEWHERE
    return ""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_snippets_run(page, scripted, folder, capsys):
    assert "Traceback" not in run_page(page, capsys)


@pytest.mark.parametrize("name", ["assistant", "chinese", "documents", "table"])
def test_an_example_runs(name, scripted, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr(react_engine, "load_model", react_engine.models.load_model, raising=False)
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    assert "It is 6." in capsys.readouterr().out


def test_no_example_is_left_out():
    names = {path.stem for path in ROOT.glob("examples/[a-z]*.py")}
    assert names == {"approval_app", "assistant", "chinese", "documents", "table"}
