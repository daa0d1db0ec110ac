"""Offers a server's tools under their own names, and checks each call against the tool's own schema."""

from collections.abc import Collection
from dataclasses import replace

from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Concept, Field, Json, Ontology, Unenforceable, Verdict
from semantic.model.unenforceable import refusal
from semantic.ontology import load
from semantic.ontology.waivers import check_waivers, with_waivers
from semantic.translator import Pair, Translator

from .bare_numbers import check_arguments
from .input_schemas import with_quantities
from .server_tools import Tool
from .tool_list import Arguments, Offer, OfferedTools

_OF_NAMES = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_DATA = ("const", "enum", "default", "examples")
_TYPING = {"type", "$ref", "allOf", "anyOf", "oneOf", "enum", "const"}
_ANY_TYPE = [{"type": ["array", "object", "string", "number", "boolean"]}, {"type": "null"}]


class ValidatingPlanner:
    """Each tool gets an ontology and a gate of its own, so that a bad schema affects no other tool."""

    def __init__(self, waive: Collection[str] = ()) -> None:
        self._waive = waive
        self._is_first = True

    def __call__(self, server: str, tools: list[Tool]) -> OfferedTools:
        plan = OfferedTools()
        constraints: list[Unenforceable] = []
        for tool in tools:
            try:
                ontology = _ontology_of(tool)
                plan.offers[tool["name"]] = _checked_offer(tool, with_waivers(ontology, self._waive))
                constraints += ontology.unenforceable
            except (SemanticError, RecursionError) as error:
                cause = error.detail if isinstance(error, SemanticError) else "it is nested too deeply"
                detail = f"the schema of {tool['name']} can't be read: {cause}"
                constraints.append(Unenforceable.named(f"{tool['name']}.inputSchema", detail))
                plan.offers[tool["name"]] = self._unchecked_offer(tool, constraints[-1])
        if self._is_first:
            check_waivers(server, constraints, self._waive)
        self._is_first = False
        plan.warnings += (each.warning for each in constraints if each.name not in self._waive)
        return plan

    def _unchecked_offer(self, tool: Tool, constraint: Unenforceable) -> Offer:
        if constraint.name in self._waive:
            return Offer(tool, tool["name"], dict)
        return Offer(tool, tool["name"], lambda _: Verdict.rejection(Code.UNENFORCEABLE, "", refusal([constraint])))


def _ontology_of(tool: Tool) -> Ontology:
    name = tool["name"]
    ontology = load({"tools": [{"name": name, "inputSchema": _as_written(tool["inputSchema"])}]}, name="server")
    return ontology.with_fields(lambda concept: tuple(_with_waivable_unit(concept, own) for own in concept.fields))


def _checked_offer(tool: Tool, ontology: Ontology) -> Offer:
    name = tool["name"]
    concept = ontology.named(name)[0]
    translator = Translator(Pair(ontology, ontology, Alignment()))

    def check_call(arguments: Arguments) -> Arguments | Verdict:
        verdict = check_arguments(translator.translate, arguments, ontology, concept)
        if verdict.status == "rejected":
            return verdict
        # A value that the gate did not change goes on as it was written: 2.0 stays 2.0.
        return arguments | {key: value for key, value in verdict.content.items() if value != arguments.get(key)}

    return Offer(tool | {"inputSchema": with_quantities(tool["inputSchema"], ontology, concept)}, name, check_call)


def _as_written(schema: Json) -> Json:
    """The gate reads a schema as its author meant it. Here it must admit all that the server's own validator would.

    A format only advises, and many servers take more, such as a time without an offset. `items` demands no list.
    """
    if isinstance(schema, list):
        return list(map(_as_written, schema))
    if not isinstance(schema, dict):
        return schema
    kept = {}
    for key, value in schema.items():
        if key in _OF_NAMES and isinstance(value, dict):
            kept[key] = {name: _as_written(each) for name, each in value.items()}
        elif not (key in ("format", "contentEncoding") and isinstance(value, str)):
            kept[key] = value if key in _DATA else _as_written(value)
    return kept | {"anyOf": _ANY_TYPE} if "items" in kept and not kept.keys() & _TYPING else kept


def _with_waivable_unit(concept: Concept, own: Field) -> Field:
    """Nobody can correct a live server's unit, but a person may let its numbers pass unconverted."""
    if not own.fault or own.fault.code not in (Code.UNKNOWN_UNIT, Code.AMBIGUOUS_UNIT):
        return own
    place = f"{concept.name}.{own.name}"
    constraint = Unenforceable.named(f"{place}.unit", f"{place} can't be converted: {own.fault.detail}")
    value = replace(own.value, unenforceable=(*own.value.unenforceable, constraint))
    return replace(own, value=value, unit=None, fault=None)
