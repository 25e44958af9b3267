import asyncio
import contextvars
import datetime
import itertools
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from react_engine.tools import Toolbox, tool


def box_of(function, approve=None, **options):
    return Toolbox([tool(function, name="t", **options)], approve)


@dataclass
class Point:
    x: int


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ("as is", "as is"),
        ({"名": [1, None]}, '{"名": [1, null]}'),
        (Point(1), '{"x": 1}'),
        (datetime.date(2031, 3, 5), "2031-03-05"),
        ({(1, 2): 3}, '{"[1, 2]": 3}'),
    ],
)
def test_results_become_text(result, text):
    assert box_of(lambda: result).call("t", None).text == text


@pytest.mark.parametrize("timeout", [None, 5])
@pytest.mark.parametrize("error", [LookupError("no"), TimeoutError("no"), SystemExit("no")])
def test_a_tools_fault_is_an_outcome(error, timeout):
    def fail():
        raise error

    outcome = box_of(fail, timeout=timeout).call("t", None)
    assert (outcome.kind, outcome.text, outcome.error) == ("error", "no", type(error).__name__)


def test_keyboard_interrupt_passes():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        box_of(interrupted).call("t", None)


def test_a_timed_out_call_is_not_started_again_while_it_runs():
    release, started = threading.Event(), []

    def slow(name: str):
        started.append(name)
        release.wait(10)

    box = box_of(slow, timeout=0.05)
    assert [box.call("t", name).kind for name in "aab"] == ["timeout", "still_running", "timeout"]
    release.set()
    while box.call("t", "a").kind == "still_running":
        time.sleep(0.01)
    assert sorted(started) == ["a", "a", "b"]


def test_a_deadline_shortens_the_time_out_and_a_past_one_starts_nothing():
    release, started = threading.Event(), threading.Event()
    box = box_of(lambda: started.set() or release.wait(10), timeout=None)
    assert box.call("t", None, deadline=time.monotonic() - 1).kind == "timeout"
    assert not started.is_set()
    assert box.call("t", None, deadline=time.monotonic() + 0.05).kind == "timeout"
    release.set()


def test_timed_out_calls_do_not_keep_the_program_alive():
    program = """
import asyncio, time
from react_engine.tools import Toolbox, tool
def plain(): time.sleep(60)
async def threaded(): await asyncio.to_thread(time.sleep, 60)
box = Toolbox([tool(f, timeout=0.2) for f in (plain, threaded)])
print(*(box.call(name, None).kind for name in box))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=30)
    assert (done.stdout, done.stderr) == ("timeout timeout\n", "")


@pytest.mark.parametrize("timeout", [None, 5])
def test_async_tools_run_inside_an_event_loop_with_the_callers_context(timeout):
    user = contextvars.ContextVar("user")

    async def greet(word: str):
        await asyncio.sleep(0)
        return f"{word} {await asyncio.to_thread(user.get)}"

    async def main():
        user.set("you")
        return box_of(greet, timeout=timeout).call("t", "hello")

    assert asyncio.run(main()).text == "hello you"


def test_a_tool_cannot_change_the_record_of_its_call():
    assert box_of(lambda items: items.clear()).call("t", [1]).arguments == {"items": [1]}


def test_the_cache_expires_is_bounded_and_holds_no_error():
    calls = itertools.count()
    box = box_of(lambda key: 1 / next(calls), cache_ttl=60)
    assert [(o.kind, o.cached) for o in (box.call("t", "a") for _ in range(3))] == [
        ("error", False),
        ("ok", False),
        ("ok", True),
    ]
    for number in range(300):
        box.call("t", str(number))
    assert not box.call("t", "a").cached

    brief = box_of(lambda: next(calls), cache_ttl=0.01)
    first = brief.call("t", None)
    time.sleep(0.02)
    assert brief.call("t", None).text != first.text


def test_approval_comes_before_the_call_and_the_cache():
    ran, answers = [], iter([False, True, False])
    options = {"needs_approval": True, "cache_ttl": 60}
    assert box_of(ran.append, **options).call("t", "x").kind == "unapproved"
    box = box_of(lambda item: ran.append(item), lambda tool, arguments: next(answers), **options)
    assert [box.call("t", "x").kind for _ in range(3)] == ["refused", "ok", "refused"]
    assert ran == ["x"]


def test_threads_share_a_toolbox():
    def double(number: int):
        return number * 2

    box = box_of(double, cache_ttl=60)
    with ThreadPoolExecutor(24) as pool:
        texts = list(pool.map(lambda number: box.call("t", str(number)).text, range(1000)))
    assert texts == [str(number * 2) for number in range(1000)]
