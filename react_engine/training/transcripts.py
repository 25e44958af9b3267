"""Renders worked examples as the model will see them, and marks the tokens that it is to learn."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..models.hf_checkpoint import Framing
from ..parser.values import as_json
from ..prompting import Exchange, Prompter, Step, Transcript


@dataclass(frozen=True)
class Sample:
    """A tokenised transcript."""

    tokens: tuple[int, ...]
    learnt: tuple[int, ...]  # the positions of the tokens that the model should have written
    # Where only the choice to answer is known: the tokens that must not follow the last, as they start something else.
    barred: tuple[int, ...] = ()


def samples_of(example: Exchange, prompter: Prompter, framing: Framing, observation_limit: int) -> Iterator[Sample]:
    """One sample for the whole example or, where the chat template rewrites earlier turns, one for each part."""
    abilities = framing.abilities()
    transcript = Transcript(prompter, example.question, (), "", observation_limit, abilities.continues)
    start = prompter.reply_start("step") if abilities.continues else ""
    text = ""
    spans: list[tuple[int, int]] = []

    def framed() -> str:
        return framing.framed(transcript.prompt(reply_start=start))

    for step in (*example.steps, None):
        prompt = framed()
        if not prompt.startswith(text):
            yield _tokenised(framing, text, spans)
            spans = []
        if step:
            transcript.add(step)
            reply = _call(step, prompter, framing, framed().removeprefix(prompt)).removeprefix(start)
        elif example.answer is not None:
            written = _answer(prompter, example.answer, example.declined)
            reply = written.removeprefix(start).rstrip() + framing.end_of_turn * bool(example.answer)
        else:
            written = _answer(prompter, "", False)
            reply = written.removeprefix(start).rstrip().removesuffix(prompter.writer.answer_frame[1])
        text = prompt + reply
        spans.append((len(prompt), len(text)))
    sample = _tokenised(framing, text, spans)
    if example.answer is None:
        others = [
            " " * prompter.labelled + prompter.template.block("decline", reason=""),
            *(framing.format.call_frame or ())[:1],
        ]
        firsts = (framing.tokenizer.encode(each, add_special_tokens=False)[:1] for each in others)
        sample = replace(sample, barred=tuple(token for first in firsts for token in first))
    yield sample


def _answer(prompter: Prompter, text: str, declined: bool) -> str:
    return (
        prompter.writer.answer(text, "", declined) if prompter.labelled else prompter.writer.answer_text(text, declined)
    )


def _call(step: Step, prompter: Prompter, framing: Framing, shown: str) -> str:
    """The text with which the model makes a call. `shown` is what the next prompt adds for it."""
    if prompter.labelled:
        return prompter.writer.action(step, prompter.by_name[step.tool])
    if frame := prompter.call_frame:
        return f"{frame[0]}{step.tool}{frame[1]}{as_json(step.input)}{frame[2]}{framing.end_of_turn}"
    return "".join(shown.partition(framing.end_of_turn)[:2])


def _tokenised(framing: Framing, text: str, spans: list[tuple[int, int]]) -> Sample:
    start = framing.encode("")
    encoded = framing.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    places = enumerate(encoded["offset_mapping"], len(start))
    learnt = [at for at, (first, last) in places if any(first < end and last > begin for begin, end in spans)]
    return Sample((*start, *encoded["input_ids"]), tuple(learnt))
