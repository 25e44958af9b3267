import asyncio
from typing import Annotated

import pytest

from react_engine.tools import Toolbox, as_tools, tool

ADD = {"name": "math.add", "parameters": {"type": "object", "properties": {"a": {"type": "integer"}}}}


def echo(text: str):
    return text


def test_definitions_pairs_and_lists():
    tools = as_tools([[echo], ({"type": "function", "function": ADD}, lambda a: a + 1), {"name": "bare"}])
    assert [(each.name, each.function is None) for each in tools] == [
        ("echo", False),
        ("math.add", False),
        ("bare", True),
    ]
    assert Toolbox(tools).call("math.add", "2").text == "3"


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([echo, echo], "2 tools are named 'echo'"),
        (["calculator"], "load_tools"),
        ([3], "not int"),
        ([{"type": "function", "function": {}}], "needs a 'name'"),
        ([{"type": "retrieval"}], "only 'function'"),
        ([{"name": "t", "parameters": []}], "bad schema"),
    ],
)
def test_what_is_no_tool_is_refused(items, message):
    with pytest.raises(ValueError, match=message):
        as_tools(items)


def test_langchain_tools_go_in_as_they_are():
    langchain = pytest.importorskip("langchain_core.tools")

    @langchain.tool
    def repeat(text: str, times: int = 2) -> str:
        """Repeat text."""
        return text * times

    @langchain.tool
    async def negate(number: int) -> int:
        """Negate a number."""
        return -number

    class Reverse(langchain.BaseTool):
        name: str = "reverse"
        description: str = "Reverse text."

        def _run(self, text: str) -> str:
            return text[::-1]

    box = Toolbox([repeat, negate, Reverse(), langchain.Tool("Upper Case", lambda text: text.upper(), "Shout.")])
    assert box["repeat"].description == "Repeat text."
    assert box.call("repeat", {"text": "a", "times": "3"}).text == "aaa"
    assert [box.call(name, "12").text for name in ("repeat", "negate", "reverse")] == ["1212", "-12", "21"]
    assert box.call("Upper Case", "a").text == "A"


def test_a_langchain_tool_gets_its_call_id_and_reports_a_handled_error():
    langchain = pytest.importorskip("langchain_core.tools")

    @langchain.tool
    def note(text: str, call: Annotated[str, langchain.InjectedToolCallId]) -> str:
        """Take a note."""
        if text == "bad":
            raise langchain.ToolException("no room")
        return f"{text} {call[:5]}"

    note.handle_tool_error = True
    box = Toolbox([note])
    assert box.call("note", "a").text == "a call_"
    assert (box.call("note", "bad").kind, box.call("note", "bad").text) == ("error", "no room")


def test_llamaindex_tools_go_in_as_they_are():
    llama = pytest.importorskip("llama_index.core.tools")

    def repeat(text: str, times: int = 2) -> str:
        """Repeat text."""
        return text * times

    box = Toolbox([tool(llama.FunctionTool.from_defaults(repeat), side_effects=False)])
    assert not box["repeat"].side_effects
    assert (box["repeat"].description, box["repeat"].is_async) == ("Repeat text.", False)
    assert [box.call("repeat", input).text for input in ("a", {"text": "a", "times": "3"})] == ["aa", "aaa"]


@pytest.mark.parametrize("framework", ["langchain_core.tools", "llama_index.core.tools"])
def test_a_tool_with_two_forms_uses_the_async_one_on_a_loop(framework):
    module = pytest.importorskip(framework)

    async def later(text: str):
        return "async"

    async def call(made):
        return await made.apply({"text": "a"})

    if hasattr(module, "FunctionTool"):
        (made,) = as_tools([module.FunctionTool.from_defaults(echo, async_fn=later)])
    else:
        (made,) = as_tools([module.StructuredTool.from_function(echo, later, description="Echo.")])
    assert (made.is_async, made.apply({"text": "a"}), asyncio.run(call(made))) == (True, "a", "async")
