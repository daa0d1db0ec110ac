"""Builds the receiver's content from what the alignment delivered and what the rules read."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Final

from semantic.errors import Code
from semantic.model import Json
from semantic.model.pointers import KeyPath, pointer_to

from ..binding import ItemKey, Key, format_keys
from ..state import FAILED, TAKEN, CheckState
from ..steps.list_steps import ListStep
from ..steps.object_steps import ObjectStep

GAP: Final = object()
"""A position that nothing filled, before one that a rule did."""

_EACH: Final = ItemKey.EACH  # Reading an enum's member is slow, and this one is read for each item.


class ContentWriter:
    def __init__(self, content: Json, state: CheckState) -> None:
        self.state = state
        # The content is itself an item, so that a rule can write to it like to any other place.
        self._top = [content if isinstance(content, dict) else {}]
        self._filled_from: dict[tuple[int, Key], KeyPath] = {}

    @property
    def content(self) -> Json:
        return self._top[0]

    @cached_property
    def origins(self) -> dict[int, tuple[ObjectStep | ListStep, KeyPath, Any]]:
        """For each object and list that came from one of the sender's: its step, its place and what it held."""
        events = self.state.events
        return {id(out): (by, at, sent) for by, at, sent, out in events if isinstance(by, ObjectStep | ListStep)}

    def put(
        self, keys: Sequence[Key], indexes: Sequence[int], value: Json, at: KeyPath, new_items: dict[int, int]
    ) -> None:
        """`new_items` keeps the item that `-` made in each list, for the other targets of the same firing."""
        holder, key = self._reach(keys, indexes, new_items)
        if holder is not None:
            self._fill(holder, key, value, at, keys)
        elif key is not FAILED:
            self._reject_conflict([at], keys)

    def put_default(self, keys: Sequence[Key], indexes: Sequence[int], value: Json) -> bool:
        """Fills a place only if it is empty."""
        holder, key = self._reach(keys, indexes, {})
        if holder is None or not _is_empty(_member(holder, key)):
            return False
        holder[key] = value
        return True

    def is_filled(self, keys: Sequence[Key], indexes: Sequence[int]) -> bool:
        return not _is_empty(self._value_at(keys, indexes))

    def keep_list(self, keys: Sequence[Key], indexes: Sequence[int]) -> None:
        """Gives an object that exists an empty list, unless it has a value there."""
        holder = self._value_at(keys[:-1], indexes)
        if type(holder) is dict:
            holder.setdefault(keys[-1], [])

    def spread(self, keys: Sequence[Key], indexes: Sequence[int]) -> Iterator[list[int]]:
        """Completes the indexes for each item that exists where the keys have further stars."""
        stars = [position for position, key in enumerate(keys) if key is ItemKey.EACH]
        if len(indexes) >= len(stars):
            yield list(indexes)
            return
        value = self._value_at(keys[: stars[len(indexes)]], indexes)
        for index, item in enumerate(value if isinstance(value, list) else [value]):
            if not _is_empty(item):
                yield from self.spread(keys, [*indexes, index])

    def _value_at(self, keys: Sequence[Key], indexes: Sequence[int]) -> Json:
        value, left = self.content, iter(indexes)
        for key in keys:
            value = _member(value, next(left) if key is ItemKey.EACH else key)
        return value

    def _reach(self, keys: Sequence[Key], indexes: Sequence[int], new_items: dict[int, int]) -> tuple[Json, Any]:
        """The holder and key of a place, made as needed. Without a holder, the key is the value in the way."""
        holder: Json = self._top
        key: Any = 0
        left = iter(indexes)
        for position, wanted in enumerate(keys, 1):
            child = holder.get(key, GAP) if type(holder) is dict else holder[key]
            if isinstance(wanted, str):
                if child is GAP or child is TAKEN:
                    child = holder[key] = {}
                elif type(child) is not dict:
                    return None, child
                holder, key = child, wanted
                continue
            if type(child) is not list:
                child = holder[key] = [] if _is_empty(child) else [child]
            holder, key = child, next(left) if wanted is _EACH else _position(child, wanted, new_items)
            while len(holder) <= key:
                # An object keeps its place among its fellows even if no rule finds anything for it.
                keeps_place = wanted is _EACH and position < len(keys) and isinstance(keys[position], str)
                holder.append({} if keeps_place else GAP)
        return holder, key

    def _fill(self, holder: Json, key: Any, value: Json, at: KeyPath, keys: Sequence[Key]) -> None:
        present = holder.get(key, GAP) if type(holder) is dict else holder[key]
        if present is GAP or present is TAKEN:
            holder[key] = value
            self._filled_from[id(holder), key] = at
        elif type(present) is dict and type(value) is dict:
            for name, member in value.items():
                self._fill(present, name, member, self._places_of(value, name, at)[0], (*keys, name))
        else:
            self._reject_conflict([*self._places_of(holder, key, at), at], keys)

    def _places_of(self, holder: Json, key: Key, otherwise: KeyPath) -> list[KeyPath]:
        """Where in the sent content a filled place got its value."""
        if (id(holder), key) in self._filled_from:
            return [self._filled_from[id(holder), key]]
        step, at, sent = self.origins.get(id(holder), (None, None, ()))
        if isinstance(step, ListStep) and isinstance(key, int):
            return [(at, key)]
        names = step.keys_for(str(key)) if isinstance(step, ObjectStep) else []
        return [(at, name) for name in names if name in sent] or [otherwise]

    def _reject_conflict(self, places: list[KeyPath], keys: Sequence[Key]) -> None:
        paths = list(dict.fromkeys(map(pointer_to, places)))
        rivals = " and ".join(paths) if len(paths) > 1 else f"{paths[0]} and another value"
        for place in places:
            detail = f"{rivals} would fill the receiver's one field {format_keys(keys)}; send only one of them"
            self.state.reject(place, Code.UNALIGNED_FIELD, detail)


def _position(items: list[Json], wanted: int | ItemKey, new_items: dict[int, int]) -> int:
    """For a number or `-`."""
    if not isinstance(wanted, int):
        return new_items.setdefault(id(items), len(items))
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
