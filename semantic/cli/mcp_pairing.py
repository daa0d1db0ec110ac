"""`mcp --as`: finds the alignment and rules that join a caller's ontology to a server's tools."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import semantic
from semantic._util.document import read_document
from semantic._util.yaml_reader import read_yaml
from semantic.bridges.mcp.server_connection import Tool
from semantic.bridges.mcp.tool_list import OfferedTools
from semantic.bridges.mcp.translate import load_tools, translate_tools
from semantic.errors import SemanticError
from semantic.model import Alignment, Ontology, Rules
from semantic.ontology.schemas import listed_tools
from semantic.ontology.unit_overrides import state_units
from semantic.translator import Pair

from .output import counted, tell, warn
from .proxy_commands import ontology_name
from .workspace import Workspace, is_file


@dataclass(frozen=True, slots=True)
class Given:
    """What the command line says. The store supplies the rest."""

    source: str
    name: str | None
    alignment: Alignment | None
    rules: Rules | None
    reply_rules: Rules | None
    matching: dict[str, Any]


class Pairer:
    """A planner for the proxy."""

    def __init__(self, workspace: Workspace, given: Given) -> None:
        self._workspace, self._given = workspace, given
        self._source = workspace.ontology(given.source)
        self._source_tools = self._read_source_tools()
        self._source_is_stored = workspace.is_stored(given.source, self._source)
        self._stored = given.name and workspace.stored_name(given.name)
        self._is_first = True

    def __call__(self, server: str, tools: list[Tool]) -> OfferedTools:
        warnings: list[str] = []
        name = ontology_name(server)
        target = load_tools(tools, name + "-server" * (name == self._source.name), warnings)
        if self._is_first and not self._stored and self._source_is_stored:
            self._stored = self._find_stored(target.name, tools)
        if self._stored:
            target = self._as_stored(self._stored, tools)
            if target != self._workspace.stored(self._stored):
                warnings.append(f"the server's tools differ from the stored {self._stored}; load them again and review")
        plan = translate_tools(self._pairing(target), self._source_tools, tools, strict=self._is_first)
        plan.warnings += warnings
        self._is_first = False
        tell(f"Offering {counted(len(plan.offers), 'tool')} of {target.name} in the words of {self._source.name}.")
        return plan

    def _read_source_tools(self) -> dict[str, Tool]:
        source = self._given.source
        if self._source.triples or (is_file(source) and not Path(source).is_file()):  # A pipe can be read only once.
            return {}
        file = read_document(source) if is_file(source) else self._workspace.hub.ontologies.files(source)[0]
        return listed_tools(read_yaml(file))

    def _find_stored(self, name: str, tools: list[Tool]) -> str | None:
        """The server's own name, or else an ontology of these very tools that is aligned with the source."""
        hub, source = self._workspace.hub, self._source.name
        if name in hub.ontologies:
            return name
        pairs = ({each.source, each.target} for each in hub.alignments.all())
        partners = sorted({other for pair in pairs if source in pair for other in pair - {source}})
        same = [other for other in partners if self._as_stored(other, tools) == hub.ontologies.get(other)]
        if len(same) > 1:
            raise SemanticError("bad-usage", f"the server's tools are stored as {' and '.join(same)}; give --name")
        return same[0] if same else None

    def _as_stored(self, name: str, tools: list[Tool]) -> Ontology:
        """The live tools, with the units that were stated for the stored ones."""
        target, units = load_tools(tools, name, []), {}
        for field, unit in self._workspace.hub.ontologies.info(name).units.items():
            with suppress(SemanticError):  # The field is gone.
                state_units(target, {field: unit}, name)
                units[field] = unit
        return load_tools(tools, name, [], units) if units else target

    def _pairing(self, target: Ontology) -> Pair:
        given, source = self._given, self._source
        alignment, rules, reply_rules = given.alignment, given.rules, given.reply_rules
        if self._stored and self._source_is_stored:
            hub = self._workspace.hub
            source, target = hub.ontologies.get(source.name), replace(target, location=target.name)
            alignment = hub.alignments.current(source.name, target.name) if alignment is None else alignment
            rules = rules or hub.rules.get(source.name, target.name)
            reply_rules = reply_rules or hub.rules.get(target.name, source.name)
        if alignment is None:
            tell("Aligning now, which confirms nothing. Run `semantic load --mcp`, then `semantic review`.")
            alignment = semantic.align(source, target, **given.matching)
        warn(alignment.warnings)
        return Pair(source, target, alignment, rules, reply_rules)
