import asyncio
import os
import threading
import time

import pytest
from fake_server import FakeServer
from scripted import Script, act, answer, get_height

from react_engine import Agent, ModelError, tool


def echoing(prompt):
    live = prompt.rpartition("Question: ")[2]
    seen = live.partition("Observation: ")[2].split("\n")[0]
    return answer(seen) if seen else act("echo", live.split("\n")[0])


def test_the_events_are_those_of_the_blocking_run():
    def agent():
        return Agent(Script(" hm", act("get_height", "keep"), answer("31 m")), [get_height])

    async def main():
        return [event.type async for event in agent().astream("How high?")]

    assert asyncio.run(main()) == [event.type for event in agent().stream("How high?")]


def test_200_runs_share_one_loop_with_their_async_tools():
    async def main():
        loop, arrived, everyone = asyncio.get_running_loop(), [], asyncio.Event()

        async def echo(text: str) -> str:
            assert asyncio.get_running_loop() is loop
            arrived.append(text)
            if len(arrived) == len(questions):
                everyone.set()
            await everyone.wait()
            return text

        agent = Agent(server.model(), [echo])
        return await asyncio.gather(*map(agent.arun, questions))

    questions = [f"number {n}" for n in range(200)]
    with FakeServer(echoing) as server:
        assert [result.answer for result in asyncio.run(main())] == questions


def test_nothing_blocks_the_loop(tmp_path):
    async def main():
        loop = asyncio.get_running_loop()

        def through_the_loop(value):  # would never return on the loop's own thread
            return asyncio.run_coroutine_threadsafe(asyncio.sleep(0, value), loop).result(5)

        echo = tool(through_the_loop, name="echo", timeout=None, needs_approval=True)
        options = {"approve": lambda *call: through_the_loop(True), "trace": tmp_path / "trace"}
        agent = Agent(lambda prompt: through_the_loop(echoing(prompt)), [echo], **options)
        return await agent.chat(tmp_path / "chat").asend("hello")

    assert asyncio.run(main()).answer == "hello"


@pytest.mark.parametrize("verdict", [True, False, "no"])
def test_an_async_approver_is_awaited(verdict):
    async def approve(tool, arguments):
        return await asyncio.sleep(0, verdict)

    agent = Agent(
        Script(act("get_height", "keep"), answer("?")), [tool(get_height, needs_approval=True)], approve=approve
    )
    assert asyncio.run(agent.arun("Go")).steps[0].ok == (verdict is True)


def test_a_cancellation_stops_generation():
    started, pieces = threading.Event(), []

    def model(prompt):
        while True:
            started.set()
            pieces.append(" word")
            yield pieces[-1]
            time.sleep(0.01)

    async def main():
        task = asyncio.create_task(Agent(model, max_tokens=10**6, run_timeout=60).arun("Talk."))
        await asyncio.to_thread(started.wait)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    so_far = len(pieces)
    time.sleep(0.2)
    assert len(pieces) <= so_far + 1


def test_no_tool_starts_after_a_cancellation():
    ran = []

    async def main():
        async for event in Agent(Script(act("note", "x")), [tool(ran.append, name="note")]).astream("Go"):
            if event.type == "step":
                asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert ran == []


def test_a_chat_that_is_cancelled_in_a_call_stores_it_as_unknown(tmp_path):
    async def main():
        started = asyncio.Event()

        async def pay(invoice: str) -> str:
            started.set()
            await asyncio.sleep(60)

        chat = Agent(Script(act("pay", "A"), answer("Unknown.")), [pay]).chat(tmp_path / "chat")
        task = asyncio.create_task(chat.asend("Pay A."))
        await started.wait()
        task.cancel()
        return await chat.asend("Well?")

    assert asyncio.run(main()).answer == "Unknown."
    turns = Agent(Script("")).chat(tmp_path / "chat").turns
    assert [[step.kind for step in turn.steps] for turn in turns] == [["interrupted"], []]


def test_tasks_take_turns_and_a_new_turn_closes_an_abandoned_stream():
    async def main():
        abandoned = chat.astream("Never finished.")
        await anext(abandoned)
        await asyncio.gather(*map(chat.asend, "abc"))

    chat = Agent(Script(answer("ok"))).chat()
    asyncio.run(main())
    assert sorted(turn.question for turn in chat.turns) == list("abc")


def test_a_tools_time_out_and_its_exit_are_outcomes():
    @tool(timeout=0.01)
    async def hang() -> None:
        await asyncio.sleep(60)

    async def leave() -> None:
        raise SystemExit("bye")

    result = asyncio.run(Agent(Script(act("hang", "{}"), act("leave", "{}"), answer("?")), [hang, leave]).arun("Go"))
    assert [step.kind for step in result.steps] == ["timeout", "error"]


def test_pausing_and_a_model_error():
    async def main():
        model = Script(act("get_height", "keep"), ModelError("down"))
        agent = Agent(model, [tool(get_height, needs_approval=True)], approve="pause")
        await agent.aresume((await agent.arun("How high?")).state, approved=True)

    with pytest.raises(ModelError) as failure:
        asyncio.run(main())
    assert [step.observation for step in failure.value.steps] == ["The keep is 31 m high."]


def test_a_turn_that_is_cancelled_again_and_again_keeps_its_call(tmp_path, monkeypatch):
    paid, saving, fsync = [], threading.Event(), os.fsync

    def slow_disk(descriptor):
        if paid == ["A"]:
            saving.set()
            time.sleep(0.1)
        fsync(descriptor)

    pay = tool(lambda invoice: paid.append(invoice), name="pay")
    agent = Agent(Script(act("pay", "A"), act("pay", "B"), answer("Paid.")), [pay])
    chat = agent.chat(tmp_path / "chat.jsonl")
    monkeypatch.setattr(os, "fsync", slow_disk)

    async def main():
        turn = asyncio.create_task(chat.asend("Pay A."))
        await asyncio.to_thread(saving.wait, 10)
        while turn.cancel():
            await asyncio.sleep(0.01)
        assert turn.cancelled()
        await chat.asend("Pay B.")

    asyncio.run(main())
    assert [turn.question for turn in agent.chat(tmp_path / "chat.jsonl").turns] == ["Pay A.", "Pay B."]


def test_a_chat_takes_turns_under_one_event_loop_after_another():
    chat = Agent(Script(answer("Hello"))).chat()

    async def two_at_once():
        await asyncio.gather(chat.asend("Hi"), chat.asend("Hi again"))

    asyncio.run(two_at_once())
    asyncio.run(two_at_once())
    assert len(chat.turns) == 4
