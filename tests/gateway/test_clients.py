"""Other people's clients, on their default settings. Each learns the gateway's address from the environment."""

import asyncio
import json
import os
import re
from contextlib import closing

import anthropic
import openai
import pytest
from pydantic import BaseModel

from react_engine.models import DEFAULT_MODEL, load_model

QUESTION = "What is the weather in Oslo?"
STATEMENT = "In Oslo, it is 17 degrees. Give the city and the degrees."


class Report(BaseModel):
    city: str
    degrees: int


def scripted(prompt):
    """Calls the tool if it has one, and then answers with what it read, in the form that the prompt asks for."""
    if not (known := re.search(r"(\d+) degrees", prompt)):
        step = "Action: get_weather\nAction Input: Oslo"
    elif typed_tool := re.search(r"^- (final_result|Report):", prompt, re.M):
        step = f"Action: {typed_tool[1]}\nAction Input: {{city: 'Oslo', degrees: '{known[1]}'}}"
    elif "schema" in prompt:
        step = f"Final Answer: {{city: 'Oslo', degrees: '{known[1]}'}}"
    else:
        step = f"Final Answer: Oslo has {known[0]} today."
    reply = step.removeprefix("Action:") if prompt.endswith("Action:") else f" I see.\n{step}"
    return iter(re.findall(r"\s*\S+", reply))


def definition(tool):
    parameters = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    parameters["additionalProperties"] = False
    return {"name": tool.__name__, "description": tool.__doc__, "parameters": parameters, "strict": True}


# Each of these asks a question, and returns the answer, a `Report` if `typed`, or the pieces of text if `stream`.


def openai_chat(question, tools, typed=False, stream=False):
    chat, messages, pieces = openai.OpenAI().chat.completions, [{"role": "user", "content": question}], []
    request = {"model": "any", "messages": messages, **({"response_format": Report} if typed else {})}
    request["tools"] = [{"type": "function", "function": definition(tool)} for tool in tools] or openai.omit
    for _ in range(4):
        if stream:
            with chat.stream(**request) as events:
                pieces = [event.delta for event in events if event.type == "content.delta" and event.delta]
                message = events.get_final_completion().choices[0].message
        else:
            message = (chat.parse if typed else chat.create)(**request).choices[0].message
        if not message.tool_calls:
            return pieces if stream else message.parsed if typed else message.content
        messages.append(message)
        for call in message.tool_calls:
            result = tools[0](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def openai_responses(question, tools, typed=False, stream=False):
    responses, items, pieces = openai.OpenAI().responses, [{"role": "user", "content": question}], []
    request = {"model": "any", "input": items, **({"text_format": Report} if typed else {})}
    request["tools"] = [{"type": "function", **definition(tool)} for tool in tools] or openai.omit
    for _ in range(4):
        if stream:
            with responses.stream(**request) as events:
                pieces = [event.delta for event in events if event.type == "response.output_text.delta"]
                response = events.get_final_response()
        else:
            response = (responses.parse if typed else responses.create)(**request)
        if not (calls := [item for item in response.output if item.type == "function_call"]):
            return pieces if stream else response.output_parsed if typed else response.output_text
        items += response.output
        for call in calls:
            result = tools[0](**json.loads(call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})


def anthropic_messages(question, tools, typed=False, stream=False):
    api, messages, pieces = anthropic.Anthropic().messages, [{"role": "user", "content": question}], []
    request = {"model": "any", "max_tokens": 96, "messages": messages, **({"output_format": Report} if typed else {})}
    request["tools"] = [anthropic.beta_tool(tool).to_dict() for tool in tools] or anthropic.omit
    for _ in range(4):
        if stream:
            with api.stream(**request) as events:
                pieces, message = list(events.text_stream), events.get_final_message()
        else:
            message = (api.parse if typed else api.create)(**request)
        if not (calls := [block for block in message.content if block.type == "tool_use"]):
            return pieces if stream else message.parsed_output if typed else message.content[0].text
        results = [{"type": "tool_result", "tool_use_id": call.id, "content": tools[0](**call.input)} for call in calls]
        messages += [{"role": "assistant", "content": message.content}, {"role": "user", "content": results}]


def langchain(question, tools, typed=False, stream=False):
    model = pytest.importorskip("langchain_openai").ChatOpenAI(model="any")
    if not tools:
        return model.with_structured_output(Report).invoke(question)
    agent = pytest.importorskip("langchain.agents").create_agent(
        model, tools, response_format=Report if typed else None
    )
    if stream:
        chunks = agent.stream({"messages": question}, stream_mode="messages")
        return [chunk.text for chunk, source in chunks if source["langgraph_node"] == "model" and chunk.text]
    state = agent.invoke({"messages": question})
    return state["structured_response"] if typed else state["messages"][-1].text


async def pydantic_ai(question, tools, typed=False, stream=False, model="openai:any"):
    agent = pytest.importorskip("pydantic_ai").Agent(model, tools=tools, output_type=Report if typed else str)
    if not stream:
        return (await agent.run(question)).output
    async with agent.run_stream(question) as run:
        return [piece async for piece in run.stream_text(delta=True, debounce_by=None)]


async def pydantic_ai_chat(*args, **options):
    return await pydantic_ai(*args, **options, model="openai-chat:any")


async def openai_agents(question, tools, typed=False, stream=False):
    agents = pytest.importorskip("agents")
    agents.set_tracing_disabled(True)  # or it would send its traces to OpenAI
    agent = agents.Agent("Forecaster", tools=[*map(agents.function_tool, tools)], output_type=Report if typed else None)
    if not stream:
        return (await agents.Runner.run(agent, question)).final_output
    run = agents.Runner.run_streamed(agent, question)
    raw = [event.data async for event in run.stream_events() if event.type == "raw_response_event"]
    pieces = [event.delta for event in raw if event.type == "response.output_text.delta"]
    assert "".join(pieces).endswith(run.final_output)
    return pieces


@pytest.fixture(scope="module", params=["scripted", pytest.param("real", marks=pytest.mark.real_model)])
def model(request):
    return scripted if request.param == "scripted" else load_model(os.environ.get("REACT_ENGINE_MODEL", DEFAULT_MODEL))


@pytest.fixture(scope="module")
def loop():
    """One for all tests, since openai-agents keeps its connections from run to run."""
    with closing(asyncio.new_event_loop()) as loop:
        yield loop


@pytest.fixture(
    params=[openai_chat, openai_responses, anthropic_messages, langchain, pydantic_ai, pydantic_ai_chat, openai_agents]
)
def ask(request, serve, model, loop, monkeypatch):
    """Gives the client's result, and the cities that its tool was called for."""
    url = serve(model=model, max_tokens=96).url
    monkeypatch.setenv("ANTHROPIC_BASE_URL", url.removesuffix("/v1"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")

    def run(question, with_tool=True, **options):
        cities = []

        def get_weather(city: str) -> str:
            """Get the current weather in a city."""
            cities.append(city)
            return f"It is 17 degrees in {city}."

        result = request.param(question, [get_weather] * with_tool, **options)
        return loop.run_until_complete(result) if asyncio.iscoroutine(result) else result, cities

    return run


def test_a_tool_loop(ask):
    answer, cities = ask(QUESTION)
    assert cities == ["Oslo"] and "17" in answer and "Answer:" not in answer


def test_a_stream(ask):
    pieces, cities = ask(QUESTION, stream=True)
    assert cities == ["Oslo"] and "17" in "".join(pieces) and len(pieces) > 1


def test_a_typed_result(ask):
    assert ask(STATEMENT, with_tool=False, typed=True) == (Report(city="Oslo", degrees=17), [])


def test_a_typed_result_after_a_call(ask):
    assert ask(QUESTION, typed=True) == (Report(city="Oslo", degrees=17), ["Oslo"])


def test_openai_finds_the_model(serve):
    def model(prompt):
        return ""

    model.__name__ = "hf:Owner/Model"
    models = openai.OpenAI(base_url=serve(model=model).url, api_key="unused").models
    assert models.retrieve("hf:Owner/Model") == models.list().data[0]


def test_openai_does_not_repeat_a_request_that_corrections_could_not_save(serve, tools):
    served = serve("", max_corrections=1)
    client = openai.OpenAI(base_url=served.url, api_key="unused")
    with pytest.raises(openai.APIStatusError) as raised:
        client.chat.completions.create(model="any", messages=[{"role": "user", "content": QUESTION}], tools=tools)
    assert (raised.value.code, len(served.model.requests)) == ("format_error", 2)
