import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fake_server import FakeServer
from scripted import Script, act, answer, get_height, of_type, recorded

from react_engine import Agent, ModelError, tool
from react_engine.prompting import Step


def test_a_tool_call_leads_to_the_answer():
    model = Script(act("get_height", "spire"), answer("123 m"))
    result = Agent(model, [get_height]).run("How high is the spire?")
    assert (result.success, result.status, result.answer) == (True, "answered", "123 m")
    assert [(step.tool, step.input, step.observation) for step in result.steps] == [
        ("get_height", "spire", "The spire is 123 m high.")
    ]
    assert model.prompts[1].startswith(model.prompts[0])
    assert model.prompts[1].endswith("Observation: The spire is 123 m high.\nThought:")


def test_events_come_in_order_and_the_answer_streams():
    events = list(Agent(Script(act("get_height", "spire"), answer("It is 123 m")), [get_height]).stream("How high?"))
    kinds = [event.type for event in events if event.type != "text"]
    assert kinds == ["prompt", "completion", "step", "observation", "prompt", "completion", "end"]
    pieces = [event.text for event in of_type(events, "text") if event.kind == "answer"]
    assert len(pieces) > 1
    assert "".join(pieces).strip() == "It is 123 m"


def test_instructions_and_sampling_reach_the_model():
    model = Script(answer("Arr"))
    Agent(model, instructions="Speak like a pirate.", temperature=0.4, top_p=0.9, seed=5).run("Hi")
    assert "Speak like a pirate." in model.requests[0].prompt.instructions
    assert vars(model.requests[0].sampling) == {"temperature": 0.4, "top_p": 0.9, "seed": 5}


def test_an_invented_observation_is_dropped_and_generation_stops():
    model = Script(act("get_height", "keep") + "\nObservation: 999 m\nThought: so\nFinal Answer: 999", answer("31"))
    result = Agent(model, [get_height]).run("How high is the keep?")
    assert (result.answer, result.steps[0].observation) == ("31", "The keep is 31 m high.")
    assert "999" not in model.prompts[1]
    assert "Final Answer: 999" not in model.sent


def test_an_action_cut_off_never_runs():
    calls = []
    model = Script(act("get_height", "spire and then many more words"))
    result = Agent(model, [recorded(get_height, calls)], max_tokens=8, prefill=False).run("How high?")
    assert (result.status, result.success, calls) == ("max_tokens", False, [])
    assert "cut off" in model.prompts[1]


def test_an_answer_cut_off_is_no_success():
    result = Agent(Script(answer("one two three four five six")), max_tokens=7, max_corrections=0).run("Count")
    assert (result.status, result.success) == ("max_tokens", False)
    assert result.answer.startswith("one two")


def test_a_repeat_is_pointed_out_and_then_ends_the_run():
    same = act("get_height", "keep")
    model = Script(same, act("get_height", '{"tower": "keep"}'), same, " 31 m")
    result = Agent(model, [get_height]).run("How high is the keep?")
    assert (result.status, result.success, result.answer) == ("repeated_call", False, "31 m")
    assert ["nothing new" in prompt for prompt in model.prompts] == [False, False, True, True]


def test_the_step_limit_asks_once_for_a_best_answer():
    model = Script(act("get_height", "keep"), act("get_height", "spire"), " The spire")
    result = Agent(model, [get_height], max_steps=2).run("Which is higher?")
    assert (result.status, result.success, result.answer, len(model.prompts)) == ("max_steps", False, "The spire", 3)
    assert model.prompts[2].endswith("best final answer now.\nFinal Answer:")


def test_bad_arguments_and_exceptions_become_observations():
    def divide(a: int, b: int) -> float:
        return a / b

    model = Script(
        *(act("divide", x) for x in ("6", '{"a": "six"}', '{"a": 6, "b": 0}', '{"a": "6", "b": 3}')), answer(2)
    )
    observations = [step.observation for step in Agent(model, [divide]).run("Divide").steps]
    assert observations == [
        'divide did not run. Give a JSON object with ["a", "b"].',
        'divide did not run. "a" must be of type integer, not "six". "b" is missing.',
        "divide failed: division by zero",
        "2.0",
    ]


def test_a_call_that_timed_out_is_unknown_and_not_started_again():
    calls, release, ended = [], threading.Event(), threading.Event()

    @tool(timeout=0.02)
    def slow(text: str) -> str:
        calls.append(text)
        release.wait(5)
        ended.set()
        return "late"

    def model(prompt):
        if "unknown" in prompt:
            release.set()
            ended.wait(5)
        return act("slow", "x")

    result = Agent(model, [slow]).run("Go")
    assert "outcome is unknown" in result.steps[0].observation
    assert calls == ["x"]


def test_a_call_that_hangs_lets_the_program_exit():
    program = """
import time
from react_engine import Agent, tool
hang = tool(lambda text: time.sleep(600), name="hang", timeout=0.05)
print(Agent(lambda prompt: "Action: hang\\nAction Input: x", [hang]).run("Go").status)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("repeated_call\n", "")


def test_long_output_is_shortened_for_the_model_and_kept_whole():
    def dump() -> str:
        return "head " + "x" * 10_000 + " tail"

    model = Script(act("dump", "{}"), answer("long"))
    result = Agent(model, [dump], max_observation_chars=100).run("Dump")
    assert len(result.steps[0].observation) == 10_010
    assert "head " in model.prompts[1]
    assert model.prompts[1].endswith("[9910 characters left out] " + "x" * 20 + " tail\nThought:")


def test_a_definition_alone_hands_its_call_to_the_caller():
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    definition = {"type": "function", "function": {"name": "roll", "description": "Roll dice.", "parameters": schema}}
    model = Script(act("roll", "3"), answer("11"))
    agent = Agent(model, [definition])
    first = agent.run("Roll 3 dice")
    assert (first.status, first.pending.tool, first.pending.input) == ("tool_call", "roll", {"n": 3})
    assert agent.run("Roll 3 dice", steps=[Step("roll", {"n": 3}, "11")]).answer == "11"
    assert "Observation: 11" in model.prompts[1]


def test_approval():
    def observed(**approve):
        model = Script(act("get_height", "keep"), answer("?"))
        return Agent(model, [tool(get_height, needs_approval=True)], **approve).run("Go").steps[0].observation

    assert "nobody to ask" in observed()
    assert "refused" in observed(approve=lambda tool, arguments: False)
    assert "31 m" in observed(approve=lambda tool, arguments: arguments == {"tower": "keep"})


def test_a_model_error_carries_the_steps_so_far():
    with pytest.raises(ModelError, match="down") as failure:
        Agent(Script(act("get_height", "keep"), ModelError("down")), [get_height]).run("How high?")
    assert [step.tool for step in failure.value.steps] == ["get_height"]


def test_threads_share_an_agent():
    def echo(text: str) -> str:
        return text

    def model(prompt):
        live = prompt.rpartition("Question: ")[2].split("\n")
        return answer(live[-2].removeprefix("Observation: ")) if len(live) > 2 else act("echo", live[0])

    agent = Agent(model, [echo])
    questions = [f"number {n}" for n in range(100)]
    assert [result.answer for result in ThreadPoolExecutor(8).map(agent.run, questions)] == questions


@pytest.mark.parametrize("question", ["", " \n"])
def test_an_empty_question_is_refused(question):
    with pytest.raises(ValueError, match="empty"):
        Agent(Script("")).stream(question)


def test_a_step_drafted_in_reasoning_that_the_server_opened_unseen_does_not_run():
    draft = (
        'Okay, I could try\nAction: get_height\nAction Input: {"tower": "keep"}\nbut no.\n</think>\nFinal Answer: Hi'
    )
    with FakeServer(lambda prompt: draft) as server:
        result = Agent(server.model("openai-chat", think=True), [get_height]).run("Hello")
    assert (result.answer, result.steps) == ("Hi", ())


def test_a_chat_models_answer_may_hold_a_question():
    quiz = "A quiz.\n\nQuestion: Why?"
    with FakeServer(lambda prompt: f"Final Answer: {quiz}") as server:
        assert Agent(server.model("openai-chat")).run("Write a quiz").answer == quiz
