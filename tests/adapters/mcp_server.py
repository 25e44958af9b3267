"""A real MCP server for test_mcp.py."""

import os

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("test")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def add(a: int, b: int = 1) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def fail() -> str:
    raise ToolError("out of stock")


@server.tool()
async def hang() -> None:
    await anyio.sleep(60)


@server.tool()
def identify() -> str:
    return f"{os.getpid()} {os.environ.get('GIVEN')} {os.environ.get('WITHHELD')}"


server.run()
