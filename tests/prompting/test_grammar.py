"""The grammars, as llguidance reads them, over a vocabulary of single bytes."""

from typing import Literal

import pytest
from scripted import Script, get_height

from react_engine import Agent
from react_engine.prompting import Narrowing, Step, template_names
from react_engine.tools.builtin import calculator

llguidance = pytest.importorskip("llguidance")


def route(start: str, mode: Literal["bus", "train"], stops: list[int] = (), 快: bool = False) -> str:
    """Plan a route."""


def allows(grammar, text):
    matcher = llguidance.LLMatcher(
        llguidance.LLTokenizer("byte"), llguidance.grammar_from("gbnf", grammar), log_level=0
    )
    assert not matcher.is_error(), matcher.get_error()
    return matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()


@pytest.fixture(params=template_names())
def prompter(request):
    return Agent(Script(""), [get_height, route, calculator], template=request.param).prompter


def reply(prompter, tool, value):
    return prompter.step(Step(tool, value, "", "Hm."), 9)[0].text.removeprefix(prompter.writer.thought_label)


def test_what_the_template_writes_is_allowed(prompter):
    grammar = prompter.grammar("step")
    assert allows(grammar, reply(prompter, "get_height", "the 塔"))
    assert allows(grammar, reply(prompter, "route", {"start": 'a "b"', "mode": "bus"}))
    assert allows(grammar, reply(prompter, "route", {"start": "a", "mode": "bus", "stops": [1, 2], "快": True}))
    assert allows(grammar, prompter.writer.answer("One\ntwo", "Hm.").removeprefix(prompter.writer.thought_label))


@pytest.mark.parametrize(
    ("tool", "value"),
    [
        ("get_width", "keep"),
        ("route", {"start": "a"}),
        ("route", {"start": "a", "mode": "boat"}),
        ("route", {"start": "a", "mode": "bus", "stops": ["x"]}),
    ],
)
def test_an_unknown_tool_and_bad_arguments_are_not(prompter, tool, value):
    assert not allows(prompter.grammar("step"), reply(prompter, tool, value))


def test_a_narrowed_grammar_allows_its_inputs_alone(prompter):
    grammar = prompter.grammar("step", Narrowing({"get_height": ("keep",), "calculator": None}, ("3", "31")))
    calls = [("get_height", "keep"), ("calculator", "3 * 31"), ("get_height", "keeps"), ("calculator", "3 * 47")]
    assert [allows(grammar, reply(prompter, *call)) for call in calls] == [True, True, False, False]


def test_an_answer_can_be_held_to_a_few(prompter):
    grammar = prompter.grammar("answer", Narrowing({}, (), ("Ely", "31")))
    head, tail = prompter.writer.answer_frame
    start = head[len(head.rstrip()) :]
    assert [allows(grammar, f"{start}{text}{tail}") for text in ("Ely", "31", "York")] == [True, True, False]
