"""What one side's messages show of each place in them, and the JSON Schema that says no more than that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from semantic.model import Json
from semantic.model.content import NUMBERS
from semantic.model.pointers import EACH, Pointer, is_index

MOST_FIELDS = 200
_FEWEST_KEYS_OF_A_MAP = 3
_SHARE_OF_A_FIELD = 0.6


def type_of(value: Json) -> str:
    """JSON Schema's name for it."""
    if isinstance(value, bool) or value is None:
        return "null" if value is None else "boolean"
    if isinstance(value, NUMBERS):
        return "number"
    return "string" if isinstance(value, str) else "object" if isinstance(value, dict) else "array"


@dataclass(slots=True)
class Shape:
    """The items of a list share one shape."""

    types: Counter[str] = field(default_factory=Counter)
    scalars: list[Json] = field(default_factory=list)
    fields: dict[str, Shape] = field(default_factory=dict)
    item: Shape | None = None
    lengths: set[int] = field(default_factory=set)
    is_free: bool = False
    """Whether rules take it whole, so that its keys don't matter."""

    @classmethod
    def of(cls, values: Iterable[Json]) -> Shape:
        shape = cls()
        for value in values:
            shape.add(value)
        return shape

    def add(self, value: Json) -> None:
        self.types[type_of(value)] += 1
        if isinstance(value, dict):
            for key, member in value.items():
                self.fields.setdefault(key, Shape()).add(member)
        elif isinstance(value, list):
            self.lengths.add(len(value))
            for each in value:
                self.item = self.item or Shape()
                self.item.add(each)
        else:
            self.scalars.append(value)

    @property
    def count(self) -> int:
        return self.types.total()

    @property
    def longest(self) -> int:
        return max(self.lengths, default=0)

    @property
    def takes_lone_item(self) -> bool:
        """Whether it is a list of scalars that is sometimes written as its only item."""
        is_scalar = self.item is not None and len(self.item.scalars) == self.item.count
        return is_scalar and any(each is not None for each in self.scalars)

    @property
    def is_map(self) -> bool:
        """Whether its keys are data: they vary, none is usual, and their values are of one type."""
        if len(self.fields) > MOST_FIELDS:
            return True
        is_varied = all(each.count <= _SHARE_OF_A_FIELD * self.types["object"] for each in self.fields.values())
        types = {name for each in self.fields.values() for name in each.types}
        return len(self.fields) >= _FEWEST_KEYS_OF_A_MAP and is_varied and len(types) == 1

    def at(self, pointer: Pointer) -> Shape | None:
        shape: Shape | None = self
        for key in pointer:
            if shape is not None:
                is_item = key == EACH or (is_index(key) and key not in shape.fields)
                shape = shape.item if is_item else shape.fields.get(key)
        return shape

    def walk(self, pointer: Pointer = ()) -> Iterator[tuple[Pointer, Shape]]:
        """Itself and each place below it. A list that never had a second item is entered by its first."""
        yield pointer, self
        if not self.is_free:
            for key, each in self.fields.items():
                yield from each.walk((*pointer, key))
            if self.item:
                yield from self.item.walk((*pointer, self.item_key))

    @property
    def item_key(self) -> str:
        return EACH if self.longest > 1 else "0"

    def schema(self) -> dict[str, Json]:
        """A field that every message had is required, and a list that was never empty needs an item."""
        names = sorted(self.types)
        schema: dict[str, Json] = {"type": names[0] if len(names) == 1 else names} if names else {}
        if self.is_free:
            return schema
        if self.types["object"]:
            schema["properties"] = {key: each.schema() for key, each in self.fields.items()}
            schema["additionalProperties"] = False
            required = [key for key, each in self.fields.items() if each.count == self.types["object"]]
            schema |= {"required": required} if required else {}
        if self.lengths:
            schema["items"] = self.item.schema() if self.item else {}
            schema |= {"minItems": 1} if 0 not in self.lengths else {}
        return schema
