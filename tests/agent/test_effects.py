"""What may run, and how often."""

import json
import subprocess
import sys

import pytest
from scripted import Script, act, answer, of_type

from react_engine import Agent, ModelError, tool
from react_engine.prompting import Step


def payer(paid, **options):
    def pay(invoice: str, euros: float = 10) -> str:
        paid.append(invoice)
        return "Paid."

    return tool(pay, **options)


def several(*calls):
    return "".join(f"<tool_call>{json.dumps({'name': name, 'arguments': given})}</tool_call>" for name, given in calls)


def kinds(result):
    return [step.kind for step in result.steps]


def test_a_model_that_loops_on_an_unmarked_tool_runs_it_once():
    paid = []
    result = Agent(Script(act("pay", "A")), [payer(paid)]).run("Pay A.")
    assert (paid, kinds(result), result.status) == (["A"], ["ok", "repeat", "repeat"], "repeated_call")
    assert "Paid." in result.steps[1].observation


@pytest.mark.parametrize("again", ['{"invoice": "A", "euros": 10}', '{"euros": "10.0", "invoice": "A"}'])
def test_a_default_that_is_spelt_out_makes_the_same_call(again):
    paid = []
    Agent(Script(act("pay", "A"), act("pay", again), answer("Paid.")), [payer(paid)]).run("Pay A.")
    assert paid == ["A"]


def test_a_call_runs_again_after_another_change_but_not_after_a_read():
    paid, look = [], tool(lambda: "open", name="look", side_effects=False)
    calls = [act("pay", "A"), act("pay", "B"), act("pay", "A"), act("look", "{}"), act("pay", "A")]
    result = Agent(Script(*calls, answer("Done.")), [payer(paid), look]).run("Go.")
    assert (paid, kinds(result)) == (["A", "B", "A"], ["ok"] * 4 + ["repeat"])


def test_a_change_that_raised_is_not_tried_again():
    tries = []

    def pay(invoice: str) -> str:
        tries.append(invoice)
        raise ConnectionError("the reply was lost")

    Agent(Script(act("pay", "A")), [pay]).run("Pay A.")
    assert tries == ["A"]


@pytest.mark.parametrize(
    ("results", "ending", "calls"),
    [("qqqrrrd", "answered", 7), ("qqqqrrd", "repeated_call", 4), ("qrrrrrd", "repeated_call", 5)],
)
def test_polling_goes_on_until_it_gives_the_same_result_four_times_running(results, ending, calls):
    states = iter(results)
    status = tool(lambda: next(states), name="status", side_effects=False)
    result = Agent(Script(*[act("status", "{}")] * 7, answer("done")), [status]).run("Is it done?")
    assert (result.status, kinds(result)) == (ending, ["ok"] * calls)


@pytest.mark.parametrize("grammar", [True, False])
def test_a_model_that_only_talks_is_never_led_into_a_change(grammar):
    paid, look = [], tool(lambda: "open", name="look", side_effects=False)

    def model(prompt):
        return " pay\nAction Input: A" if prompt.endswith("Action:") else " I could look, but not yet."

    for tools in ([payer(paid)], [payer(paid), look]):
        assert not Agent(model, tools, grammar=grammar).run("Do not do it yet.").success
    assert paid == []


async def refuses(tool, arguments):
    return False


async def agrees(tool, arguments):
    return True


@pytest.mark.parametrize(
    ("approve", "runs"),
    [(refuses, False), (agrees, True), *((lambda *_, said=said: said, said is True) for said in (True, 1, "no", None))],
)
def test_only_true_approves(approve, runs):
    paid = []
    Agent(Script(act("pay", "A"), answer("Ok.")), [payer(paid, needs_approval=True)], approve=approve).run("Pay A.")
    assert bool(paid) == runs


def test_the_user_is_not_asked_again_about_a_call_that_they_refused():
    asked = []
    agent = Agent(Script(act("pay", "A")), [payer([], needs_approval=True)], approve=lambda *call: asked.append(call))
    assert (agent.run("Pay A.").status, len(asked)) == ("repeated_call", 1)


def test_an_approver_that_is_no_function_is_refused():
    with pytest.raises(ValueError, match="approve must be"):
        Agent(Script(""), approve=True)


def test_the_calls_of_one_step_run_in_order_each_with_its_checks_and_approval():
    paid = []
    calls = several(*(("pay", given) for given in ({"invoice": "A"}, {}, {"invoice": "B"}, {"invoice": "C"})))
    tools, approve = [payer(paid, needs_approval=True)], lambda tool, arguments: arguments["invoice"] != "B"
    result = Agent(Script(calls, answer("Done.")), tools, approve=approve).run("Pay them.")
    assert (paid, kinds(result)) == (["A", "C"], ["ok", "bad_arguments", "refused", "ok"])


def test_calls_past_the_step_limit_are_reported_as_skipped():
    paid = []
    calls = several(*(("pay", {"invoice": name}) for name in "ABC"))
    result = Agent(Script(calls, " Two."), [payer(paid)], max_steps=2).run("Pay them.")
    assert (paid, kinds(result), result.status) == (["A", "B"], ["ok", "ok", "skipped"], "max_steps")


def test_given_steps_bar_a_repeat_and_count_towards_the_limits():
    paid, done = [], [Step("pay", "A", "Paid.")]
    agent = Agent(Script(act("pay", "A"), answer("Paid.")), [payer(paid)])
    result = agent.run("Pay A.", steps=done)
    assert (paid, kinds(result), result.usage.calls, result.usage.estimated) == ([], ["ok", "repeat"], 3, True)
    assert agent.run("Pay A.", steps=result.steps).usage.calls == 3
    assert Agent(Script(" So."), [payer(paid)], max_steps=1).run("Pay A.", steps=done).status == "max_steps"


def test_a_call_that_the_caller_ran_does_not_lift_the_bar_on_ours():
    paid, ask = [], {"name": "ask", "parameters": {}}
    steps = [Step("pay", "A", "Paid."), Step("ask", {}, "Yes.")]
    Agent(Script(act("pay", "A"), answer("Paid.")), [payer(paid), ask]).run("Pay A.", steps=steps)
    assert paid == []


def test_a_turn_that_broke_off_bars_its_call_until_the_user_has_been_told():
    paid, again = [], [act("pay", "A"), answer("It is paid.")]
    chat = Agent(Script(act("pay", "A"), ModelError("down"), *again, *again), [payer(paid)]).chat()
    with pytest.raises(ModelError):
        chat.send("Pay A.")
    assert (kinds(chat.send("Pay A.")), paid) == (["repeat"], ["A"])
    assert (kinds(chat.send("Pay it a second time.")), paid) == (["ok"], ["A", "A"])


@pytest.mark.parametrize(("dies_in", "known"), [("tool", "interrupted"), ("model", "ok")])
def test_a_killed_chat_knows_of_its_call(tmp_path, dies_in, known):
    program = f"""
import os
from react_engine import Agent
def pay(invoice: str) -> str:
    return os._exit(9) if {dies_in == "tool"} else "Paid."
def model(prompt):
    return os._exit(9) if "Paid." in prompt else "Action: pay\\nAction Input: A"
Agent(model, [pay]).chat("chat.jsonl").send("Pay A.")
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == 9
    paid = []
    agent = Agent(Script(act("pay", "A"), answer("Hm.")), [payer(paid)])
    chat = agent.chat(tmp_path / "chat.jsonl")
    assert [kinds(turn) for turn in chat.turns] == [[known]]
    chat.send("Pay A.")
    assert paid == []
    assert [kinds(turn) for turn in agent.chat(tmp_path / "chat.jsonl").turns] == [[known], ["repeat"]]


def test_a_call_that_cannot_be_recorded_does_not_start(tmp_path):
    paid, folder = [], tmp_path / "disk"
    folder.mkdir()
    chat = Agent(Script(act("pay", "A")), [payer(paid)]).chat(folder / "chat")
    folder.rename(tmp_path / "away")
    with pytest.raises(FileNotFoundError):
        chat.send("Pay A.")
    assert paid == []


def test_a_cancelled_stream_starts_no_tool():
    paid, events = [], []
    agent = Agent(Script(act("pay", "A")), [payer(paid)])
    for event in agent.stream("Pay A.", cancelled=lambda: bool(of_type(events, "completion"))):
        events.append(event)
    assert (paid, of_type(events, "end")) == ([], [])


def test_a_key_in_a_tools_error_goes_nowhere():
    def fetch(city: str) -> str:
        raise OSError("404 for url: https://example.com/v1?q=Oslo&appid=SECRET123456")

    model = Script(act("fetch", "Oslo"), answer("It failed."))
    assert "SECRET" not in json.dumps(Agent(model, [fetch]).run("Weather?").to_dict()) + model.prompts[1]
