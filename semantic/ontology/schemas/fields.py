"""Reads one key of an object as a field for the gate, and as a property for matching."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from semantic.model import Concept, Fault, Field, FieldUnit, Kind, Property, ValueType

from .field_units import remarks_on, unit_of
from .nodes import Node
from .parts import Flattener, Parts
from .unions import any_of
from .values import Slot, ValueReader

_XSD = "http://www.w3.org/2001/XMLSchema#"
_DATATYPES = {Kind.TEXT: "string", Kind.BOOLEAN: "boolean", Kind.INTEGER: "integer", Kind.NUMBER: "decimal"}
_FORMAT_DATATYPES = {"date-time": "dateTime", "local-date-time": "dateTime", "date": "date", "uri": "anyURI"}


@dataclass(frozen=True, slots=True)
class Member:
    """A field that is yet to be read."""

    name: str
    options: Sequence[Sequence[Node]]
    """The schemas that apply to it, for each alternative of its object."""
    required: bool
    about: Node | None = None
    """What describes it outside its schema, as a parameter does."""


class _Reading(NamedTuple):
    value: ValueType
    unit: FieldUnit | Fault | None
    words: Parts
    """Every node that may describe the field, nearest first."""
    remarks: str


class FieldReader:
    def __init__(self, flattener: Flattener, values: ValueReader) -> None:
        self._flattener = flattener
        self._values = values
        # Many operations and subtypes share the same definitions.
        self._known: dict[object, _Reading] = {}

    def read(
        self, iri: str, concept: Concept, member: Member, chooser: str | None, ways: list[Parts]
    ) -> tuple[Field, Property]:
        key = member.name, tuple(map(tuple, member.options)), member.about, chooser
        if key not in self._known:
            self._known[key] = self._reading(member, Slot(concept.name, member.name), chooser)
        value, unit, words, remarks = self._known[key]
        field = Field(
            iri,
            member.name,
            value,
            required=member.required and not _goes_one_way(member.name, words, ways),
            unit=unit if isinstance(unit, FieldUnit) else None,
            default=_default(words),
            fault=unit if isinstance(unit, Fault) else None,
            remarks=remarks,
        )
        return field, Property(
            iri=iri,
            name=member.name,
            labels=words.texts("title"),
            descriptions=words.texts("description"),
            deprecated=words.flagged("deprecated"),
            domains=(concept.iri,),
            ranges=tuple(dict.fromkeys(_ranges(value))),
            holds_objects=any(each.kind is Kind.OBJECT for each in (value.element, *value.element.options)),
        )

    def _reading(self, member: Member, slot: Slot, chooser: str | None) -> _Reading:
        options = [self._flattener.flatten(schemas) for schemas in member.options]
        values = [self._values.read(parts, slot) for parts in options]
        value = values[0] if len(values) == 1 else any_of(values)
        if member.name == "@type" and options[0].nodes:
            options[0].nodes[0].warn("can't be sent as a field, because a message's @type names its concept")
        about = [] if member.about is None else [member.about]
        words = Parts(tuple(dict.fromkeys((*about, *(node for parts in options for node in parts.nodes)))))
        unit = unit_of(member.name, value, words.nodes, chooser, self._flattener)
        return _Reading(value, unit, words, remarks_on(value, words.nodes, self._flattener))


def _goes_one_way(name: str, words: Parts, ways: list[Parts]) -> bool:
    """In OpenAPI, a read-only field is required only in replies and a write-only one only in requests."""
    if not (words.flagged("readOnly") or words.flagged("writeOnly")):
        return False
    requiring = [node for way in ways for node in way.having("required") if name in node.keywords["required"]]
    requiring = [node for node in requiring if node.source.openapi]
    for node in requiring:
        node.skip("required", f"{name} is sent in one direction only")
    return bool(requiring)


def _default(parts: Parts) -> str | None:
    node = next((node for node in parts.nodes if "default" in node), None)
    try:
        return None if node is None else json.dumps(node.get("default"), ensure_ascii=False, allow_nan=False)
    except ValueError:
        return None


def _ranges(value: ValueType) -> Iterator[str]:
    element = value.element
    if element.concept:
        yield element.concept
    elif element.kind in _DATATYPES:
        yield _XSD + _FORMAT_DATATYPES.get(element.format or "", _DATATYPES[element.kind])
    for option in element.options:
        yield from _ranges(option)
