"""What the status of a run with an answer is."""

import re
import time

import pytest
from click.testing import CliRunner
from hesitant import Hesitant, call
from scripted import Script, act, answer

from react_engine import Agent, parse, tool
from react_engine.cli import main
from react_engine.models.trained import Trained
from react_engine.prompting import template_names

MODELS = pytest.mark.parametrize("model", [{"odds": 0.6}, {"odds": 0.99}, {"probabilities": False}], ids=str)


def giving(result, **options):
    return tool(lambda: result, name="look", **{"side_effects": False, **options})


def status(result, said, question="Tell me.", model=(), **settings):
    return Agent(Hesitant(call("look"), said, **dict(model)), [giving(result)], **settings).run(question).status


def pay(invoice: int):
    """Pay an invoice."""
    if invoice == 13:
        raise RuntimeError("The payment was not sent")
    time.sleep(0.3 * (invoice == 14))
    return True


PAY = {number: call("pay", invoice=number) for number in (12, 13, 14)}


@MODELS
@pytest.mark.parametrize(
    ("calls", "options", "expected", "changes"),
    [
        ([PAY[12]], {}, "answered", 1),
        ([PAY[13]], {}, "failed_call", 1),
        ([PAY[13], call("look")], {}, "failed_call", 1),
        ([PAY[13], PAY[13]], {}, "failed_call", 1),
        ([PAY[12], PAY[12]], {}, "answered", 1),
        ([PAY[13], PAY[12]], {}, "answered", 2),
        ([PAY[12], PAY[13]], {}, "failed_call", 2),
        ([PAY[14], call("look")], {"timeout": 0.02}, "failed_call", 1),
        ([PAY[12], call("look")], {"needs_approval": True}, "failed_call", 0),
        ([call("pay"), call("look")], {}, "failed_call", 0),
        ([PAY[12], call("pay", invoice=987), call("look")], {}, "failed_call", 1),
        ([PAY[13]], {"side_effects": False}, "failed_call", 0),
        ([PAY[13], call("look")], {"side_effects": False}, "answered", 0),
    ],
)
def test_a_call_that_the_answer_depends_on_must_have_worked(model, calls, options, expected, changes):
    agent = Agent(Hesitant(*calls, "Acme is paid.", **model), [tool(pay, **options), giving("Acme")])
    result = agent.run("Pay invoices 12, 13 or 14.")
    assert (result.status, result.answer, len(result.changes)) == (expected, "Acme is paid.", changes)
    assert bool(result.doubts) == (expected == "failed_call")
    assert len(result.to_dict()["changes"]) == changes


@MODELS
@pytest.mark.parametrize("returned", [True, None, "OK", {"status": "queued", "id": "m-77"}, []])
def test_a_change_that_worked_needs_no_words_in_its_result(model, returned):
    def get_heating(room: str):
        """Get the heating of an office."""

    def set_thermostat(room: str, degrees: int):
        return returned

    script = Hesitant(call("set_thermostat", room="office", degrees=22), "I have seen to it.", **model)
    assert Agent(script, [get_heating, set_thermostat]).run("put the office heating on 22").success


def test_a_trained_model_may_waver_over_how_to_report_a_change(tmp_path):
    model = Hesitant(PAY[12], "«All:0.1» «done:0.2» now.", odds=0.95)
    assert not Agent(model, [pay]).run("Pay 12.").success
    model = Hesitant(PAY[12], "«All:0.1» «done:0.2» now.", odds=0.95)
    model.trained = Trained(tmp_path, "base", "native", {})
    assert Agent(model, [pay]).run("Pay 12.").success


def test_changes_are_listed_when_a_limit_ends_the_run():
    result = Agent(Hesitant(PAY[12], "Paid."), [pay], max_steps=1).run("Pay 12.")
    assert (result.status, [step.tool for step in result.changes]) == ("max_steps", ["pay"])


@pytest.mark.parametrize("template", template_names())
def test_each_template_shows_a_way_to_decline_that_ends_a_run_as_declined(template):
    asked = Script("Hm.", own_tools=True)
    Agent(asked, [giving("")], template=template, max_corrections=0).run("Why?")
    (line,) = [
        each for each in asked.requests[0].prompt.instructions.splitlines() if re.search("Unable|无法完成", each)
    ]
    reply = "Unable: the reason" if template == "native" else line.rpartition(" write ")[2]
    reply = re.sub("the reason|why|原因", "no tool tells", reply)
    assert parse(reply, prose=template == "native").declined
    result = Agent(
        Script(f"Hm.\n{reply}" if template != "native" else reply, own_tools=True), [giving("")], template=template
    ).run("Why?")
    assert (result.status, result.success, result.answer) == ("declined", False, "no tool tells")


def test_a_model_may_decline_where_a_typed_answer_is_wanted():
    result = Agent(Hesitant("Unable: no tool tells."), [giving("")], output_type=int).run("How many?")
    assert (result.status, result.output, result.usage.calls) == ("declined", None, 1)


ORDERS = [{"item": "kettle", "euros": 37.5}, {"item": "lamp", "euros": 58}, {"item": "mug", "euros": 9.25}]


@MODELS
@pytest.mark.parametrize(
    ("result", "said"),
    [
        ({"battery": 80}, "It is at 80 percent."),
        ({"total": 1234567.5}, "It is 1,234,567.50, or 1.234.567,50, or 1 234 567.5: about 1.2 million."),
        (14.285714, "It is 14.29, or 14.3, or 14."),
        (69104, "About 69,000."),
        (0.35, "35%."),
        ({"cents": 1250}, "12.50 euros."),
        ({"replicas": 3, "name": "web"}, "Twice that is 6."),
        (37, "Three cost 111."),
        ({"price": 37, "count": 14, "name": "pan"}, "They cost 518, and with one more 555."),
        (ORDERS, "Of the 3 orders, 2 are dear. In all they cost 104.75."),
        (ORDERS, "1. kettle\n2. lamp\n3. mug\n4. nothing more"),
        ("a.txt 120\nb.txt 431\nc.txt 77\nd.txt 5", "4 files of 633 bytes."),
        ([], "There are 0."),
        ("2031-03-05T14:30:00", "On March 5, 2031, at 2:30 PM."),
        ("412 ppm", "There are 412 ppm of CO2."),
    ],
)
def test_a_number_may_be_quoted_or_plainly_derived(model, result, said):
    assert status(result, said, model=model) == "answered"


@MODELS
@pytest.mark.parametrize(
    ("result", "said"),
    [
        ({"battery": 80}, "It is at 12 percent."),
        ({"battery": 83, "model": "city"}, "It is at 80 percent."),
        (14.285714, "It is 14.92."),
        (ORDERS, "There are 7 orders."),
        ({"order": 12345678901234567891}, "It is order 12345678901234567892."),
        ({"version": "4.2.1"}, "It is 4.7.1."),
        ("Ticket T-4411", "It is T-4417."),
        ({"电量": 80}, "电量是7。"),
    ],
)
def test_a_number_from_nowhere_is_no_success_whatever_the_settings(model, result, said):
    assert status(result, said, "How is bike 17?", model, min_confidence=0, redraws=0) == "unfounded_answer"


@pytest.mark.parametrize(("others", "expected"), [(22, "answered"), (23, "unfounded_answer")])
def test_arithmetic_starts_only_from_the_first_24_numbers(others, expected):
    result = " ".join([*(str(10**12 + 10**7 * n) for n in range(others)), "617 293"]).replace(" ", " and ")
    assert status(result, "180781", model={"probabilities": False}) == expected


def test_with_no_tools_there_is_nothing_to_check_a_number_against():
    result = Agent(Hesitant("In 1815.")).run("When was Waterloo?")
    assert (result.success, result.confidence) == (True, None)


def test_a_typed_answer_that_is_no_success_has_no_output():
    for said, output in [("80", 80), ("12", None)]:
        assert Agent(Hesitant(call("look"), said), [giving(80)], output_type=int).run("How full?").output == output


@pytest.mark.parametrize(
    ("said", "expected"),
    [('«{":0.001»«place:0.01»": "Harbour"}', "answered"), ('{"place": "Har«bour:0.01»"}', "unfounded_answer")],
)
def test_of_a_typed_answer_only_the_values_show_doubt(said, expected):
    model, shape = Hesitant(call("look"), said, odds=0.95), {"properties": {"place": {"type": "string"}}}
    assert Agent(model, [giving("Harbour")], output_type=shape).run("Where is it?").status == expected


def test_confidence_rises_smoothly_with_the_models_probabilities_and_min_confidence_applies():
    def run(odds, **settings):
        return Agent(Hesitant(call("look"), "Harbour", odds=odds), [giving("Harbour")], **settings).run("Where is it?")

    rates = [run(odds / 100).confidence for odds in range(5, 100)]
    assert all(0 < later - earlier < 0.06 for earlier, later in zip(rates, rates[1:], strict=False))  # noqa: RUF007
    strict = run(0.8, min_confidence=0.999)
    assert (strict.status, strict.answer, len(strict.doubts)) == ("unfounded_answer", "Harbour", 1)


def test_probabilities_that_are_all_zero_count_as_none():
    result = Agent(Hesitant(call("look"), "Harbour", odds=1), [giving("Harbour")]).run("Where is it?")
    assert (result.status, result.confidence) == ("answered", None)


def test_an_answer_without_a_call_is_doubted_if_a_tool_is_like_the_question_and_small_talk_is_not():
    def roll_back(service: str):
        """Roll back the last deploy of a service."""

    def run(question, said):
        return Agent(Hesitant(said, odds=0.99), [roll_back]).run(question)

    skipped = run("How do I roll back a deploy?", "«Press:0.4» the «red:0.3» button.")
    assert (skipped.status, skipped.doubts) == (
        "unfounded_answer",
        ("No tool was used, though one is like the question.",),
    )
    assert run("Good morning!", "«Hello:0.4» to «you:0.3» too.").success


@pytest.mark.parametrize(("returned", "counts"), [("all queued", False), ("all queued tonight", True)])
def test_a_result_of_a_change_with_two_new_words_or_fewer_is_only_an_acknowledgement(returned, counts):
    model = Hesitant(call("look"), "«The:0.3» mail «is:0.4» off.", odds=0.99)
    result = Agent(model, [giving(returned, side_effects=True)]).run("Send the mail.")
    assert (result.evidence["result_unused"] > 0, result.evidence["unbacked_echo"] > 0) == (counts, counts)
    assert result.success or counts


def test_what_a_base_model_writes_after_its_answer_does_not_count():
    def confidence(run_on):
        model = Hesitant(" So.\nAction: look()", f" So.\nFinal Answer: 83{run_on}", own_tools=False, call_frame=None)
        return Agent(model, [giving(83)], template="call").run("The mark?").confidence

    assert 0.5 < confidence("") == confidence("\n\nQuestion: «Who:0.01» is «Bob:0.01»?\nAction: look()")


def test_a_result_whose_middle_was_cut_adds_a_doubt():
    result = Agent(Script(act("look", "{}"), answer("All fine.")), [giving("fine " * 401)]).run("Is any late?")
    assert (result.success, result.doubts) == (True, ("The model saw only the ends of a long result of look.",))


def test_the_terminal_and_the_trace_say_why(monkeypatch, tmp_path):
    model = Hesitant(call("calculator", expression="17 * 23"), "It is 412.")
    monkeypatch.setattr("react_engine.cli.options.load_model", lambda *spec, **options: model)
    trace = str(tmp_path / "run.jsonl")
    shown = CliRunner().invoke(main, ["run", "17 times 23?", "--tools", "calculator", "--trace", trace])
    assert (shown.exit_code, shown.stdout) == (1, "It is 412.\n")
    assert re.search(r"Doubt +The answer has a number", shown.stderr)
    assert "The answer has a number" in CliRunner().invoke(main, ["trace", trace]).stdout
