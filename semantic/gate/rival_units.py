"""Finds a number to which two options of a union give different units. A value that fits both means neither."""

from collections.abc import Iterator
from itertools import product
from typing import Final, NamedTuple

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Field, Json, Kind, Ontology, UnitBasis, ValueType
from semantic.units import unit_or_none

from .constraints import is_quantity_object
from .field_spec import FieldSpec

ANY_VALUE: Final = object()
"""Stands for a value that has every field."""


class RivalUnits(NamedTuple):
    keys: tuple[str | int, ...]
    """Where the number is in the value."""
    fields: tuple[Field, Field]

    def error(self, union: FieldSpec) -> SemanticError:
        units = " in one and ".join(f"in {each.unit.text}" for each in self.fields if each.unit)
        detail = (
            f"a value that fits two options of {union} has {self.fields[0].name} {units} in the other;"
            " add a field that only one of them has, or correct the schema"
        )
        return SemanticError(Code.AMBIGUOUS_UNIT, detail)


def rival_units(one: FieldSpec, other: FieldSpec, value: Json) -> RivalUnits | None:
    return next(_Comparison(one.ontology).within(one.type, other.type, value, ()), None)


class _Comparison:
    def __init__(self, ontology: Ontology) -> None:
        self._concepts = ontology.concepts
        self._seen: set[tuple[str, str, int]] = set()

    def within(
        self, one: ValueType, other: ValueType, value: Json, keys: tuple[str | int, ...]
    ) -> Iterator[RivalUnits]:
        if one is other or len(keys) > limits.MESSAGE_DEPTH:
            return
        if isinstance(value, (list, tuple)):
            for index, item in enumerate(value):
                yield from self.within(one, other, item, (*keys, index))
        elif isinstance(value, dict) or value is ANY_VALUE:
            for own, theirs in product(_concepts_in(one), _concepts_in(other)):
                if own != theirs and (own, theirs, id(value)) not in self._seen:
                    self._seen.add((own, theirs, id(value)))
                    yield from self._among_fields(own, theirs, value, keys)

    def _among_fields(self, own: str, theirs: str, value: Json, keys: tuple[str | int, ...]) -> Iterator[RivalUnits]:
        if own not in self._concepts or theirs not in self._concepts:
            return
        others = {each.name: each for each in self._concepts[theirs].fields}
        for field in self._concepts[own].fields:
            member = value if value is ANY_VALUE else value.get(field.name)
            if member is not None and (other := others.get(field.name)):
                if _differ(field, other) and not _names_its_unit(member):
                    yield RivalUnits((*keys, field.name), (field, other))
                yield from self.within(field.value, other.value, member, (*keys, field.name))


def _concepts_in(declared: ValueType) -> list[str]:
    element = declared.element
    if element.kind is Kind.UNION:
        return [iri for option in element.options for iri in _concepts_in(option)]
    # An object that joins several options has no concept of its own.
    return [element.concept] if element.concept and not element.options else []


def _differ(one: Field, other: Field) -> bool:
    if not (one.unit and other.unit) or UnitBasis.HINTED in (one.unit.basis, other.unit.basis):
        return False
    own, theirs = unit_or_none(one.unit.text), unit_or_none(other.unit.text)
    return len({(each.scale, each.zero, each.dimensions) for each in (own, theirs) if each}) > 1


def _names_its_unit(value: Json) -> bool:
    return is_quantity_object(value) or (isinstance(value, str) and value[-1:].isalpha())
