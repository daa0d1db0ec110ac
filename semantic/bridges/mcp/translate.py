"""Offers a server's tools in the words of another ontology."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from mcp_types import CallToolResult

from semantic import model
from semantic.errors import SemanticError
from semantic.gate import Gate
from semantic.model import Alignment, Concept, Ontology, Problem, RuleEntry, Rules, Verdict
from semantic.ontology import load, write_schema

from .input_schemas import with_quantities
from .judging import judge, members_of
from .server_connection import Tool
from .tool_list import Arguments, Offer, OfferedTools
from .tool_results import ResultTranslator, as_text, marked_untranslated

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9._-]")
_LONGEST_NAME = 128
_REASONS_TOLD = 3


@dataclass(frozen=True, slots=True)
class Pairing:
    """A caller's ontology and a server's, and all that joins them."""

    source: Ontology
    source_tools: Mapping[str, Tool]
    """By name, where the source is a tool list."""
    target: Ontology
    alignment: Alignment
    rules: Rules
    reply_rules: Rules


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


def translate_tools(pairing: Pairing, tools: list[Tool], *, strict: bool) -> OfferedTools:
    """Rules that don't fit are an error if `strict`. Otherwise they only cost their own tools, as after a change."""
    source, target = pairing.source, pairing.target
    rules, unfit = _fitting(pairing.rules, source, target, strict)
    reply_rules, unfit_results = _fitting(pairing.reply_rules, target, source, strict)
    gate = Gate(source, target, pairing.alignment, rules)
    plan = OfferedTools(warnings=list(gate.warnings))
    offerer = _Offerer(replace(pairing, reply_rules=reply_rules), gate, tools, unfit | unfit_results, plan.warnings)
    replies = {concept.reply for concept in source.concepts.values()}
    for concept in source.concepts.values():
        if concept.is_message and concept.iri not in replies:
            name = _NOT_IN_A_NAME.sub("_", concept.name)[:_LONGEST_NAME]
            try:
                if name in plan.offers:
                    raise _Withheld(f"that is {concept.iri}, whose name another concept has taken")
                plan.offers[name] = offerer.offer(name, concept)
            except _Withheld as reason:
                plan.withheld[name] = str(reason)
    return plan


class _Offerer:
    def __init__(
        self, pairing: Pairing, gate: Gate, tools: list[Tool], unfit: dict[tuple[str, str], str], warnings: list[str]
    ) -> None:
        self.pairing, self.gate, self.unfit, self.warnings = pairing, gate, unfit, warnings
        self.tools = {tool["name"]: tool for tool in tools}
        self.back = Gate(pairing.target, pairing.source, pairing.alignment, pairing.reply_rules)
        self.warnings += [warning for warning in self.back.warnings if warning not in warnings]

    def offer(self, name: str, concept: Concept) -> Offer:
        gate, source = self.gate, self.pairing.source
        self._check_rules(source, concept)
        report = gate.compat([concept.iri])[0]
        target = gate.target_of(concept.iri)
        if report.passes == "never" or target is None:
            raise _Withheld(_reasons(report.reasons))
        if target.name not in self.tools:
            raise _Withheld(f"it maps to {target.name}, which is no tool")
        own, theirs = self.pairing.source_tools.get(concept.name, {}), self.tools[target.name]
        output_schema, convert_result = self._results(concept, target, own, theirs)
        self.warnings += [f"{name}: {each.path}: {each.detail}" for each in report.differing_defaults]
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
            verdict = judge(gate, concept, arguments)
            return verdict if verdict.status == "rejected" else members_of(verdict, target)

        return Offer({key: value for key, value in tool.items() if value}, target.name, check_call, convert_result)

    def _results(
        self, concept: Concept, target: Concept, own: Tool, theirs: Tool
    ) -> tuple[Tool | None, Callable[[CallToolResult], CallToolResult]]:
        """The output schema to list, and what becomes of a result."""
        source = self.pairing.source
        our_reply = source.concepts.get(concept.reply or "")
        their_reply = self.pairing.target.concepts.get(target.reply or "")
        if their_reply is None:
            if our_reply:
                self.warnings.append(f"{concept.name}: results are not translated: {target.name} has no output schema")
            return None, as_text if our_reply else marked_untranslated
        self._check_rules(self.pairing.target, their_reply)
        our_reply = our_reply or self.back.target_of(their_reply.iri)
        if our_reply is None:
            self.warnings.append(f"{concept.name}: results are not translated: {source.name} does not describe them")
            return theirs["outputSchema"], marked_untranslated
        back = self._gate_between(their_reply, our_reply)
        report = back.compat([their_reply.iri])[0]
        if report.passes == "never":
            raise _Withheld(f"its result, from {their_reply.name} to {our_reply.name}: {_reasons(report.reasons)}")
        is_object = own.get("outputSchema", {}).get("type") == "object"
        schema = own["outputSchema"] if is_object else write_schema(source, our_reply)
        return schema, ResultTranslator(back, their_reply, our_reply)

    def _gate_between(self, theirs: Concept, ours: Concept) -> Gate:
        """Two tools that are paired pair their results, though the fields of those still need mappings."""
        pairing, alignment = self.pairing, self.pairing.alignment
        entries = [
            entry
            for entry in pairing.reply_rules.entries
            if theirs in pairing.target.named(entry.source) and ours in pairing.source.named(entry.target)
        ]
        approved = [entry for entry in entries if not entry.draft] or [RuleEntry(theirs.iri, ours.iri)]
        if [own.name for own in theirs.fields] == [own.name for own in ours.fields] == ["result"]:
            # It is only the wrapper around a result that is no object. Nobody confirmed it by itself.
            wrappers = model.Mapping(ours.fields[0].iri, theirs.fields[0].iri, in_bulk=True)
            alignment = alignment.between(pairing.source, pairing.target)
            alignment = replace(alignment, mappings=(*alignment, wrappers))
        return Gate(pairing.target, pairing.source, alignment, replace(pairing.reply_rules, entries=tuple(approved)))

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
    more = len(details) - _REASONS_TOLD
    return ". ".join(details[:_REASONS_TOLD]) + (f". And {more} more" if more > 0 else "")
