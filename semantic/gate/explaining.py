"""What the gate will do with the units of two mapped fields, in words for a reviewer."""

from dataclasses import dataclass

from semantic.errors import SemanticError
from semantic.model import Alignment, Field, Mapping, Ontology, Temperature
from semantic.units import Conversion
from semantic.units.unit import TEMPERATURE

from .routes import Routes
from .sides import Side
from .transfer import UNCHANGED, Transfer, number_as_text


@dataclass(frozen=True, slots=True)
class UnitExplanation:
    lines: list[str]
    temperature: Temperature | None
    """What the gate assumes; None if these are no temperatures."""


def explain_units(
    source: Ontology, own_field: Field, target: Ontology, their_field: Field, mapping: Mapping
) -> UnitExplanation:
    """As it will be once the mapping is confirmed. There are no lines where neither side speaks of a unit."""
    sender = Side(source, "sender", "", own_field.value).member(own_field).said_to_be(mapping.temperature)
    receiver = Side(target, "receiver", "", their_field.value).member(their_field).said_to_be(mapping.temperature)
    if not (sender.unit or receiver.unit):
        return UnitExplanation([], None)
    lines = [_origin(sender), _origin(receiver)]
    try:
        routes = Routes(source, target, Alignment(), {})
        way = Transfer(sender, receiver, routes, None, not mapping.is_bulk_acceptance).conversion_from(sender.unit)
        lines.append(_conversion(sender, receiver, way))
    except SemanticError as error:
        lines.append(f"will be rejected as {error.code}: {error.detail}")
    units = [side.unit for side in (sender, receiver) if side.unit and side.unit.dimensions == TEMPERATURE]
    is_difference = any(unit.zero is None for unit in units)
    assumed = Temperature.DIFFERENCE if is_difference else Temperature.READING
    return UnitExplanation(lines, assumed if units else None)


def _origin(side: Side) -> str:
    if not side.unit:
        return f"{side} has no unit"
    return f"{side} is in {side.unit}, " + (
        f"inferred from {side.inferred_from}" if side.inferred_from else "as declared"
    )


def _conversion(sender: Side, receiver: Side, way: Conversion) -> str:
    if way == UNCHANGED:
        return "the number passes as it is"
    offset = f" {'+' if way.offset > 0 else '-'} {number_as_text(abs(way.offset))}" if way.offset else ""
    return f"{sender.unit} → {receiver.unit or 's'}, × {number_as_text(way.scale)}{offset}"
