"""Finds the concepts that are quantity nodes, whichever reader made them, and gives their holders their units."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote

from semantic import units
from semantic.errors import Code, SemanticError
from semantic.model import MINTED, Choice, Concept, Fault, Field, FieldUnit, Kind, Ontology, Property, ValueType
from semantic.model.ontology import LinkKind
from semantic.model.quantities import Companion, ListedUnit, QuantityNode, UnitKey, lists_units, number_type
from semantic.units import Notation

from .faults import says_difference, unit_fault
from .rdf.namespaces import OM, QUDT, SAREF, SCHEMA, local_name, usual_spelling

# Each class of node, with the properties that it has even where its vocabulary was not imported.
_OF_SCHEMA = (SCHEMA.value, SCHEMA.unitCode, SCHEMA.unitText)
_CLASSES = {
    QUDT.QuantityValue: (QUDT.numericValue, QUDT.unit, QUDT.hasUnit),
    OM.Measure: (OM.hasNumericalValue, OM.hasUnit),
    **dict.fromkeys((SCHEMA.QuantitativeValue, SCHEMA.PropertyValue), _OF_SCHEMA),
    **dict.fromkeys((SAREF.Measurement, SAREF.PropertyValue), (SAREF.hasValue, SAREF.isMeasuredIn)),
}
_CLASS_NAMES = frozenset(map(local_name, _CLASSES))
_NUMBERS = (QUDT.numericValue, OM.hasNumericalValue, QUDT.value, SCHEMA.value, SAREF.hasValue)
_UNITS = {
    QUDT.unit: Notation.QUDT,
    QUDT.hasUnit: Notation.QUDT,
    OM.hasUnit: Notation.OM,
    SCHEMA.unitCode: Notation.UNECE,
    SCHEMA.unitText: Notation.TEXT,
    SAREF.isMeasuredIn: Notation.IRI,
}
_UNIT_CLASSES = (QUDT.Unit, OM.Unit)
_UNIT_CLASS = re.compile(f"(?:{'|'.join(re.escape(str(each)) for each in (QUDT, OM, SAREF))})(\\w+)Unit")
_QUANTITY_KINDS = "http://qudt.org/vocab/quantitykind/"
_KINDS = (QUDT.hasQuantityKind, QUDT.quantityKind)

# Schemas and vendors' own classes have only their names to go by, which are compared without case and separators.
_NUMBER_NAME = re.compile("(?:has)?(?:numeric(?:al)?)?value|amount|magnitude|quantity")
_UNIT_NAME = re.compile("(?:has)?(?:units?(?:ofmeasure(?:ment)?)?|uom)(?:code|text)?")
_COMPANIONS = {
    **dict.fromkeys(("minvalue", "min", "minimum", "lowerbound"), Companion.MINIMUM),
    **dict.fromkeys(("maxvalue", "max", "maximum", "upperbound"), Companion.MAXIMUM),
    "uncertainty": Companion.UNCERTAINTY,
    "standarduncertainty": Companion.STANDARD_UNCERTAINTY,
    "relativestandarduncertainty": Companion.RELATIVE_UNCERTAINTY,
    **dict.fromkeys(("timestamp", "hastimestamp"), Companion.TIME),
}
_SUSPECT_NAME = re.compile("unit|uom", re.IGNORECASE)
_STANDARD = frozenset((*_NUMBERS, *_UNITS, *_KINDS))
_HOLDING = (Kind.OBJECT, Kind.LIST, Kind.UNION)


def mark_quantity_nodes(ontology: Ontology) -> Ontology:
    finder = _NodeFinder(ontology)
    if not (finder.suspects or finder.classes):
        return ontology
    suspected = (each for iri, each in ontology.concepts.items() if iri in finder.classes or finder.may_measure(each))
    changed = {each.iri: marked for each in suspected if (marked := finder.marked(each)) is not each}
    if not changed:
        return ontology
    ontology = replace(
        ontology, concepts={**ontology.concepts, **changed}, properties={**finder.added, **ontology.properties}
    )
    nodes = {iri for iri, each in changed.items() if each.quantity}
    holders = {id(each): _as_holder(ontology, each) for each in finder.holders if each.value.element.concept in nodes}
    return ontology.with_fields(lambda concept: tuple([holders.get(id(each), each) for each in concept.fields]))


class _NodeFinder:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self.added: dict[str, Property] = {}
        self.classes: dict[str, str] = {}
        """For each concept that is or descends from a standard class of node, that class."""
        waiting = [
            (iri, iri)
            for iri, each in ontology.concepts.items()
            if each.name in _CLASS_NAMES and usual_spelling(iri) in _CLASSES
        ]
        for iri, standard in waiting:
            if iri not in self.classes and iri in ontology.concepts:
                self.classes[iri] = standard
                below = ontology.children(iri) + ontology.intersections_with(iri)
                waiting += [(each, standard) for each in (*below, *ontology.concepts[iri].equivalents)]
        fields = [each for each in ontology.distinct_fields if not each.unitless]
        self._standards: dict[str, str] = {}
        names = {each.iri: each.name for each in fields}
        self.suspects = {iri for iri, name in names.items() if self._may_be_of_node(iri, name)}
        self.suspects |= {each.iri for each in fields if _holds_units(each.value.element)}
        suspected = (each for each in fields if each.iri in self.suspects)
        self._measuring = {id(each) for each in suspected if self._standard(each.iri) or self._notation(each)}
        self.holders = [each for each in fields if each.value.kind in _HOLDING] if self.suspects or self.classes else []
        self._held: dict[str, bool] | None = None

    @cached_property
    def _own_units(self) -> dict[str, str]:
        """A vendor's own units that have a UCUM code, or are linked to a known unit."""
        same = [(one, other) for one, kind, other in sorted(self._ontology.assertions) if kind is LinkKind.SAME]
        return {one: unquote(other) for one, other in same if other.startswith("ucum:") or units.is_unit_iri(other)}

    def may_measure(self, concept: Concept) -> bool:
        return not self._measuring.isdisjoint(map(id, concept.fields))

    def marked(self, concept: Concept) -> Concept:
        whole = self._completed(concept)
        if node := self._node(whole):
            is_inner = concept.iri in self._held_concepts() or self.classes.get(concept.iri) == concept.iri
            return replace(whole, quantity=node, nested=concept.nested or (is_inner and not _is_minted(concept)))
        return _with_stated_unit(concept)

    def _may_be_of_node(self, iri: str, name: str) -> bool:
        if iri.startswith(MINTED):
            return "unit" in name.lower() or "uom" in name.lower()
        return bool(_SUSPECT_NAME.search(name) or self._standard(iri))

    def _held_concepts(self) -> dict[str, bool]:
        """Those that some field holds, and whether one of them states a unit."""
        if self._held is None:
            self._held = {}
            for field in self.holders:
                for iri in _concepts_in(field.value):
                    self._held[iri] = self._held.get(iri, False) or field.unit is not None
        return self._held

    def _standard(self, iri: str) -> str:
        """The standard property that this one is, or directly specialises."""
        if iri not in self._standards:
            term = self._ontology.properties.get(iri)
            iris = map(usual_spelling, (iri, *(term.equivalents + term.parents if term else ())))
            self._standards[iri] = next(filter(_STANDARD.__contains__, iris), "")
        return self._standards[iri]

    def _completed(self, concept: Concept) -> Concept:
        """With the standard class's keys for a number and a unit, after its own."""
        if concept.iri not in self.classes:
            return concept
        standard = self.classes[concept.iri]
        number, *unit_keys = _CLASSES[usual_spelling(standard)]
        fields = list(concept.fields)
        names = {each.name for each in fields} | {local_name(each.iri) for each in fields}
        missing = [name for name in map(local_name, (number, *unit_keys)) if name not in names]
        for name in missing:
            iri = standard.removesuffix(local_name(standard)) + name
            # schema.org's PropertyValue holds text and flags too.
            kind = Kind.TEXT if name != local_name(number) else Kind.ANY if name == "value" else Kind.NUMBER
            fields.append(Field(iri, name, ValueType(kind)))
            self.added[iri] = Property(iri=iri, name=name)
        return replace(concept, fields=tuple(fields)) if missing else concept

    def _notation(self, field: Field) -> Notation | None:
        """None for a field that holds no unit."""
        if known := _UNITS.get(self._standard(field.iri)):
            return known
        if field.iri not in self.suspects:
            return None
        element = field.value.element
        if _holds_units(element):
            return Notation.OM if element.concept == OM.Unit else Notation.QUDT
        name = _folded(field)
        kinds = {each.kind for each in element.options or (element,) if each.choices != ()}
        if not _UNIT_NAME.fullmatch(name) or field.value.demands_array or Kind.TEXT not in kinds:
            return None
        if "uri" in (element.format or "") or "iri" in (element.format or ""):
            return Notation.QUDT
        return Notation.UNECE if name.endswith("code") else Notation.TEXT

    def _kind_of_units(self, key: Field) -> str | None:
        """What a standard class of units measures, as `om:TemperatureUnit` does `om:Temperature`."""
        found = (_UNIT_CLASS.fullmatch(iri) for iri in self._ontology.lineage(key.value.element.concept or ""))
        kinds = (f"{_QUANTITY_KINDS}{each[1]}" for each in found if each)
        return next(filter(units.example_unit, kinds), None)

    def _node(self, concept: Concept) -> QuantityNode | None:
        keys = [
            _unit_key(each, notation, self._own_units) for each in concept.fields if (notation := self._notation(each))
        ]
        keys.sort(key=lambda key: (not key.listed, len(key.listed), not key.required))
        if not (keys or concept.iri in self.classes or any(self._standard(each.iri) for each in concept.fields)):
            return None
        unit_names = {key.name for key in keys}
        rest = [each for each in concept.fields if each.name not in unit_names]
        companions = {each.name: _COMPANIONS[_folded(each)] for each in rest if _folded(each) in _COMPANIONS}
        numbers = [each for each in rest if self._standard(each.iri) in _NUMBERS and number_type(each.value)]
        if concept.iri in self.classes:
            first = next((each for each in rest if each in numbers or _is_named_number(each)), None)
            numbers = [first, *numbers] if first and first not in numbers else numbers
        numbers.sort(key=lambda each: (not each.required, self._standard(each.iri) == QUDT.value))
        has_unit = bool(keys or self._held_concepts().get(concept.iri))
        if numbers:
            is_node = has_unit or concept.iri in self.classes or self._standard(numbers[0].iri) in _NUMBERS[:2]
        else:
            numbers = [each for each in rest if each.name not in companions]
            is_inner = concept.nested if _is_minted(concept) else concept.iri in self._held_concepts()
            is_node = is_inner and len(numbers) == 1 and bool(keys) and _is_number_of(numbers[0], keys[0])
        number = number_type(numbers[0].value) if is_node else None
        if number is None:
            return None
        listed_kinds = (each.value.element.choices or () for each in rest if self._standard(each.iri) in _KINDS)
        kinds = [choice.iri for choices in listed_kinds for choice in choices if choice.iri]
        kinds += (kind for each in concept.fields if each.name in unit_names and (kind := self._kind_of_units(each)))
        return QuantityNode(
            tuple(each.name for each in numbers),
            replace(number, nullable=False),
            tuple(keys),
            tuple(companions.items()),
            (*kinds, *numbers[0].quantity_kinds),
        )


def _holds_units(value: ValueType) -> bool:
    return value.concept in _UNIT_CLASSES or (value.choices is not None and lists_units(value))


def _is_minted(concept: Concept) -> bool:
    return concept.iri.startswith(MINTED)


def _folded(field: Field) -> str:
    return field.name.lower().replace("_", "").replace("-", "")


def _concepts_in(value: ValueType) -> Iterator[str]:
    if value.concept:
        yield value.concept
    for inner in (*value.options, *filter(None, [value.item])):
        yield from _concepts_in(inner)


def _unit_key(field: Field, notation: Notation, own_units: dict[str, str]) -> UnitKey:
    element = field.value.element
    choices = [choice for each in (element, *element.options) for choice in each.choices or ()]
    listed = (_listed(each, notation, own_units) for each in choices if isinstance(each.value, str))
    default = json.loads(field.default or "null")
    key = UnitKey(field.name, notation, field.required, tuple(listed))
    if not isinstance(default, str):
        return key
    named = (each.text for each in key.listed if each.name == default)
    return replace(key, default=next(named, units.identify(default, notation)))


def _listed(choice: Choice, notation: Notation, own_units: dict[str, str]) -> ListedUnit:
    name = str(choice.value)
    if choice.iri and (choice.iri in own_units or units.is_unit_iri(choice.iri)):
        return ListedUnit(name, choice.iri if units.is_unit_iri(choice.iri) else own_units[choice.iri], choice.iri)
    return ListedUnit(name, units.identify(name, Notation.TEXT if choice.iri else notation), choice.iri)


def _is_named_number(field: Field) -> bool:
    return bool(_NUMBER_NAME.fullmatch(_folded(field)) and number_type(field.value))


def _is_number_of(field: Field, key: UnitKey) -> bool:
    """For an object of two keys that follows no standard. `{size, unit}` may choose a unit for something else."""
    number = number_type(field.value)
    lists_units = any(map(_may_be_unit, key.listed))
    if number is None or (key.listed and not lists_units) or not (number.is_numeric or lists_units):
        return False
    return _is_named_number(field) or (number.is_numeric and any(each.iri for each in key.listed))


def _may_be_unit(listed: ListedUnit) -> bool:
    try:
        return bool(units.read_unit(listed.text))
    except SemanticError as error:
        return error.code == Code.AMBIGUOUS_UNIT


def _with_stated_unit(concept: Concept) -> Concept:
    """A class that is no node may still fix a unit by one of its fields, which then speaks of its bare numbers."""
    stating = [
        each for each in concept.fields if lists_units(each.value) and len(each.value.element.choices or ()) == 1
    ]
    bare = [each for each in concept.fields if each.value.element.is_numeric and not each.unit and not each.fault]
    if not (stating and bare):
        return concept
    [choice] = stating[0].value.element.choices or ()
    detail = f"{stating[0].name} fixes the unit {choice.value}, but not for which number; state each one's unit"
    is_clear = len(stating) == len(bare) == 1
    unit, fault = (
        (FieldUnit(choice.iri or str(choice.value)), None) if is_clear else (None, Fault(Code.AMBIGUOUS_UNIT, detail))
    )
    fields = (replace(each, unit=unit, fault=fault) if each in bare else each for each in concept.fields)
    return replace(concept, fields=tuple(fields))


def _as_holder(ontology: Ontology, field: Field) -> Field:
    concept = ontology.concepts.get(field.value.element.concept or "")
    if concept is None or concept.quantity is None:
        return field
    stated = [*([field.unit.text] if field.unit else []), *concept.fixed_units]
    kinds = tuple(dict.fromkeys(field.quantity_kinds + concept.quantity.kinds))
    inner = next(each for each in concept.fields if each.name == concept.quantity.number_keys[0])
    unit = field.unit or (FieldUnit(stated[0]) if stated else None)
    if unit and (says_difference(kinds) or (inner.unit and inner.unit.difference)):
        unit = replace(unit, difference=True)
    fault = (
        field.fault
        or inner.fault
        or (unit_fault(tuple(dict.fromkeys(stated)), kinds, unit.difference) if unit else None)
    )
    return replace(field, unit=unit, quantity_kinds=kinds, fault=fault)
