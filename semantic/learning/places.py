"""Chooses the fewest rules that give one of the receiver's places its values, and rejects where others fit too."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from semantic.model.pointers import Pointer, format_pointer, is_index

from .candidates import Proposer
from .conditions import Atom, Conditions, holding
from .program import Candidate, LearntRule, Program
from .scopes import Column, Rows, Test, numbers_of, present, rows_where
from .values import distinct, is_code, is_container, is_enumeration, is_telling, name_likeness, same, scalars_in

_MOST_RULES = 8
_COST_OF_A_TEST = 0.45
_ALIKE_NAMES = 0.6
_BITS_ON_TRUST = 16
"""Two or three conditions are taken on few examples, since guards reject where their rivals differ."""


@dataclass(frozen=True, slots=True)
class _Choice:
    candidate: Candidate
    atoms: list[Atom]
    rows: Rows
    domain: Rows
    """Where it would act without its conditions."""
    score: float

    @property
    def is_plain_move(self) -> bool:
        sources = self.candidate.sources
        return bool(sources) and all(atom.test == Test(sources[0]) for atom in self.atoms)


class Place:
    """One pointer into the receiver's content, with the value that it has in each row of a scope."""

    def __init__(self, conditions: Conditions, target: Pointer, wanted: Column) -> None:
        self._conditions, self._scope, self._target, self._wanted = conditions, conditions.scope, target, wanted
        self._proposer = Proposer(self._scope, wanted)
        self.containers = rows_where(map(is_container, wanted))

    def whole(self) -> Program | None:
        """The one rule that gives all of its objects and lists, if there is one."""
        rows = self.containers
        best = self._best(self._proposer.wholes(rows), rows, 0)
        if best is None or best.rows != rows:
            return None
        candidate = best.candidate
        is_free = "split" not in candidate.keys
        takes_whole = is_free and "decode" not in candidate.keys
        whole = (candidate.sources[0] if takes_whole else None), (self._target if is_free else None)
        return Program([self._rule(best)], self._guards(best), whole=[whole])

    def constant(self) -> Program | None:
        """For an object or list that every row has, and that has nothing of the sender's in it."""
        value, sent = self._wanted[0], {each for row in self._scope.rows[:1] for each in _texts(row.values())}
        is_same = self._wanted[1:] and all(same(each, value) for each in self._wanted)
        if not is_same or not sent.isdisjoint(_texts(scalars_in(value))):
            return None
        return Program([LearntRule((), self._target, {"value": value}, (), self._scope.every)])

    def scalars(self) -> Program:
        """Moves come first, since a constant fills only what they leave empty."""
        left = every = present(self._wanted) & ~self.containers
        chosen: list[_Choice] = []
        while left and len(chosen) < _MOST_RULES:
            # A constant needs no condition where it is the default for a value that was not sent.
            is_default = all(each.is_plain_move for each in chosen)
            moved = sum(each.rows for each in chosen) * is_default
            best = self._best_move(left, every)
            if best is None or (best.atoms and is_enumeration(self._wanted)):
                choices = best, self._best_stand_in(left, every, moved | self.containers)
                best = max(filter(None, choices), key=lambda each: each.score, default=None)
            if best is None:
                break
            chosen.append(best)
            left &= ~best.rows
        if self._only_remembers(chosen):
            chosen, left = (
                [each for each in chosen if each.is_plain_move and "values" not in each.candidate.keys],
                every,
            )
            left &= ~sum(each.rows for each in chosen)
        program = Program([*map(self._rule, chosen)], [guard for each in chosen for guard in self._guards(each)])
        if left:
            reason = f"no rule was found that gives {format_pointer(self._target)}"
            copies = list(next(self._proposer.moves(every)))
            sources = [pointer for each in (*(own.candidate for own in chosen), *copies) for pointer in each.sources]
            program.guards += self._conditions.rejecting(left, every, reason, sources)
            # Where a copy fits all but a few examples, those are the ones to look at.
            misses = (every & ~rows_where(map(same, each.outputs, self._wanted)) for each in copies)
            odd = min([*filter(None, misses), left], key=int.bit_count)
            program.unexplained += [(self._target, self._scope.rows[row][()]) for row in numbers_of(odd)]
        return program

    def _only_remembers(self, chosen: list[_Choice]) -> bool:
        """Whether the conditions and tables take more to write down than the examples that they sort."""
        cost = evidence = 0.0
        settled = 0
        for each in chosen:
            count, table = each.rows.bit_count(), each.candidate.keys.get("values", {})
            ways = math.comb((each.domain & ~settled | each.rows).bit_count(), count)
            # The last rule takes what is left, and its conditions only say so.
            cost += self._conditions.bits(each.atoms) * (ways > 1)
            evidence += math.log2(ways)
            if table and (each.atoms or each.rows != each.domain or chosen[1:]):
                cost += 2 * len(table)
                evidence += (count - len(table)) * math.log2(len(distinct(table.values())))
            settled |= each.rows
        return cost > evidence + _BITS_ON_TRUST

    def _best_move(self, left: Rows, every: Rows) -> _Choice | None:
        best = None
        for candidates in self._proposer.moves(left):
            choices = (self._choice(each, left, 0) for each in _unique(candidates))
            telling = [each for each in choices if each and self._is_no_accident(each, every)]
            best = max([*telling, *filter(None, [best])], key=lambda each: each.score, default=None)
            if best and best.rows == left and not best.atoms:
                break
        return best

    def _is_no_accident(self, choice: _Choice, every: Rows) -> bool:
        values = distinct(self._wanted[row] for row in numbers_of(choice.rows))
        is_text = isinstance(values[0], str) and len(values[0]) > 1
        is_whole = choice.rows == every and not choice.atoms
        if "lookup" in choice.candidate.keys:
            return not choice.atoms
        if choice.atoms and choice.rows.bit_count() < 3 and not all(map(self._scope.owns, choice.candidate.sources)):
            return False
        if values[1:]:
            # Flags and small numbers agree by chance in some rows.
            is_plain = not choice.atoms and (choice.rows == every or choice.rows.bit_count() > 2)
            return is_plain or any(map(is_telling, values)) or choice.rows.bit_count() > 3 * (1 + len(choice.atoms))
        if len(distinct(self._wanted[row] for row in numbers_of(every))) == 1 and not is_whole:
            return choice.rows == every and not is_code(values[0])
        if choice.candidate.keys and choice.rows.bit_count() > 1:
            return is_whole and "cast" in choice.candidate.keys and self._likeness(choice.candidate) > _ALIKE_NAMES
        is_named = self._likeness(choice.candidate) > _ALIKE_NAMES
        return is_telling(values[0]) or (not choice.atoms and (is_text or is_named or every != self._scope.every))

    def _best_stand_in(self, left: Rows, every: Rows, filled: Rows) -> _Choice | None:
        """A table or a constant."""
        is_coded = is_enumeration(self._wanted[row] for row in numbers_of(left))
        best = self._best([*self._proposer.tables(left), *self._proposer.constants(left)], left, filled)
        is_guess = best and not best.candidate.sources and best.atoms and not is_coded and best.rows != left
        return None if is_guess else best

    def _best(self, candidates: Iterable[Candidate], left: Rows, filled: Rows) -> _Choice | None:
        choices = filter(None, (self._choice(each, left, filled) for each in candidates))
        return max(choices, key=lambda each: each.score, default=None)

    def _choice(self, candidate: Candidate, left: Rows, filled: Rows) -> _Choice | None:
        right = left & rows_where(map(same, candidate.outputs, self._wanted))
        domain = present(candidate.outputs) & ~(0 if candidate.sources else filled)
        atoms = self._conditions.search(right, domain & ~right, self._target) if right else None
        if atoms is None or (atoms and candidate.when):
            return None
        rows = right & holding(atoms)
        shapes = (
            self._scope.root.at(each[:at]) for each in candidate.sources for at, key in enumerate(each) if is_index(key)
        )
        cost = candidate.cost + 0.1 * len(candidate.when) + 0.2 * any(each and each.longest > 1 for each in shapes)
        cost += sum(_COST_OF_A_TEST + atom.cost for atom in atoms) + 0.1 * (
            not all(map(self._scope.owns, candidate.sources))
        )
        return _Choice(candidate, atoms, rows, domain, rows.bit_count() - cost + 0.09 * self._likeness(candidate))

    def _likeness(self, candidate: Candidate) -> float:
        return max((name_likeness(source, self._target) for source in candidate.sources), default=0)

    def _rule(self, choice: _Choice) -> LearntRule:
        candidate = choice.candidate
        when = (*(self._scope.when if candidate.sources else ()), *candidate.when, *(a.test for a in choice.atoms))
        keys = candidate.keys | ({"to": {"part": format_pointer(self._target)}} if "parse" in candidate.keys else {})
        reads_text = candidate.reads_text or self._target[-1] == "0"
        return LearntRule(candidate.sources, self._target, keys, when, choice.rows, reads_text)

    def _guards(self, choice: _Choice) -> list[LearntRule]:
        candidate = choice.candidate
        given = [*candidate.when, *(Test(source) for source in candidate.sources[:1] if source in self._scope.columns)]
        tests = [*(atom.test for atom in choice.atoms), *given[-1:] * ("values" in candidate.keys)]
        if all(self._comes_with(test.pointer) and test.comparison != "above" for test in tests):
            return list(self._twins(choice))
        guards = self._conditions.guards(choice.atoms, choice.rows, choice.domain, given, self._target)
        return [*guards, *self._twins(choice), *self._other_tables(choice, given)]

    def _comes_with(self, pointer: Pointer) -> bool:
        """Whether an optional field is sent just where the place is filled, so that no other explains it as simply."""
        rows = present(self._wanted)
        columns = (self._scope.columns.get(pointer[:end]) for end in (len(pointer), len(pointer) - 1))
        is_optional = rows.bit_count() > 1 and rows != self._scope.every
        return (
            is_optional and bool(distinct(self._wanted)[1:]) and any(each and present(each) == rows for each in columns)
        )

    def _twins(self, choice: _Choice) -> Iterator[LearntRule]:
        """For another field that had the same value as the source in every example."""
        columns, reason = self._scope.columns, f"the examples leave open which of two fields gives {self}"
        for source in (each for each in choice.candidate.sources if each in columns):
            for pointer, column in columns.items():
                if pointer != source and all(map(same, column, columns[source])) and distinct(column)[1:]:
                    differ = [format_pointer(source), format_pointer(pointer)]
                    yield LearntRule.rejection(reason, *self._scope.when, differ=differ)

    def _other_tables(self, choice: _Choice, given: list[Test]) -> Iterator[LearntRule]:
        """For a condition on another field that picks the same rows as one value of a table."""
        candidate = choice.candidate
        if "values" in candidate.keys and (column := self._scope.columns.get(candidate.sources[0])):
            for key in candidate.keys["values"]:
                atom = Atom(Test(candidate.sources[0], "one_of", (key,)), rows_where(same(v, key) for v in column))
                around = [*given, *(each.test for each in choice.atoms)]
                yield from self._conditions.guards([atom], atom.rows, choice.rows, around, self._target)

    def __str__(self) -> str:
        return format_pointer(self._target)


def _unique(candidates: Iterable[Candidate]) -> Iterable[Candidate]:
    first: dict[str, Candidate] = {}
    for each in candidates:
        first.setdefault(repr((each.sources, each.keys, each.when)), each)
    return first.values()


def _texts(values: Iterable[object]) -> set[str]:
    return {value for value in values if isinstance(value, str) and is_telling(value)}
