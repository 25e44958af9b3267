"""Reads a whole completion: the caller's prefix, the reasoning, the first step and whatever follows it."""

from dataclasses import replace

import regex

from .dialects import Dialect
from .labels import vocabulary
from .marks import Scanner
from .pieces import Outbox
from .results import Action, Finish, FormatError, Refusal, Result, cut_off
from .source import AHEAD, Cue, Reading, Source, finish
from .steps import StepReader

_WRAPPING_END = Cue(r"</tool_call>|\]")


class Completion:
    """One reading of one text, which is `None` if it is yet to be fed."""

    def __init__(
        self,
        text: str | None,
        tools: tuple[str, ...] | None,
        prefix: str,
        in_reasoning: bool,
        strict: bool,
        several: bool,
        dialects: tuple[Dialect, ...],
    ) -> None:
        self.source, self.outbox = Source(text), Outbox()
        self.scan = Scanner(self.source, vocabulary(dialects), tools, self.outbox)
        self.scan.several = several
        self._prefix, self._in_reasoning, self._strict = prefix, in_reasoning, strict
        self.early: Result | None = None  # Set once only a lone `</think>` could change the step.
        self._step: Result | None = None
        self._reading = self._read()

    def feed(self, chunk: str) -> None:
        self.source.append(chunk)
        next(self._reading)

    def close(self, truncated: bool) -> Result:
        self.source.closed, self.source.truncated = True, truncated
        return finish(self._reading)

    def _read(self) -> Reading[Result]:
        scan = self.scan
        if self._prefix:
            yield from self._join_prefix()
        while True:
            self._step = yield from self._read_step()
            self._publish()
            if not (yield from self._read_rest()):
                return self._publish(last=True)
            scan.repairs, scan.fenced, scan.reasoned = ["reasoning"], False, True
            self.early = None
            scan.outbox.discard()

    def _join_prefix(self) -> Reading[None]:
        """Put the prefix before the text, less its last lines or word if the model wrote those again."""
        source, prefix = self.scan.source, self._prefix.rstrip()
        starts = [found.start() for found in regex.finditer(r"(?m)^(?=\S)|(?<=: )\w+\[$", prefix)]
        tails = [prefix[start:] for start in starts if len(prefix) - start < AHEAD]
        yield from source.skip_space()
        repeated = (yield from source.accept(Cue("|".join(map(regex.escape, tails))))) if tails else ""
        if repeated:
            self.scan.note("repeated_label")
        source.rewind(prefix.removesuffix(repeated) if repeated else self._prefix)

    def _read_step(self) -> Reading[Result]:
        scan, source = self.scan, self.scan.source
        step: Action | Finish | Refusal
        reader, start = StepReader(scan), source.pos
        try:
            if self._in_reasoning and not scan.reasoned and not (yield from scan.skip_reasoning()):
                raise cut_off("its reasoning")
            start = source.pos
            step = yield from reader.read()
        except Refusal as refusal:
            step = refusal
        start = max(start, 0)
        used = source.slice(start, max(source.pos, 0))
        end = start + len(used.rstrip())
        span = (min(start + len(used) - len(used.lstrip()), end), end)
        if not isinstance(step, Refusal):
            return replace(step, thought=str(reader.thought) or step.thought, span=span)
        position = end if reader.step_start is None or step.code == "cut_off" else max(reader.step_start, 0)
        return FormatError(step.code, step.message, position, str(reader.thought), span, (), step.name, step.suggestion)

    def _read_rest(self) -> Reading[bool]:
        """Note what follows the step, and say whether a lone `</think>` shows that it was all reasoning."""
        scan, source = self.scan, self.scan.source
        while (yield from source.skip_space()) and (yield from source.accept(_WRAPPING_END)):
            pass
        while (mark := (yield from scan.next_mark(self._drop))).kind != "end":
            scan.take(mark)
            if mark.kind == "unthink" and not scan.reasoned:
                return True
            if mark.kind == "fence" and scan.fenced:
                scan.fenced = False
            elif mark.kind == "observation" and not (yield from source.skip_space()):
                self._dropped("stop_fragment")
            else:
                repairs = {"special": "special_token", "fragment": "stop_fragment", "fence": "fence"}
                self._dropped(repairs.get(mark.kind, "text_after"))
            if mark.kind == "think":
                yield from scan.skip_reasoning()
        return False

    def _drop(self, text: str) -> None:
        if not text.isspace():
            self._dropped("text_after")

    def _dropped(self, repair: str) -> None:
        if "text_after" not in self.scan.repairs and not isinstance(self._step, FormatError):
            self.scan.note(repair)
            if self.early is None:
                self._publish()

    def _publish(self, *, last: bool = False) -> Result:
        assert self._step
        result: Result = replace(self._step, repairs=tuple(self.scan.repairs))
        if self._strict and not isinstance(result, FormatError):
            if result.repairs:
                message = f"Your step is not in the exact format ({', '.join(result.repairs)}). Write it again, alone."
                result = FormatError(
                    "needs_repair", message, result.span[0], result.thought, result.span, result.repairs
                )
            elif not last:
                return result  # Any text that follows would need a repair.
        self.early = result
        self.scan.outbox.settle(result.thought, result.answer if isinstance(result, Finish) else "")
        return result
