"""From what follows `gguf:` to a file on disk. Whatever is there already is found without the network."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .base import ModelError
from .weights import revision

_CONVERSION_VERSION = 2  # raised when the converter's output changes
_ON_HUB = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?:/(?P<file>.+\.gguf))?", re.IGNORECASE)
_DESCRIPTION = ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"]


def find_gguf(source: str) -> Path:
    path = Path(source).expanduser()
    if path.is_dir():
        return _converted(f"{path.resolve().name}-{revision(path)}", source, lambda: path)
    if not path.is_file():
        on_hub = _ON_HUB.fullmatch(source)
        if not on_hub or (source.lower().endswith(".gguf") and not on_hub["file"]):
            raise ModelError(f"there is no file at {source}: gguf: takes a file, OWNER/REPO/FILE.gguf or OWNER/REPO")
        if not on_hub["file"]:
            return _converted(source.replace("/", "--"), source, lambda: _download_safetensors(source))
        path = _download_gguf(on_hub["repository"], on_hub["file"])
    with _explained(source), path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise ModelError("it is not a GGUF file: if it was downloaded, check that the download finished")
    return path


def _converted(name: str, source: str, folder: Callable[[], Path]) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "react-engine", "gguf")
    target = cache / f"{name}.v{_CONVERSION_VERSION}.q8_0.gguf"
    if not target.is_file():
        with _explained(source):
            from .gguf_conversion import convert

            weights = folder()
            if sys.stderr and sys.stderr.isatty():
                print(f"Converting {source} to {target}, which is done once.", file=sys.stderr)
            cache.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=cache) as scratch:  # so that no process ever sees half a file
                convert(weights, written := Path(scratch, "part"))
                written.replace(target)
    return target


def _download_gguf(repository: str, file: str) -> Path:
    """A large model is split into numbered files, of which llama.cpp is given the first."""
    split = re.fullmatch(r"(.*)-\d{5}(-of-(\d{5})\.gguf)", file)
    names = [f"{split[1]}-{number + 1:05}{split[2]}" for number in range(int(split[3]))] if split else [file]
    with _explained(f"{repository}/{file}"):
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = {name: try_to_load_from_cache(repository, name) for name in names}
        paths = [path if isinstance(path, str) else hf_hub_download(repository, name) for name, path in cached.items()]
    return Path(paths[0])


def _download_safetensors(repository: str) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files, snapshot_download

    from .gguf_conversion import read_config

    files = list_repo_files(repository)
    if offered := [name for name in files if name.endswith(".gguf")]:
        raise ModelError(
            f"name one of its files, as in gguf:{repository}/{offered[0]}. It has {', '.join(offered[:30])}"
        )
    read_config(Path(hf_hub_download(repository, "config.json")).parent)  # refuses before the long download
    return Path(snapshot_download(repository, allow_patterns=[*_DESCRIPTION, "model*.safetensors*"]))


@contextmanager
def _explained(source: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ModelError(f'gguf:{source} needs {error.name}: run pip install ".[gguf]" in the checkout') from error
    except Exception as error:  # The Hub's errors are those of whichever HTTP client it uses.
        cause = str(error).strip().partition("\n")[0]
        if type(error).__module__.startswith(("huggingface_hub", "httpx")):
            cause = f"check the name, the network and, for a gated or private model, HF_TOKEN ({cause})"
        elif not isinstance(error, ModelError | OSError):
            cause = f"its files are damaged or of an unknown kind ({type(error).__name__}: {cause})"
        raise ModelError(f"can't load gguf:{source}: {cause}") from error
