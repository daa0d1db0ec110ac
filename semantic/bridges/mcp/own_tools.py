"""The server behind `semantic mcp-tools`: align, validate, convert and find as MCP tools."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import Field

import semantic
from semantic.alignment_files import mapping_to_dict
from semantic.errors import SemanticError
from semantic.model import Json
from semantic.resolver import PairFiles, PairResolver, Workspace
from semantic.service import find_among
from semantic.translator import Translator
from semantic.units import convert

Name = Annotated[str, Field(description="A stored ontology's name or, over standard input, a file's path.")]
Unit = Annotated[str, Field(description="Such as km, °F or kB/s, a QUDT or OM IRI, ucum:CODE or unece:CODE.")]


def own_tools_server(new_workspace: Callable[[], Workspace]) -> MCPServer:
    """Each call gets a workspace of its own, so that it sees the files and the store as they are then."""
    with new_workspace() as workspace:
        stored = [each.name for each in workspace.hub.ontologies.all()] if workspace.has_store else []
    instructions = f"Translates between vendors' vocabularies and units. Stored: {', '.join(stored) or 'no ontology'}."
    server, tools = (
        MCPServer("semantic-interop", instructions=instructions, log_level="WARNING"),
        _OwnTools(new_workspace),
    )
    for function in (tools.align, tools.validate, tools.convert, tools.find):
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


@dataclass(frozen=True, slots=True)
class _OwnTools:
    """Each method is a tool, and its docstring is what a language model reads."""

    new_workspace: Callable[[], Workspace]

    def align(self, source: Name, target: Name) -> dict[str, Any]:
        """Propose mappings between two ontologies. A person must confirm each mapping. Nothing is stored."""
        with self.new_workspace() as workspace:
            alignment = semantic.align(workspace.side(source), workspace.side(target), **workspace.matching)
        return {"mappings": list(map(mapping_to_dict, alignment)), "warnings": list(alignment.warnings)}

    def validate(
        self,
        source: Name,
        target: Name,
        message: Annotated[
            dict[str, Any],
            Field(description='A message with a "performative", or just its content, whose "type" names a concept.'),
        ],
    ) -> dict[str, Any]:
        """Translate a message from the source's words and units to the target's, or list why it can't be."""
        with self.new_workspace() as workspace:
            gate = Translator(PairResolver(workspace, source, target, PairFiles()).resolve()).calls
            workspace.reporter.warn(gate.warnings)
        is_content = "type" in message or "@type" in message
        return (gate.check_content(message) if is_content else gate.check(message)).to_dict()

    def convert(self, value: int | float, source: Unit, target: Unit) -> dict[str, Any]:
        """Convert a number from the source unit to the target unit, exactly."""
        return {"value": convert(value, source, target), "unit": target}

    def find(self, text: str, ontology: Name) -> dict[str, Any]:
        """Rank the concepts that can serve a request in plain English. Act only on one that is accepted."""
        with self.new_workspace() as workspace:
            return {"concepts": find_among(text, [(workspace.ontology(ontology), [])], 10, workspace.matching)}
