"""Serves plain functions as tools."""

from collections.abc import Callable, Iterable
from functools import wraps

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations

from semantic.errors import SemanticError
from semantic.model import Json


def tool_server(functions: Iterable[Callable[..., Json]], instructions: str) -> MCPServer:
    server = MCPServer("semantic-interop", instructions=instructions, log_level="WARNING")
    for function in functions:
        server.add_tool(_explained(function), annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    return server


def _explained(function: Callable[..., Json]) -> Callable[..., Json]:
    """The SDK hides the text of any exception but its own."""

    @wraps(function)
    def call(**arguments: Json) -> Json:
        try:
            return function(**arguments)
        except SemanticError as error:
            raise ToolError(f"{error.code}: {error}") from None

    return call
