import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from react_engine import parse
from react_engine.cli import main


def run(given, *options):
    result = CliRunner().invoke(main, ["parse", *options], input=given)
    return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def test_prints_the_result_as_json():
    text = "行动：Search\n行动输入：赵州桥"
    assert run(text, "--tools", "search, calculator") == (0, [parse(text, ["search"]).to_dict()], "")


def test_a_number_is_printed_with_its_digits():
    assert '"input": {"v": 3.10}' in CliRunner().invoke(main, ["parse"], input="Action: a(v=3.10)").stdout


def test_reads_a_file_with_a_byte_order_mark(tmp_path):
    (tmp_path / "reply.txt").write_text("Final Answer: 4\r\n", "utf-8-sig")
    assert run(None, str(tmp_path / "reply.txt"), "--strict")[1][0]["answer"] == "4"


@pytest.mark.parametrize(
    ("text", "options", "code"),
    [
        ("Action: search[x]", ["--tools", ""], "unknown_tool"),
        (" 4", ["--prefix", "Final Answer:", "--truncated"], "cut_off"),
        ("Final Answer: 4", ["--in-reasoning"], "cut_off"),
        ("final answer: 4", ["--strict"], "needs_repair"),
        pytest.param("é" * 5_000_000, [], "too_long", id="long"),
    ],
)
def test_a_format_error_is_printed_and_exits_with_1(text, options, code):
    status, [result], _ = run(text, *options)
    assert (status, result["code"]) == (1, code)


def test_bad_input_exits_with_2():
    assert run(None, "no-such-file")[0] == 2
    status, results, errors = run(b"Final Answer: \xff")
    assert (status, results) == (2, [])
    assert "not UTF-8" in errors


def test_jsonl_gives_a_result_for_each_line():
    lines = [
        "Action: a[\ud800]",
        {"id": 7, "text": "Action: b[x]", "tools": ["b"], "note": 1},
        {"text": "Action: b[x]"},
    ]
    status, results, _ = run("\ufeff" + "\n\n".join(map(json.dumps, lines)), "--jsonl", "--tools", "a")
    assert status == 0
    assert [results[0]["input"], results[1]["id"], results[2]["code"]] == ["\ud800", 7, "unknown_tool"]


@pytest.mark.parametrize("line", ["prose", "3", "{}", '{"text": "x", "tools": "a"}', '{"text": "x", "tools": [1]}'])
def test_a_bad_line_is_named_and_loses_no_other(line):
    status, results, errors = run(f'{line}\n"Answer: 4"', "--jsonl")
    assert (status, [result["type"] for result in results]) == (2, ["bad_request", "final"])
    assert "Line 1" in errors


def test_jsonl_answers_each_line_before_the_next_is_sent():
    command = [sys.executable, "-m", "react_engine", "parse", "--jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print('"Answer: 4"', file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["answer"] == "4"


def test_several_calls_and_prose():
    assert [call["input"] for call in run("[a(n=1), a(n=2)]", "--several")[1][0]["calls"]] == [{"n": 1}, {"n": 2}]
    assert run("Quiz\nAnswer: B", "--prose")[1][0]["answer"] == "Quiz\nAnswer: B"
