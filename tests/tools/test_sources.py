import pytest

from react_engine.tools import Toolbox, as_tools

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
