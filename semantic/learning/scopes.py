"""The examples as a table: a row for each message or for each item of one list, and a column for each pointer.

A set of rows is an integer with a bit for each.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, TypeAlias

from semantic.errors import SemanticError
from semantic.model import Json
from semantic.model.pointers import EACH, NEW_LAST, Pointer, format_pointer

from .shapes import MOST_FIELDS, Shape
from .values import ABSENT, FAILS, distinct, is_container, is_enumeration, is_private, same

Rows: TypeAlias = int
Column: TypeAlias = list[Json]

_POSITIONS = 4
_REJECTIONS = (SemanticError, ArithmeticError, AttributeError, KeyError, TypeError, ValueError)


def rows_where(holds: Iterable[object]) -> Rows:
    return sum(1 << number for number, each in enumerate(holds) if each)


def numbers_of(rows: Rows) -> Iterator[int]:
    return (number for number in range(rows.bit_length()) if rows >> number & 1)


def present(column: Column) -> Rows:
    return rows_where(value is not ABSENT for value in column)


class Test(NamedTuple):
    """One condition of a rule. With no `comparison`, it holds for a value that is present and not null."""

    pointer: Pointer
    comparison: str = ""
    operand: Json = None
    is_negated: bool = False

    def __invert__(self) -> Test:
        return self._replace(is_negated=not self.is_negated)

    def implies(self, other: Test) -> bool:
        if self.is_negated:
            return other.is_negated and (~other).implies(~self)
        if self.comparison == other.comparison == "one_of" and self.pointer == other.pointer:
            inside = [any(same(one, each) for each in other.operand) for one in self.operand]
            return not any(inside) if other.is_negated else all(inside)
        is_present = self.comparison != "one_of" or None not in self.operand
        is_around = other == Test(self.pointer[: len(other.pointer)])
        return self == other or (is_around and (is_present or self.pointer != other.pointer))

    def written(self) -> Json:
        pointer = format_pointer(self.pointer)
        if self.comparison == "one_of":
            return {pointer: {"one_of": list(self.operand)} if self.operand[1:] else self.operand[0]}
        return {pointer: {self.comparison: self.operand}} if self.comparison else pointer


class Input(NamedTuple):
    """What a rule can read in each row."""

    pointer: Pointer
    column: Column
    when: tuple[Test, ...] = ()
    """Picks one item of a list."""


class View(NamedTuple):
    """The items of a list that pass a filter. Each item is the values of its pointers."""

    pointer: Pointer
    when: tuple[Test, ...]
    items: list[list[dict[Pointer, Json]]]


@dataclass
class Scope:
    root: Shape
    pointer: Pointer
    """Of the items that are its rows; empty for whole messages."""
    rows: list[dict[Pointer, Json]]
    """The values in each row's item, and in the objects around it."""
    when: tuple[Test, ...] = ()
    """The filter that its rows have passed."""
    holders: Sequence[int] = ()
    """For each row, the number of the list that it is in."""

    @classmethod
    def of_messages(cls, root: Shape, messages: Sequence[Json]) -> Scope:
        return cls(root, (), [dict(_places(message, root, ())) for message in messages])

    @property
    def every(self) -> Rows:
        return (1 << len(self.rows)) - 1

    @cached_property
    def columns(self) -> dict[Pointer, Column]:
        pointers = dict.fromkeys(pointer for row in self.rows for pointer in row if pointer)
        return {pointer: [row.get(pointer, ABSENT) for row in self.rows] for pointer in pointers}

    def owns(self, pointer: Pointer) -> bool:
        return pointer[: len(self.pointer)] == self.pointer

    @cached_property
    def inputs(self) -> list[Input]:
        """Each value by its pointer, and then each field of the one item that a filter picks."""
        inputs = [Input(pointer, column) for pointer, column in self.columns.items()]
        for view in (each for each in self.views if each.when and max(map(len, each.items)) == 1):
            for pointer in dict.fromkeys(key for items in view.items for item in items for key in item):
                column = [items[0].get(pointer, ABSENT) if items else ABSENT for items in view.items]
                inputs.append(Input(pointer, column, view.when))
        return inputs

    @cached_property
    def lists(self) -> list[Pointer]:
        """Those in its own item, but inside no other list that has several items."""

        def is_direct(pointer: Pointer) -> bool:
            outer = (self.root.at(pointer[:end]) for end in range(len(self.pointer), len(pointer)))
            return all(shape is None or shape.longest <= 1 for shape in outer)

        listed = (key for key, own in self.columns.items() if any(isinstance(each, list) and each for each in own))
        return [pointer for pointer in listed if self.owns(pointer) and is_direct(pointer)]

    def items_at(self, pointer: Pointer) -> list[list[Json]]:
        return [each if isinstance(each, list) else [] for each in self.columns[pointer]]

    @cached_property
    def views(self) -> list[View]:
        """Each list that has several items: whole, and filtered by each value of an enumeration in its items."""
        views = []
        for pointer in self.lists:
            shape, star = self.root.at(pointer), (*pointer, EACH)
            if shape and shape.item and shape.longest > 1:
                items = [[dict(_places(each, shape.item, star)) for each in own] for own in self.items_at(pointer)]
                views += [View(star, (), items), *_filtered(star, items)]
        return views

    def into(self, pointer: Pointer) -> Scope:
        """With a row for each item of that list."""
        shape, star, size = self.root.at(pointer), (*pointer, EACH), len(pointer)
        assert shape and shape.item
        rows, holders = [], []
        for number, (row, items) in enumerate(zip(self.rows, self.items_at(pointer), strict=True)):
            holders += [number] * len(items)
            around = {key: value for key, value in row.items() if key[:size] != pointer}
            # Of the list's other items, a condition can only ask whether there is a second.
            around |= {(*pointer, "1"): {"": None}} if items[1:] else {}
            rows += [dict(_places(item, shape.item, star)) | around for item in items]
        return Scope(self.root, star, rows, self.when, holders)

    def only(self, rows: Rows, when: tuple[Test, ...]) -> Scope:
        kept = [*numbers_of(rows)]
        own, holders = [self.rows[number] for number in kept], [self.holders[number] for number in kept]
        return Scope(self.root, self.pointer, own, (*self.when, *when), holders)

    @property
    def positions(self) -> list[int]:
        """Of each row among those of its list."""
        return [position for _, own in groupby(self.holders) for position, _ in enumerate(own)]


def mapped(column: Column, convert: Callable[[Json], Json]) -> Column:
    """`convert` raises, or gives `FAILS`, for a value that the gate would reject."""
    outputs = []
    for value in column:
        try:
            outputs.append(value if value is ABSENT else convert(value))
        except _REJECTIONS:
            outputs.append(FAILS)
    return outputs


def _places(value: Json, shape: Shape, pointer: Pointer) -> Iterator[tuple[Pointer, Json]]:
    if shape.takes_lone_item and not isinstance(value, list | None):
        value = [value]
    yield pointer, value
    if isinstance(value, dict) and len(shape.fields) <= MOST_FIELDS:
        for key, member in (each for each in value.items() if each[0] not in (EACH, NEW_LAST)):
            yield from _places(member, shape.fields.get(key) or Shape(), (*pointer, key))
    elif isinstance(value, list):
        for position, item in enumerate(value[:_POSITIONS]):
            yield from _places(item, shape.item or Shape(), (*pointer, str(position)))


def _filtered(star: Pointer, items: list[list[dict[Pointer, Json]]]) -> Iterator[View]:
    every = [item for own in items for item in own]
    for pointer in dict.fromkeys(key for item in every for key in item if key != star and not is_private(key)):
        values = [item.get(pointer, ABSENT) for item in every]
        if not any(map(is_container, values)) and is_enumeration(values) and len(choices := distinct(values)) > 1:
            for choice in choices:
                passing = [[item for item in own if same(item.get(pointer, ABSENT), choice)] for own in items]
                yield View(star, (Test(pointer, "one_of", (choice,)),), passing)
