"""Reads one key of an object as a field for the gate, with its unit, and as a property for matching."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from semantic.model import Choice, Concept, Direction, Fault, Field, FieldUnit, Kind, OneWay, Property, ValueType
from semantic.model.encoding import Encoding

from .field_units import remarks_on, unit_of
from .flattening import Flattener, Parts
from .nodes import ENCODING, SchemaNode
from .value_types import FieldName, ValueReader, any_of

_XSD = "http://www.w3.org/2001/XMLSchema#"
_DATATYPES = {Kind.TEXT: "string", Kind.BOOLEAN: "boolean", Kind.INTEGER: "integer", Kind.NUMBER: "decimal"}
_FORMAT_DATATYPES = {"date-time": "dateTime", "local-date-time": "dateTime", "date": "date", "uri": "anyURI"}


@dataclass(frozen=True, slots=True)
class Member:
    """A key of an object, before its schemas are read."""

    name: str
    options: Sequence[Sequence[SchemaNode]]
    """The schemas that apply to it, for each alternative of its object."""
    required: bool
    about: SchemaNode | None = None
    """What describes it outside its schema, as a parameter does."""
    tags: tuple[str, ...] = ()
    """Its values, where it is the discriminator of a message."""


class _FieldSchema(NamedTuple):
    value: ValueType
    unit: FieldUnit | Fault | None
    words: Parts
    """Every node that may describe the field, nearest first."""
    remarks: str
    direction: Direction | None


class FieldReader:
    def __init__(self, flattener: Flattener, values: ValueReader) -> None:
        self._flattener = flattener
        self._values = values
        # Many operations and subtypes share the same definitions.
        self._known: dict[object, _FieldSchema] = {}
        self.has_one_way_fields = False

    def read(self, iri: str, concept: Concept, member: Member, chooser: str | None) -> tuple[Field, Property]:
        key = member.name, tuple(map(tuple, member.options)), member.about, chooser
        if key not in self._known:
            self._known[key] = self._field_schema(member, FieldName(concept.name, member.name), chooser)
        value, unit, words, remarks, direction = self._known[key]
        if member.tags and set(member.tags) != {choice.value for choice in value.choices or ()}:
            value = replace(value, kind=Kind.TEXT, options=(), choices=tuple(map(Choice, member.tags)))
        self.has_one_way_fields |= direction is not None
        field = Field(
            iri,
            member.name,
            value,
            required=member.required and direction is None,
            unit=unit if isinstance(unit, FieldUnit) else None,
            default=_default(words),
            fault=unit if isinstance(unit, Fault) else None,
            remarks=remarks,
            encoding=_encoding(words),
            one_way=OneWay(direction, member.required) if direction else None,
        )
        return field, Property(
            iri=iri,
            name=member.name,
            labels=words.texts("title"),
            descriptions=words.texts("description"),
            examples=tuple(dict.fromkeys(_examples(words))),
            deprecated=words.flagged("deprecated"),
            domains=(concept.iri,),
            ranges=tuple(dict.fromkeys(_ranges(value))),
            holds_objects=any(each.kind is Kind.OBJECT for each in (value.element, *value.element.options)),
        )

    def _field_schema(self, member: Member, holder: FieldName, chooser: str | None) -> _FieldSchema:
        options = [self._flattener.flatten(schemas) for schemas in member.options]
        values = [self._values.read(parts, holder) for parts in options]
        value = values[0] if len(values) == 1 else any_of(values)
        if member.name == "@type" and options[0].nodes:
            options[0].nodes[0].warn("can't be sent as a field, because a message's @type names its concept")
        about = [] if member.about is None else [member.about]
        words = Parts(tuple(dict.fromkeys((*about, *(node for parts in options for node in parts.nodes)))))
        unit = unit_of(member.name, value, words.nodes, chooser, self._flattener)
        direction = _direction(options) if member.about is None else None
        return _FieldSchema(value, unit, words, remarks_on(value, words.nodes, self._flattener), direction)


def _direction(options: list[Parts]) -> Direction | None:
    """In OpenAPI, a read-only property comes only from the server and a write-only one only goes to it."""
    if not (options[0].nodes and options[0].nodes[0].source.openapi):
        return None
    if not any("readOnly" in node or "writeOnly" in node for node in options[0].nodes):
        return None
    is_read, is_written = (all(parts.flagged(flag) for parts in options) for flag in ("readOnly", "writeOnly"))
    return None if is_read == is_written else Direction.FROM_SERVER if is_read else Direction.TO_SERVER


def _encoding(parts: Parts) -> Encoding | None:
    found = parts.nodes[0].get(ENCODING) if parts.nodes else None
    return found if isinstance(found, Encoding) and found != Encoding() else None


def _default(parts: Parts) -> str | None:
    node = next((node for node in parts.nodes if "default" in node), None)
    try:
        return None if node is None else json.dumps(node.get("default"), ensure_ascii=False, allow_nan=False)
    except ValueError:
        return None


def _examples(parts: Parts) -> Iterator[str]:
    for node in parts.nodes:
        listed = node.get("examples")
        shown = (node.get("example"), *(listed if isinstance(listed, list) else ()))
        yield from (each for each in shown if isinstance(each, str))


def _ranges(value: ValueType) -> Iterator[str]:
    element = value.element
    if element.concept:
        yield element.concept
    elif element.kind in _DATATYPES:
        yield _XSD + _FORMAT_DATATYPES.get(element.format or "", _DATATYPES[element.kind])
    for option in element.options:
        yield from _ranges(option)
