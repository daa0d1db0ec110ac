"""Finds where each item of one of the receiver's lists comes from: an item of a list, or a single value."""

from typing import NamedTuple

from semantic.model import Json
from semantic.model.pointers import Pointer

from .scopes import Scope
from .text_candidates import text_of
from .values import is_container, scalars_in

_LONGEST_THAT_COUNTS = 12
_SHORTEST_PART = 4


class Origin(NamedTuple):
    pointer: Pointer
    """Empty for an item that has nothing of the sender's."""
    position: int | None = None
    """In the list that `pointer` leads to, if it is one."""


def origins_of(scope: Scope, row: int, items: list[Json], only: Pointer | None = None) -> list[Origin]:
    """A list's items are taken in their order, where their values don't say otherwise."""
    if not items:
        return []
    values = scope.rows[row]
    options = {
        Origin(pointer, position): _texts(item)
        for pointer in scope.lists
        if isinstance(own := values.get(pointer), list) and _is_read_by_item(scope, pointer)
        for position, item in enumerate(own)
    }
    lists = {each.pointer for each in options}
    for pointer, value in values.items():
        if not is_container(value) and scope.owns(pointer) and not any(pointer[: len(p)] == p for p in lists):
            options[Origin(pointer)] = _texts(value)
    options = {origin: texts for origin, texts in options.items() if only in (None, origin.pointer)}
    origins = []
    for texts in map(_texts, items):
        scores = {origin: _likeness(texts, own) for origin, own in options.items()}
        best = max(scores, key=scores.__getitem__, default=Origin(()))
        origins.append(best if scores.get(best) else Origin(()))
        options.pop(origins[-1], None)
    return origins


def likeness(one: Json, other: Json) -> int:
    return _likeness(_texts(one), _texts(other))


def _is_read_by_item(scope: Scope, pointer: Pointer) -> bool:
    """A list of one item is only a way to the lists inside it."""
    shape = scope.root.at(pointer)
    holds_lists = any(len(other) > len(pointer) and other[: len(pointer)] == pointer for other in scope.lists)
    return shape is not None and (shape.longest > 1 or not holds_lists)


def _texts(value: Json) -> set[str]:
    return {text.removesuffix(".0").casefold() for each in scalars_in(value) if (text := text_of(each))}


def _likeness(wanted: set[str], sent: set[str]) -> int:
    """Long texts count most, and a text that holds another counts a little less than an equal one."""

    def shared(text: str) -> int:
        if text in sent:
            return min(len(text), _LONGEST_THAT_COUNTS) + 1
        inside = (min(len(text), len(other)) for other in sent if text in other or other in text)
        longest = max(inside, default=0)
        return min(longest, _LONGEST_THAT_COUNTS) if longest >= _SHORTEST_PART else 0

    return sum(map(shared, wanted))
