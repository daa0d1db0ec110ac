"""Rejects a message for which the conditions of a `reject` rule hold, once for each item that they name."""

from collections.abc import Iterator

from semantic.errors import Code
from semantic.model import Json
from semantic.model.content import identity_of
from semantic.model.pointers import EACH, KeyPath, Pointer, pointer_to
from semantic.rules import RejectRule

from ..rule_binding import BoundRule
from ..state import CheckState
from .conditions import Conditions, Found, values_at


class Rejection:
    def __init__(self, bound: BoundRule, rule: RejectRule, conditions: Conditions) -> None:
        self.bound, self.rule, self._conditions = bound, rule, conditions
        self._pointers = [*rule.differ, *(each.pointer for each in rule.when)]
        deepest = max(self._pointers, key=lambda pointer: pointer.count(EACH), default=())
        self._lists = [deepest[: end + 1] for end, key in enumerate(deepest) if key == EACH]
        self.detail = f"{rule.reject} ({bound})"

    def run(self, sent: Json, at: KeyPath, state: CheckState, explained: set[str]) -> None:
        """Its reason replaces the gate's own for that path. `explained` holds the paths that have a rule's already."""
        root = self._conditions.root(sent, at)
        for indexes in _items(root, self._lists, []):
            if self._conditions.hold(self.bound, sent, at, indexes, state) and self._differs(root, indexes):
                found = (each.at for pointer in self._pointers for each in values_at(root, pointer, indexes))
                place = next(found, at)
                if (path := pointer_to(place)) not in explained:
                    explained.add(path)
                    state.problems.pop(path, None)
                    state.reject(place, Code.UNALIGNED_VALUE, self.detail)

    def _differs(self, root: Found, indexes: list[int]) -> bool:
        values = [[identity_of(each.value) for each in values_at(root, end, indexes)] for end in self.rule.differ]
        return not values or values[0] != values[1]


def _items(root: Found, lists: list[Pointer], outer: list[int]) -> Iterator[list[int]]:
    """The indexes of each item of the innermost list."""
    if not lists:
        yield outer
        return
    for index, _ in enumerate(values_at(root, lists[0], outer)):
        yield from _items(root, lists[1:], [*outer, index])
