"""One reading for each rule of docs/parser.md. A pair is an action, a string an answer, and `error` a code."""

import json
from pathlib import Path

import pytest
from completions import check_properties, meaning

from react_engine import Action, Finish, parse

TOOLS = ["search", "calculator", "current_time", "Search (web)", "天气查询"]
INPUT = "Action: search\nAction Input: "
CASES = [json.loads(line) for line in Path(__file__).with_name("parser_reports.jsonl").read_bytes().splitlines()]


def error(code):
    return {"error": code}


def reading(text, tools=TOOLS, **options):
    check_properties(list(text), tools=tools, **options)
    result = parse(text, tools, **options)
    if isinstance(result, Action):
        return result.tool, result.input
    return result.answer if isinstance(result, Finish) else error(result.code)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['id']}-{case['kind']}")
def test_reported_failures(case):
    check_properties(list(case["text"]), tools=case["tools"])
    assert meaning(parse(case["text"], case["tools"])) in [case["expect"], *case.get("also", [])]


@pytest.mark.parametrize(
    "text",
    [
        *['6" nail', "'90s music", "rock 'n' roll", "sad :(", "[0, 1)", "-5", "None", "<b>x</b> <s>y</s>"],
        *["[1] + [2]", "[1, 2]*3", "[1, 2].sort()", "[x for x in y]", '["a" for x in y]', "[Live] album"],
        'print("""\nFinal Answer: x\n""")',
        'what does "</think>" mean',
        "the Observation: deck",
        "name: a\n  action: b\nquestion: c",
        "x = 1\n# Answer: 4\nprint(x)",
        "Notes\n## Observation\nnone",
        "Use\n```\nAction: x\n```\nplease",
        "SELECT *\nFROM t\n\nWHERE a = 'x'",
    ],
)
def test_an_input_that_is_kept_as_it_is(text):
    assert reading(INPUT + text) == ("search", text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('"a\nObservation: b"', "a\nObservation: b"),
        ("'a\nObservation: b'", "a\nObservation: b"),
        ('"say \\"hi\\""', 'say "hi"'),
        ('"C:\\new\\table"', "C:\\new\\table"),
        ('"{\\"a\\": 1}"', '{"a": 1}'),
        ("`x`", "x"),
        ('""', None),
        ("Paris. Observation: sunny", "Paris."),
        ("x\n- Observation: y", "x"),
        ("x\n---\nObservation: y", "x"),
        ("x\n```\nObservation: y", "x"),
        ("x<|im_end|>\n<|im_start|>user\nhi", "x"),
        ('```python\nprint("```")\n# </think>\n```', 'print("```")\n# </think>'),
        ("```md\n```sh\nls\n```\n```", "```sh\nls\n```"),
        ('```json {"a": 1}```', {"a": 1}),
        ("[1, 2]\n- a note", [1, 2]),
        ('{{"a": {{"b": (1, 2)}} /* c */}}', {"a": {"b": [1, 2]}}),
        ('{"a": "\\ud83d\\ude00", "b": "x\\qy\\n"}', {"a": "😀", "b": "x\\qy\\n"}),
        ("{“a”：1，“b”：2}", {"a": 1, "b": 2}),
    ],
)
def test_an_input_that_is_unwrapped(text, value):
    assert reading(INPUT + text) == ("search", value)


@pytest.mark.parametrize(
    "text",
    [
        '"abc',
        "'abc",
        'print("a',
        "(3 + 4",
        "[1, 2",
        "WHERE a = 'x",
        '```json\n{"a": 1}',
        "x\nAction",
        '{"a": 1\nObservation: {}',
    ],
)
def test_an_input_that_was_cut_off(text):
    assert reading(INPUT + text) == error("cut_off")


@pytest.mark.parametrize(
    "text",
    [
        *["{...}", '{"id": latest_id}', '["a", b]', '{"a": "x"y"}', '{"a": 1, "a": 2}', '{"a": 7 // 2\n}'],
        *['{"a": 007}', '{"a": 1,000}', '{"a": [1 -2]}', '{"a": NaN}', '{"a": 1e999}'],
        pytest.param('{"a": ' + "9" * 5000 + "}", id="huge"),
    ],
)
def test_no_repair_guesses_a_value(text):
    assert reading(INPUT + text) == error("invalid_input")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Action: Search (web)\nAction Input: x", ("Search (web)", "x")),
        ("Action: calculator (the exact one)\nAction Input: x", ("calculator", "x")),
        ("Action: search()\nAction Input: x", ("search", "x")),
        ("Action: search\n\nThought: wait\nAction Input: x", ("search", "x")),
        ('Action: search\n{"q": 1}', ("search", {"q": 1})),
        ("Action: I will use the current_time tool", ("current_time", None)),
        ("Action: Use search to find what is not known\nAction Input: x", ("search", "x")),
        ("行动：使用天气查询工具\n行动输入：x", ("天气查询", "x")),
        ("```\nAction: current_time\n```", ("current_time", None)),
        ('Action: `search("a)b")`', ("search", "a)b")),
        ('Action: search["a ] b"]', ("search", "a ] b")),
        ("Action: calculator(2 + 3)", ("calculator", "2 + 3")),
        ("Action: calculator(1, 2)", ("calculator", [1, 2])),
        ('{"action": "calculator", "action_input": 4.50}', ("calculator", "4.50")),
        ('{"function": {"name": "search", "arguments": "{\\"q\\": 1}"}}', ("search", {"q": 1})),
        ("Action: search\nweather", error("ambiguous")),
        ("Action: current_time (no input needed)", error("ambiguous")),
        ("Action: search the weather in Paris", error("unknown_tool")),
        ("Action: Google Search\nAction Input: x", error("unknown_tool")),
        ("Action: I could use search, but I won't\nAction Input: x", error("unknown_tool")),
        ("Action: click[search]", error("unknown_tool")),
        ("Action: search(q=x)", error("invalid_input")),
        ('Action: search("a", limit=1)', error("invalid_input")),
        ('{"action": "search", "query": "x"}', ("search", {"query": "x"})),
        ("Action: None\n" + INPUT + "x", error("missing_tool")),
        ("Action Input: x", error("missing_tool")),
        ("Input: x", error("missing_tool")),
        ("Action: search\nAction", error("cut_off")),
        ("Action: search\n**Action Inp", error("cut_off")),
        ('Thought: so\n{"act', error("cut_off")),
        ("Action: [insert the tool here]", error("format_echo")),
    ],
)
def test_actions(text, expected):
    assert reading(text) == expected


@pytest.mark.parametrize(
    "answer",
    [
        "a\nAction: call the vendor\nb",
        "a\nQuestion: b?\nAnswer: c",
        "a\nObservation: b",
        'He said "\n' + INPUT + 'x\n" and left.',
        '{"action": "search", "action_input": "x"}',
        "use the <think> tag",
        "wrap it in <think>x</think> tags",
        "`</think>` ends it",
        "```\nx\n```",
    ],
)
def test_an_answer_that_is_kept_as_it_is(answer):
    assert reading("Final Answer: " + answer) == answer


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Final Answer: 42**", "42"),
        ("### Final Answer\n42", "42"),
        ("Action: Final Answer: 42", "42"),
        ('Action: Final Answer\nAction Input: {"answer": 42}', "42"),
        ("Action: None (I know it)\nFinal Answer: 42", "42"),
        ("Action: No need for a tool.\nFinal Answer: 42", "42"),
        ("Final Answer: 42\nObservation:", "42"),
        ("Final Answer: 42\nQuestion: b?\n" + INPUT + "x", "42"),
        ("```\nFinal Answer: 42\n```\nBye", "42"),
        ('I sent: {"action": "nope", "action_input": "x"} and lost.\nFinal Answer: 42', "42"),
        ('Thought: "Done. Final Answer: 5" is wrong.\nFinal Answer: 42', "42"),
        ("Thought: see\n```python\nanswer: int = 3\n```\nFinal Answer: 42", "42"),
        (INPUT + '{"a": 1}\n</think>\nFinal Answer: 42', "42"),
        ("```\nFinal Answer: run this\n```\nls\n```\n```", "run this\n```\nls\n```"),
        ('{"action": "Final Answer", "action_input": {"a":1}}', '{"a":1}'),
        ("Final Answer: a\nAction: search[x]", error("ambiguous")),
        ("Final Answer: a\nTool: search\nInput: x", error("ambiguous")),
        ('Final Answer: a\n<tool_call>{"name": "search"}</tool_call>', error("ambiguous")),
        ("Final Answer: a\n<think>but", error("cut_off")),
        ("Action: Finish[]", error("empty_answer")),
        ("Final Answer: the final answer to the original input question", error("format_echo")),
        ("Thought: I am done. Answer: me this", error("no_label")),
        ("<think>all of it</think>\n", error("empty")),
    ],
)
def test_answers(text, expected):
    assert reading(text) == expected


@pytest.mark.parametrize(
    ("prefix", "repeat", "text", "expected"),
    [
        ("Thought:", "Thought:", " hm\nAction: search[x]", ("search", "x")),
        ("Thought:", "**Thought:**", " Action: search[x]", ("search", "x")),
        ("思考：", "思考：", "好\n最终答案：4", "4"),
        ("Final Answer:", "final answer:", " 4", "4"),
        ("Final Answer:", "Thought: I know it.\nFinal Answer:", " 4", "4"),
        ("Action:", "Thought: hm\nAction:", " search[x]", ("search", "x")),
        ("Thought: hm\nAction:", "Action:", " search\nAction Input: x", ("search", "x")),
        ("Action: Finish[", "Finish[", "4]", "4"),
        ("Action: Finish[", "Action: Finish[", "4]", "4"),
        ("Action: search\nAction Input:", "Action Input:", " x", ("search", "x")),
        ("Action: search\nAction Input:", "Action: search\nAction Input:", " x", ("search", "x")),
        ("<tool_call>", "<tool_call>", '{"name": "search", "arguments": {}}', ("search", {})),
        ('{"action": "Final Answer", "action_input":', '{"action": "Final Answer", "action_input":', ' "4"}', "4"),
    ],
)
def test_a_prefix_whether_or_not_the_model_repeats_it(prefix, repeat, text, expected):
    assert reading(text, prefix=prefix) == reading(f" {repeat}{text}", prefix=prefix) == expected


@pytest.mark.parametrize(
    ("text", "is_whole"),
    [
        *[(text, False) for text in (INPUT, INPUT + "x", "Action: search", "Action: search\n", "Answer: 4", "Well")],
        *[(INPUT + end, True) for end in ("{}", "[1]", '"x"', "```\nx\n```", "x\nObservation: y", "x</s>")],
        *[(text, True) for text in ("Action: Finish[4]", "Action: search('x')", "```\nAnswer: 4\n```")],
    ],
)
def test_a_truncated_step_needs_an_end_mark_of_its_own(text, is_whole):
    assert reading(text, truncated=True) == (reading(text) if is_whole else error("cut_off"))


def test_in_reasoning_nothing_counts_before_the_closing_tag():
    assert reading("Action: search[x]", in_reasoning=True) == error("cut_off")
    assert reading("Action: search[x]</think>Action: search[y]\n</think>", in_reasoning=True) == ("search", "y")


def test_any_name_is_accepted_without_a_list():
    assert reading("Action: **Language Model**\nAction Input: x", None) == ("Language Model", "x")
    assert reading("Action: I will use the search tool\nAction Input: x", None) == ("search", "x")
    assert reading("Action: I will think it over\nAction Input: x", None) == error("unknown_tool")


def test_a_name_that_fits_two_tools_is_refused():
    assert reading("Action: SEARCH[x]", ["search", "Search"]) == error("ambiguous")
