"""`response_format`."""

import json

import pytest
from fake_server import FakeServer, chatml

from react_engine.models import Chunk

REPORT = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "degrees": {"$ref": "#/$defs/degrees"}},
    "required": ["city", "degrees"],
    "additionalProperties": False,
    "$defs": {"degrees": {"type": "integer", "maximum": 60}},
}
GOOD = '{"city": "Tromsø", "degrees": -4}'


def fitting(schema, **details):
    return {"type": "json_schema", "json_schema": {"name": "report", "strict": True, "schema": schema, **details}}


@pytest.fixture(params=[(own, with_tools) for own in (False, True) for with_tools in (False, True)], ids=str)
def ask(request, serve, tools):
    """Gives the response to a request, and the model, which gave these answers in turn."""
    own, with_tools = request.param

    def post(*answers, **fields):
        def written(answer):
            return lambda asked: (
                answer if own or "Answer:" in asked.prompt.reply_start[-8:] else f" Hm.\nFinal Answer: {answer}"
            )

        served = serve(*map(written, answers), own_tools=own)
        return served.post(tools=tools if with_tools else None, **fields), served.model

    return post


def content(response):
    assert response.status_code == 200, response.text
    return response.json()["choices"][0]["message"]["content"]


@pytest.mark.parametrize(
    ("wanted", "answer", "sent"),
    [
        (fitting(REPORT), "```json\n{'city': 'Tromsø', degrees: '-4',}\n```", GOOD),
        (fitting({"type": "string"}), "Cold", '"Cold"'),
        (fitting({"type": "null"}), "null", "null"),
        (fitting({"type": "array", "items": {"type": "integer"}}), "[]", "[]"),
        ({"type": "json_object"}, "Here it is:\n{a: [1, True]}", '{"a": [1, true]}'),
    ],
)
def test_the_content_is_json_that_fits(ask, wanted, answer, sent):
    response, model = ask(answer, response_format=wanted, stop=[",", '"'])
    assert (content(response), len(model.requests)) == (sent, 1)


def test_the_model_sees_the_schema_and_is_told_its_mistake(ask):
    response, model = ask(GOOD.replace("-4", "99"), GOOD, response_format=fitting(REPORT, description="In Celsius."))
    first, second = (request.prompt.text() for request in model.requests)
    assert content(response) == GOOD
    assert "In Celsius." in first and '"degrees" must meet maximum: 60' in second


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("wanted", "answer", "cause"),
    [
        (fitting(REPORT), '{"city": "Oslo"}', "degrees"),
        ({"type": "json_object"}, "[1]", "object"),
        ({"type": "json_object"}, "I don't know.", "object"),
        ({"type": "json_object"}, '{"a": 1e999}', ""),
    ],
)
def test_a_wrong_shape_is_never_sent(ask, wanted, answer, cause, stream):
    response, _ = ask(answer, response_format=wanted, stream=stream)
    error = response.json()["error"]
    assert (response.status_code, error["code"]) == (502, "invalid_output") and cause in error["message"]


def test_half_a_value_is_never_sent(serve):
    served = serve([Chunk(GOOD[:20]), Chunk(finish="length")], own_tools=True)
    choice = served.choice(response_format=fitting(REPORT), max_tokens=9)
    assert (choice["finish_reason"], choice["message"]["content"]) == ("length", "")


def test_a_call_may_come_first(serve, tools):
    choice = serve(" Hm.\nAction: get_weather\nAction Input: Oslo").choice(tools=tools, response_format=fitting(REPORT))
    assert json.loads(choice["message"]["tool_calls"][0]["function"]["arguments"]) == {"city": "Oslo"}


def test_with_no_tools_left_earlier_calls_are_seen_and_a_grammar_holds_the_answer(serve, tools, jinja):
    call = {"id": "1", "type": "function", "function": {"name": "get_weather", "arguments": '{"city": "Tromsø"}'}}
    messages = [
        {"role": "user", "content": "How cold is it here?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "-4 degrees"},
    ]
    reply = GOOD if jinja else f" Hm.\nFinal Answer: {GOOD}"
    with FakeServer(lambda prompt: reply, template=chatml, jinja=jinja) as upstream:
        served = serve(model=upstream.model())
        assert content(served.post(messages, tools=tools, tool_choice="none", response_format=fitting(REPORT))) == GOOD
    (sent,) = upstream.generations
    assert "Tromsø" in sent["prompt"] and "-4 degrees" in sent["prompt"] and "degrees" in sent["grammar"]


def nested(depth):
    return {"type": "array", "items": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        (None, "required"),
        ("object", "dictionary"),
        ({"type": "thing"}, "thing"),
        ({"$ref": "other.json"}, "$ref"),
        ({"$ref": "#"}, "cycle"),
        ({"type": "string", "pattern": "(a{1000}){1000}"}, "too large"),
        ({"type": "string", "description": "x" * 200_001}, "longer than"),
        (nested(70), "nested"),
    ],
)
def test_a_schema_has_the_limits_of_a_tools(serve, schema, cause):
    error = serve().error(400, response_format=fitting(schema))
    assert error["param"] == "response_format.json_schema.schema" and cause in error["message"]


def test_another_format_is_refused_by_name(serve):
    error = serve().error(400, response_format={"type": "grammar"})
    assert (error["code"], error["param"]) == ("unsupported_parameter", "response_format.type")
