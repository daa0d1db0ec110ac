"""A unit that is stated on a message's class, and so speaks of the bare numbers among its fields."""

from collections.abc import Mapping
from dataclasses import replace

from semantic.errors import Code
from semantic.model import Fault, Field, FieldUnit

from ..faults import unit_fault
from .hierarchy import Hierarchy
from .unit_statements import unclear_unit

Fields = tuple[Field, ...]


def with_units_of_classes(
    stated: Mapping[str, tuple[str, ...]], fields: Mapping[str, Fields], hierarchy: Hierarchy
) -> dict[str, Fields]:
    """The new fields of the classes that change. A class that some field holds gives its unit to that field instead."""
    bare = [iri for iri, own in fields.items() if any(map(_is_bare_number, own))] if stated else []
    held = {each.value.element.concept for own in fields.values() for each in own} if bare else set()
    changed = {}
    for iri in bare:
        distances = hierarchy.distances(hierarchy.group_of[iri])
        lineage = [each for group in sorted(distances, key=distances.__getitem__) for each in hierarchy.groups[group]]
        units = next((stated[each] for each in (iri, *lineage) if each in stated), None)
        if units and held.isdisjoint((iri, *lineage)):
            changed[iri] = _measured(fields[iri], units)
    return changed


def _measured(fields: Fields, units: tuple[str, ...]) -> Fields:
    fault = unclear_unit(units)
    if sum(each.value.element.is_numeric for each in fields) > 1:
        fault = Fault(Code.AMBIGUOUS_UNIT, "its class has a unit, but not for which number; state each one's unit")
    unit = None if fault else FieldUnit(units[0])
    fault = fault or unit_fault(units, (), False)
    return tuple(replace(each, unit=unit, fault=fault) if _is_bare_number(each) else each for each in fields)


def _is_bare_number(field: Field) -> bool:
    return field.value.element.is_numeric and not (field.unit or field.fault or field.unitless)
