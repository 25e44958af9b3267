"""Where a grammar leads a redraw."""

import random
import re

import pytest
from scripted import Script, act, answer, get_height, of_type

from react_engine import Agent, tool


def find_tower(town: str) -> str:
    """Find a town's tower."""
    return {"Ely": "Ely has the keep.", "New York": "New York has the spire."}[town]


def count_bells(church: str) -> str:
    """Count the bells of a church."""
    raise KeyError(church)


def run(question, *replies, tools=(find_tower, get_height, count_bells)):
    model = Script(*replies, samples=True, grammar=True)
    events = list(Agent(model, tools).stream(question))
    return events[-1].result, [event.code for event in of_type(events, "correction")], model.requests


def offered(request):
    """The tools, inputs and answers in the request's grammar."""
    return re.findall(r'"(\w[\w ]*)(?:\\nAction Input: )?"', request.grammar.partition("\n")[0])


def forced(name, value):
    return f" {name}\nAction Input: {value}"


@pytest.mark.parametrize("junk", ["town", "12", "First name"])
def test_an_input_that_names_nothing_gives_way_to_a_whole_name(junk):
    replies = act("find_tower", junk), forced("find_tower", "New York"), answer("the spire")
    result, _, requests = run("Which tower do 12 people see in New York?", *replies)
    assert (offered(requests[1])[:2], result.answer) == (["find_tower", "New York"], "the spire")
    assert "York" not in offered(requests[1])


@pytest.mark.parametrize("chatter", [0, 200])
def test_a_thing_that_is_not_found_is_never_swapped_for_another(chatter):
    replies = act("find_tower", "Atlantis"), forced("get_height", "Atlantis"), forced("count_bells", "Atlantis")
    result, _, requests = run(
        f"I live in Ely. {'Well. ' * chatter}Which tower has Atlantis?", *replies, answer("I could not find out.")
    )
    assert [step.input for step in (*result.discarded, *result.steps)] == ["Atlantis"] * 3
    assert not any("Ely" in request.grammar for request in requests)


def test_guided_redraws_end():
    tools = [tool(count_bells, name=f"get_{letter}") for letter in "bcdefgh"]
    replies = [forced(each.name, "Ely") for each in tools[1:5]]
    result, codes, _ = run("And Ely?", act("get_b", "Ely"), *replies, answer("I could not find out."), tools=tools)
    assert (codes, len(result.steps)) == (["failed_call"] * 4, 1)


@pytest.mark.parametrize(
    ("question", "calls"),
    [("What does Ada own?", 1), ("How tall is all Ada owns?", 2), ("Where is the one that Ada owns?", 2)],
)
def test_a_lookup_past_the_answer_does_not_run(question, calls):
    owned = tool(lambda person: "Ada owns the keep.", name="get_property")
    last = " the keep" if calls == 1 else answer("31")
    result, _, _ = run(question, act("get_property", "Ada"), act("get_height", "keep"), last, tools=[owned, get_height])
    assert (result.success, len(result.steps)) == (True, calls)


def test_an_answer_that_echoes_the_input_is_held_to_what_was_found():
    result, codes, requests = run("What has Ely?", act("find_tower", "Ely"), answer("Ely"), " keep")
    assert (codes, offered(requests[2]), result.answer) == (["echoed_input"], ["keep"], "keep")
    assert run("Which has one, Ely or Rye?", act("find_tower", "Ely"), answer("Ely"))[1] == []


def test_an_answer_in_the_tools_own_words_after_failures_alone_is_no_success():
    result, _, _ = run("What has Rye?", act("find_tower", "Rye"), answer("tower"), tools=[find_tower])
    assert result.status == "unfounded_answer"


@pytest.mark.parametrize(
    ("name", "description", "reads"),
    [
        ("fee", "Fee for one visit.", True),
        ("fare", "Ticket price to a town.", True),
        ("warden", "Name the person who keeps a town.", True),
        ("guard_post", "Look up where a guard stands.", True),
        ("transfer", "Amount of money to send.", False),
        ("enrol", "Register for a course.", False),
        ("arrive", "Check the guest in at the desk.", False),
        ("rename", "Name the file.", False),
    ],
)
def test_only_a_tool_that_plainly_reads_is_offered(name, description, reads):
    other = tool(count_bells, name=name, description=description)
    replies = act("find_tower", "Rye"), answer("I could not find out.")
    _, codes, _ = run("And Rye?", *replies, tools=[find_tower, other])
    assert codes == ["failed_call"] * reads


def test_any_replies_lead_to_a_named_end():
    chance = random.Random(0)
    inputs = ["Ely", "keep", "Rye", "town", "12", "2 * 3"]
    for _ in range(100):
        calls = [(chance.choice(["find_tower", "get_height", "count_bells"]), chance.choice(inputs)) for _ in range(3)]
        pool = [*(write(*call) for call in calls for write in (act, act, forced)), answer("Ely"), answer("55"), " keep"]
        result, _, _ = run("How high is the tower of Ely?", *chance.choices(pool, k=chance.randint(1, 12)))
        assert result.status in ("answered", "unfounded_answer", "repeated_call", "max_steps", "format_error")
