"""Tests a rule's `when` on what the sender's message means, and not on how it is spelt."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

from semantic._util.work_budget import too_slow
from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json, Kind, ValueType
from semantic.model.content import identity_of
from semantic.model.patterns import Pattern
from semantic.model.pointers import EACH, KeyPath, Pointer, is_index
from semantic.model.text_formats import read_moment
from semantic.model.wording import show
from semantic.rules import Comparison, Condition
from semantic.units import Unit, conversion, read_quantity, read_unit

from ..constraints import is_quantity_object
from ..context import StepCompiler
from ..field_spec import FieldSpec
from ..rule_binding import BoundRule, RuleCursor
from ..rule_pointers import REQUEST, BoundPointer
from ..state import CheckState, CheckStep, dry_run
from ..steps.reference_steps import referred_to
from ..steps.wrapped_quantity_steps import wrapped_value
from ..union_options import UnionOptions

_NUMBER = ValueType(Kind.NUMBER)


class _Place:
    """What the sender declares for a value. The places below it are made when a condition first reaches them."""

    def __init__(self, compiler: StepCompiler, spec: FieldSpec) -> None:
        self.compiler, self.spec = compiler, spec
        self.default: Json = json.loads(spec.default or "null")
        self._below: dict[object, _Place] = {}
        self._is_list, self._is_union = spec.kind is Kind.LIST, spec.kind is Kind.UNION
        self._option = cache(lambda number: self._other(self._options.all[number]))

    @cached_property
    def item(self) -> _Place:
        return _Place(self.compiler, self.spec.item) if self.spec.kind is Kind.LIST else self

    def member(self, name: str) -> _Place:
        if name not in self._below:
            spec = self.spec.named_member(name) or replace(self.spec, type=ANY, default=None)
            if all(own.name != name for own in self.spec.fields):
                return self._other(spec)
            self._below[name] = _Place(self.compiler, spec)
        return self._below[name]

    def add_member(self, name: str, spec: FieldSpec) -> None:
        self._below[name] = _Place(self.compiler, spec)

    def in_unit(self, unit: str | None) -> _Place:
        return self._other(self.spec.with_unit(unit)) if unit else self

    def of(self, value: Json) -> _Place:
        """The item, option or subclass that this value is."""
        spec = self.spec
        if self._is_list and not isinstance(value, (list, tuple)):
            return self.item.of(value)
        if self._is_union and value is not None and (option := self._option_of(value)):
            return option.of(value)
        if isinstance(value, dict) and (tag := spec.tag_in(value)) and (kind := spec.kind_named(value[tag])):
            return self._other(spec.as_concept(kind))
        return self

    def _option_of(self, value: Json) -> _Place | None:
        options = self._options
        candidates = options.open_to(value)
        numbers = candidates.native if isinstance(value, list) else candidates.all
        for number in numbers:
            place = self._option(number)
            if len(numbers) == 1 < len(options.all) or not dry_run(place.check, value)[1]:
                return place
        return None

    @cached_property
    def _options(self) -> UnionOptions:
        return self.compiler.options_of(self.spec)

    @cached_property
    def check(self) -> CheckStep:
        return self.compiler.step(self.spec)

    def meaning(self, value: Json, unit: Unit | None) -> object:
        """Equal for two spellings of one value. A number is given in `unit`. Raises where that can't be told."""
        place = self.of(value)
        spec = place.spec
        if value is None or isinstance(value, bool):
            return identity_of(value)
        if isinstance(value, list | tuple):
            items = tuple(place.item.meaning(item, unit) for item in value) if spec.type != ANY else identity_of(value)
            return items[0] if len(value) == 1 and spec.kind is Kind.LIST and isinstance(items, tuple) else items
        if (
            spec.type.is_numeric
            or spec.has_quantity_form
            or (spec.unit and spec.kind is not Kind.TEXT and not spec.is_map)
        ):
            return place._number(value, unit)
        is_reference = spec.takes_references and referred_to(value)
        if isinstance(value, dict) and spec.kind is Kind.OBJECT and spec.type.choices is None and not is_reference:
            return frozenset(place._members(value))
        if names := {choice.iri: choice.value for choice in spec.type.choices or () if choice.iri}:
            value = place._as(spec, names.get(referred_to(value) or "", value))
        elif spec.takes_references:
            value = referred_to(value) or value
        return _text_meaning(value, spec.type.format) if isinstance(value, str) else identity_of(value)

    def amount(self, value: Json, unit: Unit | None) -> Fraction:
        """For comparing by size. Raises for what is no number."""
        place = self.of(value)
        if isinstance(value, str) and not place.spec.type.is_numeric and place.spec.unit is None:
            number, own_unit = read_quantity(value)
            value = value if own_unit else number
        meaning = None if isinstance(value, str) and not place.spec.unit else place._number(value, unit)
        if not isinstance(meaning, Fraction):
            raise SemanticError(Code.WRONG_TYPE, f"{self.spec} must be a plain number, not {show(value)}")
        return meaning

    def _members(self, value: dict[str, Json]) -> Iterator[tuple[str, object]]:
        implied = {own.name: self.member(own.name).default for own in self.spec.fields if own.implied}
        for name, member in (implied | value).items():
            place = self.member(name)
            yield name, place.meaning(member, place.spec.unit)

    def _number(self, value: Json, unit: Unit | None) -> object:
        if isinstance(value, str):
            number, own_unit = read_quantity(value)
            value = value if own_unit else number
        if isinstance(value, str | dict) or unit != self.spec.unit:
            value = self._as(replace(self.spec, type=_NUMBER, unit=unit, quantity_kinds=()), value)
        return identity_of(value)

    def _as(self, wanted: FieldSpec, value: Json) -> Json:
        delivered, problems = dry_run(self.compiler.for_canonical_form(self.spec, wanted), value)
        if problems:
            raise SemanticError(problems[0].code, problems[0].detail)
        return delivered

    def _other(self, spec: FieldSpec) -> _Place:
        key = spec.type, spec.unit
        return self._below.get(key) or self._below.setdefault(key, _Place(self.compiler, spec))


def _text_meaning(text: str, format: str | None) -> object:
    if format == "duration":
        # Months and years have no length in seconds.
        with suppress(SemanticError):
            number, unit = read_quantity(text)
            return conversion(unit or read_unit("s"), read_unit("s")).apply(number)
    return (format and read_moment(text, format)) or text


class Found(NamedTuple):
    place: _Place
    value: Json
    at: KeyPath
    is_sent: bool = True


def values_at(here: Found, pointer: Pointer, indexes: Sequence[int]) -> Iterator[Found]:
    """A `*` is the item that the rule is at, or any item where the rule has no such `*`."""
    if not pointer:
        yield here
        return
    (place, value, at, is_sent), key = here, pointer[0]
    place, names_item = place.of(value), key == EACH or is_index(key)
    if isinstance(value, dict) and (key in value or not names_item):
        member = place.member(key)
        if key in value or member.spec.default is not None:
            found = Found(member, value.get(key, member.default), (at, key), is_sent and key in value)
            yield from values_at(found, pointer[1:], indexes)
        return
    is_list = isinstance(value, list | tuple)
    wanted = range(len(value) if is_list else int(names_item))
    if names_item and (key != EACH or indexes):
        wanted = wanted[indexes[0] if key == EACH else int(key) :][:1]
    for index in wanted:
        item = Found(place.item, value[index], (at, index), is_sent) if is_list else here
        if names_item:
            yield from values_at(item, pointer[1:], indexes[1:] if key == EACH else indexes)
        elif isinstance(item.value, dict):
            yield from values_at(item, pointer, indexes)


class _Test:
    def __init__(self, compiler: StepCompiler, condition: Condition, written: BoundPointer, unit: str | None) -> None:
        """`unit` is the one that the entry states for the field."""
        self.condition, self.stated_unit, self.pattern = condition, unit, condition.pattern
        place = _Place(compiler, written.spec).in_unit(unit)
        self.declared_unit, self.unit = written.spec.unit, place.spec.unit
        self.wanted = [self._meaning_of(value, place) for value in condition.values]
        enters_quantity = any(each.node or wrapped_value(each) for each in written.way[:-1])
        keys = enumerate(condition.pointer) if enters_quantity else ()
        self._quantity_ends = [end for end, key in keys if end and key != EACH and not is_index(key)]
        self._is_of_items = condition.compares and not any(isinstance(each, list) for each in condition.values)
        self._wants_null = self._is_of_items and not condition.orders and [*condition.values] == [None]

    def _meaning_of(self, value: Json, place: _Place) -> object:
        try:
            return place.amount(value, self.unit) if self.condition.orders else place.meaning(value, self.unit)
        except SemanticError:
            return identity_of(value)

    def candidates(self, root: Found, indexes: Sequence[int]) -> Iterator[Found]:
        """A comparison with single values reaches each item of a list."""
        for found in values_at(root, self.condition.pointer, indexes):
            yield from _items_of(found) if self._is_of_items else (found,)

    def flat_quantities(self, root: Found, indexes: Sequence[int]) -> Iterator[Found]:
        """Those whose keys the condition tests, and that were sent without them, as in "5 lb"."""
        pointer = self.condition.pointer
        for end in self._quantity_ends:
            for found in (item for each in values_at(root, pointer[:end], indexes) for item in _items_of(each)):
                value, spec = found.value, found.place.of(found.value).spec
                lacks_key = pointer[end] not in value and is_quantity_object(value) if isinstance(value, dict) else True
                if value is not None and lacks_key and (spec.node or wrapped_value(spec)):
                    yield found

    def is_met_by(self, found: Found) -> bool:
        place, condition = found.place, self.condition
        if self.pattern:
            return isinstance(found.value, str) and _is_found(self.pattern, found.value, place.spec)
        if self._wants_null:
            return found.value is None
        if condition.compares:
            if self.stated_unit and place.spec.unit == self.declared_unit:
                place = place.in_unit(self.stated_unit)
            if not condition.orders:
                return place.meaning(found.value, self.unit) in self.wanted
            if not isinstance(edge := self.wanted[0], Fraction):
                raise SemanticError(Code.UNIT_MISMATCH, f"{place.spec} can't be compared with {show(condition.value)}")
            amount = edge if found.value is None else place.amount(found.value, self.unit)
            return amount > edge if condition.comparison is Comparison.ABOVE else amount < edge
        if found.value is not None and not (found.is_sent or place.spec.is_fixed):
            raise SemanticError(Code.MISSING_FIELD, presence_doubt(place.spec))
        return found.value is not None


def _items_of(found: Found) -> Iterator[Found]:
    place, value, at, is_sent = found
    if not isinstance(value, list | tuple):
        yield found
        return
    item = place.of(value).item
    for index, each in enumerate(value):
        # A null in a list does not make the list null.
        yield from () if each is None else _items_of(Found(item, each, (at, index), is_sent))


def _is_found(pattern: Pattern, text: str, spec: FieldSpec) -> bool:
    try:
        return pattern.matches(text)
    except TimeoutError:
        raise SemanticError(Code.OUT_OF_RANGE, f"{spec} {too_slow()}") from None


def presence_doubt(spec: FieldSpec) -> str:
    return f"left out, {spec} has its default, which may or may not count as present; send it, or test for a value"


class Conditions:
    """The conditions of the rules that act on one object."""

    def __init__(self, compiler: StepCompiler, sender: FieldSpec, rules: Sequence[BoundRule]) -> None:
        self._root = _Place(compiler, sender)
        self.request = next((each.way[0] for bound in rules for each in bound.read if each.reads_request), None)
        """The call that the object answers, if the rules read it."""
        if self.request:
            self._root.add_member(REQUEST, self.request)
        stating = [bound for bound in rules if bound.rule.from_unit and not bound.rule.when]
        units = {source.names: bound.rule.from_unit for bound in stating for source in bound.sources}
        self._tests = {
            bound: [
                _Test(compiler, condition, pointer, units.get(pointer.names))
                for condition, pointer in zip(bound.rule.when, bound.written.conditions, strict=False)
            ]
            for bound in rules
        }

    def root(self, sent: Json, at: KeyPath) -> Found:
        return Found(self._root, sent, at)

    def hold(
        self,
        bound: BoundRule,
        sent: Json,
        at: KeyPath,
        indexes: Sequence[int],
        state: CheckState,
        unless_below: Pointer = (),
    ) -> bool:
        """`indexes` are the items that the rule's stars stand for. A condition that can't be told is a problem."""
        root = self.root(sent, at)
        doubts: list[tuple[KeyPath, SemanticError]] = []
        for test in self._tests[bound]:
            pointer, known = test.condition.pointer, len(doubts)
            if unless_below and len(pointer) > len(unless_below) and pointer[: len(unless_below)] == unless_below:
                continue
            for flat in test.flat_quantities(root, indexes):
                doubts.append((flat.at, SemanticError(Code.WRONG_TYPE, f"send {flat.place.spec} with its own keys")))
            for found in test.candidates(root, indexes):
                try:
                    if test.is_met_by(found):
                        if test.condition.is_negated:
                            return False
                        del doubts[known:]
                        break
                except SemanticError as error:
                    doubts.append((found.at, error))
            else:
                if len(doubts) == known and not test.condition.is_negated:
                    return False
        for place, doubt in doubts:
            state.reject(place, doubt.code, f"the condition of {bound} can't be tested: {doubt.detail}")
        return True


def applies(cursor: RuleCursor, at: KeyPath, state: CheckState) -> bool:
    """Whether a rule applies to the value at its cursor. Conditions on what an empty value would hold don't count."""
    assert state.rule_inputs
    start, source = cursor.start(at), cursor.bound.sources[cursor.part].pointer
    scope = state.rule_inputs.scopes[start]
    reached = source[: -len(cursor.rest)] if cursor.rest else ()
    return bool(scope.conditions.hold(cursor.bound, scope.sent, start, cursor.indexes(at), state, reached))
