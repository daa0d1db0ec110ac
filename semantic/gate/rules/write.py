"""Builds the receiver's content from what the alignment delivered and what the rules read."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Final

from semantic.errors import Code
from semantic.model import Json
from semantic.model.content import identity_of
from semantic.model.pointers import KeyPath, keys_of, pointer_to
from semantic.rules import ABSENT

from ..rule_binding import BoundRule
from ..rule_pointers import ItemKey, Key, format_keys, star_positions
from ..state import FAILED, TAKEN, CheckState, CheckStep, PartialList, PartialObject
from ..steps.list_steps import ListStep
from ..steps.object_steps import ObjectStep
from .empty_values import Clearing
from .evaluate import Row

GAP: Final = object()
"""A position that nothing filled, before one that a rule did."""

_EACH: Final = ItemKey.EACH  # Reading an enum's member is slow, and this one is read for each item.

NewItems = dict[KeyPath, int]
"""The item that `-` made in each list, which the targets of one evaluation share."""


class ContentWriter:
    def __init__(self, content: Json, at: KeyPath, state: CheckState) -> None:
        """`at` is where the object that the rules act on was sent."""
        self.at, self.state = at, state
        self.content = content if isinstance(content, dict) else {}
        self._sent_paths: list[tuple[KeyPath, KeyPath]] = []
        """The path of each place that a rule filled, and where the value was sent."""
        self._passed: list[tuple[list[Json], int, tuple[Key, ...], list[int]]] = []
        """Each position that was made to reach a later one: its list, its index, its keys and its stars' indexes."""

    def put(self, keys: Sequence[Key], indexes: Sequence[int], value: Json, at: KeyPath, new_items: NewItems) -> None:
        holder, path = self._reach(keys, indexes, new_items)
        if path:
            self._fill(holder, path, value, at, keys)
        elif holder is not FAILED:
            self._reject_conflict([at], keys)

    def put_results(self, bound: BoundRule, row: Row, beside: Sequence[Json], shared: NewItems | None = None) -> None:
        """A further star in a target gives each item a copy. Other rules fill the `shared` new items too."""
        width = len(bound.targets)
        for first in range(0, len(row.values), width):
            new_items = {} if shared is None else shared
            for target, result in zip(bound.targets, row.values[first : first + width], strict=True):
                every = list(self.spread(target.keys, row.indexes)) if bound.spreads else [row.indexes]
                for completed in () if result is ABSENT else every:
                    value = copy_of(result) if bound.rule.computes or bound.spreads else result
                    self.put(target.keys, completed, value, row.at, new_items)
                if not every:
                    detail = f"{bound} puts it into each of {target}, and there is none"
                    self.state.reject(row.at, Code.UNALIGNED_FIELD, detail)
            for (target, _), value in zip(bound.beside, beside, strict=True):
                for completed in list(self.spread(target.keys, row.indexes)):
                    holder, path = self._reach(target.keys, completed, new_items)
                    if path and identity_of(_member(holder, path[1])) != identity_of(value):
                        self._fill(holder, path, copy_of(value), row.at, target.keys)

    def close_up(self, is_filtered_out: Callable[[tuple[Key, ...], list[int]], bool]) -> None:
        """Takes out the positions that nothing filled because their items failed a filter."""
        for items, position, keys, indexes in self._passed:
            is_unfilled = items[position] is GAP or (type(items[position]) is dict and not items[position])
            if is_unfilled and is_filtered_out(keys, indexes):
                items[position] = TAKEN
        self._passed.clear()

    def put_constant(self, keys: Sequence[Key], indexes: Sequence[int], value: Json) -> bool:
        """Unless the place has a value."""
        holder, path = self._reach(keys, indexes, {})
        if not path or not (_is_empty(_member(holder, path[1])) or self._yields(holder, path[1])):
            return False
        holder[path[1]] = value
        if self.at is not None and self.state.rule_inputs:
            self.state.rule_inputs.constants[id(holder), path[1]] = holder, self.at
        return True

    def clear(self, clearing: Clearing, indexes: Sequence[int], at: KeyPath) -> None:
        """Puts an empty value, unless the place says as much already, or other values are items or members of it."""
        keys, value = clearing.keys, copy_of(clearing.value)
        if not (clearing.makes_holders or isinstance(_value_at(self.content, keys[:-1], indexes), dict)):
            return
        holder, path = self._reach(keys, indexes, {})
        if not path:
            if holder is not None and holder is not FAILED:
                self._reject_conflict([at], keys)
            return
        present = _member(holder, path[1])
        if _is_empty(present) or (clearing.makes_holders and present != value and None in (present, value)):
            self._fill(holder, path, value, at, keys)

    def _yields(self, holder: Json, key: str | int) -> bool:
        """Whether a nested entry's constant is there, which gives way to these rules."""
        constants = self.state.rule_inputs.constants if self.state.rule_inputs else {}
        _, set_at = constants.get((id(holder), key), (None, self.at))
        return set_at != self.at and bool(constants.pop((id(holder), key)))

    def spread(self, keys: Sequence[Key], indexes: Sequence[int]) -> Iterator[list[int]]:
        """Completes the indexes for each item that exists where the keys have further stars."""
        stars = star_positions(keys)
        if len(indexes) >= len(stars):
            yield list(indexes)
            return
        value = _value_at(self.content, keys[: stars[len(indexes)]], indexes)
        for index, item in enumerate(value if isinstance(value, list) else [value]):
            if item is not None and not _is_empty(item):
                yield from self.spread(keys, [*indexes, index])

    def _reach(self, keys: Sequence[Key], indexes: Sequence[int], new_items: NewItems) -> tuple[Json, KeyPath]:
        """The holder of a place, made as needed, and the place's path. Or else the value in the way, and None."""
        holder: Json = self.content
        path: KeyPath = None
        left = iter(indexes)
        key: Any = keys[0]
        wanted: Any
        for wanted in keys[1:]:
            path = path, key
            child = holder.get(key, GAP) if type(key) is str else holder[key]
            if type(wanted) is str:
                if child is GAP or child is TAKEN:
                    child = holder[key] = {}
                elif not isinstance(child, dict):
                    return child, None
                holder, key = child, wanted
                continue
            if child is None:
                return None, None
            if not isinstance(child, list):
                child = holder[key] = [] if _is_empty(child) else [child]
            holder, key = child, next(left) if wanted is _EACH else _position(child, wanted, path, new_items)
            while len(holder) <= key:
                # An object keeps its position in the list even if no rule finds anything for it.
                depth = len(keys_of(path)) + 1
                following, so_far = keys[depth:], tuple(keys[:depth])
                if wanted is _EACH and len(holder) < key:
                    outer = indexes[: so_far.count(_EACH) - 1]
                    self._passed.append((holder, len(holder), so_far, [*outer, len(holder)]))
                holder.append({} if wanted is _EACH and following and isinstance(following[0], str) else GAP)
        return holder, (path, key)

    def _fill(self, holder: Json, path: Any, value: Json, at: KeyPath, keys: Sequence[Key]) -> None:
        key = path[1]
        present = holder.get(key, GAP) if type(key) is str else holder[key]
        if present is GAP or present is TAKEN or self._yields(holder, key):
            holder[key] = value
            self._sent_paths.append((path, at))
        elif isinstance(present, dict) and isinstance(value, dict):
            for name, member in value.items():
                self._fill(present, (path, name), member, _aligned_from(value, name, at)[0], (*keys, name))
        else:
            earlier = [sent for filled, sent in self._sent_paths if filled == path] or _aligned_from(holder, key, at)
            self._reject_conflict([*earlier, at], keys)

    def _reject_conflict(self, places: list[KeyPath], keys: Sequence[Key]) -> None:
        paths = list(dict.fromkeys(map(pointer_to, places)))
        rivals = " and ".join(paths) if len(paths) > 1 else f"{paths[0]} and another value"
        for place in places:
            detail = f"{rivals} would fill the receiver's one field {format_keys(keys)}; send only one of them"
            self.state.reject(place, Code.UNALIGNED_FIELD, detail)


def is_filled(content: Json, keys: Sequence[Key], indexes: Sequence[int]) -> bool:
    return not _is_empty(_value_at(content, keys, indexes))


def _value_at(value: Json, keys: Sequence[Key], indexes: Sequence[int]) -> Json:
    left = iter(indexes)
    for key in keys:
        value = _member(value, next(left) if key is ItemKey.EACH else key)
    return value


def origin_of(container: Json) -> tuple[CheckStep | None, KeyPath, Json]:
    """Its step, its path and what was sent there. The step is None for a container that a rule made."""
    return container.origin if isinstance(container, PartialObject | PartialList) else (None, None, ())


def _aligned_from(holder: Json, key: Key, otherwise: KeyPath) -> list[KeyPath]:
    """Where a member that followed the alignment was sent."""
    step, at, sent = origin_of(holder)
    if isinstance(step, ListStep) and isinstance(key, int):
        return [(at, key)]
    names = step.keys_for(str(key)) if isinstance(step, ObjectStep) else []
    return [(at, name) for name in names if name in sent] or [otherwise]


def _position(items: list[Json], wanted: int | ItemKey, path: KeyPath, new_items: NewItems) -> int:
    """For a number or `-`."""
    if not isinstance(wanted, int):
        return new_items.setdefault(path, len(items))
    # Closing up after items that rules took would shift this one from its stated position.
    items[:wanted] = [GAP if item is TAKEN else item for item in items[:wanted]]
    return wanted


def _is_empty(value: Json) -> bool:
    return value is GAP or value is TAKEN


def _member(holder: Json, key: Key) -> Json:
    if isinstance(key, str):
        return holder.get(key, GAP) if isinstance(holder, dict) else GAP
    items = holder if isinstance(holder, list) else [holder]
    return items[key] if isinstance(key, int) and key < len(items) else GAP


def copy_of(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: copy_of(member) for key, member in value.items()}
    return [copy_of(item) for item in value] if isinstance(value, list) else value
