"""A null, `[]` or `{}` inside which rules read. It may mean "clear this", so it never arrives as nothing."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from semantic._util.work_budget import unmetered
from semantic.errors import Code
from semantic.model import Json, Kind
from semantic.model.pointers import EACH, KeyPath, is_index
from semantic.model.wording import show

from ..constraints import allows_null
from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec, Unmapped
from ..rule_binding import RuleCursor
from ..rule_pointers import ItemKey, Key, format_keys, star_positions
from ..state import ChangeSource, CheckState, dry_run
from .conditions import applies


class Clearing(NamedTuple):
    """The receiver's place that says the same as an empty value, and what it gets."""

    keys: tuple[Key, ...]
    value: Json
    makes_holders: bool
    is_input: bool = False
    """Whether the rule is evaluated on the empty list instead, as a sum or a join is."""


class EmptyValues(ChangeSource):
    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> None:
        self.compiler, self.sender, self.context = compiler, sender, context
        self.cursors = [cursor for cursor in context.cursors if cursor.bound.targets]
        self.is_dropped, self.is_delivered = receiver is None, not isinstance(receiver, Unmapped)

    def read(self, value: Json, at: KeyPath, state: CheckState) -> None:
        assert state.rule_inputs
        clearings = [
            (cursor, clearing)
            for cursor, clearing in self.clearings[show(value)]
            if not cursor.bound.rule.when or applies(cursor, at, state)
        ]
        if self.is_lost(value, [clearing for _, clearing in clearings]):
            state.reject(at, Code.UNALIGNED_FIELD, self.refusal(value))
            return
        carried = [(cursor, at, clearing) for cursor, clearing in clearings if clearing]
        state.rule_inputs.empties.extend(carried)
        if carried or not self.is_delivered:
            state.events.append((self, at, value, [clearing for _, _, clearing in carried]))

    def describe(self, at: KeyPath, sent: Json, delivered: list[Clearing]) -> Iterable[tuple[KeyPath, str]]:
        places = " and ".join(dict.fromkeys(format_keys(each.keys) for each in delivered))
        yield at, f"{show(sent)} clears {places}" if places else "left out: it holds nothing for the rules to read"

    def is_lost(self, value: Json, clearings: list[Clearing | None]) -> bool:
        """Whether the receiver could take the message for one that leaves the field out, which means otherwise."""
        if self.is_delivered or not self.cursors or self.sender.default == show(value):
            return False
        if value is None:
            return not (clearings and all(clearings))
        return not (any(clearings) or (value == {} and self.context.is_always_sent))

    def refusal(self, value: Json) -> str:
        return (
            f"{show(value)} for {self.sender} is not the same as leaving it out, and {self.cursors[0].bound}, which"
            " reads inside it, has no place that says so; leave it out, or add a rule that moves or drops the field"
        )

    @cached_property
    def clearings(self) -> dict[str, list[tuple[RuleCursor, Clearing | None]]]:
        """For each of the three values, by its text."""
        empties: list[Json] = [None, [], {}]
        return {show(value): [(each, self._clearing(each, value)) for each in self.cursors] for value in empties}

    def _clearing(self, cursor: RuleCursor, value: Json) -> Clearing | None:
        bound = cursor.bound
        if bound.spreads or (value != [] and (self.is_dropped or len(bound.targets) > 1)):
            return None
        target, depth = bound.targets[0], len(cursor.stars)
        if value == [] and bound.gathers and cursor.rest[0] == EACH and depth == target.stars:
            return Clearing(target.keys, value, True, is_input=True)
        if len(bound.targets) > 1:
            keys = _place_of_list(cursor)
            keys = keys if all(each.keys[: len(keys)] == keys for each in bound.targets) else ()
        elif value is None:
            keys = _place_of_null(cursor)
        else:
            keys = _place_of_list(cursor) if value == [] else _place_of_object(cursor)
        stars = keys.count(ItemKey.EACH)
        if not keys or ItemKey.NEW_LAST in keys or stars > depth or (stars < depth and value != []):
            return None
        return Clearing(keys, value, not self.is_dropped) if self._takes(target.way[len(keys) - 1], value) else None

    @unmetered()
    def _takes(self, spec: FieldSpec, value: Json) -> bool:
        if value == {}:
            # Its required fields are checked once all rules have written.
            return spec.type.element.kind in (Kind.OBJECT, Kind.ANY, Kind.UNION)
        return not dry_run(self.compiler.for_receiver(spec), value)[1]


def _place_of_null(cursor: RuleCursor) -> tuple[Key, ...]:
    """Where the nearest list or value below would go, unless a null for that would go there too."""
    source, rest = cursor.bound.sources[cursor.part], cursor.rest
    steps = rest.index(EACH) if EACH in rest else len(rest)
    if any(map(allows_null, source.way[len(source.way) - len(rest) :][:steps])):
        return ()
    return _place_of_list(cursor) if EACH in rest and not cursor.bound.gathers else cursor.bound.targets[0].keys


def _place_of_list(cursor: RuleCursor) -> tuple[Key, ...]:
    """The list that gets the items."""
    keys, depth = cursor.bound.targets[0].keys, len(cursor.stars)
    stars = star_positions(keys)
    if EACH in cursor.rest and not is_index(cursor.rest[0]):
        end = stars[depth] if len(stars) > depth else keys.index(ItemKey.NEW_LAST) if ItemKey.NEW_LAST in keys else 0
        return keys[:end]
    start = stars[depth - 1] + 1 if 0 < depth <= len(stars) else 0
    return keys[: next((end for end in range(start, len(keys)) if isinstance(keys[end], int)), 0)]


def _place_of_object(cursor: RuleCursor) -> tuple[Key, ...]:
    """The item that an item becomes, or the object that gets an object's fields."""
    source, keys = cursor.bound.sources[cursor.part], cursor.bound.targets[0].keys
    stars, depth = star_positions(keys), len(cursor.stars)
    item_end = stars[depth - 1] + 1 if 0 < depth <= len(stars) else 0
    if source.keys[-len(cursor.rest) - 1] is ItemKey.EACH:
        return keys[:item_end] if item_end < len(keys) else ()
    holder = keys[: -len(cursor.rest)]
    return holder if len(holder) > item_end and isinstance(keys[len(holder)], str) else ()
