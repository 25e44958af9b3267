"""What the back ends for servers share: learning about the server, adapting to it, and reading its replies."""

import logging
import math
import re
from abc import abstractmethod
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..prompting import Prompt, estimate_tokens
from .base import DEFAULT_CONTEXT, Abilities, Chunk, ContextOverflow, Model, ModelError, Request, Retry
from .chat_template import Messages
from .faults import NotFound, Passing, Refused, StaysDown
from .framing import NAMED, PLAIN, ChatFormat, without_system
from .options import ModelOptions
from .probabilities import trimmed
from .reply import ReplyReader
from .retrying import quietly, retrying
from .transport import Client, Json
from .until import Until

_GRAMMAR_FIELDS = {"grammar", "structured_outputs"}
_PROBABILITY_FIELDS = {"n_probs", "logprobs", "top_logprobs"}
_OPTIONAL_FIELDS = {
    *_GRAMMAR_FIELDS,
    *_PROBABILITY_FIELDS,
    *("max_tokens", "max_completion_tokens", "stop", "temperature", "top_p", "top_k", "min_p", "seed"),
    *("stream", "stream_options", "repeat_penalty", "repetition_penalty", "timings_per_token"),
    *("preserved_tokens", "skip_special_tokens", "spaces_between_special_tokens"),
}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Server:
    """What a server told us of itself and its model."""

    kind: str = ""
    weights: Any = None  # changes when the weights do
    context_size: int | None = None
    format: ChatFormat = PLAIN
    chat: bool = False  # takes messages, and frames them itself
    grammar: bool = False
    reasons: bool = False


class RemoteModel(Model):
    """Threads share what is learnt without a lock: at worst, two of them learn the same thing."""

    def __init__(self, name: str, client: Client, options: ModelOptions) -> None:
        self.name = name
        self._client = client
        self._options = options
        self._server: Server | None = None
        self._refused: set[str] = set()
        self._reasons = False
        self._starts_in_reasoning: bool | None = None  # as replies have shown, where the format can't tell us

    @abstractmethod
    def _inspect(self, until: Until) -> Server: ...

    @abstractmethod
    def _request(self, server: Server, request: Request, prompt: Json) -> tuple[str, Json]:
        """The route and the body. `prompt` holds the body's "prompt" or "messages"."""

    @abstractmethod
    def _chunks(self, events: Iterable[Json]) -> Iterator[Chunk]:
        """Only a reply that the server marked as complete ends in a chunk with `finish`."""

    @abstractmethod
    def _model_names(self, until: Until) -> list[str]: ...

    def _how_to_get(self) -> str:
        return ""

    def __repr__(self) -> str:
        return f"<{self.name} at {self._client.endpoint.origin}>"

    def prepare(self, deadline: float | None = None) -> Generator[Retry, None, None]:
        if self._server is None:
            yield from self._meeting(deadline)

    def abilities(self) -> Abilities:
        return self._abilities(self._server or quietly(self._meeting(None)))

    def _abilities(self, server: Server) -> Abilities:
        reasons_first = self._expects_reasoning_first(server) or (server.chat and (server.reasons or self._reasons))
        return Abilities(
            context_size=server.context_size or DEFAULT_CONTEXT,
            grammar=self._options.uses_grammar(server.grammar and not reasons_first)
            and not self._refused & _GRAMMAR_FIELDS,
            continues=not (server.chat or reasons_first),
            samples="temperature" not in self._refused,
            probabilities=not self._refused & _PROBABILITY_FIELDS,
            own_tools=bool(server.format.tools) and not server.chat,
            call_frame=None if server.chat else server.format.call_frame,
        )

    def identity(self) -> dict[str, Any]:
        server = quietly(self._meeting(None))  # afresh, since the server may have been given another model
        return {
            "name": self.name,
            "weights": server.weights or self._client.endpoint.origin,
            "chat_format": server.format.describe(),
            "context_size": server.context_size,
            "grammar": self._options.uses_grammar(server.grammar),
        }

    def framed(self, prompt: Prompt) -> str:
        server = self._server or quietly(self._meeting(None))
        if server.chat:
            return "\n\n".join(f"[{turn['role']}]\n{turn['content']}" for turn in self._messages(server, prompt))
        return server.format.frame(prompt, may_reason=not prompt.reply_start)

    def stream(self, request: Request) -> Generator[Chunk | Retry, None, None]:
        try:
            last = yield from retrying(partial(self._adapting, request), self._options, Until.of(request))
        except (NotFound, StaysDown) as error:
            self._server = None  # what comes up in its place may differ
            fix = self._how_to_get() if isinstance(error, NotFound) else ""
            raise ModelError(f"{error}{fix}{self._list_models()}") from None
        yield last

    def _meeting(self, deadline: float | None) -> Generator[Retry, None, Server]:
        def attempt(until: Until) -> Generator[Retry, None, Server]:
            yield from ()
            return self._meet(until)

        return retrying(attempt, self._options, Until(math.inf if deadline is None else deadline))

    def _meet(self, until: Until) -> Server:
        with self._expecting_protocol():
            server = self._inspect(until)
        if named := NAMED.get(self._options.chat_format):
            own_tokens = (*server.format.tokens, *server.format.vocabulary_tokens)
            server = replace(server, format=named.knowing(own_tokens), chat=False)
        sizes = [size for size in (server.context_size, self._options.context_size) if size]
        self._server = server = replace(server, context_size=min(sizes, default=None))
        return server

    def _adapting(self, request: Request, until: Until) -> Generator[Chunk | Retry, None, Chunk]:
        """One reply, asked for again whenever the last try taught us how to ask. Each lesson is learnt once."""
        server = self._server or self._meet(until)
        while True:
            had_room = self._reasons or server.reasons or server.format.opens_reasoning
            route, body, reader = self._compose(server, request, had_room)
            guessed = reader.still_reasoning and (server.chat or not server.format.opens_reasoning)
            try:
                last = yield from self._read(route, body, reader, request.alternatives, until)
            except Refused as refusal:
                yield Retry(self._give_way(refusal, body))
                continue
            # Hidden reasoning shows only as a cap that was reached with nothing written.
            reasoned = reader.reasoned or (server.chat and last.finish == "length" and not reader.has_text)
            self._reasons |= reasoned
            if reasoned and not had_room and (last.finish == "length" or not reader.has_text):
                yield replace(last, finish=None)
                yield Retry("The model reasons first, so it is given room for that.")
            elif guessed and last.finish == "stop" and reader.still_reasoning:
                self._starts_in_reasoning = False
                yield replace(last, finish=None)
                yield Retry("The model replied without reasoning first.")
            else:
                return _unless_context_full(last, request, server)

    def _compose(self, server: Server, request: Request, reasons: bool) -> tuple[str, Json, ReplyReader]:
        grammar = request.grammar if self._abilities(server).grammar else None
        may_reason = not grammar and (server.chat or not request.prompt.reply_start)
        if server.chat:
            prompt: Json = {"messages": self._messages(server, request.prompt)}
            stop = request.stop
        else:
            prompt = {"prompt": server.format.frame(request.prompt, may_reason=may_reason)}
            stop = (*request.stop, *server.format.tokens[:1])
        alternatives = request.alternatives if self._abilities(server).probabilities else None
        sent = replace(request, grammar=grammar, stop=stop, alternatives=alternatives)
        text = request.prompt.text()
        if reasons:  # The server would stop at a stop word inside the reasoning, so we do the cutting.
            room = self._options.reasoning_tokens
            if server.context_size:
                room = max(0, min(room, server.context_size - estimate_tokens(text) - request.max_tokens))
            sent = replace(sent, stop=(), max_tokens=request.max_tokens + room)
        route, body = self._request(server, sent, prompt)
        body = {field: value for field, value in body.items() if value not in (None, []) and field not in self._refused}
        opened = may_reason and self._expects_reasoning_first(server)
        return route, body, ReplyReader(stop, request.max_tokens, opened=opened, quoted="</think>" in text)

    def _messages(self, server: Server, prompt: Prompt) -> Messages:
        messages = server.format.messages(prompt)
        return without_system(messages) if "system" in self._refused else messages

    def _expects_reasoning_first(self, server: Server) -> bool:
        """We know it of a prompt that we frame with `<think>`. Otherwise, what replies have shown comes first."""
        if self._starts_in_reasoning is None or (server.format.opens_reasoning and not server.chat):
            return server.format.opens_reasoning
        return self._starts_in_reasoning

    def _read(
        self, route: str, body: Json, reader: ReplyReader, alternatives: int | None, until: Until
    ) -> Generator[Chunk | Retry, None, Chunk]:
        try:
            with self._expecting_protocol(), closing(self._client.events(route, body, until)) as events:
                last = yield from reader.read(trimmed(chunk, alternatives) for chunk in self._chunks(events))
        finally:  # The caller often stops reading early.
            self._reasons |= reader.reasoned
            if reader.unopened:
                self._starts_in_reasoning = True
        if last is None:
            raise Passing(f"the reply from {self._client.endpoint.origin} ended early")
        return last

    def _give_way(self, refusal: Refused, body: Json) -> str:
        """Do without what the refusal names, from now on, and say so. Raises it if it names nothing we can drop."""
        droppable = _OPTIONAL_FIELDS & body.keys()
        if "messages" in body and len(body["messages"]) > 1 and body["messages"][0]["role"] == "system":
            droppable.add("system")
        field = next((word for word in re.findall(r"\w+", refusal.said.lower()) if word in droppable), None)
        if field is None and "grammar" in refusal.said.lower():
            field = next(iter(_GRAMMAR_FIELDS & droppable), None)
        if field is None:
            raise refusal
        self._refused.add(field)
        _log.info("%s; doing without %s", refusal, field)
        return f"The server refuses `{field}`, so we do without it."

    def _list_models(self) -> str:
        with suppress(ModelError), self._expecting_protocol():
            if names := self._model_names(Until().within(3)):
                return f". The server's models are: {self._client.endpoint.quote(', '.join(names))}"
        return ""

    @contextmanager
    def _expecting_protocol(self) -> Iterator[None]:
        try:
            yield
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            origin = self._client.endpoint.origin
            raise ModelError(f"{origin} doesn't answer as {self.name} should: check the kind of server") from error


def _unless_context_full(last: Chunk, request: Request, server: Server) -> Chunk:
    """A reply that the context cut short of its cap calls for a shorter prompt, not a shorter reply."""
    read, written = last.prompt_tokens or 0, last.completion_tokens or 0
    size = server.context_size
    if size and last.finish == "length" and written < request.max_tokens and read + written >= size - 1:
        raise ContextOverflow(f"a prompt of {read} tokens leaves the reply no room in a context of {size}", read, size)
    return last
