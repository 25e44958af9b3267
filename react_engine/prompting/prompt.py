"""A prompt in parts, and the ways in which a back end can frame them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Literal


@dataclass(frozen=True)
class Turn:
    """`user` opens an exchange, `assistant` is a step, and `tool` is an observation or a correction."""

    role: Literal["user", "assistant", "tool"]
    text: str
    # In a prompt with `tools`: an assistant's calls as (name, arguments). A `tool` turn follows for each, in order.
    calls: tuple[tuple[str, dict[str, Any]], ...] = ()

    @cached_property
    def size(self) -> int:
        """In tokens, estimated, with the marks that a chat template puts around a turn."""
        return estimate_tokens(self.text) + 2


@dataclass(frozen=True)
class Prompt:
    instructions: str
    turns: tuple[Turn, ...]
    reply_start: str = ""  # written for the model, which continues it; never ends in a space
    # For a back end with `own_tools`, which shows them in the model's format: name, description and parameters.
    tools: tuple[dict[str, Any], ...] = ()

    def text(self) -> str:
        """Plain text for a base model, `reply_start` included."""
        parts = [f"{self.instructions}\n"] if self.instructions else []
        parts += [f"\n{turn.text}\n" if turn.role == "user" else f"{turn.text}\n" for turn in self.turns]
        return "".join(parts).lstrip("\n") + self.reply_start

    def messages(self) -> list[dict[str, str]]:
        """Chat messages that alternate and end with the user's. `reply_start` is not among them."""
        messages = [{"role": "system", "content": self.instructions}] if self.instructions else []
        for turn in self.turns:
            role = "assistant" if turn.role == "assistant" else "user"
            if messages and messages[-1]["role"] == role:
                messages[-1]["content"] += f"\n\n{turn.text}" if turn.role == "user" else f"\n{turn.text}"
            else:
                messages.append({"role": role, "content": turn.text})
        return messages

    def inlined(self) -> "Prompt":
        """The same text, with the steps and observations of each exchange as one reply, and the last left open.

        In a chat template, a small model that meets each observation as a new message never stops calling tools.
        """
        turns: list[Turn] = []
        for asks, group in groupby(self.turns, lambda turn: turn.role == "user"):
            parts = list(group)
            turns += parts if asks else [Turn("assistant", "\n".join(turn.text for turn in parts))]
        so_far = f"{turns.pop().text}\n" if turns[-1].role == "assistant" else ""
        return Prompt(self.instructions, tuple(turns), so_far + self.reply_start)

    def edited(self, edit: Callable[[str], str]) -> "Prompt":
        """The same prompt with `edit` applied to each part."""
        turns = tuple(turn if (text := edit(turn.text)) == turn.text else Turn(turn.role, text) for turn in self.turns)
        return Prompt(edit(self.instructions), turns, edit(self.reply_start))


def estimate_tokens(text: str) -> int:
    """A rough count that leans high. By bytes, since a Chinese character costs about as much as an English word."""
    return -(-len(text.encode("utf-8", "replace")) // 3)
