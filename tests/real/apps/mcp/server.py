"""An MCP server with one tool."""

from typing import Literal

from mcp.server import MCPServer

server = MCPServer("atlas")


@server.tool()
def capital(country: Literal["France"]) -> str:
    """Give a capital."""
    return {"France": "Paris", "Spain": "Madrid"}[country]


if __name__ == "__main__":
    server.run()
