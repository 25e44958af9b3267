import json

import pytest

from react_engine.models import Chunk, ContextOverflow, DeadlinePassed, ModelError, Retry

CALL = ' A secret thought.\nAction: get_weather\nAction Input: {"city": "Oslo", "days": "2"}'
BAD_CALL = ' A secret thought.\nAction: get_weather\nAction Input: {"city": "Oslo", "days": "soon"}'
ANSWER = " A secret thought.\nFinal Answer: It is cold. Wear a hat."


def function_of(choice):
    (call,) = choice["message"]["tool_calls"]
    return call["function"]["name"], json.loads(call["function"]["arguments"])


def test_a_call_has_openais_shape_and_arguments_that_fit(serve, tools):
    reply = serve(CALL).post(tools=tools).json()
    (choice,) = reply["choices"]
    assert (reply["object"], reply["model"], choice["finish_reason"]) == ("chat.completion", "scripted", "tool_calls")
    assert choice["message"]["content"] is None
    assert function_of(choice) == ("get_weather", {"city": "Oslo", "days": 2})
    assert reply["usage"] == {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}


def test_a_bare_input_becomes_an_object(serve, tools):
    choice = serve(" Hm.\nAction: clock.now\nAction Input: UTC").choice(tools=tools)
    assert function_of(choice) == ("clock.now", {"zone": "UTC"})


def test_an_answer_comes_without_its_thought(serve, tools):
    choice = serve(ANSWER).choice(tools=tools)
    assert choice["message"] == {"role": "assistant", "content": "It is cold. Wear a hat."}
    assert choice["finish_reason"] == "stop"


@pytest.mark.parametrize("mistake", [BAD_CALL, " Hm.\nAction: teleport\nAction Input: x", " I wonder."])
def test_a_mistake_is_corrected_and_counted(serve, tools, mistake):
    reply = serve(mistake, CALL).post(tools=tools).json()
    assert function_of(reply["choices"][0]) == ("get_weather", {"city": "Oslo", "days": 2})
    assert reply["usage"]["total_tokens"] == 214


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("replies", "code"),
    [
        ([BAD_CALL], "invalid_tool_arguments"),
        ([BAD_CALL, BAD_CALL, BAD_CALL, " My best guess."], "invalid_tool_arguments"),
        ([" A secret thought.", ""], "format_error"),
        ([[Chunk(" A secret thought", finish="length")], [Chunk(finish="length")]], "max_tokens"),
        ([ModelError("it is down")], "model_failed"),
    ],
)
def test_a_failure_is_an_error_and_nothing_else(serve, tools, replies, code, stream):
    response = serve(*replies).post(tools=tools, stream=stream)
    assert (response.status_code, response.json()["error"]["code"]) == (502, code)
    assert response.headers["X-Should-Retry"] == "false"
    assert "secret" not in response.text and "guess" not in response.text


def test_a_number_that_json_cannot_hold_is_never_sent(serve):
    anything = {"function": {"name": "keep", "parameters": {"properties": {"value": {}}}}}
    serve(' Hm.\nAction: keep\nAction Input: {"value": 1e999}').error(502, tools=[anything], tool_choice="required")


def test_a_stream_holds_no_text_that_was_withdrawn(serve, tools):
    response = serve([Chunk(" Hm.\nFinal Answer: It is hot and"), Retry("lost"), Chunk(ANSWER, finish="stop")]).post(
        tools=tools, stream=True
    )
    assert "It is cold." in response.text
    assert "hot" not in response.text and "secret" not in response.text


def test_a_streamed_call_is_sent_once_with_usage_last(serve, tools):
    response = serve(CALL).post(tools=tools, stream=True, stream_options={"include_usage": True})
    *lines, done = response.text.strip().split("\n\n")
    role, call, finish, usage = chunks = [json.loads(line.removeprefix("data: ")) for line in lines]
    assert done == "data: [DONE]"
    assert len({(chunk["id"], chunk["object"]) for chunk in chunks}) == 1
    assert role["choices"][0]["delta"] == {"role": "assistant", "content": None}
    assert call["choices"][0]["delta"]["tool_calls"][0]["index"] == 0
    assert finish["choices"][0]["finish_reason"] == "tool_calls"
    assert (usage["choices"], usage["usage"]["total_tokens"]) == ([], 107)


def test_required_takes_no_answer(serve, tools):
    def call_once_told_to(request):
        return CALL.partition("Action:")[2] if request.prompt.reply_start.endswith("Action:") else CALL

    assert function_of(serve(call_once_told_to).choice(tools=tools, tool_choice="required"))[0] == "get_weather"
    serve(ANSWER).error(502, tools=tools, tool_choice="required")


NAMED = {"type": "function", "function": {"name": "clock.now"}}
ALLOWED = {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [NAMED]}}


@pytest.mark.parametrize("choice", [NAMED, ALLOWED])
def test_a_named_function_is_the_only_one(serve, tools, choice):
    served = serve(" get_weather\nAction Input: Oslo", " clock.now\nAction Input: UTC")
    assert function_of(served.choice(tools=tools, tool_choice=choice)) == ("clock.now", {"zone": "UTC"})
    assert "The weather in a city." not in served.prompt.text()


def test_the_clients_settings_replace_the_gateways(serve, tools):
    served = serve(ANSWER, temperature=0.3, max_tokens=50)
    served.choice(tools=tools)
    served.choice(tools=tools, temperature=0, top_p=0.5, seed=7, max_tokens=9, max_completion_tokens=20)
    default, own = served.model.requests
    assert (default.sampling.temperature, default.max_tokens) == (0.3, 50)
    assert (vars(own.sampling), own.max_tokens) == ({"temperature": 0, "top_p": 0.5, "seed": 7}, 20)


def test_stop_cuts_the_answer_but_not_a_call(serve, tools):
    assert serve(ANSWER).choice(tools=tools, stop=["hat", " Wear", "secret"])["message"]["content"] == "It is cold."
    assert function_of(serve(CALL).choice(tools=tools, stop="\n"))[1]["city"] == "Oslo"


def test_the_clients_cap_gives_length_and_never_half_a_call(serve, tools):
    choice = serve([Chunk(CALL[:-14], finish="length")], max_corrections=0).choice(tools=tools, max_tokens=9)
    assert (choice["finish_reason"], choice["message"]) == ("length", {"role": "assistant", "content": ""})


def test_an_answer_that_is_cut_off_is_sent_as_far_as_it_got(serve, tools):
    served = serve([Chunk(" Hm.\nFinal Answer: It is", finish="length")], max_corrections=0)
    choice = served.choice(tools=tools, max_tokens=9)
    assert (choice["finish_reason"], choice["message"]["content"]) == ("length", "It is")


def test_a_time_out_is_a_504(serve, tools):
    served = serve(DeadlinePassed("late"), run_timeout=30)
    assert served.error(504, tools=tools)["code"] == served.error(504)["code"] == "timeout"
    assert all(request.deadline for request in served.model.requests)


@pytest.mark.parametrize("choice", ["auto", "none"])
def test_a_request_that_is_too_long_is_refused(serve, tools, choice):
    served = serve(ANSWER)
    assert served.error(400, "word " * 20_000, tools=tools, tool_choice=choice)["code"] == "context_length_exceeded"
    assert not served.model.requests
    error = serve(ContextOverflow("no", 3000, 2048)).error(400, tools=tools, tool_choice=choice)
    assert error["code"] == "context_length_exceeded" and "2048" in error["message"]


def test_only_our_examples_give_way_to_a_small_context(serve, tools):
    served = serve(ContextOverflow("no"), ANSWER)
    served.choice(tools=tools)
    with_examples, without = (request.prompt for request in served.model.requests)
    assert len(with_examples.text()) > len(without.text())
    assert "get_weather" in without.text() and "clock.now" in without.text()


def test_a_cap_larger_than_the_context_is_lowered(serve, tools):
    served = serve(ANSWER)
    served.choice(tools=tools, max_tokens=100_000)
    assert served.model.requests[0].max_tokens < 4096
