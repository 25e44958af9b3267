"""The benchmark's sample and scoring, since a published figure rests on them."""

import json
import runpy
from pathlib import Path

import pytest

bfcl = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "bfcl.py"))
ANSWERS = [{"name": "f", "arguments": {"n": [1], "unit": ["m", ""], "rows": [[{"key": ["a", "b"]}], ""]}}]


def call(arguments, name="f"):
    return {"name": name, "arguments": json.dumps(arguments)}


@pytest.mark.parametrize(
    ("calls", "verdict"),
    [
        ([call({"n": 1})], "right"),
        ([call({"n": 1.0, "unit": "m", "rows": [{"key": "b"}]})], "right"),
        ([call({"n": True})], "wrong arguments"),
        ([call({"unit": "m"})], "wrong arguments"),
        ([call({"n": 1, "more": 2})], "wrong arguments"),
        ([call({"n": 1, "rows": [{"key": "c"}]})], "wrong arguments"),
        ([call({"n": 1}, "g")], "wrong function"),
        ([call({"n": 1})] * 2, "several calls"),
        ([], "no call"),
    ],
)
def test_scoring(calls, verdict):
    assert bfcl["judge"](calls, ANSWERS) == verdict


def test_the_sample_is_fixed_and_even(tmp_path):
    path = tmp_path / "tasks.jsonl"
    path.write_text("\n".join(json.dumps({"id": n, "category": "ab"[n // 100]}) for n in range(200)))
    sample = bfcl["draw_sample"](path, 100)
    assert sum(task["category"] == "a" for task in sample) == 50
    assert bfcl["draw_sample"](path, 10) == sample[:10]
