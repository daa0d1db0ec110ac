"""Reads one key of an object as a field for the gate, with its unit, and as a property for matching."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from semantic.errors import Code
from semantic.model import Concept, Fault, Field, FieldUnit, Kind, Property, UnitBasis, ValueType
from semantic.units import guess_unit
from semantic.units.guessing.labels import is_label_of, labelled_by

from .flattening import Flattener, Parts
from .nodes import CHOOSING, SchemaNode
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


class _FieldSchema(NamedTuple):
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
        self._known: dict[object, _FieldSchema] = {}

    def read(
        self, iri: str, concept: Concept, member: Member, chooser: str | None, variants: list[Parts]
    ) -> tuple[Field, Property]:
        key = member.name, tuple(map(tuple, member.options)), member.about, chooser
        if key not in self._known:
            self._known[key] = self._field_schema(member, FieldName(concept.name, member.name), chooser)
        value, unit, words, remarks = self._known[key]
        field = Field(
            iri,
            member.name,
            value,
            required=member.required and not _is_one_directional(member.name, words, variants),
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

    def _field_schema(self, member: Member, holder: FieldName, chooser: str | None) -> _FieldSchema:
        options = [self._flattener.flatten(schemas) for schemas in member.options]
        values = [self._values.read(parts, holder) for parts in options]
        value = values[0] if len(values) == 1 else any_of(values)
        if member.name == "@type" and options[0].nodes:
            options[0].nodes[0].warn("can't be sent as a field, because a message's @type names its concept")
        about = [] if member.about is None else [member.about]
        words = Parts(tuple(dict.fromkeys((*about, *(node for parts in options for node in parts.nodes)))))
        unit = unit_of(member.name, value, words.nodes, chooser, self._flattener)
        return _FieldSchema(value, unit, words, remarks_on(value, words.nodes, self._flattener))


def _is_one_directional(name: str, words: Parts, variants: list[Parts]) -> bool:
    """In OpenAPI, a read-only field is required only in replies and a write-only one only in requests."""
    if not (words.flagged("readOnly") or words.flagged("writeOnly")):
        return False
    requiring = [
        node for variant in variants for node in variant.having("required") if name in node.keywords["required"]
    ]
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


UNIT_KEY = re.compile(r"(?:x[-_]|schema:|qudt:)?(?:has)?(?:units?|uom)(?:[-_]?(?:(?P<code>code)|text))?", re.IGNORECASE)
_STORAGE_FORMAT = re.compile(r"u?int[0-9]*|float|double|decimal|enum|")


def unit_of(
    name: str, value: ValueType, schemas: Sequence[SchemaNode], chooser: str | None, flattener: Flattener
) -> FieldUnit | Fault | None:
    """`chooser` is a field beside this one with which the sender may choose another unit."""
    kinds = set(_kinds(value))
    if kinds.isdisjoint((Kind.INTEGER, Kind.NUMBER, Kind.TEXT, Kind.ANY)):
        maps = [node for node in schemas if isinstance(node.get("additionalProperties"), dict)]
        for node in (*schemas, *flattener.flatten(node["additionalProperties"] for node in maps).nodes):
            for key, _ in _declarations(node):
                node.skip(key, "units are converted only in fields that hold numbers, or lists or maps of them")
        return None
    nodes = _with_items_and_options(schemas, flattener)
    declared = list(dict.fromkeys(text for node in nodes for _, text in _declarations(node)))
    if len(declared) > 1:
        return Fault(Code.AMBIGUOUS_UNIT, f"the schema gives {name} the units {' and '.join(declared)}; state one")
    if declared:
        return FieldUnit(declared[0])
    if kinds.isdisjoint((Kind.INTEGER, Kind.NUMBER)):
        return None
    descriptions = dict.fromkeys(node.text(key) for node in nodes for key in ("description", "title"))
    return _guess(name, ".\n".join(filter(None, descriptions)), chooser)


def remarks_on(value: ValueType, schemas: Sequence[SchemaNode], flattener: Flattener) -> str:
    """The text about a field's numbers, other than its own title and description."""
    if {Kind.INTEGER, Kind.NUMBER}.isdisjoint(_kinds(value)):
        return ""
    nodes = _with_items_and_options(schemas, flattener)
    own = [next(filter(None, (node.text(key) for node in schemas)), "") for key in ("description", "title")]
    texts = [node.text(key) for node in nodes for key in ("description", "title")]
    formats = [node.text("format") for node in nodes if not _STORAGE_FORMAT.fullmatch(node.text("format") or "")]
    return ". ".join(dict.fromkeys(text for text in (*texts, *formats) if text and text not in own))


def unit_choosers(names: Sequence[str]) -> dict[str, str]:
    """For each field that has one, the sibling that may choose its unit, such as `unit` or `speed_unit`."""
    subjects = {name: subject for name in names if (subject := labelled_by(name, "")) is not None}
    found = (
        (name, label)
        for label, subject in subjects.items()
        for name in names
        if not subject or is_label_of(subject, name)
    )
    return dict(found)


def _guess(name: str, description: str, chooser: str | None) -> FieldUnit | None:
    guess = guess_unit(name, description)
    if guess is None:
        return None
    if guess.sure and chooser and not ((by_name := guess_unit(name, "")) and by_name.sure):
        return FieldUnit(guess.text, UnitBasis.HINTED, f"{guess.clue}, though {chooser} may choose another")
    return FieldUnit(guess.text, UnitBasis.INFERRED if guess.sure else UnitBasis.HINTED, guess.clue)


def _declarations(node: SchemaNode) -> Iterator[tuple[str, str]]:
    for key, unit in node.value.items() if isinstance(node.value, dict) else ():
        spelling = UNIT_KEY.fullmatch(key)
        if not spelling:
            continue
        # YAML reads the plain number's unit, 1, as a number.
        text = str(unit).strip() if type(unit) in (str, int) else ""
        if text:
            yield key, f"unece:{text}" if spelling["code"] and ":" not in text else text
        elif unit not in (None, ""):
            node.skip(key, "a unit must be text")


def _kinds(value: ValueType) -> Iterator[Kind]:
    element = value.element
    yield element.kind
    for inner in (*element.options, *filter(None, [element.item])):
        yield from _kinds(inner)


def _with_items_and_options(schemas: Sequence[SchemaNode], flattener: Flattener) -> list[SchemaNode]:
    found: dict[SchemaNode, None] = {}
    while schemas := [node for node in schemas if node not in found]:
        found |= dict.fromkeys(schemas)
        inner = [node["items"] for node in schemas if isinstance(node.get("items"), dict)]
        maps = (node for node in schemas if not node.get("properties"))
        inner += (node["additionalProperties"] for node in maps if isinstance(node.get("additionalProperties"), dict))
        for keyword in (*CHOOSING, "prefixItems", "items"):
            inner += (each for node in schemas if isinstance(node.get(keyword), list) for each in node[keyword])
        schemas = flattener.flatten(inner).nodes if inner else ()
    return list(found)
