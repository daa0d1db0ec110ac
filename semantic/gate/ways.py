"""What the compiler knows about a value besides its two sides, and what steps may ask of the compiler."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol, TypeAlias

from semantic.model import Rule
from semantic.model.pointers import EACH, Pointer

from .routes import Routes
from .sides import Nowhere, Side
from .trail import Place, Step, key_above

if TYPE_CHECKING:
    from .rules.binding import BoundRule

Destination: TypeAlias = Side | Nowhere | None
"""None where only the sender judges the value."""


@dataclass(frozen=True, slots=True)
class Cursor:
    """One of a rule's `from` pointers, followed part of the way."""

    rule: BoundRule
    part: int
    rest: Pointer
    depth: int = 0
    stars: tuple[int | None, ...] = ()
    """Where in a value's place the index for each `*` stands; None for a lone value."""

    @property
    def names_item(self) -> bool:
        return bool(self.rest) and (self.rest[0] == EACH or is_index(self.rest[0]))

    def indexes(self, at: Place) -> list[int]:
        """The item that each `*` stands for on the way to this place."""
        indexes = []
        for star in self.stars:
            indexes.append(0 if star is None else key_above(at, self.depth - star - 1))
        return indexes


@dataclass(frozen=True, slots=True)
class Way:
    rule: Rule | None = None
    """The rule that moves this very value."""
    approved: bool = False
    cursors: tuple[Cursor, ...] = ()
    """Rules that read this value, or something below it."""
    unfinished: bool = False
    """Rules may yet add to the result, so the receiver's required fields and counts are judged later."""

    @property
    def next_keys(self) -> set[str]:
        return {cursor.rest[0] for cursor in self.cursors}

    def into_field(self, name: str | None, *, approved: bool = False) -> Way:
        cursors = (replace(c, rest=c.rest[1:], depth=c.depth + 1) for c in self.cursors if c.rest[0] == name)
        return Way(None, approved, tuple(cursors), self.unfinished)

    def into_item(self, index: int | None) -> Way:
        """For the item at an index that a rule names, or with None for any other.

        A pointer that names no item reaches each, or brackets around a value would take it past its rule.
        """
        cursors = (
            replace(
                c,
                rest=c.rest[1:] if c.names_item else c.rest,
                depth=c.depth + 1,
                stars=c.stars + (c.depth,) * (c.rest[0] == EACH),
            )
            for c in self.cursors
            if not is_index(c.rest[0]) or int(c.rest[0]) == index
        )
        return replace(self, cursors=tuple(cursors))

    def into_lone_value(self) -> Way:
        """A lone value is its list's first item, and is also reached by a pointer that names no item."""
        cursors = (
            replace(c, rest=c.rest[1:], stars=c.stars + (None,) * (c.rest[0] == EACH))
            if c.rest[0] in (EACH, "0")
            else c
            for c in self.cursors
            if c.rest[0] == "0" or not is_index(c.rest[0])
        )
        return replace(self, cursors=tuple(cursors))


def is_index(key: str) -> bool:
    return key.isascii() and key.isdigit() and len(key) < 10


class Compiles(Protocol):
    routes: Routes

    def step(self, sender: Side, receiver: Destination = None, way: Way = ...) -> Step: ...

    def for_receiver(self, receiver: Side) -> Step: ...
