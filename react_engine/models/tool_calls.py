"""Calls that a chat server has parsed out of a reply, put back as text for our parser."""

import json
from typing import Any


class ToolCalls:
    def __init__(self) -> None:
        self._calls: list[dict[str, Any]] = []

    def add(self, message: dict[str, Any]) -> None:
        """A piece with a name begins a call, unless it has the index and the id of one that is under way."""
        for piece in message.get("tool_calls") or ():
            function, index = piece.get("function") or {}, piece.get("index")
            call = next((call for call in reversed(self._calls) if index in (None, call["index"])), None)
            repeats = call and index is not None and piece.get("id") in (None, call["id"])
            if call is None or (function.get("name") and not repeats):
                self._calls.append(call := {"index": index, "id": piece.get("id"), "name": "", "arguments": ""})
            arguments = function.get("arguments") or ""
            call["name"] = function.get("name") or call["name"]
            call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)

    def text(self, *, cut: bool) -> str:
        """The last call of a reply that was `cut` stays open, so that it can't pass for whole."""
        end = "}\n</tool_call>"
        text = "".join(
            f'\n<tool_call>\n{{"name": {json.dumps(call["name"], ensure_ascii=False)}, '
            f'"arguments": {call["arguments"] or ("" if cut else "{}")}{end}'
            for call in self._calls
        )
        return text.removesuffix(end) if cut else text
