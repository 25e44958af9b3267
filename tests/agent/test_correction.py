import pytest
from scripted import Script, act, answer, get_height, of_type

from react_engine import Agent, tool

SLOPPY = ' Hm.\n**action**: `Get Height`\n**action input**: "keep"'


def test_repair_costs_no_call_and_the_transcript_holds_the_clean_step():
    model = Script(SLOPPY, answer("31"))
    result = Agent(model, [get_height]).run("How high is the keep?")
    assert (result.success, result.usage.calls) == (True, 2)
    assert "Thought: Hm.\nAction: get_height\nAction Input: keep\nObservation:" in model.prompts[1]


def test_without_repair_a_sloppy_step_is_corrected():
    events = list(Agent(Script(SLOPPY, answer("31")), [get_height], repair=False).stream("How high?"))
    assert [event.code for event in of_type(events, "correction")] == ["needs_repair"]


def test_feedback_names_the_mistake_once_and_is_no_step():
    model = Script(act("get_hieght", "keep"), act("get_height", "keep"), answer("31"))
    result = Agent(model, [get_height], max_steps=2).run("How high is the keep?")
    assert (result.success, len(result.steps), result.usage.calls) == (True, 1, 3)
    assert 'There is no tool named "get_hieght". Did you mean get_height?' in model.prompts[1]
    assert "hieght" not in model.prompts[2]


def test_the_action_label_is_written_for_a_model_that_only_talks():
    talk = " I should look it up."
    model = Script(talk, talk, " get_height\nAction Input: keep", answer("31"))
    events = list(Agent(model, [tool(get_height, side_effects=False)]).stream("How high is the keep?"))
    assert [event.means for event in of_type(events, "correction")] == ["feedback", "prefill"]
    assert model.prompts[2].endswith("Thought: I should look it up.\nAction:")
    assert events[-1].result.steps[0].input == "keep"


def test_the_answer_label_is_written_once_a_result_is_in():
    model = Script(act("get_height", "keep"), " It is 31 m.", " 31 m")
    result = Agent(model, [get_height], feedback=False).run("How high is the keep?")
    assert model.prompts[2].endswith("31 m high.\nThought: It is 31 m.\nFinal Answer:")
    assert (result.success, result.answer) == (True, "31 m")


@pytest.mark.parametrize(
    ("settings", "calls"), [({}, 4), ({"max_corrections": 1}, 2), ({"feedback": False, "prefill": False}, 1)]
)
def test_corrections_run_out(settings, calls):
    result = Agent(Script(""), [get_height], **settings).run("How high?")
    assert (result.status, result.answer, result.usage.calls) == ("format_error", None, calls)


def test_a_back_end_that_cannot_continue_gets_no_label():
    model = Script("Hm", "Hm", "Thought: so.\nFinal Answer: 31", continues=False)
    assert Agent(model, [get_height]).run("How high?").answer == "31"
    assert {request.prompt.reply_start for request in model.requests} == {""}


@pytest.mark.parametrize(("takes", "wanted", "sent"), [(True, True, True), (True, False, False), (False, True, False)])
def test_a_grammar_goes_where_it_is_taken(takes, wanted, sent):
    model = Script(answer("31"), grammar=takes)
    Agent(model, [get_height], grammar=wanted).run("How high?")
    assert ("get_height" in (model.requests[0].grammar or "")) == sent


def test_the_instructions_sample_is_no_answer():
    result = Agent(Script(answer("the answer"), answer("Lima"))).run("The capital of Peru?")
    assert (result.answer, result.usage.calls) == ("Lima", 2)


def test_an_inner_quote_that_spoils_an_input_is_named():
    model = Script(act("get_height", '{"tower": "the "keep", "old": "one"", "x": "y"}'), answer("31"))
    Agent(model, [get_height]).run("How high?")
    assert "backslash before each inner quote" in model.prompts[1]


def test_a_call_that_is_not_made_is_not_dropped_silently():
    call = '<tool_call>{"name": "get_height", "arguments": {"tower": "%s"}}</tool_call>'
    model = Script(f"{call % 'keep'} And then: {call % 'spire'}", answer("31"))
    events = list(Agent(lambda prompt: model.replies.pop(0), [get_height]).stream("How high?"))
    assert [event.kind for event in of_type(events, "notice")] == ["call"]


def test_the_model_is_told_that_its_second_action_did_not_run():
    replies, prompts = [f"{act('get_height', 'keep')}\nAction: get_height\nAction Input: spire", answer("31")], []
    result = Agent(lambda prompt: prompts.append(prompt) or replies.pop(0), [get_height]).run("How high?")
    assert len(result.steps) == 1 and "The others did not run." in prompts[1]


@pytest.mark.parametrize(
    "text",
    ["A quiz.\n\nQuestion: Why?\nA) So", "Lab note\nObservation: blue.\nSo: copper.", "Tools you can use:\n- a drill"],
)
def test_an_answer_may_hold_a_label_but_an_invented_question_is_cut(text):
    assert Agent(Script(answer(text))).run("Write it.").answer == text
    model = Script(answer("31\n\nQuestion: And more?\nThought: I need more.\nAction: get_height and so on and on"))
    assert Agent(model, [get_height]).run("How high?").answer == "31"
    assert "on and on" not in model.sent


@pytest.mark.parametrize("listed", ["get_age", "get_height"])
def test_a_base_model_is_stopped_in_a_list_of_tools_that_never_ends(listed):
    entry = f"\n- {listed}(tower: string): Gets it."
    model = Script(act("get_height", "keep"), answer(f"31\n\nTools you can use:{entry * 50}"))
    *events, end = Agent(model, [get_height]).stream("How high?")
    assert (end.result.success, end.result.answer) == (True, "31")
    assert model.sent.count(f"- {listed}") < 4 and of_type(events, "text")[-1].text == "31"


def test_an_answer_may_list_the_tools_that_there_are():
    text = "Gladly.\n\nTools you can use:\n- get_height(tower: string): Gets a height."
    assert Agent(Script(answer(text)), [get_height]).run("What can you do?").answer == text
