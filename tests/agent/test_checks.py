import json
import math
import random
import re

import pytest
from click.testing import CliRunner
from scripted import of_type

from react_engine import Agent, Tool, tool
from react_engine.cli import main
from react_engine.models import Abilities, Chunk, Model, Token
from react_engine.tools.builtin import calculator

FRAME = ('<tool_call>\n{"name": "', '", "arguments": ', "}\n</tool_call>")


@pytest.fixture(autouse=True)
def no_encoder(monkeypatch, request):
    """So that these tests download nothing, and give the same whatever is installed."""
    if not request.node.get_closest_marker("real_model"):
        monkeypatch.setattr("react_engine.checks.ranking.similarities", lambda text, others: None)


class Hesitant(Model):
    """Gives its replies in order. Text in a reply written as «text:0.3» is a token of that probability."""

    name = "hesitant"

    def __init__(self, *replies, **abilities):
        self.replies, self.requests = list(replies), []
        own = {"grammar": True, "probabilities": True, "own_tools": True, "call_frame": FRAME}
        self._abilities = Abilities(**own | abilities)

    def abilities(self):
        return self._abilities

    def shown(self, number):
        return [spec["name"] for spec in self.requests[number].prompt.tools]

    def stream(self, request):
        self.requests.append(request)
        for unsure, odds, sure in re.findall(r"«(.*?):([\d.]+)»|([^«]+)", self.replies.pop(0)):
            token = Token(unsure or sure, math.log(float(odds or 1)))
            yield Chunk(token.text, tokens=(token,) if request.alternatives is not None else ())
        yield Chunk(finish="stop")


def call(name, arguments):
    return f"{FRAME[0]}{name}{FRAME[1]}{{{arguments}}}{FRAME[2]}"


@pytest.fixture
def ran():
    return []


@pytest.fixture
def tools(ran):
    def find_pupil(name: str) -> dict:
        """Find a pupil by name."""
        return {"Ada": {"pupil_id": 41, "form": "7B"}}[name]

    def pupil_marks(pupil_id: int) -> dict:
        """The marks of a pupil."""
        return {"geometry": 83, "drawing": 67}

    def expel(pupil_id: int, days: int) -> str:
        """Send a pupil home."""
        ran.append(pupil_id)
        return "Sent home."

    def form_teacher(form: str) -> str:
        """The teacher of a form."""
        raise LookupError("only 3 forms have teachers")

    return [*(tool(each, side_effects=False) for each in (pupil_marks, find_pupil, form_teacher)), expel]


FIND, MARKS = call("find_pupil", '"name": "Ada"'), call("pupil_marks", '"pupil_id": 41')
QUESTION = "What marks does Ada have in geometry?"


def test_a_guessed_id_is_held_back_with_every_tool_that_needs_it(tools):
    model = Hesitant(call("pupil_marks", '"pupil_id": «12345:0.4»'), FIND, MARKS, "Ada has 83.")
    *events, end = Agent(model, tools).stream(QUESTION)
    assert [step.tool for step in end.result.steps] == ["find_pupil", "pupil_marks"]
    assert [(step.input, step.kind) for step in end.result.discarded] == [({"pupil_id": 12345}, "doubted")]
    assert [(event.code, event.means) for event in of_type(events, "correction")] == [("guessed_value", "redraw")]
    assert (model.shown(1), len(model.shown(2))) == (["find_pupil", "form_teacher"], 4)
    assert "12345" not in model.requests[1].prompt.text()
    assert (end.result.status, end.result.answer) == ("answered", "Ada has 83.")


def test_a_value_that_the_model_is_sure_of_needs_no_source(tools, ran):
    model = Hesitant(call("expel", '"pupil_id": «41:0.8», "days": «4:0.95»'), "Done.")
    assert Agent(model, tools).run("Expel pupil 41 for four days.").discarded == ()
    assert ran == [41]


def test_a_query_or_a_message_that_the_model_composes_is_no_guess_but_an_invented_address_is():
    def act(where: str, text: str) -> str:
        return "4"

    def steps(question, text):
        model = Hesitant(call("act", f'"where": "shop", "text": "«{text}:0.1»"'), "4", "4")
        return len(Agent(model, [act]).run(question).steps)

    assert steps("The biggest order of the shop?", "SELECT * FROM orders ORDER BY total DESC LIMIT 1") == 1
    assert steps("Congratulate Mia in the shop.", "Well done on your promotion, Mia!") == 1
    assert steps("Send it from the shop.", "12 Main Street, Any Town") == 0


@pytest.mark.parametrize(("name", "first"), [("Ada", "find_pupil"), ("Bob", "pupil_marks")])
def test_where_a_call_is_demanded_a_guess_gives_way_only_to_a_sound_call(tools, name, first):
    model = Hesitant(call("pupil_marks", '"pupil_id": «0:0.4»'), call("find_pupil", f'"name": "{name}"'), "Done.")
    assert Agent(model, tools, max_steps=1).run(QUESTION, must_act=True).steps[0].tool == first


def test_with_no_redraws_a_guess_runs(tools):
    model = Hesitant(call("pupil_marks", '"pupil_id": «12345:0.4»'), "83.")
    assert Agent(model, tools, redraws=0).run(QUESTION).steps[0].input == {"pupil_id": 12345}


def test_a_model_that_only_guesses_ends_with_an_answer_that_is_no_success(tools, ran):
    guesses = [call("expel", '"pupil_id": «7:0.3», "days": 1'), call("find_pupil", '"name": "«Bob:0.3»"')]
    model = Hesitant(*guesses, call("form_teacher", '"form": "1A"'), "It is «90:0.5».")
    result = Agent(model, tools).run("Expel the pupil who shouts.")
    assert (result.status, result.answer, result.steps, ran) == ("unfounded_answer", "It is 90.", (), [])
    assert "guess" in result.doubts[0] and "expel" not in model.requests[-1].grammar


def test_an_early_answer_gives_way_to_a_call_that_uses_the_result_and_is_never_shown(tools):
    model = Hesitant(FIND, "Ada is in «7B:0.6».", MARKS, "She has 83.")
    *events, end = Agent(model, tools).stream(QUESTION)
    assert (end.result.answer, len(end.result.steps)) == ("She has 83.", 2)
    assert "".join(event.text for event in of_type(events, "text")) == "She has 83."
    assert "call another tool" in model.requests[2].prompt.text()
    assert "call another tool" not in model.requests[3].prompt.text()


@pytest.mark.parametrize(
    "second",
    [
        "No need.",
        call("expel", '"pupil_id": 41, "days": 7'),
        call("«pupil_marks:0.3»", '"pupil_id": 41'),
        call("pupil_marks", '"pupil_id": 999'),
    ],
)
def test_the_first_answer_stands_unless_a_second_look_is_well_founded(tools, second):
    *events, end = Agent(Hesitant(FIND, "Ada is in «7B:0.8».", second), tools).stream("Where is Ada?")
    assert (end.result.answer, len(end.result.steps)) == ("Ada is in 7B.", 1)
    assert "".join(event.text for event in of_type(events, "text")) == "Ada is in 7B."


def test_no_redraw_steers_the_model_to_a_change(ran):
    def find_booking(guest: str) -> dict:
        """Find a booking."""
        return {"booking_id": 52, "room": 8}

    def get_booking(booking_id: int) -> dict:
        """Show the booking of a guest."""

    def cancel(booking_id: int) -> None:
        ran.append(booking_id)

    def cancel_booking(guest: str) -> None:
        """Cancel the booking of a guest."""
        ran.append(guest)

    found = call("find_booking", '"guest": "Ada"')
    model = Hesitant(found, "Room «8:0.6».", call("cancel", '"booking_id": 52'))
    assert Agent(model, [find_booking, cancel]).run("Where does Ada sleep?").answer == "Room 8."
    assert len(model.requests) == 2
    for getter in (get_booking, tool(get_booking, side_effects=False)):
        model = Hesitant(call("get_booking", '"booking_id": «1:0.5»'), "I need its number.")
        Agent(model, [getter, cancel_booking]).run("Show the booking of Ada.")
        assert "cancel" not in model.requests[1].grammar
    assert ran == []


def test_a_question_about_an_act_does_not_bring_the_act_about():
    def get_ticket(number: int) -> dict:
        return {"seat": "4C"}

    def change_seat(number: int, seat: str) -> None:
        """Change the seat that a passenger has."""

    model = Hesitant(call("«get_ticket:0.6»", '"number": 52'), "4C")
    result = Agent(model, [get_ticket, change_seat]).run("Before I change seat: what seat has passenger 52?")
    assert ([step.tool for step in result.steps], result.discarded) == (["get_ticket"], ())


def test_after_a_guess_an_unlike_tool_is_offered_only_if_it_could_look_the_value_up():
    def lamp_brightness(lamp: int) -> int:
        """The brightness of a lamp."""

    def locate(room: str) -> int: ...

    def heat(room: str, degrees: float) -> None: ...

    model = Hesitant(call("lamp_brightness", '"lamp": «1:0.5»'), "Which lamp?")
    Agent(model, [lamp_brightness, locate, heat]).run("The brightness of the porch lamp?")
    assert model.shown(1) == ["locate"]


def test_a_later_call_that_may_change_things_must_be_the_models_own_choice(tools, ran):
    model = Hesitant(FIND, call("«expel:0.2»", '"pupil_id": 41, "days": 7'), "Ada is in 7B.")
    result = Agent(model, tools).run("Which form is Ada in?")
    assert (ran, result.answer, result.discarded[0].tool) == ([], "Ada is in 7B.", "expel")


def test_an_unsure_model_may_poll_and_may_lock_unlock_and_lock():
    def turn(door: int, locked: bool) -> str:
        return "Turned."

    def status(door: int) -> str:
        return "Moving."

    lock, unlock = (call("turn", f'"door": «5:0.7», "locked": {word}') for word in ("true", "false"))
    poll = call("status", '"door": «5:0.7»')
    model = Hesitant(lock, unlock, lock, poll, poll, "Turned.")
    result = Agent(model, [turn, tool(status, side_effects=False)]).run("Turn door 5.")
    assert [step.kind for step in result.steps] == ["ok"] * 5


def test_an_unsure_first_choice_is_made_again_among_the_nearest_tools(tools):
    model = Hesitant(call("«pupil_marks:0.5»", '"pupil_id": 7'), call("form_teacher", '"form": "7B"'), "Nobody.")
    result = Agent(model, tools).run("Who is the teacher of form 7B?")
    assert (model.shown(1), result.steps[0].tool) == (["form_teacher"], "form_teacher")


def test_a_long_problem_is_not_squeezed_into_one_unsure_formula():
    question = "Tom buys 6 pears and 4 plums at the market, eats half of the pears on his way home, and keeps the rest."
    model = Hesitant(call("calculator", '"expression": "6 «+:0.5» 4"'), "Half of 6 is «3:0.8», and with 4 that is 7.")
    result = Agent(model, [calculator]).run(question)
    assert (result.status, result.steps, result.confidence, model.shown(1)) == ("answered", (), None, [])


def rated(tools, *replies, question=QUESTION, **settings):
    return Agent(Hesitant(*replies), tools, redraws=0, **settings).run(question)


def test_an_answer_from_the_result_is_believed_and_one_from_nowhere_is_not(tools):
    good, invented = (rated(tools, FIND, MARKS, f"Ada has «{mark}:0.8».") for mark in (83, 91))
    assert (good.status, invented.status, invented.answer) == ("answered", "unfounded_answer", "Ada has 91.")
    assert invented.confidence < 0.5 < good.confidence < 1
    assert any("number" in doubt for doubt in invented.doubts)
    assert rated(tools, FIND, MARKS, "Ada has «91:0.8».", min_confidence=0).success
    strict = rated(tools, FIND, MARKS, "Ada has «83:0.8».", min_confidence=0.999)
    assert (strict.success, bool(strict.doubts)) == (False, True)


def test_what_a_base_model_writes_after_its_answer_does_not_count(tools):
    def confidence(run_on):
        replies = [" So.\nAction: pupil_marks(41)", f" So.\nFinal Answer: «83:0.8»{run_on}"]
        model = Hesitant(*replies, own_tools=False, call_frame=None)
        return Agent(model, tools, template="call", redraws=0).run("The geometry mark of pupil 41?").confidence

    assert 0.5 < confidence("") == confidence("\n\nQuestion: «Who:0.01» is «Bob:0.01»?\nAction: find_pupil(Bob)")


@pytest.mark.parametrize(("odds", "believed"), [(0.85, True), (0.5, False)])
def test_an_answer_is_no_surer_than_the_query_behind_it(odds, believed):
    sql = tool(lambda query: 58, name="sum_sales", side_effects=False)
    query = call("sum_sales", f'"query": "SELECT «SUM:{odds}»(units) FROM sales WHERE paid"')
    result = rated([sql], query, "58", question="The sum of sales?")
    assert result.success == believed and "query" in result.doubts[-1]


def test_an_unsure_typed_answer_has_no_output(tools):
    assert rated(tools, FIND, MARKS, "«83:0.8»", output_type=int).output == 83
    assert rated(tools, FIND, MARKS, "«91:0.8»", output_type=int).output is None


def test_after_a_failure_only_an_answer_that_relays_it_is_believed(tools):
    failing = call("form_teacher", '"form": "7B"')
    assert rated(tools, failing, "«Sorry:0.8», only 3 forms have teachers.", question="Who has 7B?").success
    invented = rated(tools, failing, "It is «Mr Hill:0.8».", question="Who has 7B?")
    assert (invented.success, invented.doubts) == (False, ("The last call, of form_teacher, did not work.",))


def test_there_is_nothing_to_judge_small_talk_by_nor_a_model_without_probabilities(tools):
    greeting = rated(tools, "«Hello:0.4» there!", question="Good morning!")
    plain = Agent(Hesitant(FIND, "Ada has «91:0.1».", probabilities=False), tools).run(QUESTION)
    assert [(result.success, result.confidence) for result in (greeting, plain)] == [(True, None)] * 2


def test_the_terminal_and_the_trace_say_why(monkeypatch, tmp_path):
    model = Hesitant(call("calculator", '"expression": "17 * 23"'), "It is «400:0.5».")
    monkeypatch.setattr("react_engine.cli.options.load_model", lambda *spec, **options: model)
    trace = str(tmp_path / "run.jsonl")
    shown = CliRunner().invoke(main, ["run", "17 times 23?", "--tools", "calculator", "--trace", trace])
    assert (shown.exit_code, shown.stdout) == (1, "It is 400.\n")
    assert re.search(r"Doubt +The answer has a number", shown.stderr) and "confidence 0." in shown.stderr
    assert "The answer has a number" in CliRunner().invoke(main, ["trace", trace]).stdout


def test_what_the_checks_know_survives_a_pause(tools):
    model = Hesitant(call("pupil_marks", '"pupil_id": «9:0.4»'), call("find_pupil", '"name": "«Ada:0.6»"'))
    agent = Agent(model, [tools[0], tool(tools[1], needs_approval=True)], approve="pause")
    state = json.loads(json.dumps(agent.run(QUESTION).state))
    model.replies = ["It is 91."]
    assert agent.resume(state, approved=True).status == "unfounded_answer"


def many_tools(count):
    chance, schema = random.Random(0), {"type": "object", "properties": {}}
    words = ["".join(chance.choices("abcdefghijklmnop", k=8)) for _ in range(count)]
    return [Tool(f"get_{word}", f"Reads the {word}.", schema, lambda: "It is ready.") for word in words]


@pytest.mark.parametrize("probabilities", [False, True])
def test_of_200_tools_the_nearest_are_listed_and_any_can_be_called(probabilities):
    tools = many_tools(200)
    model = Hesitant(call(tools[199].name, ""), "Ready.", probabilities=probabilities)
    result = Agent(model, tools, shorten_prompt=False).run(f"How is the {tools[150].name[4:]}?")
    assert model.shown(0)[0] == tools[150].name and tools[199].name not in model.shown(0)
    assert tools[199].name in model.shown(1) and len(model.shown(1)) <= 24
    assert (result.success, result.steps[0].tool) == (True, tools[199].name)


@pytest.mark.real_model
def test_the_encoder_finds_a_tool_that_shares_no_word_with_the_question():
    pytest.importorskip("onnxruntime")
    forecast = Tool("forecast", "Weather for tomorrow.", {"type": "object", "properties": {}}, None)
    model = Hesitant("Perhaps.")
    Agent(model, [*many_tools(60), forecast]).run("Is rain likely?")
    assert model.shown(0)[0] == "forecast"


def test_a_back_end_with_schemas_gets_that_of_a_typed_answer_and_of_a_json_step():
    plain = {"grammar": False, "own_tools": False, "call_frame": None, "schema": True}
    model = Hesitant(" So.\nFinal Answer: many", " 7", **plain)
    assert Agent(model, output_type=int).run("How many?").output == 7
    asked = {"type": "object", "properties": {"answer": {"type": "integer"}}, "required": ["answer"]}
    assert [request.schema for request in model.requests] == [None, asked]
    model = Hesitant(' {"action": "calculator", "action_input": {"expression": "1+1"}}', **plain)
    result = Agent(model, [calculator], template="json", max_steps=1).run("Sum?", must_act=True)
    assert model.requests[0].schema["anyOf"][0]["properties"]["action"] == {"const": "calculator"}
    assert result.steps[0].observation == "2"
