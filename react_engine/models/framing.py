"""Chat formats: the text that a model expects between the turns of a prompt."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from ..prompting import Prompt

Messages = list[dict[str, str]]

_TOKEN = re.compile(r"<[^<>\s]+>|\[/?[A-Z_]+\]")
_OUR_TAGS = re.compile(r"</?(tools?|tool_call|tool_response|think)>")  # our templates may write these themselves


@dataclass(frozen=True)
class ChatFormat:
    """With no `opening`, this is plain text. With no `system`, the instructions lead the first question."""

    name: str
    opening: str = ""  # before the first question
    after_user: str = ""
    after_assistant: str = ""
    before_reply: str = ""
    system: tuple[str, str] | None = None  # around the instructions, in place of `opening`
    vocabulary_tokens: tuple[str, ...] = ()  # further control tokens, known from the tokenizer

    @property
    def plain(self) -> bool:
        return self.name == "plain"

    @property
    def opens_reasoning(self) -> bool:
        return self.before_reply.rstrip().endswith("<think>")

    @property
    def tokens(self) -> list[str]:
        """The control tokens between turns, the one that ends a reply first."""
        return find_tokens(self.after_assistant + self.after_user + self.opening + "".join(self.system or ()))

    def describe(self) -> list[str]:
        """For `Model.identity`. Without the opening, where some templates write today's date."""
        return [self.name, self.after_user, self.after_assistant, self.before_reply]

    def knowing(self, tokens: Iterable[str]) -> "ChatFormat":
        usable = (token for token in tokens if len(token.strip()) > 1 and not _OUR_TAGS.fullmatch(token))
        return replace(self, vocabulary_tokens=tuple(usable))

    def defused(self, prompt: Prompt) -> Prompt:
        """The prompt with a backslash put into each control token, so that it stays text."""
        return prompt.edited(lambda text: self._inside_token.sub(r"\g<0>\\", text.encode(errors="replace").decode()))

    @cached_property
    def _inside_token(self) -> re.Pattern[str]:
        tokens = {token.strip() for token in (*self.tokens, *self.vocabulary_tokens)}
        return re.compile("|".join(f"{re.escape(token[0])}(?={re.escape(token[1:])})" for token in tokens) or "(?!)")

    def messages(self, prompt: Prompt) -> Messages:
        messages = self.defused(prompt).messages()
        return messages if self.plain or self.system else without_system(messages)

    def frame(self, prompt: Prompt, *, may_reason: bool = False) -> str:
        """The text to continue. Reasoning that the format opens is closed at once unless `may_reason`."""
        if self.plain:
            return self.defused(prompt).text()
        messages = self.messages(prompt)
        parts = [self.opening]
        if self.system and prompt.instructions:
            parts = [self.system[0], messages.pop(0)["content"], self.system[1]]
        for message in messages:
            parts += [message["content"], self.after_user if message["role"] == "user" else self.after_assistant]
        parts[-1] = self.before_reply
        if self.opens_reasoning and not may_reason:
            parts.append("\n</think>\n\n")
        return ("".join(parts) + self.defused(Prompt("", (), prompt.reply_start)).reply_start).rstrip(" ")


def find_tokens(text: str) -> list[str]:
    return [token for token in dict.fromkeys(_TOKEN.findall(text)) if not _OUR_TAGS.fullmatch(token)]


def without_system(messages: Messages) -> Messages:
    if len(messages) < 2 or messages[0]["role"] != "system":
        return messages
    system, first, *rest = messages
    return [{"role": first["role"], "content": f"{system['content']}\n\n{first['content']}"}, *rest]


def learn_format(render: Callable[[Messages], str | None]) -> ChatFormat:
    """Learn a model's own format from what its template writes around marked messages. `render` gives None to refuse.

    Asking once spares a request at each step, and shows the control tokens and whether reasoning is opened.
    """

    def around(*roles: str) -> list[str] | None:
        marks = [f"MESSAGE{number}TEXT" for number in range(len(roles))]
        text = render([{"role": role, "content": mark} for role, mark in zip(roles, marks, strict=True)])
        pieces = re.split(r"(MESSAGE\dTEXT)", text or "")
        return pieces[::2] if pieces[1::2] == marks else None

    if not (pieces := around("user", "assistant", "user")):
        return PLAIN
    opening, after_user, after_assistant, before_reply = pieces
    pieces = around("system", "user", "assistant", "user")
    system = (pieces[0], pieces[1]) if pieces else None
    return ChatFormat("template", opening, after_user, after_assistant, before_reply, system)


def _with_headers(name: str, header: str, end: str, assistant: str = "assistant", system: bool = True) -> ChatFormat:
    user, reply = header.format("user"), end + header.format(assistant)
    return ChatFormat(name, user, reply, end + user, reply, (header.format("system"), end + user) if system else None)


PLAIN = ChatFormat("plain")
# None of these writes the token that begins a text: the tokenizer adds it.
NAMED = {
    chat_format.name: chat_format
    for chat_format in (
        PLAIN,
        _with_headers("chatml", "<|im_start|>{}\n", "<|im_end|>\n"),
        _with_headers("llama3", "<|start_header_id|>{}<|end_header_id|>\n\n", "<|eot_id|>"),
        _with_headers("gemma", "<start_of_turn>{}\n", "<end_of_turn>\n", assistant="model", system=False),
        _with_headers("phi3", "<|{}|>\n", "<|end|>\n"),
        _with_headers("zephyr", "<|{}|>\n", "</s>\n"),
        ChatFormat("mistral", "[INST] ", " [/INST] ", "</s>[INST] ", " [/INST] "),
    )
}
CHAT_FORMATS = ("auto", *NAMED)
