"""The kinds of rule. Each class in `KINDS` is all that the parser, the schema, the gate and `compat` know of one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind, Rule, ValueType
from semantic.model.wording import show

from .keys import ANY_TEXT, CONSTANT, SOME_TEXT, FileValue, KeyType, rule_key
from .modifiers import Modifiers, Operand

TEXT = ValueType(Kind.TEXT)
_TEXTS = ValueType(Kind.LIST, item=TEXT, demands_array=True)


@dataclass(frozen=True)
class RuleKind(Modifiers, Rule):
    """The gate casts each source to `input_type`, calls `evaluate`, and converts each result to its target's type."""

    title: ClassVar[str]
    marker: ClassVar[str | None] = None
    """The key that selects this kind."""
    ends: ClassVar[tuple[str, ...]] = ("from", "to")
    """Which of these it needs. Only a kind with both takes modifiers other than `when`."""
    combines: ClassVar[bool] = False
    """Whether it reads several values. Units, times and scaling then act on its inputs, and not on its results."""
    distributes: ClassVar[bool] = False
    """Whether it may have several targets."""

    @property
    def input_type(self) -> ValueType | None:
        """None where nothing is computed from the sources: a value goes to its target whole."""
        return None

    @property
    def result_type(self) -> ValueType | None:
        """None where the results are in the receiver's terms already."""
        return None

    @property
    def computes(self) -> bool:
        return self.input_type is not None

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        """One result for each target. The detail of a `SemanticError` follows the name of the sender's field."""
        return inputs

    def risks(self) -> Iterator[tuple[Code, str]]:
        """For `compat`: each error that `evaluate` can raise."""
        yield from ()

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        """Why the rule does not fit the fields that its pointers lead to."""
        for name, declared in sources:
            if declared.element.kind is Kind.OBJECT and (self.computes or self.values or self.converts or self.to_unit):
                yield f"{name} is an object, which a rule can only move or drop; point at a field inside it"
        yield from self.check_modifiers(sources, targets)

    def describe(self, targets: str) -> str:
        """What it did, for a verdict's changes."""
        raise NotImplementedError

    def without_table(self) -> Self:
        return replace(self, values=None)

    def only_table(self) -> "FieldMoveRule":
        return FieldMoveRule(values=self.values)


@dataclass(frozen=True)
class FieldMoveRule(RuleKind):
    title = "a move"

    def describe(self, targets: str) -> str:
        return f"moved to {targets}"


def _read_drop(drop: FileValue) -> bool:
    if drop.value is not True:
        raise drop.error("write `drop: true`, or remove the rule")
    return True


@dataclass(frozen=True)
class DropRule(RuleKind):
    title, marker, ends = "a drop", "drop", ("from",)
    drop: bool = rule_key(
        KeyType(_read_drop, {"const": True}), "Leaves out the value, and all below it that no other rule reads.", True
    )

    def describe(self, targets: str) -> str:
        return "dropped"


@dataclass(frozen=True)
class ConstantRule(RuleKind):
    title, marker, ends = "a constant", "value", ("to",)
    value: Json = rule_key(CONSTANT, "A constant, set unless the message gives that field a value.")

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        return [self.value]

    def describe(self, targets: str) -> str:
        return f"set to {show(self.value)}"


@dataclass(frozen=True)
class JoinRule(RuleKind):
    """
    >>> JoinRule(join="/").evaluate(["acme", "site"])
    ['acme/site']
    """

    title, marker, combines, result_type = "a join", "join", True, TEXT
    join: str = rule_key(ANY_TEXT, "Joins texts with this separator.")

    @property
    def input_type(self) -> ValueType:
        return _TEXTS if len(self.sources) == 1 else TEXT

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        return [self.join.join(inputs)]

    def describe(self, targets: str) -> str:
        return f"joined into {targets}"


@dataclass(frozen=True)
class SplitRule(RuleKind):
    """
    >>> SplitRule(targets=(("owner",), ("name",)), split="/").evaluate(["acme/site"])
    ['acme', 'site']
    >>> SplitRule(targets=(("labels",),), split=",").evaluate(["bug,ui"])
    [['bug', 'ui']]
    """

    title, marker, distributes, input_type = "a split", "split", True, TEXT
    split: str = rule_key(SOME_TEXT, "Splits text at this separator. With one `to`, it gives a list.")

    @property
    def result_type(self) -> ValueType:
        return _TEXTS if len(self.targets) == 1 else TEXT

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        parts: list[Json] = inputs[0].split(self.split) if inputs[0] else []
        if len(self.targets) == 1:
            return [parts]
        if len(parts) != len(self.targets):
            wanted = f"{len(self.targets)} parts with {show(self.split)} between them"
            raise SemanticError(Code.WRONG_TYPE, f"must have {wanted}, and has {len(parts)}")
        return parts

    def risks(self) -> Iterator[tuple[Code, str]]:
        if len(self.targets) > 1:
            yield Code.WRONG_TYPE, f"passes only with {len(self.targets)} parts"

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        yield from super().check(sources, targets)
        if len(targets) == 1 and targets[0].type.kind not in (Kind.LIST, Kind.ANY, Kind.UNION):
            yield f"split gives a list, and {targets[0].name} takes one value; give a `to` for each part"

    def describe(self, targets: str) -> str:
        return f"split into {targets}"


KINDS: tuple[type[RuleKind], ...] = (DropRule, ConstantRule, JoinRule, SplitRule, FieldMoveRule)
"""A rule is of the first kind whose marker it has, and else a move."""

PLAIN_MOVE = FieldMoveRule()
"""Casts a value and does nothing more."""
