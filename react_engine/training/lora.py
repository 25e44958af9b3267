"""Fits a LoRA adapter against the clock. The start that all prompts share is read once for many examples."""

import copy
import os
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import count, islice, takewhile
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from ..models.hf_checkpoint import best_device, loading
from ..tools.atomic import replacing
from .transcripts import Sample

RANK, LEARNING_RATE, BATCH = 16, float(os.environ.get("LR", 5e-4)), int(os.environ.get("BATCH", 4))
TRAINED_SHARE = float(os.environ.get("SHARE", 0.7))  # of the layers, from the last. The others need no backward pass
MOST_PASSES = 6  # over the examples, after which a model only learns them by heart
_WINDOW = 640  # tokens that a gradient flows through at once, which bounds the memory
_KNOWN = 0.03  # a loss so low that an example is not worth a backward pass
_REREAD = 4  # the shared start is read again after this many times its length, since the adapter changes it too
_SECONDS_BETWEEN_SAVES = 20


@dataclass
class Progress:
    """How far the training has come."""

    examples: int = 0
    tokens: int = 0  # without the shared start
    seconds: float = 0.0
    loss: float = 0.0  # a running mean, for each example
    share: float = 0.0  # of the seconds or of the passes, whichever is further

    def advance(self, seconds: float, samples: int) -> float:
        self.share = min(max(self.seconds / seconds, self.examples / samples / MOST_PASSES), 1)
        return self.share


def load_network(base: str) -> Any:
    """The base model with a new adapter, on a GPU if there is one. It is in bfloat16 where that is fast."""
    device = best_device()
    if device == "cpu":
        is_fast = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    else:
        is_fast = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    with loading(base):
        dtype = torch.bfloat16 if is_fast else torch.float32
        network = transformers.AutoModelForCausalLM.from_pretrained(base, dtype=dtype, trust_remote_code=False)
    first = round(network.config.get_text_config().num_hidden_layers * (1 - TRAINED_SHARE))
    linear = (torch.nn.Linear, transformers.pytorch_utils.Conv1D)
    layers = {name: re.search(r"\.(\d+)\.", name) for name, each in network.named_modules() if isinstance(each, linear)}
    targets = [name for name, number in layers.items() if number and int(number[1]) >= first]
    torch.manual_seed(0)
    config = peft.LoraConfig(task_type="CAUSAL_LM", r=RANK, lora_alpha=2 * RANK, target_modules=targets)
    return peft.get_peft_model(network, config).to(device).eval()  # dropout would spoil the shared start


def fit(
    network: Any, samples: Sequence[Sample], seconds: float, file: Path, show: Callable[[Progress], None]
) -> Progress:
    """Train until the seconds are used, counting those of an earlier call that left its state in `file`."""
    weights = {name: each for name, each in network.named_parameters() if each.requires_grad}
    ratio = float(os.environ.get("PLUS", 1))
    groups = [
        {"params": [w for n, w in weights.items() if part in n], "boost": b}
        for part, b in (("lora_A", 1), ("lora_B", ratio))
    ]
    optimizer = torch.optim.AdamW(groups, LEARNING_RATE, (0.9, 0.98), weight_decay=0, fused=True)
    progress = Progress()
    if file.exists():
        state = torch.load(file, network.device, weights_only=True)
        network.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        progress = Progress(**state["progress"])

    def save() -> None:
        with replacing(file) as temporary:
            state = {"weights": weights, "optimizer": optimizer.state_dict(), "progress": asdict(progress)}
            torch.save(state, temporary)

    shared = _shared_start(samples)
    stream = islice(_shuffled(samples), progress.examples, None)
    started, saved, reread_at = time.monotonic() - progress.seconds, progress.seconds, progress.tokens
    try:
        while progress.advance(seconds, len(samples)) < 1:
            if progress.tokens >= reread_at:
                start, reread_at = _read(network, shared), progress.tokens + _REREAD * len(shared)
            batch = list(islice(stream, BATCH))
            loss = sum(_learn(network, sample, copy.deepcopy(start), len(shared)) for sample in batch) / BATCH
            steps = progress.examples // BATCH + 1
            for group in optimizer.param_groups:
                group["lr"] = LEARNING_RATE * group["boost"] * min(steps / 4, 1, 2 * (1 - progress.share))
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimizer.step()
            optimizer.zero_grad()
            progress.examples += BATCH
            progress.tokens += sum(len(sample.tokens) - len(shared) for sample in batch)
            progress.loss += (loss - progress.loss) / min(steps, 10)
            progress.seconds = time.monotonic() - started
            progress.advance(seconds, len(samples))
            show(progress)
            if progress.seconds > saved + _SECONDS_BETWEEN_SAVES:
                save()
                saved = progress.seconds
    finally:
        save()
    return progress


def _shared_start(samples: Sequence[Sample]) -> list[int]:
    """The tokens that all samples start with, short of any from which a learnt one is predicted."""
    starts = (sample.tokens[: min((*sample.learnt, len(sample.tokens))) - 1] for sample in samples)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*starts, strict=False))]


def _shuffled(samples: Sequence[Sample]) -> Iterator[Sample]:
    for seed in count():
        yield from random.Random(seed).sample(samples, len(samples))


def _read(network: Any, tokens: Sequence[int]) -> Any:
    """The key-value cache after these tokens."""
    cache = transformers.DynamicCache(config=network.config)
    if tokens:
        with torch.no_grad():
            network(torch.tensor([tokens], device=network.device), cache=cache, logits_to_keep=1)
    return cache


def _learn(network: Any, sample: Sample, cache: Any, start: int) -> float:
    """Add the sample's gradient to the adapter's, and return its loss. `cache` holds its first `start` tokens."""
    tokens, total = torch.tensor(sample.tokens, device=network.device), 0.0
    ends = [*sample.learnt, *[len(tokens)] * bool(sample.barred)]  # each is predicted from the token before it
    for first in range(start, ends[-1], _WINDOW):
        last = min(first + _WINDOW, ends[-1])
        wanted = torch.tensor([end for end in ends if first < end <= last], dtype=torch.long, device=network.device)
        logits = network(tokens[None, first:last], cache=cache, logits_to_keep=wanted - first - 1).logits[0]
        logprobs, known = logits.float().log_softmax(-1), wanted[wanted < len(tokens)]
        loss = -logprobs[: len(known)].gather(1, tokens[known, None]).sum()
        if len(known) < len(wanted):
            loss = loss - logprobs[-1].index_fill(0, tokens.new_tensor(sample.barred), -torch.inf).logsumexp(0)
        if loss > _KNOWN:
            (loss / BATCH).backward()
        total += loss.item()
        for layer in cache.layers if last < ends[-1] else ():
            layer.keys, layer.values = layer.keys.detach(), layer.values.detach()
    return total
