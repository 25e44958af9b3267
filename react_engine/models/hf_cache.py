"""Running a network over a growing list of tokens, without reading any prefix twice."""

import copy
import inspect
import threading
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

_KEPT = 3  # conversations; each costs the memory of its key-value cache


class Reading:
    """The tokens that the network has read, and its key-value cache for them."""

    def __init__(self, tokens: list[int], cache: Any) -> None:
        self.tokens, self.cache = tokens, cache

    def fork(self, length: int) -> "Reading":
        """Cheap, since the cache never changes a tensor in place: both readings share what they have."""
        cache = copy.copy(self.cache)
        cache.layers = [copy.copy(layer) for layer in cache.layers]
        if length < len(self.tokens):
            cache.crop(length - len(self.tokens))
        return Reading(self.tokens[:length], cache)


class CachedNetwork:
    """Threads take turns a forward pass at a time, so a reply that is abandoned holds nothing."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._kept: list[Reading] = []
        self._turn = threading.Lock()
        self._parameters = inspect.signature(network.forward).parameters
        layers = {type(layer) for layer in DynamicCache(config=network.config).layers}
        self._can_rewind = layers <= {DynamicLayer, DynamicSlidingWindowLayer}  # a recurrent state can't

    def begin(self, tokens: list[int]) -> Reading:
        """The longest kept reading that `tokens` start with. The last token is left, for the sake of its logits."""
        best = max(self._kept, key=lambda kept: _shared(kept.tokens, tokens), default=None)
        if best and (length := _shared(best.tokens, tokens[:-1])):
            return best.fork(length)
        # Without the config, a sliding window keeps all its keys too, and so can be rewound.
        return Reading([], DynamicCache() if self._can_rewind else DynamicCache(config=self._network.config))

    def keep(self, reading: Reading) -> None:
        """It takes the place of the readings that it mostly repeats. A race can lose one, which costs only time."""
        if self._can_rewind and reading.tokens:
            others = [kept for kept in self._kept if _shared(kept.tokens, reading.tokens) < 0.9 * len(kept.tokens)]
            self._kept = [reading, *others][:_KEPT]

    def read(self, reading: Reading, tokens: list[int], rows: int) -> list[Any]:
        """The logits after each of the last `rows` of `tokens`."""
        options = {"cache" if "cache" in self._parameters else "past_key_values": reading.cache, "use_cache": True}
        if "logits_to_keep" in self._parameters:
            options["logits_to_keep"] = rows
        before, reading.tokens = reading.tokens, []  # a pass that is interrupted leaves a cache not worth keeping
        with self._turn, torch.no_grad():
            logits = self._network(torch.tensor([tokens], device=self._network.device), **options).logits
        reading.tokens = before + tokens
        return list(logits[0, -rows:].float().cpu())


def _shared(first: list[int], second: list[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))
