"""Choosing tokens: sampling, within the grammar, and spelling them out."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

import llguidance
import torch

from .base import Chunk, ContextOverflow, ModelError, Request, Sampling, Token
from .hf_cache import CachedNetwork
from .hf_checkpoint import Checkpoint
from .until import Until

_BLOCK = 256  # tokens read at once, which bounds the memory and the wait for a deadline


class Decoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self._network = CachedNetwork(checkpoint.network)

    def generate(
        self, text: str, request: Request, grammar: str | None, cap: Callable[[], int]
    ) -> Generator[Chunk, None, None]:
        """`cap` is asked after each token, since it grows when the model turns out to reason."""
        prompt = self.checkpoint.framing.encode(text) or self.checkpoint.end_tokens[:1]
        size = self.checkpoint.framing.context_size
        overflow = f"a prompt of {len(prompt)} tokens leaves the reply no room in a context of {size}"
        if len(prompt) >= size:
            raise ContextOverflow(overflow, len(prompt), size)
        count = 0
        speller = _Speller(self.checkpoint.framing.tokenizer, prompt)
        with closing(self._tokens(prompt, request, self._matcher(grammar))) as tokens:
            for count, (token, logits) in enumerate(tokens, 1):
                ends = token in self.checkpoint.end_tokens
                piece = "" if ends else speller.add(token)
                scored = self._scored(token, piece, logits, request.alternatives)
                yield Chunk(piece, "", len(prompt), count, "stop" if ends else None, scored)
                if ends:
                    return
                if len(prompt) + count >= size and count < request.max_tokens:
                    raise ContextOverflow(overflow, len(prompt), size)
                if count >= cap() or len(prompt) + count >= size:
                    yield Chunk(prompt_tokens=len(prompt), completion_tokens=count, finish="length")
                    return
        yield Chunk(prompt_tokens=len(prompt), completion_tokens=count, finish="stop")

    def _scored(self, token: int, text: str, logits: Any, alternatives: int | None) -> tuple[Token, ...]:
        if alternatives is None:
            return ()
        logprobs = logits.log_softmax(-1)
        values, best = logprobs.topk(min(alternatives, len(logprobs)))
        names = [self.checkpoint.framing.tokenizer.decode([other]) for other in best.tolist()]
        return (Token(text, float(logprobs[token]), tuple(zip(names, values.tolist(), strict=True))),)

    def _matcher(self, grammar: str | None) -> Any:
        if grammar is None:
            return None
        try:
            compiled = llguidance.grammar_from("gbnf", grammar)
        except Exception as error:  # its GBNF reader raises plain exceptions
            raise ModelError(f"llguidance can't read the grammar: {error}") from error
        return _checked(llguidance.LLMatcher(self.checkpoint.vocabulary, compiled, log_level=0))

    def _tokens(self, prompt: list[int], request: Request, matcher: Any) -> Generator[tuple[int, Any], None, None]:
        """Each token with the logits before it. Those that the grammar forces are read at once, in one pass."""
        tokens = prompt.copy()
        choose, until = _sampler(request.sampling), Until.of(request)
        reading = self._network.begin(tokens)
        try:
            while True:
                tokens += (forced := _forced(matcher))
                stopped = matcher and matcher.is_stopped()
                unscored = forced if request.alternatives is None else []
                yield from ((token, None) for token in unscored)
                if stopped and forced == unscored:
                    return
                rows: list[Any] = []
                wanted = len(forced) - len(unscored) + 1
                while len(reading.tokens) < len(tokens):
                    until.check()
                    rows = (rows + self._network.read(reading, tokens[len(reading.tokens) :][:_BLOCK], wanted))[
                        -wanted:
                    ]
                yield from zip(forced, rows[:-1], strict=False)
                if stopped:
                    return
                tokens.append(token := _choose_allowed(rows[-1], choose, matcher))
                yield token, rows[-1]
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


def _forced(matcher: Any) -> list[int]:
    if not matcher or matcher.is_stopped():
        return []
    matcher.consume_tokens(tokens := matcher.compute_ff_tokens())
    return list(tokens)


def _checked(matcher: Any) -> Any:
    if matcher.is_error():
        raise ModelError(f"llguidance can't follow the grammar: {matcher.get_error().splitlines()[0]}")
    return matcher
