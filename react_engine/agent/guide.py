"""Narrows a redraw's grammar to the calls that are worth a try, with inputs from what the run has seen."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import regex

from ..prompting import Narrowing, Step, input_kind, is_small_talk, only_reads, relevance, stems
from ..tools import ArgumentError, Tool
from .grounding import known_text, numbers_in
from .run import Run

_STRETCH = regex.compile(r"(?:[\p{L}\p{N}]+(?:[-_.@/:][\p{L}\p{N}]+)* ?)+")
_COUNT = regex.compile(r"(?<![\w.,])\d[\d.,]*(?= (?:\p{L}+ )?\p{L}+s\b)")  # as in "9 boxes", and not "in 1999"
_ASKS_AN_AMOUNT = regex.compile(r"(?i)\b(?:how (?:many|much)|total|altogether)\b")
_LONGEST_PHRASE = 3  # words
_TEXT_READ = 600  # characters; this bounds the grammar
_MOST_NUMBERS = 30
_SHORT_RESULT = 200  # characters
_VERBS = stems("get find search look lookup read count tell show list give")


def after_failure(run: Run, failed: Step) -> Narrowing | None:
    """The same tool with its input mended, or else the untried tool nearest to the question."""
    tool, question = run.toolbox[failed.tool], run.transcript.question
    again = [tool] if input_kind(tool) == "text" and _failed_tools(run).count(tool.name) <= 2 else []
    learnt = [] if str(failed.input) in _learnt(run) else _learnt(run)
    mended = _to(run, again, [*_same_thing(str(failed.input), tool), *learnt])
    if mended or run.transcript.steps:
        return mended or to_nearest_tool(run)
    # With nothing known yet, any lookup is worth a try.
    lookups = [each for each in _untried(run) if input_kind(each) == "text"]
    in_words = [] if _worded(str(failed.input)) else again
    return to_nearest_tool(run) or _to(run, in_words, _worded(question)) or _to(run, lookups, [*_phrases(question)])


def is_astray(run: Run, failed: Step) -> bool:
    """A result is in, and the call neither used it nor went to a tool that anything else speaks for."""
    if not run.transcript.steps or not run.transcript.steps[-1].ok or input_kind(run.toolbox[failed.tool]) != "text":
        return False
    wanted_before = any(step.tool == failed.tool for step in run.calls[:-1])
    uses_result = stems(str(failed.input)) & stems(" ".join(_learnt(run))) or str(failed.input) in _learnt(run)
    return not (wanted_before or uses_result or stems(failed.tool) & stems(run.transcript.question) - _VERBS)


def to_nearest_tool(run: Run) -> Narrowing | None:
    """The untried tools that share most words with the question. Two numbers speak for a calculator."""
    tools, question = _untried(run), run.transcript.question
    done = [run.toolbox[step.tool] for step in run.transcript.steps if step.ok and step.tool in run.toolbox]
    not_yet_met = stems(question) - stems(" ".join(map(_wording, done)))
    scores = relevance(not_yet_met, list(map(_wording, tools)))
    if len(numbers_in(known_text(run))) > 1:
        scores = [score + 2 * (input_kind(tool) == "arithmetic") for tool, score in zip(tools, scores, strict=True)]
    nearest = [tool for tool, score in zip(tools, scores, strict=True) if score > max(scores) / 2]
    return _to(run, nearest, [*_phrases(question), *_learnt(run)])


def to_next_hop(run: Run) -> Narrowing | None:
    """An untried tool that the question calls for, on a value from the last result."""
    question, steps = run.transcript.question, [step for step in run.transcript.steps if step.ok]
    if not steps or len(steps[-1].observation) > _SHORT_RESULT:
        return None
    wanted = stems(question) - stems(" ".join(step.tool for step in steps)) - _VERBS
    used = numbers_in(" ".join(f"{step.input} {step.observation}" for step in steps))
    counts = numbers_in(" ".join(_COUNT.findall(question))) if _ASKS_AN_AMOUNT.search(question) else set()
    called_for = [
        tool
        for tool in _untried(run)
        if (input_kind(tool) == "text" and tool.text_parameter and stems(tool.name) & wanted)
        or (input_kind(tool) == "arithmetic" and counts - used and numbers_in(steps[-1].observation))
    ]
    return _to(run, called_for, _learnt(run))


def to_skipped_tool(run: Run, answer: str) -> Narrowing | None:
    """After a turn that needed no tool, a small model makes up its next answer too."""
    after_mere_talk = run.history and not run.history[-1].steps and not run.transcript.steps
    is_news = after_mere_talk and not is_small_talk(run.transcript.question) and stems(answer) - stems(known_text(run))
    return to_nearest_tool(run) if is_news else None


def _wording(tool: Tool) -> str:
    return f"{tool.name} {tool.description}"


def _untried(run: Run) -> list[Tool]:
    tried = {*_failed_tools(run), *(step.tool for step in run.transcript.steps)}
    return [tool for tool in run.transcript.prompter.tools.values() if tool.name not in tried and only_reads(tool)]


def _to(run: Run, tools: Sequence[Tool], phrases: Sequence[str]) -> Narrowing | None:
    numbers = tuple(f"{number:f}" for number in sorted(numbers_in(known_text(run))))[:_MOST_NUMBERS]
    inputs: dict[str, tuple[str, ...] | None] = {}
    for tool in tools:
        if input_kind(tool) == "text" and tool.text_parameter:
            tried = {str(step.input).casefold() for step in run.calls if step.tool == tool.name}
            if left := tuple(
                each for each in dict.fromkeys(phrases) if each.casefold() not in tried and _fits(tool, each)
            ):
                inputs[tool.name] = left
        elif input_kind(tool) != "arithmetic" or len(numbers) > 1:
            inputs[tool.name] = None
    return Narrowing(inputs, numbers) if inputs else None


def _failed_tools(run: Run) -> list[str]:
    """Since the last call that worked."""
    since = max((number + 1 for number, step in enumerate(run.calls) if step.ok), default=0)
    return [step.tool for step in run.calls[since:]]


def _learnt(run: Run) -> list[str]:
    """The phrases of the last result that hold no word of the question."""
    last = next((step.observation for step in reversed(run.transcript.steps) if step.ok), "")
    asked = {phrase.casefold() for phrase in _phrases(run.transcript.question)}
    return [phrase for phrase in _phrases(last) if not asked & set(phrase.casefold().split())]


def _fits(tool: Tool, phrase: str) -> bool:
    with suppress(ArgumentError):
        return bool(tool.bind(phrase))
    return False


def _same_thing(text: str, tool: Tool) -> list[str]:
    """The text less a count, an article, a plural or a word of the tool's own. New York is not York."""
    own_words = stems(_wording(tool))
    return [phrase for phrase in _worded(text) if len(stems(phrase) - own_words) >= len(stems(text) - own_words)]


def _worded(text: str) -> list[str]:
    return [phrase for phrase in _phrases(text) if not regex.search(r"\b\d", phrase)]


def _phrases(text: str) -> Iterator[str]:
    for stretch in _STRETCH.findall(text[:_TEXT_READ]):
        words = stretch.split()
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
                yield (phrase := " ".join(words[start:end]))
                yield from _singulars(phrase)


def _singulars(phrase: str) -> Iterator[str]:
    """Of a common noun: Jonas is not more than one Jona."""
    if regex.search(r"\b\p{Ll}{2,}[^s\s]s$", phrase):
        yield phrase[:-1]
        if phrase.endswith("ies"):
            yield phrase[:-3] + "y"
        elif regex.search(r"(?:[sxzo]|[cs]h)es$", phrase):
            yield phrase[:-2]
