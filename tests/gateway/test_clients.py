"""Other people's clients, unchanged."""

import json
import os

import pytest

from react_engine import load_model

openai = pytest.importorskip("openai")

QUESTION = "What is the weather in Oslo?"


def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    return f"It is snowing in {city}."


def scripted(prompt):
    if "snowing" in prompt:
        return " I know.\nFinal Answer: It is snowing."
    return " I must look.\nAction: get_weather\nAction Input: Oslo"


def check_answer(text, model):
    """How good a real model's answer is, is for the benchmarks."""
    assert text and "Thought:" not in text and "Answer:" not in text
    assert model is not scripted or text == "It is snowing."


@pytest.fixture(scope="module", params=["scripted", pytest.param("real", marks=pytest.mark.real_model)])
def model(request):
    if request.param == "scripted":
        return scripted
    url = os.environ.get("REACT_ENGINE_TEST_LLAMACPP")
    return load_model("llamacpp:", base_url=url) if url else load_model()


@pytest.mark.parametrize("stream", [False, True])
def test_openais_tool_loop(serve, model, stream):
    client = openai.OpenAI(base_url=serve(model=model, max_tokens=96).url, api_key="unused")
    parameters = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    function = {"name": "get_weather", "description": get_weather.__doc__, "parameters": parameters}
    messages = [{"role": "user", "content": QUESTION}]
    request = {"model": client.models.list().data[0].id, "tools": [{"type": "function", "function": function}]}

    for _ in range(4):
        if stream:
            with client.chat.completions.stream(messages=messages, **request) as events:
                (choice,) = events.get_final_completion().choices
        else:
            (choice,) = client.chat.completions.create(messages=messages, **request).choices
        if choice.finish_reason != "tool_calls":
            break
        messages.append(choice.message)
        for call in choice.message.tool_calls:
            result = get_weather(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})

    assert messages[2]["content"] == "It is snowing in Oslo."
    assert choice.finish_reason == "stop"
    check_answer(choice.message.content, model)


def test_langchains_bind_tools(serve, model):
    chat = pytest.importorskip("langchain_openai").ChatOpenAI
    bound = chat(model="any", base_url=serve(model=model, max_tokens=96).url, api_key="x").bind_tools([get_weather])
    reply = bound.invoke(QUESTION)
    (call,) = reply.tool_calls
    result = {"role": "tool", "tool_call_id": call["id"], "content": get_weather(**call["args"])}
    answer = "".join(chunk.content for chunk in bound.stream([("user", QUESTION), reply, result]))
    assert call["args"] == {"city": "Oslo"} and reply.usage_metadata["output_tokens"] > 0
    check_answer(answer, model)


def test_openai_does_not_repeat_a_request_that_corrections_could_not_save(serve, tools):
    served = serve("", max_corrections=1)
    client = openai.OpenAI(base_url=served.url, api_key="unused")
    with pytest.raises(openai.APIStatusError) as raised:
        client.chat.completions.create(model="any", messages=[{"role": "user", "content": QUESTION}], tools=tools)
    assert (raised.value.code, len(served.model.requests)) == ("format_error", 2)
