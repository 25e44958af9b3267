"""Where reasoning starts and ends, in a prompt, in a grammar, and in a reply whose prompt we can't see."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..parser import LABELS, REASONING_MARKS
from .base import Chunk

CLOSING = dict(REASONING_MARKS)
# Harmony's closing ends a turn in other formats, so it means nothing without its opening.
LONE_CLOSINGS = tuple(closing for closing in CLOSING.values() if closing != "<|end|>")
_QUOTES = tuple("`\"'“‘「(")

_LONE_CLOSING = re.compile("|".join(map(re.escape, LONE_CLOSINGS)))
_STEP = re.compile(rf"\s*(?:[*#]*\s*(?:{'|'.join(map(re.escape, LABELS))})[^\n:：]{{0,8}}[:：]|[<{{\[])", re.IGNORECASE)


def awaited_closing(prompt: str) -> str:
    """The mark that would close the reasoning which `prompt` ends by opening, or nothing."""
    end = prompt[-100:].rstrip()
    return next((closing for opening, closing in REASONING_MARKS if end.endswith(opening)), "")


def closed(prompt: str) -> str:
    """The prompt, with reasoning that it opens closed at once."""
    return f"{prompt}\n{closing}\n\n" if (closing := awaited_closing(prompt)) else prompt


def after_reasoning(grammar: str, closing: str) -> str:
    """A GBNF grammar that allows any text up to `closing`, and then what `grammar` allows."""
    first, *rest = (f"\\x{ord(char):02x}" for char in closing)
    unfinished = ""  # a start of the closing mark that turns into something else
    for char in reversed(rest):
        goes_on = f' | "{char}" {unfinished}' if unfinished else ""
        unfinished = f"([^{first}{char}] [^{first}]*{goes_on})?"
    # A rule of its own, which llguidance reads as one lexeme: it never backs out of a longer one that it has begun.
    reasoning = f'[^{first}]* ("{first}" {unfinished})* {json.dumps(closing)}'
    rest_of_it = re.sub(r"(?m)^\s*root\s*::=", "after-reasoning ::=", grammar)
    return f"root ::= reasoning-text [\\n]{{0,2}} after-reasoning\nreasoning-text ::= {reasoning}\n{rest_of_it}"


class UnseenOpening:
    """Holds a reply back until it shows whether a template that we can't see had opened reasoning for it.

    `found` is None until that is known. A reply that the cap cuts short before then is `in_doubt`.
    """

    def __init__(self, cut_is_reasoning: bool = False) -> None:
        self.found: bool | None = None
        self.in_doubt = False
        self._cut_is_reasoning = cut_is_reasoning

    def read(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        held: list[Chunk] = []
        text = ""
        for chunk in (chunks := iter(chunks)):
            held.append(chunk)
            text += chunk.text
            marked = bool(chunk.reasoning) or text[:100].lstrip().startswith(tuple(CLOSING))
            if not marked and (end := _end_of_reasoning(text, 0 if chunk.finish else len(text) - len(chunk.text) - 20)):
                self.found = True
                tokens = tuple(token for earlier in held for token in earlier.tokens)
                yield replace(chunk, text=text[end.end() :], reasoning=text[: end.start()] or "\n", tokens=tokens)
            elif not marked and chunk.finish == "length" and self._cut_is_reasoning:
                self.in_doubt = bool(text)
                yield replace(chunk, text="", reasoning=text)
            elif marked or chunk.finish:
                self.found = False
                yield from (
                    replace(earlier, prompt_tokens=chunk.prompt_tokens, completion_tokens=chunk.completion_tokens)
                    for earlier in held
                )
            else:
                continue
            yield from chunks
            return


def _end_of_reasoning(text: str, start: int) -> re.Match[str] | None:
    """The first closing mark that a step follows, or that the text doesn't just mention."""
    marks = _LONE_CLOSING.finditer(text, max(0, start))
    return next((mark for mark in marks if _STEP.match(text, mark.end()) or not _is_mention(text, mark)), None)


def _is_mention(text: str, mark: re.Match[str]) -> bool:
    """In quotes or a code block, paired with an opening, or inside a line of a sentence or of a labelled step."""
    before, following = text[: mark.start()], text[mark.end() : mark.end() + 1]
    paired = any(closing == mark[0] and opening in before for opening, closing in REASONING_MARKS)
    if paired or before.endswith(_QUOTES) or before.count("```") % 2:
        return True
    in_sentence = before.endswith(" ") and not following.isalnum()
    in_step = bool(_STEP.match(text)) and following != "\n"
    return bool(before.rpartition("\n")[2].strip()) and (in_sentence or in_step)
