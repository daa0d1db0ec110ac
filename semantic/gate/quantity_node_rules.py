"""Rules that carry a node's number and its unit separately into another node. They move the quantity as one."""

from collections.abc import Sequence
from dataclasses import replace

from semantic.model import Scalar
from semantic.units import Notation, identify, unit_or_none

from .field_spec import FieldSpec
from .rule_binding import BoundRule, bind_rule
from .rule_pointers import BoundPointer


def as_whole_quantities(rules: Sequence[BoundRule], sender: FieldSpec, receiver: FieldSpec) -> tuple[BoundRule, ...]:
    """A table that turns one unit's name into another's would leave the number as it is, so it never acts."""
    kept = [each for each in rules if not (_joins(each, "unit") and not _is_needed(each, rules))]
    return tuple(_lifted(each, sender, receiver) if _moves_only_number(each, kept) else each for each in kept)


def _moves_only_number(bound: BoundRule, rules: Sequence[BoundRule]) -> bool:
    is_inner = _joins(bound, "number") and all(len(each.keys) > 1 for each in (*bound.sources, *bound.targets))
    return is_inner and _is_bare_move(bound) and not any(_names_unit_of(bound, other) for other in rules)


def _lifted(bound: BoundRule, sender: FieldSpec, receiver: FieldSpec) -> BoundRule:
    rule = bound.rule
    return bind_rule(replace(rule, sources=(rule.sources[0][:-1],), targets=(rule.targets[0][:-1],)), sender, receiver)


def _joins(bound: BoundRule, part: str) -> bool:
    ends = (*bound.sources, *bound.targets)
    return len(bound.sources) == len(bound.targets) == 1 and all(each.spec.node_part == part for each in ends)


def _is_bare_move(bound: BoundRule) -> bool:
    rule = bound.rule
    return not (rule.computes or rule.values or rule.when or rule.names_a_unit or rule.rescales)


def _is_needed(bound: BoundRule, rules: Sequence[BoundRule]) -> bool:
    """Whether a rule from unit to unit says what the gate can't work out."""
    rows = [(_unit(sent), _unit(delivered)) for sent, delivered in bound.rule.values.rows] if bound.rule.values else []
    if any(one and other and one != other for one, other in rows):
        return False
    numbers = [each for each in rules if any(_are_siblings(one, bound.sources[0], "number") for one in each.sources)]
    return not all(one and other for one, other in rows) or not all(map(_is_bare_move, numbers))


def _unit(value: Scalar) -> object:
    return unit_or_none(identify(value, Notation.TEXT)) if isinstance(value, str) else None


def _names_unit_of(move: BoundRule, other: BoundRule) -> bool:
    read = other.targets and any(_are_siblings(each, move.sources[0], "unit") for each in other.sources)
    return bool(read) or any(_are_siblings(each, move.targets[0], "unit") for each in other.targets)


def _are_siblings(one: BoundPointer, other: BoundPointer, part: str) -> bool:
    return one.spec.node_part == part and one.keys[:-1] == other.keys[:-1]
