"""Reads JSON as models write it. No repair invents or changes a value."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

from .families import RAW_QUOTES
from .results import MAX_DEPTH, too_deep
from .source import END, SPACE, Cue, Reading, Sink, Source, finish

_RAW_QUOTE = "|".join(map(re.escape, RAW_QUOTES))
_SHORT_STRING = r"""(?P<string>"[^"\\\x00-\x1f]{0,200}"|'[^'\\\x00-\x1f]{0,200}')(?=[,:}\])])|"""
# An item or a closing bracket, after any comma or colon. `7 // 2` is a division.
_TOKEN = (
    rf"{SPACE}{{0,64}}(?:(?P<separator>[,:，：]){SPACE}{{0,64}})?(?:%s(?P<keyword>[^\W\d]\w{{0,99}}[ \t]{{0,8}}=(?!=))"
    rf"|(?P<word>[\w.+$\\-]{{1,200}})|(?P<closer>[}}\])])"
    rf"""|(?P<opener>[{{\[(])|(?P<quote>"{{3}}|'{{3}}|["'“”‘]|{_RAW_QUOTE})"""
    rf"|(?P<comment>#|/\*|//(?!(?<=\d//) ?\d|(?<=\d //) ?\d))|(?P<space>{SPACE})|(?P<other>))"
)
_WHOLE_TOKEN, _OPENING_TOKEN = Cue(_TOKEN % _SHORT_STRING), Cue(_TOKEN % "")
# A quote between two letters is an apostrophe.
_CLOSING_QUOTES = {"'": r"(?<!\w)'|'(?!\w)", "“": "[“”]", "”": "[“”]", "‘": r"(?<!\w)’|’(?!\w)"}
_STRING_STOPS = {
    **{quote: Cue(rf"\\[\s\S]|{_CLOSING_QUOTES.get(quote, quote)}") for quote in (*_CLOSING_QUOTES, '"', '"""', "'''")},
    **{quote: Cue(re.escape(quote)) for quote in RAW_QUOTES},
}
# A quoted phrase on one line, or the mark for inches with nothing like a key between it and the string's end.
_INNER_QUOTE = {
    quote: Cue(
        rf"(?<=[\s(\[{{=:,>{quote}]){quote}[\w$%/#<@¿¡][^{quote}\\\n]{{0,300}}"
        rf"(?<![\s(\[{{=:]){quote}(?![\w:]|\s{{0,8}}\}}[ \t]{{0,8}}(?:\n|{END}))"
        rf"|(?<=\d){quote}(?= [^\W\d][^{quote}:=\\\n]{{0,100}}(?<!\s){quote}\s{{0,8}}[,}}\])])"
    )
    for quote in "\"'"
}
_ITEM_END = Cue(r"\s{0,64}[,}\])]")
_COMMENT_ENDS = {"#": Cue(r"\n"), "//": Cue(r"\n"), "/*": Cue(r"\*/")}
_WORD_END = Cue(r"[^\w.+$\\-]")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_LONGEST_NUMBER = 4000  # Python refuses to convert much more.
_CONSTANTS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}
_AS_JSON = {"\\_": "_", "\\'": "'", '"': '\\"'}
_SIMPLE_ESCAPES = {"\\n": "\n", "\\t": "\t", '\\"': '"', "\\\\": "\\"}
_CLOSERS = {"{": "}", "[": "]", "(": ")"}

# Who hears the outermost object's string under a key as it arrives, given the members so far.
Listener = Callable[[dict[str, Any], str], Sink | None]


class Unreadable(Exception):
    """The text at the cursor is not a value."""


class ValueReader:
    """Reads one value. Its `repairs` count only if the caller keeps the value."""

    def __init__(self, source: Source, listener: Listener | None = None) -> None:
        self.source, self.listener = source, listener
        self.repairs: set[str] = set()
        self.written: dict[str | int, tuple[int, int]] = {}  # Where the outermost bracket's values stand.

    def text_of(self, key: str | int) -> str:
        return self.source.slice(*self.written[key]) if key in self.written else ""

    def value(self, is_call: bool = False) -> Reading[Any]:
        """The value at the cursor. For a call's parentheses, a dict of the arguments by name or by position."""
        source, repairs = self.source, self.repairs
        outer: list[tuple[Any, str, Any]] = []  # For each open bracket, the three below as they were outside it.
        items: Any = None
        closer = ""
        key: Any = None  # The key whose value comes next.
        value: Any = None
        separator, sink, start, end = "", None, 0, -1
        while True:
            cue = _OPENING_TOKEN if sink else _WHOLE_TOKEN
            if not source.closed:
                yield from source.peek(cue)
            found = cue.whole.match(source.window, source.pos - source.base)
            assert found and found.lastgroup
            kind = found.lastgroup
            passed, mark, text = found.group(0, 1, kind)
            source.pos += len(passed)
            if mark:
                if separator or not closer:
                    raise Unreadable
                separator = mark
                if mark in "，：":
                    separator = "," if mark == "，" else ":"
                    repairs.add("wide_punctuation")
            if kind == "closer":
                if text != closer[:1] or key is not None or (separator and (separator != "," or not items)):
                    raise Unreadable
                if separator:
                    repairs.add("trailing_comma")
                if closer == "}}":
                    repairs.add("doubled_braces")
                    if (yield from source.skip_space()) != "}":
                        raise Unreadable
                    source.pos += 1
                elif closer == ")" and isinstance(items, list):
                    if len(items) == 1:  # Perhaps a tuple, perhaps mere parentheses.
                        raise Unreadable
                    repairs.add("python_literal")
                value = items
                items, closer, key = outer.pop()
            elif kind == "space" or kind == "comment":
                yield from self._pass_comment(text)
                continue
            else:
                if kind == "other" or separator != (":" if key is not None else "," if items else ""):
                    if (
                        key is None
                        and source.pos - len(text) > end
                        and text
                        and not separator
                        and closer != ")"
                        and text[0] != "-"
                    ):
                        repairs.add("missing_comma")  # But `"a"b` is a stray quote, and `1 -2` a sum.
                    else:
                        raise Unreadable
                separator = ""
                if len(outer) == 1:
                    start = source.pos - len(text)
                if kind == "opener":
                    if key is None and "}" in closer:
                        if items or text != "{" or closer == "}}":
                            raise Unreadable
                        closer = "}}"
                        continue
                    if len(outer) >= MAX_DEPTH:
                        raise too_deep()
                    outer.append((items, closer, key))
                    items = {} if text == "{" or (is_call and not closer) else []
                    closer, key, sink = _CLOSERS[text], None, None
                    continue
                if kind == "keyword":
                    if key is not None or not is_call or len(outer) != 1:
                        raise Unreadable
                    key, separator = text.rstrip("= \t"), ":"
                    continue
                if kind == "string":
                    value = text[1:-1]
                    if text[0] == "'":
                        repairs.add("quotes")
                elif kind == "quote":
                    value = yield from self._string(text, sink)
                elif len(text) == 200:
                    first = source.pos - 200
                    yield from source.until(_WORD_END)
                    text = source.slice(first, source.pos)
                if key is None and "}" in closer:
                    key = value
                    if kind == "word":
                        key = text.replace("\\_", "_")
                        repairs.add("unquoted_key")
                    sink = self.listener(items, key) if self.listener and len(outer) == 1 else None
                    continue
                if kind == "word":
                    value = self._scalar(text)
            if not closer:
                return value
            end = source.pos
            if type(items) is list:
                items.append(value)
            else:
                key = len(items) if key is None else key
                if items.setdefault(key, value) != value:  # Two values for one key are two meanings.
                    raise Unreadable
                if len(outer) == 1:
                    self.written[key] = (start, end)
            key, separator, sink = None, "", None

    def _pass_comment(self, opener: str) -> Reading[None]:
        if opener in _COMMENT_ENDS:
            self.repairs.add("comment")
            if end := (yield from self.source.until(_COMMENT_ENDS[opener])):
                self.source.pos += len(end[0])

    def _string(self, opener: str, sink: Sink | None) -> Reading[str]:
        source, start, has_inner = self.source, self.source.pos, False
        while found := (yield from source.until(_STRING_STOPS[opener], sink)):
            stop = found[0]
            if stop[0] == "\\":
                source.pos += 2
                if sink and stop in _SIMPLE_ESCAPES:
                    sink(_SIMPLE_ESCAPES[stop])
                else:
                    sink = None
            elif opener in _INNER_QUOTE and (yield from source.accept(_INNER_QUOTE[opener])):
                has_inner, sink = True, None
                self.repairs.add("inner_quote")
            else:
                written = source.slice(start, source.pos)
                source.pos += len(stop)
                if has_inner and not (yield from source.peek(_ITEM_END)):
                    break
                return written if opener in RAW_QUOTES else self._unescape(written, opener)
        raise Unreadable

    def _unescape(self, written: str, opener: str) -> str:
        if opener != '"':
            self.repairs.add("quotes")
        if re.search(r"[\x00-\x1f]", written):
            self.repairs.add("raw_line_break")
        if "\\" not in written:
            return written
        as_json = re.sub(r'\\.|"', lambda found: _AS_JSON.get(found[0], found[0]), written)
        if opener == '"' and len(as_json) < len(written):
            self.repairs.add("escape")
        try:
            return str(json.loads(f'"{as_json}"', strict=False))
        except ValueError:
            self.repairs.add("escape")
            return written

    def _scalar(self, word: str) -> bool | int | float | None:
        if number := len(word) <= _LONGEST_NUMBER and _NUMBER.fullmatch(word):
            if not number.lastindex:
                return int(word)
            if math.isfinite(float(word)):
                return float(word)
        if word not in _CONSTANTS:
            raise Unreadable
        if not word.islower():
            self.repairs.add("python_literal")
        return _CONSTANTS[word]


def decoded(text: str) -> tuple[Any, set[str]]:
    """The value that is all of `text`, and the repairs that it needed."""
    reader = ValueReader(Source(text, closed=True))
    value = finish(reader.value())
    if finish(reader.source.skip_space()):
        raise Unreadable
    return value, reader.repairs
