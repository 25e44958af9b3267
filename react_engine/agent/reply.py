"""A reply as it arrives: its text, what the parser makes of it, and its tokens."""

from typing import Any

from ..models import Chunk
from ..parser import Action, Finish, FormatError, StreamParser, parse
from ..prompting import Prompt, estimate_tokens
from .events import Text, Withdrawn, Yielding


class Reply:
    read: Action | Finish | FormatError

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options  # the parser's
        self.text = self.reasoning = ""
        self.answer = ""  # as much as was streamed
        self.shown = False
        self.cut_by: str | None = None  # the status of the limit that cut it off
        self._parser: StreamParser | None = None
        self._early: Action | Finish | FormatError | None = None
        self._counted, self._counts_all = Chunk(), False

    def add(self, chunk: Chunk, limit: str) -> Yielding[bool]:
        """Whether the step is complete, so that generation can stop."""
        self.text += chunk.text
        self.reasoning += chunk.reasoning
        if chunk.completion_tokens is not None:
            self._counted, self._counts_all = chunk, True
        elif chunk.text or chunk.reasoning:
            self._counts_all = False
        if chunk.finish == "length":
            self.cut_by = limit
        if chunk.finish == "stop" and not self._parser:  # it came whole, which `parse` reads faster
            return False
        self._parser = self._parser or StreamParser(**self.options)
        step = self._parser.feed(chunk.text)
        self._early = None if step and self._may_be_reasoning(step) else step
        yield from self._hand_out(self._parser)
        return self._early is not None

    def close(self) -> Yielding[Action | Finish | FormatError]:
        if not self._parser:
            read = parse(self.text, **self.options)
            self.shown = not isinstance(read, FormatError)
            yield from as_text(read)
            return read
        read = self._early or self._parser.close(truncated=self.cut_by is not None)
        if not (self.cut_by and isinstance(read, FormatError)):  # half an answer is still the best there is
            yield from self._hand_out(self._parser)
        return read

    def tokens(self, prompt: Prompt) -> tuple[int, int, bool]:
        """Those read and those generated, and whether either is an estimate."""
        read, generated = self._counted.prompt_tokens, self._counted.completion_tokens or 0
        if not self._counts_all:
            generated = max(generated, estimate_tokens(self.reasoning + self.text))
        return estimate_tokens(prompt.text()) if read is None else read, generated, read is None or not self._counts_all

    def _may_be_reasoning(self, step: Action | Finish | FormatError) -> bool:
        """A chat template may have opened a `<think>` that we can't see. Such a reply starts with no label."""
        opening = step.thought[:20]
        return bool(opening) and not self.options["prefix"] and self.text.lstrip().startswith(opening)

    def _hand_out(self, parser: StreamParser) -> Yielding[None]:
        for piece in parser.take():
            if piece.kind == "discard":
                self.answer, self.shown = "", False
                yield Withdrawn()
            else:
                self.answer += piece.text if piece.kind == "answer" else ""
                self.shown = True
                yield Text(piece.kind, piece.text)


def as_text(read: Action | Finish | FormatError) -> Yielding[None]:
    """The text events of a step that is not streamed."""
    if read.thought and not isinstance(read, FormatError):
        yield Text("thought", read.thought)
    if isinstance(read, Finish):
        yield Text("answer", read.answer)
