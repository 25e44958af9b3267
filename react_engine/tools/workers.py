"""Run calls on daemon threads, which a caller can stop waiting for and which never delay the program's exit.

A ThreadPoolExecutor joins its threads at exit. Threads are reused, since starting one costs more than most calls.
"""

import contextvars
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any
from weakref import WeakKeyDictionary

_MAX_IDLE = 16
_idle: list["SimpleQueue[Job]"] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # A forked process has none of its parent's threads.

_thread = threading.local()
_caller_state: contextvars.ContextVar["WeakKeyDictionary[Any, Any]"] = contextvars.ContextVar("caller_state")


def caller_state() -> "WeakKeyDictionary[Any, Any]":
    """Where a tool keeps what one call leaves for the next, apart for each thread or task that runs an agent."""
    if not hasattr(_thread, "state"):
        _thread.state = WeakKeyDictionary()
    own: WeakKeyDictionary[Any, Any] = _thread.state
    return _caller_state.get(own)


class Job:
    """A call that starts at once on another thread, in the context of the code that made it.

    `then` is called on that thread once it is done. `state` stands for the making thread's `caller_state`.
    """

    def __init__(
        self,
        function: Callable[[], Any],
        then: Callable[[], object] = lambda: None,
        state: "WeakKeyDictionary[Any, Any] | None" = None,
    ) -> None:
        self.done = False
        self._function, self._then = function, then
        self._context = contextvars.copy_context()
        self._context.run(_caller_state.set, caller_state() if state is None else state)
        self._result: Any = None
        self._error: BaseException | None = None
        self._running = threading.Lock()
        self._running.acquire()
        try:
            inbox = _idle.pop()
        except IndexError:
            inbox = SimpleQueue()
            threading.Thread(target=_serve, args=(inbox,), name="react-engine-tool", daemon=True).start()
        inbox.put(self)

    def wait(self, seconds: float | None) -> bool:
        """Wait for the call to end, and say whether it did."""
        return self.done or self._running.acquire(
            timeout=-1 if seconds is None else min(seconds, threading.TIMEOUT_MAX)
        )

    def result(self) -> Any:
        if self._error is not None:
            raise self._error
        return self._result

    def _run(self) -> None:
        try:
            self._result = self._context.run(self._function)
        except BaseException as error:
            self._error = error

    def _finish(self) -> None:
        self.done = True
        self._running.release()
        self._then()


def _serve(inbox: "SimpleQueue[Job]") -> None:
    staying = True
    while staying:
        job = inbox.get()
        job._run()
        # Be idle before the caller wakes, so that its next call finds this thread, and this thread's event loop.
        if staying := len(_idle) < _MAX_IDLE:
            _idle.append(inbox)
        job._finish()
        del job
