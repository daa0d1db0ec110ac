"""Flaws in an ontology, whichever reader made it. Each is a warning, and rejects the messages that use the term."""

from collections import Counter, defaultdict
from dataclasses import replace
from operator import attrgetter

from semantic import units
from semantic.errors import Code, SemanticError
from semantic.model import MINTED, Concept, Fault, Field, Ontology, UnitBasis
from semantic.model.ontology import namespace_of
from semantic.model.wording import describe_type, listing

from .narrowing import is_empty
from .warnings import LoadWarnings


def mark_faults(ontology: Ontology, warnings: LoadWarnings) -> Ontology:
    def marked(concept: Concept) -> tuple[Field, ...]:
        fields = []
        for field, found in zip(concept.fields, field_faults(concept.fields, checked), strict=True):
            fault = field.fault or found
            if fault:
                warnings.add(f"{fault.detail}; a message that uses it is rejected", f"{concept.name}.{field.name}")
            fields.append(field if fault is field.fault else replace(field, fault=fault))
        return tuple(fields)

    fields = ontology.distinct_fields
    checked = {id(each): _unit_fault(each) or _value_fault(each) for each in fields}
    if any(checked.values()) or any(each.fault for each in fields) or _repeats_a_name(ontology):
        ontology = ontology.with_fields(marked)
    concepts, repeated = dict(ontology.concepts), concept_faults(ontology)
    for iri, fault in repeated.items():
        # A schema's concept has no IRI that its vendor would know.
        if iri.startswith(MINTED):
            concepts[iri] = replace(concepts[iri], fault=concepts[iri].fault or fault)
        cause = "several concepts have this name in messages, so a message that uses the name is rejected"
        warnings.add(f"{cause}; give each its own skos:notation", concepts[iri].name)
    return replace(ontology, concepts=concepts) if repeated else ontology


def _repeats_a_name(ontology: Ontology) -> bool:
    shared = {id(concept.fields): concept.fields for concept in ontology.concepts.values()}
    return any(len(set(map(attrgetter("name"), fields))) < len(fields) for fields in shared.values())


def concept_faults(ontology: Ontology) -> dict[str, Fault]:
    by_name = defaultdict(list)
    for concept in ontology.concepts.values():
        if concept.declared and not concept.nested:
            by_name[concept.name].append(concept.iri)
    faults: dict[str, Fault] = {}
    for name, iris in by_name.items():
        if len(iris) > 1 and not ontology.are_equivalent(iris):
            detail = f"several concepts are called {name}: {listing(sorted(iris), 3)}"
            faults |= dict.fromkeys(iris, Fault(Code.UNKNOWN_CONCEPT, detail))
    return faults


def field_faults(fields: tuple[Field, ...], checked: dict[int, Fault | None]) -> list[Fault | None]:
    """One for each field. `checked` remembers those that concepts share by inheritance."""
    names = [field.name for field in fields]
    repeated = {name for name, count in Counter(names).items() if count > 1} if len(set(names)) < len(names) else ()
    faults = []
    for field in fields:
        if id(field) not in checked:
            checked[id(field)] = _unit_fault(field) or _value_fault(field)
        faults.append(_TWO_FIELDS if field.name in repeated else checked[id(field)])
    return faults


_TWO_FIELDS = Fault(Code.UNKNOWN_FIELD, "several fields of the concept have this name in messages")


def _unit_fault(field: Field) -> Fault | None:
    if not field.unit or field.unit.basis is UnitBasis.HINTED:
        return None
    try:
        units.read_unit(field.unit.text, difference=field.unit.difference)
    except SemanticError as error:
        code = Code.AMBIGUOUS_UNIT if error.code == Code.AMBIGUOUS_UNIT else Code.UNKNOWN_UNIT
        return Fault(code, f"its unit can't be used: {error.detail}")
    return None


def _value_fault(field: Field) -> Fault | None:
    value = field.value
    if not value.nullable and is_empty(value):
        cause = "its types or values exclude each other" if value.element.choices == () else describe_type(value)
        return Fault(Code.OUT_OF_RANGE, f"no value can satisfy it ({cause})")
    if not value.element.choices:
        return None
    individuals = Counter(choice.value for choice in set(value.element.choices) if choice.iri)
    if repeated := sorted(str(name) for name, count in individuals.items() if count > 1):
        return Fault(Code.OUT_OF_RANGE, f"several of its values are called {repeated[0]}")
    return None


def says_difference(kinds: tuple[str, ...]) -> bool:
    return any(kind.endswith(("Difference", "TemperatureInterval", "TemperatureChange")) for kind in kinds)


def unit_fault(texts: tuple[str, ...], kinds: tuple[str, ...], difference: bool) -> Fault | None:
    """For the units and quantity kinds that are all stated of one field."""
    first, *others = texts
    if not others and not kinds:
        return None
    shown = [text.removeprefix(namespace_of(text)) if "://" in text else text for text in texts]
    if not (unit := units.unit_or_none(first, difference=difference)):
        return None  # `mark_faults` reports unreadable units, for every format.
    if not all(_is_same(unit, text, difference) for text in others):
        return Fault(Code.AMBIGUOUS_UNIT, f"it is given several units ({', '.join(shown[:5])}); keep one")
    fits = [units.fits_quantity_kind(unit, kind) for kind in kinds]
    if False in fits and True not in fits:
        kind = kinds[fits.index(False)]
        kind = kind.removeprefix(namespace_of(kind))
        return Fault(Code.UNIT_MISMATCH, f"its unit {unit.symbol} does not measure its quantity kind, {kind}")
    return None


def _is_same(unit: units.Unit, text: str, difference: bool) -> bool:
    try:
        conversion = units.conversion(unit, units.read_unit(text, difference=difference))
    except SemanticError:
        return False
    return conversion.scale == 1 and conversion.offset == 0
