"""Reads a completion's first step: its thought, then the action or answer that decides it."""

from .actions import read_action
from .answers import read_answer
from .blobs import read_blob
from .marks import Mark, Scanner
from .names import NoTool, missing_tool
from .pieces import Draft
from .results import Action, Finish, Refusal, cut_off
from .source import Cue, Reading
from .text import empty_answer, pass_reasoning

_CALL_AHEAD = Cue(r"\s{0,64}(?:[\[{`]|<tool_call>|(?![\s\S]))")


class StepReader:
    """Passes the text before a step into `thought`, and hands the step to the reader of its kind."""

    def __init__(self, scan: Scanner) -> None:
        self.scan = scan
        self.thought = Draft(scan.outbox, "thought")
        self.step_start: int | None = None
        self._label = Mark("thought", 0)
        self._empty_step: NoTool | None = None  # An error, unless a later step makes up for it.
        self._thinking = True  # False from an empty step to the next thought.
        self._stray_input = False
        self._preamble = False  # The thought so far is an observation or a question.
        self._wrapped = False  # The open fence is around the reply, not a code block of the thought.
        self._blobs_from = scan.source.pos  # What comes before has been tried, and is not tried twice.

    def read(self) -> Reading[Action | Finish]:
        scan, fresh = self.scan, True
        while True:
            mark = yield from scan.next_mark(self._add, fresh=fresh)
            if mark.kind == "unthink" and not scan.reasoned:
                raise cut_off("its step")  # The caller sees the tag, and starts again after it.
            if mark.kind in ("end", "half"):
                self._refuse_at_end(mark)
            if self._is_text(mark):
                self._stray_input |= mark.kind == "action_input" and not mark.mid_line
                self._preamble |= mark.kind in ("observation", "question")
                scan.take(mark, self._add)
                fresh = False
            elif mark.kind in ("action", "final", "call", "blob"):
                if step := (yield from self._read_step(mark)):
                    return step
                fresh = mark.kind != "blob"
            else:
                yield from self._pass(mark)
                fresh = True

    def _add(self, text: str) -> None:
        if self._thinking:
            self.thought.add(text)

    def _is_text(self, mark: Mark) -> bool:
        if mark.kind == "blob":
            return mark.start < self._blobs_from
        if mark.kind in ("observation", "question") or (
            mark.kind == "action_input" and (mark.weak or self._empty_step)
        ):
            return True
        if self.scan.fenced and not self._wrapped and mark.is_label and mark.word.islower():
            return True
        if mark.word == "AI" and mark.bullets and self.thought.parts and mark.is_nested_under(self._label):
            return True  # An item of a list, not a speaker.
        return mark.weak and mark.mid_line

    def _pass(self, mark: Mark) -> Reading[None]:
        """Move past a mark that comes before the step."""
        scan = self.scan
        if mark.kind == "think":
            yield from pass_reasoning(scan, mark)
            return
        if mark.kind == "action_input":
            self.step_start = mark.start
            raise missing_tool(scan.tools)
        scan.take(mark)
        if mark.kind == "thought":
            scan.take_label(mark)
            if self._preamble and not self._empty_step:
                scan.note("text_before")
                self.thought.clear()
            self._label, self._preamble, self._thinking = mark, False, True
            self.thought.new_line()
            yield from scan.source.skip_space()
        elif mark.kind == "fence":
            scan.fenced = not scan.fenced
            if scan.fenced:
                self._wrapped = not self.thought.parts and mark.word in ("", "text", "plaintext", "markdown")
            if self._thinking and not self._wrapped:
                (self.thought.defer if scan.fenced else self.thought.add)(mark.text)
        else:
            scan.note({"fragment": "stop_fragment", "special": "special_token"}.get(mark.kind, "text_before"))

    def _read_step(self, mark: Mark) -> Reading[Action | Finish | None]:
        """The step that `mark` begins, or None if it turns out to begin none."""
        scan, source = self.scan, self.scan.source
        self.step_start = mark.start
        step: Action | Finish | NoTool | None
        if mark.kind == "blob":
            step = yield from self._read_bare_blob(mark)
        elif mark.kind == "call":
            scan.take(mark)
            if not (yield from source.peek(_CALL_AHEAD)):
                self._add(mark.text)
                return None
            step = yield from read_blob(scan, announced=True)
        else:
            scan.take_label(mark)
            if scan.fenced:
                scan.note("fence")
            if mark.kind == "action":
                step = yield from read_action(scan, mark)
            else:
                step = (yield from read_answer(scan, mark)) or NoTool.FINAL
        if isinstance(step, NoTool):
            self._empty_step, self._thinking = self._empty_step or step, False
            return None
        if step and self._empty_step:
            if isinstance(step, Action) and (self._empty_step is NoTool.NONE or self._stray_input):
                raise missing_tool(scan.tools)
            scan.note("empty_step")
        return step

    def _read_bare_blob(self, mark: Mark) -> Reading[Action | Finish | NoTool | None]:
        scan, source = self.scan, self.scan.source
        step = yield from read_blob(scan, announced=False, mid_line=mark.mid_line)
        if step is None:
            self.step_start, self._blobs_from = None, max(source.pos, mark.start + 1)
            source.seek(mark.start)
        return step

    def _refuse_at_end(self, mark: Mark) -> None:
        scan = self.scan
        if mark.kind == "half":
            self.step_start = mark.start
            raise cut_off("a label")
        if scan.source.truncated:
            raise cut_off("its step")
        if self._empty_step is NoTool.FINAL:
            raise empty_answer()
        if self._empty_step or self._stray_input:
            raise missing_tool(scan.tools)
        if not self.thought.parts:
            raise Refusal("empty", "Your reply is empty. Write an action with its input, or the final answer.")
        raise Refusal(
            "no_label",
            'Your reply has no action and no final answer. Write "Action:" with a tool\'s name and "Action Input:" '
            'with its input, or "Final Answer:" with the answer.',
        )
