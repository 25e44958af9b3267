"""From what a model wrote to its reply: reasoning set apart, and the text cut at a stop word or the cap."""

from collections.abc import Generator, Iterable
from dataclasses import replace

from .base import Chunk, Retry, Token

_OPEN, _CLOSE = "<think>", "</think>"


class ReplyReader:
    """Reads one reply. It holds back text that may yet turn out to be a stop word or a tag.

    `opened` says that the prompt left `<think>` open. `quoted` says that the prompt speaks of `</think>`, so that
    a lone one in the reply is just text.
    """

    def __init__(self, stop: Iterable[str], max_tokens: int, *, opened: bool = False, quoted: bool = False) -> None:
        self.reasoned = False
        self.unopened = False  # reasoning ended that nobody had opened: a template we can't see did
        self.has_text = False
        self._stop = [word for word in stop if word]
        self._max_tokens = max_tokens
        self.still_reasoning = opened
        self._quoted = quoted
        self._held = ""
        self._tokens: tuple[Token, ...] = ()  # not yet known to lie outside reasoning
        self._last = "\n"
        self._pieces = self._bytes = 0

    def read(self, chunks: Iterable[Chunk]) -> Generator[Chunk | Retry, None, Chunk | None]:
        """Yields all but the last chunk, and returns that one, or None if `chunks` never finished."""
        for chunk in chunks:
            self._held += chunk.text
            if chunk.reasoning:  # the server sets it apart itself
                self.still_reasoning = False
            if self._finds_unopened_reasoning():
                if self.has_text:
                    yield Retry("The text so far was the model's reasoning.")
                self.unopened = self.reasoned = self.still_reasoning = True
                self.has_text = False
                self._pieces = self._bytes = 0
            reasoning = chunk.reasoning + self._take_reasoning(chunk.finish is not None)
            self.reasoned |= bool(reasoning.strip())
            self._tokens += chunk.tokens
            if reasoning or self.still_reasoning or (self.reasoned and not self.has_text):
                self._tokens = () if self.still_reasoning else _spelling_end(self._tokens, self._held.lstrip())
            text, stopped = self._take_text(chunk.finish is not None)
            finish = "stop" if stopped else chunk.finish
            tokens, self._tokens = ((), self._tokens) if self._may_open() and not finish else (self._tokens, ())
            chunk = replace(chunk, text=text, reasoning=reasoning, finish=finish, tokens=tokens)
            if chunk.finish:
                return chunk
            if self._passes_cap(text):
                return replace(chunk, finish="length")
            if chunk != Chunk():
                yield chunk
        return None

    def _finds_unopened_reasoning(self) -> bool:
        before, closed, _ = self._held.partition(_CLOSE)
        if not self.still_reasoning and _OPEN in before:
            self._quoted |= self.has_text or not before.lstrip().startswith(_OPEN)
            return False
        return bool(closed) and not (self.still_reasoning or self._quoted or self.reasoned)

    def _take_reasoning(self, final: bool) -> str:
        if not self.has_text and self._held.lstrip().startswith(_OPEN):
            self._held, self.still_reasoning = self._held.lstrip().removeprefix(_OPEN), True
        if not self.still_reasoning:
            return ""
        reasoning, closed, self._held = self._held.partition(_CLOSE)
        self.still_reasoning = not closed
        if not closed and not final:
            reasoning, self._held = _split_unfinished(reasoning, [_CLOSE])
        return reasoning

    def _may_open(self) -> bool:
        return not self.has_text and _OPEN.startswith(self._held.lstrip())

    def _take_text(self, final: bool) -> tuple[str, bool]:
        if self.still_reasoning or (not final and self._may_open()):
            return "", False
        if self.reasoned and not self.has_text:
            self._held = self._held.lstrip()
        stops = [at for word in self._stop if (at := self._held.find(word)) >= 0]
        if stops:
            text = self._held[: min(stops)]
        elif final:
            text, tail = _split_unfinished(self._held, self._stop)
            # Some servers leak "Observ" before they stop, but "CEO" must keep its "O".
            starts_line = tail.startswith("\n") or (self._last + text).endswith("\n")
            if not starts_line or len(tail.strip().encode()) < 3:
                text += tail
        else:
            text, self._held = _split_unfinished(self._held, [*self._stop, _OPEN, _CLOSE])
        self.has_text |= bool(text.strip())
        self._last = text[-1:] or self._last
        return text, bool(stops)

    def _passes_cap(self, text: str) -> bool:
        """For a source that had no cap, or a wider one. Both counts lean low, so a fair reply is never cut."""
        self._pieces += bool(text)
        self._bytes += len(text.encode(errors="replace"))
        return min(self._pieces, self._bytes // 4) > self._max_tokens


def _spelling_end(tokens: tuple[Token, ...], text: str) -> tuple[Token, ...]:
    """The last of `tokens`, as many as it takes to spell `text`."""
    at, missing = len(tokens), len(text)
    while at and missing > 0:
        at -= 1
        missing -= len(tokens[at].text)
    return tokens[at:]


def _split_unfinished(text: str, words: list[str]) -> tuple[str, str]:
    """Split off the longest end of `text` that is the start of one of `words`."""
    for at in range(max(0, len(text) - max(map(len, words), default=0)), len(text)):
        if any(word.startswith(text[at:]) for word in words):
            return text[:at], text[at:]
    return text, ""
