"""Finds the labels of an object's numbers, such as `unit` or `currency`, and holds each message to them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Protocol

from semantic.errors import Code, SemanticError
from semantic.limits import UNIT_LENGTH
from semantic.model import Field, Json, Kind, ValueType
from semantic.model.pointers import EACH, KeyPath, is_index
from semantic.model.quantities import lists_units
from semantic.model.wording import listing, show
from semantic.rules import PLAIN_MOVE, ComputeRule, ValueTable
from semantic.units import Unit, read_quantity, read_unit
from semantic.units.guessing import labels

from ..constraints import is_quantity_object
from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec, Unmapped
from ..label_agreement import LEFT_OUT, Label, Pairing, Route, agree, alternatives, is_alike
from ..rule_binding import BoundRule
from ..scaling import with_units_of_text
from ..state import FAILED, CheckState, CheckStep, dry_run

_FREE_FORM_LABELS = ("unit", "units", "uom")
_SOME_UNITS = ("m", "kg", "EUR", "USD")
_LEVELS_BELOW = 2
_CASES_KEPT = 256
_PLAIN_TYPES = (int, float, type(None), type(...))
_FieldSteps = Callable[[str], tuple[str | None, object]]


class ObjectEnds(Protocol):
    sender: FieldSpec
    receiver: Destination
    context: CompileContext

    def keys_for(self, their_name: str) -> list[str]: ...


class UnitLabels:
    """For one of the sender's objects, on its way to one of the receiver's."""

    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec | None, context: CompileContext
    ) -> None:
        self.compiler, self.sender, self.receiver, self.context = compiler, sender, receiver, context
        self.labels = list(_labels_in(sender))
        self._agreeing: set[tuple[object, ...]] = set()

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
    def _all_routes(self) -> list[Route]:
        levels = _LEVELS_BELOW if any(each.subject is not None for each in self.labels) else 0
        names = {each.spec.name for each in self.labels}
        return [each for each in self._routes((), self.sender, self.receiver, levels) if each.keys[0] not in names]

    @cached_property
    def pairings(self) -> list[Pairing]:
        routes = [each for each in self._all_routes if each.involves_unit]
        found = (self._pairing(label, route) for label in self.labels for route in routes)
        return [each for each in found if each]

    @cached_property
    def rewritable(self) -> list[Label]:
        """The labels that a table, a constant or a mapping of values may turn into another unit."""
        return [
            each
            for each in self.labels
            if lists_units(each.spec.type)
            or each.listed
            or any(r.rule.values or r.new_label for r in self._rules(each))
        ]

    @cached_property
    def _unconverted(self) -> list[Route]:
        """Of the numbers that arrive as they were sent, with no unit on either side."""
        routes = (each for each in self._all_routes if not (each.involves_unit or each.is_multiplied))
        numbers = (each for each in routes if any(own.is_numeric for own in alternatives(each.sender.type)))
        return [each for each in numbers if not each.sender.hints.unitless] if self.rewritable else []

    def _rules(self, label: Label) -> list[BoundRule]:
        return [cursor.bound for cursor in self.context.cursors if cursor.rest == (label.spec.name,)]

    def _tables(self, label: Label) -> list[ValueTable]:
        return [each.rule.values for each in self._rules(label) if each.rule.values]

    def _is_computed(self, label: Label) -> bool:
        """Whether a formula may convert its number by hand."""
        read = {
            key
            for each in self.context.cursors
            if isinstance(rule := each.bound.rule, ComputeRule) and rule.compute.multiplies
            for key in each.rest
        }
        own = {name for name in self._numbers if label.subject and labels.is_label_of(label.subject, name)}
        return bool(read & own if own else read)

    def _relabelling(self, label: Label, said: Json, delivered: Json, unconverted: Iterable[Route]) -> str | None:
        """Why the label may not name another unit on arrival: that takes the conversion of each of its numbers."""
        if said == delivered or not (detail := label.relabelling(said, delivered)):
            return None
        converted = [each.route.sender.name for each in self.pairings if each.label is label and each.answers_for(said)]
        is_replaced = any(each.new_label == delivered for each in self._rules(label))
        if not (converted or is_replaced) and (lists_units(label.spec.type) or not self._is_computed(label)):
            return detail
        left = [each.sender.name for each in unconverted if self._may_measure(label, said, each, converted)]
        if not left:
            return None
        return (
            f"{label.spec} would turn from {show(said)} into {show(delivered)}, and {listing(left)} would not be"
            " converted; give each a rule with from_unit and to_unit, or with scale: 1 if it is in no such unit"
        )

    def _may_measure(self, label: Label, said: Json, route: Route, converted: list[str]) -> bool:
        subject = label.subject or label.currency_of
        if subject and any(labels.is_label_of(subject, key) for each in self._all_routes for key in each.keys):
            return any(labels.is_label_of(subject, key) for key in route.keys)
        return labels.may_be_in(route.sender.name, label.units(said), converted)

    def check(self, value: Json, out: Json, field_step: _FieldSteps, at: KeyPath, state: CheckState) -> None:
        """`field_step` gives the receiver's name for a field first."""
        if not (self.pairings or self.rewritable):
            return
        # Without rules, the outcome for bare numbers depends only on which are there and on what the labels say.
        case = tuple([each if type(each := value.get(key, ...)) is str else type(each) for key in self._keys])
        if case in self._agreeing:
            return
        self._check_each(value, out, field_step, at, state)
        is_plain = all(each in _PLAIN_TYPES or (type(each) is str and len(each) <= UNIT_LENGTH) for each in case)
        has_room = len(self._agreeing) < _CASES_KEPT
        if is_plain and has_room and not (self.context.cursors or state.problems):
            self._agreeing.add(case)

    @cached_property
    def _keys(self) -> tuple[str, ...]:
        paired = {key for each in self.pairings for key in (each.label.spec.name, each.route.keys[0])}
        return (*paired, *(each.spec.name for each in self.rewritable), *(each.keys[0] for each in self._unconverted))

    def _check_each(self, value: Json, out: Json, field_step: _FieldSteps, at: KeyPath, state: CheckState) -> None:
        read = list(_read_below(at, state)) if self.context.cursors else []
        fired = {rule for rule, _, _ in read}
        for label in self.rewritable:
            name = label.spec.name
            own = [(rule, made) for rule, path, made in read if path == (at, name)]
            ruled = [made for rule, made in own if rule.targets] or [
                rule.new_label for rule, _ in own if rule.new_label
            ]
            for delivered in ruled or [out.get(field_step(name)[0])]:
                sent = (each for each in self._unconverted if each.is_taken(fired) and [*_values_at(value, each.keys)])
                if detail := self._relabelling(label, value.get(name, label.implied), delivered, sent):
                    state.reject((at, name), Code.UNIT_MISMATCH, detail)
        for pairing in self.pairings:
            route, spec = pairing.route, pairing.label.spec
            said = value.get(spec.name, pairing.label.implied)
            if said is LEFT_OUT or said is None or not route.is_taken(fired):
                continue
            ruled = [made if rule.targets else LEFT_OUT for rule, path, made in read if path == (at, spec.name)]
            carried = out.get(field_step(spec.name)[0], LEFT_OUT)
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
        rules = self._rules(label)
        errors = []
        for said in values:
            try:
                for delivered in [_result(rule, said) for rule in rules] or [said if is_carried else LEFT_OUT]:
                    pairing.check(said, delivered, None, is_ruled=bool(rules))
            except SemanticError as error:
                errors.append(error)
        return errors, len(errors) == len(values) and not any(each and each.rule.when for each in (route.rule, *rules))

    def relabellings(self, label: Label, step: CheckStep) -> list[str]:
        """For `compat`: how the values of a rewritable label fail. `step` is its field's."""
        rules = self._rules(label)
        found = (
            self._relabelling(label, said, delivered, self._unconverted)
            for said in label.listed or [key for table in self._tables(label) for key, _ in table.rows] or _SOME_UNITS
            for delivered in [rule.new_label or _result(rule, said) for rule in rules] or [dry_run(step, said)[0]]
        )
        return list(filter(None, found))

    def _pairing(self, label: Label, route: Route) -> Pairing | None:
        units = [each for each in (route.sender.unit, route.receiver.unit) if each]
        listed = [unit for each in label.listed.values() for unit in each]
        if label.subject and labels.is_label_of(label.subject, route.sender.name):
            return Pairing(label, route, is_certain=True)
        if label.subject and any(labels.is_label_of(label.subject, name) for name in self._numbers):
            return None
        if label.is_unnamed and (route.has_unit_in_name or not any(agree(a, b) for a in listed for b in units)):
            return None
        if label.subject is None and len(route.keys) > 1:
            return None
        is_only_number = len(route.keys) == 1 and self._numbers <= {route.keys[0]}
        if label.currency_of is not None and not (units or is_only_number or labels.may_be_money(route.sender.name)):
            return None
        may_fit = not (listed and units) or any(is_alike(a, b) for a in listed for b in units)
        is_certain = label.subject == frozenset() and is_only_number and may_fit and not route.has_unit_in_name
        return Pairing(label, route, is_certain)

    @cached_property
    def _numbers(self) -> set[str]:
        return {own.name for own in self.sender.fields if any(each.is_numeric for each in alternatives(own.value))}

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
                yield Route(keys, ours, target, bound, rules)

    def _counterpart(self, own: Field, receiver: FieldSpec | None) -> FieldSpec | None:
        if receiver is None or receiver.concept is None:
            return None
        route = self.compiler.lookup.field(own, receiver.fields, receiver.concept.name)
        return _element(receiver.member(route)) if isinstance(route, Field) else None


def against_implied_label(step: ObjectEnds, own: FieldSpec, theirs: FieldSpec) -> Unmapped | None:
    """Why a number can't cross while the receiver's label for it, which nothing fills, implies another unit."""
    if step.context.unfinished or theirs.unit or not (theirs.type.element.is_numeric and own.type.element.is_numeric):
        return None
    assert isinstance(step.receiver, FieldSpec)
    for label in _implying(step.receiver, theirs.name):
        feeders = step.keys_for(label.spec.name)
        units = [own.unit] if own.unit and not feeders else []
        for each in () if own.unit else _implying(step.sender, own.name):
            # A label that is carried can say it, unless each side lists just one unit.
            is_told = each.spec.name in feeders and (len(each.listed) != 1 or len(label.listed) != 1)
            units += () if is_told else each.units(each.implied)
        named = label.units(label.implied)
        if units and not any(agree(one, other) for one in named for other in units):
            detail = f"{own} is in {units[0]}, and left out, {label.spec} says {show(label.implied)}"
            return Unmapped(Code.UNIT_MISMATCH, f"{detail}; give the number a rule with from_unit and to_unit")
    return None


def _implying(holder: FieldSpec, number: str) -> Iterator[Label]:
    """The labels of one of an object's numbers that name a unit even where they are left out."""
    if holder.concept is None or holder.concept.quantity:
        return
    named = (own for own in holder.fields if not own.required and (own.default or own.value.choices))
    for own in named:
        subject = labels.labelled_by(own.name, "")
        if subject is None:
            continue
        is_only = all(each.name == number or not each.value.element.is_numeric for each in holder.fields)
        label = Label(holder.member(own), subject)
        if (labels.is_label_of(subject, number) if subject else is_only) and label.units(label.implied):
            yield label


def _labels_in(holder: FieldSpec) -> Iterator[Label]:
    for own in holder.fields:
        kinds = {each.kind if each.choices is None else Kind.TEXT for each in alternatives(own.value)}
        if own.unit or own.unitless or own.fault or kinds.isdisjoint((Kind.TEXT, Kind.ANY, Kind.OBJECT)):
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
        choice.iri or choice.value for each in alternatives(value) for choice in each.choices or () if choice.value
    ]
    first = labels.units_named(texts[0]) if texts and isinstance(texts[0], str) else ()
    return bool(first) and all(
        any(is_alike(one, other) for one in first for other in labels.units_named(str(text))) for text in texts
    )


def _element(spec: FieldSpec) -> FieldSpec:
    return _element(spec.item) if spec.kind is Kind.LIST else spec


def _field_names(pointer: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key for key in pointer if key != EACH and not is_index(key))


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
        return LEFT_OUT
    with suppress(SemanticError):
        return bound.rule.values.look_up(said, "") if bound.rule.values else said
    return FAILED
