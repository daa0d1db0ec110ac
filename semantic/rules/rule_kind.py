"""What every kind of rule tells the parser, the schema, the gate and `compat`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Final, Self

from semantic.errors import Code
from semantic.model import Json, Kind, Rule, ValueType
from semantic.model.pointers import Pointer
from semantic.units import Unit

from .keys import declared_keys
from .modifiers import Modifiers
from .operand import Operand
from .time_patterns import ISO_DATE, TimePattern
from .times import TimeFormat, are_dates, is_date_only

TEXT = ValueType(Kind.TEXT)

ABSENT: Final = object()
"""An input that was not sent, or the result for a target that gets none."""


@dataclass(frozen=True)
class RuleKind(Modifiers, Rule):
    """The gate casts each source to `input_type`, calls `evaluate`, and converts each result to its target's type."""

    title: ClassVar[str]
    example: ClassVar[str]
    marker: ClassVar[str | None] = None
    """The key that selects this kind."""
    ends: ClassVar[tuple[str, ...]] = ("from", "to")
    """Which of these it needs."""
    takes_modifiers: ClassVar[bool] = True
    """Else it takes only conditions and, if it has both ends, `beside`."""
    combines: ClassVar[bool] = False
    """Whether it reads several values."""
    converts_inputs: ClassVar[bool] = False
    """Whether units, times and scaling act on its inputs, and not on its results."""
    distributes: ClassVar[bool] = False
    """Whether it may have several targets."""
    has_names: ClassVar[bool] = False
    """Whether it calls its several sources or targets by name."""

    names: tuple[str, ...] = ()

    @property
    def input_type(self) -> ValueType | None:
        """None where nothing is computed from the sources: a value goes to its target whole."""
        return None

    @property
    def result_type(self) -> ValueType | None:
        """None where the results are in the receiver's terms already."""
        return None

    @property
    def result_unit(self) -> Unit | None:
        """For a rule that `combines`."""
        return None

    @property
    def computes(self) -> bool:
        return self.input_type is not None

    @property
    def may_gather(self) -> bool:
        """Whether it makes one result of a value from each item of a list. Such an input is then a list."""
        return False

    @property
    def makes_items(self) -> bool:
        """Whether one value may give several new items."""
        return False

    @property
    def consulted(self) -> tuple[Pointer, ...]:
        """What it looks at besides its sources, and does not take."""
        return ()

    @property
    def pads_parts(self) -> bool:
        """Whether a result may be two digits with a leading zero, as in a date or a time, and mean the number."""
        return False

    @property
    def keeps_fractions(self) -> bool:
        """Whether a number is left exact, because another rule goes on with it."""
        return False

    @property
    def closest_example(self) -> str:
        """Of its kind, or for a move, of a key that it has."""
        used = (key.example for name, key in declared_keys(Modifiers).items() if name != "when" and getattr(self, name))
        return self.example if self.marker else next(used, self.example)

    def is_optional(self, position: int) -> bool:
        """Whether one of its several sources or targets may be `ABSENT`."""
        return False

    def keeps_scale(self, inputs: int) -> bool:
        """Whether its result is on the scale of its inputs, where so many of them have words that hint at one."""
        return False

    def comes_before(self, other: "RuleKind") -> bool:
        """Whether, where it applies, it keeps another rule from reading the same value."""
        return False

    def expanded(self) -> "Iterator[RuleKind]":
        """The rules that it is short for."""
        yield self

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        """A result for each target, and again for each further item that it makes.

        The detail of a `SemanticError` follows the name of the sender's field.
        """
        return inputs

    def risks(self) -> Iterator[tuple[Code, str]]:
        """For `compat`: each way in which `evaluate`, or the receiver's check of a result with no type, can fail."""
        yield from ()

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        """Why the rule does not fit the fields that its pointers lead to."""
        reads_one_value = self.input_type is not None and self.input_type.kind is not Kind.ANY
        for source in sources:
            is_changed = reads_one_value or self.interprets or self.converts or self.cast
            if source.type.element.kind is Kind.OBJECT and is_changed:
                yield f"{source.name} is an object, which a rule can only move or drop; point at a field inside it"
        yield from self.check_modifiers(sources, targets)

    def with_implied_formats(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Self:
        """In a field of dates, ISO 8601 means a date, where the rule gives a pattern or a zone to read it by."""
        own, theirs, unsaid = self.from_format, self.to_format, (None, TimeFormat.ISO8601)
        if own in unsaid and (isinstance(theirs, TimePattern) or self.from_zone):
            own = ISO_DATE if are_dates(sources) and not self.distributes else own
        if theirs in unsaid and (isinstance(own, TimePattern) or self.to_zone):
            theirs = ISO_DATE if are_dates(targets) and not self.converts_inputs else theirs
        if (own, theirs) == (self.from_format, self.to_format):
            return self
        rule = replace(self, from_format=own, to_format=theirs)
        # A day is the same day in whichever one zone it is read.
        is_same_day = is_date_only(own) and is_date_only(theirs) and not (self.from_zone and self.to_zone)
        return replace(rule, from_zone=None, to_zone=None) if is_same_day else rule

    def fitted(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Self:
        """With what `evaluate` and `risks` need to know of its fields."""
        return self

    def describe(self, targets: str) -> str:
        """What it did, for a verdict's changes."""
        raise NotImplementedError

    def without_table(self) -> Self:
        return replace(self, values=None)

    def only_table(self) -> "FieldMoveRule":
        return FieldMoveRule(values=self.values, cast=self.cast)


@dataclass(frozen=True)
class FieldMoveRule(RuleKind):
    title, example = "a move", "{from: /title, to: /subject}"

    def describe(self, targets: str) -> str:
        return f"moved to {targets}"


@dataclass(frozen=True)
class _ExactMove(FieldMoveRule):
    keeps_fractions = True


PLAIN_MOVE = FieldMoveRule()
"""Casts a value and does nothing more."""

EXACT_MOVE = _ExactMove()
