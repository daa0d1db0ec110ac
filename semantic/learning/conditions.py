"""Finds the conditions that pick some rows and no others, and the guards for where other conditions fit as well."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from semantic.model.pointers import Pointer, format_pointer, is_index

from .program import LearntRule
from .scopes import Column, Rows, Scope, Test, numbers_of, present, rows_where
from .values import ABSENT, distinct, is_container, is_enumeration, is_number, is_private, key_of, name_likeness

_MOST_TESTS = 3
_ROWS_BESIDE_AN_EDGE = 3
_CHANCE = 0.05
_UNUSUAL_CHARACTERS = (r"[^\x00-\x7f]", *(re.escape(character) for character in "\"&'(),;<\\"))


class Atom(NamedTuple):
    test: Test
    rows: Rows
    cost: float = 0
    gap: tuple[Test, ...] = ()
    """For a bound, the numbers between the examples on its two sides."""


class Conditions:
    """Of one scope."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    @cached_property
    def _choices(self) -> dict[Pointer, list[tuple[object, Rows]]]:
        """For each enumeration, its values with their rows."""
        columns = ((key, column) for key, column in self.scope.columns.items() if not is_private(key))
        return {
            pointer: [(value, _rows_with(column, value)) for value in distinct(column) if not is_container(value)]
            for pointer, column in columns
            if is_enumeration(column) and not self._is_positional(pointer)
        }

    @cached_property
    def _atoms(self) -> list[Atom]:
        atoms = []
        for pointer, column in self.scope.columns.items():
            if not self._is_positional(pointer[:-1]) and self._subject(Test(pointer)) == pointer:
                rows = rows_where(value is not ABSENT and value is not None for value in column)
                atoms.append(Atom(Test(pointer), rows, self._cost(pointer)))
        for pointer, choices in self._choices.items():
            scalars = [(value, rows) for value, rows in choices if not isinstance(value, dict | list)]
            # A field's only value says no more than its presence.
            scalars *= bool(distinct(self.scope.columns[pointer])[1:])
            atoms += [Atom(Test(pointer, "one_of", (value,)), rows, self._cost(pointer)) for value, rows in scalars]
        if not self.scope.pointer:
            # Where a rule is at no item, a `*` in a condition is any item.
            views = (view for view in self.scope.views if view.when)
            atoms += [Atom(view.when[0], rows_where(view.items), 0.2) for view in views]
        every = self.scope.every
        atoms = [atom for atom in atoms if atom.rows not in (0, every)]
        return atoms + [Atom(~atom.test, every & ~atom.rows, atom.cost + 0.05) for atom in atoms]

    def _is_positional(self, pointer: Pointer) -> bool:
        """Whether it leads into one of a list's several items, whose position says little."""
        lists = (self.scope.root.at(pointer[:end]) for end, key in enumerate(pointer) if is_index(key))
        return any(shape and shape.longest > 1 for shape in lists)

    def _cost(self, pointer: Pointer) -> float:
        return 0.01 * len(pointer) + (0 if self.scope.owns(pointer) else 0.15)

    def _fitted(self, wanted: Rows, barred: Rows) -> Iterator[Atom]:
        """Sets of values, and bounds, made to part these rows."""
        for pointer, choices in self._choices.items():
            fitting = [(value, rows) for value, rows in choices if rows & wanted and not isinstance(value, dict | list)]
            if 1 < len(fitting) < len(choices):
                test = Test(pointer, "one_of", tuple(value for value, _ in fitting))
                yield Atom(test, sum(rows for _, rows in fitting), self._cost(pointer) + 0.1 * len(fitting))
        if min(wanted.bit_count(), barred.bit_count()) >= _ROWS_BESIDE_AN_EDGE:
            for pointer, column in self.scope.columns.items():
                if pointer not in self._choices and not self._is_positional(pointer):
                    yield from self._bounds(pointer, column, wanted, barred)

    def _bounds(self, pointer: Pointer, column: Column, wanted: Rows, barred: Rows) -> Iterator[Atom]:
        for high, low in (wanted, barred), (barred, wanted):
            highs, lows = ([column[number] for number in numbers_of(rows)] for rows in (high, low))
            if all(map(is_number, highs + lows)) and (edge := max(lows)) < (least := min(highs)):
                test = Test(pointer, "above", edge)
                rows = rows_where(is_number(value) and value > edge for value in column)
                atom = Atom(test, rows, 0.5, (test, Test(pointer, "below", least)))
                yield atom if high == wanted else atom._replace(test=~test, rows=self.scope.every & ~rows)

    def search(self, wanted: Rows, barred: Rows, target: Pointer) -> list[Atom] | None:
        """Conditions that hold together for as many of the wanted rows as may be, and for none of the barred."""
        chosen: list[Atom] = []
        all_barred = barred
        while barred:
            atoms = (*self._atoms, *self._fitted(wanted, barred))
            useful = [atom for atom in atoms if atom.rows & wanted and barred & ~atom.rows]
            if not useful or len(chosen) == _MOST_TESTS:
                return None
            best = max(useful, key=lambda atom: _merit(atom, wanted, barred, target))
            chosen.append(best)
            wanted, barred = wanted & best.rows, barred & best.rows
        for atom in chosen[:-1]:
            if not all_barred & holding(each for each in chosen if each is not atom):
                chosen.remove(atom)
        return chosen

    def bits(self, atoms: Sequence[Atom]) -> float:
        """What it takes to say which conditions these are."""
        values = sum(len(atom.test.operand) - 1 for atom in atoms if atom.test.comparison == "one_of")
        return sum(math.log2(len(self._atoms) + 1) for _ in atoms) + 2 * values

    def guards(
        self, chosen: list[Atom], acting: Rows, domain: Rows, given: list[Test], to: Pointer
    ) -> list[LearntRule]:
        """Where another condition fits the examples as well as a chosen one, a message on which they differ is open.

        The rule could act in the rows of `domain`, for which `given` holds, and it does in `acting`.
        """
        reason, guards = f"the examples leave open what decides {format_pointer(to)}", []
        for atom in chosen:
            others = [each for each in chosen if each is not atom]
            rows, around = domain & holding(others), (*self.scope.when, *given, *(each.test for each in others))
            guards += [LearntRule.rejection(reason, *around, *atom.gap)] if atom.gap else []
            for rival in self._rivals(atom, rows & acting, rows & ~atom.rows):
                for one, other in (atom, rival), (rival, atom):
                    if not rows & one.rows & ~other.rows:
                        guards.append(LearntRule.rejection(reason, *around, one.test, ~other.test))
        return guards

    def _rivals(self, atom: Atom, wanted: Rows, barred: Rows) -> Iterable[Atom]:
        """One for each field."""
        rivals: dict[Pointer, Atom] = {}
        for each in sorted((*self._atoms, *self._fitted(wanted, barred)), key=lambda each: each.cost):
            if each.rows & wanted == wanted and not each.rows & barred and not each.gap:
                rivals.setdefault(self._subject(each.test), each)
        rivals.pop(self._subject(atom.test), None)
        return rivals.values()

    def _subject(self, test: Test) -> Pointer:
        """What is in every object of its kind is present just where that object is."""
        pointer = test.pointer
        while not test.comparison and len(pointer) > len(self.scope.pointer) + 1:
            inner, outer = self.scope.root.at(pointer), self.scope.root.at(pointer[:-1])
            is_sent = inner and outer and (0 not in outer.lengths if pointer[-1] == "0" else inner.count == outer.count)
            if not is_sent or (inner and inner.types["null"]) or (is_index(pointer[-1]) and pointer[-1] != "0"):
                break
            pointer = pointer[:-1]
        return pointer

    def rejecting(self, rows: Rows, wider: Rows, reason: str, sources: Sequence[Pointer] = ()) -> list[LearntRule]:
        """Guards for rows that no rule explains. If nothing clearly marks them, all the `wider` rows are rejected."""
        atoms = [*self._atoms, *self._characters(sources)]
        for wanted in rows, wider | rows:
            atoms += self._fitted(wanted, self.scope.every & ~wanted)
            covering = [atom for atom in atoms if atom.rows & wanted == wanted]
            exact = {self._subject(each.test): each for each in covering if each.rows == wanted}
            best = min(covering, key=lambda atom: (atom.rows.bit_count(), atom.cost), default=None)
            chance = (best.rows.bit_count() / len(self.scope.rows)) ** wanted.bit_count() * len(atoms) if best else 1
            if marks := list(exact.values()) or ([best] if best and chance < _CHANCE else []):
                return [LearntRule.rejection(reason, *self.scope.when, atom.test) for atom in marks]
        for pointer in (each for each in sources if each in self.scope.columns):
            if not (wider | rows) & ~present(self.scope.columns[pointer]):
                return [LearntRule.rejection(reason, *self.scope.when, Test(pointer))]
        anchor = [Test(self.scope.pointer)] if self.scope.pointer else []
        return [LearntRule.rejection(reason, *self.scope.when, *anchor)]

    def codes_in(self, rows: Rows) -> Test | None:
        """An enumeration of the scope's own item that each of these rows has, with its values there."""
        for pointer, choices in self._choices.items():
            own = [(value, each) for value, each in choices if each & rows and isinstance(value, str | bool)]
            if self.scope.owns(pointer) and not rows & ~sum(each for _, each in own):
                return Test(pointer, "one_of", tuple(value for value, _ in own))
        return None

    def excluding(self, rows: Rows, passing: Rows, reason: str) -> list[LearntRule]:
        """Guards for these rows, which let the `passing` ones through if conditions can part the two."""
        guards = []
        while rows:
            atoms = self.search(rows, passing, ()) or []
            guards.append(LearntRule.rejection(reason, *(atom.test for atom in atoms)))
            guards += self.guards(atoms, rows & holding(atoms), rows | passing, [], ("whether it passes",))
            rows &= ~holding(atoms)
        return guards

    def _characters(self, pointers: Iterable[Pointer]) -> Iterator[Atom]:
        for pointer in (each for each in pointers if each in self.scope.columns):
            for pattern in _UNUSUAL_CHARACTERS:
                found = (isinstance(text, str) and re.search(pattern, text) for text in self.scope.columns[pointer])
                yield Atom(Test(pointer, "matches", pattern), rows_where(found), 0.3)


def holding(atoms: Iterable[Atom]) -> Rows:
    rows = -1
    for atom in atoms:
        rows &= atom.rows
    return rows


def _rows_with(column: Column, value: object) -> Rows:
    key = key_of(value)
    return rows_where(not is_container(each) and key_of(each) == key for each in column)


def _merit(atom: Atom, wanted: Rows, barred: Rows, target: Pointer) -> float:
    """FOIL's information gain. One that keeps all the wanted rows comes before one that needs a second rule."""
    before, kept = wanted.bit_count(), (wanted & atom.rows).bit_count()
    share = kept / (kept + (barred & atom.rows).bit_count())
    gain = kept * math.log2(share * (before + barred.bit_count()) / before)
    return gain * (2 if kept == before else 1) * (1 - 0.1 * atom.cost) + 0.01 * name_likeness(atom.test.pointer, target)
