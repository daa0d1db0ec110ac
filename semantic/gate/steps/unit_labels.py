"""Keeps a number in agreement with a field beside it that names its unit, such as `unit`, `uom` or `currency`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Final

from semantic.errors import Code, SemanticError
from semantic.model import Field, Json, Kind, ValueType
from semantic.model.pointers import EACH, KeyPath, is_index
from semantic.model.wording import show
from semantic.rules import PLAIN_MOVE
from semantic.units import Unit, conversion, guess_unit, read_quantity, read_unit
from semantic.units.guessing import labels
from semantic.units.unit import ANGLE, TIME

from ..constraints import is_quantity_object
from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec
from ..rule_binding import BoundRule
from ..scaling import UNCHANGED, with_units_of_text
from ..state import FAILED, CheckState

_LEFT_OUT: Final = object()
_FREE_FORM_LABELS = ("unit", "units", "uom")
_LEVELS_BELOW = 2
_IN_EVERY_SYSTEM = ((), TIME, ANGLE, (("information", 1),))
_FieldSteps = Callable[[str], tuple[str | None, object]]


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
        choices = [choice for each in _alternatives(self.spec.type) for choice in each.choices or () if choice.value]
        return {
            each.value: labels.units_named(each.iri or "") or labels.units_named(str(each.value)) for each in choices
        }

    def units(self, value: Json) -> frozenset[Unit]:
        if isinstance(value, dict | list | tuple):
            texts = value.values() if isinstance(value, dict) else value
            return frozenset(unit for text in texts if isinstance(text, str) for unit in self.units(text))
        return (self.listed.get(value) or labels.units_named(value)) if isinstance(value, str) else frozenset()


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
        changes = route.rescales or bool(own and theirs and not _agree(own, theirs))
        if not self._chooses_the_rule:
            is_judged = self.is_certain or (changes and not is_ruled)
            if own and named and is_judged and not any(_agree(unit, own) for unit in named):
                detail = f"{label} says {show(said)}, but {route.sender} is in {own}; send a label that agrees with it"
                raise SemanticError(Code.UNIT_MISMATCH, f"{detail}, or give each value a rule with when and from_unit")
            if theirs and not (own or changes or any(_agree(unit, theirs) for unit in named)):
                detail = (
                    f"{label} says that {route.sender.name} is in {show(said)}, and {route.receiver} is in {theirs}"
                )
                raise SemanticError(Code.UNIT_MISMATCH, f"{detail}; give each value a rule with when and from_unit")
        if delivered is _LEFT_OUT or delivered is FAILED or delivered is None:
            return
        arrives = self.label.units(delivered)
        if theirs and not (self.is_certain or named):
            # A table may turn "metric" into the unit of another number.
            arrives = frozenset(unit for unit in arrives if _is_alike(unit, theirs))
        if theirs and arrives:
            is_wrong = (changes or arrives != named) and not any(_agree(unit, theirs) for unit in arrives)
        else:
            is_wrong = changes and (arrives == named if named else not is_ruled)
        if is_wrong:
            detail = (
                f"{route.sender.name} arrives {f'in {theirs}' if theirs else 'rescaled'}, and {label.name} would still"
                f" say {show(delivered)}; leave it out, or add a rule that drops it or gives it a values table"
            )
            raise SemanticError(Code.UNIT_MISMATCH, detail)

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
        return (is_system and bool(self.route.sender.unit)) or any(_is_alike(each, unit) for each in named)

    @cached_property
    def _chooses_the_rule(self) -> bool:
        rule = self.route.rule
        return bool(rule and any(each.pointer[-1:] == (self.label.spec.name,) for each in rule.rule.when))


class UnitLabels:
    """For one of the sender's objects, on its way to one of the receiver's."""

    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec | None, context: CompileContext
    ) -> None:
        self.compiler, self.sender, self.receiver, self.context = compiler, sender, receiver, context
        self.labels = list(_labels_in(sender))

    @classmethod
    def of(
        cls, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> UnitLabels | None:
        """None where the object has no label, goes nowhere, or is a quantity node, which has a step of its own."""
        theirs = receiver if isinstance(receiver, FieldSpec) else None
        is_node = sender.concept and sender.concept.quantity
        found = cls(compiler, sender, theirs, context) if (theirs or context.cursors) and not is_node else None
        return found if found and found.labels else None

    @cached_property
    def pairings(self) -> list[Pairing]:
        levels = _LEVELS_BELOW if any(each.subject is not None for each in self.labels) else 0
        names = {each.spec.name for each in self.labels}
        routes = [each for each in self._routes((), self.sender, self.receiver, levels) if each.keys[0] not in names]
        found = (self._pairing(label, route) for label in self.labels for route in routes)
        return [each for each in found if each]

    def check(self, value: Json, out: Json, field_step: _FieldSteps, at: KeyPath, state: CheckState) -> None:
        """`field_step` gives the receiver's name for a field first."""
        read = list(_read_below(at, state)) if self.pairings and self.context.cursors else []
        fired = {rule for rule, _, _ in read}
        for pairing in self.pairings:
            route, spec = pairing.route, pairing.label.spec
            said = (
                value.get(spec.name, _LEFT_OUT) if spec.name in value or not spec.default else json.loads(spec.default)
            )
            is_taken = route.rule in fired if route.rule else fired.isdisjoint(route.rivals)
            if said is _LEFT_OUT or said is None or not is_taken:
                continue
            ruled = [made if rule.targets else _LEFT_OUT for rule, path, made in read if path == (at, spec.name)]
            carried = out.get(field_step(spec.name)[0], _LEFT_OUT)
            try:
                for unit in {_sent_unit(number) for number in _values_at(value, route.keys)}:
                    for delivered in ruled or [carried]:
                        pairing.check(said, delivered, unit, is_ruled=bool(ruled))
            except SemanticError as error:
                state.reject_for((at, spec.name), error)

    def failures(self, pairing: Pairing, *, is_carried: bool) -> tuple[list[SemanticError], bool]:
        """For `compat`: how the label's values fail beside a bare number, and whether all of them do."""
        label, route = pairing.label, pairing.route
        units = [each for each in (route.sender.unit, route.receiver.unit) if each]
        values = list(label.listed) or [
            "?",
            "m",
            "EUR",
            "USD",
            *(f"{n}{each.symbol}" for each in units for n in ("", "1000 ")),
        ]
        rules = [cursor.bound for cursor in self.context.cursors if cursor.rest == (label.spec.name,)]
        errors = []
        for said in values:
            try:
                for delivered in [_result(rule, said) for rule in rules] or [said if is_carried else _LEFT_OUT]:
                    pairing.check(said, delivered, None, is_ruled=bool(rules))
            except SemanticError as error:
                errors.append(error)
        return errors, len(errors) == len(values) and not any(each and each.rule.when for each in (route.rule, *rules))

    def _pairing(self, label: Label, route: Route) -> Pairing | None:
        units = [each for each in (route.sender.unit, route.receiver.unit) if each]
        listed = [unit for each in label.listed.values() for unit in each]
        if label.subject and labels.is_label_of(label.subject, route.sender.name):
            return Pairing(label, route, is_certain=True)
        if label.subject and any(labels.is_label_of(label.subject, name) for name in self._numbers):
            return None
        if label.is_unnamed and (route.has_unit_in_name or not any(_agree(a, b) for a in listed for b in units)):
            return None
        if label.subject is None and len(route.keys) > 1:
            return None
        is_only_number = len(route.keys) == 1 and self._numbers <= {route.keys[0]}
        if label.currency_of is not None and not (units or is_only_number or labels.may_be_money(route.sender.name)):
            return None
        may_fit = not (listed and units) or any(_is_alike(a, b) for a in listed for b in units)
        is_certain = label.subject == frozenset() and is_only_number and may_fit and not route.has_unit_in_name
        return Pairing(label, route, is_certain)

    @cached_property
    def _numbers(self) -> set[str]:
        return {own.name for own in self.sender.fields if any(each.is_numeric for each in _alternatives(own.value))}

    def _routes(
        self, above: tuple[str, ...], sender: FieldSpec, receiver: FieldSpec | None, levels: int
    ) -> Iterator[Route]:
        for own in sender.fields:
            keys, holds_objects = (*above, own.name), own.value.element.kind is Kind.OBJECT and not own.unit
            if holds_objects and not levels:
                continue
            member, theirs = _element(sender.member(own)), self._counterpart(own, receiver)
            if holds_objects:
                if not any(each.subject is not None for each in _labels_in(member)):
                    yield from self._routes(keys, member, theirs, levels - 1)
                continue
            cursors = (each for each in self.context.cursors if _field_names(each.rest) == keys)
            rules = tuple(each.bound for each in cursors)
            ends = [(rule, _element(rule.targets[0].spec)) for rule in rules if rule.targets and not rule.rule.values]
            is_mapped = theirs and all(rule.rule.when for rule in rules)
            for bound, target in [*ends, *([(None, theirs)] if is_mapped and theirs else [])]:
                rule = bound.rule if bound else PLAIN_MOVE
                ours, target = with_units_of_text(member.with_unit(rule.from_unit), target)
                if ours.unit or target.unit or rule.rescales:
                    yield Route(keys, ours, target, bound, rules)

    def _counterpart(self, own: Field, receiver: FieldSpec | None) -> FieldSpec | None:
        if receiver is None or receiver.concept is None:
            return None
        route = self.compiler.lookup.field(own, receiver.fields, receiver.concept.name)
        return _element(receiver.member(route)) if isinstance(route, Field) else None


def _labels_in(holder: FieldSpec) -> Iterator[Label]:
    for own in holder.fields:
        kinds = {each.kind if each.choices is None else Kind.TEXT for each in _alternatives(own.value)}
        if own.unit or own.fault or kinds.isdisjoint((Kind.TEXT, Kind.ANY, Kind.OBJECT)):
            continue
        term = holder.ontology.properties.get(own.iri)
        description = next((text.value for text in (*term.descriptions, *term.labels)), "") if term else ""
        subject = labels.labelled_by(own.name, description if Kind.OBJECT not in kinds else "")
        if subject is not None or labels.may_be_label(own.name):
            yield Label(holder.member(own), subject)
        elif _lists_units(own.value) and not labels.has_other_use(own.name):
            yield Label(holder.member(own), None, is_unnamed=True)
        elif _holds_a_spare_label(holder, own):
            yield Label(holder.member(own), None)
    if holder.concept and holder.concept.other_fields:
        for name in sorted(set(_FREE_FORM_LABELS) - {own.name for own in holder.fields}):
            yield Label(FieldSpec(holder.ontology, holder.role, name, holder.concept.other_fields), None)


def _holds_a_spare_label(holder: FieldSpec, own: Field) -> bool:
    """As `"meta": {"unit": "g"}` does, which has no number of its own."""
    inner = holder.ontology.concepts.get(own.value.concept or "")
    if inner is None or labels.has_other_use(own.name):
        return False
    has_label = any(labels.labelled_by(each.name, "") is not None for each in inner.fields)
    return has_label and not any(each.value.element.is_numeric for each in inner.fields)


def _lists_units(value: ValueType) -> bool:
    """Of one kind, since S, M and L are each a unit too."""
    texts = [
        choice.iri or choice.value for each in _alternatives(value) for choice in each.choices or () if choice.value
    ]
    first = labels.units_named(texts[0]) if texts and isinstance(texts[0], str) else ()
    return bool(first) and all(
        any(_is_alike(one, other) for one in first for other in labels.units_named(str(text))) for text in texts
    )


def _alternatives(value: ValueType) -> tuple[ValueType, ...]:
    return tuple(each.element for each in value.element.options) or (value.element,)


def _element(spec: FieldSpec) -> FieldSpec:
    return _element(spec.item) if spec.kind is Kind.LIST else spec


def _field_names(pointer: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key for key in pointer if key != EACH and not is_index(key))


def _is_alike(one: Unit, other: Unit) -> bool:
    return one.plain_dimensions == other.plain_dimensions or (one.is_money and other.is_money)


def _agree(named: Unit, unit: Unit) -> bool:
    with suppress(SemanticError):
        return conversion(named.read_for(unit), unit) == UNCHANGED
    return False


def _sent_unit(number: Json) -> Unit | None:
    with suppress(SemanticError):
        if isinstance(number, str):
            return read_quantity(number)[1]
        if is_quantity_object(number):
            return read_unit(number["unit"])
    return None


def _values_at(value: Json, keys: tuple[str, ...]) -> Iterator[Json]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _values_at(item, keys)
    elif not keys:
        yield from () if value is None else (value,)
    elif isinstance(value, dict) and keys[0] in value:
        yield from _values_at(value[keys[0]], keys[1:])


def _read_below(at: KeyPath, state: CheckState) -> Iterator[tuple[BoundRule, KeyPath, Json]]:
    """What rules have just read inside this object: each rule, the value's path, and what it made of the value."""
    for cursor, path, made in reversed(state.rule_inputs.values if state.rule_inputs else []):
        holder = path
        while holder is not None and holder is not at:
            holder = holder[0]
        if holder is not at:
            return
        yield cursor.bound, path, made


def _result(bound: BoundRule, said: Json) -> Json:
    if not bound.targets:
        return _LEFT_OUT
    with suppress(SemanticError):
        return bound.rule.values.look_up(said, "") if bound.rule.values else said
    return FAILED
