"""What the compiler knows about a value besides its two specs, and what steps may ask of the compiler."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol, TypeAlias

from semantic.model import Json
from semantic.model.pointers import EACH, KeyPath, Pointer, is_index
from semantic.rules import RuleKind

from .field_spec import FieldSpec, Unmapped
from .lookup import MappingLookup
from .rule_binding import RuleCursor
from .rulebook import Rulebook
from .state import CheckState, CheckStep
from .union_options import UnionOptions

Destination: TypeAlias = FieldSpec | Unmapped | None
"""None where the value is checked for the sender only."""


@dataclass(frozen=True, slots=True)
class CompileContext:
    rule: RuleKind | None = None
    """The rule that moves this very value."""
    approved: bool = False
    """Whether the field's mapping was confirmed individually, and not in bulk."""
    cursors: tuple[RuleCursor, ...] = ()
    """Rules that read this value, or something below it."""
    unfinished: bool = False
    """Rules may yet add to the result, so the receiver's required fields and counts are checked later."""
    is_always_sent: bool = False
    """Whether this field, and all between it and the object whose rules read inside it, are required."""
    rivals: tuple[str, ...] = ()
    """The concepts among which the receiver's union lets this object choose."""
    is_entered: bool = False
    """Whether this object's class and rules are settled, so that only its fields are left."""
    tested: tuple[Pointer, ...] | None = None
    """Inside a dropped value, the fields that conditions compare. Only they and what rules read are judged."""

    @property
    def is_dropped(self) -> bool:
        return self.tested is not None and () not in self.tested

    @property
    def next_keys(self) -> set[str]:
        return {cursor.rest[0] for cursor in self.cursors}.union(each[0] for each in self.tested or () if each)

    def into_field(self, name: str | None, *, approved: bool = False, required: bool = False) -> CompileContext:
        cursors = tuple(replace(c, rest=c.rest[1:], depth=c.depth + 1) for c in self.cursors if c.rest[0] == name)
        is_always_sent = bool(cursors) and required and self.is_always_sent
        tested = tuple(each[1:] for each in self.tested or () if each[:1] == (name,)) if self.is_dropped else None
        return CompileContext(None, approved, cursors, self.unfinished, is_always_sent, tested=tested)

    def into_item(self, index: int | None) -> CompileContext:
        """For the item at an index that a rule names, or with None for any other.

        A pointer that names no item reaches each, or brackets around a value would take it past its rule.
        """
        cursors = (
            replace(
                c,
                rest=c.rest[1:] if c.names_item else c.rest,
                depth=c.depth + 1,
                stars=(*c.stars, c.depth) if c.rest[0] == EACH else c.stars,
            )
            for c in self.cursors
            if not is_index(c.rest[0]) or int(c.rest[0]) == index
        )
        return replace(self, cursors=tuple(cursors), is_always_sent=False)

    def into_lone_value(self) -> CompileContext:
        """A lone value is its list's first item, and is also reached by a pointer that names no item."""
        cursors = (
            replace(c, rest=c.rest[1:], stars=(*c.stars, None) if c.rest[0] == EACH else c.stars)
            if c.rest[0] in (EACH, "0")
            else c
            for c in self.cursors
            if c.rest[0] == "0" or not is_index(c.rest[0])
        )
        return replace(self, cursors=tuple(cursors))


class EmptyReader(Protocol):
    """Tells the rules that read inside a value that it is null or empty."""

    def read(self, value: Json, at: KeyPath, state: CheckState) -> None: ...


class StepCompiler(Protocol):
    lookup: MappingLookup
    rulebook: Rulebook

    def step(self, sender: FieldSpec, receiver: Destination = None, context: CompileContext = ...) -> CheckStep: ...

    def options_of(self, union: FieldSpec) -> UnionOptions: ...

    def for_canonical_form(self, spec: FieldSpec, wanted: FieldSpec | None = None) -> CheckStep: ...

    def for_receiver(self, receiver: FieldSpec) -> CheckStep: ...

    def with_rules(self, sender: FieldSpec, receiver: FieldSpec, context: CompileContext) -> CheckStep: ...

    def for_empty_values(
        self, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> EmptyReader | None: ...
