"""What the back ends in this process share: files on disk, their caches, and loading."""

import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from .base import ModelError
from .trained import ADAPTER_CONFIG, ADAPTER_WEIGHTS, base_of

_SPINS = "GOMP_SPINCOUNT"


def import_with_short_waits(name: str) -> Any:
    """Import a library that uses OpenMP, whose threads by default spin long, and crawl once a core is busy."""
    given = _SPINS in os.environ
    os.environ.setdefault(_SPINS, "1000")
    try:
        return importlib.import_module(name)  # reads it now
    finally:
        if not given:
            os.environ.pop(_SPINS, None)


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "react-engine", name)


def digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:16]


def revision(path: Path) -> str:
    """A digest of the name, size and date of a file, of each file in a folder, or of an adapter and its base."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    below = []
    if path.is_dir() and (base := base_of(path)):
        files = [path / ADAPTER_CONFIG, path / ADAPTER_WEIGHTS]
        below = [revision(Path(base)) if Path(base).is_dir() else base]
    return digest(
        below + [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    )


@contextmanager
def explaining(name: str, extra: str) -> Iterator[None]:
    """Turn whatever goes wrong while the model `name` is fetched or read into a ModelError with the cause."""
    try:
        yield
    except ImportError as error:
        raise ModelError(f'{name} needs {error.name}: run pip install ".[{extra}]" in the checkout') from error
    except Exception as error:  # transformers has no error class of its own, and the Hub raises its HTTP client's
        cause = " ".join(str(error).strip().partition("\n")[0].split())
        if "trust_remote_code" in str(error):
            cause = "it needs code from its repository, which is never run here. Serve it with llama.cpp or vLLM"
        elif "No space left" in cause:
            cause += ". Downloads are kept in HF_HOME, by default ~/.cache/huggingface"
        elif any(type(each).__module__.startswith(("huggingface_hub", "httpx")) for each in (error, error.__cause__)):
            cause = f"check the name, the network and, for a gated or private model, HF_TOKEN ({cause})"
        elif type(error) is not ValueError and not isinstance(error, ModelError | OSError):
            cause = f"its files are damaged or of an unknown kind ({type(error).__name__}: {cause})"
        raise ModelError(f"can't load {name}: {cause}") from error
