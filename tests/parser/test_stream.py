import pytest
from completions import joined, meaning

from react_engine import StreamParser, parse
from react_engine.parser import MAX_LENGTH, Piece

INPUT = "Action: search\nAction Input: "


@pytest.mark.parametrize(
    "step",
    [
        INPUT + '{"a": "}"}',
        INPUT + "[1, 2]\n",
        INPUT + "x\nObservation:",
        INPUT + "x\n**Final Answer:** ",
        INPUT + "x<|im_end|>",
        INPUT + '```json\n{"a": 1}\n```',
        INPUT + "```sql\nSELECT 1\n```\n",
        "Action: search\nObservation:",
        "Action: search[a [b]]\n",
        'Action: search["a"]',
        'Action: search("a")',
        "Action: search(a=1)",
        "Action: Finish[4]\n",
        'Action:\n```json\n{"action": "search", "action_input": "x"}',
        '{"action": "Final Answer", "action_input": "4"}',
        '<tool_call>{"name": "search", "arguments": {}}',
        '[TOOL_CALLS] [{"name": "search", "arguments": {}}',
        "行动：search\n行动输入：x\n观察：",
        "Final Answer: 4\nQuestion: and now?\nThought:",
        "Action: unknown\n",
        "Final Answer: 4\n\nTools you can use:\n- search: Finds.\n\nQuestion: and now?\nThought:",
        "<tool_call>\n<function=search>\n<parameter=q>\nx\n</parameter>\n</function>",
        '[TOOL_CALLS]search[ARGS]{"q": "x"}',
        "Answer: 4<|return|>",
    ],
)
def test_feed_returns_at_the_character_that_completes_the_step(step):
    stream = StreamParser(["search"])
    *waiting, last = map(stream.feed, step)
    assert not any(waiting)
    assert meaning(last) == meaning(parse(step, ["search"]))
    assert stream.feed(" and more") == last
    assert stream.close() == parse(step + " and more", ["search"])


def test_strict_waits_because_more_text_would_need_a_repair():
    stream = StreamParser(strict=True)
    assert stream.feed("Action: search[x]\n") is None
    assert stream.feed("more text").code == "needs_repair"


def test_a_lone_closing_tag_takes_a_result_back():
    stream = StreamParser()
    assert stream.feed("Action: search[x]\n").input == "x"
    assert stream.feed("\n</think>\n") is None
    assert stream.feed("Action: search[y]\n").input == "y"


@pytest.mark.parametrize(
    ("opening", "ending"),
    [
        ("Thought: I know it.\nFinal Answer: ", "\nObserv"),
        ("```\n**Thought:** I know it. **Final Answer:** ", "\n```"),
        ("<think>Answer: no</think>思考：I know it.\n[完成] ", "<|im_end|>"),
        ("I know it.\nAction: Finish[", "]"),
        ("I know it.\nAction: Final Answer\nAction Input: ", "\nObservation: x"),
        ('I know it.\n```json\n{"action": "Final Answer", "action_input": "', '"}\n```'),
        ("I know it.\nAnswer: ", "\nQuestion: more?\nThought: yes"),
    ],
)
def test_thought_and_answer_arrive_apart_and_without_their_labels(opening, ending):
    stream, pieces = StreamParser(), []

    def feed(text):
        for char in text:
            stream.feed(char)
            pieces.extend(stream.take())
        return joined(pieces)

    assert feed(opening + "Four eg") == ("I know it.", "Four eg")
    assert feed("gs" + ending) == ("I know it.", "Four eggs")
    stream.close()
    assert stream.take() == []
    assert Piece("discard") not in pieces


@pytest.mark.parametrize(("more", "thought"), [("\nAction: search[x]", "hm"), ("</think>", "")])
def test_pieces_that_turn_out_otherwise_are_discarded(more, thought):
    stream = StreamParser()
    stream.feed("Thought: hm\nFinal Answer: 4")
    assert stream.take() == [Piece("thought", "hm"), Piece("answer", "4")]
    stream.feed(more)
    pieces = stream.take()
    assert pieces[0] == Piece("discard")
    assert joined(pieces) == (thought, "")


def test_a_stream_past_the_size_limit_ends_at_once():
    stream = StreamParser()
    assert stream.feed("x" * MAX_LENGTH) is None
    assert stream.feed("x").code == stream.close().code == "too_long"


def test_a_closed_stream_keeps_its_result_and_takes_no_more():
    stream = StreamParser()
    stream.feed("Answer: 4")
    assert stream.close() == stream.close() == parse("Answer: 4")
    with pytest.raises(ValueError, match="closed"):
        stream.feed("2")
