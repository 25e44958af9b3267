import time

import pytest
from fake_server import FakeServer
from scripted import Script, act, answer, get_height, of_type

from react_engine import Agent, ModelError
from react_engine.models import ContextOverflow


def counting():
    return Script(*(act("note", number) for number in range(50)))


def note(text: str) -> str:
    return f"noted {text}"


def test_usage_counts_corrections_and_an_unknown_price_is_unknown():
    usage = Agent(Script(" eh", answer("hi"))).run("Hi").usage
    assert (usage.calls, usage.prompt_tokens, usage.completion_tokens) == (2, 200, 7)
    assert (usage.estimated, usage.cost) == (False, None)


def test_usage_says_when_it_is_an_estimate():
    usage = Agent(lambda prompt: answer("hi")).run("Hi").usage
    assert usage.estimated
    assert usage.prompt_tokens > usage.completion_tokens > 0


def test_cost_and_its_warning():
    agent = Agent(counting(), [note], max_steps=3, prices={"script": (1000, 0)}, warn_cost=0.15)
    events = list(agent.stream("Go"))
    assert [event.kind for event in of_type(events, "notice")] == ["cost"]
    assert events[-1].result.usage.cost == pytest.approx(0.4)


def test_a_cost_limit_needs_a_price():
    with pytest.raises(ValueError, match="price for the model 'script'"):
        Agent(counting(), max_cost=1)


def test_token_and_cost_limits_are_not_passed():
    by_tokens = Agent(counting(), [note], max_steps=40, max_total_tokens=1500).run("Go")
    by_cost = Agent(counting(), [note], max_steps=40, max_cost=1.5, prices={"script": (1000, 1000)}).run("Go")
    assert (by_tokens.status, by_cost.status) == ("max_total_tokens", "max_cost")
    assert 0 < by_tokens.usage.total_tokens <= 1500
    assert 0 < by_cost.usage.cost <= 1.5


@pytest.mark.parametrize("limit", ["step_timeout", "run_timeout"])
def test_time_limits_cut_a_tool_and_a_stalled_server(limit):
    def nap(text: str) -> None:
        time.sleep(20)

    assert Agent(Script(act("nap", "x")), [nap], **{limit: 0.1}).run("Go").status == limit
    with FakeServer(lambda prompt: answer("a b c"), faults=["pings"]) as server:
        assert Agent(server.model(), **{limit: 0.3}).run("Go").status == limit


def test_a_question_that_is_too_long_costs_no_call():
    result = Agent(counting(), max_question_chars=10).run("x" * 11)
    assert (result.status, result.usage.calls) == ("question_too_long", 0)


@pytest.mark.parametrize(
    "setting", [{"max_steps": 0}, {"temperature": -1}, {"top_p": 2}, {"run_timeout": float("nan")}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Agent(counting(), **setting)


def test_a_growing_prompt_loses_old_observations_then_old_steps_visibly_and_seldom():
    def page(number: str) -> str:
        return f"page {number} " + "word " * 150

    model = Script(*(act("page", number) for number in range(30)), answer("done"), context_size=2500)
    events = list(Agent(model, [page], max_steps=40, instructions="Be kind.").stream("Read it all."))
    notices = [event.message for event in of_type(events, "notice")]
    assert "shortened" in notices[0]
    assert "dropped" not in notices[0]
    assert any("dropped" in message for message in notices)
    assert len(notices) < 15
    assert all("Be kind." in prompt and "Read it all." in prompt and len(prompt) < 7500 for prompt in model.prompts)
    assert "earlier steps left out" in model.prompts[-1]
    assert len(events[-1].result.steps) == 30


def test_a_server_that_refuses_the_size_gets_a_shorter_prompt():
    model = Script(ContextOverflow("too long", 900, 600), answer("ok"))
    assert Agent(model, [get_height]).run("Hi").success
    assert len(model.prompts[1]) < 0.6 * len(model.prompts[0])


def test_what_can_never_fit_ends_by_name():
    assert Agent(Script(ContextOverflow("too long")), [get_height]).run("Hi").status == "context_overflow"


def test_a_fallback_takes_over_visibly_and_no_tool_runs_twice():
    first, second = Script(act("get_height", "keep"), ModelError("It is down.")), Script(answer("31"), name="spare")
    events = list(Agent(first, [get_height], fallbacks=[second]).stream("How high is the keep?"))
    (notice,) = of_type(events, "notice")
    assert notice.message == "script failed, so spare takes over. It is down."
    assert (events[-1].result.model, len(events[-1].result.steps)) == ("spare", 1)
    assert "31 m high" in second.prompts[0]


def test_half_a_reply_is_withdrawn_and_paid_for():
    with FakeServer(lambda prompt: answer("a b c d e f g h i j"), faults=["reset-midway"]) as server:
        events = list(Agent(server.model()).stream("Letters?"))
    shown = ""
    for event in events:
        shown = "" if event.type == "withdraw" else shown + (event.text if event.type == "text" else "")
    assert shown.count("a b") == 1
    assert events[-1].result.answer == "a b c d e f g h i j"
    assert [event.kind for event in of_type(events, "notice")] == ["retry"]
