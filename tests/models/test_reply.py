"""Stop words and reasoning."""

import random

import pytest
from fake_server import KINDS, Answer, FakeServer, chatml
from replies import ask

from react_engine.models import load_model

MUSING = "Maybe\nAction: wrong\nObservation: no. " + "hm " * 100


def opens_think(messages):
    return chatml(messages) + "<think>\n"


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("a\nObservation: b", "a"),
        ("a\nObserv", "a"),
        ("a\nObserve it\n", "a\nObserve it\n"),
        ("the CEO", "the CEO"),
        ("Grade:\nO", "Grade:\nO"),
        ("1 < 2 <", "1 < 2 <"),
        ("<thin", "<thin"),
        (" <think>x\nObservation: y</think>\n\nz\nObservation: b", "z"),
        ("<think>never closed", ""),
        ("Final Answer: no</think>\nFinal Answer: yes", "Final Answer: yes"),
        ("Write <think> and </think> around it", "Write <think> and </think> around it"),
    ],
)
def test_reply_is_the_same_however_it_is_split(written, text):
    rng = random.Random(0)
    for count in range(len(written)):
        cuts = [0, *sorted(rng.sample(range(1, len(written)), count)), None]
        pieces = [written[start:end] for start, end in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007
        assert ask(load_model(lambda _, pieces=pieces: pieces), stop=("\nObservation:", "Observation:")).text == text


def test_closing_tag_that_the_prompt_speaks_of_is_text():
    assert ask(load_model(lambda _: "It is </think>."), "What is </think>?").text == "It is </think>."


@pytest.mark.parametrize("kind", KINDS)
def test_reasoning_gets_room_and_no_stop_word_fires_inside_it(kind):
    with FakeServer(lambda _: f"<think>{MUSING}</think>\nright\nObservation: x") as server:
        model = server.model(kind)
        first, second = ask(model), ask(model)
    assert first.text == second.text == "right"
    assert second.reasoning == MUSING
    assert (len(first.retries), second.retries) == (1, [])


@pytest.mark.parametrize("kind", ["ollama", "openai-chat"])
def test_reasoning_field_is_kept_apart(kind):
    with FakeServer(lambda _: (MUSING, "right")) as server:
        reply = ask(server.model(kind))
    assert (reply.text, reply.reasoning) == ("right", MUSING)


@pytest.mark.parametrize("kind", ["llamacpp", "openai", "openai-chat"])
def test_reasoning_that_the_template_opens_is_never_text(kind):
    with FakeServer(lambda _: f"{MUSING}</think>right", template=opens_think, owner="vllm") as server:
        model = server.model(kind)
        reply = ask(model)
        assert not model.abilities().continues
    assert (reply.text, reply.retries) == ("right", [])


@pytest.mark.parametrize("reply", [(MUSING, "right"), "right"])
def test_chat_server_may_close_the_opened_reasoning_itself(reply):
    with FakeServer(lambda _: reply, template=opens_think, owner="vllm") as server:
        assert ask(server.model("openai-chat")).text == "right"


def test_written_label_comes_after_the_opened_reasoning():
    with FakeServer(template=opens_think) as server:
        assert ask(server.model(), start="Action:").text == "ok"
    assert server.generations[0]["prompt"].endswith("</think>\n\nAction:")


def test_reasoning_opened_by_an_unseen_template_is_withdrawn_and_then_expected():
    replies = iter(["Let me see.</think>first", f"{MUSING}</think>second"])
    with FakeServer(lambda _: next(replies)) as server:
        model = server.model("openai-chat")
        first, second = ask(model), ask(model)
    assert (first.text, len(first.retries)) == ("first", 1)
    assert (second.text, second.retries) == ("second", [])


def test_hidden_reasoning_that_uses_up_the_cap_gets_room():
    spent = Answer(200, b'data: {"choices":[{"delta":{},"finish_reason":"length"}]}\n\ndata: [DONE]\n\n')
    with FakeServer(faults=[spent]) as server:
        assert ask(server.model("openai-chat", reasoning_tokens=1000)).text == "ok"
    assert [body["max_tokens"] for body in server.generations] == [50, 1050]


def test_room_for_reasoning_is_not_room_for_text_and_fits_the_context():
    with FakeServer(lambda _: "<think>hm</think>" + "word " * 500, owner="vllm", context_size=300) as server:
        reply = ask(server.model("openai"))
    assert reply.last.finish == "length"
    assert len(reply.text.split()) < 60
    assert 50 < server.generations[-1]["max_tokens"] < 300
