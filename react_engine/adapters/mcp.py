"""The tools of an MCP server, reached over stdio through the official SDK."""

import json
import logging
import os
import shlex
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from typing import IO, Any

from ..tools import Tool

logger = logging.getLogger(__name__)


class McpToolError(ValueError):
    """The server ran the tool and reported a failure."""


@contextmanager
def mcp_tools(
    command: str | list[str],
    allow: Collection[str] | bool = (),
    *,
    env: dict[str, str] | None = None,
    start_timeout: float = 60.0,
) -> Iterator[tuple[Tool, ...]]:
    """Start a server and give its tools. Each needs approval unless `allow` names it or is True.

    The server inherits only PATH, HOME and the like; `env` adds to those. It is stopped when the block ends.
    """
    try:
        from anyio.from_thread import start_blocking_portal
        from mcp import Client  # noqa: F401  (Only version 2 has it.)
    except ImportError:
        raise ValueError('MCP needs version 2 of its SDK: run pip install ".[mcp]" in the checkout') from None
    words = shlex.split(command, posix=os.name != "nt") if isinstance(command, str) else list(command)
    if not words:
        raise ValueError("the MCP server's command is empty")

    with ExitStack() as stack:
        errors = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace"))
        portal = stack.enter_context(start_blocking_portal())
        try:
            connection = portal.wrap_async_context_manager(_connected(words, env, errors, start_timeout))
            client, listed = connection.__enter__()
        except Exception as error:
            # Only the program is named, since its arguments may hold a key.
            raise ValueError(f"the MCP server {words[0]!r} did not start: {_cause(error, errors)}") from None
        # The caller's exceptions stay out of the SDK's task groups, which would wrap them.
        stack.callback(connection.__exit__, None, None, None)
        yield _as_tools(listed, allow, lambda name, arguments: portal.call(client.call_tool, name, arguments))


@asynccontextmanager
async def _connected(words: list[str], env: dict[str, str] | None, errors: IO[str], seconds: float) -> Any:
    import anyio
    from mcp import Client, StdioServerParameters, stdio_client

    server = StdioServerParameters(command=words[0], args=words[1:], env=env)
    with anyio.fail_after(seconds) as starting:
        async with Client(stdio_client(server, errlog=errors)) as client:
            page = await client.list_tools()
            listed = list(page.tools)
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
                listed += page.tools
            starting.deadline = float("inf")
            yield client, listed


def _cause(error: BaseException, errors: IO[str]) -> str:
    while inner := getattr(error, "exceptions", None):
        error = inner[0]
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    if isinstance(error, OSError):
        return error.strerror or str(error)
    errors.seek(0)
    said = errors.read(100_000).strip().splitlines()
    return said[-1][:300] if said else str(error)


def _as_tools(listed: list[Any], allow: Collection[str] | bool, call: Callable[..., Any]) -> tuple[Tool, ...]:
    names = [each.name for each in listed]
    if isinstance(allow, bool):
        allow = names if allow else ()
    allowed = {allow} if isinstance(allow, str) else set(allow)
    if unknown := sorted(allowed.difference(names)):
        logger.warning("this MCP server has no tool %s; it has %s", ", ".join(unknown), ", ".join(names))
    tools = []
    for each in listed:
        try:
            tools.append(_as_tool(each, each.name in allowed, call))
        except ValueError as error:
            logger.warning("leaving out an MCP tool: %s", error)
    return tuple(tools)


def _as_tool(listed: Any, allowed: bool, call: Callable[..., Any]) -> Tool:
    def function(**arguments: Any) -> str:
        result = call(listed.name, arguments)
        text = "\n".join(map(_block_text, result.content))
        if result.is_error:
            raise McpToolError(text)
        return text if text or result.structured_content is None else json.dumps(result.structured_content)

    read_only = listed.annotations is not None and listed.annotations.read_only_hint
    return Tool(
        listed.name,
        listed.description or "",
        listed.input_schema,
        function,
        needs_approval=not allowed,
        side_effects=not read_only,
    )


def _block_text(block: Any) -> str:
    """A block's text, or a mark for what a text model can't read, such as an image."""
    text = getattr(getattr(block, "resource", block), "text", None)
    return str(text) if text is not None else f"[{getattr(block, 'uri', block.type)}]"
