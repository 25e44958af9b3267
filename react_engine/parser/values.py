"""Reads JSON as models write it. No repair invents or changes a value."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

from .families import RAW_QUOTES
from .results import MAX_DEPTH, too_deep
from .source import END, SPACE, Cue, Reading, Sink, Source, finish

_LONGEST_TOKEN = 200
_RAW_QUOTE = "|".join(map(re.escape, RAW_QUOTES))
_SHORT_STRING = r"""(?P<string>"[^"\\\x00-\x1f]{0,200}(?<!\()"|'[^'\\\x00-\x1f]{0,200}')(?=[,:}\])])|"""
# An item or a closing bracket, after any comma or colon. `7 // 2` is a division.
_TOKEN = (
    rf"{SPACE}{{0,64}}(?:(?P<separator>[,:，：]){SPACE}{{0,64}})?(?:%s(?P<keyword>[^\W\d]\w{{0,99}}[ \t]{{0,8}}=(?!=))"
    rf"|(?P<word>[\w.+$\\-]{{1,{_LONGEST_TOKEN}}})|(?P<closer>[}}\])])"
    rf"""|(?P<opener>[{{\[(])|(?P<quote>"{{3}}|'{{3}}|["'“”‘]|{_RAW_QUOTE})"""
    rf"|(?P<skipped>{SPACE}|#|/\*|//(?!(?<=\d//) ?\d|(?<=\d //) ?\d))|(?P<other>))"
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
        rf"|(?<=[一-鿿]){quote}[一-鿿]{{1,100}}{quote}|(?<=\(){quote}[}}\]]{quote}"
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
        self._start = 0  # Of the last token.
        self.written: dict[str | int, tuple[int, int]] = {}  # Where the outermost bracket's values stand.

    def text_of(self, key: str | int) -> str:
        return self.source.slice(*self.written[key]) if key in self.written else ""

    def value(self, is_call: bool = False) -> Reading[Any]:
        """The value at the cursor. For a call's parentheses, a dict of the arguments by name or by position."""
        separator, kind, text = yield from self._token()
        if separator:
            raise Unreadable
        return (yield from self._bracket(text, 1, is_call)) if kind == "opener" else self._scalar(kind, text)

    def _bracket(self, opener: str, depth: int, is_call: bool = False, is_doubled: bool = False) -> Reading[Any]:
        """The items after `opener`, up to its partner."""
        if depth > MAX_DEPTH:
            raise too_deep()
        source, closer = self.source, _CLOSERS[opener]
        items: Any = {} if opener == "{" or is_call else []
        while True:
            end = source.pos
            separator, kind, text = yield from self._token()
            if kind == "closer" and text == closer and (not separator or (separator == "," and items)):
                return self._closed(items, separator, opener)
            if separator != ("," if items else ""):
                if separator or self._start == end or closer == ")" or (kind == "word" and text[0] == "-"):
                    raise Unreadable  # `"a"b` is a stray quote, and `1 -2` a sum.
                self.repairs.add("missing_comma")
            key: str | int = len(items)
            if opener == "{" and kind == "opener" and text == "{" and not (items or is_doubled):
                return (yield from self._doubled(depth))
            if opener == "{" or (is_call and kind == "keyword"):
                key = text if kind == "string" else self._bare_key(kind, text, is_call)
                sink = self.listener(items, key) if self.listener and depth == 1 else None
                separator, kind, text = yield from self._token(sink)
                if separator != ("" if is_call else ":"):
                    raise Unreadable
            start = self._start
            value = (yield from self._bracket(text, depth + 1)) if kind == "opener" else self._scalar(kind, text)
            if type(items) is list:
                items.append(value)
            elif items.setdefault(key, value) != value:  # Two values for one key are two meanings.
                raise Unreadable
            elif depth == 1:
                self.written[key] = (start, source.pos)

    def _closed(self, items: Any, separator: str, opener: str) -> Any:
        if separator:
            self.repairs.add("trailing_comma")
        if opener == "(" and isinstance(items, list):
            if len(items) == 1:  # Perhaps a tuple, perhaps mere parentheses.
                raise Unreadable
            self.repairs.add("python_literal")
        return items

    def _doubled(self, depth: int) -> Reading[Any]:
        members = yield from self._bracket("{", depth, is_doubled=True)
        if (yield from self._token()) != ("", "closer", "}"):
            raise Unreadable
        self.repairs.add("doubled_braces")
        return members

    def _bare_key(self, kind: str, text: str, is_call: bool) -> str:
        if is_call:
            return text.rstrip("= \t")
        if kind != "word":
            raise Unreadable
        self.repairs.add("unquoted_key")
        return text.replace("\\_", "_")

    def _token(self, sink: Sink | None = None) -> Reading[tuple[str, str, str]]:
        """The next token's kind and text, after the comma or colon before it. A string's text is its value."""
        source, cue, separator = self.source, _OPENING_TOKEN if sink else _WHOLE_TOKEN, ""
        while True:
            if not source.closed:
                yield from source.wait(cue)
            found = cue.match(source.window, source.pos - source.base)
            assert found and found.lastgroup
            kind = found.lastgroup
            passed, mark, text = found.group(0, 1, kind)
            source.pos += len(passed)
            self._start = source.pos - len(text)
            if mark:
                separator += mark
                if mark in "，：":
                    separator = separator.replace("，", ",").replace("：", ":")
                    self.repairs.add("wide_punctuation")
            if kind == "string":
                if text[0] == "'":
                    self.repairs.add("quotes")
                return separator, kind, text[1:-1]
            if kind == "quote":
                return separator, "string", (yield from self._string(text, sink))
            if kind == "word" and len(text) == _LONGEST_TOKEN:
                yield from source.until(_WORD_END)
                text = source.slice(self._start, source.pos)
            if kind != "skipped" or len(separator) > 1:
                return separator, kind, text
            if text in _COMMENT_ENDS:
                self.repairs.add("comment")
                if end := (yield from source.until(_COMMENT_ENDS[text])):
                    source.pos += len(end[0])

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

    def _scalar(self, kind: str, word: str) -> str | bool | int | float | None:
        if kind == "string":
            return word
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
