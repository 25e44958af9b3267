"""What a model could have learnt in a run, and the values in a step that come from elsewhere."""

from decimal import Decimal
from functools import lru_cache

import regex

from ..parser import Action, Finish
from ..prompting import Exchange, Prompter, input_kind
from .run import Run
from .sums import sums_in

_NUMBER = regex.compile(r"[0-9]{1,40}(?:\.[0-9]{1,40})?")
_THOUSANDS_COMMA = regex.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
_WORD = regex.compile(r"\p{Han}|\p{L}+")

_COUNTING = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
# Numbers that a word brings with it.
_IMPLIED: dict[str, tuple[float, ...]] = {
    **{word: (number,) for number, word in enumerate(_COUNTING.split())},
    **{word: (10 * number,) for number, word in enumerate(_TENS.split(), 2)},
    **{word: (number,) for number, word in enumerate("零一二三四五六七八九十")},
    **dict.fromkeys(["half", "twice", "double", "pair", "couple", "半", "两", "双"], (2, 0.5)),
    **dict.fromkeys(["third", "triple", "thrice"], (3,)),
    **dict.fromkeys(["quarter"], (4, 0.25, 3, 15, 25)),
    **dict.fromkeys(["dozen", "打"], (12, 6)),
    **dict.fromkeys(["percent", "percentage", "cent", "century", "百"], (100,)),
    **dict.fromkeys(["thousand", "千"], (1000,)),
    **dict.fromkeys(["million"], (1_000_000,)),
    **dict.fromkeys(["second", "minute", "hour", "时"], (60, 24, 3600)),
    **dict.fromkeys(["week", "weekly", "fortnight", "周"], (7, 14, 52)),
    **dict.fromkeys(["month", "monthly", "year", "yearly", "annual", "年"], (12, 30, 52, 365)),
}


def doubt(run: Run, choice: Action | Finish) -> str | None:
    """Why the step looks made up, if it does."""
    if isinstance(choice, Action) and _calculates_nothing(run, choice):
        return "needless_call"
    value = choice.answer if isinstance(choice, Finish) else str(choice.input or "")
    used, shown = numbers_in(value), _example_values(run.transcript.prompter)
    words = _stems(value) & shown[1] if isinstance(choice, Action) else set()
    if not used and not words:
        return None
    source = known_text(run)
    unfounded = used - known_numbers(source) - _worked_out(run, choice)
    if unfounded & shown[0] or (words == _stems(value) and words - _stems(source + run.transcript.prompter.tool_list)):
        return "copied_value"
    # With nothing to look it up in, a number that goes into a sum can only be the model's knowledge.
    may_look_up = any(input_kind(tool) != "arithmetic" for tool in run.toolbox.values())
    calculates = isinstance(choice, Finish) or (may_look_up and input_kind(run.toolbox[choice.tool]) == "arithmetic")
    return "unfounded_number" if unfounded and calculates else None


def _worked_out(run: Run, choice: Action | Finish) -> set[Decimal]:
    thoughts = (*(step.thought for step in run.transcript.steps), choice.thought)
    return {each.result for thought in thoughts for each in sums_in(thought) if each.is_right}


def _calculates_nothing(run: Run, action: Action) -> bool:
    """A lone number, or the sum that the tool's description gives as a sample."""
    tool, text = run.toolbox[action.tool], str(action.input).strip()
    if input_kind(tool) != "arithmetic" or not numbers_in(text):
        return False
    return bool(_NUMBER.fullmatch(text)) or (
        text in tool.description and not numbers_in(text) <= numbers_in(known_text(run))
    )


def known_text(run: Run) -> str:
    transcript = run.transcript
    parts = [transcript.prompter.instructions, transcript.notes]
    for exchange in (*run.history, Exchange(transcript.question, steps=tuple(transcript.steps))):
        parts += [exchange.question, exchange.answer or "", *(step.observation for step in exchange.steps if step.ok)]
    return "\n".join(parts)


def numbers_in(text: str) -> set[Decimal]:
    return set(map(Decimal, _NUMBER.findall(_THOUSANDS_COMMA.sub("", text))))


def known_numbers(text: str) -> set[Decimal]:
    """Those written in the text, and those that are fair to take from it, such as 12 for a dozen or 0.15 for 15%."""
    written = numbers_in(text) | set(map(Decimal, _NUMBER.findall(text)))
    fair = {Decimal(str(number)) for stem in _stems(text) for number in _IMPLIED.get(stem, ())}
    fair |= {tens + units for tens in fair for units in fair if tens % 10 == 0 and units < 10}
    fair |= {
        Decimal(f"{number:.{places}f}") for number in written if number != number.to_integral() for places in range(4)
    }
    if "%" in text or "percent" in text:
        fair |= {Decimal(100), *(share for n in written for share in (n / 100, 1 + n / 100, 1 - n / 100))}
    return written | fair | {Decimal(1)}


@lru_cache(maxsize=16)
def _example_values(prompter: Prompter) -> tuple[set[Decimal], set[str]]:
    """The numbers of the examples, and the words of their inputs."""
    steps = [step for example in prompter.examples for step in example.steps]
    inputs = " ".join(str(step.input or "") for step in steps)
    results = [*(step.observation for step in steps), *(example.answer or "" for example in prompter.examples)]
    return numbers_in(" ".join([inputs, *results])), _stems(inputs)


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in _WORD.findall(text.casefold())}
