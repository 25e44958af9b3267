import json
from dataclasses import dataclass

import pytest
from click.testing import CliRunner
from fake_server import FakeServer
from pydantic import BaseModel, Field
from scripted import Script, act, answer, get_height, of_type

from react_engine import Agent
from react_engine.cli import main


class Tower(BaseModel):
    name: str
    metres: int = Field(gt=0)


@dataclass
class Point:
    x: float


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        (Tower, "{'name': 'keep', 'metres': '31',}", Tower(name="keep", metres=31)),
        (Point, '```json\n{"x": 1.5}\n```', Point(1.5)),
        (int, "0", 0),
        (list[str], '["a", "b"]', ["a", "b"]),
        ({"type": "boolean"}, "false", False),
        (int | None, '{"answer": 7}', 7),
        (list[int], '```json\n{"answer": [7]}\n```', [7]),
        (str, '{"answer": "Rome"}', "Rome"),
        (str, '{"city": "Rome"}', '{"city": "Rome"}'),
        (dict[str, int], '{"answer": 7}', {"answer": 7}),
    ],
)
def test_an_answer_becomes_a_value_with_no_second_call(kind, text, value):
    result = Agent(Script(answer(text)), output_type=kind).run("Which?")
    assert (result.success, result.output, result.usage.calls) == (True, value, 1)


def test_a_wrong_shape_gets_a_specific_correction_and_a_grammar():
    right = ' {"name": "keep", "metres": 31}'
    model = Script(act("get_height", "keep"), answer('{"name": "keep"}'), right, grammar=True)
    events = list(Agent(model, [get_height], output_type=Tower).stream("How high is the keep?"))
    assert events[-1].result.output == Tower(name="keep", metres=31)
    assert [event.code for event in of_type(events, "correction")] == ["invalid_output"]
    assert '"metres" is missing.' in model.prompts[2]
    assert "metres" in model.requests[2].grammar
    assert "get_height" not in model.requests[2].grammar


def test_a_plain_type_is_asked_for_inside_an_object():
    model = Script(answer('{"answer": 31}'), grammar=True)
    assert Agent(model, output_type=int).run("How high?").output == 31
    assert '"properties": {"answer": {"type": "integer"}}' in model.prompts[0]
    assert r"\"answer\": " in model.requests[0].grammar


def test_a_wrong_shape_is_never_a_success():
    result = Agent(Script(answer('{"name": "keep", "metres": -1}')), output_type=Tower).run("How high?")
    assert (result.status, result.success, result.output) == ("invalid_output", False, None)
    assert "-1" in result.answer


def test_each_turn_of_a_chat_is_typed():
    chat = Agent(Script(answer("31"), answer("62")), output_type=int).chat()
    assert [chat.send(text).output for text in ("How high is 31?", "Twice 31?")] == [31, 62]


def test_the_command_takes_a_schema(tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps(Tower.model_json_schema()))
    with FakeServer(lambda prompt: answer("{name: 'keep', metres: '31'}")) as server:
        options = ["--model", "llamacpp:", "--base-url", server.url, "--output-schema", str(tmp_path / "schema.json")]
        done = CliRunner().invoke(main, ["run", "How high?", *options])
    assert json.loads(done.stdout) == {"name": "keep", "metres": 31}
