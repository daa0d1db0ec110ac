"""The step for a whole message whose concept has rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from semantic.errors import Code
from semantic.model import Json, Rule
from semantic.model.pointers import EACH, KeyPath, keys_of, path_of, pointer_to
from semantic.model.wording import show

from ..binding import BoundPointer, BoundRule, ItemKey, RuleCursor
from ..context import CompileContext, StepCompiler
from ..field_spec import FieldSpec
from ..state import FAILED, TAKEN, CheckState, CheckStep, FixedChange
from ..steps.defaults import Default, with_value
from ..steps.list_steps import ListStep
from .final_check import FinalCheck, Requirements, filled_in
from .read import TEXT, RuleReader, holds, run_as_one
from .write import ContentWriter

Readings = dict[tuple[int, KeyPath], tuple[RuleReader, Json]]
"""What one rule read, by the number of its source and the value's place."""

Parts = dict[tuple[int, tuple[int, ...]], tuple[KeyPath, Json]]
"""What a join read and where, by the number of its source and the indexes of its stars."""


class RulesStep:
    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec, rules: Sequence[BoundRule]
    ) -> None:
        cursors = (RuleCursor(rule, part, source.pointer) for rule in rules for part, source in enumerate(rule.sources))
        self.walk = compiler.step(sender, receiver, CompileContext(cursors=tuple(cursors), unfinished=True))
        self.writers = [rule for rule in rules if rule.targets]
        self.in_order = sorted(self.writers, key=_turn)
        self.shape = Requirements(compiler, receiver)
        self.final_steps = {rule: step for rule in self.writers if (step := _final_step(compiler, sender, rule))}

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        writer, wanted = self._assemble(value, at, state)
        filled: dict[KeyPath, Default] = {}
        # Only now is it known which places no constant fills. The message is read again, with its defaults in it.
        while wanted:
            for place, default in wanted.items():
                value = with_value(value, keys_of(place), default.value)
            filled |= wanted
            state.start_again(state.content | value)
            writer, wanted = self._assemble(value, at, state)
        FinalCheck(writer, self.writers).run(self.shape)
        for place, default in filled.items():
            default.account_for(place, state)
        return writer.content

    def _assemble(self, value: Json, at: KeyPath, state: CheckState) -> tuple[ContentWriter, dict[KeyPath, Default]]:
        """With the fields that were left out, whose defaults differ and whose counterparts are still empty."""
        writer = ContentWriter(self.walk.run(value, at, state), state)
        readings: dict[BoundRule, Readings] = defaultdict(dict)
        empty_lists, left_out = [], []
        for source, place, sent, delivered in state.events:
            if type(source) is RuleReader:
                readings[source.bound][source.part, place] = source, delivered
            elif not sent and type(source) is ListStep:
                empty_lists += [(cursor, place) for cursor in source.context.cursors if cursor.rest[0] == EACH]
            elif type(source) is Default:
                left_out.append((source, place, delivered))
        for rule in self.in_order:
            if rule in readings:
                self._place(rule, readings[rule], writer)
            elif not rule.sources and not any(_appends_to(rule.targets[0], fired) for fired in readings):
                self._set_constant(rule, writer)
        for cursor, place in empty_lists:
            self._keep_empty(cursor.rule, cursor.indexes(place), writer)
        if not left_out:
            return writer, {}
        return writer, {place: each for each, place, out in left_out if not _is_settled(each, place, out, writer)}

    def _keep_empty(self, rule: BoundRule, indexes: Sequence[int], writer: ContentWriter) -> None:
        """To a JSON Schema an empty array is a value: no results, or no labels any more."""
        for target in () if rule.rule.when else rule.targets:
            stars = [end for end, key in enumerate(target.keys) if key is ItemKey.EACH]
            keys = target.keys[: stars[len(indexes)]] if len(stars) > len(indexes) else ()
            declared = self.shape.below(keys).spec.type
            if declared.demands_array and not declared.min_items and isinstance(keys[-1], str):
                writer.keep_list(keys, indexes)

    def _place(self, rule: BoundRule, readings: Readings, writer: ContentWriter) -> None:
        firings: Iterable[tuple[Sequence[int], KeyPath, Json]]
        if rule.rule.join is None:
            firings = ((reader.indexes(at), at, value) for (_, at), (reader, value) in readings.items())
        else:
            firings = self._joined(rule, readings, writer.state)
        simple, keys = rule.rule.split is None and not rule.spreads, rule.targets[0].keys
        for indexes, at, value in firings:
            if simple:
                writer.put(keys, indexes, value, at, {})
            else:
                _put_each(rule, indexes, value, at, writer)

    def _joined(
        self, rule: BoundRule, readings: Readings, state: CheckState
    ) -> Iterator[tuple[Sequence[int], KeyPath, Json]]:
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
                    _reject_absent_part(rule, source, indexes, at, state)
            texts: list[Json] = [each[1] if each else FAILED for each in found]
            texts = texts[0] if isinstance(texts[0], list) else texts
            # Items that other rules took are left out, as from a list that is moved.
            texts = [text for text in texts if text is not TAKEN]
            if all(isinstance(text, str) for text in texts):
                yield indexes, at, run_as_one(self.final_steps[rule], (rule.rule.join or "").join(texts), at, state)
            elif len(indexes) >= rule.targets[0].stars or rule.spreads:
                yield indexes, at, FAILED

    def _set_constant(self, rule: BoundRule, writer: ContentWriter) -> None:
        target, state = rule.targets[0], writer.state
        for indexes in list(writer.spread(target.keys, ())):
            if holds(rule.rule.when, state.content, indexes):
                at, apart = path_of(filled_in(target, indexes)), CheckState(None)
                value = run_as_one(self.final_steps[rule], rule.rule.value, at, apart)
                if writer.put_default(target.keys, indexes, value):
                    state.events.append((FixedChange(f"set to {show(rule.rule.value)} by {rule}"), at, None, None))
                    for problem in apart.problems.values():
                        state.reject(at, problem.code, f"the constant of {rule} is refused: {problem.detail}")


def _is_settled(default: Default, at: KeyPath, holder: Json, writer: ContentWriter) -> bool:
    if default.cursor is None:
        return default.theirs.name in holder
    return writer.is_filled(default.cursor.rule.targets[0].keys, default.cursor.indexes(at))


def _turn(rule: BoundRule) -> tuple[int, int]:
    """Values before the constants that yield to them, holders before what goes into them, and `-` in file order."""
    if rule.spreads:
        return 2, not rule.sources
    if not rule.sources or any(ItemKey.NEW_LAST in target.keys for target in rule.targets):
        return 1, 0
    return 0, min(len(target.keys) for target in rule.targets)


def _gathered(rule: BoundRule, parts: Parts) -> Parts:
    """One list of texts for each place that the rule fills."""
    gathered: Parts = {}
    for (part, indexes), (_, texts) in parts.items():
        outer = indexes[: rule.targets[0].stars]
        _, so_far = gathered.setdefault((part, outer), (path_of(filled_in(rule.sources[0], outer)), []))
        so_far += texts if isinstance(texts, list) else [texts]
    return gathered


def _appends_to(place: BoundPointer, rule: BoundRule) -> bool:
    return not place.stars and any(
        each.keys[: len(place.keys) + 1] == (*place.keys, ItemKey.NEW_LAST) for each in rule.targets
    )


def _final_step(compiler: StepCompiler, sender: FieldSpec, rule: BoundRule) -> CheckStep | None:
    """For a value that the rule makes itself: a constant, or joined text."""
    target = rule.targets[0].spec
    if not rule.sources:
        return compiler.for_receiver(target)
    if rule.rule.join is None:
        return None
    joined = FieldSpec(sender.ontology, sender.role, " and ".join(source.spec.name for source in rule.sources), TEXT)
    in_its_unit = replace(target, unit=None) if rule.rule.to_unit else target
    return compiler.step(joined, in_its_unit, CompileContext(Rule(values=rule.rule.values)))


def _put_each(rule: BoundRule, indexes: Sequence[int], value: Json, at: KeyPath, writer: ContentWriter) -> None:
    is_split = rule.rule.split is not None and value is not FAILED
    new_items: dict[int, int] = {}
    for target, part in zip(rule.targets, value if is_split else [value] * len(rule.targets), strict=True):
        every = list(writer.spread(target.keys, indexes))
        for completed in every:
            writer.put(target.keys, completed, _copy(part), at, new_items)
        if not every:
            writer.state.reject(at, Code.UNALIGNED_FIELD, f"{rule} puts it into each of {target}, and there is none")


def _copy(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _copy(member) for key, member in value.items()}
    return [_copy(item) for item in value] if isinstance(value, list) else value


def _reject_absent_part(
    rule: BoundRule, source: BoundPointer, indexes: Sequence[int], at: KeyPath, state: CheckState
) -> None:
    detail = f"{rule} joins it with {pointer_to(at)}; add it as {source.spec.expects}, or leave both out"
    state.reject(path_of(filled_in(source, indexes)), Code.MISSING_FIELD, detail)
