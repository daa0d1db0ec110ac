"""The kinds of rule that leave out, reject, set, choose, look up or compute a value."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from math import prod
from operator import itemgetter
from typing import Self

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind, Secret, ValueType
from semantic.model.pointers import EACH, Pointer
from semantic.model.wording import listing, show
from semantic.units import Conversion, Unit, exact

from .conditions import Condition
from .formulas import Formula, Term, hides_factor
from .keys import CONSTANT, POINTER, SOME_TEXT, TRUE, FileValue, KeyType, rule_key, two_of, whole_number
from .operand import Operand
from .rule_kind import TEXT, FieldMoveRule, RuleKind

_VARIABLE_FORM = "[A-Za-z_][A-Za-z0-9_]*"


@dataclass(frozen=True)
class DropRule(RuleKind):
    title, marker, ends, takes_modifiers = "a drop", "drop", ("from",), False
    example = "{from: /api_key, drop: true}"
    drop: bool = rule_key(TRUE, "Drops the value, except parts that other rules read.", example, True)
    is_fallback: bool = False
    """Whether it gives way to every move, even if it has a condition and they have none."""

    def comes_before(self, other: RuleKind) -> bool:
        """With a condition, before a move that has none. As a drop of null, before any move that is not for null."""
        is_null = Condition(self.sources[0], True, None)
        is_exception = not other.when or (is_null in self.when and is_null not in other.when)
        return bool(self.when and other.targets) and is_exception and not self.is_fallback

    def describe(self, targets: str) -> str:
        return "dropped"


@dataclass(frozen=True)
class RejectRule(RuleKind):
    title, marker, ends, takes_modifiers = "a rejection", "reject", (), False
    example = "{reject: no liquids, when: {/items/*/liquid: true}}"
    reject: str = rule_key(SOME_TEXT, "Rejects the message with this reason. The code is `unaligned-value`.", example)
    differ: tuple[Pointer, ...] = rule_key(
        two_of(POINTER, "the pointers of two values"),
        "With `reject`, rejects only if these two values differ.",
        "{reject: the receiver has one currency, differ: [/price/currency, /postage/currency]}",
        (),
    )

    @property
    def consulted(self) -> tuple[Pointer, ...]:
        return self.differ


@dataclass(frozen=True)
class ConstantRule(RuleKind):
    """The one input of a rule with no source is how many items of the list it has filled so far."""

    title, marker, ends, takes_modifiers = "a constant", "value", ("to",), False
    example = "{to: /stream, value: false}"
    value: Json = rule_key(CONSTANT, "Sets a constant, unless the message fills that field.", example)

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        return [self.value]

    def describe(self, targets: str) -> str:
        return f"set to {show(self.value)}"


def _read_variable(name: FileValue) -> str:
    if not (isinstance(name.value, str) and re.fullmatch(_VARIABLE_FORM, name.value)):
        # What stands there may be the secret itself.
        raise name.error("`env` is the name of an environment variable, with no $")
    return name.value


@dataclass(frozen=True)
class EnvironmentRule(RuleKind):
    title, marker, ends, takes_modifiers = "a constant from the environment", "env", ("to",), False
    example = "{to: /key, env: MAILER_KEY}"
    env: str = rule_key(
        KeyType(_read_variable, {"type": "string", "pattern": f"^{_VARIABLE_FORM}$"}),
        "Sets a constant from an environment variable. It is never shown or stored.",
        example,
    )

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        if not (text := os.environ.get(self.env)):
            raise SemanticError(Code.MISSING_FIELD, f"needs the environment variable {self.env}, which is not set")
        return [Secret.of(text, self.env)]

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        if targets[0].type.element.kind not in (Kind.TEXT, Kind.ANY, Kind.UNION):
            yield f"`env` gives text, which {targets[0].name} does not take"

    def describe(self, targets: str) -> str:
        return f"set from the environment variable {self.env}"


@dataclass(frozen=True)
class NumberingRule(RuleKind):
    title, marker, ends, takes_modifiers = "a numbering", "number_from", ("to",), False
    example = "{to: /lines/*/index, number_from: 0}"
    number_from: int = rule_key(whole_number(limits.RULE_INDEX), "Numbers a list's items, starting here.", example)

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        return [self.number_from + inputs[0]]

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        if EACH not in self.targets[0][:-1]:
            yield "`number_from` needs a field of each item of a list"

    def describe(self, targets: str) -> str:
        return "set to its item's number"


@dataclass(frozen=True)
class FirstPresentRule(RuleKind):
    """Short for a move from each source that is the first one present, and a drop of each."""

    title, marker, combines = "a choice", "first", True
    example = "{from: [/nickname, /name], to: /label, first: true}"
    first: bool = rule_key(TRUE, "Moves the first non-null value, and drops the rest.", example)

    def expanded(self) -> Iterator[RuleKind]:
        move = FieldMoveRule(**{each.name: getattr(self, each.name) for each in fields(FieldMoveRule)})
        for position, source in enumerate(self.sources):
            earlier = (Condition(each).opposite() for each in self.sources[:position])
            yield replace(move, sources=(source,), when=(*self.when, Condition(source), *earlier))
            yield DropRule((source,), (), self.line, self.file, when=self.when, is_fallback=True)


def _read_lookup(lookup: FileValue) -> tuple[Pointer, Pointer]:
    if not (isinstance(lookup.value, dict) and lookup.value.keys() == {"key", "value"}):
        raise lookup.error(f"`lookup` has the two pointers `key` and `value`, not {lookup}")
    return POINTER.read(lookup["key"]), POINTER.read(lookup["value"])


_LOOKUP_SCHEMA = {
    "type": "object",
    "required": ["key", "value"],
    "additionalProperties": False,
    "properties": {"key": POINTER.schema, "value": POINTER.schema},
}


@dataclass(frozen=True)
class LookupRule(RuleKind):
    """The gate finds the item, since only it has the message."""

    title, marker, input_type = "a look-up", "lookup", TEXT
    example = "{from: /owner_id, to: /owner, lookup: {key: /users/*/id, value: /users/*/name}}"
    lookup: tuple[Pointer, Pointer] = rule_key(
        KeyType(_read_lookup, _LOOKUP_SCHEMA),
        "Moves the `value` of the item whose `key` matches. The list still needs a mapping or rule.",
        example,
    )

    @property
    def consulted(self) -> tuple[Pointer, ...]:
        return self.lookup

    @property
    def items(self) -> Pointer:
        """The pointer to each item, as far as the key's last star."""
        key = self.lookup[0]
        return key[: len(key) - key[::-1].index(EACH)] if EACH in key else ()

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        """`sources` goes on with the key and the value."""
        items, value = self.items, self.lookup[1]
        if not items or value[: len(items)] != items or EACH in value[len(items) :]:
            yield "`key` and `value` must be fields of each item of one list"
        for source in sources:
            if source.type.element.kind is Kind.OBJECT:
                yield f"{source.name} is an object, and a look-up is for single values; give each field a rule"
        yield from self.check_modifiers(sources[-1:], targets)

    def risks(self) -> Iterator[tuple[Code, str]]:
        yield Code.UNALIGNED_VALUE, "passes only where the message has one item with that key"

    def describe(self, targets: str) -> str:
        return f"looked up for {targets}"


def _read_formula(formula: FileValue) -> Formula:
    text = SOME_TEXT.read(formula)
    try:
        return Formula(text)
    except SemanticError as error:
        raise formula.error(f"the formula {error.detail}") from None


@dataclass(frozen=True)
class ComputeRule(RuleKind):
    title, marker, combines, has_names, input_type = "a formula", "compute", True, True, ValueType(Kind.NUMBER)
    example = "{from: [/net, /tax], to: /total, compute: net + tax}"
    compute: Formula = rule_key(KeyType(_read_formula, SOME_TEXT.schema), "Does exact arithmetic, with units.", example)
    term: Term = field(default=Term(lambda _: Fraction(0)), compare=False)

    @property
    def result_type(self) -> ValueType:
        return ValueType(Kind.INTEGER if self.term.is_whole else Kind.NUMBER)

    @property
    def result_unit(self) -> Unit | None:
        return self.term.unit

    @property
    def may_gather(self) -> bool:
        return self.compute.has_totals

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        yield from super().check(sources, targets)
        if self.retimes or self.case:
            yield "a formula gives a number, which takes no time format, zone or case"
        if self.compute.names != set(self.names):
            yield f"the formula uses {listing(sorted(self.compute.names))}, and `from` gives {listing(self.names)}"
            return
        try:
            term, theirs = self.fitted(sources, targets).term, targets[0].unit
        except SemanticError as error:
            yield f"the formula {error.detail}"
            return
        unit = term.unit
        if unit and theirs and unit.measures_like(theirs) and unit.scale != theirs.scale and not self.names_a_unit:
            factor = unit.scale / theirs.scale
            is_hidden = any(
                hides_factor(each, factor) for each in (*term.factors, prod(term.factors, start=Fraction(1)))
            )
            if is_hidden or not {float(factor), float(1 / factor)}.isdisjoint(self.compute.factors):
                fix = "remove its factor, or add to_unit if both are meant"
                yield f"the formula seems to turn {unit} into {theirs}, which would be converted as well; {fix}"

    def keeps_scale(self, inputs: int) -> bool:
        return not (self.compute.factors or self.names_a_unit) and (inputs == 1 or not self.compute.multiplies)

    def fitted(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Self:
        given, stars = {}, self.targets[0].count(EACH)
        for name, pointer, source in zip(self.names, self.sources, sources, strict=True):
            lists = frozenset([name] if self.may_gather and pointer.count(EACH) > stars else [])
            # A quantity that is sent in another unit need not be whole in this one.
            given[name] = Term(
                itemgetter(name), source.unit, source.type.kind is Kind.INTEGER and not source.unit, lists
            )
        term = self.compute.term(given)
        if term.unit and not (term.unit.dimensions or targets[0].unit):
            term = term.converted(Conversion(term.unit.scale), None)
        return replace(self, term=term)

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        numbers = ([*map(exact, each)] if isinstance(each, list) else exact(each) for each in inputs)
        try:
            return [self.term.value(dict(zip(self.names, numbers, strict=True)))]
        except ZeroDivisionError:
            raise SemanticError(Code.OUT_OF_RANGE, f"makes {self.compute.text} divide by zero") from None

    def risks(self) -> Iterator[tuple[Code, str]]:
        if self.compute.divides:
            yield Code.OUT_OF_RANGE, f"passes only where {self.compute.text} does not divide by zero"
        elif self.may_gather and re.search(r"\b(min|max)\b", self.compute.text):
            yield Code.OUT_OF_RANGE, "passes only where it has items"

    def describe(self, targets: str) -> str:
        return f"computed into {targets}, as {self.compute.text},"
