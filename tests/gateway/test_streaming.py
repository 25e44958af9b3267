"""What a client is sent while the model is still writing."""

import json
import random
import re
import threading
from itertools import pairwise

import pytest
import requests

from react_engine.models import Chunk, ModelError, Retry

LABEL = " A secret thought.\nFinal Answer: "
CALL = '<tool_call>{"name": "get_weather", "arguments": {"city": "Oslo"}}</tool_call>'


def words(text, *ending):
    return [*map(Chunk, re.findall(r"\s*\S+", text)), *(ending or [Chunk(finish="stop")])]


def joined(streamed):
    pieces, *rest = streamed
    return "".join(pieces), *rest


@pytest.fixture(params=["plain", "classic", "own format"])
def way(request, serve, tools):
    """For each way to prompt: what starts a gateway, what a model writes before its answer, and the tools."""

    def start(*replies):
        return serve(*replies, own_tools=request.param == "own format")

    return start, LABEL * (request.param == "classic"), None if request.param == "plain" else tools


@pytest.mark.parametrize("route", ["chat/completions", "responses"])
def test_text_arrives_before_the_model_has_finished(way, route):
    start, label, tools = way
    seen = threading.Event()

    def reply(request):
        yield Chunk(reasoning="secret")
        yield from words(f"{label}Å\u2028 is a letter, and", Chunk())
        assert seen.wait(5)
        yield Chunk(" more.", finish="stop")

    body = {"messages" if "chat" in route else "input": [{"role": "user", "content": "Hi"}], "tools": tools}
    text = ""
    with requests.post(
        f"{start(reply).url}/{route}", json={**body, "stream": True}, stream=True, timeout=10
    ) as response:
        for event in (json.loads(line[6:]) for line in response.iter_lines() if line.startswith(b"data: {")):
            text += event["choices"][0]["delta"].get("content", "") if "choices" in event else event.get("delta", "")
            if text:
                seen.set()
    assert text == "Å\u2028 is a letter, and more."


def test_a_retry_that_writes_the_same_goes_unseen(way):
    start, label, tools = way
    served = start(
        [Retry("busy"), *words(f"{label}It is cold and", Retry("lost")), *words(f"{label}It is cold and wet.")]
    )
    assert joined(served.streamed(tools=tools)) == ("It is cold and wet.", [], "stop")


def test_a_retry_that_writes_something_else_is_an_error_only_if_text_was_sent(way):
    start, label, tools = way
    served = start([*words(f"{label}It is hot and", Retry("lost")), *words(f"{label}It is cold and wet.")])
    text, _, end = joined(served.streamed(tools=tools))
    assert "It is hot and".startswith(text) and end == "reply_interrupted"
    assert served.choice(tools=tools)["message"]["content"] == "It is cold and wet."


def test_a_failure_midway_ends_the_stream_with_its_cause(way):
    start, label, tools = way

    def reply(request):
        yield from words(f"{label}It is hot and", Chunk())
        raise ModelError("down")

    assert start(reply).streamed(tools=tools)[2] == "model_failed"


def test_an_answer_that_meets_the_cap_ends_there(way):
    start, label, tools = way
    served = start(words(f"{label}It is cold and", Chunk(finish="length")), f"{label}Shorter.")
    assert joined(served.streamed(tools=tools)) == ("It is cold and", [], "length")


def test_no_part_of_a_stop_word_is_sent_however_the_text_is_split(serve, tools):
    draw = random.Random(1)
    chunks = []
    served = serve(lambda request: chunks, own_tools=True)
    for _ in range(40):
        text = "z" + "".join(draw.choices("ab", k=12))
        stop = ["".join(draw.choices("ab", k=draw.randint(2, 5))) for _ in range(2)]
        cuts = [0, *sorted(draw.sample(range(1, 13), 5)), None]
        chunks[:] = [*(Chunk(text[a:b]) for a, b in pairwise(cuts)), Chunk(finish="stop")]
        assert joined(served.streamed(tools=tools, stop=stop)) == (re.split("|".join(stop), text)[0], [], "stop")


def test_prose_before_a_call_is_text_before_the_call(serve, tools):
    served = serve(words(f"Let me look.\n{CALL}"), own_tools=True)
    assert joined(served.streamed(tools=tools)) == ("Let me look.", ["get_weather"], "tool_calls")
    assert served.choice(tools=tools)["message"]["content"] is None


@pytest.mark.parametrize("bad", [CALL.replace("city", "town"), CALL.replace("get_weather", "teleport")])
def test_prose_before_a_bad_call_is_followed_by_the_next_try(serve, tools, bad):
    def streamed(second):
        return joined(serve(words(f"Let me look.\n{bad}"), words(second), own_tools=True).streamed(tools=tools))

    assert streamed(f"Once more.\n{CALL}") == ("Let me look.", ["get_weather"], "tool_calls")
    assert streamed("I can't.") == ("Let me look.\n\nI can't.", [], "stop")


def test_an_answer_that_the_model_takes_back_is_never_joined_to_another(serve, tools):
    both = words(f"{LABEL}It is hot.\nAction: get_weather\nAction Input: Oslo")
    assert joined(serve(both, f"{LABEL}It is cold.").streamed(tools=tools)) == ("It is hot.", [], "reply_interrupted")


@pytest.mark.parametrize("mistake", [f"{LABEL}the answer", " I wonder.", " Hm.\nAction: teleport\nAction Input: x"])
def test_an_answer_streams_after_a_correction(serve, tools, mistake):
    pieces, _, end = serve(words(mistake), words(f"{LABEL}It is very cold.")).streamed(tools=tools)
    assert ("".join(pieces), end) == ("It is very cold.", "stop") and len(pieces) > 1


def test_a_label_that_the_model_copied_loses_its_backslash(serve, tools):
    served = serve([*map(Chunk, "It says Observation\\: rain."), Chunk(finish="stop")], own_tools=True)
    assert joined(served.streamed(tools=tools)) == ("It says Observation: rain.", [], "stop")


def test_what_must_be_checked_whole_is_sent_whole(serve, tools):
    typed = serve(words(f"{LABEL}I would say no."), words(' {"cold": false}'))
    assert typed.streamed(response_format={"type": "json_object"}) == (['{"cold": false}'], [], "stop")
    required = serve(words("I would say no."), CALL, own_tools=True)
    assert required.streamed(tools=tools, tool_choice="required") == ([], ["get_weather"], "tool_calls")
    assert serve(words(f"{LABEL}It is cold."), repair=False).streamed(tools=tools)[0] == ["It is cold."]


def test_a_guess_after_failed_calls_is_not_sent(serve, tools):
    bad = CALL.replace("city", "town")
    served = serve(bad, bad, bad, words("My best guess."), own_tools=True)
    assert served.error(502, tools=tools, stream=True)["code"] == "invalid_tool_arguments"
