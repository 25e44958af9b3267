"""Text that may still be arriving.

Every reader is a generator that looks at the text through a `Source`, and yields when it needs more. A `Source`
answers only once no further text could change its answer, so how the text is split can't change a result.
"""

from collections.abc import Callable, Generator
from functools import cached_property
from io import SEEK_END, StringIO
from typing import TypeVar

import regex

T = TypeVar("T")
Reading = Generator[None, None, T]
Sink = Callable[[str], object]

# No cue may look further than this, in either direction. That keeps each character's cost constant.
AHEAD = 400
BEHIND = 64


class Cue:
    """A pattern to look for, compiled on first use."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def whole(self) -> "regex.Pattern[str]":
        return regex.compile(self.pattern)

    @cached_property
    def undecided(self) -> "regex.Pattern[str]":
        """Never matches in full, so it matches partially just where the cue needs to see past the end."""
        return regex.compile(f"(?>{self.pattern})(*FAIL)")


_NOT_SPACE = Cue(r"[^\s\x1c-\x1f\ufeff\u200b]")


class Source:
    """A cursor in a text. Positions count from the completion's start, so those of a prefix are negative."""

    def __init__(self, text: str | None = None) -> None:
        self.pos = 0
        self.closed = text is not None
        self.truncated = False
        self.length = len(text or "")
        self._window = text or ""  # All that is yet to be read, and a little of what has been.
        self._window_start = 0
        self._prefix = ""
        self._fed = StringIO(newline="")

    def append(self, chunk: str) -> None:
        self._fed.write(chunk)
        self._window += chunk
        self.length += len(chunk)
        if (passed := self.pos - self._window_start - BEHIND) > BEHIND:
            self._window = self._window[passed:]
            self._window_start += passed

    def rewind(self, prefix: str) -> None:
        """Go back to the start, and put `prefix` before the text."""
        self._window = prefix + self.slice(0, self.length)
        self._prefix = prefix
        self.pos = self._window_start = -len(prefix)

    def slice(self, start: int, end: int) -> str:
        if start >= self._window_start:
            return self._window[start - self._window_start : end - self._window_start]
        self._fed.seek(max(start, 0))
        fed = self._fed.read(max(end, 0) - max(start, 0))
        self._fed.seek(0, SEEK_END)
        return fed if start >= 0 else self._prefix[start : end if end < 0 else None] + fed

    def seek(self, pos: int) -> None:
        start = max(pos - BEHIND, -len(self._prefix))
        if start < self._window_start:
            self._window, self._window_start = self.slice(start, self.length), start
        self.pos = pos

    def peek(self, cue: Cue) -> "Reading[regex.Match[str] | None]":
        """Match `cue` at the cursor, which stays."""
        while (
            not self.closed
            and self.pos + AHEAD > self.length
            and cue.undecided.match(self._window, self.pos - self._window_start, partial=True)
        ):
            yield
        return cue.whole.match(self._window, self.pos - self._window_start)

    def accept(self, cue: Cue) -> Reading[str]:
        """Move past `cue` if it is at the cursor, and return its text."""
        found = yield from self.peek(cue)
        text = found[0] if found else ""
        self.pos += len(text)
        return text

    def until(self, cue: Cue, sink: Sink | None = None) -> "Reading[regex.Match[str] | None]":
        """Move to the start of the next `cue`, or else to the end. The text on the way goes to `sink`."""
        while True:
            text, here = self._window, self.pos - self._window_start
            found = cue.whole.search(text, here)
            stop = found.start() if found else len(text)
            if not self.closed and stop + AHEAD > len(text) and (found or here < stop):
                doubt = cue.undecided.search(text, max(here, len(text) - AHEAD), partial=True)
                if doubt and doubt.start() <= stop:
                    found, stop = None, doubt.start()
            self.pos += stop - here
            if sink and stop > here:
                sink(text[here:stop])
            if found or self.closed:
                return found
            yield

    def skip_space(self, sink: Sink | None = None) -> Reading[str]:
        """Move to the next visible character and return it, or "" at the end."""
        found = yield from self.until(_NOT_SPACE, sink)
        return found[0] if found else ""


def finish(reading: Reading[T]) -> T:
    """Run a reader whose source is closed."""
    try:
        next(reading)
    except StopIteration as done:
        result: T = done.value
        return result
    raise AssertionError("a reader waited on a closed source")
