"""Once every rule has written: the receiver's required fields and counts, reported in the sender's words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json, Kind
from semantic.model.pointers import format_pointer

from ..judging import judge_items
from ..objects import ObjectStep
from ..sides import Side
from ..trail import FAILED, TAKEN, Place, Step, keys_of, place_of, pointer_to
from ..ways import Compiles
from .binding import BoundRule, Item, Key, Resolved
from .placing import GAP, Assembly
from .reading import run_as_one

# The objects and lists on the way to a value in the receiver's content, each with the key that leads on.
Route: TypeAlias = "tuple[Route, Json, str | int] | None"

_SCALARS = (Kind.TEXT, Kind.NUMBER, Kind.INTEGER, Kind.BOOLEAN)


class Shape:
    """What the receiver demands of an object or a list."""

    def __init__(self, compiler: Compiles, side: Side) -> None:
        self.compiler, self.side = compiler, side
        self.required = {own.name for own in side.fields if own.required}
        self.is_list = side.kind is Kind.LIST
        self.union_step: Step | None = compiler.for_receiver(side) if side.kind is Kind.UNION else None
        # A lone value is a list of one, which only a minimum above one can refuse.
        self.counted = {own.name for own in side.fields if own.value.min_items > 1}
        closed = side.kind is Kind.OBJECT and side.other_member() is None
        self.demands_nothing = closed and all(not own.required and own.value.kind in _SCALARS for own in side.fields)
        self._members: dict[str | None, Shape] = {}
        self._names = {own.name for own in side.fields}

    @cached_property
    def item(self) -> Shape:
        return Shape(self.compiler, self.side.item) if self.side.type != ANY else self

    def member(self, name: str) -> Shape:
        key = name if name in self._names else None
        if key not in self._members:
            side = self.side.named_member(name) or self.side.typed(ANY)
            self._members[key] = self if side.type == self.side.type == ANY else Shape(self.compiler, side)
        return self._members[key]

    def below(self, keys: Sequence[Key]) -> Shape:
        shape = self
        for key in keys:
            shape = shape.member(key) if isinstance(key, str) else shape.item
        return shape


def filled_in(resolved: Resolved, indexes: Sequence[int]) -> list[str | int]:
    """The keys with an index for each star, as far as the indexes reach."""
    keys: list[str | int] = []
    left = list(indexes)
    for key in resolved.keys:
        if key is Item.NEW_LAST or (key is Item.EACH and not left):
            break
        keys.append(left.pop(0) if isinstance(key, Item) else key)
    return keys


class Inspection:
    def __init__(self, assembly: Assembly, rules: Sequence[BoundRule]) -> None:
        self.assembly, self.rules, self.trail = assembly, rules, assembly.trail

    def run(self, shape: Shape) -> None:
        self._inspect(self.assembly.content, shape, None)

    def _inspect(self, value: Json, shape: Shape, route: Route) -> None:
        if type(value) is list:
            self._inspect_list(value, shape, route)
        elif shape.is_list:
            self._judge_items([value], shape, route)
            if type(value) is dict:
                self._inspect(value, shape.item, route)
        else:
            self._inspect_object(value, shape, route)
        if shape.union_step and not self.trail.problems:
            apart = self.trail.branch()
            run_as_one(shape.union_step, value, self._sent_place(value, route), apart)
            self.trail.problems |= apart.problems

    def _inspect_object(self, value: dict[str, Json], shape: Shape, route: Route) -> None:
        emptied = []
        for name, member in value.items():
            if type(member) is dict or type(member) is list or name in shape.counted:
                below = shape.member(name)
                if not below.demands_nothing:
                    self._inspect(member, below, (route, value, name))
                if not member and name not in shape.required and self._held_something(member):
                    emptied.append(name)
        for name in emptied:
            del value[name]
        if not value.keys() >= shape.required:
            for own in shape.side.fields:
                if own.required and own.name not in value:
                    self._refuse_missing(shape.side.member(own), (route, value, own.name))

    def _inspect_list(self, items: list[Json], shape: Shape, route: Route) -> None:
        of_objects = shape.item.side.kind is Kind.OBJECT
        for index, item in enumerate(items):
            if of_objects and type(item) is dict:
                self._inspect_object(item, shape.item, (route, items, index))
            elif type(item) is dict or type(item) is list:
                self._inspect(item, shape.item, (route, items, index))
            elif item is GAP:
                self._refuse_missing(shape.side.item, (route, items, index))
        if TAKEN in items:
            items[:] = [item for item in items if item is not TAKEN]
        self._judge_items(items, shape, route)

    def _judge_items(self, items: list[Json], shape: Shape, route: Route) -> None:
        try:
            judge_items(shape.side, items)
        except SemanticError as error:
            if FAILED not in items:
                self.trail.refuse_for(self._sent_place(items, route), error)

    def _held_something(self, container: Json) -> bool:
        """Whether it is empty only because rules took all that it held."""
        return id(container) in self.assembly.origins and bool(self.assembly.origins[id(container)][2])

    def _refuse_missing(self, theirs: Side, route: Route) -> None:
        required = [own for own in theirs.fields if own.required]
        if required and self._is_built_by_rules(route):
            for own in required:
                self._refuse_missing(theirs.member(own), (route, None, own.name))
            return
        ways_to_supply = self._ways_to_supply(theirs, route)
        # A value that was sent and refused, or that the sender lacks too, is not reported again.
        if not any(self._is_refused(place) for way in ways_to_supply for place, _ in way):
            for place, detail in ways_to_supply[0]:
                self.trail.refuse(place, Code.MISSING_FIELD, detail)

    def _is_built_by_rules(self, route: Route) -> bool:
        """Whether the sender has no such object, but only values that rules put into it."""
        assert route
        keys = _keys_of(route)
        step = self.assembly.origins.get(id(route[1]), (None,))[0]
        if isinstance(step, ObjectStep) and step.keys_for(str(keys[-1])):
            return False
        targets = [rule.targets[0] for rule, _ in self._writers(keys)]
        return bool(targets) and all(len(each.keys) > len(keys) and Item.NEW_LAST not in each.keys for each in targets)

    def _ways_to_supply(self, theirs: Side, route: Route) -> list[list[tuple[Place, str]]]:
        """Each way in which the sender could fill the place, likeliest first."""
        assert route
        _, holder, key = route
        keys = _keys_of(route)
        needed = f"the receiver requires {format_pointer(keys)}"
        ways = []
        for rule, indexes in self._writers(keys):
            places = [(place_of(filled_in(source, indexes)), source.side) for source in rule.sources]
            ways.append([(at, f"{needed}, which {rule} fills from here; add it as {s.expects}") for at, s in places])
        step, at, _ = self.assembly.origins.get(id(holder), (None, None, None))
        if isinstance(step, ObjectStep) and key in step.their_fields and step.keys_for(str(key)):
            name, detail = step.missing_for_receiver(str(key))
            ways.append([((at, name), detail)])
        unfilled = f"{needed}, and nothing of the sender's fills it; accept a mapping or add a rule"
        return ways or [[(self._under_nearest_origin(route), unfilled)]]

    def _writers(self, keys: list[str | int]) -> list[tuple[BoundRule, list[int]]]:
        """The rules that would write at or below a place, with the indexes that lead them there."""
        found = []
        for rule in self.rules:
            for target in rule.targets if rule.sources else ():
                pairs = list(zip(target.keys, keys, strict=False))
                if len(pairs) == len(keys) and all(
                    wanted == key or (isinstance(wanted, Item) and isinstance(key, int)) for wanted, key in pairs
                ):
                    found.append((rule, [int(key) for wanted, key in pairs if wanted is Item.EACH]))
        return found

    def _sent_place(self, value: Json, route: Route) -> Place:
        if id(value) in self.assembly.origins:
            return self.assembly.origins[id(value)][1]
        for rule, indexes in self._writers(_keys_of(route)):
            return place_of(filled_in(rule.sources[0], indexes))
        return self._under_nearest_origin(route)

    def _under_nearest_origin(self, route: Route) -> Place:
        keys: list[str | int] = []
        while route is not None:
            route, holder, key = route
            step, at, _ = self.assembly.origins.get(id(holder), (None, None, None))
            own = step.keys_for(str(key)) if isinstance(step, ObjectStep) else []
            keys.insert(0, own[0] if own else key)
            if step:
                return place_of(keys, at)
        return place_of(keys)

    def _is_refused(self, place: Place) -> bool:
        keys = keys_of(place)
        return any(pointer_to(place_of(keys[:end])) in self.trail.problems for end in range(1, len(keys) + 1))


def _keys_of(route: Route) -> list[str | int]:
    return [] if route is None else [*_keys_of(route[0]), route[2]]
