"""Choosing tokens: sampling, within the grammar, and spelling them out."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Any

import llguidance
import torch

from .base import Chunk, ContextOverflow, DeadlinePassed, ModelError, Request, Sampling
from .hf_cache import CachedNetwork
from .hf_checkpoint import Checkpoint

_BLOCK = 256  # tokens read at once, which bounds the memory and the wait for a deadline


class Decoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self._network = CachedNetwork(checkpoint.network)

    def generate(
        self, text: str, request: Request, grammar: str | None, cap: Callable[[], int]
    ) -> Generator[Chunk, None, None]:
        """`cap` is asked after each token, since it grows when the model turns out to reason."""
        prompt = self.checkpoint.encode(text) or self.checkpoint.end_tokens[:1]
        size = self.checkpoint.context_size
        overflow = f"a prompt of {len(prompt)} tokens leaves the reply no room in a context of {size}"
        if len(prompt) >= size:
            raise ContextOverflow(overflow, len(prompt), size)
        count = 0
        speller = _Speller(self.checkpoint.tokenizer, prompt)
        with closing(self._tokens(prompt, request, self._matcher(grammar))) as tokens:
            for count, token in enumerate(tokens, 1):
                if token in self.checkpoint.end_tokens:
                    break
                piece = speller.add(token)
                yield Chunk(piece, prompt_tokens=len(prompt), completion_tokens=count)
                if len(prompt) + count >= size and count < request.max_tokens:
                    raise ContextOverflow(overflow, len(prompt), size)
                if count >= cap() or len(prompt) + count >= size:
                    yield Chunk(prompt_tokens=len(prompt), completion_tokens=count, finish="length")
                    return
        yield Chunk(prompt_tokens=len(prompt), completion_tokens=count, finish="stop")

    def _matcher(self, grammar: str | None) -> Any:
        if grammar is None:
            return None
        try:
            compiled = llguidance.grammar_from("gbnf", grammar)
        except Exception as error:  # its GBNF reader raises plain exceptions
            raise ModelError(f"llguidance can't read the grammar: {error}") from error
        return _checked(llguidance.LLMatcher(self.checkpoint.vocabulary, compiled, log_level=0))

    def _tokens(self, prompt: list[int], request: Request, matcher: Any) -> Generator[int, None, None]:
        """Tokens that the grammar forces take no pass of their own: the next pass reads them all at once."""
        tokens = prompt.copy()
        choose = _sampler(request.sampling)
        reading = self._network.begin(tokens)
        try:
            while True:
                for token in _forced(matcher):
                    tokens.append(token)
                    yield token
                if matcher and matcher.is_stopped():
                    return
                while len(reading.tokens) < len(tokens):
                    _check_time(request.deadline)
                    logits = self._network.read(reading, tokens[len(reading.tokens) :][:_BLOCK])
                tokens.append(token := _choose_allowed(logits, choose, matcher))
                yield token
        finally:
            self._network.keep(reading)


class _Speller:
    """Tokens to text. Each is decoded after a few others, which keeps its leading space and its characters whole."""

    def __init__(self, tokenizer: Any, prompt: list[int]) -> None:
        self._tokenizer = tokenizer
        self._done = prompt[-4:]
        self._pending: list[int] = []

    def add(self, token: int) -> str:
        self._pending.append(token)
        before, after = (
            self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False)
            for tokens in (self._done, self._done + self._pending)
        )
        if after.endswith("\ufffd") and len(self._pending) < 16:
            return ""
        self._done, self._pending = self._pending, []
        return str(after[len(before) :])


def _sampler(sampling: Sampling) -> Callable[[Any], int]:
    generator = torch.Generator()
    if sampling.seed is None:
        generator.seed()
    else:
        generator.manual_seed(sampling.seed % 2**64)

    def choose(logits: Any) -> int:
        if sampling.temperature <= 0:
            return int(logits.argmax())
        chances = torch.softmax((logits - logits.max()) / sampling.temperature, dim=-1)
        if sampling.top_p < 1:
            ranked, order = chances.sort(descending=True)
            chances[order[1:][ranked.cumsum(0)[:-1] >= sampling.top_p]] = 0
        return int(torch.multinomial(chances, 1, generator=generator))

    return choose


def _choose_allowed(logits: Any, choose: Callable[[Any], int], matcher: Any) -> int:
    if not matcher:
        return choose(logits)
    allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)[: len(logits)]
    token = choose(logits.masked_fill(allowed == 0, -torch.inf))
    matcher.consume_token(token)
    _checked(matcher)
    return token


def _forced(matcher: Any) -> Iterator[int]:
    if matcher and not matcher.is_stopped():
        tokens = matcher.compute_ff_tokens()
        matcher.consume_tokens(tokens)
        yield from tokens


def _checked(matcher: Any) -> Any:
    if matcher.is_error():
        raise ModelError(f"llguidance can't follow the grammar: {matcher.get_error().splitlines()[0]}")
    return matcher


def _check_time(deadline: float | None) -> None:
    if deadline is not None and time.monotonic() >= deadline:
        raise DeadlinePassed("the time ran out before the model's reply was complete")
