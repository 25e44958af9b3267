"""Decides how much of an answer a client is sent while the model is still writing it."""

from collections.abc import Iterator

from ..agent import Completed, Event, Observed, Prompted, Text, Withdrawn
from ..parser import Finish
from .errors import ApiError

_ESCAPES = (
    "\\:",
    "\\：",
)  # A label that the model copies from its prompt loses this backslash once the answer is whole.


class Outlet:
    """Text that was sent can't be taken back. So if the agent withdraws it, nothing more is sent until the run ends.

    `sample` is the answer in the prompt's instructions, a copy of which the agent would correct.
    """

    def __init__(self, *, early: bool, stop: tuple[str, ...] = (), sample: str | None = None) -> None:
        self.draft = ""  # the answer that is being written
        self._early, self._stop, self._sample = early, stop, sample or ""
        self._held = stop if sample is None else (*stop, *_ESCAPES)
        self._sent = ""
        self._own_format = self._led_to_a_call = False

    def take(self, event: Event) -> Iterator[str]:
        """The text that this event lets us send."""
        if isinstance(event, Text) and event.kind == "answer":
            self.draft += event.text
            if self._early and not self._sample.startswith(self.draft):
                piece = _before(self.draft[len(self._sent) :], self._held, or_their_start=True)
                self._sent += piece
                yield from filter(None, [piece])
        elif isinstance(event, Withdrawn):
            self.draft = ""
            self._early &= not self._sent
        elif isinstance(event, Prompted):
            self._own_format = bool(event.request.prompt.tools)
        elif isinstance(event, Completed) and self._sent and self._own_format:
            # There, prose shows itself to be no answer only when a call, good or broken, follows it.
            self._led_to_a_call |= not isinstance(event.read, Finish)
        elif isinstance(event, Observed) and event.step.kind != "doubted":
            self._early = False  # The run may now end in failure, with an answer that is only a guess.

    def rest(self, answer: str) -> str:
        """What is still to send of the final answer. Raises ApiError if the client has the start of another."""
        answer = _before(answer, self._stop)
        if answer.startswith(self._sent):
            return answer[len(self._sent) :]
        if self._led_to_a_call:
            return f"\n\n{answer}"
        raise ApiError(502, "reply_interrupted", "The model's reply broke off, and the text so far is void. Ask again.")


def _before(text: str, words: tuple[str, ...], or_their_start: bool = False) -> str:
    """The text up to the first of the words, or up to an end that may grow into one."""
    end = min((at for word in words if (at := text.find(word)) >= 0), default=len(text))
    if or_their_start:
        tails = range(max(len(text) - max(map(len, words), default=0), 0), end)
        end = next((at for at in tails if any(word.startswith(text[at:]) for word in words)), end)
    return text[:end]
