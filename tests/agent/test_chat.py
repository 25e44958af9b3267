import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from fake_server import FakeServer
from scripted import act

from react_engine import Agent, ModelError, tool
from react_engine.agent import Acting, End, Observed, Text, Usage

SEND = " I must send it.\nAction: send\nAction Input: a letter"


def answer(text):
    return f" I know.\nFinal Answer: {text}"


class Script:
    """Gives its replies in order, and then "ok"."""

    def __init__(self, *replies):
        self.replies, self.prompts = list(replies), []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        reply = self.replies.pop(0) if self.replies else answer("ok")
        if isinstance(reply, BaseException):
            raise reply
        return reply


def sender(sent, error=None):
    @tool(side_effects=True, timeout=None)
    def send(text: str) -> str:
        """Send a message."""
        sent.append(text)
        if error:
            raise error
        return "receipt QX"

    return send


def questions(chat):
    return [turn.question for turn in chat.turns]


def test_a_follow_up_sees_earlier_turns_and_their_steps():
    model = Script(SEND, answer("It went."))
    chat = Agent(model, [sender([])]).chat()
    first, second = chat.send("Write to Ada."), chat.send("Did it arrive?")
    places = [model.prompts[-1].index(text) for text in ("Write to Ada.", "receipt QX", "It went.", "Did it arrive?")]
    assert places == sorted(places)
    assert second.steps == ()
    assert chat.usage == first.usage + second.usage


def test_answers_stream_and_the_turn_is_kept_by_the_time_of_its_end():
    chat = Agent(Script([" Hm.\nFinal Answer: one", " two", " three", " four"])).chat()
    pieces = []
    for event in chat.stream("Count."):
        if isinstance(event, Text) and event.kind == "answer":
            pieces.append(event.text)
        if isinstance(event, End):
            assert chat.turns[0].answer == "one two three four"
    assert len(pieces) > 1
    assert "".join(pieces).strip() == "one two three four"


def test_chats_of_one_agent_are_apart_and_reset_forgets():
    model = Script()
    agent = Agent(model)
    chat = agent.chat()
    chat.send("The word is plover.")
    agent.chat().send("Which word?")
    chat.reset()
    assert (chat.turns, chat.usage) == ((), Usage())
    chat.send("Which word?")
    assert ["plover" in prompt for prompt in model.prompts] == [True, False, False]


@pytest.mark.parametrize(("error", "raised"), [(OSError("down"), ModelError), (KeyboardInterrupt(), KeyboardInterrupt)])
def test_a_failed_turn_is_kept_only_if_a_tool_ran(error, raised):
    model, sent = Script(error, SEND, error), []
    chat = Agent(model, [sender(sent)]).chat()
    for text in ("Never heard.", "Write to Ada."):
        with pytest.raises(raised):
            chat.send(text)
    assert chat.usage.calls == 1
    assert chat.send("Go on.").success
    assert "receipt QX" in model.prompts[-1]
    assert "Never heard." not in model.prompts[-1]
    assert [turn.answer for turn in chat.turns] == [None, "ok"]
    assert sent == ["a letter"]


def test_the_model_learns_that_an_interrupted_call_may_have_run():
    model = Script(SEND)
    chat = Agent(model, [sender([], KeyboardInterrupt())]).chat()
    with pytest.raises(KeyboardInterrupt):
        chat.send("Write to Ada.")
    chat.send("Well?")
    (step,) = chat.turns[0].steps
    assert not step.ok
    assert step.observation in model.prompts[-1]


@pytest.mark.parametrize(("last_seen", "kept"), [(Text, []), (Acting, []), (Observed, ["Write to Ada."])])
def test_a_new_turn_closes_an_abandoned_one(last_seen, kept):
    sent = []
    chat = Agent(Script(SEND), [sender(sent)]).chat()
    events = chat.stream("Write to Ada.")
    next(event for event in events if isinstance(event, last_seen))
    assert chat.send("Next.").success
    assert list(events) == []
    assert questions(chat) == [*kept, "Next."]
    assert len(sent) == len(kept)
    assert chat.usage.calls == 2


def test_a_turn_without_an_answer_counts_but_is_not_shown_again():
    chat = Agent(Script(""), max_corrections=0, max_question_chars=20).chat()
    assert chat.send("Hello?").status == "format_error"
    assert chat.send("x" * 21).status == "question_too_long"
    assert (chat.turns, chat.usage.calls) == ((), 1)
    assert chat.send("Hello?").success


def test_a_fallback_takes_over_when_the_first_model_cannot_even_be_asked_its_size():
    with FakeServer(faults=lambda seen: "500") as server:
        assert Agent(server.model(), fallbacks=[Script()]).chat().send("Hello").answer == "ok"


def test_threads_take_turns():
    chat = Agent(Script()).chat()
    with ThreadPoolExecutor(4) as pool:
        assert all(result.success for result in pool.map(chat.send, "abcdefgh"))
    assert sorted(questions(chat)) == list("abcdefgh")


def test_bad_arguments_are_refused():
    agent = Agent(Script())
    with pytest.raises(ValueError, match="window"):
        agent.chat(window=0)
    with pytest.raises(ValueError, match="needs long_term"):
        agent.chat(user="ada")
    with pytest.raises(ValueError, match="empty"):
        agent.chat().stream(" \n")


@pytest.mark.parametrize("automatic", [True, False])
def test_a_resumed_chat_sends_the_prompt_that_the_first_would_have(tmp_path, automatic):
    path, model = tmp_path / "chat.jsonl", Script(SEND)
    agent = Agent(model, [sender([])])
    chat = agent.chat(path if automatic else None)
    chat.send("写信\n\u2028to Ada \udc80")
    chat.send("Thanks.")
    if not automatic:
        chat.save(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [path]
    resumed = agent.chat(path)
    assert (resumed.id, resumed.usage) == (chat.id, chat.usage)
    resumed.send("And now?")
    path.unlink()
    chat.send("And now?")
    assert model.prompts[-1] == model.prompts[-2]


def test_reset_erases_nothing_from_the_file_and_leaves_a_copy_alone(tmp_path):
    agent = Agent(Script())
    chat = agent.chat(tmp_path / "live")
    chat.send("Before.")
    chat.save(tmp_path / "copy")
    chat.reset()
    chat.send("After.")
    chat.save(tmp_path / "live")
    assert questions(agent.chat(tmp_path / "live")) == ["After."]
    assert questions(agent.chat(tmp_path / "copy")) == ["Before."]
    assert "Before." in (tmp_path / "live").read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"my notes\n", "other than a conversation"),
        (b'{"version": 1, "turns": []}', "other than a conversation"),
        (b"\xff\x00\x01", "other than a conversation"),
        (b'{"format": "react-engine conversation", "version": 2}\n', "newer react-engine"),
    ],
)
def test_another_file_is_never_overwritten(tmp_path, content, message):
    path, agent = tmp_path / "precious", Agent(Script())
    path.write_bytes(content)
    for use in (agent.chat, agent.chat().save):
        with pytest.raises(ValueError, match=message):
            use(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data + b'{"turns": [{"question": "\xe5\x86',
        lambda data: data.rstrip(),
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"),
    ],
    ids=["killed while writing", "no last newline", "saved on Windows"],
)
def test_a_file_resumes_after_a_crash_or_an_editor(tmp_path, edit):
    path, agent = tmp_path / "chat", Agent(Script())
    agent.chat(path).send("One.")
    path.write_bytes(edit(path.read_bytes()))
    agent.chat(path).send("Two.")
    assert questions(agent.chat(path)) == ["One.", "Two."]


@pytest.mark.parametrize("record", [[], {"turns": [{}]}, {"summary": 3}, {"usage": {"calls": "x"}}])
def test_a_damaged_line_is_named(tmp_path, record):
    path = tmp_path / "chat"
    path.write_text(f'{{"format": "react-engine conversation", "version": 1}}\n{json.dumps(record)}\n')
    with pytest.raises(ValueError, match="line 2 is damaged"):
        Agent(Script()).chat(path)


def test_two_chats_do_not_write_over_each_other(tmp_path):
    path, agent = tmp_path / "chat", Agent(Script())
    first, second = agent.chat(path), agent.chat(path)
    first.send("Mine.")
    with pytest.raises(ValueError, match="another file"):
        second.send("Yours.")
    assert (questions(agent.chat(path)), questions(second)) == (["Mine."], ["Yours."])


def test_a_turn_that_could_not_be_saved_is_saved_with_the_next(tmp_path):
    folder, away, agent = tmp_path / "disk", tmp_path / "away", Agent(Script())
    with pytest.raises(FileNotFoundError, match="disk/chat"):
        agent.chat(folder / "chat")
    folder.mkdir()
    chat = agent.chat(folder / "chat")
    folder.rename(away)
    with pytest.raises(FileNotFoundError):
        chat.send("One.")
    away.rename(folder)
    chat.send("Two.")
    assert questions(agent.chat(folder / "chat")) == ["One.", "Two."]


def test_an_unfounded_answer_is_no_fact_in_the_next_turn_even_after_a_restart(tmp_path):
    cancelled = []
    cancel = tool(lambda number: cancelled.append(number), name="cancel")
    model = Script(answer("It is 4711."), answer("It is 4711."), act("cancel", "4711"), answer("Unable: no number"))
    agent, path = Agent(model, [cancel]), tmp_path / "chat.jsonl"
    ends = [agent.chat(path).send(text).status for text in ("Ada's number?", "Really?", "Cancel it.")]
    assert (ends, cancelled) == (["unfounded_answer", "unfounded_answer", "failed_call"], [])
    assert [turn.status for turn in agent.chat(path).turns] == ends
    assert "could not be confirmed" in model.prompts[1]
