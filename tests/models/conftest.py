import pytest


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder := tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("LLAMA_ARG_THREADS", "1")
    return folder / "react-engine" / "gguf"
