"""Walks the receiver's messages from the top, and finds the rules for each object, list and value in them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

from semantic.model import Json
from semantic.model.pointers import EACH, NEW_LAST, Pointer, format_pointer

from .conditions import Conditions, holding
from .origins import Origin, likeness, origins_of
from .places import Place
from .program import LearntRule, Program
from .scopes import Column, Test, numbers_of, present, rows_where
from .shapes import MOST_FIELDS
from .split_lists import parsed_items
from .values import ABSENT, is_container, scalars_in

_MOST_POSITIONS = 6


class Synthesis:
    def __init__(self, is_taken: Callable[[Pointer], bool]) -> None:
        """`is_taken` says whether a person's rule fills a place, which is then left alone."""
        self._is_taken = is_taken

    def place(self, conditions: Conditions, target: Pointer, wanted: Column) -> Program:
        if target and self._is_taken(target):
            return Program()
        place, program = Place(conditions, target, wanted), Program()
        if target and place.containers and (whole := place.constant() or place.whole()):
            program.add(whole)
        else:
            program.add(self._objects(conditions, target, wanted))
            if any(isinstance(value, list) and value for value in wanted):
                program.add(self._lists(conditions, target, wanted))
        if target:
            program.add(place.scalars())
        return program

    def _objects(self, conditions: Conditions, target: Pointer, wanted: Column) -> Program:
        objects = [value if isinstance(value, dict) else {} for value in wanted]
        keys, program = dict.fromkeys(key for members in objects for key in members), Program()
        # No pointer names a key that is `*` or `-`.
        if len(keys) > MOST_FIELDS or EACH in keys or NEW_LAST in keys:
            return _unexplained(conditions, target, wanted)
        for key in keys:
            program.add(self.place(conditions, (*target, key), [members.get(key, ABSENT) for members in objects]))
        _attach_constants(program, conditions, target)
        return program

    def _lists(self, conditions: Conditions, target: Pointer, wanted: Column) -> Program:
        """The first way that explains every value, or else the one that explains most."""
        lists = [value if isinstance(value, list) else [] for value in wanted]
        programs = []
        for program in self._ways(conditions, target, lists):
            if program and not program.unexplained:
                return program
            programs += [program] if program else []
        failure = _unexplained(conditions, target, wanted)
        return min([*programs, failure], key=lambda each: len(each.unexplained))

    def _ways(self, conditions: Conditions, target: Pointer, lists: list[list[Json]]) -> Iterator[Program | None]:
        scope, longest = conditions.scope, max(map(len, lists))
        parallel = _parallel_lists(conditions, lists) if longest > 1 else []
        for pointer in parallel:
            items = [item for own in lists for item in own]
            yield self.place(Conditions(scope.into(pointer)), (*target, EACH), items)
        if parallel and len(set(map(len, lists)) - {0}) > 1:
            return
        origins = [origins_of(scope, row, items) for row, items in enumerate(lists)]
        [(usual, _)] = Counter(origin.pointer for own in origins for origin in own).most_common(1)
        if usual in scope.lists and (shape := scope.root.at(usual)) and shape.longest > 1:
            alone = [origins_of(scope, row, items, usual) for row, items in enumerate(lists)]
            if all(origin.pointer for own in alone for origin in own):
                yield self._from_list(conditions, (*target, EACH), usual, lists, alone)
        if is_tuple := longest <= _MOST_POSITIONS and len(set(map(len, lists)) - {0}) == 1:
            yield self._by_position(conditions, target, lists)
        if longest > 1:
            yield parsed_items(conditions, target, lists)
            yield self._appended(conditions, target, lists, origins)
        if longest <= _MOST_POSITIONS and not is_tuple:
            yield self._by_position(conditions, target, lists)

    def _by_position(self, conditions: Conditions, target: Pointer, lists: list[list[Json]]) -> Program:
        program = Program()
        for position in range(max(map(len, lists))):
            column = [items[position] if items[position:] else ABSENT for items in lists]
            program.add(self.place(conditions, (*target, str(position)), column))
        return program

    def _from_list(
        self, conditions: Conditions, item: Pointer, pointer: Pointer, lists: Json, origins: list[list[Origin]]
    ) -> Program | None:
        """An item for each of the sender's items that passes a filter."""
        wanted = []
        for sent, items, own in zip(conditions.scope.items_at(pointer), lists, origins, strict=True):
            by_origin = dict(zip(own, items, strict=True))
            wanted += [by_origin.get(Origin(pointer, position), ABSENT) for position in range(len(sent))]
        inner, kept = Conditions(conditions.scope.into(pointer)), present(wanted)
        atoms = inner.search(kept, inner.scope.every & ~kept, item)
        if atoms is None or kept & ~holding(atoms):
            return None
        filtered = Conditions(inner.scope.only(kept, tuple(atom.test for atom in atoms)))
        program = self.place(filtered, item, [wanted[row] for row in numbers_of(kept)])
        program.guards += inner.guards(atoms, kept, inner.scope.every, [], item[:-1])
        return program

    def _appended(
        self, conditions: Conditions, target: Pointer, lists: list[list[Json]], origins: list[list[Origin]]
    ) -> Program | None:
        """Items from several lists and values, one source after another."""
        before: dict[Pointer, dict[Pointer, None]] = defaultdict(dict)
        for own in origins:
            pointers = list(dict.fromkeys(origin.pointer for origin in own))
            for position, pointer in enumerate(pointers):
                before[pointer] |= dict.fromkeys(pointers[:position])
        try:
            order = list(TopologicalSorter(before).static_order())
        except CycleError:
            return None
        program, item = Program(), (*target, NEW_LAST)
        for pointer in order:
            own_items = [
                [each for each, origin in zip(items, own, strict=True) if origin.pointer == pointer]
                for items, own in zip(lists, origins, strict=True)
            ]
            if pointer in conditions.scope.lists:
                part = self._from_list(conditions, item, pointer, lists, origins)
            elif max(map(len, own_items)) == 1:
                part = self.place(conditions, item, [items[0] if items else ABSENT for items in own_items])
                # Each rule would make an item of its own.
                part = part if not part.rules[1:] else None
            else:
                return None
            if part is None or (part.rules[1:] and any(rule.is_constant for rule in part.rules)):
                return None
            program.add(part)
        reason = f"the examples leave open the order of {format_pointer(target)}"
        for one, other in combinations(filter(None, order), 2):
            if one not in before[other]:
                program.guards.append(LearntRule.rejection(reason, *conditions.scope.when, Test(one), Test(other)))
        return program


def _parallel_lists(conditions: Conditions, lists: list[list[Json]]) -> list[Pointer]:
    """The sender's lists that always have as many items, the likeliest first."""
    scope, lengths = conditions.scope, [*map(len, lists)]

    def shared(pointer: Pointer) -> int:
        pairs = zip(scope.items_at(pointer), lists, strict=True)
        return sum(likeness(wanted, sent) for own, items in pairs for sent, wanted in zip(own, items, strict=True))

    fitting = [pointer for pointer in scope.lists if [*map(len, scope.items_at(pointer))] == lengths]
    return sorted(fitting, key=shared, reverse=True)[:2]


def _attach_constants(program: Program, conditions: Conditions, target: Pointer) -> None:
    """A constant that comes with one moved value stands `beside` it.

    A constant's own conditions can't follow items through a filter, so one that has such conditions becomes a table.
    """
    own, every = [rule for rule in program.rules if rule.target and rule.target[:-1] == target], conditions.scope.every
    for constant in (rule for rule in own if rule.is_constant and (rule.when or NEW_LAST in target)):
        assert constant.target
        moves = (rule for rule in own if rule.sources and rule.rows == constant.rows and rule.target != constant.target)
        if move := next(moves, None):
            move.keys.setdefault("beside", {})[constant.target[-1]] = constant.keys["value"]
            program.rules.remove(constant)
        elif (conditions.scope.when or NEW_LAST in target) and (codes := conditions.codes_in(constant.rows)):
            table = {"values": dict.fromkeys(codes.operand, constant.keys["value"])}
            atoms = [] if constant.when else conditions.search(constant.rows, every & ~constant.rows, target) or []
            when = (*conditions.scope.when, *constant.when, *(atom.test for atom in atoms))
            rule = replace(constant, sources=(codes.pointer,), keys=table, when=when)
            program.rules[program.rules.index(constant)] = rule


def _unexplained(conditions: Conditions, target: Pointer, wanted: Column) -> Program:
    rows, reason = rows_where(map(is_container, wanted)), f"no rule was found that gives {format_pointer(target)}"
    values = [
        (target, conditions.scope.rows[row][()]) for row in numbers_of(rows) for _ in scalars_in([0, wanted[row]])
    ]
    return Program(guards=conditions.rejecting(rows, rows, reason), unexplained=values)
