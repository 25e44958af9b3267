"""Tiny networks with random weights, for `gguf:`."""

import json

import pytest
from replies import gathered

from react_engine.models import Request
from react_engine.prompting import Prompt

xllamacpp = pytest.importorskip("xllamacpp")
np = pytest.importorskip("numpy")
tokenizers = pytest.importorskip("tokenizers")
safetensors = pytest.importorskip("safetensors.numpy")

TEXT = "It's 12345 o'clock (2 * 3),\n\n  said Åsa: 你好 😀\t{\"a\": [1.50]} and then it's the other theory"
CHATML = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}<|im_start|>assistant\n"
SPECIAL = ["<|im_end|>", "<|im_start|>"]
SIZES = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 512,
    "rms_norm_eps": 1e-5,
    "vocab_size": 352,
}


def save_tokenizer(folder, sentencepiece=False):
    split = tokenizers.pre_tokenizers
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(byte_fallback=sentencepiece))
    tokenizer.pre_tokenizer = split.Metaspace() if sentencepiece else split.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = None if sentencepiece else tokenizers.decoders.ByteLevel()
    spare = [f"<0x{byte:02X}>" for byte in range(256)] if sentencepiece else []
    alphabet = [] if sentencepiece else split.ByteLevel.alphabet()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=330, special_tokens=SPECIAL + spare, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([TEXT.replace("😀", "")], trainer)
    saved = json.loads(tokenizer.to_str())
    del saved["added_tokens"][len(SPECIAL) :]
    (folder / "tokenizer.json").write_text(json.dumps(saved))
    (folder / "tokenizer_config.json").write_text(json.dumps({"eos_token": SPECIAL[0], "chat_template": CHATML}))
    return tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))


def save_llama(folder, **changes):
    shapes = {"q_proj": (64, 64), "k_proj": (32, 64), "v_proj": (32, 64), "o_proj": (64, 64)}
    shapes = {f"layers.0.self_attn.{name}": shape for name, shape in shapes.items()}
    shapes |= {"layers.0.mlp.gate_proj": (96, 64), "layers.0.mlp.up_proj": (96, 64), "layers.0.mlp.down_proj": (64, 96)}
    shapes |= dict.fromkeys(["layers.0.input_layernorm", "layers.0.post_attention_layernorm", "norm"], (64,))
    shapes["embed_tokens"] = (352, 64)
    rng = np.random.default_rng(0)
    weights = {f"model.{name}.weight": rng.normal(0, 0.2, shape).astype(np.float16) for name, shape in shapes.items()}
    safetensors.save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"model_type": "llama", **SIZES, **changes}))
    save_tokenizer(folder)
    return folder


def after(model, text, alternatives=10):
    """The length of `text` in tokens, and the log-probabilities of the likeliest tokens after it."""
    reply = gathered(model.stream(Request(Prompt("", (), text), 1, grammar='root ::= "a"', alternatives=alternatives)))
    (token,) = reply.tokens
    return reply.last.prompt_tokens, [logprob for _, logprob in token.alternatives]
