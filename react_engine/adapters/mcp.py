"""The tools of an MCP server, reached over stdio or streamable HTTP through the official SDK."""

import json
import logging
import os
import re
import shlex
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from typing import IO, Any
from urllib.parse import urlsplit

from ..tools import Tool
from ..tools.redaction import redacted

logger = logging.getLogger(__name__)


class McpToolError(ValueError):
    """The server ran the tool and reported a failure."""


@contextmanager
def mcp_tools(
    command: str | list[str],
    allow: Collection[str] | bool = (),
    *,
    env: dict[str, str] | None = None,
    headers: dict[str, str] | None = None,
    timeout: float | None = 30.0,
    start_timeout: float = 60.0,
) -> Iterator[tuple[Tool, ...]]:
    """The tools of a server, given its command or its URL. Each needs approval unless `allow` names it or is True.

    A command inherits only PATH, HOME and the like, and `env` adds to those; it is stopped when the block ends.
    `headers` go with each request to a URL. `timeout` is the seconds that one call may take.
    """
    try:
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, StdioServerParameters, stdio_client  # noqa: F401  (Only version 2 has Client.)
    except ImportError:
        raise ValueError('MCP needs version 2 of its SDK: run pip install ".[mcp]" in the checkout') from None
    if timeout is not None and not timeout > 0:
        raise ValueError("the MCP time limit must be a positive number of seconds")

    with ExitStack() as stack:
        errors = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace"))
        # Only the host or the program is named, since the rest may hold a key.
        if isinstance(command, str) and re.match(r"\s*https?://", command, re.I):
            failure = f"the MCP server at {urlsplit(command.strip()).netloc.rpartition('@')[2]} can't be used"
            transport = _over_http(command.strip(), headers, errors)
        else:
            words = _split(command) if isinstance(command, str) else list(command)
            if not words:
                raise ValueError("the MCP server's command is empty")
            failure = f"the MCP server {words[0]!r} did not start"
            transport = stdio_client(StdioServerParameters(command=words[0], args=words[1:], env=env), errlog=errors)
        portal = stack.enter_context(start_blocking_portal())
        try:
            connection = portal.wrap_async_context_manager(_connected(transport, start_timeout))
            client, listed = connection.__enter__()
        except Exception as error:
            raise ValueError(f"{failure}: {redacted(_cause(error, errors))}") from None
        # The caller's exceptions stay out of the SDK's task groups, which would wrap them.
        stack.callback(connection.__exit__, None, None, None)
        yield _as_tools(listed, allow, timeout, lambda name, arguments: portal.call(client.call_tool, name, arguments))


def _split(command: str) -> list[str]:
    """The words of a command line. A backslash is part of a path, or outside Windows may escape a space or quote."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt" or not re.search(r"""\\[ "']""", command):
        lexer.escape = ""
    try:
        return list(lexer)
    except ValueError:
        raise ValueError("the MCP server's command has a quote that isn't closed") from None


@asynccontextmanager
async def _over_http(url: str, headers: dict[str, str] | None, errors: IO[str]) -> Any:
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    async def note_refusal(response: Any) -> None:
        if response.is_error and response.request.method == "POST":  # The SDK's own error doesn't give the status.
            print(f"HTTP {response.status_code} {response.reason_phrase}", file=errors)

    # Reading has no limit here, since each tool has its own.
    limits, hooks = httpx2.Timeout(30, read=None), {"response": [note_refusal]}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=limits, event_hooks=hooks) as http,
        streamable_http_client(url, http_client=http, keep_open_on_network_error=True) as streams,
    ):
        yield streams


@asynccontextmanager
async def _connected(transport: Any, seconds: float) -> Any:
    import anyio
    from mcp import Client

    with anyio.fail_after(seconds) as starting:
        async with Client(transport) as client:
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


def _as_tools(
    listed: list[Any], allow: Collection[str] | bool, timeout: float | None, call: Callable[..., Any]
) -> tuple[Tool, ...]:
    names = [each.name for each in listed]
    if isinstance(allow, bool):
        allow = names if allow else ()
    allowed = {allow} if isinstance(allow, str) else set(allow)
    if unknown := sorted(allowed.difference(names)):
        logger.warning("this MCP server has no tool %s; it has %s", ", ".join(unknown), ", ".join(names))
    tools = []
    for each in listed:
        try:
            tools.append(_as_tool(each, each.name in allowed, timeout, call))
        except ValueError as error:
            logger.warning("leaving out an MCP tool: %s", error)
    return tuple(tools)


def _as_tool(listed: Any, allowed: bool, timeout: float | None, call: Callable[..., Any]) -> Tool:
    def function(**arguments: Any) -> str:
        result = call(listed.name, arguments)
        texts = [_block_text(block) for block in result.content]
        if result.structured_content is not None and not _repeats(result.structured_content, texts):
            texts.append(json.dumps(result.structured_content, ensure_ascii=False))
        if result.is_error:
            raise McpToolError("\n".join(texts))
        return "\n".join(texts)

    read_only = listed.annotations is not None and listed.annotations.read_only_hint
    return Tool(
        listed.name,
        listed.description or "",
        listed.input_schema,
        function,
        timeout=timeout,
        needs_approval=not allowed,
        side_effects=not read_only,
    )


def _repeats(data: Any, texts: list[str]) -> bool:
    """Whether the texts already hold the structured result. The SDKs wrap what is no object as {"result": ...}."""
    values = list(texts)
    for number, text in enumerate(texts):
        with suppress(ValueError, RecursionError):
            values[number] = json.loads(text)
    forms = [*texts, *values, texts, values] if texts else []
    return any(data in (form, {"result": form}) for form in forms)


def _block_text(block: Any) -> str:
    """A block's text, or a mark for what a text model can't read, such as an image."""
    text = getattr(getattr(block, "resource", block), "text", None)
    return str(text) if text is not None else f"[{getattr(block, 'uri', block.type)}]"
