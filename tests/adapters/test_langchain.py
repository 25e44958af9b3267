import pytest

pytest.importorskip("langchain_classic")

from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_core.language_models import FakeListLLM
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import Tool, tool

from react_engine.adapters.langchain import LangChainParser


@tool
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@tool
def today() -> str:
    """Give the day."""
    return "Monday"


TOOLS = [add, today, Tool("echo", lambda text: f"heard {text}", "Repeat a text.")]


def run(*replies):
    prompt = PromptTemplate.from_template("{tools} {tool_names}\nQuestion: {input}\nThought:{agent_scratchpad}")
    parser = LangChainParser(tools=TOOLS)
    agent = create_react_agent(FakeListLLM(responses=list(replies)), TOOLS, prompt, output_parser=parser)
    executor = AgentExecutor(agent=agent, tools=TOOLS, handle_parsing_errors=True, return_intermediate_steps=True)
    result = executor.invoke({"input": "?"})
    return result["intermediate_steps"], result["output"]


def test_a_damaged_step_runs_and_what_the_model_invented_stays_out_of_the_prompt():
    step = "**Action:** Add\n**Action Input:** {'a': 2, b: 3,}"
    [(action, observation)], answer = run(step + "\nFinal Answer: 6", "Action: Finish[5]")
    assert (action.tool, action.log, observation, answer) == ("add", step, 5, "5")


@pytest.mark.parametrize(
    ("step", "observation"),
    [
        ("Action: today", "Monday"),
        ("Action: echo[hi]", "heard hi"),
        ('Action: echo(text="hi")', "heard hi"),
        ("Action: echo\nAction Input: [1, 2]", "heard [1, 2]"),
        ("Action: echo(a=1, b=2)", 'heard {"a": 1, "b": 2}'),
    ],
)
def test_each_kind_of_input_reaches_its_tool(step, observation):
    [(_, observed)], _ = run(step, "Final Answer: done")
    assert observed == observation


def test_the_model_is_told_its_mistake():
    [(_, observation)], answer = run("Action: ad\nAction Input: 1", "Final Answer: done")
    assert "Did you mean 'add'?" in observation
    assert answer == "done"


def test_without_tools_any_name_is_accepted():
    assert LangChainParser().parse("Action: anything[x]").tool == "anything"


def test_calls_side_by_side_are_all_returned():
    actions = LangChainParser().parse('[search(q="a"), search(q="b")]')
    assert [(action.tool, action.tool_input) for action in actions] == [("search", {"q": "a"}), ("search", {"q": "b"})]
