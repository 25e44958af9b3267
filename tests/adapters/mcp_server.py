"""A real MCP server for test_mcp.py."""

import os
import sys

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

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


@server.tool()
def stock() -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text="Found it.")], structured_content={"Größe": 3})


@server.tool()
def arguments() -> list[str]:
    return sys.argv[1:]


def serve_http():
    import socket

    import uvicorn
    from starlette.responses import Response

    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        allowed = scope["type"] != "http" or (b"authorization", b"Bearer s3cret") in scope["headers"]
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(guarded, log_level="error")).run([listener])


if sys.argv[1:] == ["http"]:
    serve_http()
else:
    server.run()
