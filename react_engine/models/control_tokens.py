"""Finding the control tokens of a chat template, and keeping text from passing for one."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

_TOKEN = re.compile(r"<[^<>\s]+>|\[/?[A-Z_]+\]")


def find_tokens(text: str) -> list[str]:
    return list(dict.fromkeys(_TOKEN.findall(text)))


def defused(value: Any, tokens: Iterable[str]) -> Any:
    """Text or JSON data, with a backslash put into each of `tokens`."""
    inside = _inside(frozenset(tokens))

    def edit(item: Any) -> Any:
        if isinstance(item, str):
            return inside.sub(r"\g<0>\\", item.encode(errors="replace").decode())
        if isinstance(item, dict):
            return {edit(key): edit(entry) for key, entry in item.items()}
        return [edit(entry) for entry in item] if isinstance(item, list | tuple) else item

    return edit(value)


@lru_cache(maxsize=32)
def _inside(tokens: frozenset[str]) -> re.Pattern[str]:
    words = {word for token in tokens if len(word := token.strip()) > 1}
    return re.compile("|".join(f"{re.escape(word[0])}(?={re.escape(word[1:])})" for word in words) or "(?!)")
