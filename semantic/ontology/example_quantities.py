"""The units that example messages name."""

from semantic import units
from semantic.model import Concept, Field, Json
from semantic.units import Notation


def example_unit_keys(concept: Concept, holder: Field | None) -> dict[str, Json]:
    """A quantity node's first key for its unit, and any other that it requires."""
    node = concept.quantity
    assert node
    stated = [*([holder.unit.text] if holder and holder.unit else []), *concept.fixed_units]
    unit = _example_unit(
        [*stated, *(each.text for each in node.listed)], holder.quantity_kinds if holder else node.kinds
    )
    keys: dict[str, Json] = {}
    for key in (each for each in node.unit_keys if each.required or each is node.unit_keys[0]):
        if spellings := [each.name for each in key.listed] or units.written(unit, unit.symbol, key.notation):
            keys[key.name] = spellings[0]
    return keys


def example_quantity_text(field: Field) -> str | None:
    """For a field of a `cdt:` datatype."""
    if not any(map(units.is_quantity_datatype, field.quantity_kinds)):
        return None
    unit = _example_unit([field.unit.text] if field.unit else [], field.quantity_kinds)
    return f"1 {next(iter(units.written(unit, unit.symbol, Notation.UCUM)), unit.symbol)}"


def _example_unit(texts: list[str], kinds: tuple[str, ...]) -> units.Unit:
    found = (*map(units.unit_or_none, texts), *map(units.example_unit, kinds))
    return next(filter(None, found), units.read_unit("m"))
