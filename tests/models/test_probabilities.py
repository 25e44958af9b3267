import pytest
from fake_server import KINDS, Answer, FakeServer
from replies import ask

from react_engine.models import Token, load_model


@pytest.mark.parametrize("kind", KINDS)
def test_tokens_come_with_as_many_alternatives_as_asked_for(kind):
    with FakeServer(lambda _: "Paris") as server:
        model = server.model(kind)
        assert ask(model).tokens == ()
        assert ask(model, alternatives=0).tokens == (Token("Paris", -0.5),)
        assert ask(model, alternatives=2).tokens == (Token("Paris", -0.5, (("Paris", -0.5), ("other", -2.0))),)
        assert model.abilities().probabilities


@pytest.mark.parametrize(
    ("written", "spelt"),
    [("a\n<\nObserve b", "a\n<\nObserve b"), ("< b", "< b"), ("<think> hm hm </think>\nyes sir", "yes sir")],
)
def test_tokens_of_held_text_arrive_and_those_of_reasoning_do_not(written, spelt):
    with FakeServer(lambda _: written) as server:
        assert "".join(token.text for token in ask(server.model(), alternatives=0).tokens) == spelt


@pytest.mark.parametrize("kind", ["ollama", "openai", "openai-chat"])
def test_server_that_refuses_probabilities_is_done_without_them(kind):
    with FakeServer(refuses=["logprobs"]) as server:
        model = server.model(kind)
        reply = ask(model, alternatives=2)
        assert (reply.text, reply.tokens, model.abilities().probabilities) == ("ok", (), False)
    assert "top_logprobs" not in server.generations[-1]


def test_probabilities_that_the_account_may_not_have_are_done_without():
    with FakeServer(faults=[Answer(403, {"error": "You are not allowed to request logprobs"})]) as server:
        assert ask(server.model("openai-chat"), alternatives=2).text == "ok"


def test_function_has_none():
    model = load_model(lambda _: "ok")
    assert (ask(model, alternatives=2).tokens, model.abilities().probabilities) == ((), False)
