"""What one step of a review does to an alignment."""

from dataclasses import dataclass

from semantic.model import Alignment, Mapping


@dataclass(frozen=True, slots=True)
class Edit:
    alignment: Alignment
    """As it is afterwards."""
    added: list[Mapping]
    removed: list[Mapping]
    """A row that was altered is in both lists."""


def edit_between(before: Alignment, after: Alignment) -> Edit:
    old, new = set(before), set(after)
    return Edit(after, [row for row in after if row not in old], [row for row in before if row not in new])
