"""A small sentence encoder, which the `gguf` and `local` extras bring. The checks work without it, less well."""

import logging
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_LONGEST_TEXT = 128  # tokens

_log = logging.getLogger(__name__)
_loading = threading.Lock()


def similarities(text: str, others: Sequence[str]) -> list[float] | None:
    """The cosine similarity of the text with each of the others, or None with no encoder. It may download one."""
    with _loading:
        if not _encoder():
            return None
    return [float(_vector(text[:2000]) @ _vector(other[:2000])) for other in others]


@lru_cache(maxsize=4096)
def _vector(text: str) -> Any:
    import numpy

    tokenizer, session = _encoder()
    ids = numpy.array([tokenizer.encode(text.encode(errors="replace").decode()).ids])
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
    vector = session.run(None, inputs)[0][0].mean(axis=0)
    return vector / numpy.linalg.norm(vector)


@cache
def _encoder() -> Any:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        return None
    import onnxruntime
    import tokenizers

    try:
        tokenizer = tokenizers.Tokenizer.from_file(_file("tokenizer.json"))
        weights = _file("onnx/model_quantized.onnx")
    except Exception as error:  # the Hub's client has no one class for being offline
        _log.warning("The encoder %s can't be fetched (%s), so we do without it.", _REPOSITORY, type(error).__name__)
        return None
    tokenizer.no_padding()
    tokenizer.enable_truncation(_LONGEST_TEXT)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # its idle threads would spin beside the model's
    return tokenizer, onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def _file(name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(_REPOSITORY, name)
    return cached if isinstance(cached, str) else str(hf_hub_download(_REPOSITORY, name))
