"""The two ways in: a whole completion, or one that is still arriving."""

from collections.abc import Iterable

from .dialects import Dialect
from .results import MAX_LENGTH, FormatError, Piece, Result
from .shortcut import read_clean_step

_TOO_LONG = FormatError("too_long", f"Your reply is over {MAX_LENGTH:,} characters. Write a shorter one.", MAX_LENGTH)


def parse(
    text: str,
    tools: Iterable[str] | None = None,
    *,
    prefix: str = "",
    truncated: bool = False,
    in_reasoning: bool = False,
    strict: bool = False,
    several: bool = False,
    dialects: Iterable[Dialect] = (),
) -> Result:
    """Read one completion as an `Action`, a `Finish` or a `FormatError`. No text makes it raise.

    `tools` are the names to accept, or None for any. `prefix` is what the caller wrote for the model to go on from,
    ending in a label. `truncated` says that the model hit its token limit, and `in_reasoning` that the prompt opened a
    `<think>`. `strict` refuses a step that needed a repair. `dialects` add labels to the built-in ones.
    """
    names = _names(tools)
    in_thought = prefix == "Thought:" and text[:1] == " " and not text.startswith((" Thought", " Action", " Final"))
    if (
        (in_thought or not prefix)
        and not (truncated or in_reasoning or dialects)
        and (step := read_clean_step(text, names))
    ):
        return step
    if len(text) > MAX_LENGTH:
        return _TOO_LONG
    from .completion import Completion  # The full readers load on first use, which keeps the import quick.

    return Completion(text, names, prefix, in_reasoning, strict, several, tuple(dialects)).close(truncated)


class StreamParser:
    """Reads one completion as it arrives. The options are those of `parse`."""

    def __init__(
        self,
        tools: Iterable[str] | None = None,
        *,
        prefix: str = "",
        in_reasoning: bool = False,
        strict: bool = False,
        several: bool = False,
        dialects: Iterable[Dialect] = (),
    ) -> None:
        from .completion import Completion

        self._completion = Completion(None, _names(tools), prefix, in_reasoning, strict, several, tuple(dialects))
        self._closed = False
        self._result: Result | None = None

    def feed(self, chunk: str) -> Result | None:
        """Add text. Returns the result once no more text could change its type, tool, input or answer."""
        if self._closed:
            raise ValueError("This stream is closed. Make a new StreamParser for each completion.")
        if self._result is None and self._completion.source.length + len(chunk) > MAX_LENGTH:
            self._result = _TOO_LONG
            self._completion.outbox.discard()
        if self._result is None:
            self._completion.feed(chunk)
        return self._result or self._completion.early

    def close(self, truncated: bool = False) -> Result:
        """End the text. Returns what `parse` gives for all that was fed."""
        self._closed = True
        self._result = self._result or self._completion.close(truncated)
        return self._result

    def take(self) -> list[Piece]:
        """The pieces of the thought and the answer that have arrived since the last call."""
        return self._completion.outbox.take()


def _names(tools: Iterable[str] | None) -> tuple[str, ...] | None:
    if isinstance(tools, str):
        raise TypeError(f"tools must be a list of names, such as [{tools!r}]")
    return None if tools is None else tuple(tools)
