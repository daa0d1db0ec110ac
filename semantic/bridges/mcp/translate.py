"""Offers a server's tools as the operations of another ontology, and translates their calls and results."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mcp_types import CallToolResult

from semantic._util.document import Document, document_of, read_document
from semantic._util.json_codec import write_json
from semantic._util.phrases import counted
from semantic._util.yaml_reader import read_yaml
from semantic.errors import Code, SemanticError
from semantic.gate import Gate
from semantic.model import Alignment, Concept, Ontology, Problem, Rules, Verdict
from semantic.ontology import load, write_schema
from semantic.ontology.schemas import listed_tools
from semantic.ontology.unit_overrides import state_units
from semantic.ontology.waivers import check_waivers, with_waivers
from semantic.pair_files import Side
from semantic.resolver import LiveOntology, PairFiles, PairResolver, Workspace, is_file
from semantic.translator import Pair, Translator

from .bare_numbers import check_arguments
from .input_schemas import with_quantities
from .server_tools import Tool
from .tool_list import Arguments, Offer, OfferedTools
from .tool_results import ResultTranslator, as_text, marked_untranslated

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9._-]")
_LONGEST_NAME = 128
_MOST_REASONS = 3


class _Withheld(Exception):  # noqa: N818
    """Why a tool is not offered."""


def load_tools(
    tools: list[Tool], name: str, warnings: list[str], units: Mapping[str, str | None] | None = None
) -> Ontology:
    """A server's ontology, less the tools whose schemas can't be read."""
    readable = []
    for tool in tools:
        try:
            load({"tools": [tool]}, name=name)
            readable.append(tool)
        except SemanticError as error:
            warnings.append(f"the server's {tool['name']} is left out: {error.detail}")
    return load({"tools": readable}, name=name, units=units)


def translate_tools(pair: Pair, source_tools: Mapping[str, Tool], tools: list[Tool], *, strict: bool) -> OfferedTools:
    """`source_tools` are the source's own by name, where it is a tool list, and `tools` are the server's.

    Rules that don't fit are an error if `strict`. Otherwise only their own tools are withheld, as after a change.
    """
    rules, unfit = _fitting(pair.rules or Rules(), pair.source, pair.target, strict)
    reply_rules, unfit_replies = _fitting(pair.reply_rules or Rules(), pair.target, pair.source, strict)
    translator = Translator(replace(pair, rules=rules, reply_rules=reply_rules))
    offered = OfferedTools(warnings=translator.warnings)
    by_name = {tool["name"]: tool for tool in tools}
    builder = _OfferBuilder(translator, source_tools, by_name, unfit | unfit_replies, offered.warnings)
    for concept in translator.operations:
        name = _NOT_IN_A_NAME.sub("_", concept.name)[:_LONGEST_NAME]
        try:
            if name in offered.offers:
                raise _Withheld(f"that is {concept.iri}, whose name another concept has taken")
            offered.offers[name] = builder.offer(name, concept)
        except _Withheld as reason:
            offered.withheld[name] = str(reason)
    return offered


@dataclass(frozen=True, slots=True)
class _OfferBuilder:
    translator: Translator
    source_tools: Mapping[str, Tool]
    tools: Mapping[str, Tool]
    unfit: Mapping[tuple[str, str], str]
    warnings: list[str]

    def offer(self, name: str, concept: Concept) -> Offer:
        gate, source = self.translator.calls, self.translator.pair.source
        self._check_rules(source, concept)
        report = gate.compat([concept.iri])[0]
        target = gate.target_of(concept.iri)
        if report.passes == "never" or target is None:
            raise _Withheld(_reasons(report.reasons))
        if target.name not in self.tools:
            raise _Withheld(f"it maps to {target.name}, which is not a tool")
        own, theirs = self.source_tools.get(concept.name, {}), self.tools[target.name]
        output_schema, convert_result = self._results(concept, target, own, theirs)
        self.warnings.extend(f"{name}: {each.path}: {each.detail}" for each in report.differing_defaults)
        schema = own.get("inputSchema") or write_schema(source, concept)
        tool = {
            "name": name,
            "title": own.get("title"),
            "description": next((text.value for text in concept.descriptions), theirs.get("description")),
            "inputSchema": with_quantities(schema | {"type": "object"}, source, concept),
            "outputSchema": output_schema,
            # Whether a call destroys anything is for the server to say.
            "annotations": {key: value for key, value in theirs.get("annotations", {}).items() if key != "title"},
        }

        def check_call(arguments: Arguments) -> Arguments | Verdict:
            verdict = check_arguments(self.translator.translate, arguments, source, concept)
            return verdict if verdict.problems else verdict.content

        return Offer({key: value for key, value in tool.items() if value}, target.name, check_call, convert_result)

    def _results(
        self, concept: Concept, target: Concept, own: Tool, theirs: Tool
    ) -> tuple[Tool | None, Callable[[CallToolResult], CallToolResult]]:
        """The output schema to list, and what becomes of a result."""
        pair, untranslated = self.translator.pair, f"{concept.name}: results are not translated"
        sent = self.translator.declared_reply([target])
        if sent is None:
            if concept.reply not in pair.source.concepts:
                return None, marked_untranslated
            self.warnings.append(f"{untranslated}: {target.name} has no output schema")
            return None, as_text
        self._check_rules(pair.target, sent)
        reply = self.translator.reply_gate(concept)
        if reply is None:
            self.warnings.append(f"{untranslated}: {pair.source.name} does not describe them")
            return theirs["outputSchema"], marked_untranslated
        report = reply.gate.compat([sent.iri])[0]
        if report.passes == "never":
            raise _Withheld(f"its result, from {sent.name} to {reply.delivered.name}: {_reasons(report.reasons)}")
        is_object = own.get("outputSchema", {}).get("type") == "object"
        schema = own["outputSchema"] if is_object else write_schema(pair.source, reply.delivered)
        return schema, ResultTranslator(self.translator, concept)

    def _check_rules(self, ontology: Ontology, concept: Concept) -> None:
        if reason := self.unfit.get((ontology.name, concept.iri)):
            raise _Withheld(f"its rules no longer fit: {reason}")


def _fitting(
    rules: Rules, source: Ontology, target: Ontology, strict: bool
) -> tuple[Rules, dict[tuple[str, str], str]]:
    """The entries that fit, and for the others' concepts, by ontology and IRI, why they don't."""
    fitting = []
    unfit: dict[tuple[str, str], str] = {}
    for entry in rules.entries:
        try:
            Gate(source, target, Alignment(), replace(rules, entries=(entry,)))
            fitting.append(entry)
        except SemanticError as error:
            if strict:
                raise
            unfit |= {(source.name, concept.iri): str(error) for concept in source.named(entry.source)}
    return replace(rules, entries=tuple(fitting)), unfit


def _reasons(problems: Iterable[Problem]) -> str:
    details = list(dict.fromkeys(problem.detail for problem in problems))
    more = len(details) - _MOST_REASONS
    return ". ".join(details[:_MOST_REASONS]) + (f". And {more} more" if more > 0 else "")


def _as_side(side: Side, tools: list[Tool]) -> Ontology:
    """The live tools in place of a pair's schema, laid out as that is, so that its corrections find their targets."""
    if side.schema is None:
        return load_tools(tools, side.name, [])
    is_list = isinstance(read_yaml(document_of(side.schema, side.name)), list)
    live = Document("the server's tools", write_json(tools if is_list else {"tools": tools}).encode())
    return replace(side, schema=live).load()


class TranslatingPlanner:
    """Pairs `source` with the server's tools, each time that they change. They may be stored, as `stored_name`.

    Without a `source`, a pair folder gives it, and the name and corrections of the server's tools.
    """

    def __init__(
        self,
        workspace: Workspace,
        source: str | None,
        files: PairFiles,
        stored_name: str | None,
        waive: Collection[str] = (),
    ) -> None:
        self._waive = waive
        self._workspace, self._given_source, self._files = workspace, source, files
        self._manifest = files.pair.manifest if files.pair else None
        self._source = files.pair.source if files.pair else workspace.ontology(source or "")
        self._source_tools = self._read_source_tools()
        self._stored = stored_name and workspace.stored_name(stored_name)
        self._is_first = True

    def __call__(self, server: str, tools: list[Tool]) -> OfferedTools:
        workspace, source = self._workspace, self._source.name
        warnings: list[str] = []
        target = load_tools(tools, f"{server}-server" if server == source else server, warnings)
        if self._manifest:
            target = _as_side(self._manifest.target, tools)
        if self._is_first and not self._stored and self._given_source and workspace.is_stored(self._given_source):
            self._stored = self._find_stored(target.name, tools)
        if self._stored:
            target = self._as_stored(self._stored, tools)
            if target != workspace.stored(self._stored):
                warnings.append(f"the server's tools differ from the stored {self._stored}; load them again and review")
        if self._is_first:
            check_waivers(target.name, target.unenforceable, self._waive)
        stored_waivers = workspace.hub.ontologies.info(self._stored).waivers if self._stored else ()
        target = with_waivers(target, {*self._waive, *stored_waivers})
        warnings += (each.warning for each in target.unenforceable if not each.waived)
        resolver = PairResolver(workspace, self._given_source, LiveOntology(target, bool(self._stored)), self._files)
        pair = resolver.resolve("Run `semantic load --mcp`, then `semantic review`.")
        offered = translate_tools(pair, self._source_tools, tools, strict=self._is_first)
        offered.warnings += warnings
        self._is_first = False
        count = counted(len(offered.offers), "tool")
        workspace.reporter.tell(f"Offering {count} of {target.name} in the terms of {source}.")
        return offered

    def _read_source_tools(self) -> dict[str, Tool]:
        if self._manifest:
            side = self._manifest.source
            return listed_tools(read_yaml(side.document())) if side.schema and not self._source.triples else {}
        source = self._given_source or ""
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
            raise SemanticError(Code.BAD_USAGE, f"the server's tools are stored as {' and '.join(same)}; give --name")
        return same[0] if same else None

    def _as_stored(self, name: str, tools: list[Tool]) -> Ontology:
        """The live tools, with the units that were stated for the stored ones."""
        target, units = load_tools(tools, name, []), {}
        for field, unit in self._workspace.hub.ontologies.info(name).units.items():
            with suppress(SemanticError):  # The field is gone.
                state_units(target, {field: unit}, name)
                units[field] = unit
        return load_tools(tools, name, [], units) if units else target
