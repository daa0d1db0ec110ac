"""Offers a server's tools under their own names, and checks each call against the tool's own schema."""

from dataclasses import replace

from semantic.errors import SemanticError
from semantic.model import Alignment, Field, Json, Ontology, Verdict
from semantic.ontology import load
from semantic.translator import Pair, Translator

from ..doubles import within_doubles
from .input_schemas import with_quantities
from .server_connection import Tool
from .tool_list import Arguments, Offer, OfferedTools


def validate_only(_server: str, tools: list[Tool]) -> OfferedTools:
    """Each tool gets an ontology and a gate of its own, so that a bad schema affects no other tool."""
    plan = OfferedTools()
    for tool in tools:
        name = tool["name"]
        try:
            plan.offers[name] = _checked_offer(tool, plan.warnings)
        except (SemanticError, RecursionError) as error:
            cause = error.detail if isinstance(error, SemanticError) else "its schema is nested too deeply"
            plan.warnings.append(f"{name} is passed on unchecked: {cause}")
            plan.offers[name] = Offer(tool, name, dict)
    return plan


def _checked_offer(tool: Tool, warnings: list[str]) -> Offer:
    name = tool["name"]
    ontology = load({"tools": [{"name": name, "inputSchema": _without_formats(tool["inputSchema"])}]}, name="server")
    ontology = _without_faults(ontology, name, warnings)
    concept = ontology.named(name)[0]
    translator = Translator(Pair(ontology, ontology, Alignment()))

    def check_call(arguments: Arguments) -> Arguments | Verdict:
        verdict = within_doubles(translator.translate(arguments, concept))
        if verdict.status == "rejected":
            return verdict
        # A value that the gate did not change goes on as it was written: 2.0 stays 2.0.
        return arguments | {key: value for key, value in verdict.content.items() if value != arguments.get(key)}

    return Offer(tool | {"inputSchema": with_quantities(tool["inputSchema"], ontology, concept)}, name, check_call)


def _without_formats(schema: Json) -> Json:
    """In JSON Schema a format only advises, and many servers take more, such as a time without an offset."""
    if isinstance(schema, list):
        return list(map(_without_formats, schema))
    if not isinstance(schema, dict):
        return schema
    advice = {key for key in ("format", "contentEncoding") if isinstance(schema.get(key), str)}
    return {key: _without_formats(value) for key, value in schema.items() if key not in advice}


def _without_faults(ontology: Ontology, tool: str, warnings: list[str]) -> Ontology:
    """A fault rejects every use of a field, but the server took those calls before there was a gate."""

    def repaired(own: Field) -> Field:
        if own.fault:
            warnings.append(f"{tool}: {own.name} is not converted: {own.fault.detail}")
        return replace(own, unit=None, fault=None) if own.fault else own

    return ontology.with_fields(lambda concept: tuple(map(repaired, concept.fields)))
