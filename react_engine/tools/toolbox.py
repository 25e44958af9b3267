"""Call tools by name, and turn whatever happens into an Outcome."""

import inspect
import json
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from .checking import ArgumentError, Problem
from .definition import Input, Tool
from .results import result_text
from .sources import as_tools
from .workers import Job

logger = logging.getLogger(__name__)

CACHE_ENTRIES = 256
LONGEST_CACHED_TEXT = 100_000

Kind = Literal["ok", "bad_arguments", "error", "timeout", "still_running", "refused", "unapproved"]
Approver = Callable[[Tool, dict[str, Any]], bool]
_CallKey = tuple[str, str]

_INPUT_ERRORS = (LookupError, ValueError, TypeError, SyntaxError, ArithmeticError)
_canonical = json.JSONEncoder(sort_keys=True, default=repr).encode


@dataclass(frozen=True)
class Outcome:
    """How a call ended. `text` is the result, or for an error the exception's message."""

    kind: Kind
    text: str = ""
    arguments: dict[str, Any] | None = None
    problems: tuple[Problem, ...] = ()
    error: str = ""
    rejected_input: bool = False
    seconds: float = 0.0
    cached: bool = False


class Toolbox(Mapping[str, Tool]):
    """An agent's tools by name, with their cached results and their calls still running. Safe between threads."""

    def __init__(self, tools: Iterable[Any], approve: Approver | None = None) -> None:
        self._tools = {each.name: each for each in as_tools(tools)}
        self._approve = approve
        self._lock = threading.Lock()
        self._cache: dict[_CallKey, tuple[float, str]] = {}
        self._abandoned: list[tuple[_CallKey, Job]] = []

    def __getitem__(self, name: str) -> Tool:
        return self._tools[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tools)

    def __len__(self) -> int:
        return len(self._tools)

    def __reduce__(self) -> tuple[Any, ...]:
        return Toolbox, (tuple(self.values()), self._approve)

    def call(self, name: str, input: Input, *, deadline: float | None = None) -> Outcome:
        """Run one call. `deadline`, on the clock of `time.monotonic`, shortens the tool's time-out."""
        tool = self._tools[name]
        try:
            arguments = tool.bind(input)
        except ArgumentError as error:
            return Outcome("bad_arguments", problems=error.problems)
        if self._abandoned and self._is_running(_key(tool, arguments)):
            return Outcome("still_running", arguments=arguments)
        if tool.needs_approval:
            if self._approve is None:
                return Outcome("unapproved", arguments=arguments)
            if not self._approve(tool, arguments):
                return Outcome("refused", arguments=arguments)
        if tool.cache_ttl is None:
            return self._run(tool, arguments, deadline)

        key = _key(tool, arguments)
        expiry, text = self._cache.get(key, (float("-inf"), ""))
        if time.monotonic() < expiry:
            return Outcome("ok", text, arguments, cached=True)
        outcome = self._run(tool, arguments, deadline)
        if outcome.kind == "ok" and len(outcome.text) <= LONGEST_CACHED_TEXT:
            self._remember(key, time.monotonic() + tool.cache_ttl, outcome.text)
        return outcome

    def _run(self, tool: Tool, arguments: dict[str, Any], deadline: float | None) -> Outcome:
        started = time.monotonic()
        limit = tool.timeout
        if deadline is not None:
            limit = deadline - started if limit is None else min(limit, deadline - started)
            if limit <= 0:
                return Outcome("timeout", arguments=arguments)
        try:
            text = _call_here(tool, arguments) if limit is None else self._call_within(limit, tool, arguments)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            logger.debug("tool %s raised %s", tool.name, type(error).__name__)
            return Outcome(
                "error",
                _message(error),
                arguments,
                error=type(error).__name__,
                rejected_input=isinstance(error, _INPUT_ERRORS),
                seconds=time.monotonic() - started,
            )
        return Outcome("timeout" if text is None else "ok", text or "", arguments, seconds=time.monotonic() - started)

    def _call_within(self, limit: float, tool: Tool, arguments: dict[str, Any]) -> str | None:
        job = Job(lambda: _text_of(tool.apply(arguments)))
        finished = False
        try:
            finished = job.wait(limit)
        finally:
            if not finished:  # After Ctrl-C, too, the call goes on.
                with self._lock:
                    self._abandoned.append((_key(tool, arguments), job))
        return job.result() if finished else None

    def _is_running(self, key: _CallKey) -> bool:
        with self._lock:
            self._abandoned = [(other, job) for other, job in self._abandoned if not job.done]
            return any(other == key for other, _ in self._abandoned)

    def _remember(self, key: _CallKey, expiry: float, text: str) -> None:
        with self._lock:
            self._cache.pop(key, None)
            self._cache[key] = expiry, text
            if len(self._cache) > CACHE_ENTRIES:
                del self._cache[next(iter(self._cache))]


def _key(tool: Tool, arguments: dict[str, Any]) -> _CallKey:
    return tool.name, _canonical(arguments)


def _call_here(tool: Tool, arguments: dict[str, Any]) -> str:
    result = tool.apply(arguments)
    if not inspect.isawaitable(result):
        return result_text(result)
    # The caller's thread may be inside an event loop already.
    job = Job(lambda: _text_of(result))
    job.wait(None)
    return str(job.result())


def _text_of(result: Awaitable[object] | object) -> str:
    if not isinstance(result, str) and inspect.isawaitable(result):
        from .coroutines import finish

        result = finish(result)
    return result_text(result)


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""
