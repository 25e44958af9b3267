import json

import pytest
from fake_server import FakeServer, chatml
from scripted import Script, act, answer, get_height

from react_engine import Agent, ModelError
from react_engine.agent import read_trace


def test_a_trace_holds_each_prompt_completion_repair_and_result(tmp_path):
    model = Script(act("`get_height`", "keep"), answer("31 \u2028 米"))
    Agent(model, [get_height], trace=tmp_path / "t").run("How high?")
    records = list(read_trace(tmp_path / "t"))
    kinds = ["start", "prompt", "completion", "step", "observation", "prompt", "completion", "end"]
    assert [(record["version"], record["type"]) for record in records] == [(1, kind) for kind in kinds]
    assert [records[1]["prompt"], records[5]["prompt"]] == model.prompts
    assert "`get_height`" in records[2]["text"]
    assert records[2]["read"]["repairs"]
    assert records[-1]["answer"] == "31 \u2028 米"


def test_the_prompt_is_the_one_that_the_server_got_and_the_key_is_not_there(tmp_path):
    with FakeServer(lambda prompt: answer("hi"), template=chatml) as server:
        Agent(server.model(api_key="sk-secret-123"), trace=tmp_path / "t").run("Hi")
    assert list(read_trace(tmp_path / "t"))[1]["prompt"] == server.generations[0]["prompt"]
    assert "sk-secret" not in (tmp_path / "t").read_text()


def test_it_is_written_as_the_run_goes(tmp_path):
    def peek() -> str:
        return list(read_trace(tmp_path / "t"))[-1]["type"]

    result = Agent(Script(act("peek", "{}"), answer("ok")), [peek], trace=tmp_path / "t").run("Go")
    assert result.steps[0].observation == "step"


def test_a_killed_run_is_readable_and_can_be_added_to(tmp_path):
    path = tmp_path / "t"
    Agent(Script(answer("hi")), trace=path).run("One")
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ModelError):
        Agent(Script(ModelError("down")), trace=path).run("Two")
    kinds = [record["type"] for record in read_trace(path)]
    assert kinds == ["start", "prompt", "completion", "damaged", "start", "prompt", "error"]


def test_another_file_is_not_written_to(tmp_path):
    (tmp_path / "notes").write_text("my notes")
    with pytest.raises(ValueError, match="other than a trace"):
        Agent(Script(""), trace=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "my notes"


def test_a_newer_version_is_refused(tmp_path):
    (tmp_path / "t").write_text(json.dumps({"version": 2, "run": "a", "type": "start"}))
    with pytest.raises(ValueError, match="line 1: trace version 2"):
        list(read_trace(tmp_path / "t"))
