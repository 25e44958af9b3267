"""Loading a model's weights, tokenizer and chat format from the Hugging Face Hub or a folder."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import llguidance.hf
import torch
import transformers

from .base import DEFAULT_CONTEXT, ModelError
from .chat_template import ChatTemplate
from .framing import NAMED, ChatFormat, learn_format
from .options import ModelOptions
from .reasoning import awaited_closing
from .weights import revision

_loading = threading.Lock()  # transformers changes process-wide state while it loads


@dataclass(frozen=True)
class Checkpoint:
    network: Any
    tokenizer: Any
    vocabulary: Any  # llguidance's view of the tokenizer, or None for one that it can't read
    end_tokens: list[int]
    format: ChatFormat
    context_size: int
    revision: str

    def encode(self, text: str) -> list[int]:
        written = self.format.name == "template"  # the model's own template writes the opening token itself
        tokens: list[int] = self.tokenizer.encode(text, add_special_tokens=not written, verbose=False)
        return tokens


def load_checkpoint(source: str, options: ModelOptions) -> Checkpoint:
    folder = Path(source).expanduser()
    if folder.is_dir():
        source = str(folder)
        if not (folder / "config.json").is_file():
            raise ModelError(f"the folder {source} holds no transformers model: it has no config.json")
    elif source.lower().endswith(".gguf"):
        raise ModelError(f"hf: can't read the GGUF file {source}: use gguf:{source}")
    elif source.startswith((".", "/", "~")) or source.count("/") > 1:
        raise ModelError(f"there is no model folder at {source}")
    try:
        with _loading, _only_download_progress():
            return _load(source, options)
    except Exception as error:  # transformers has no error class of its own
        cause = " ".join(str(error).strip().partition("\n")[0].split())
        if "trust_remote_code" in str(error):
            cause = "it needs code from its repository, which is never run here. Serve it with llama.cpp or vLLM"
        elif isinstance(error, OSError) and not folder.is_dir():
            cause = f"check the name, the network and, for a gated or private model, HF_TOKEN ({cause})"
        raise ModelError(f"can't load hf:{source}: {cause}") from error


def _load(source: str, options: ModelOptions) -> Checkpoint:
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    network = transformers.AutoModelForCausalLM.from_pretrained(
        source, config=config, dtype=torch.float32 if device == "cpu" else "auto", trust_remote_code=False
    ).to(device)

    sources = (
        tokenizer.chat_template if isinstance(tokenizer.chat_template, dict) else {"default": tokenizer.chat_template}
    )
    template = ChatTemplate(sources.get("default") or "", tokenizer.special_tokens_map | options.template_variables)
    for_tools = replace(template, source=sources.get("tool_use", template.source))
    chat_format = NAMED.get(options.chat_format) or learn_format(
        template.render, options.template_variables
    ).with_tools(for_tools)
    chat_format = replace(chat_format, think=options.thinks)
    special = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
    configured = network.generation_config.eos_token_id
    ends = [tokenizer.eos_token_id, *(configured if isinstance(configured, list) else [configured])]
    ends += [tokenizer.convert_tokens_to_ids(token) for token in chat_format.stop if token in special]
    end_tokens = [token for token in dict.fromkeys(ends) if token is not None]
    markup = [*(chat_format.tools.call_tokens if chat_format.tools else ()), awaited_closing(chat_format.before_reply)]
    text_config = config.get_text_config()
    try:
        vocabulary = llguidance.hf.from_tokenizer(tokenizer, max(text_config.vocab_size, len(tokenizer)), end_tokens)
        vocabulary = _writing(vocabulary, tokenizer, markup, end_tokens)
    except ValueError:
        vocabulary = None
    sizes = [size for size in (getattr(text_config, "max_position_embeddings", None), options.context_size) if size]
    return Checkpoint(
        network,
        tokenizer,
        vocabulary,
        end_tokens,
        chat_format.knowing(special),
        min(sizes, default=DEFAULT_CONTEXT),
        _revision(source),
    )


def _writing(vocabulary: Any, tokenizer: Any, markup: list[str], end_tokens: list[int]) -> Any:
    """The vocabulary with `markup` as ordinary tokens: llguidance lets no grammar's text be a special token."""
    added = tokenizer.get_added_vocab()
    freed = {added[token]: token.encode() for token in markup if token in added and added[token] not in end_tokens}
    if not freed:
        return vocabulary
    between = re.compile(b"(%s)" % b"|".join(map(re.escape, freed.values())))

    class Tokens:
        eos_token_id, bos_token_id = end_tokens[0], None
        tokens = tuple(freed.get(token) or vocabulary.decode_bytes([token]) for token in range(vocabulary.vocab_size))
        special_token_ids = tuple(
            token for token in added.values() if vocabulary.is_special_token(token) and token not in freed
        )

        def __call__(self, text: bytes) -> list[int]:
            return [
                token
                for at, part in enumerate(between.split(text))
                for token in ([added[part.decode()]] if at % 2 else vocabulary.tokenize_bytes(part))
            ]

    return llguidance.LLTokenizer(llguidance.TokenizerWrapper(Tokens()), eos_token=end_tokens)


def _revision(source: str) -> str:
    """The commit of a repository, or a digest of the sizes and dates of a folder's files."""
    if not Path(source).is_dir():
        return Path(transformers.utils.cached_file(source, "config.json", local_files_only=True)).parent.name
    return revision(Path(source))


@contextmanager
def _only_download_progress() -> Iterator[None]:
    """Silence transformers' own bars and both libraries' advice. The bars for downloads are the Hub's, and stay."""
    loggers = {logger: logger.level for logger in map(logging.getLogger, ("transformers", "huggingface_hub"))}
    set_hook = transformers.utils.logging.set_tqdm_hook
    hook = set_hook(lambda make, args, options: make(*args, **{**options, "disable": True}))
    for logger in loggers:
        logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        set_hook(hook)
        for logger, level in loggers.items():
            logger.setLevel(level)
