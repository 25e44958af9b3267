"""Anthropic's `POST /v1/messages`, through its own client. Replies and events are checked against its types."""

import json

import anthropic
import pytest
import requests
from anthropic.types import Message, RawMessageStreamEvent
from pydantic import TypeAdapter

from react_engine.models import Chunk, ContextOverflow, ModelError, Retry

EVENT = TypeAdapter(RawMessageStreamEvent)
CALL = '<tool_call>{"name": "get_weather", "arguments": {"city": "%s"}}</tool_call>'
CACHED = {"cache_control": {"type": "ephemeral"}}


@pytest.fixture
def flat(tools):
    functions = [tool["function"] for tool in tools]
    return [{"name": f["name"], "description": f["description"], "input_schema": f["parameters"]} for f in functions]


def client(served, api_key="unused"):
    return anthropic.Anthropic(base_url=served.url.removesuffix("/v1"), api_key=api_key)


def body(messages="Hello?", **fields):
    messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
    return {"model": "any", "max_tokens": 99, "messages": messages, **fields}


def create(served, *args, **fields):
    return Message.model_validate(client(served).messages.create(**body(*args, **fields)).to_dict())


def events(served, *args, **fields):
    text = requests.post(f"{served.url}/messages", json=body(*args, stream=True, **fields), timeout=20).text
    blocks = [block.split("\n") for block in text.strip().split("\n\n")]
    found = [EVENT.validate_json(data.removeprefix("data: ")) for _, data in blocks]
    assert [f"event: {event.type}" for event in found] == [name for name, _ in blocks]
    return found


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def use(id, city):
    return {"type": "tool_use", "id": id, "name": "get_weather", "input": {"city": city}}


def result(id, content, **fields):
    return {"type": "tool_result", "tool_use_id": id, "content": content, **fields}


def turns(*contents):
    return [{"role": ("user", "assistant")[index % 2], "content": content} for index, content in enumerate(contents)]


def test_an_answer(serve):
    served = serve("Hi.")
    message = create(served, system="Be brief.", extra_body={"temperature": 0.5})
    assert (message.content[0].text, message.stop_reason, message.model) == ("Hi.", "end_turn", "scripted")
    assert (message.usage.input_tokens, message.usage.output_tokens) == (100, 7)
    (request,) = served.model.requests
    assert (request.prompt.instructions, request.sampling.temperature, request.max_tokens) == ("Be brief.", 0.5, 99)


def test_calls(serve, flat):
    served = serve(CALL % "Oslo" + CALL % "Lima", own_tools=True)
    message = create(served, "Oslo and Lima?", tools=flat)
    assert [(block.name, block.input["city"]) for block in message.content] == [
        ("get_weather", "Oslo"),
        ("get_weather", "Lima"),
    ]
    assert message.stop_reason == "tool_use" and message.content[0].id != message.content[1].id
    assert len(create(served, tools=flat, tool_choice={"type": "auto", "disable_parallel_tool_use": True}).content) == 1


@pytest.mark.parametrize(
    ("choice", "shown", "end"),
    [
        ({"type": "auto"}, 2, "end_turn"),
        ({"type": "none"}, 0, "end_turn"),
        ({"type": "any"}, 2, "tool_use"),
        ({"type": "tool", "name": "get_weather"}, 1, "tool_use"),
    ],
)
def test_tool_choice(serve, flat, choice, shown, end):
    served = serve("No.", CALL % "Oslo", own_tools=True)
    assert (create(served, tools=flat, tool_choice=choice).stop_reason, len(served.prompt.tools)) == (end, shown)


def test_it_makes_the_prompt_that_the_chat_api_does(serve, tools, flat):
    served = serve(" Hm.\nFinal Answer: Fine.")
    said = [
        {"type": "thinking", "thinking": "Hm.", "signature": "s"},
        text("I look."),
        use("1", "Oslo"),
        use("2", "Lima"),
    ]
    messages = turns([text("Both?")], said, [result("2", "mild"), result("1", [text("icy")])])
    create(served, messages, system=[text("Be brief.")], tools=flat)
    calls = [
        {"id": city, "function": {"name": "get_weather", "arguments": json.dumps({"city": city})}}
        for city in ("Oslo", "Lima")
    ]
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Both?"},
        {"role": "assistant", "content": "I look.", "tool_calls": calls},
        {"role": "tool", "tool_call_id": "Oslo", "content": "icy"},
        {"role": "tool", "tool_call_id": "Lima", "content": "mild"},
    ]
    served.choice(messages, tools=tools, max_tokens=99)
    translated, direct = served.model.requests
    assert translated == direct and "mild" in direct.prompt.text()


@pytest.mark.parametrize("mark", [{"is_error": True}, {"status": "failed"}])
def test_the_model_is_told_of_a_call_that_failed_or_has_no_result(serve, flat, mark):
    served = serve("Sorry.", own_tools=True)
    create(served, turns("Both?", [use("1", "Oslo"), use("2", "Lima")], [result("1", "no signal", **mark)]), tools=flat)
    assert "get_weather failed: no signal" in served.prompt.text() and "was interrupted" in served.prompt.text()


def test_requests_as_claude_code_sends_them(serve):
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": {"command": {"type": "string"}, "timeout": {"type": "number", "exclusiveMinimum": 0}},
        "required": ["command"],
        "additionalProperties": False,
    }
    tools = [
        {"name": "Bash", "description": "Runs a command.\n" * 300, "input_schema": schema, **CACHED},
        {"type": "custom", "name": "mcp__git__log", "input_schema": {"type": "object"}, "defer_loading": True},
        {"type": "web_search_20250305", "name": "web_search", "max_uses": 8},
    ]
    call = '<tool_call>{"name": "Bash", "arguments": {"command": "ls"}}</tool_call>'
    served = serve(call, "There is a README.", own_tools=True, context_size=32_000, api_key="k")
    api = anthropic.Anthropic(base_url=served.url.removesuffix("/v1"), auth_token="k").beta.messages
    messages = turns([text("<system-reminder>It is Monday.</system-reminder>"), text("List the files.", **CACHED)])
    messages.append({"role": "system", "content": "Plan mode is off."})

    def send(stamp):
        with api.stream(
            **body(messages, max_tokens=32_000, tools=tools),
            system=[text(f"x-anthropic-billing-header: cc_version=2.1; cch={stamp};"), text("You code.", **CACHED)],
            betas=["interleaved-thinking-2025-05-14"],
            thinking={"type": "adaptive"},
            output_config={"effort": "high"},
            context_management={"edits": [{"type": "clear_thinking_20251015", "keep": "all"}]},
            metadata={"user_id": "someone"},
        ) as stream:
            return stream.get_final_message()

    (made,) = send("a1").content
    assert (made.name, made.input) == ("Bash", {"command": "ls"})
    messages += [
        {"role": "assistant", "content": [made]},
        *turns([result(made.id, "README", is_error=False, **CACHED)]),
    ]
    assert send("b2").content[0].text == "There is a README."
    first, second = (request.prompt for request in served.model.requests)
    assert [tool["name"] for tool in first.tools] == ["Bash", "mcp__git__log"]
    assert second.text().startswith(first.text()) and "You code." in first.text() and "billing" not in first.text()


def test_a_stream_of_text_and_then_a_call(serve, flat):
    served = serve([Chunk("Let me"), Chunk(" look.\n"), Chunk(CALL % "Oslo", "", 9, 3, "stop")], own_tools=True)
    assert list(dict.fromkeys((event.type, getattr(event, "index", None)) for event in events(served, tools=flat))) == [
        ("message_start", None),
        *((f"content_block_{step}", index) for index in (0, 1) for step in ("start", "delta", "stop")),
        ("message_delta", None),
        ("message_stop", None),
    ]
    with client(served).messages.stream(**body(tools=flat)) as stream:
        final = stream.get_final_message()
    assert (final.content[0].text, final.content[1].input) == ("Let me look.", {"city": "Oslo"})
    assert (final.stop_reason, final.usage.input_tokens, final.usage.output_tokens) == ("tool_use", 9, 3)


@pytest.mark.parametrize("with_tools", [False, True])
def test_the_reply_names_the_stop_word_or_the_cap_that_ended_it(serve, flat, with_tools):
    served = serve([*map(Chunk, ["one, t", "wo, three"]), Chunk(finish="length")], own_tools=True)
    fields = {"tools": flat * with_tools, "stop_sequences": ["three", "two", ""]}
    message, (*_, delta, _) = create(served, **fields), events(served, **fields)
    assert (message.content[0].text, message.stop_reason, message.stop_sequence) == ("one, ", "stop_sequence", "two")
    assert (delta.delta.stop_reason, delta.delta.stop_sequence) == ("stop_sequence", "two")
    assert create(served, tools=flat * with_tools).stop_reason == "max_tokens"


def test_a_stop_word_is_looked_for_in_the_last_try_alone(serve):
    served = serve([Chunk("Void t"), Retry("lost"), Chunk("wo or one, two, three")])
    assert create(served, stop_sequences=["two"]).content[0].text == "wo or one, "


def test_counting_tokens_calls_no_model_and_has_no_limit(serve, flat):
    served = serve("Hi.")

    def count(question, **fields):
        return client(served).messages.count_tokens(model="any", messages=turns(question), **fields).input_tokens

    assert 0 < count("Hello?") < count("Hello?", system="Be brief.") < count("Hello?", tools=flat)
    assert count("word " * 20_000) > 20_000 < count("word " * 20_000, tools=flat)
    served.model.framed = lambda prompt: "The chat format's own words. " * 100 + prompt.text()
    assert count("Hello?") > 500 and not served.model.requests


def test_the_key_comes_in_its_header(serve):
    served = serve("Hi.", api_key="s3cret")
    assert client(served, "s3cret").messages.create(**body()).content[0].text == "Hi."
    assert [model.id for model in client(served, "s3cret").models.list()] == ["scripted"]
    for call in (lambda api: api.messages.create(**body()), lambda api: api.models.list()):
        with pytest.raises(anthropic.AuthenticationError) as raised:
            call(client(served, "other"))
        assert (raised.value.body["type"], raised.value.body["error"]["type"]) == ("error", "authentication_error")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"messages": []}, "`messages`"),
        ({"max_tokens": 0}, "`max_tokens`"),
        ({"system": [{"type": "image"}]}, "`system"),
        ({"messages": turns([{"type": "image", "source": {}}])}, "`messages[0].content[0]`"),
        ({"messages": turns([result("1", "icy")])}, "`messages[0].content[0].tool_use_id`"),
        ({"tools": [{"name": "f", "input_schema": {"type": "string"}}]}, "`tools`"),
        ({"output_config": {"format": {"type": "json_schema"}}}, "`output_config.format.schema`"),
        (
            {"tools": [{"type": "web_search_1", "name": "look"}], "tool_choice": {"type": "tool", "name": "look"}},
            "'look'",
        ),
    ],
)
def test_a_bad_request_is_named_in_anthropics_shape(serve, fields, cause):
    with pytest.raises(anthropic.BadRequestError) as raised:
        create(serve(), **fields)
    error = raised.value.body["error"]
    assert error["type"] == "invalid_request_error" and cause in error["message"]


def test_a_full_context_has_the_words_on_which_claude_code_compacts(serve):
    with pytest.raises(anthropic.BadRequestError, match="prompt is too long"):
        create(serve(ContextOverflow("no", 3000, 2048)))


def test_a_failure_is_not_tried_again_and_ends_a_stream(serve):
    def reply(request):
        yield Chunk("It is")
        raise ModelError("it is down")

    served = serve(reply)
    with pytest.raises(anthropic.InternalServerError, match="api_error"):
        create(served)
    assert len(served.model.requests) == 1
    with pytest.raises(anthropic.APIStatusError, match="it is down"):
        list(client(served).messages.create(**body(stream=True)))
