"""A server with OpenAI's and Anthropic's APIs, which gives tool calls to a model that only completes text."""

from .app import Gateway
from .server import Server

__all__ = ["Gateway", "Server"]
