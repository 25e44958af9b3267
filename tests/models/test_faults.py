import random
import re
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from fake_server import KINDS, PASSING, Answer, FakeServer
from replies import ask, request

from react_engine import Agent
from react_engine.models import DeadlinePassed, ModelError, Retry

TEXT = "one two three four"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fault", PASSING)
def test_passing_fault_voids_the_reply_and_is_retried(kind, fault):
    with FakeServer(lambda _: TEXT, faults=[fault]) as server:
        reply = ask(server.model(kind))
    assert (reply.text, len(reply.retries)) == (TEXT, 1)


@pytest.mark.parametrize(
    "body", [b'error: {"message":"broke"}\n\n', b'data: {"object":"error"}\n\ndata: [DONE]\n\n', b""]
)
def test_status_200_is_not_success(body):
    with FakeServer(faults=[Answer(200, body)]) as server:
        assert ask(server.model("openai")).text == "ok"


def test_stall_is_retried():
    with FakeServer(lambda _: TEXT, faults=["stall"]) as server:
        reply = ask(server.model(timeout=0.3))
    assert reply.text == TEXT
    assert "fell silent" in reply.retries[0].reason


@pytest.mark.parametrize("fault", ["stall", "pings", "500"])
@pytest.mark.parametrize("chunked", [True, False])
def test_deadline_holds_whatever_the_server_does(fault, chunked):
    with FakeServer(lambda _: TEXT, faults=[fault] * 9, chunked=chunked) as server, pytest.raises(DeadlinePassed):
        ask(server.model(backoff=60), deadline=time.monotonic() + 0.1)


def test_pings_do_not_defeat_the_total_timeout():
    with FakeServer(lambda _: TEXT, faults=["pings"]) as server, pytest.raises(ModelError, match="total_timeout"):
        ask(server.model(total_timeout=0.1))


def test_waits_grow_and_vary():
    with FakeServer(faults=["500"] * 10) as server:
        waits = [retry.wait for retry in ask(server.model()).retries]
    assert waits[0] <= waits[1] <= waits[2] <= waits[3] <= waits[4]
    assert len(set(waits)) == 10


@pytest.mark.parametrize("header", ["Retry-After: 30", "retry-after-ms: 30000", "Retry-After: DATE"])
def test_retry_after_is_honoured(header):
    name, value = header.replace("DATE", formatdate(time.time() + 30, usegmt=True)).split(": ")
    with FakeServer(faults=[Answer(429, headers={name: value})]) as server:
        assert next(server.model().stream(request())).wait == pytest.approx(30, abs=5)


def test_loading_uses_up_no_tries_and_can_be_watched_under_a_deadline():
    with FakeServer(faults=["loading"] * 3) as server:
        assert ask(server.model(retries=0)).text == "ok"
        server.faults = lambda seen: "loading"
        waits = server.model().prepare(time.monotonic() + 0.5)
        assert "Loading model" in next(waits).reason
        with pytest.raises(DeadlinePassed):
            list(waits)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer(401), "needs a key.*REACT_ENGINE_API_KEY"),
        (Answer(402), "no credit"),
        (Answer(429, {"error": {"code": "insufficient_quota", "message": "reworded"}}), "no credit"),
        (Answer(429, headers={"Retry-After": 3600}), "wait of 3600 s"),
        (Answer(400, {"error": "bad \x1b[2J\nthing"}), r"400: bad \[2J thing"),
        (Answer(200, b"<html>", {"Content-Type": "text/html"}), "web page"),
        (Answer(200, {"choices": "none"}), "check the kind of server"),
        (Answer(200, {"choices": [{"finish_reason": "content_filter"}]}), "content filter"),
    ],
)
def test_lasting_fault_gets_one_message_and_no_retry(answer, message, monkeypatch):
    monkeypatch.delenv("REACT_ENGINE_API_KEY", raising=False)
    with FakeServer(faults=[answer]) as server, pytest.raises(ModelError, match=message):
        ask(server.model("openai-chat"))
    assert len(server.generations) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_server_that_is_not_running_is_not_retried(kind):
    with socket.socket() as ours, FakeServer() as server:
        ours.bind(("127.0.0.1", 0))  # but not listening
        model = server.model(kind, base_url=f"127.0.0.1:{ours.getsockname()[1]}")
        with pytest.raises(ModelError, match=r"nothing answers at .*: start"):
            next(model.stream(request()))


@pytest.mark.parametrize("kind", KINDS[1:])
def test_missing_model_lists_the_servers_models(kind):
    with FakeServer() as server, pytest.raises(ModelError, match=r"'huge' not found.*models are: tiny"):
        ask(server.model(kind, "huge"))


def test_model_that_stays_down_is_given_up():
    with FakeServer(faults=["500"] * 9) as server, pytest.raises(ModelError, match=r"after 3 tries.*models are: tiny"):
        ask(server.model(retries=2))


def test_retry_comes_after_the_text_that_it_voids():
    with FakeServer(lambda _: TEXT, faults=["ends-early"]) as server:
        items = ["|" if isinstance(item, Retry) else item.text for item in server.model().stream(request())]
    assert "".join(items) == f"one two|{TEXT}"


def test_200_runs_on_16_threads_survive_30_percent_of_requests_failing():
    calls, faults, rng = [], Counter(), random.Random(4)

    def locker(number: int) -> str:
        """What a locker holds."""
        calls.append(number)
        return f"parcel-{number * 7}"

    def reply(prompt):
        live = prompt.rpartition("Question:")[2]
        label = "" if live.endswith("Thought:") else "Thought:"
        if found := re.search(r"parcel-\d+", live):
            return f"{label} I have it.\nFinal Answer: It holds {found[0]} and nothing else"
        return f"{label} I look.\nAction: locker\nAction Input: {re.search('[0-9]+', live)[0]}\nObservation: empty"

    def fault(seen):
        chosen = rng.choice(PASSING) if rng.random() < 0.3 else None
        faults[chosen] += 1
        return chosen

    with FakeServer(reply, faults=fault) as server, ThreadPoolExecutor(16) as pool:
        agents = [Agent(server.model(kind, retries=20), tools=[locker]) for kind in KINDS]
        results = list(pool.map(lambda n: agents[n % 4].run(f"What is in locker {n}?"), range(200)))
    assert [result.answer for result in results] == [f"It holds parcel-{n * 7} and nothing else" for n in range(200)]
    assert all(result.success for result in results)
    assert sorted(calls) == list(range(200))
    assert faults.keys() >= set(PASSING)
