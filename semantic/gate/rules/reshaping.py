"""The step for a whole message whose concept has rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from semantic.errors import Code
from semantic.model import Json, Rule
from semantic.model.pointers import EACH
from semantic.model.wording import show

from ..defaults import Default, with_value
from ..endings import Note
from ..lists import ListStep
from ..sides import Side
from ..trail import FAILED, TAKEN, Place, Step, Trail, keys_of, place_of, pointer_to
from ..ways import Compiles, Cursor, Way
from .binding import BoundRule, Item, Resolved
from .inspection import Inspection, Shape, filled_in
from .placing import Assembly
from .reading import TEXT, Reader, holds, run_as_one

Readings = dict[tuple[int, Place], tuple[Reader, Json]]
"""What one rule read, by the number of its source and the value's place."""

Parts = dict[tuple[int, tuple[int, ...]], tuple[Place, Json]]
"""What a join read and where, by the number of its source and the indexes of its stars."""


class Reshaping:
    def __init__(self, compiler: Compiles, sender: Side, receiver: Side, rules: Sequence[BoundRule]) -> None:
        cursors = (Cursor(rule, part, source.pointer) for rule in rules for part, source in enumerate(rule.sources))
        self.walk = compiler.step(sender, receiver, Way(cursors=tuple(cursors), unfinished=True))
        self.writers = [rule for rule in rules if rule.targets]
        self.in_order = sorted(self.writers, key=_turn)
        self.shape = Shape(compiler, receiver)
        self.final_steps = {rule: step for rule in self.writers if (step := _final_step(compiler, sender, rule))}

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        assembly, wanted = self._assemble(value, at, trail)
        filled: dict[Place, Default] = {}
        # Only now is it known which places no constant fills. The message is read again, with its defaults in it.
        while wanted:
            for place, default in wanted.items():
                value = with_value(value, keys_of(place), default.value)
            filled |= wanted
            trail.start_again(trail.content | value)
            assembly, wanted = self._assemble(value, at, trail)
        Inspection(assembly, self.writers).run(self.shape)
        for place, default in filled.items():
            default.account_for(place, trail)
        return assembly.content

    def _assemble(self, value: Json, at: Place, trail: Trail) -> tuple[Assembly, dict[Place, Default]]:
        """With the fields that were left out, whose defaults differ and whose counterparts are still empty."""
        assembly = Assembly(self.walk.run(value, at, trail), trail)
        readings: dict[BoundRule, Readings] = defaultdict(dict)
        empty_lists, left_out = [], []
        for actor, place, sent, delivered in trail.events:
            if type(actor) is Reader:
                readings[actor.bound][actor.part, place] = actor, delivered
            elif not sent and type(actor) is ListStep:
                empty_lists += [(cursor, place) for cursor in actor.way.cursors if cursor.rest[0] == EACH]
            elif type(actor) is Default:
                left_out.append((actor, place, delivered))
        for rule in self.in_order:
            if rule in readings:
                self._place(rule, readings[rule], assembly)
            elif not rule.sources and not any(_appends_to(rule.targets[0], fired) for fired in readings):
                self._set_constant(rule, assembly)
        for cursor, place in empty_lists:
            self._keep_empty(cursor.rule, cursor.indexes(place), assembly)
        if not left_out:
            return assembly, {}
        return assembly, {place: each for each, place, out in left_out if not _is_settled(each, place, out, assembly)}

    def _keep_empty(self, rule: BoundRule, indexes: Sequence[int], assembly: Assembly) -> None:
        """To a JSON Schema an empty array is a value: no results, or no labels any more."""
        for target in () if rule.rule.when else rule.targets:
            stars = [end for end, key in enumerate(target.keys) if key is Item.EACH]
            keys = target.keys[: stars[len(indexes)]] if len(stars) > len(indexes) else ()
            declared = self.shape.below(keys).side.type
            if declared.demands_array and not declared.min_items and isinstance(keys[-1], str):
                assembly.keep_list(keys, indexes)

    def _place(self, rule: BoundRule, readings: Readings, assembly: Assembly) -> None:
        firings: Iterable[tuple[Sequence[int], Place, Json]]
        if rule.rule.join is None:
            firings = ((reader.indexes(at), at, value) for (_, at), (reader, value) in readings.items())
        else:
            firings = self._joined(rule, readings, assembly.trail)
        simple, keys = rule.rule.split is None and not rule.spreads, rule.targets[0].keys
        for indexes, at, value in firings:
            if simple:
                assembly.put(keys, indexes, value, at, {})
            else:
                _put_each(rule, indexes, value, at, assembly)

    def _joined(self, rule: BoundRule, readings: Readings, trail: Trail) -> Iterator[tuple[Sequence[int], Place, Json]]:
        parts = {(part, tuple(reader.indexes(at))): (at, value) for (part, at), (reader, value) in readings.items()}
        if rule.gathers:
            parts = _gathered(rule, parts)
        every = dict.fromkeys(indexes for _, indexes in parts)
        outer = {indexes[:length] for indexes in every for length in range(len(indexes))}
        for indexes in (each for each in every if each not in outer):
            found = [parts.get((part, indexes[: source.stars])) for part, source in enumerate(rule.sources)]
            at = next(each[0] for each in found if each)
            for source, each in zip(rule.sources, found, strict=True):
                if each is None:
                    _refuse_absent_part(rule, source, indexes, at, trail)
            texts: list[Json] = [each[1] if each else FAILED for each in found]
            texts = texts[0] if isinstance(texts[0], list) else texts
            # Items that other rules took are left out, as from a list that is moved.
            texts = [text for text in texts if text is not TAKEN]
            if all(isinstance(text, str) for text in texts):
                yield indexes, at, run_as_one(self.final_steps[rule], (rule.rule.join or "").join(texts), at, trail)
            elif len(indexes) >= rule.targets[0].stars or rule.spreads:
                yield indexes, at, FAILED

    def _set_constant(self, rule: BoundRule, assembly: Assembly) -> None:
        target, trail = rule.targets[0], assembly.trail
        for indexes in list(assembly.spread(target.keys, ())):
            if holds(rule.rule.when, trail.content, indexes):
                at, apart = place_of(filled_in(target, indexes)), Trail(None)
                value = run_as_one(self.final_steps[rule], rule.rule.value, at, apart)
                if assembly.put_default(target.keys, indexes, value):
                    trail.events.append((Note(f"set to {show(rule.rule.value)} by {rule}"), at, None, None))
                    for problem in apart.problems.values():
                        trail.refuse(at, problem.code, f"the constant of {rule} is refused: {problem.detail}")


def _is_settled(default: Default, at: Place, holder: Json, assembly: Assembly) -> bool:
    if default.cursor is None:
        return default.theirs.name in holder
    return assembly.is_filled(default.cursor.rule.targets[0].keys, default.cursor.indexes(at))


def _turn(rule: BoundRule) -> tuple[int, int]:
    """Values before the constants that yield to them, holders before what goes into them, and `-` in file order."""
    if rule.spreads:
        return 2, not rule.sources
    if not rule.sources or any(Item.NEW_LAST in target.keys for target in rule.targets):
        return 1, 0
    return 0, min(len(target.keys) for target in rule.targets)


def _gathered(rule: BoundRule, parts: Parts) -> Parts:
    """One list of texts for each place that the rule fills."""
    gathered: Parts = {}
    for (part, indexes), (_, texts) in parts.items():
        outer = indexes[: rule.targets[0].stars]
        _, so_far = gathered.setdefault((part, outer), (place_of(filled_in(rule.sources[0], outer)), []))
        so_far += texts if isinstance(texts, list) else [texts]
    return gathered


def _appends_to(place: Resolved, rule: BoundRule) -> bool:
    return not place.stars and any(
        each.keys[: len(place.keys) + 1] == (*place.keys, Item.NEW_LAST) for each in rule.targets
    )


def _final_step(compiler: Compiles, sender: Side, rule: BoundRule) -> Step | None:
    """For a value that the rule makes itself: a constant, or joined text."""
    target = rule.targets[0].side
    if not rule.sources:
        return compiler.for_receiver(target)
    if rule.rule.join is None:
        return None
    joined = Side(sender.ontology, sender.role, " and ".join(source.side.name for source in rule.sources), TEXT)
    in_its_unit = replace(target, unit=None) if rule.rule.to_unit else target
    return compiler.step(joined, in_its_unit, Way(Rule(values=rule.rule.values)))


def _put_each(rule: BoundRule, indexes: Sequence[int], value: Json, at: Place, assembly: Assembly) -> None:
    is_split = rule.rule.split is not None and value is not FAILED
    new_items: dict[int, int] = {}
    for target, part in zip(rule.targets, value if is_split else [value] * len(rule.targets), strict=True):
        every = list(assembly.spread(target.keys, indexes))
        for completed in every:
            assembly.put(target.keys, completed, _copy(part), at, new_items)
        if not every:
            assembly.trail.refuse(at, Code.UNALIGNED_FIELD, f"{rule} puts it into each of {target}, and there is none")


def _copy(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _copy(member) for key, member in value.items()}
    return [_copy(item) for item in value] if isinstance(value, list) else value


def _refuse_absent_part(rule: BoundRule, source: Resolved, indexes: Sequence[int], at: Place, trail: Trail) -> None:
    detail = f"{rule} joins it with {pointer_to(at)}; add it as {source.side.expects}, or leave both out"
    trail.refuse(place_of(filled_in(source, indexes)), Code.MISSING_FIELD, detail)
