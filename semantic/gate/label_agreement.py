"""Whether a number agrees with a label: a field such as `unit`, `uom` or `currency` that names its unit."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Final

from semantic.errors import Code, SemanticError
from semantic.model import Json, ValueType
from semantic.model.quantities import lists_units
from semantic.model.values import UnitBasis
from semantic.model.wording import show
from semantic.rules import ComputeRule
from semantic.units import Unit, conversion, guess_unit, unit_or_none
from semantic.units.guessing import labels
from semantic.units.unit import ANGLE, TIME

from .field_spec import FieldSpec, Unmapped
from .rule_binding import BoundRule
from .rule_pointers import BoundPointer
from .scaling import UNCHANGED
from .state import FAILED

LEFT_OUT: Final = object()
_IN_EVERY_SYSTEM = ((), TIME, ANGLE, (("information", 1),))


@dataclass(frozen=True)
class Label:
    spec: FieldSpec
    subject: frozenset[str] | None
    """The words for its number, as `labels.labelled_by` gives them. None where only its value can make it a label."""
    is_unnamed: bool = False
    """Whether nothing but its list of values makes it one."""

    @cached_property
    def currency_of(self) -> frozenset[str] | None:
        return labels.currency_of(self.spec.name)

    @cached_property
    def listed(self) -> dict[Json, frozenset[Unit]]:
        choices = [choice for each in alternatives(self.spec.type) for choice in each.choices or () if choice.value]
        return {
            each.value: labels.units_named(each.iri or "") or labels.units_named(str(each.value)) for each in choices
        }

    @cached_property
    def implied(self) -> Json:
        """What it says where a message leaves it out: its default, or the one unit that it lists."""
        if self.spec.default:
            return json.loads(self.spec.default)
        return next(iter(self.listed)) if len(self.listed) == 1 and all(self.listed.values()) else LEFT_OUT

    def units(self, value: Json) -> frozenset[Unit]:
        if isinstance(value, dict | list | tuple):
            texts = value.values() if isinstance(value, dict) else value
            return frozenset(unit for text in texts if isinstance(text, str) for unit in self.units(text))
        return (self.listed.get(value) or labels.units_named(value)) if isinstance(value, str) else frozenset()

    def relabelling(self, said: Json, delivered: Json) -> str | None:
        """Why one may not arrive as the other while every number stays as it is."""
        named, arrives = self.units(said), self.units(delivered)
        pairs = [(one, other) for one in named for other in arrives]
        if not pairs or any(agree(*pair) for pair in pairs):
            return None
        # A vendor's own codes may only look like units: ST is a piece, as well as a stone.
        is_physical = self.subject is not None and all(u.dimensions and not u.is_counted for u in named | arrives)
        if not (is_physical or lists_units(self.spec.type) or any(is_alike(*pair) for pair in pairs)):
            return None
        return (
            f"{self.spec} would turn from {show(said)} into {show(delivered)}, and no number is converted;"
            " give the numbers that it measures from_unit and to_unit"
        )


@dataclass(frozen=True)
class Route:
    """One way by which a number reaches the receiver."""

    keys: tuple[str, ...]
    sender: FieldSpec
    receiver: FieldSpec
    rule: BoundRule | None
    rivals: tuple[BoundRule, ...] = ()
    """The rules that take the number from its mapping."""

    @property
    def rescales(self) -> bool:
        return bool(self.rule and self.rule.rule.rescales)

    @property
    def involves_unit(self) -> bool:
        return bool(self.sender.unit or self.receiver.unit or self.rescales)

    @property
    def is_multiplied(self) -> bool:
        """Whether a formula may convert it by hand."""
        rule = self.rule and self.rule.rule
        return isinstance(rule, ComputeRule) and rule.compute.multiplies

    def is_taken(self, fired: set[BoundRule]) -> bool:
        return self.rule in fired if self.rule else fired.isdisjoint(self.rivals)

    @cached_property
    def exchanges(self) -> bool:
        """Whether a rule does more to an amount of money than to move its point or change its sign."""
        between = self.rule.rule.rescaled(UNCHANGED) if self.rule and self.rescales else UNCHANGED
        digits = f"{abs(between.scale.numerator)}{between.scale.denominator}".replace("0", "")
        return digits != "11" or bool(between.offset)

    @cached_property
    def has_unit_in_name(self) -> bool:
        return guess_unit(self.sender.name, "") is not None


@dataclass(frozen=True)
class Pairing:
    label: Label
    route: Route
    is_certain: bool
    """Whether the label is for this number whatever it says, and not only where it names a unit of the same kind."""

    def check(self, said: Json, delivered: Json, sent_unit: Unit | None, *, is_ruled: bool) -> None:
        """`delivered` is what becomes of the label, and `is_ruled` says whether a rule read it."""
        route, label = self.route, self.label.spec
        own, theirs, named = sent_unit or route.sender.unit, route.receiver.unit, self.label.units(said)
        if not self._speaks_of_it(said, named, own or theirs):
            return
        if self.label.currency_of is not None and not route.exchanges:
            self._check_currency(said, own)
            if route.rescales or (own and theirs and own != theirs):
                return
        changes = route.rescales or bool(own and theirs and not agree(own, theirs))
        if not self._chooses_the_rule:
            is_judged = self.is_certain or (changes and not is_ruled)
            if own and named and is_judged and not any(agree(unit, own) for unit in named):
                detail = f"{label} says {show(said)}, but {route.sender} is in {own}; send a label that agrees with it"
                raise SemanticError(Code.UNIT_MISMATCH, f"{detail}, or give each value a rule with when and from_unit")
            if theirs and not (own or changes or any(agree(unit, theirs) for unit in named)):
                detail = (
                    f"{label} says that {route.sender.name} is in {show(said)}, and {route.receiver} is in {theirs}"
                )
                raise SemanticError(Code.UNIT_MISMATCH, f"{detail}; give each value a rule with when and from_unit")
        if delivered is LEFT_OUT or delivered is FAILED or delivered is None:
            return
        arrives = self.label.units(delivered)
        if theirs and not (self.is_certain or named):
            # A table may turn "metric" into the unit of another number.
            arrives = frozenset(unit for unit in arrives if is_alike(unit, theirs))
        if theirs and arrives:
            is_wrong = (changes or arrives != named) and not any(agree(unit, theirs) for unit in arrives)
        else:
            is_wrong = changes and (arrives == named if named else not is_ruled)
        if is_wrong:
            detail = (
                f"{route.sender.name} arrives {f'in {theirs}' if theirs else 'rescaled'}, and {label.name} would still"
                f" say {show(delivered)}; leave it out, or add a rule that drops it or gives it a values table"
            )
            raise SemanticError(Code.UNIT_MISMATCH, detail)

    def answers_for(self, said: Json) -> bool:
        """Whether its number is rescaled or arrives in a known unit, so that `check` judges what the label becomes."""
        route = self.route
        is_settled = bool(route.rescales or route.receiver.unit)
        return is_settled and self._speaks_of_it(said, self.label.units(said), route.sender.unit or route.receiver.unit)

    def _check_currency(self, said: Json, own: Unit | None) -> None:
        """An amount in cents is in the same currency as one in dollars."""
        named, route = self.label.units(said), self.route
        if not (own and own.is_money and named) or self._chooses_the_rule or route.has_unit_in_name:
            return
        subject = self.label.currency_of
        is_its_own = not subject or labels.is_label_of(subject, route.sender.name)
        if is_its_own and not any(each.dimensions == own.dimensions for each in named):
            detail = f"{self.label.spec} says {show(said)}, but {route.sender} is in {own}; send a label that agrees"
            raise SemanticError(Code.UNIT_MISMATCH, f"{detail} with it")

    def _speaks_of_it(self, said: Json, named: frozenset[Unit], unit: Unit | None) -> bool:
        if self.is_certain or unit is None:
            return self.is_certain or bool(named and self.label.subject is not None) or any(u.is_money for u in named)
        is_physical = unit.plain_dimensions not in _IN_EVERY_SYSTEM and not unit.is_counted
        is_system = is_physical and isinstance(said, str) and labels.is_system_of_units(said)
        return (is_system and bool(self.route.sender.unit)) or any(is_alike(each, unit) for each in named)

    @cached_property
    def _chooses_the_rule(self) -> bool:
        rule = self.route.rule
        return bool(rule and any(each.pointer[-1:] == (self.label.spec.name,) for each in rule.rule.when))


def constant_conflict(target: BoundPointer, constant: Json) -> Unmapped | None:
    """Why a rule can't set one of the receiver's labels to this."""
    spec, holder = target.spec, target.way[-2].type.concept if len(target.way) > 1 else target.start
    concept, subject = spec.ontology.concepts.get(holder or ""), labels.labelled_by(spec.name, "")
    if concept is None or concept.quantity or subject is None:
        return None
    named = Label(spec, subject).units(constant)
    numbers = [own for own in concept.fields if own.value.element.is_numeric]
    for own in numbers:
        is_its_label = labels.is_label_of(subject, own.name) if subject else len(numbers) == 1
        unit = own.unit and own.unit.basis is UnitBasis.DECLARED and unit_or_none(own.unit.text)
        alike = [each for each in named if unit and is_alike(each, unit)]
        if is_its_label and unit and alike and not any(agree(each, unit) for each in alike):
            return Unmapped(Code.UNIT_MISMATCH, f"{own.name} is in {unit}, not {show(constant)}; set that unit")
    return None


def alternatives(value: ValueType) -> tuple[ValueType, ...]:
    return tuple(each.element for each in value.element.options) or (value.element,)


def is_alike(one: Unit, other: Unit) -> bool:
    return one.plain_dimensions == other.plain_dimensions or (one.is_money and other.is_money)


def agree(named: Unit, unit: Unit) -> bool:
    with suppress(SemanticError):
        return conversion(named.read_for(unit), unit) == UNCHANGED
    return False
