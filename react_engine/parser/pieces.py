"""Collects the text of a thought, an input or an answer, and hands it out as it arrives."""

from typing import Literal

from .results import Piece

Kind = Literal["thought", "answer"]


class Outbox:
    """The pieces that a stream has yet to hand out."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Kind | Literal["discard"], list[str]]] = []
        self._sent: dict[Kind, list[str]] = {"thought": [], "answer": []}

    def send(self, kind: Kind, text: str) -> None:
        if not text:
            return
        self._sent[kind].append(text)
        if not self._waiting or self._waiting[-1][0] != kind:
            self._waiting.append((kind, []))
        self._waiting[-1][1].append(text)

    def discard(self) -> None:
        if any(self._sent.values()):
            self._sent = {"thought": [], "answer": []}
            self._waiting = [("discard", [])]

    def settle(self, thought: str, answer: str) -> None:
        """Make the pieces since the last discard add up to `thought` and `answer`."""
        wanted: dict[Kind, str] = {"thought": thought, "answer": answer}
        if not all(text.startswith("".join(self._sent[kind])) for kind, text in wanted.items()):
            self.discard()
        for kind, text in wanted.items():
            self.send(kind, text[sum(map(len, self._sent[kind])) :])

    def take(self) -> list[Piece]:
        waiting, self._waiting = self._waiting, []
        return [Piece(kind, "".join(texts)) for kind, texts in waiting]


class Draft:
    """A text that grows, always trimmed. It goes to `outbox`, if there is one, except while it is `held`."""

    def __init__(self, outbox: Outbox | None = None, kind: Kind = "answer") -> None:
        self.parts: list[str] = []
        self.held = False
        self._outbox, self._kind = outbox, kind
        self._deferred: list[str] = []
        self._sent = 0

    def __str__(self) -> str:
        return "".join(self.parts)

    def add(self, text: str) -> None:
        visible = text.rstrip()
        if visible:
            part = "".join(self._deferred) + visible
            self.parts.append(part if self.parts else part.lstrip())
            self._deferred = []
            if self._outbox and not self.held:
                self._outbox.send(self._kind, "".join(self.parts[self._sent :]))
                self._sent = len(self.parts)
        self._deferred.append(text[len(visible) :])

    def defer(self, text: str) -> None:
        """Add `text` only if something visible follows it."""
        self._deferred.append(text)

    def new_line(self) -> None:
        """Drop what was deferred, and go on in a new line."""
        self._deferred = ["\n"]

    def clear(self) -> None:
        if self._outbox and self._sent:
            self._outbox.discard()
        self.parts, self._deferred, self._sent = [], [], 0
