"""Finds the next mark that gives a text its structure, such as a label, a fence or a tag, outside quoted strings."""

from dataclasses import dataclass

import regex

from .dialects import ROLES
from .labels import Vocabulary
from .pieces import Outbox
from .source import Cue, Reading, Sink, Source

ENDINGS = ("end", "special", "unthink", "fragment")

# Where a string ends. A quote that looks like the start of another means that this one was never closed.
_QUOTE_ENDS = {
    '"': Cue(r"""(?<!\\)(?:"(?=[A-Za-z0-9])|(?<=[ \[({])"(?=[^\s,.)}\]])|(?P<closer>"))"""),
    "'": Cue(r"""(?<![\w\\])'(?=\w)|(?<!\\)(?P<closer>')(?!\w)"""),
    "“": Cue("“|(?P<closer>”)"),
    '"""': Cue('(?P<closer>""")'),
    "'''": Cue("(?P<closer>''')"),
}
_ONE_LINE_QUOTE_END = Cue(r"\n|" + _QUOTE_ENDS["'"].pattern)


@dataclass(slots=True)
class Mark:
    """`kind` is a label's role, or the name of another mark. `word` is a label's word, or a fence's language."""

    kind: str
    start: int
    text: str = ""
    word: str = ""
    indent: int = 0
    bullets: str = ""
    mid_line: bool = False
    weak: bool = False
    plain: bool = True
    unclosed_bold: str = ""

    @property
    def is_label(self) -> bool:
        return self.kind in ROLES

    @property
    def is_heading(self) -> bool:
        return bool(self.word) and ":" not in self.text and "：" not in self.text

    def is_nested_under(self, own: "Mark") -> bool:
        """Whether this looks like a line of a list, of YAML or of code in the text that the label `own` began."""
        lower = self.word.islower() and not own.word.islower()
        indented = self.indent > own.indent + 1
        if self.bullets and not own.bullets and "##" not in self.bullets:
            return lower or self.weak or self.kind == "action" or "#" in self.bullets
        if self.is_heading and not own.is_heading:
            return True
        return (indented and (lower or self.weak)) or (lower and (self.weak or self.mid_line))


class Scanner:
    """The state that all the readers of one completion share."""

    def __init__(self, source: Source, words: Vocabulary, tools: tuple[str, ...] | None, outbox: Outbox) -> None:
        self.source, self.words, self.tools, self.outbox = source, words, tools, outbox
        self.repairs: list[str] = []
        self.several = False
        self.fenced = False  # The step stands inside a fence.
        self.reasoned = False  # A `</think>` has been passed.
        self._no_end_before: dict[Cue, int] = {}  # So that no text is searched twice for a closing quote.
        self._struck_through = False

    def note(self, *repairs: str) -> None:
        for repair in repairs:
            if repair not in self.repairs:
                self.repairs.append(repair)

    def take(self, mark: Mark, sink: Sink | None = None) -> None:
        """Move past `mark`. With a `sink`, it is text after all."""
        self.source.pos = mark.start + len(mark.text)
        if sink:
            sink(mark.text)

    def take_label(self, mark: Mark) -> None:
        self.take(mark)
        if not mark.plain or mark.mid_line:
            self.note("label")

    def mark_here(self, sink: Sink | None = None) -> Reading[Mark | None]:
        """The mark at the next visible character, which is taken to start a line."""
        if not (yield from self.source.skip_space(sink)):
            return Mark("end", self.source.pos)
        if found := (yield from self.source.peek(self.words.anywhere)):
            mark = self.mark(found)
            if not mark.mid_line and mark.kind not in ("opening", "quote", "text"):
                return mark
        if found := (yield from self.source.peek(self.words.here)):
            mark = self.mark(found)
            mark.mid_line = False
            return mark
        return None

    def next_mark(self, sink: Sink | None = None, *, fresh: bool = False, is_input: bool = False) -> Reading[Mark]:
        """Move to the start of the next mark. The text on the way goes to `sink`.

        With `fresh`, the cursor is taken to start a line. With `is_input`, a single-quoted string that starts at the
        cursor may span lines, as the other kinds always may.
        """
        source = self.source
        if fresh and (first := (yield from self.mark_here(sink))):
            return first
        start = passed = source.pos
        quote, one_line = "", False
        while found := (yield from source.until(self.words.anywhere, sink)):
            kind, text = found.lastgroup, found[0]
            if one_line and "\n" in source.slice(passed, source.pos):
                quote, one_line = "", False
            passed = source.pos
            if kind == "opening" and not quote:
                quote, one_line = text, text == "'" and not (is_input and source.pos == start)
            elif kind in ("opening", "quote"):
                if text.startswith(quote.replace("“", "”")):
                    quote, one_line = "", False
            elif kind != "text" and not self._is_html(text):
                if not (quote and (yield from self._pass_rest_of_string(quote, one_line, sink))):
                    return self.mark(found)
                quote, one_line, text = "", False, ""
            source.pos += len(text)
            if sink:
                sink(text)
        return Mark("end", source.pos)

    def skip_reasoning(self, sink: Sink | None = None) -> Reading[bool]:
        """Move past the next `</think>`, and say whether there is one."""
        while (mark := (yield from self.next_mark(sink))).kind != "end":
            self.take(mark, sink)
            if mark.kind == "unthink":
                self.reasoned = True
                return True
        return False

    def mark(self, found: "regex.Match[str]") -> Mark:
        """Describe a match of one of the vocabulary's cues at the cursor."""
        kind, text = found.lastgroup or "", found[0]
        mark = Mark(kind, self.source.pos, text, (found["language"] or "") if kind == "fence" else "")
        if kind in ("label", "blob"):
            indent = found["indent"] if "indent" in found.re.groupindex else None
            mark.indent, mark.mid_line = len((indent or "").expandtabs(4)), indent is None
        if kind == "label":
            mark.kind = next(role for role in ROLES if found[role])
            mark.word, mark.weak = found["word"] or "", bool(found["weak"])
            mark.bullets = text[: found.start("label") - found.start()]
            bare = mark.word + (found["number"] or "")
            as_given = text == bare + ":" or (text == bare + "：" and not bare.isascii())
            mark.plain = (as_given and mark.word in self.words.roles) or text == "[完成]"
            mark.unclosed_bold = found["bold"] if found["unclosed"] is not None else ""
        return mark

    def _pass_rest_of_string(self, quote: str, one_line: bool, sink: Sink | None) -> Reading[bool]:
        """A mark after an opening quote is text only if that quote is closed later, so look ahead."""
        source, start = self.source, self.source.pos
        cue = _ONE_LINE_QUOTE_END if one_line else _QUOTE_ENDS[quote]
        if start < self._no_end_before.get(cue, start):
            return False
        found = yield from source.until(cue)
        if not (found and found["closer"]):
            self._no_end_before[cue] = source.pos
            source.seek(start)
            return False
        source.pos += len(found[0])
        if sink:
            sink(source.slice(start, source.pos))
        return True

    def _is_html(self, text: str) -> bool:
        """`<s>` and `</s>` are special tokens, unless they strike text through."""
        opens, closes = text == "<s>" and self.source.pos > 1, text == "</s>" and self._struck_through
        if opens or closes:
            self._struck_through = opens
        return opens or closes
