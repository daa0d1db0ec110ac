"""Changes to fields' units after reading: those that the user states, and temperatures that are differences."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from operator import is_

from semantic import units
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Concept, Field, FieldUnit, Ontology, UnitBasis

INFER_UNITS = "x-infer-units"
_UNIT_FAULTS = (Code.UNKNOWN_UNIT, Code.AMBIGUOUS_UNIT, Code.UNIT_MISMATCH)


def state_units(ontology: Ontology, stated: Mapping[str, str | None], file: str) -> Ontology:
    """A key is `concept.field`, which its descendants follow, or else a field's IRI or name on any concept."""
    for key, text in stated.items():
        _check(key, text, file)
    unused = set(stated)
    concepts = {}
    for iri, concept in ontology.concepts.items():
        lineage = _lineage(ontology, concept) if any(_may_name(key, concept) for key in stated) else []
        fields = []
        for field in concept.fields:
            keys = [key for key in _keys(lineage, field) if key in stated]
            unused.difference_update(keys)
            fields.append(_corrected(field, stated[keys[0]]) if keys else field)
        concepts[iri] = concept if all(map(is_, fields, concept.fields)) else replace(concept, fields=tuple(fields))
    for key in (key for key in stated if key in unused):
        known = {name for each in concepts.values() for field in each.fields for name in _keys([each], field)}
        detail = f"a unit is stated for {key[:200]}, but {ontology.name} has no such field{did_you_mean(key, known)}"
        raise SemanticError(Code.UNKNOWN_FIELD, detail, file)
    return replace(ontology, concepts=concepts)


def with_declared_units_alone(ontology: Ontology) -> Ontology:
    """For a schema whose names are not to be read for units."""

    def literal(field: Field) -> Field:
        return field if field.unit and field.unit.basis is UnitBasis.DECLARED else _with_unit(field, None)

    return ontology.with_fields(lambda concept: tuple(map(literal, concept.fields)))


def unused_keys(ontology: Ontology, stated: Mapping[str, object]) -> list[str]:
    """The keys that name no field."""
    concepts = ontology.concepts.values() if stated else ()
    known = {key for concept in concepts for field in concept.fields for key in _keys([concept], field)}
    return [key for key in stated if key not in known]


def _check(key: object, text: object, file: str) -> None:
    if not isinstance(key, str) or not isinstance(text, str | None):
        raise SemanticError(Code.BAD_ARGUMENT, f"units must map names of fields to text or None, unlike {key!r}", file)
    try:
        if text is not None:
            units.read_unit(text)
    except SemanticError as error:
        raise SemanticError(error.code, f"the unit stated for {key[:200]}: {error.detail}", file) from None


def _may_name(key: str, concept: Concept) -> bool:
    return any(key.endswith(f".{field.name}") for field in concept.fields)


def _lineage(ontology: Ontology, concept: Concept) -> list[Concept]:
    return [
        concept,
        *(ontology.concepts[iri] for generation in ontology.generations(concept.iri) for iri in generation),
    ]


def _keys(lineage: list[Concept], field: Field) -> Iterator[str]:
    """The most specific first. An ancestor's key does not apply to a descendant that declares another unit."""
    for concept in lineage:
        if any(own.name == field.name and own.unit == field.unit for own in concept.fields):
            yield f"{concept.name}.{field.name}"
    yield field.iri
    yield field.name


def _corrected(field: Field, text: str | None) -> Field:
    return replace(_with_unit(field, text), vendors_unit=field.unit.text if field.unit else "")


def _with_unit(field: Field, text: str | None) -> Field:
    unit = None if text is None else FieldUnit(text, difference=bool(field.unit and field.unit.difference))
    fault = None if field.fault and field.fault.code in _UNIT_FAULTS else field.fault
    return replace(field, unit=unit, fault=fault, unitless=text is None)


def mark_temperature_deltas(ontology: Ontology) -> Ontology:
    """Marks the temperatures that a field's words call a difference: 10 °C of warming is 18 °F, not 50."""
    known = {id(each): _marked(ontology, each) for each in ontology.distinct_fields if each.unit}
    if all(id(each) == key for key, each in known.items()):
        return ontology
    return ontology.with_fields(lambda concept: tuple([known.get(id(each), each) for each in concept.fields]))


def _marked(ontology: Ontology, field: Field) -> Field:
    unit = field.unit
    if unit and not unit.difference and _is_reading(unit.text) and _says_difference(ontology, field):
        return replace(field, unit=replace(unit, difference=True))
    return field


@lru_cache(maxsize=1024)
def _is_reading(text: str) -> bool:
    return units.unit_or_none(text, difference=True) != units.unit_or_none(text)


def _says_difference(ontology: Ontology, field: Field) -> bool:
    term = ontology.properties.get(field.iri)
    names = [field.name, *(label.value for label in term.labels)] if term else [field.name]
    descriptions = [text.value for text in term.descriptions] if term else []
    return any(units.temperature_sense(tuple(names), text) is units.Sense.DIFFERENCE for text in descriptions or [""])
