"""Writes a concept as JSON Schema, for programs that read no other description."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from urllib.parse import quote

from semantic.model import ANY, Concept, Dialect, Direction, Field, Json, Kind, Ontology, Pattern, UnitBasis, ValueType
from semantic.model.encoding import Encoding
from semantic.model.operation_rows import types_within
from semantic.model.pointers import format_key
from semantic.model.uses import fields_in_use
from semantic.model.wording import describe_type
from semantic.units import plain

_TYPES = {Kind.TEXT: "string", Kind.BOOLEAN: "boolean", Kind.INTEGER: "integer", Kind.NUMBER: "number"}
_FORMATS = ("date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "iri", "time", "uri", "uuid")
# XSD's classes cover all of Unicode and can be subtracted, and its ^ and $ are plain characters.
_NOT_AS_IN_ECMA = re.compile(r"\\[A-Za-z]|-\[|(?<!\[)\^.|\$")


def write_schema(ontology: Ontology, concept: Concept) -> dict[str, Json]:
    """The schema of a concept's fields, without the key that names it.

    It accepts all that a gate delivers to this ontology. What JSON Schema can't express is left out or described.
    """
    writer = _SchemaWriter(ontology, concept.direction)
    schema, definitions = writer.object(concept), {}
    while writer.waiting:
        inner = writer.waiting.pop(0)
        definitions[writer.names[inner.iri]] = writer.object(inner)
    return schema | _present({"$defs": definitions})


class _SchemaWriter:
    def __init__(self, ontology: Ontology, direction: Direction | None) -> None:
        self.ontology, self.direction = ontology, direction
        self.names: dict[str, str] = {}
        self.waiting: list[Concept] = []

    def object(self, concept: Concept) -> dict[str, Json]:
        fields = fields_in_use(concept, None, self.direction)
        schema = {"type": "object", "properties": {field.name: self._field(field) for field in fields}}
        others: Json = self._value(concept.other_fields) if concept.other_fields else False
        if others == {} or self.ontology.children(concept.iri):
            others = True
        always = concept.without_body
        required = [field.name for field in fields if field.required and (always is None or field.name in always)]
        return schema | _present({"required": required}) | {"additionalProperties": others}

    def _field(self, field: Field) -> dict[str, Json]:
        about = self.ontology.properties.get(field.iri)
        words = [text.value for text in (about.descriptions or about.labels)[:1]] if about else []
        element = field.value.element
        if element.kind is Kind.TEXT and (
            element.minimum or element.maximum or element.format not in (None, *_FORMATS)
        ):
            words.append(f"({describe_type(element)})")
        elif any(each.places or any(c.labels for c in each.choices or ()) for each in types_within(field.value)):
            words.append(f"({describe_type(field.value)})")
        unit = field.unit.text if field.unit and field.unit.basis is not UnitBasis.HINTED else None
        annotations = _present({"description": " ".join(words), "x-unit": unit})
        if field.encoding and (field.encoding.branches or field.encoding.spelling.changes_what_is_written):
            return self._encoded(field.value, field.encoding) | annotations
        schema = self._value(field.value) | annotations
        return schema if field.default is None else schema | {"default": json.loads(field.default)}

    def _encoded(self, value: ValueType, encoding: Encoding, level: int = 0) -> dict[str, Json]:
        schema = self._value(replace(value, nullable=False))
        if value.item:
            key = "items" if value.kind is Kind.LIST else "additionalProperties"
            schema[key] = self._encoded(value.item, encoding, level + 1)
        elif encoding.spelling.changes_what_is_written:
            schema = {"type": "string"}
        if branch := encoding.branch(level):
            schema = {"type": "object", "properties": {branch: schema}, "required": [branch]}
        return {"anyOf": [schema, {"type": "null"}]} if value.nullable else schema

    def _value(self, value: ValueType) -> dict[str, Json]:
        if value == ANY:
            return {}
        if value.choices is not None:
            choices = [choice.value for choice in value.choices]
            if value.nullable and None not in choices:
                choices.append(None)
            iris = [choice.iri for choice in value.choices if choice.iri]
            if iris and not value.nullable:
                return {"anyOf": [{"enum": choices}, *_references({"enum": iris})]}
            kind = None if None in choices else _TYPES.get(value.kind)
            return _present({"type": kind}) | {"enum": choices} if choices else {"not": {}}
        options = list(self._options(value))
        if value.is_implied:
            options.append({"not": {"type": ["object", "null"]}})
        if value.nullable and value.kind is not Kind.ANY:
            options.append({"type": "null"})
        return options[0] if len(options) == 1 else {"anyOf": options}

    def _options(self, value: ValueType) -> Iterator[dict[str, Json]]:
        if value.kind is Kind.UNION:
            yield from map(self._value, value.options)
        elif value.kind is Kind.LIST:
            item = self._value(value.item or ANY)
            if not value.demands_array:
                yield item
            counts = {"minItems": value.min_items or None, "maxItems": value.max_items}
            yield _present({"type": "array", "items": item, **counts, "uniqueItems": value.unique or None})
        elif value.concept and value.concept in self.ontology.concepts:
            tagged = {"properties": {value.tag.field: {"enum": [*value.tag.values]}}} if value.tag else {}
            yield {"$ref": "#/$defs" + quote(format_key(self._name(self.ontology.concepts[value.concept])))} | tagged
            if self.ontology.concepts[value.concept].has_individuals:
                yield from _references({"type": "string", "format": "iri"})
        elif value.kind is Kind.OBJECT:
            yield {"type": "object"} | _present({"additionalProperties": value.item and self._value(value.item)})
        else:
            yield _scalar(value)

    def _name(self, concept: Concept) -> str:
        if concept.iri not in self.names:
            self.names[concept.iri] = concept.name if self.ontology.named(concept.name) == [concept] else concept.iri
            self.waiting.append(concept)
        return self.names[concept.iri]


def _references(iri: dict[str, Json]) -> list[dict[str, Json]]:
    return [iri, {"type": "object", "properties": {"@id": iri}, "required": ["@id"], "additionalProperties": False}]


def _scalar(value: ValueType) -> dict[str, Json]:
    keywords: dict[str, Json] = {
        "type": _TYPES.get(value.kind),
        "format": value.format if value.format in _FORMATS else None,
        "pattern": next(filter(None, map(_ecma, value.patterns)), None),
        "minLength": value.min_length or None,
        "maxLength": value.max_length,
    }
    # Validators divide doubles, by which 0.3 is not a multiple of 0.1.
    if value.multiple_of and value.multiple_of.denominator == 1:
        keywords["multipleOf"] = int(value.multiple_of)
    for keyword, bound in (("minimum", value.minimum), ("maximum", value.maximum)):
        if bound and isinstance(bound.value, Fraction) and abs(bound.value) < 1e300:
            keywords[f"exclusive{keyword.title()}" if bound.exclusive else keyword] = plain(bound.value)
    return _present(keywords)


def _ecma(pattern: Pattern) -> str | None:
    if pattern.dialect is Dialect.ECMA:
        return pattern.text
    if pattern.dialect is Dialect.XSD:
        return None if _NOT_AS_IN_ECMA.search(pattern.text) else f"^(?:{pattern.text})$"
    unanchored = pattern.text.removeprefix("^").removesuffix("$")
    return None if pattern.flags or _NOT_AS_IN_ECMA.search(unanchored) else pattern.text


def _present(keywords: dict[str, Json]) -> dict[str, Json]:
    return {keyword: value for keyword, value in keywords.items() if value not in (None, "", [], {})}
