"""`POST /v1/responses`. Each reply and event is checked against the types of OpenAI's client."""

import json

import pytest
import requests
from openai import APIError, OpenAI
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from react_engine.models import Chunk, ModelError

EVENT = TypeAdapter(ResponseStreamEvent)
CALL = '<tool_call>{"name": "get_weather", "arguments": {"city": "%s"}}</tool_call>'


@pytest.fixture
def flat(tools):
    return [{"type": "function", **tool["function"]} for tool in tools]


def post(served, input="Hello?", **fields):
    return requests.post(f"{served.url}/responses", json={"model": "any", "input": input, **fields}, timeout=20)


def whole(served, *args, **fields):
    return Response.model_validate(post(served, *args, **fields).json())


def events(served, **fields):
    blocks = [block.split("\n") for block in post(served, stream=True, **fields).text.strip().split("\n\n")]
    found = [EVENT.validate_json(data.removeprefix("data: ")) for _, data in blocks]
    assert [f"event: {event.type}" for event in found] == [name for name, _ in blocks]
    assert [event.sequence_number for event in found] == list(range(len(found)))
    return found


def call(id, city="Oslo"):
    return {"type": "function_call", "call_id": id, "name": "get_weather", "arguments": json.dumps({"city": city})}


def output(id, text):
    return {"type": "function_call_output", "call_id": id, "output": text}


def test_an_answer(serve):
    served = serve("Hi.")
    defaults = {"store": False, "include": ["reasoning.encrypted_content"], "reasoning": {}, "truncation": "disabled"}
    response = whole(served, instructions="Be brief.", temperature=0.5, max_output_tokens=20, **defaults)
    assert (response.status, response.output_text, response.usage.total_tokens) == ("completed", "Hi.", 107)
    assert (response.model, response.instructions, response.tool_choice) == ("scripted", "Be brief.", "auto")
    (request,) = served.model.requests
    assert (request.prompt.instructions, request.sampling.temperature, request.max_tokens) == ("Be brief.", 0.5, 20)


def test_calls(serve, flat):
    served = serve(CALL % "Oslo" + CALL % "Lima", own_tools=True)
    calls = whole(served, tools=flat).output
    assert [(each.name, json.loads(each.arguments)["city"]) for each in calls] == [
        ("get_weather", "Oslo"),
        ("get_weather", "Lima"),
    ]
    assert calls[0].call_id != calls[1].call_id
    assert len(whole(served, tools=flat, parallel_tool_calls=False).output) == 1


NAMED = {"type": "function", "name": "get_weather"}


@pytest.mark.parametrize("choice", [NAMED, {"type": "allowed_tools", "mode": "required", "tools": [NAMED]}])
def test_a_named_function_is_the_only_one(serve, flat, choice):
    served = serve("No.", CALL % "Oslo", own_tools=True)
    assert whole(served, tools=flat, tool_choice=choice).output[0].name == "get_weather"
    assert [tool["name"] for tool in served.prompt.tools] == ["get_weather"]


@pytest.mark.parametrize(
    "steps",
    [
        [call("1"), call("2", "Lima"), output("2", "mild"), output("1", [{"type": "input_text", "text": "icy"}])],
        [call("0"), output("0", "icy"), {"type": "reasoning", "summary": []}, call("0", "Lima"), output("0", "mild")],
    ],
)
def test_it_makes_the_prompt_that_the_chat_api_does(serve, tools, flat, steps):
    served = serve(" Hm.\nFinal Answer: Fine.")
    question = {"role": "user", "content": [{"type": "input_text", "text": "Both?"}]}
    said = {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": "I look."}]}
    whole(served, [question, said, *steps], instructions="Be brief.", tools=flat)
    calls = [{"id": city, "function": call(city, city)} for city in ("Oslo", "Lima")]
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Both?"},
        {"role": "assistant", "content": "I look.", "tool_calls": calls},
        *(
            {"role": "tool", "tool_call_id": city, "content": text}
            for city, text in (("Oslo", "icy"), ("Lima", "mild"))
        ),
    ]
    served.choice(messages, tools=tools)
    translated, direct = served.model.requests
    assert translated == direct and "mild" in direct.prompt.text()


@pytest.mark.parametrize(
    "wanted", [{"type": "json_object"}, {"type": "json_schema", "name": "a", "schema": {"type": "object"}}]
)
def test_structured_text(serve, wanted):
    assert whole(serve("No.", "{a: 1}", own_tools=True), text={"format": wanted}).output_text == '{"a": 1}'


def test_a_stream_of_text_and_then_a_call(serve, flat):
    served = serve([Chunk("Let me"), Chunk(" look.\n"), Chunk(CALL % "Oslo"), Chunk(finish="stop")], own_tools=True)
    found = events(served, tools=flat)
    assert list(dict.fromkeys((getattr(event, "output_index", None), event.type[9:]) for event in found)) == [
        (None, "created"),
        (None, "in_progress"),
        *((0, name) for name in ("output_item.added", "content_part.added", "output_text.delta", "output_text.done")),
        *((0, name) for name in ("content_part.done", "output_item.done")),
        *((1, name) for name in ("output_item.added", "function_call_arguments.delta", "function_call_arguments.done")),
        (1, "output_item.done"),
        (None, "completed"),
    ]
    final = found[-1].response
    assert final.output == [event.item for event in found if event.type == "response.output_item.done"]
    assert "".join(getattr(event, "delta", "") for event in found) == 'Let me look.{"city": "Oslo"}'
    assert (final.output_text, final.id) == ("Let me look.", found[0].response.id)


def test_the_cap_makes_a_response_incomplete(serve):
    served = serve([Chunk("It is"), Chunk(finish="length")])
    last = events(served, max_output_tokens=2)[-1]
    assert last.type == "response.incomplete"
    for response in (last.response, whole(served, max_output_tokens=2)):
        assert (response.status, response.incomplete_details.reason) == ("incomplete", "max_output_tokens")
        assert response.output_text == "It is"


def test_a_failure_midway_is_an_error_for_the_client(serve):
    def reply(request):
        yield Chunk("It is")
        raise ModelError("it is down")

    served = serve(reply)
    *_, error, failed = events(served)
    assert (error.type, error.code, failed.response.status) == ("error", "model_failed", "failed")
    with OpenAI(base_url=served.url, api_key="unused") as client, pytest.raises(APIError, match="it is down"):
        list(client.responses.create(model="any", input="Hi", stream=True))


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"previous_response_id": "resp_1"}, "previous_response_id"),
        ({"conversation": {"id": "conv_1"}}, "conversation"),
        ({"store": True}, "store"),
        ({"background": True}, "background"),
        ({"prompt": {"id": "pmpt_1"}}, "prompt"),
        ({"truncation": "auto"}, "truncation"),
        ({"top_logprobs": 2}, "top_logprobs"),
        ({"include": ["message.output_text.logprobs"]}, "include"),
        ({"tools": [{"type": "file_search"}]}, "tools[0]"),
        ({"tool_choice": {"type": "web_search"}}, "tool_choice"),
        ({"text": {"format": {"type": "grammar"}}}, "text.format.type"),
        ({"input": [{"type": "item_reference", "id": "msg_1"}]}, "input[0]"),
        ({"input": [{"id": "msg_1"}]}, "input[0]"),
        ({"input": [{"role": "user", "content": [{"type": "input_image"}]}]}, "input[0].content[0]"),
        ({"input": [call("1"), output("1", [{"type": "input_file"}])]}, "input[1].output[0]"),
    ],
)
def test_what_it_cannot_do_is_refused_by_name(serve, fields, param):
    response = post(serve(), **fields)
    error = response.json()["error"]
    assert (response.status_code, error["code"], error["param"]) == (400, "unsupported_parameter", param)


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"input": None}, "input"),
        ({"input": 7}, "input"),
        ({"input": [call("1")]}, "input[0]"),
        ({"input": [output("1", "icy")]}, "input[0].call_id"),
        ({"input": [{"role": "tool"}]}, "input[0].role"),
        ({"max_output_tokens": 0}, "max_output_tokens"),
        ({"text": {"format": {"type": "json_schema", "schema": {"type": 7}}}}, "text.format.schema"),
    ],
)
def test_a_bad_field_has_its_name_in_this_api(serve, fields, param):
    error = post(serve(), **fields).json()["error"]
    assert (error["code"], error["param"]) == ("invalid_value", param)


def test_no_response_can_be_fetched_later(serve):
    response = requests.get(f"{serve().url}/responses/resp_1", timeout=5)
    assert response.status_code == 404 and "stores nothing" in response.text
