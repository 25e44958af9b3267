"""The chat command in a pseudo-terminal and through pipes, with a scripted model behind a loopback server."""

import os
import shlex
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from fake_server import FakeServer

from react_engine.cli import main

pexpect = pytest.importorskip("pexpect")

UP, LEFT, START_OF_LINE = "\x1b[A", "\x1b[D", "\x01"
TOOLS = '''
from react_engine import tool

@tool(needs_approval=True)
def post(text: str) -> str:
    """Post a note."""
    with open("posted", "a") as file:
        file.write(text)
    return "It is up."

TOOLS = [post]
'''


def reply(prompt):
    """Reports a result, makes the call that "use TOOL INPUT" asks for, or else repeats the message in capitals."""
    turn = prompt.rpartition("Question: ")[2].partition("Question again")[0].removesuffix("Thought:").strip()
    if "Observation: " in turn:
        return f" Done.\nFinal Answer: Result was {turn.rpartition('Observation: ')[2]}"
    if turn.startswith("use "):
        _, name, value = turn.split(maxsplit=2)
        return f" I need it.\nAction: {name}\nAction Input: {value}"
    return f" Easy.\nFinal Answer: {turn.upper()}"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with FakeServer(reply) as server:
        yield server


def arguments(server, *more):
    return ["chat", "--model", "llamacpp:", "--base-url", server.url, "--redraws", "0", *more]


def terminal(server, *more):
    env = {**os.environ, "TERM": "xterm", "HOME": os.getcwd(), "INPUTRC": os.devnull}
    command = ["-m", "react_engine", *arguments(server, *more)]
    child = pexpect.spawn(sys.executable, command, env=env, encoding="utf-8", timeout=60, dimensions=(24, 200))
    child.delaybeforesend = None
    child.expect_exact("> ")
    return closing(child)


def enter(child, keys, *expected, until="> "):
    child.send(f"{keys}\r")
    for text in (*expected, until):
        child.expect_exact(text)


def cancel(child):
    time.sleep(0.3)  # Python misses a signal that comes between printing a prompt and waiting for the reply
    child.sendintr()
    child.expect_exact("Cancelled")
    child.expect_exact("> ")


def exit_status(child):
    child.expect(pexpect.EOF)
    assert "Traceback" not in child.before
    return child.wait()


def last_prompt(server):
    return server.generations[-1]["prompt"]


def test_editing_history_and_commands(server, tmp_path):
    with terminal(server, "--tools", "calculator") as child:
        enter(child, f"plver{LEFT * 3}o", "PLOVER")
        enter(child, f"{UP}{START_OF_LINE}grey ", "GREY PLOVER")
        assert "Question: plover" in last_prompt(server)
        enter(child, "\x1b[200~first line\rsecond line\x1b[201~", "FIRST LINE", "SECOND LINE")
        enter(child, "/tools", "calculator: ")
        enter(child, "/Usage", "3 turn(s), 3 model call(s)")
        enter(child, "/help", "/reset", "/save FILE", "/exit")
        enter(child, "/nope", "no command /nope")
        enter(child, "/reset", "new conversation")
        enter(child, "/etc/hosts is what", "/ETC/HOSTS IS WHAT")
        assert "plover" not in last_prompt(server)
        child.sendeof()
        assert exit_status(child) == 0
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_and_a_failing_model_leave_the_conversation(server):
    with terminal(server) as child:
        enter(child, "plover", "PLOVER")
        server.faults = ["pings"]  # half of the reply, and then no end
        enter(child, "heron " * 20, until="HERON HERON")
        cancel(child)
        assert server.hung_up.wait(10)
        server.faults = ["401"]
        enter(child, "stork", "Error: ")
        server.faults = ["reset-midway"]
        enter(child, "crane " * 20, "CRANE", "[withdrawn]", "CRANE " * 19)
        assert [word in last_prompt(server) for word in ("plover", "heron", "stork")] == [True, False, False]
        child.send("/exit\r")
        assert exit_status(child) == 0


def test_the_terminal_asks_for_approval(server, tmp_path):
    (tmp_path / "my_tools.py").write_text(TOOLS)
    with terminal(server, "--tools", "my_tools.py") as child:
        enter(child, "use post alpha", 'Run post with {"text": "alpha"}?', until="[y/N]")
        enter(child, "", "Result was", "refused")
        enter(child, "use post beta", until="[y/N]")
        cancel(child)
        enter(child, "use post gamma", until="[y/N]")
        enter(child, "y", "Result was It is up.")
        enter(child, UP, "gamma", until="[y/N]")
    assert (tmp_path / "posted").read_text() == "gamma"


def test_mcp_tools_ask_unless_allowed_and_outlive_ctrl_c(server):
    pytest.importorskip("mcp")
    command = shlex.join([sys.executable, str(Path(__file__).parents[1] / "adapters" / "mcp_server.py")])
    with terminal(server, "--mcp", command, "--allow", "identify,hang") as child:
        enter(child, "/tools", "add (asks first): Add two numbers.")
        enter(child, "use hang {}", until="hang: {}")
        cancel(child)
        enter(child, 'use add {"a": 40, "b": 2}', "Run add", until="[y/N]")
        enter(child, "y", "Result was 42")
        child.send("use identify {}\r")
        child.expect(r"Result was (\d+) .*> ")
        process = int(child.match[1])
        child.sendeof()
        assert exit_status(child) == 0
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


def test_a_resumed_conversation_brings_its_history(server, tmp_path):
    CliRunner().invoke(main, arguments(server, "--conversation", "birds"), input="plover\n")
    (tmp_path / "copy").write_bytes(before := (tmp_path / "birds").read_bytes())
    with terminal(server, "--conversation", "birds") as child:
        enter(child, f"{UP}s", "PLOVERS")
        assert last_prompt(server).count("Question: plover") == 2
        enter(child, "/save copy", until="[y/N]")
        enter(child, "n")
    assert (tmp_path / "copy").read_bytes() == before


def test_with_pipes_only_final_answers_reach_standard_output(server):
    server.faults = ["reset-midway"]
    lines = f"\ufeff{'one ' * 20}\r\n\n/save 'my chat'\n/reset\n/resume my chat\ntwo \x1b[2J"
    result = CliRunner().invoke(main, arguments(server), input=lines)
    assert (result.exit_code, result.stdout) == (0, f"{'ONE ' * 19}ONE\nTWO \\x1b[2J\n")
    assert "Question: one one" in last_prompt(server)


def test_with_pipes_nobody_approves_and_a_failure_sets_the_status(server, tmp_path):
    (tmp_path / "my_tools.py").write_text(TOOLS)
    server.faults = ["401"]
    result = CliRunner().invoke(main, arguments(server, "--tools", "my_tools.py"), input="one\nuse post alpha\ny\n")
    assert result.exit_code == 3
    assert result.stdout.endswith("did not run.\nY\n")
    assert not (tmp_path / "posted").exists()


@pytest.mark.parametrize(
    ("options", "typed", "message"),
    [
        (["--conversation", "notes"], "", "other than a conversation"),
        (["--conversation", "nowhere/chat"], "", "No such file"),
        (["--remember", "memory.db"], "", "--user NAME or --conversation FILE"),
        (["--user", "ada"], "", "needs --remember"),
        ([], "/save notes", "nobody to ask"),
        ([], "/save", "/save FILE"),
        ([], "/resume missing", "no file missing"),
        ([], "/forget", "no long-term memory"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(server, tmp_path, options, typed, message):
    (tmp_path / "notes").write_text("mine")
    result = CliRunner().invoke(main, arguments(server, *options), input=typed)
    assert result.exit_code == 2
    assert message in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
