"""Tool use for language models that only complete text."""

from importlib import import_module

from .parser import Action, Dialect, Finish, FormatError, StreamParser, parse

__version__ = "0.1.0"

# All but the parser loads on first use, so that embedding the parser costs `regex` alone.
_HOMES = {
    "Agent": "agent",
    "ModelError": "models",
    "Tool": "tools",
    "load_model": "models",
    "tool": "tools",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
