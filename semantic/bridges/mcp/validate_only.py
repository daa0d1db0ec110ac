"""Offers a server's tools under their own names, and checks each call against the tool's own schema."""

from dataclasses import replace

from semantic.errors import SemanticError
from semantic.gate import Gate
from semantic.model import Alignment, Concept, Field, Json, Ontology, Verdict
from semantic.ontology import load

from .input_schemas import with_quantities
from .judging import judge, members_of
from .server_connection import Tool
from .tool_list import Arguments, Offer, OfferedTools


def validate_only(_server: str, tools: list[Tool]) -> OfferedTools:
    """Each tool is gated against itself, and by itself, so that an odd one harms no other."""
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
    if any(own.name == "@type" for own in concept.fields):
        raise SemanticError("bad-schema", "it has an argument called @type")
    gate = Gate(ontology, ontology, Alignment())
    free_keys = (concept.type_key, "@type") if concept.other_fields else ()

    def check_call(arguments: Arguments) -> Arguments | Verdict:
        # A free-form argument may be called by a key that the gate would read as the concept's name.
        aside = {key: arguments[key] for key in free_keys if key in arguments}
        verdict = judge(gate, concept, {key: value for key, value in arguments.items() if key not in aside})
        if verdict.status == "rejected":
            return verdict
        # What the gate found equal goes as it was written: 2.0 stays 2.0.
        delivered = members_of(verdict, concept).items()
        return arguments | {key: value for key, value in delivered if value != arguments.get(key)}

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

    concepts: dict[str, Concept] = {
        iri: replace(concept, fields=tuple(map(repaired, concept.fields))) for iri, concept in ontology.concepts.items()
    }
    return replace(ontology, concepts=concepts)
