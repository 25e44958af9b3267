import pytest
from scripted import Script, act, answer, get_height, of_type, recorded

from react_engine import Agent, tool
from react_engine.tools.builtin import calculator


def find_tower(town: str) -> str:
    """Find a town's tower."""
    return {"Ely": "Ely has the keep."}[town]


def sampled(*replies):
    return Script(*replies, samples=True)


def guided(*replies):
    return Script(*replies, samples=True, grammar=True)


def codes(events):
    return [event.code for event in of_type(events, "correction")]


def test_a_failed_call_is_redrawn_hotter_and_never_shown():
    model = sampled(act("get_height", "keeps"), act("get_height", "keep"), answer("31"))
    result = Agent(model, [get_height]).run("How high are the keeps?")
    assert [request.sampling.temperature for request in model.requests] == [0, 0.7, 0]
    assert "failed" not in model.prompts[2]
    assert ([step.input for step in result.steps], [step.input for step in result.discarded]) == (["keep"], ["keeps"])


def test_a_redraw_never_runs_a_call_again_and_the_failure_is_shown_in_the_end():
    calls = []
    model = sampled(*[act("get_height", "dome")] * 3, answer("I don't know"))
    result = Agent(model, [recorded(get_height, calls)]).run("How high is the dome?")
    assert (len(calls), result.answer) == (1, "I don't know")
    assert "get_height failed" in model.prompts[-1]


def test_a_failure_of_a_tool_that_may_change_things_is_shown_at_once():
    def charge_card(amount: str) -> str:
        """Charge the card."""
        raise ValueError("charged, but the receipt failed")

    events = list(Agent(guided(act("charge_card", "5"), answer("Sorry")), [charge_card]).stream("Pay 5"))
    assert codes(events) == []


@pytest.mark.parametrize("name", ["delete_tower", "get_or_create", "get_and_book", "zap"])
def test_chance_never_picks_a_tool_that_may_change_things(name):
    calls = []
    other = tool(lambda tower: calls.append(tower), name=name)
    model = sampled(act("get_height", "dome"), act(name, "dome"), act(name, "dome"), answer("No such tower"))
    Agent(model, [get_height, other]).run("How high is the dome?")
    model = guided(act("get_height", "dome"), answer("No such tower"))
    Agent(model, [get_height, other]).run(f"How high is the dome? {name}")
    assert (calls, len(model.requests)) == ([], 2)


def test_with_a_grammar_the_redraw_is_held_to_untried_inputs():
    model = guided(act("get_height", "keeps"), " get_height\nAction Input: keep", answer("31"))
    assert Agent(model, [get_height]).run("How high are keeps?").steps[0].input == "keep"
    assert '("keep")' in model.requests[1].grammar


@pytest.mark.parametrize(
    ("copied", "better"),
    [
        (act("calculator", "3 * 47"), act("calculator", "3 * 9")),
        (act("get_height", "piano"), act("get_height", "keep")),
    ],
)
def test_a_value_copied_from_the_examples_is_redrawn_before_it_runs(copied, better):
    events = list(Agent(sampled(copied, better, answer("ok")), [get_height, calculator]).stream("3 keeps of 9?"))
    assert codes(events) == ["copied_value"]
    assert better.endswith(events[-1].result.steps[0].input)


@pytest.mark.parametrize(
    ("question", "expression"),
    [
        ("A dozen eggs at 3 each?", "12 * 3"),
        ("Forty-seven times two?", "47 * 2"),
        ("15% off 1,200?", "1200 * (1 - 0.15)"),
        ("Minutes in 5 hours?", "5 * 60"),
        ("一打鸡蛋，每个 3 元？", "12 * 3"),
    ],
)
def test_a_fair_number_raises_no_doubt(question, expression):
    events = list(
        Agent(sampled(act("calculator", expression), answer("ok")), [get_height, calculator]).stream(question)
    )
    assert codes(events) == []


def test_a_number_that_the_model_insists_on_stands():
    model = sampled(*[act("calculator", "5 * 1.609")] * 3, answer("8.045"))
    events = list(Agent(model, [get_height, calculator]).stream("5 miles in km?"))
    assert (codes(events), events[-1].result.steps[0].observation) == (["unfounded_number"] * 2, "8.045")


def test_with_nothing_to_look_up_a_number_is_knowledge():
    model = sampled(act("calculator", "5 * 1.609"), answer("8.045"))
    assert codes(Agent(model, [calculator]).stream("5 miles in km?")) == []


def test_mental_arithmetic_goes_to_the_calculator():
    model = guided(answer("390"), " calculator\nAction Input: 17 * 23", answer("391"))
    assert Agent(model, [calculator]).run("What is 17 times 23?").answer == "391"
    assert '("17" | "23")' in model.requests[1].grammar


def test_an_answer_that_stops_short_of_a_named_tool_goes_on():
    model = guided(act("find_tower", "Ely"), answer("the keep"), " get_height\nAction Input: keep", answer("31"))
    events = list(Agent(model, [find_tower, get_height]).stream("What is the height of Ely's tower?"))
    assert (codes(events), events[-1].result.answer) == (["stopped_early"], "31")


def test_the_doubted_answer_stands_if_going_on_fails():
    model = guided(act("find_tower", "Ely"), answer("the keep"), " get_height\nAction Input: has")
    result = Agent(model, [find_tower, get_height]).run("What tower of some height is in Ely?")
    assert (result.success, result.answer, len(result.steps)) == (True, "the keep", 1)


def test_a_repeat_is_redrawn_as_the_answer_unless_it_polls():
    model = sampled(act("get_height", "keep"), act("get_height", "keep"), " 31 m")
    assert Agent(model, [get_height]).run("How high is the keep?").answer == "31 m"

    states = iter(["pending", "pending", "done"])
    get_state = tool(lambda job: next(states), name="get_state")
    events = list(Agent(sampled(*[act("get_state", "a")] * 3, answer("done")), [get_state]).stream("Job a?"))
    assert (codes(events), len(events[-1].result.steps)) == ([], 3)


def test_redrawing_can_be_switched_off():
    model = guided(act("get_height", "keeps"), answer("213"))
    assert Agent(model, [get_height], redraws=0).run("How high are keeps?").usage.calls == 2


def test_a_failed_input_is_not_swapped_for_another_thing():
    events = list(Agent(guided(act("get_height", "old keep"), answer("Unknown")), [get_height]).stream("The old keep?"))
    assert (codes(events), events[-1].result.steps[0].ok) == ([], False)


def test_a_count_that_no_call_used_leads_to_the_calculator():
    model = guided(act("get_height", "keep"), answer("31"), " calculator\nAction Input: 3 * 31", answer("93"))
    assert Agent(model, [get_height, calculator]).run("How many metres are 3 keeps?").answer == "93"
    model = guided(act("get_height", "keep"), answer("31"))
    assert Agent(model, [get_height, calculator]).run("How many metres was the keep in 1999?").usage.calls == 2


@pytest.mark.parametrize("question", ["The dome?", "The dome of 55?"])
def test_a_figure_after_failures_alone_is_no_success(question):
    result = Agent(guided(act("get_height", "dome"), answer("55 m")), [get_height]).run(question)
    assert (result.status, result.success, result.answer) == ("unfounded_answer", False, "55 m")


def test_a_calculation_of_nothing_is_redrawn_as_the_answer():
    result = Agent(sampled(act("calculator", "2 * (3 + 4)"), " Hello!"), [calculator]).run("Hi")
    assert (result.answer, result.steps) == ("Hello!", ())


def test_small_talk_is_taught_only_before_small_talk():
    model = Script(answer("Hello"))
    chat = Agent(model, [get_height]).chat()
    for message in ("Good morning!", "Hi, how high is the keep?", "Thanks a lot."):
        chat.send(message)
    assert ["You are welcome" in prompt for prompt in model.prompts] == [True, False, True]


def test_an_answer_made_up_after_small_talk_goes_to_the_tool():
    model = guided(answer("Hello"), answer("Castle Black"), " find_tower\nAction Input: Ely", answer("the keep"))
    chat = Agent(model, [find_tower]).chat()
    assert [chat.send(text).answer for text in ("Hi", "Which tower is in Ely?")] == ["Hello", "the keep"]
