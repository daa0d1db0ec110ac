"""What a rule is told of a field that it reads or writes."""

from typing import NamedTuple

from semantic.model import ValueType
from semantic.units import Unit


class Operand(NamedTuple):
    name: str
    type: ValueType
    unit: Unit | None = None
    has_inner_units: bool = False
    """Whether one of its own fields has a unit."""
