"""An invented vendor's MCP server, which knows nothing of the proxy. mcp_client.py starts it."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field

server = MCPServer("velofleet-tools", log_level="WARNING")


class Quote(BaseModel):
    travel_time: int = Field(description="The travel time in seconds.")


@server.tool()
def start_timer(duration_ms: int, label: str = "timer") -> str:
    """Starts a timer."""
    return f"{label} rings in {duration_ms} ms"


@server.tool()
def quote_ride(distance: Annotated[int, Field(description="The distance in metres.")]) -> Quote:
    """Says how long a ride takes."""
    return Quote(travel_time=distance // 5)


if __name__ == "__main__":
    server.run()
