"""The patterns that find labels, however they are decorated, and the other marks in a text."""

from functools import lru_cache

import regex

from .dialects import BUILT_IN, ROLES, Dialect
from .source import Cue

# Words that are common in ordinary text, and so need more evidence to count as labels.
_WEAK = {"Tool", "Input", "Answer", "AI", "Question", "问题"}

_NOTHING = "(*FAIL)"
_GAP = r"[ \t\xa0\u3000]"
_END = r"(?=\s{0,32}+(?![\s\S]))"
_LINE_START = r"(?<=(?:\A|[\n\r])\ufeff?(?P<indent>" + _GAP + "{0,40}))"
_SENTENCE_START = (
    r"""(?:(?<=[.!?]["'”)*]{0,2}[ \t]{1,4})(?<!\b(?:e\.g|i\.e)\. )|(?<=[。！？][ \t]{0,4})|(?<=[.!?])(?=\p{Lu}))"""
)
_BULLETS = r"(?:(?:(?:[-*+•>]|\d{1,3}[.)、]|(?i:step) \d{1,3}[:.])[ \t]{1,4}|#{1,6}[ \t]{0,4}){0,3})"
_BLOB = r"""(?P<blob>(?=(?:\[\s{0,16})?\{{1,2}\s{0,32}["'“]?[\w\\ ]{1,30}["'”]?[ \t]{0,4}:)[\[{])"""
_HALF_BLOB = r'\{\s{0,32}(?:"\w{0,30}"?)?'
_SPECIAL = (
    r"<\|im_start\|>assistant|<\|start_header_id\|>assistant<\|end_header_id\|>"
    r"|<[|｜][\w▁]{1,40}[|｜]>|</?s>|<(?:end|start)_of_turn>|<eos>|<pad>"
)
# A tag that a sentence talks about is text.
_TAG = (
    r"(?=<)(?!(?<=[A-Za-z,] )<[^\s>]{1,44}>(?: [a-z]|[.,;]))"
    rf"(?:(?P<think><think>)|(?P<unthink></think>)|(?P<special>{_SPECIAL}))"
)
_FENCE = (
    r"(?P<fence>(?:`{3,12}|~~~)(?P<language>[A-Za-z][\w+#-]{0,19})?"
    r"(?=[ \t]{0,16}(?:[\r\n]|\{|\[\{|<[|/]|(?![\s\S]))))"
)
# An apostrophe is no quote, and the quotes in `6" nail` and `'90s` open nothing.
_QUOTE = (
    r"""(?P<opening>“|"{3}|'{3}|(?:(?<![A-Za-z0-9.!?)\]}%])|(?<=\b[frb]))(?:"|'(?!\s|\d\ds)))"""
    r"""|(?P<quote>["”]|'(?!\w)|(?<!\w)')"""
)
_CODE_SPAN = r"(?P<text>(?P<span>`{1,3})[^`\n]{1,200}(?P=span)(?!`)|\\[\\\"'])"


def _beginnings(words: list[str], shortest: int) -> str:
    """A pattern for the first letters of any of `words`. One Chinese character says as much as a few letters."""
    starts = {word[:end] for word in words for end in range(shortest if word.isascii() else 1, len(word) + 1)}
    return "|".join(regex.escape(start) for start in sorted(starts, key=lambda start: (-len(start), start)))


def _spellings(label: str) -> str:
    pattern = r"(?:[ \t_-]|\\_){0,3}".join(map(regex.escape, label.split()))
    return f"(?P<weak>{pattern})" if label in _WEAK else pattern


class Vocabulary:
    """The cues for the built-in labels and a user's own. All repeats are bounded, as `Source` requires.

    `anywhere` finds every kind of mark, and the name of its last group is the kind. `here` matches those that count at
    a line's start, wherever it is tried. `name_end` finds what may end a tool's name.
    """

    def __init__(self, dialects: tuple[Dialect, ...]) -> None:
        latest = {label.casefold(): (label, role) for d in (*BUILT_IN, *dialects) for label, role in d.labels().items()}
        self.roles = dict(latest.values())
        words = "|".join(
            f"(?P<{role}>{'|'.join(_spellings(word) for word in self.roles if self.roles[word] == role) or _NOTHING})"
            for role in ROLES
        )
        colon = _GAP + "{0,8}[:：]"
        label = (
            rf"(?P<label>(?P<bold>\*{{1,3}}|__?)?(?P<word>(?i:{words}))(?P<number>[ _]{{0,2}}#?\d{{1,4}})?"
            rf"(?:(?(bold)(?:(?P=bold){colon}|{colon}(?: ?(?P=bold)(?!\w)|(?P=bold)|(?P<unclosed>)))|{colon})"
            # A heading or a bold line needs no colon. If that lookbehind is greedy, `regex` calls it a partial match.
            rf"|(?(weak)(*FAIL))(?(bold)(?P=bold)|(?<=##[^\n]{{1,40}}?))(?=[ \t]{{0,8}}[\r\n]))"
            r"|(?P<final>\[完成\]|【完成】)(?:[ ]?[:：])?)"
        )
        strong = [word for word in self.roles if word not in _WEAK]
        stops = [word for word in strong if self.roles[word] == "observation"]
        others = [word for word in strong if word not in stops] + ["<tool_call", "[TOOL_CALLS"]
        fragment = rf"(?P<fragment>\*{{0,2}}(?:{_beginnings(stops, 2) or _NOTHING})(?: \d{{1,4}})?{_END})"
        half = rf"(?P<half>(?:\*{{0,2}}(?:{_beginnings(others, 3)})(?: \d{{1,4}})?|{_HALF_BLOB}){_END})"
        role_name = r"(?P<role_name>Assistant:)"

        self.here = Cue(rf"(?:#{{1,6}} ?|- )?{label}|{_BLOB}|{role_name}")
        self.name_end = Cue(rf"[\r\n\[({{（]|{_TAG}|(?<![A-Za-z0-9_]){label}")
        self.anywhere = Cue(
            rf"(?<![A-Za-z0-9])(?=\S)(?:{_LINE_START}(?:{_BULLETS}{label}|{_BLOB}|{role_name}|{fragment}|{half})"
            rf"|{_SENTENCE_START}(?:{label}|{_BLOB})|(?<=[:：] ?){_BLOB})"
            rf"|(?=[<\[`~\\\"'“”])(?:{_TAG}|(?P<call><tool_call>|\[TOOL_CALLS\])|{_FENCE}|{_CODE_SPAN}"
            rf"|(?P<fence>`{{3,12}})|{_QUOTE})"
        )


vocabulary = lru_cache(maxsize=32)(Vocabulary)
