"""Makes calls in this thread, in several, or on any executor, and stops them at Ctrl-C."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

_EXECUTOR_WIDTH = 64
_SECONDS_TO_STOP = 2


def run_all(
    calls: Iterable[tuple[_Key, Callable[[], _Value]]],
    keep: Callable[[_Key, _Value], object],
    stopping: threading.Event,
    workers: int | None = None,
    executor: Executor | None = None,
) -> None:
    """Gives `keep` each call's key and value, on this thread. After an exception, `stopping` is set for the calls.

    Only `workers` calls are handed out at a time, so memory doesn't grow with the job.
    """
    width = workers or (_EXECUTOR_WIDTH if executor else 1)
    running: dict[Future[_Value], _Key] = {}

    def keep_until(left: int) -> None:
        while len(running) > left:
            for future in wait(running, 0.5, FIRST_COMPLETED).done:  # on Windows, an endless wait ignores Ctrl-C
                keep(running.pop(future), future.result())

    try:
        for key, call in calls:
            if executor or width > 1:
                running[executor.submit(call) if executor else _on_a_thread(call)] = key
                keep_until(width - 1)
            else:
                keep(key, call())
        keep_until(0)
    except BaseException:
        stopping.set()
        wait([future for future in running if not future.cancel()], _SECONDS_TO_STOP)
        raise


def _on_a_thread(call: Callable[[], _Value]) -> "Future[_Value]":
    """A daemon thread, since Python would wait at exit for a pool's thread, and that may wait for a silent server."""
    future: Future[_Value] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, name="react-engine-run", daemon=True).start()
    return future
