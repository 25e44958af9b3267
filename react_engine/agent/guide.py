"""Narrows a redraw's grammar to the calls that are worth a try, with inputs from what the run has seen."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

import regex

from ..prompting import Narrowing, Step, input_kind, is_small_talk, only_reads, relevance, stems
from ..tools import ArgumentError, Tool
from .grounding import known_text, numbers_in
from .run import Run
from .things import content_stems, is_name, phrases, stands_out, things_in

_COUNT = regex.compile(r"(?<![\w.,])\d[\d.,]*(?= (?:\p{L}+ )?(?:\p{L}+s|people)\b)")  # "9 boxes", and not "in 1999"
_ASKS_AN_AMOUNT = regex.compile(r"(?i)\b(?:how \w+|total|(?:al)?together|combined|in all|costs?|pay|weigh)\b")
_CHAINED = regex.compile(r"['’]s\b| (?:of|that|who|whose|where|which|what|and) ")  # as in "Where is Ada's boss?"
_MOST_NUMBERS = 30
_SHORT_RESULT = 200  # characters
_VERBS = stems("get find search look lookup read count tell show list give")


def after_failure(run: Run) -> Narrowing | None:
    """A thing that the model asked about is never swapped for another: it is mended, or goes to another tool."""
    failures = _failures(run)
    first = failures[0]  # the model's own choice
    tool, asked = run.toolbox[first.tool], str(first.input)
    if input_kind(tool) != "text":
        return to_nearest_tool(run)
    if run.transcript.steps:
        learnt = _learnt(run)
        inputs = [*_same_thing(asked, tool), *([] if asked in learnt else learnt)]
        return _to(run, [tool], inputs) or to_nearest_tool(run)
    if not _names_a_thing(run, asked):
        things = _things(run, run.transcript.question)
        marked = [thing for thing in things if stands_out(thing, run.transcript.question)]
        return _to_likeliest(run, [*filter(is_name, marked)] or marked or things) or _to_likeliest(run, things)
    mended = _same_thing(asked, tool)
    within = [thing for thing in _things(run, asked) if is_name(thing) or thing.isdigit()]
    return _to(run, [tool], mended) or _to_likeliest(run, [*mended, *within])


def is_astray(run: Run) -> bool:
    """A result is in, and the failed call neither used it nor went to a tool that anything else speaks for."""
    failures, steps = _failures(run), run.transcript.steps
    first, asked = failures[0], str(failures[0].input)
    if not steps or not steps[-1].ok or input_kind(run.toolbox[first.tool]) != "text":
        return False
    learnt = _learnt(run)
    if stems(asked) & stems(" ".join(learnt)) or asked in learnt:
        return False
    if stems(first.tool) & stems(run.transcript.question) - _VERBS:
        return False
    wanted_before = any(step.tool == first.tool for step in run.calls[: -len(failures)])
    return not (wanted_before and len(failures) == 1 and _things(run, " ".join(learnt)))


def goes_too_far(run: Run, tool: Tool) -> bool:
    """The last result restates a plain question and adds a word, and the question doesn't name this lookup."""
    question, steps = run.transcript.question, run.transcript.steps
    if not steps or not steps[-1].ok or len(steps[-1].observation) > _SHORT_RESULT or run.history:
        return False
    asked = content_stems(question)
    if len(asked) < 2 or not asked <= stems(steps[-1].observation) or _CHAINED.search(question):
        return False
    is_new_lookup = input_kind(tool) == "text" and tool in _untried(run) and not stems(tool.name) & asked
    return is_new_lookup and any(map(str.isalpha, _learnt(run)))


def to_nearest_tool(run: Run) -> Narrowing | None:
    """The untried tools that share most words with the question."""
    tools = _untried(run)
    scores = _scores(run, tools)
    nearest = [tool for tool, score in zip(tools, scores, strict=True) if score > max(scores) / 2]
    return _to(run, nearest, [*_things(run, run.transcript.question), *_learnt(run)])


def to_next_hop(run: Run) -> Narrowing | None:
    """An untried tool that the question calls for, on a value from the last result."""
    question, steps = run.transcript.question, [step for step in run.transcript.steps if step.ok]
    if not steps or len(steps[-1].observation) > _SHORT_RESULT:
        return None
    wanted = stems(question) - stems(" ".join(step.tool for step in steps)) - _VERBS
    unmet = wanted - _met(run) - stems(" ".join(step.observation for step in steps))
    learnt = _learnt(run)
    described = unmet if any(map(is_name, learnt)) else set()
    used = numbers_in(" ".join(f"{step.input} {step.observation}" for step in steps))
    counts = numbers_in(" ".join(_COUNT.findall(question))) if _ASKS_AN_AMOUNT.search(question) else set()
    called_for = [
        tool
        for tool in _untried(run)
        if (
            input_kind(tool) == "text"
            and tool.text_parameter
            and (stems(tool.name) & wanted or stems(tool.description) & described)
        )
        or (input_kind(tool) == "arithmetic" and counts - used and numbers_in(steps[-1].observation))
    ]
    return _to(run, called_for, learnt)


def to_skipped_tool(run: Run, answer: str) -> Narrowing | None:
    """After a turn that needed no tool, a small model makes up its next answer too."""
    after_mere_talk = run.history and not run.history[-1].steps and not run.transcript.steps
    is_news = after_mere_talk and not is_small_talk(run.transcript.question) and stems(answer) - stems(known_text(run))
    return to_nearest_tool(run) if is_news else None


def to_finding(run: Run, answer: str) -> Narrowing | None:
    """What the last lookup found, for an answer that only gives back what was looked up."""
    question, steps = run.transcript.question, run.transcript.steps
    if not steps or not (last := steps[-1]).ok or len(last.observation) > _SHORT_RESULT:
        return None
    said = answer.casefold().removesuffix(".")
    echoes = str(last.input).casefold() in said and said in question.casefold() and len(said.split()) <= 3
    chooses = regex.search(r"(?i)\bor\b", question) or any(step.tool == last.tool for step in steps[:-1])
    if chooses or not echoes:
        return None
    looked_up = any(tool.name == last.tool and input_kind(tool) == "text" for tool in _readers(run))
    found = tuple(_learnt(run)) if looked_up else ()
    return Narrowing({}, (), found) if found else None


def _to_likeliest(run: Run, inputs: Sequence[str]) -> Narrowing | None:
    """With nothing known yet any lookup is worth a try: the nearest first, and one that has failed later."""
    failures = _failures(run)
    tools, doubts = _readers(run), dict.fromkeys(run.toolbox, 1.0)
    for step in failures:  # with a name the tool was likely wrong, and with another word the input may have been
        if _names_a_thing(run, text := str(step.input)):
            doubts[step.tool] *= 3 if is_name(text) or step is failures[0] else 1.4
    scores = _scores(run, tools)
    ranks = {
        tool.name: (1 + score) / doubts[tool.name]
        for tool, score in zip(tools, scores, strict=True)
        if _to(run, [tool], inputs) and (input_kind(tool) == "text" or (score and tool in _untried(run)))
    }
    return _to(run, [tool for tool in tools if tool.name in ranks and ranks[tool.name] == max(ranks.values())], inputs)


def _scores(run: Run, tools: Sequence[Tool]) -> list[float]:
    """By the words, of the question and the first thought, that no tool has met. Two numbers speak for a calculator."""
    text = " ".join([run.transcript.question, *(step.thought for step in run.calls[:1])])
    scores = relevance(stems(text) - _met(run) - _VERBS, list(map(_wording, tools)))
    at_hand = [run.transcript.question, *(step.observation for step in run.transcript.steps if step.ok)]
    bonus = 2 * (len(numbers_in(" ".join(at_hand))) > 1)
    return [score + bonus * (input_kind(tool) == "arithmetic") for tool, score in zip(tools, scores, strict=True)]


def _met(run: Run) -> set[str]:
    done = [run.toolbox[step.tool] for step in run.transcript.steps if step.ok and step.tool in run.toolbox]
    return stems(" ".join(map(_wording, done)))


def _wording(tool: Tool) -> str:
    return f"{tool.name} {tool.description}"


def _readers(run: Run) -> list[Tool]:
    return list(filter(only_reads, run.transcript.prompter.tools.values()))


def _untried(run: Run) -> list[Tool]:
    tried = {step.tool for step in (*_failures(run), *run.transcript.steps)}
    return [tool for tool in _readers(run) if tool.name not in tried]


def _to(run: Run, tools: Sequence[Tool], inputs: Sequence[str]) -> Narrowing | None:
    numbers = tuple(f"{number:f}" for number in sorted(numbers_in(known_text(run))))[:_MOST_NUMBERS]
    allowed: dict[str, tuple[str, ...] | None] = {}
    for tool in tools:
        if input_kind(tool) == "text" and tool.text_parameter:
            tried = {str(step.input).casefold() for step in run.calls if step.tool == tool.name}
            if left := tuple(
                each for each in dict.fromkeys(inputs) if each.casefold() not in tried and _fits(tool, each)
            ):
                allowed[tool.name] = left
        elif input_kind(tool) != "arithmetic" or len(numbers) > 1:
            allowed[tool.name] = None
    return Narrowing(allowed, numbers) if allowed else None


def _failures(run: Run) -> list[Step]:
    """Those that the model has not seen: the redrawn ones, and the last call if it is still being judged."""
    seen = set(map(id, run.transcript.steps))  # a repeat can equal a step that it has seen
    hidden = takewhile(lambda step: not step.ok and id(step) not in seen, reversed(run.calls))
    return list(hidden)[::-1]


def _things(run: Run, text: str) -> list[str]:
    """With its numbers, which may be ids, but for those that count something in the question."""
    kinds = stems(" ".join(map(_wording, run.transcript.prompter.tools.values())))
    counts = _COUNT.findall(run.transcript.question)
    numbers = [phrase for phrase in phrases(text) if phrase.isdigit() and phrase not in counts]
    return [*things_in(text, kinds), *numbers]


def _names_a_thing(run: Run, text: str) -> bool:
    """One that the conversation has spoken of."""
    if text.isdigit():
        return text in _things(run, run.transcript.question)
    known = known_text(run).casefold()
    return any(thing.casefold() in known for thing in _things(run, text) if not thing.isdigit())


def _learnt(run: Run) -> list[str]:
    """The things in the last result that hold no word of the question: its names, if it has any."""
    last = next((step.observation for step in reversed(run.transcript.steps) if step.ok), "")
    asked = {phrase.casefold() for phrase in phrases(run.transcript.question)}
    new = [thing for thing in _things(run, last) if not asked & set(thing.casefold().split())]
    return list(filter(is_name, new)) or new


def _fits(tool: Tool, phrase: str) -> bool:
    with suppress(ArgumentError):
        return bool(tool.bind(phrase))
    return False


def _same_thing(text: str, tool: Tool) -> list[str]:
    """The text less a count, an article, a plural or a word of the tool's own. New York is not York."""
    own_words = stems(_wording(tool))
    worded = (phrase for phrase in phrases(text) if not regex.search(r"\b\d", phrase))
    return [phrase for phrase in worded if len(stems(phrase) - own_words) >= len(stems(text) - own_words)]
