"""The benchmark's sample and scoring, since a published figure rests on them."""

import json
import runpy
from pathlib import Path

import pytest

bfcl = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "agents" / "_bfcl.py"))
ONE = [{"name": "f", "arguments": {"n": [1], "unit": ["m", ""], "rows": [[{"key": ["a", "b"]}], ""]}}]
TWO = [{"name": "f", "arguments": {"n": [1, 2]}}, {"name": "f", "arguments": {"n": [1]}}]


def call(arguments, name="f"):
    return {"name": name, "arguments": json.dumps(arguments)}


@pytest.mark.parametrize(
    ("answers", "calls", "verdict"),
    [
        (ONE, [call({"n": 1})], "right"),
        (ONE, [call({"n": 1.0, "unit": "m", "rows": [{"key": "b"}]})], "right"),
        (ONE, [call({"n": True})], "wrong"),
        (ONE, [call({"unit": "m"})], "wrong"),
        (ONE, [call({"n": 1, "more": 2})], "wrong"),
        (ONE, [call({"n": 1, "rows": [{"key": "c"}]})], "wrong"),
        (ONE, [call({"n": 1}, "g")], "wrong"),
        (ONE, [{"name": "f", "arguments": '{"n": 1'}], "wrong"),
        (ONE, [call({"n": 1})] * 2, "wrong"),
        (ONE, [], "declined"),
        (TWO, [call({"n": 1}), call({"n": 2})], "right"),
        (TWO, [call({"n": 2})] * 2, "wrong"),
        (TWO, [call({"n": 1})], "wrong"),
        ([], [], "right"),
        ([], [call({})], "wrong"),
    ],
)
def test_verdicts(answers, calls, verdict):
    assert bfcl["verdict"]({"answers": answers}, {"status": "answered", "calls": calls}) == verdict


def test_an_error_is_not_right_where_no_tool_fits():
    assert bfcl["verdict"]({"answers": []}, {"status": "HTTP 502", "calls": []}) == "declined"


def test_halves_go_by_position_within_the_category(tmp_path):
    (tmp_path / "bfcl.jsonl").write_text("\n".join(json.dumps({"id": n, "category": "ab"[n % 2]}) for n in range(20)))
    assert [task["id"] for task in bfcl["sample"](tmp_path, "a", "even", 3)] == [0, 4, 8]
    assert [task["id"] for task in bfcl["sample"](tmp_path, "a", "odd", 3)] == [2, 6, 10]
