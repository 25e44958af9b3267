"""Finds the next mark that gives a text its structure, such as a label, a fence or a tag, outside quoted strings."""

from dataclasses import dataclass

import regex

from .labels import ROLES, Vocabulary
from .pieces import Outbox
from .source import Cue, Reading, Sink, Source

_KINDS = ("blob", "call", "fence", "think", "unthink", "special", "fragment", "half", "role_name", "quote", "text")
ENDINGS = ("end", "special", "unthink", "fragment")

_OPENS_QUOTE = Cue(r"""“|"{3}|'{3}|(?:(?<![A-Za-z0-9.!?)\]}%])|(?<=\b[frb]))(?:"|'(?!\s|\d\ds))""")
_APOSTROPHE = Cue(r"(?<=\w)'\w")
# Where a string ends. A quote that looks like the start of another means that this one was never closed.
_QUOTE_ENDS = {
    '"': Cue(r"""(?<!\\)(?:"(?=[A-Za-z0-9])|(?<=[ \[({])"(?=[^\s,.)}\]])|(?P<closer>"))"""),
    "'": Cue(r"""\n|(?<![\w\\])'(?=\w)|(?<!\\)(?P<closer>')(?!\w)"""),
    "“": Cue("“|(?P<closer>”)"),
    '"""': Cue('(?P<closer>""")'),
    "'''": Cue("(?P<closer>''')"),
}
_WHOLE_INPUT_QUOTE_END = Cue(r"""(?<![\w\\])'(?=\w)|(?<!\\)(?P<closer>')(?!\w)""")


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
        self.fenced = False  # The step stands inside a fence.
        self.reasoned = False  # A `</think>` has been passed.
        self._quote = ""
        self._quote_start = 0
        self._strike_through = False

    def note(self, *repairs: str) -> None:
        self.repairs += [repair for repair in dict.fromkeys(repairs) if repair not in self.repairs]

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
            if not mark.mid_line and mark.kind not in ("quote", "text"):
                return mark
        if found := (yield from self.source.peek(self.words.here)):
            mark = self.mark(found)
            mark.mid_line = False
            return mark
        return None

    def next_mark(self, sink: Sink | None = None, *, fresh: bool = False, is_input: bool = False) -> Reading[Mark]:
        """Move to the start of the next mark. The text on the way goes to `sink`."""
        source = self.source
        if fresh and (first := (yield from self.mark_here(sink))):
            return first
        self._quote, start = "", source.pos
        while found := (yield from source.until(self.words.anywhere, sink)):
            mark = self.mark(found)
            spans_lines = self._quote != "'" or (is_input and self._quote_start == start)
            if not spans_lines:
                if "\n" in source.slice(self._quote_start, mark.start):
                    self._quote = ""
                self._quote_start = mark.start
            if mark.kind == "quote":
                yield from self._pass_quote(mark, sink)
            elif mark.kind == "text" or self._is_html(mark):
                self.take(mark, sink)
            elif not (self._quote and (yield from self._pass_rest_of_string(spans_lines, sink))):
                return mark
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
        groups, text = found.groupdict(), found[0]
        kind = next(kind for kind in (ROLES if groups["label"] else _KINDS) if groups.get(kind))
        indent, word = groups.get("indent"), groups["word"] or groups.get("language") or ""
        mark = Mark(kind, self.source.pos, text, word, len((indent or "").expandtabs(4)), groups.get("bullets") or "")
        if groups["label"] or kind == "blob":
            mark.mid_line = indent is None
        if groups["label"]:
            bare = word + (groups["number"] or "")
            as_given = word in self.words.roles and (text == bare + ":" or (text == bare + "：" and not word.isascii()))
            mark.plain = as_given or text == "[完成]"
            mark.weak = bool(groups["weak"])
            mark.unclosed_bold = groups["bold"] if groups["unclosed"] is not None else ""
        return mark

    def _pass_quote(self, mark: Mark, sink: Sink | None) -> Reading[None]:
        if not self._quote:
            if (yield from self.source.peek(_OPENS_QUOTE)):
                self._quote, self._quote_start = mark.text, mark.start
        elif mark.text.startswith(self._quote.replace("“", "”")) and not (yield from self.source.peek(_APOSTROPHE)):
            self._quote = ""
        self.take(mark, sink)

    def _pass_rest_of_string(self, spans_lines: bool, sink: Sink | None) -> Reading[bool]:
        """A mark after an opening quote is text only if that quote is closed later, so look ahead."""
        source, start = self.source, self.source.pos
        cue = _WHOLE_INPUT_QUOTE_END if spans_lines and self._quote == "'" else _QUOTE_ENDS[self._quote]
        self._quote = ""
        found = yield from source.until(cue)
        if not (found and found["closer"]):
            source.seek(start)
            return False
        source.pos += len(found[0])
        if sink:
            sink(source.slice(start, source.pos))
        return True

    def _is_html(self, mark: Mark) -> bool:
        """`<s>` and `</s>` are special tokens, unless they strike text through."""
        if mark.text == "<s>" and mark.start > 1:
            self._strike_through = True
            return True
        if mark.text == "</s>" and self._strike_through:
            self._strike_through = False
            return True
        return False
