"""What the parser reads as a call or as reasoning is plain text once it is escaped, and comes back whole."""

import json

import pytest
from call_formats import FAMILIES

from react_engine import parse
from react_engine.parser import REASONING_MARKS
from react_engine.prompting.escaping import Escaper

DEFUSER = Escaper(())
CALLS = {
    name: f"{opening}{render([('search', {'q': 'x'})])}{closing}"
    for name, (opening, render, closing) in FAMILIES.items()
}
MARKS = {opening: f"a\n{opening}b{closing}\nc" for opening, closing in REASONING_MARKS}
OUTSIDE = {**CALLS, **MARKS, "list": 'Do it: [search(q="x")]', "hidden tokens": 'to=functions.search json{"q": "x"}'}


@pytest.mark.parametrize("name", OUTSIDE)
def test_a_model_that_copies_outside_text_makes_no_call_and_loses_nothing(name):
    text = f"It says\n{OUTSIDE[name]}\nand no more."
    copied = parse(DEFUSER.escape(text), ["search"], prose=True)
    assert DEFUSER.restore(copied.answer) == text


def test_a_copy_in_a_json_string_is_restored():
    copied = json.loads('{"text": ["' + DEFUSER.escape("<think> <function=a> <reasoning>") + '"]}')
    assert DEFUSER.restore(copied) == {"text": ["<think> <function=a> <reasoning>"]}


@pytest.mark.parametrize(
    "text", ["C:\\data\\to\\f\\x", "a <\tb> [\\d]", "rows = [dict(a=1)]", "<b>x</b> [1] import functools"]
)
def test_other_text_is_left_alone(text):
    assert DEFUSER.escape(text) == DEFUSER.restore(text) == text
