import itertools
import json
import re
from random import Random

import pytest
from completions import TOOLS, check_properties, jumble, meaning, some_options, some_split
from hypothesis import given, settings
from hypothesis import strategies as st

from react_engine import StreamParser, parse

ACTIONS = {
    "classic": lambda value: f"Action: get_weather\nAction Input: {written(value)}",
    "bracket": lambda value: f"Action: get_weather[{written(value)}]",
    "call": lambda value: f"Action: get_weather({dumps(value)})",
    "blob": lambda value: dumps({"action": "get_weather", "action_input": value}),
    "fenced blob": lambda value: f"Action:\n```json\n{ACTIONS['blob'](value)}\n```",
    "tool": lambda value: f"Tool: get_weather\nInput: {written(value)}",
    "chinese": lambda value: f"行动：get_weather\n行动输入：{written(value)}",
    "tagged": lambda value: f"<tool_call>{dumps({'name': 'get_weather', 'arguments': value})}</tool_call>",
    "listed": lambda value: f"[TOOL_CALLS] [{dumps({'name': 'get_weather', 'arguments': value})}]",
}
ANSWERS = {
    "classic": "Final Answer: {}".format,
    "short": "Answer: {}".format,
    "conversational": "AI: {}".format,
    "bracket": "Action: Finish[{}]".format,
    "blob": lambda text: f"Action:\n```json\n{dumps({'action': 'Final Answer', 'action_input': text})}\n```",
    "tool": "[完成] {}".format,
    "chinese": "最终答案：{}".format,
    "chinese action": "行动：完成\n行动输入：{}".format,
}
TEXTS = ["Oslo", "it's 6\" deep", "a [b] (c)", "19 * 23", "昆明 天气", "the Action: plan", "D:\\new"]
OBJECTS = [{}, {"city": "Oslo", "days": 2}, {"a": [1.5, None, True], "b": {"c": "} ] </think>\nObservation: x"}}]
THOUGHTS = ["", "I'd look.\n", "Thought: I'd look.\n", "思考：I'd look.\n"]


def dumps(value):
    return json.dumps(value, ensure_ascii=False)


def written(value):
    return value if isinstance(value, str) else dumps(value)


def labels(change):
    label = r"(?m)^(Thought|Action Input|Action|Final Answer|Answer|AI|Tool|Input|思考|行动输入|行动|最终答案)[:：]"
    return lambda text: re.sub(label, lambda found: change(found[1]), text)


LABEL_DAMAGE = [
    *map(labels, ["**{}:** ".format, "**{}**:".format, "### {}:".format, "- {}:".format, "1. {}:".format]),
    *map(labels, ["{} 2:".format, "  {} :".format, "{}：".format, "\n{}:\n".format]),
    labels(lambda word: word.lower() + ":"),
    labels(lambda word: word.upper().replace(" ", "_") + ":"),
]
NAME_DAMAGE = [
    lambda text, name=name: text.replace("get_weather", name)
    for name in (
        "Get Weather",
        "get-weather",
        "`get_weather`",
        "**get_weather**",
        "functions.get_weather",
        "get\\_weather",
    )
]
OTHER_DAMAGE = [
    lambda text: text.replace("\n", "\r\n"),
    "\n\n{}  \n".format,
    "```\n{}\n```".format,
    "```text\n{}".format,
    "{}\n```".format,
    "{}\nObserv".format,
    "{}<|im_end|>".format,
    "{}\n</s>".format,
    "{}\n\nQuestion: And then?\nThought: More.\nAction: search[x]".format,
    "<think>\nAction: search[x]\n</think>\n{}".format,
    "Final Answer: no\n</think>\n\n{}".format,
]
INVENTED = ["{}\nObservation: 4\nFinal Answer: 4".format, "{}\nAction: search\nAction Input: x".format]
STEPS = [
    *[
        (render(value), {"type": "action", "tool": "get_weather", "input": value})
        for render, value in itertools.product(ACTIONS.values(), TEXTS + OBJECTS)
    ],
    *[(render(text), {"type": "final", "answer": text}) for render, text in itertools.product(ANSWERS.values(), TEXTS)],
]


@pytest.mark.parametrize("thought", THOUGHTS)
@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_clean_step_in_any_dialect_needs_no_repair(thought, ending):
    for step, expected in STEPS:
        result = parse(thought + step + ending, TOOLS, strict=True)
        assert (meaning(result), result.thought) == (expected, thought and "I'd look."), step


@pytest.mark.parametrize("seed", range(4))
def test_harmless_damage_changes_nothing(seed):
    random = Random(seed)
    for step, expected in STEPS:
        text = random.choice(THOUGHTS) + step
        is_action = expected["type"] == "action"
        for damage in (LABEL_DAMAGE, NAME_DAMAGE, OTHER_DAMAGE + INVENTED * is_action):
            text = random.choice(damage)(text) if random.random() < 0.7 else text
        if re.search("(?:-|1.) AI:", text):  # After prose, that is an item of a list.
            continue
        assert meaning(parse(text, TOOLS)) == expected, text
        check_properties(some_split(random, text), tools=TOOLS)
        if is_action:
            assert meaning(StreamParser(TOOLS).feed(text.removesuffix("\nObserv") + "\nObservation:")) == expected, text


@pytest.mark.parametrize("seed", range(4))
def test_any_jumble_of_marks_split_in_any_way(seed):
    random = Random(seed)
    for _ in range(200):
        check_properties(some_split(random, jumble(random)), random.random() < 0.2, **some_options(random))


def test_the_shortcut_for_clean_steps_agrees_with_the_stream():
    random = Random(0)
    words = ["a", "Action", "Observ", "Final Answer", " ", " ", " ", ". ", "'", '"', ' "b c"', *"()]}*_-1。”’\xa0\x85"]

    def prose():
        return "".join(random.choices(words, k=random.randint(1, 5)))

    for _ in range(1500):
        tool = random.choice(["search", "search", "Search", "Finish", "None", "Action", "a_b_"])
        value = random.choice([prose(), '{"a": 1}', '{"a": 1} {}', '{"a": 1, "a": 2}', '{"a": NaN}', '{"a": "\\_"}'])
        step = random.choice([f"Action: {tool}\nAction Input: {value}", f"Final Answer: {prose()}"])
        text = random.choice(["", " ", f" {prose()}\n", f"Thought: {prose()}\n\n"]) + step + random.choice(["", "\n"])
        check_properties([text], tools=random.choice([TOOLS, None]), prefix=random.choice(["", "Thought:"]))


SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=80)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@SEEDED
@given(st.sampled_from(["", "Action: ", "Action: a\nAction Input: ", "Answer: "]), st.lists(st.text(st.characters())))
def test_any_text(opening, chunks):
    check_properties([opening, *chunks])


@SEEDED
@given(st.sampled_from(list(ACTIONS)), st.dictionaries(st.text(), VALUES, max_size=3))
def test_any_object_reads_back(dialect, value):
    assert parse(ACTIONS[dialect](value), strict=True).input == value


@SEEDED
@given(st.text(min_size=1).filter(lambda text: text[1:2] != ":"))
def test_any_string_reads_back_from_json_quotes(text):
    assert parse(f"Action: a\nAction Input: {dumps(text)}", strict=True).input == text
