"""What the compiler knows about a value besides its two specs, and what steps may ask of the compiler."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol, TypeAlias

from semantic.model.pointers import EACH, is_index
from semantic.rules import RuleKind

from .binding import RuleCursor
from .field_spec import FieldSpec, Unmapped
from .lookup import MappingLookup
from .state import CheckStep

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

    @property
    def next_keys(self) -> set[str]:
        return {cursor.rest[0] for cursor in self.cursors}

    def into_field(self, name: str | None, *, approved: bool = False) -> CompileContext:
        cursors = (replace(c, rest=c.rest[1:], depth=c.depth + 1) for c in self.cursors if c.rest[0] == name)
        return CompileContext(None, approved, tuple(cursors), self.unfinished)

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
        return replace(self, cursors=tuple(cursors))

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


class StepCompiler(Protocol):
    lookup: MappingLookup

    def step(self, sender: FieldSpec, receiver: Destination = None, context: CompileContext = ...) -> CheckStep: ...

    def for_canonical_form(self, spec: FieldSpec) -> CheckStep: ...

    def for_receiver(self, receiver: FieldSpec) -> CheckStep: ...
