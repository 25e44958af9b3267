"""An edit behind a tool or a model function means new runs; what they record as they run does not."""

import pytest
from compare_helpers import numbered_tasks

from react_engine.compare import compare
from react_engine.tools import load_tools


@pytest.fixture
def reused(tmp_path):
    def run(tools, model=None, **keywords):
        def use_first(prompt):
            return (
                " Done.\nFinal Answer: 0" if "Input: item0" in prompt else f" So.\nAction: {name}\nAction Input: item0"
            )

        name = getattr(tools[0], "name", "look") if tools else ""
        template = tmp_path / "plain.j2"
        template.write_text("{{ question }}")
        return compare(numbered_tasks(1), template, model or use_first, tools, out=tmp_path / "out", **keywords).reused

    return run


def test_a_tools_file_and_the_data_it_reads(reused, tmp_path):
    code, data = tmp_path / "mine.py", tmp_path / "prices.txt"
    code.write_text(
        "from pathlib import Path\n"
        "HERE = Path(__file__).parent\n"
        "def look(a: str):\n"
        "    with open(HERE / 'calls.txt', 'a') as log:\n"
        "        log.write(a)\n"
        "    return (HERE / 'prices.txt').read_text()\n"
        "TOOLS = [look]\n"
    )
    data.write_text("58")
    assert [reused(load_tools(str(code))) for _ in range(2)] == [0, 1]
    assert (tmp_path / "calls.txt").read_text() == "item0"
    data.write_text("59")
    assert not reused(load_tools(str(code)))
    code.write_text(code.read_text() + "UNSEEN = 1")
    assert not reused(load_tools(str(code)))


def test_values_that_a_tool_closes_over(reused):
    prices, calls = {"item0": 58}, []

    def look(item: str):
        calls.append(item)
        return prices[item]

    assert [reused([look]), reused([look]), len(calls)] == [0, 1, 1]
    prices["item0"] = 59
    assert not reused([look])


def test_the_object_behind_a_method(reused):
    class Shop:
        def __init__(self, price):
            self.price, self.calls = price, 0

        def look(self, item: str):
            self.calls += 1
            return self.price

    shop = Shop(58)
    assert [reused([each.look]) for each in (shop, shop, Shop(58), Shop(59))] == [0, 1, 1, 0]


@pytest.mark.parametrize("spec", ["query_table:{}/data.csv", "search:{}", "read_file:{}"])
def test_the_files_of_a_built_in(reused, tmp_path, spec):
    folder, found = tmp_path / "files", []
    folder.mkdir()
    for price in (58, 58, 59):
        for name in ("data.csv", "page.txt"):
            (folder / name).write_text(f"item,price\nlamp,{price}\n")
        found.append(reused(load_tools(spec.format(folder))))
    assert found == [0, 1, 0]


def test_what_a_tool_with_side_effects_writes_is_no_edit(reused, tmp_path):
    assert [reused(load_tools(f"reminders:{tmp_path}/list.db")) for _ in range(2)] == [0, 1]


def test_files_named_by_the_user(reused, tmp_path):
    found = []
    for text in ("58", "58", "59"):
        (tmp_path / "hidden").write_text(text)
        found.append(reused([], lambda _: "Final Answer: 0", depends_on=[tmp_path / "hidden"]))
    assert found == [0, 1, 0]


def test_constants_that_a_model_function_closes_over(reused):
    def saying(answer):
        return lambda prompt: f"Final Answer: {answer}"

    assert [reused([], saying(answer)) for answer in "001"] == [0, 1, 0]
