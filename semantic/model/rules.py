"""Rules that reshape messages, for one direction."""

from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction

from .pointers import Pointer
from .values import Json, Scalar


class TimeFormat(StrEnum):
    EPOCH_S = "epoch-s"
    EPOCH_MS = "epoch-ms"
    ISO8601 = "iso8601"


class Rounding(StrEnum):
    NEAREST = "nearest"
    DOWN = "down"
    UP = "up"


@dataclass(frozen=True, slots=True)
class Condition:
    """Holds where the pointer is present and, if `compares`, has that value."""

    pointer: Pointer
    compares: bool = False
    value: Json = None


@dataclass(frozen=True, slots=True)
class Rule:
    """A drop has no targets, and a constant no sources."""

    sources: tuple[Pointer, ...] = ()
    targets: tuple[Pointer, ...] = ()
    value: Json = None
    join: str | None = None
    split: str | None = None
    values: tuple[tuple[Scalar, Json], ...] | None = None
    """Pairs, because a dict would take `true` and `1` for one key."""
    from_unit: str | None = None
    to_unit: str | None = None
    from_format: TimeFormat | None = None
    to_format: TimeFormat | None = None
    scale: Fraction | None = None
    offset: Fraction | None = None
    round: Rounding | None = None
    when: tuple[Condition, ...] = ()
    """All must hold."""
    line: int | None = None
    file: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class RuleEntry:
    """Maps one of the sender's concepts to one of the receiver's, both named as a message would."""

    source: str
    target: str
    rules: tuple[Rule, ...] = ()
    draft: bool = False
    """Marked `draft: true`: it does not act until a person removes the mark."""
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Rules:
    entries: tuple[RuleEntry, ...] = ()
    file: str | None = None
    text: str = field(default="", repr=False)
    """As written, with its comments: this is what the store keeps."""
