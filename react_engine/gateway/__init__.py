"""An OpenAI-compatible server that gives a completion-only model `tools` and `tool_calls`."""

from .app import Gateway
from .server import Server

__all__ = ["Gateway", "Server"]
