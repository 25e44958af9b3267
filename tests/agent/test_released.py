"""Files that release 0.1.0 wrote."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from scripted import Script, act, answer

from react_engine import Agent
from react_engine.agent import LongTermMemory, read_trace
from react_engine.cli import main

RELEASED = Path(__file__).parents[1] / "released"


def get_price(item: str) -> str:
    return "A kettle costs 37 euros."


def test_a_trace_is_read_and_added_to(tmp_path):
    path = shutil.copy(RELEASED / "trace.jsonl", tmp_path)
    before = list(read_trace(path))
    Agent(Script(answer("Hello")), trace=path).run("Hi")
    assert list(read_trace(path))[: len(before)] == before
    shown = CliRunner().invoke(main, ["trace", path]).output
    assert "answered: '37 euros'" in shown
    assert "answered: 'Hello'" in shown


def test_a_conversation_goes_on(tmp_path):
    path, model = shutil.copy(RELEASED / "conversation.jsonl", tmp_path), Script(act("get_price", "pan"), answer("9"))
    agent = Agent(model, [get_price])
    chat = agent.chat(path)
    assert [[step.kind for step in turn.steps] for turn in chat.turns] == [["error", "ok"], []]
    assert chat.usage.calls == 5
    chat.send("And a pan?")
    assert "A kettle costs 37 euros." in model.prompts[0]
    assert [turn.answer for turn in agent.chat(path).turns] == ["37 euros", "Bitte schön", "9"]


def test_memories_are_recalled(tmp_path):
    def embed(texts):
        return [[1.0 + text.count("kettle") * 9, 1.0 + text.count("Danke") * 9] for text in texts]

    with LongTermMemory(shutil.copy(RELEASED / "memory.db", tmp_path), embed, threshold=0.9) as memory:
        assert [turn.answer for turn in memory.recall("kettle", user="ada")] == ["37 euros"]
        assert memory.forget(user="ada") == 2


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("template.j2", ["Ahoy to you.", "What does a ladle cost?"]),
        ("copied_classic.j2", ["You are welcome."]),
        ("copied_chinese.j2", ["晚上好"]),
    ],
)
def test_a_template_drives_a_run(name, shown):
    model = Script(act("get_price", "kettle"), act("get_price", "kettle"), answer("37"))
    result = Agent(model, [get_price], template=RELEASED / name).run("How much is a kettle?")
    assert (result.answer, [step.kind for step in result.steps]) == ("37", ["ok", "repeat"])
    assert all(text in model.prompts[0] for text in shown)


def test_a_template_that_extends_a_copy_of_the_old_base_loads(tmp_path):
    shutil.copy(RELEASED / "copied_base.j2", tmp_path)
    (tmp_path / "mine.j2").write_text('{% extends "copied_base.j2" %}')
    model = Script(act("get_price", "kettle"), act("get_price", "kettle"), answer("37"))
    assert Agent(model, [get_price], template=tmp_path / "mine.j2").run("How much?").success
    assert "did not run again" in model.prompts[-1]
