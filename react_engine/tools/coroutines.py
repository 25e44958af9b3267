"""Run an async tool to its end on a worker thread. Imported on use, since asyncio is slow to load."""

import asyncio
import threading
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from .workers import Job

_local = threading.local()


class _DaemonExecutor(ThreadPoolExecutor):
    """Serves `asyncio.to_thread`, whose usual threads would keep the program alive after a time-out."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Future[Any]":
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                future.set_result(function(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

        Job(run)
        return future


def finish(awaitable: Awaitable[Any]) -> Any:
    # The loop outlives the call, because a client that a tool keeps between calls is tied to it.
    if not hasattr(_local, "loop"):
        _local.loop = asyncio.new_event_loop()
        _local.loop.set_default_executor(_DaemonExecutor())
        weakref.finalize(threading.current_thread(), _close, _local.loop)
    return _local.loop.run_until_complete(awaitable)


def _close(loop: asyncio.AbstractEventLoop) -> None:
    if not loop.is_running():
        loop.close()
