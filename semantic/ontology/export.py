"""Any ontology as OWL and SHACL that loads back equal.

Each concept is a class with one shape for each of its fields. What neither language can express, such as null or a
demand for an array, goes into annotations of our `sem:` vocabulary, which other tools ignore:

    kind, format                        a shape's type. Where it has these, `sh:datatype` is only a copy for other tools
    multipleOf, nullable, totalDigits   as in JSON Schema or XSD. `null` is null in an enumeration
    dialect, pattern                    a pattern is JSON Schema's (`ecma`), or XSD's, which must match the whole string
    list                                the field is a list, with its `minItems`, `unique` and `demandsArray`
    item, maxItems                      the items of a nested list, or the values of a free-form object
    places                              the position or key pattern, and the unit, of each member of a tuple or map
    otherFields                         the type of a concept's additional keys
    unitBasis, unitClue                 a unit was inferred, and from what
    unitless, difference                the field was stated to have no unit; a temperature is a difference
    remarks, labels                     a schema's other text about its values; the labels of enumerated values
    tag                                 a discriminator's field and values
    direction, oneWay                   the direction of a message, and that in which a field may be sent
    operation, reply                    how a concept is called over HTTP, and its reply
    withoutBody                         the fields of a call whose optional body is omitted
    wrapper                             the field that holds content which is not an object
    encoding                            how protobuf or Avro encodes the field in JSON
    implied                             a schema describes an object without requiring the value to be one
    nested, declared                    an object is not a message; a class was only mentioned
    assertions, subschema               the JSON Schemas that the validator checks, and the targets of their references
    shape                               the constraints beyond the fields' types
    unenforceable                       constraints that can't be enforced, each with `name`, `detail` and `waived`
    link                                a relation between concepts, with `by` and `to`, for matching
    faultCode, fault                    a fault in the original that the export hides. Delete both after you fix it
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from typing import TypeAlias

from semantic import units
from semantic.model import (
    Bound,
    Choice,
    Concept,
    Dialect,
    Fault,
    Field,
    FieldUnit,
    Kind,
    OneWay,
    Ontology,
    Pattern,
    Place,
    Property,
    Scalar,
    SchemaAssertion,
    Tag,
    Term,
    Unenforceable,
    UnitBasis,
    ValueType,
    minted_namespace,
)
from semantic.model.operation import Operation, Parameter, Response
from semantic.model.shapes import Constraint, Path, PathForm

from .faults import concept_faults, field_faults
from .rdf.assertions import PREDICATES
from .rdf.datatypes import FORMAT_DATATYPES
from .rdf.graph import Literal
from .rdf.namespaces import OURS, OWL, QUDT, RDF, RDFS, SCHEMA, SH, SKOS, XSD, local_name
from .turtle_writer import About, Blank, Value, write_turtle

_Pairs: TypeAlias = Iterator[tuple[str, "Value | None"]]

_DATATYPES = {Kind.TEXT: XSD.string, Kind.BOOLEAN: XSD.boolean, Kind.INTEGER: XSD.integer, Kind.NUMBER: XSD.decimal}
_FORMAT_DATATYPES = {
    **FORMAT_DATATYPES,
    **dict.fromkeys(("uri", "uri-reference", "iri"), XSD.anyURI),
    "date": XSD.date,
    "time": XSD.time,
}


def export_turtle(ontology: Ontology) -> str:
    header = ontology.iri or minted_namespace(ontology.name).rstrip("#")
    subjects: list[tuple[str, About]] = [
        (header, [(RDF.type, OWL.Ontology), *_subschemas(ontology), *_shapes(ontology)])
    ]
    # A fault that loading finds by itself is not written down, so that fixing the file clears it.
    found = concept_faults(ontology)
    subjects += [(iri, [*_concept(ontology, each, found.get(iri))]) for iri, each in ontology.concepts.items()]
    subjects += [(iri, [*_property(each)]) for iri, each in ontology.properties.items()]
    subjects += [(iri, [(SKOS.notation, Literal(name))]) for iri, name in _renamed_individuals(ontology).items()]
    subjects += [(iri, [(RDF.type, OWL.NamedIndividual)]) for iri in sorted(ontology.individuals)]
    subjects += [(one, [(PREDICATES[kind], other)]) for one, kind, other in sorted(ontology.assertions)]
    return write_turtle(subjects)


def _term(term: Term, parent: str, equivalent: str) -> _Pairs:
    yield SKOS.notation, Literal(term.name) if term.name != local_name(term.iri) else None
    texts = {RDFS.label: term.labels, SKOS.altLabel: term.synonyms, RDFS.comment: term.descriptions}
    yield from ((name, Literal(text.value, language=text.language)) for name in texts for text in texts[name])
    yield from ((parent, iri) for iri in term.parents)
    yield from ((equivalent, iri) for iri in term.equivalents)
    yield OWL.deprecated, term.deprecated or None


def _concept(ontology: Ontology, concept: Concept, found: Fault | None) -> _Pairs:
    yield RDF.type, OWL.Class
    yield RDF.type, SH.NodeShape if concept.fields else None
    yield from _term(concept, RDFS.subClassOf, OWL.equivalentClass)
    yield from ((OWL.disjointWith, iri) for iri in concept.disjoint)
    for name, other in concept.links:
        yield (name, other) if name == SKOS.related else (OURS.link, Blank([(OURS.by, name), (OURS.to, other)]))
    yield OURS.reply, concept.reply
    yield OURS.operation, _record(ontology.operations[concept.iri]) if concept.iri in ontology.operations else None
    yield OURS.direction, concept.direction and Literal(concept.direction)
    yield OURS.withoutBody, None if concept.without_body is None else [*map(Literal, concept.without_body)]
    yield OURS.wrapper, Literal(concept.wrapper) if concept.wrapper else None
    yield OURS.nested, concept.nested or None
    yield OURS.declared, None if concept.declared else False
    yield OURS.otherFields, _shape(concept.other_fields)
    yield OURS.remarks, Literal(concept.other_remarks) if concept.other_remarks else None
    yield from _fault(concept.fault, found)
    yield from _assertions(concept.assertions)
    yield from _unenforceable(concept.unenforceable)
    yield SH.targetClass, concept.iri if concept.fields else None
    for field, fault in zip(concept.fields, field_faults(concept.fields, {}), strict=True):
        term = ontology.properties.get(field.iri)
        yield SH.property, Blank([*_field(field, term.name if term else local_name(field.iri), fault)])


def _record(record: Operation | Parameter | Response | Unenforceable | OneWay) -> Blank:
    """Each attribute that is not empty, under its name in camel case."""
    about: list[tuple[str, Value | None]] = []
    for name, value in ((each.name, getattr(record, each.name)) for each in fields(record)):
        if isinstance(value, tuple):
            value = [Literal(each) if isinstance(each, str) else _record(each) for each in value] or None
        elif isinstance(value, str) and name != "concept":
            value = Literal(value) if value else None
        first, *others = name.split("_")
        about.append((f"{OURS}{first}{''.join(map(str.title, others))}", value))
    return Blank(about)


def _property(term: Property) -> _Pairs:
    yield RDF.type, OWL.ObjectProperty if term.holds_objects else OWL.DatatypeProperty
    yield from _term(term, RDFS.subPropertyOf, OWL.equivalentProperty)
    yield RDFS.domain, _union(term.domains, OWL.Class)
    yield RDFS.range, _union(term.ranges, OWL.Class if term.holds_objects else RDFS.Datatype)
    yield from ((OWL.inverseOf, iri) for iri in term.inverses)


def _union(iris: tuple[str, ...], kind: str) -> "Value | None":
    return Blank([(RDF.type, kind), (OWL.unionOf, [*iris])]) if len(iris) > 1 else next(iter(iris), None)


def _field(field: Field, usual_name: str, found: Fault | None) -> _Pairs:
    value = field.value
    yield SH.path, field.iri
    yield SKOS.notation, Literal(field.name) if field.name != usual_name else None
    yield SH.minCount, max(1, value.min_items) if field.required else None
    yield SH.maxCount, value.max_items if value.kind is Kind.LIST else 1
    if value.kind is Kind.LIST:
        yield from _value(value.item) if value.item else ()
        yield OURS.list, _shape(replace(value, item=None, max_items=None))
    else:
        yield from _value(value)
    yield from _unit(field.unit) if field.unit else ()
    yield from ((QUDT.hasQuantityKind, kind) for kind in field.quantity_kinds)
    yield OURS.remarks, Literal(field.remarks) if field.remarks else None
    yield OURS.oneWay, _record(field.one_way) if field.one_way else None
    yield OURS.encoding, Literal(field.encoding.to_text()) if field.encoding else None
    yield OURS.unitless, field.unitless or None
    yield OURS.fixed, field.is_fixed or None
    yield SH.defaultValue, None if field.default is None else _default(field.default)
    yield from _fault(field.fault, found)


def _shape(value: ValueType | None) -> Blank | None:
    return Blank([*_value(value)]) if value else None


def _value(value: ValueType) -> _Pairs:
    datatype = _FORMAT_DATATYPES.get(value.format or "") or _DATATYPES.get(value.kind)
    yield OURS.kind, Literal(value.kind)
    yield SH.datatype, None if any(choice.iri for choice in value.choices or ()) else datatype
    yield OURS.format, Literal(value.format) if value.format else None
    yield OURS.implied, value.is_implied or None
    yield OURS.nullable, value.nullable or None
    yield f"{SH}class", value.concept
    yield OURS.broader, value.broader
    yield f"{SH}in", None if value.choices is None else [*map(_choice, value.choices)]
    yield OURS.labels, _labels(value.choices or ())
    yield OURS.tag, _tag(value.tag) if value.tag else None
    yield OURS.places, [*map(_place, value.places)] or None
    yield from _bound(value.minimum, datatype, SH.minInclusive, SH.minExclusive)
    yield from _bound(value.maximum, datatype, SH.maxInclusive, SH.maxExclusive)
    yield OURS.multipleOf, value.multiple_of
    yield OURS.totalDigits, value.total_digits
    yield SH.minLength, value.min_length or None
    yield SH.maxLength, value.max_length
    yield from _pattern(value.patterns[0]) if value.patterns else ()
    yield f"{SH}and", [Blank([*_pattern(pattern)]) for pattern in value.patterns[1:]] or None
    yield OURS.item, _shape(value.item)
    yield OURS.minItems, value.min_items or None
    yield OURS.maxItems, value.max_items
    yield OURS.unique, value.unique or None
    yield OURS.demandsArray, value.demands_array or None
    yield from _assertions(value.assertions)
    yield from _unenforceable(value.unenforceable)
    if value.options or value.exactly_one:
        yield SH.xone if value.exactly_one else f"{SH}or", [Blank([*_value(option)]) for option in value.options]


def _labels(choices: tuple[Choice, ...]) -> "list[Value] | None":
    """For each value of `sh:in`: an individual's name on the wire, and the labels."""
    if not any(each.labels or (each.iri and each.value != local_name(each.iri)) for each in choices):
        return None
    names = (Literal(str(each.value)) if each.iri else None for each in choices)
    labels: list[list[Value] | None] = [[*map(Literal, each.labels)] or None for each in choices]
    return [Blank([(OURS.name, name), (OURS.texts, own)]) for name, own in zip(names, labels, strict=True)]


def _tag(tag: Tag) -> Blank:
    values: list[Value] = [*map(Literal, tag.values)]
    return Blank([(OURS.field, Literal(tag.field)), (OURS.texts, values), (OURS.required, tag.required or None)])


def _place(place: Place) -> Blank:
    key, unit = place.key, place.unit
    about: list[tuple[str, Value | None]] = [
        (OURS.position, key if isinstance(key, int) else None),
        (OURS.keyPattern, Literal(key.text) if isinstance(key, Pattern) else None),
        (OURS.unit, Literal(unit.text) if unit else None),
        (OURS.unitClue, Literal(unit.clue) if unit and unit.basis is UnitBasis.INFERRED else None),
    ]
    return Blank(about)


def _subschemas(ontology: Ontology) -> _Pairs:
    for name, schema in ontology.subschemas.items():
        yield OURS.subschema, Blank([(OURS.name, Literal(name)), (OURS.schema, Literal(schema))])


def _shapes(ontology: Ontology) -> _Pairs:
    for name, constraints in ontology.shapes.items():
        yield OURS.shape, Blank([(OURS.name, Literal(name)), (OURS.constraints, [*map(_constraint, constraints)])])


def _constraint(constraint: Constraint) -> Value:
    return Blank(
        [
            (OURS.component, Literal(constraint.component)),
            (OURS.path, _path(constraint.path) if constraint.path else None),
            (OURS.value, _shape(constraint.value)),
            (OURS.terms, [*constraint.terms] or None),
            (OURS.shapes, [*map(Literal, constraint.shapes)] or None),
            (OURS.least, constraint.least or None),
            (OURS.most, constraint.most),
        ]
    )


def _path(path: Path) -> Value:
    parts = [*map(_path, path.parts)]
    if path.form in (PathForm.PROPERTY, PathForm.SEQUENCE):
        return path.iri or parts
    if path.form is PathForm.SUBPROPERTIES:
        return Blank([(OURS.subpropertiesPath, parts)])
    return Blank([(f"{SH}{path.form}Path", parts if path.form is PathForm.ALTERNATIVE else parts[0])])


def _assertions(assertions: tuple[SchemaAssertion, ...]) -> _Pairs:
    def written(each: SchemaAssertion) -> Value:
        return Blank([(OURS.schema, Literal(each.schema)), (OURS.otherKeys, [*map(Literal, each.other_keys)] or None)])

    yield OURS.assertions, [*map(written, assertions)] or None


def _unenforceable(constraints: tuple[Unenforceable, ...]) -> _Pairs:
    yield OURS.unenforceable, [*map(_record, constraints)] or None


def _bound(bound: Bound | None, datatype: str | None, inclusive: str, exclusive: str) -> _Pairs:
    if bound:
        value = Literal(bound.value, datatype or "") if isinstance(bound.value, str) else bound.value
        yield exclusive if bound.exclusive else inclusive, value


def _pattern(pattern: Pattern) -> _Pairs:
    # sh:pattern matches anywhere, so it would misstate one of XSD's.
    yield OURS.pattern if pattern.dialect is Dialect.XSD else SH.pattern, Literal(pattern.text)
    yield SH.flags, Literal(pattern.flags) if pattern.flags else None
    yield OURS.dialect, None if pattern.dialect is Dialect.SHACL else Literal(pattern.dialect)


def _choice(choice: Choice) -> Value:
    return choice.iri or _scalar(choice.value)


def _scalar(value: Scalar) -> Value:
    if isinstance(value, float):
        return units.exact(value)
    return OURS.null if value is None else Literal(value) if isinstance(value, str) else value


def _default(text: str) -> Value:
    """A plain literal, where reading that gives the same JSON."""
    value = json.loads(text)
    is_plain = isinstance(value, str | int) or (isinstance(value, float) and value % 1 > 0)
    return _scalar(value) if is_plain and json.dumps(value) == text else Literal(text, RDF.JSON)


def _unit(unit: FieldUnit) -> _Pairs:
    if unit.text.startswith("unece:") and unit.text.count(":") == 1:
        yield SCHEMA.unitCode, Literal(unit.text.removeprefix("unece:"))
    elif unit.text.startswith(("http://qudt.org/", "http://www.ontology-of-units-of-measure.org/")):
        yield QUDT.hasUnit, unit.text
    else:
        yield SCHEMA.unitText, Literal(unit.text)
    yield OURS.unitBasis, None if unit.basis is UnitBasis.DECLARED else Literal(unit.basis)
    yield OURS.unitClue, Literal(unit.clue) if unit.clue else None
    yield OURS.difference, unit.difference or None


def _fault(fault: Fault | None, found: Fault | None) -> _Pairs:
    if fault and fault != found:
        yield OURS.faultCode, Literal(fault.code)
        yield OURS.fault, Literal(fault.detail)


def _renamed_individuals(ontology: Ontology) -> dict[str, str]:
    values = (field.value for concept in ontology.concepts.values() for field in concept.fields)
    shaped = (each.value for shape in ontology.shapes.values() for each in shape if each.value)
    names = {choice.iri: str(choice.value) for choice in _choices((*values, *shaped)) if choice.iri}
    terms = ontology.concepts.keys() | ontology.properties.keys()
    return {iri: name for iri, name in names.items() if name != local_name(iri) and iri not in terms}


def _choices(values: Iterable[ValueType]) -> Iterator[Choice]:
    for value in values:
        yield from value.element.choices or ()
        yield from _choices(value.element.options)
