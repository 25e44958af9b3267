"""Reads JSON as models write it. No repair invents or changes a value."""

import json
import math
import re
from typing import Any

from .results import MAX_DEPTH, too_deep
from .source import Cue, Reading, Sink, Source

_OPENING_QUOTE = Cue("\"{3}|'{3}|[\"'“”‘]")
# A quote between two letters is an apostrophe.
_STRING_STOPS = {
    opener: Cue(rf"\\[\s\S]|{closer}")
    for opener, closer in {
        '"': '"',
        "'": r"(?<!\w)'|'(?!\w)",
        "“": "[“”]",
        "”": "[“”]",
        "‘": r"(?<!\w)’|’(?!\w)",
        '"""': '"""',
        "'''": "'''",
    }.items()
}
_WORD_END = Cue(r"[^\w.+\-$\\]")
# `7 // 2` is a division.
_COMMENT = Cue(r"#|/\*|//(?!(?<=\d ?//) ?\d)")
_LINE_END = Cue(r"\n")
_BLOCK_END = Cue(r"\*/")
_KEYWORD = Cue(r"[^\W\d]\w{0,99}[ \t]{0,8}=(?!=)")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_LONGEST_NUMBER = 4000  # Python refuses to convert much more.
_CONSTANTS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}
_AS_JSON = {"\\_": "_", "\\'": "'", '"': '\\"'}
_SIMPLE_ESCAPES = {"\\n": "\n", "\\t": "\t", '\\"': '"', "\\\\": "\\"}


class Unreadable(Exception):
    """The text at the cursor is not a value."""


class ValueReader:
    """Reads one value. Its `repairs` count only if the caller keeps the value."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.repairs: set[str] = set()
        self.written: dict[str, str] = {}  # The outermost object's values, as they were written.

    def listener(self, members: dict[str, Any], key: str) -> Sink | None:
        """Who hears the outermost object's string under `key` as it arrives."""
        return None

    def value(self, depth: int = 0, sink: Sink | None = None) -> Reading[Any]:
        char = yield from self._next()
        if char and char in "{[(":
            if depth >= MAX_DEPTH:
                raise too_deep()
            self.source.pos += 1
            return (yield from (self._object(depth + 1) if char == "{" else self._array(char, depth + 1)))
        if char and char in "\"'“”‘":
            return (yield from self._string(sink))
        return self._scalar((yield from self._word()))

    def arguments(self) -> Reading[tuple[list[Any], dict[str, Any]]]:
        """A call's positional and named arguments, from after its opening parenthesis."""
        positional: list[Any] = []
        named: dict[str, Any] = {}
        while (yield from self._has_item(")", first=not (positional or named))):
            if keyword := (yield from self.source.accept(_KEYWORD)):
                _put(named, keyword.rstrip("= \t"), (yield from self.value(1)))
            else:
                start = self.source.pos
                positional.append((yield from self.value(1)))
                self.written[""] = self.source.slice(start, self.source.pos)
        return positional, named

    def _object(self, depth: int) -> Reading[dict[str, Any]]:
        source = self.source
        doubled = (yield from self._next()) == "{"
        source.pos += doubled
        members: dict[str, Any] = {}
        while (yield from self._has_item("}", first=not members)):
            key = yield from self._key()
            yield from self._expect(":：")
            yield from self._next()
            start = source.pos
            _put(members, key, (yield from self.value(depth, self.listener(members, key) if depth == 1 else None)))
            if depth == 1:
                self.written[key] = source.slice(start, source.pos)
        if doubled:
            self.repairs.add("doubled_braces")
            yield from self._expect("}")
        return members

    def _array(self, opener: str, depth: int) -> Reading[list[Any]]:
        items: list[Any] = []
        while (yield from self._has_item("]" if opener == "[" else ")", first=not items)):
            items.append((yield from self.value(depth)))
        if opener == "(":
            if len(items) == 1:  # Perhaps a tuple, perhaps mere parentheses.
                raise Unreadable
            self.repairs.add("python_literal")
        return items

    def _has_item(self, closer: str, first: bool) -> Reading[bool]:
        """Move to the next item, or past `closer`."""
        end_of_last = self.source.pos
        char = yield from self._next()
        if not first and char in (",", "，"):
            yield from self._expect(",，")
            char = yield from self._next()
            if char == closer:
                self.repairs.add("trailing_comma")
        elif not first and char != closer:
            # `"a"b` is a stray quote, and `1 -2` a sum.
            if self.source.pos == end_of_last or char == "-" or closer == ")":
                raise Unreadable
            self.repairs.add("missing_comma")
        self.source.pos += char == closer
        return char != closer

    def _key(self) -> Reading[str]:
        if (yield from self.source.peek(_OPENING_QUOTE)):
            return (yield from self._string())
        self.repairs.add("unquoted_key")
        return (yield from self._word()).replace("\\_", "_")

    def _string(self, sink: Sink | None = None) -> Reading[str]:
        source = self.source
        opener = yield from source.accept(_OPENING_QUOTE)
        start = source.pos
        while found := (yield from source.until(_STRING_STOPS[opener], sink)):
            source.pos += len(found[0])
            if found[0][0] != "\\":
                if opener != '"':
                    self.repairs.add("quotes")
                return self._unescape(source.slice(start, source.pos - len(found[0])), opener)
            if sink and found[0] in _SIMPLE_ESCAPES:
                sink(_SIMPLE_ESCAPES[found[0]])
            else:
                sink = None
        raise Unreadable

    def _unescape(self, written: str, opener: str) -> str:
        if re.search(r"[\x00-\x1f]", written):
            self.repairs.add("raw_line_break")
        if "\\" not in written:
            return written
        as_json = re.sub(r'\\.|"', lambda found: _AS_JSON.get(found[0], found[0]), written)
        if opener == '"' and as_json != written:
            self.repairs.add("escape")
        try:
            return str(json.loads(f'"{as_json}"', strict=False))
        except ValueError:
            self.repairs.add("escape")
            return written

    def _word(self) -> Reading[str]:
        start = self.source.pos
        if not (yield from self.source.until(_WORD_END)) or self.source.pos == start:
            raise Unreadable
        return self.source.slice(start, self.source.pos)

    def _scalar(self, word: str) -> bool | int | float | None:
        if word in _CONSTANTS:
            if not word.islower():
                self.repairs.add("python_literal")
            return _CONSTANTS[word]
        number = _NUMBER.fullmatch(word) if len(word) <= _LONGEST_NUMBER else None
        if number and not number.lastindex:
            return int(word)
        if number and math.isfinite(float(word)):
            return float(word)
        raise Unreadable

    def _expect(self, chars: str) -> Reading[None]:
        char = yield from self._next()
        if not char or char not in chars:
            raise Unreadable
        if not char.isascii():
            self.repairs.add("wide_punctuation")
        self.source.pos += 1

    def _next(self) -> Reading[str]:
        """Move to the next character that is neither space nor comment."""
        source = self.source
        while (char := (yield from source.skip_space())) in ("#", "/"):
            if not (opener := (yield from source.accept(_COMMENT))):
                break
            self.repairs.add("comment")
            if end := (yield from source.until(_BLOCK_END if opener == "/*" else _LINE_END)):
                source.pos += len(end[0])
        return char


def _put(members: dict[str, Any], key: str, value: Any) -> None:
    if members.setdefault(key, value) != value:  # Two values for one key are two meanings.
        raise Unreadable
