"""Keeps outside text from passing for a label or a control token, by putting a backslash into it."""

from collections.abc import Iterable
from typing import Any

import regex

from ..parser import LABELS

_CONTROL = regex.compile(
    r"""
      < (?= [|｜][^\s<>]{1,60}[|｜]>
          | /? (?: s | think | tool_call | tool_response | (?:start|end)_of_turn | bos | eos ) >
          | </?SYS>> )
    | \[ (?= /? (?: INST | SYSTEM_PROMPT | TOOL_CALLS | TOOL_RESULTS | AVAILABLE_TOOLS | 完成 ) \] )
    """,
    regex.VERBOSE | regex.IGNORECASE,
)


def defuse_controls(text: str) -> str:
    return _CONTROL.sub(r"\g<0>\\", text) if "<" in text or "[" in text else text


class Defuser:
    """Knows the parser's labels, and a template's own."""

    def __init__(self, own_labels: Iterable[str]) -> None:
        words = "|".join(r"[ _]?".join(map(regex.escape, word.split())) for word in {*LABELS, *own_labels})
        # Looking back from each colon is quicker than trying each label at each letter.
        label = rf"""(?<![a-z])(?:{words})[ \t]{{0,8}}\d{{0,4}}[*_`]{{0,3}}[ \t]{{0,8}}|action_input["']"""
        self._colon = regex.compile(rf"[:：](?<=(?:{label}).)", regex.IGNORECASE)
        self._backslash = regex.compile(rf"\\(?<=(?:{label}).)(?=[:：])", regex.IGNORECASE)

    def defuse(self, text: str) -> str:
        return self._colon.sub(r"\\\g<0>", defuse_controls(text))

    def restore(self, value: Any) -> Any:
        """Takes our backslash out of what a model copied, so that it reaches no tool and no answer."""
        if isinstance(value, str):
            return self._backslash.sub("", value) if "\\" in value else value
        if isinstance(value, dict):
            return {key: self.restore(item) for key, item in value.items()}
        return [self.restore(item) for item in value] if isinstance(value, list) else value
