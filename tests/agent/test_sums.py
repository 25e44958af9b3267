import pytest
from scripted import Script, answer, get_height, of_type

from react_engine import Agent
from react_engine.tools.builtin import calculator


def run(thought, step="Final Answer: ok", tools=(get_height, calculator), **settings):
    model = Script(f" {thought}\n{step}", answer("ok"), samples=True)
    events = list(Agent(model, tools, **settings).stream("12 pots at $2.74, and 5 for the van?"))
    return [event.code for event in of_type(events, "correction")], events[-1].result, model


@pytest.mark.parametrize("step", ["Final Answer: $38.08", "Action: calculator\nAction Input: 33.08 + 5"])
def test_a_wrong_sum_goes_to_the_calculator_and_what_rests_on_it_is_never_shown(step):
    codes, result, model = run("The pots cost 12 * $2.74 = $33.08. Then comes the van.", step)
    assert (codes, [(step.input, step.observation) for step in result.steps]) == (
        ["wrong_sum"],
        [("12 * 2.74", "32.88")],
    )
    assert "The pots cost 12 * $2.74.\n" in model.prompts[1]
    assert "33.08" not in model.prompts[1]


@pytest.mark.parametrize(
    "thought",
    [
        "360 / 7 = 51.43",
        "7 / 2 = 3, and one is left",
        "$80,000 + $50,000 = $130,000.",
        "x + 2 * 3 = 10",
        "1 / 2 + 1 / 4 = 3 / 4",
        "20 / 80 = 25%",
        "1 1/2 * 4 = 6",
        "2,5 * 2 = 5",
        "5 times 3 + 2 = 17",
        "1 / 0 = 3",
    ],
)
def test_a_rounded_sum_or_part_of_a_longer_one_is_left_alone(thought):
    assert run(thought)[0] == []


def test_the_result_of_a_right_sum_is_a_fair_number():
    codes, result, _ = run("12 * 2.74 = 32.88.", "Action: calculator\nAction Input: 32.88 + 5")
    assert (codes, result.steps[0].observation) == ([], "37.88")


def test_sums_are_not_checked_without_a_calculator_or_redraws():
    assert run("3 * 4 = 13", tools=[get_height])[0] == run("3 * 4 = 13", redraws=0)[0] == []
