"""Gets one readable step from the model, by the cheapest means that works."""

from ..parser import Action, Finish, FormatError
from ..prompting import Expect
from .draw import Ask, draw
from .events import Correction, Withdrawn, Yielding
from .reply import Reply
from .result import Stop
from .run import Run

_ABOUT_AN_ACTION = ("unknown_tool", "invalid_input", "too_deep")
_THOUGHT_KEPT = 400  # characters


def corrected(run: Run, expect: Expect = "step") -> Yielding[Action | Finish]:
    """The first correction is feedback, and the later ones also write the next label for the model."""
    settings, prompter = run.settings, run.transcript.prompter
    demand = prompter.template.block("must_act", tool_names=list(prompter.tools)) if expect == "action" else ""
    ask = Ask(expect, aside=demand)
    budget = settings.max_corrections if settings.feedback or settings.prefill else 0
    for attempt in range(budget + 1):
        reply = yield from draw(run, ask)
        read = reply.read
        if expect == "action" and isinstance(read, Finish):
            read = FormatError("missing_tool", "A tool must be used.")
        if isinstance(read, Finish) and read.answer == prompter.template.block("sample_answer"):
            read = FormatError("format_echo", "The answer is the instructions' sample.")
        if not isinstance(read, FormatError):
            return read
        if attempt == budget or reply.cut_by not in (None, "max_tokens"):
            break
        prefill = settings.prefill and (attempt > 0 or not settings.feedback)
        feedback = run.transcript.prompter.correction(read) if settings.feedback else ""
        aside = f"{feedback}\n{demand}".strip()
        ask = Ask(expect, aside=aside)
        if prefill:
            label = _likely_label(run, read, reply) if expect == "step" else expect
            ask = Ask(label, "" if reply.cut_by else read.thought[:_THOUGHT_KEPT], aside)
        if reply.shown:
            yield Withdrawn()
        yield Correction(read.code, "prefill" if prefill else "feedback")
    if reply.cut_by and reply.answer:
        raise Stop(reply.cut_by, reply.answer.strip())
    if reply.shown:
        yield Withdrawn()
    raise Stop(reply.cut_by or "format_error")


def best_answer(run: Run) -> Yielding[str | None]:
    """Asked once, when the run is over anyway."""
    try:
        reply = yield from draw(run, Ask("answer", aside=run.transcript.prompter.template.block("best_answer")))
    except Stop:
        return None
    return reply.read.answer if isinstance(reply.read, Finish) else reply.answer.strip() or None


def _likely_label(run: Run, error: FormatError, reply: Reply) -> Expect:
    """What the model seems to have been trying to write."""
    if not run.toolbox or reply.answer or error.code == "empty_answer":
        return "answer"
    if error.code in _ABOUT_AN_ACTION or any(name in reply.text for name in run.toolbox):
        return "action"
    nothing_known_yet = not run.transcript.steps and not run.history
    return "action" if nothing_known_yet and error.code != "missing_tool" else "answer"
