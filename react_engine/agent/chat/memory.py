"""What the model is shown of a conversation: a window of its last turns, a summary, and turns recalled by meaning."""

from collections.abc import Sequence
from dataclasses import replace

from ...models import ModelError, Request
from ...prompting import Exchange, Prompt, Prompter, Transcript, Turn, estimate_tokens
from ...prompting.transcript import FIXED_SHARE
from ..events import notice
from ..loop.effects import Flow
from ..loop.meter import Meter
from ..loop.reply import Reply, receive
from ..result import STATUSES, Stop
from ..setup import Setup
from .conversation import Conversation

_LONGEST_NOTE = 400  # tokens, for the summary and for the recalled turns


class Memory:
    """Shares out the context that the template leaves: half for the window, and an eighth for each kind of note."""

    def __init__(self, setup: Setup, prompter: Prompter, context_size: int, window: int | None) -> None:
        self._models, self._prompter, self._template = setup.models, prompter, prompter.template
        room = context_size - setup.settings.reply_room(context_size)
        self._free = room - min(prompter.size, int(room * FIXED_SHARE))
        self._window = min(window or self._free // 2, self._free * 3 // 4)
        self._note = min(self._free // 8, _LONGEST_NOTE)
        self._size_with_no_turn = Transcript(prompter, "").size
        self._sizes: dict[int, int] = {}  # by the turn's number

    def slide(self, conversation: Conversation) -> Flow[list[Exchange]]:
        """The turns to show. A full window drops half of itself, so that the prompt's start seldom changes."""
        turns, start = conversation.turns, conversation.window_start
        self._sizes = {n: self._sizes.get(n) or self._size(turns[n]) for n in range(start, len(turns))}
        size = sum(self._sizes.values())
        if size <= self._window:
            return turns[start:]
        while size > self._window // 2 and start < len(turns) - 1:
            size -= self._sizes[start]
            start += 1
        count, conversation.window_start = start - conversation.window_start, start
        if count:
            yield notice("context", f"The oldest {count} turn(s) left the model's window.")
        if size <= self._window:
            return turns[start:]
        yield notice("context", "The last turn is too long for the model's window, so it is shown shortened.")
        return [self._squeezed(turns[-1])]

    def summarize(self, conversation: Conversation, meter: Meter) -> Flow[None]:
        """At most one call a turn. Turns that it leaves out, or fails on, wait for the next."""
        waiting = range(conversation.summarized, conversation.window_start)
        if not waiting:
            return
        block: list[Exchange] = []
        room, wording = self._free * 3 // 4, estimate_tokens(self._summary_prompt("", []))
        for number in waiting:
            turn = self._quoted(conversation.turns[number], self._free // 2)
            room -= estimate_tokens(self._summary_prompt("", [turn])) - wording
            if block and room < 0:
                break
            block.append(turn)
        prompt = self._summary_prompt(self._clipped(conversation.summary, self._note), block)
        for model in self._models:
            try:
                meter.check_time()
                allowed = min(self._note, *meter.affordable(model.name, estimate_tokens(prompt)).values())
                stop = self._prompter.writer.stop_words
                request = Request(Prompt("", (Turn("user", prompt),)), allowed, stop=stop, deadline=meter.deadline)
                reply = yield from receive(model, request, meter, Reply)
                if summary := self._template.escaper.restore(reply.text.strip()):
                    conversation.summary = self._clipped(summary, self._note)
                    conversation.summarized += len(block)
                    return
                reason = f"{model.name} wrote nothing."
            except Stop as limit:
                reason = STATUSES[limit.status]
            except ModelError as error:
                reason = str(error)
        yield notice("context", f"The summary was not updated, and the next turn will try again. {reason}")

    def notes(self, summary: str, recalled: Sequence[Exchange]) -> str:
        """The text to show before the question."""
        parts = []
        if summary:
            parts.append(self._template.block("summary", summary=self._clipped(summary, self._note)))
        if recalled:
            quoted = [self._quoted(turn, self._note // len(recalled)) for turn in recalled]
            parts.append(self._template.block("recalled", exchanges=quoted))
        return "\n".join(parts)

    def _summary_prompt(self, summary: str, turns: Sequence[Exchange]) -> str:
        return self._template.block("summarize", summary=self._template.escaper.escape(summary), exchanges=turns)

    def _size(self, turn: Exchange) -> int:
        return Transcript(self._prompter, "", [turn]).size - self._size_with_no_turn

    def _squeezed(self, turn: Exchange) -> Exchange:
        """Within the window: the words come first, and then as many of the last steps as fit."""
        turn = replace(self._within(turn, self._window * 3 // 4), thought="")
        while turn.steps and self._size(turn) > self._window:
            turn = replace(turn, steps=turn.steps[1:])
        return turn

    def _quoted(self, turn: Exchange, tokens: int) -> Exchange:
        """For a block that quotes it. Where there is no answer to believe, the last result stands for one."""
        answer = turn.answer if turn.believed else "".join(step.observation for step in turn.steps[-1:])
        turn, escape = self._within(Exchange(turn.question, answer), tokens), self._template.escaper.escape
        return Exchange(escape(turn.question), escape(turn.answer or ""))

    def _within(self, turn: Exchange, tokens: int) -> Exchange:
        """The question and the answer get half each, and either may use what the other leaves."""
        question = self._clipped(turn.question, max(tokens // 2, tokens - estimate_tokens(turn.answer or "")))
        answer = turn.answer and self._clipped(turn.answer, max(tokens // 2, tokens - estimate_tokens(question)))
        return replace(turn, question=question, answer=answer)

    def _clipped(self, text: str, tokens: int) -> str:
        if (size := estimate_tokens(text)) <= tokens:
            return text
        kept = len(text)
        while size > tokens and kept:
            kept = min(kept * tokens // size, kept - 1)
            mark = self._template.block("shortened", count=len(text) - kept)
            clipped = f"{text[: kept - kept // 4]} {mark} {text[len(text) - kept // 4 :]}"
            size = estimate_tokens(clipped)
        return clipped
