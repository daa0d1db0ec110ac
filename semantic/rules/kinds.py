"""The kinds of rule. Each class in `KINDS` is all that the parser, the schema, the gate and `compat` know of one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations
from typing import ClassVar, Self

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json, Kind, Rule, ValueType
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

    @property
    def pads_parts(self) -> bool:
        """Whether a result may be two digits with a leading zero, as in a date or a time, and mean the number."""
        return False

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

    def fitted(self, sources: Sequence[Operand]) -> Self:
        """With what `evaluate` and `risks` need to know of the fields that it reads."""
        return self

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
    parts: tuple[ValueType, ...] = field(default=(), compare=False)
    """The type of each part, or of all the items of a list."""

    def fitted(self, sources: Sequence[Operand]) -> Self:
        return replace(self, parts=tuple(ANY if self.converts else source.type.element for source in sources))

    @property
    def input_type(self) -> ValueType:
        return _TEXTS if len(self.sources) == 1 else TEXT

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        """Refuses parts that other parts would join to as well."""
        separator, is_list = self.join, len(self.sources) == 1
        if is_list and inputs == [""]:
            raise SemanticError(Code.WRONG_TYPE, "holds one empty text, which joins to the same as no item at all")
        for position, part in enumerate(inputs):
            if (part + separator).find(separator) != len(part) and not self._is_delimited(position, len(inputs)):
                raise SemanticError(Code.WRONG_TYPE, self._ambiguity(show(part)))
        return [separator.join(inputs)]

    def risks(self) -> Iterator[tuple[Code, str]]:
        count = len(self.parts)
        for position, part in enumerate(self.parts):
            if not (self._is_delimited(position, count) or _lacks(part, self.join)):
                yield Code.WRONG_TYPE, self._ambiguity("a part")
        if count == 1 and not (self.parts[0].min_length or _lacks(self.parts[0], self.join)):
            yield Code.WRONG_TYPE, "may hold one empty text, which joins to the same as no item at all"

    def _is_delimited(self, position: int, count: int) -> bool:
        """Whether it is clear where a part ends, whatever it holds: by its own width, or by that of all after it."""
        widths = self._has_one_width or (False,) * count
        return widths[0] if len(self.sources) == 1 else widths[position] or all(widths[position + 1 :])

    @cached_property
    def _has_one_width(self) -> tuple[bool, ...]:
        return tuple(map(_has_one_width, self.parts))

    def _ambiguity(self, part: str) -> str:
        if not self.join:
            return f"can't be joined without a separator, as nothing shows where {part} ends; give the rule one"
        return f"can't be joined where {part} holds {show(self.join)}, as other parts would give the same text"

    def describe(self, targets: str) -> str:
        return f"joined into {targets}"


def _has_one_width(part: ValueType) -> bool:
    """Or else its values are listed, and none starts or ends another."""
    if part.choices is None:
        return part.kind is Kind.TEXT and (part.min_length == part.max_length or part.format in ("date", "uuid"))
    texts = [str(choice.value) for choice in part.choices]
    return not any(one.startswith(other) or one.endswith(other) for one, other in permutations(texts, 2))


def _lacks(part: ValueType, separator: str) -> bool:
    """Whether no value of the type is empty, or holds any of the separator."""
    if part.choices is not None:
        texts = [str(choice.value) for choice in part.choices]
    elif part.is_numeric:
        texts = ["0123456789" + "." * (part.kind is Kind.NUMBER) + "-" * (part.interval[0] < 0)]
    else:
        return False
    return bool(separator) and all(text and set(text).isdisjoint(separator) for text in texts)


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

    @property
    def pads_parts(self) -> bool:
        # The 05 of 12.05 is not the 5 of 12.5.
        return len(self.targets) > (2 if self.split in (".", ",") else 1)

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
