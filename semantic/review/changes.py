"""What one step of a review does to an alignment."""

from dataclasses import dataclass

from semantic.model import Alignment, Mapping


@dataclass(frozen=True, slots=True)
class Change:
    alignment: Alignment
    """As it is afterwards."""
    added: list[Mapping]
    removed: list[Mapping]
    """A row that was altered is in both lists."""


def change_between(before: Alignment, after: Alignment) -> Change:
    old, new = set(before), set(after)
    return Change(after, [row for row in after if row not in old], [row for row in before if row not in new])
