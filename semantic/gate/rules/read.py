"""Steps that take the values which rules read. `placing` puts them where they go."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from semantic.errors import Code
from semantic.model import ANY, Condition, Json, Kind, Rule, ValueType
from semantic.model.pointers import EACH, KeyPath, is_index
from semantic.model.wording import listing, show

from ..binding import RuleCursor
from ..constraints import identity_of
from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec
from ..state import FAILED, TAKEN, ChangeSource, CheckState, CheckStep, FixedChange

TEXT = ValueType(Kind.TEXT)
TEXTS = ValueType(Kind.LIST, item=TEXT, demands_array=True)

_NOTHING_TO_READ = FixedChange("left out: it holds nothing for the rules that read inside it")


def holds(conditions: Sequence[Condition], content: Json, indexes: Sequence[int]) -> bool:
    return all(
        any(
            not condition.compares or _equal(found, condition.value)
            for found in _values_at(content, condition.pointer, indexes)
        )
        for condition in conditions
    )


def _equal(found: Json, wanted: Json) -> bool:
    if isinstance(found, dict | list | tuple):
        return bool(found == wanted)
    return identity_of(found) == identity_of(wanted)


def _values_at(value: Json, pointer: Sequence[str], indexes: Sequence[int]) -> Iterable[Json]:
    """A `*` is the item that the rule is at, or any item where the rule has no such `*`."""
    if not pointer:
        return [value]
    key, rest = pointer[0], pointer[1:]
    if isinstance(value, dict) and key in value:
        return _values_at(value[key], rest, indexes)
    if key != EACH and not is_index(key):
        inside = value if isinstance(value, list | tuple) else ()
        return (found for item in inside if isinstance(item, dict) for found in _values_at(item, pointer, indexes))
    items = value if isinstance(value, list | tuple) else [value]
    if key != EACH or indexes:
        index = indexes[0] if key == EACH else int(key)
        items = items[index : index + 1]
    return (found for item in items for found in _values_at(item, rest, indexes[key == EACH :]))


class RuleReader(ChangeSource):
    """One rule at one of its sources."""

    def __init__(self, cursor: RuleCursor, step: CheckStep) -> None:
        self.bound, self.part, self.indexes, self.step = cursor.rule, cursor.part, cursor.indexes, step
        self.when = cursor.rule.rule.when

    def describe(self, at: KeyPath, sent: Json, delivered: Json) -> Iterable[tuple[KeyPath, str]]:
        return ((at, self.wording),)

    @cached_property
    def wording(self) -> str:
        bound = self.bound
        targets = " and ".join(map(str, bound.targets))
        verb = "joined into" if bound.rule.join is not None else "split into" if bound.rule.split else "moved to"
        return f"{verb} {targets} by {bound}" if targets else f"dropped by {bound}"


class ReadStep:
    """A value at which one or more rules' pointers end."""

    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> None:
        below = replace(context, cursors=tuple(cursor for cursor in context.cursors if cursor.rest))
        readers = [RuleReader(c, _step_for(compiler, sender, c, below.cursors)) for c in context.cursors if not c.rest]
        self.moves = [reader for reader in readers if reader.bound.targets]
        self.drops = [reader for reader in readers if not reader.bound.targets]
        self.unread = compiler.step(sender, receiver, below)

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        is_read = False
        for readers in (self.moves, self.drops):
            for reader in readers:
                if not reader.when or holds(reader.when, state.content, reader.indexes(at)):
                    state.events.append((reader, at, None, reader.step.run(value, at, state)))
                    is_read = True
            if is_read:
                return TAKEN
        return self.unread.run(value, at, state)


def _step_for(
    compiler: StepCompiler, sender: FieldSpec, cursor: RuleCursor, below: tuple[RuleCursor, ...]
) -> CheckStep:
    bound, rule = cursor.rule, cursor.rule.rule
    sender = sender.with_unit(rule.from_unit)
    if not bound.targets:
        return compiler.step(sender, None, CompileContext(cursors=below))
    if rule.split is not None:
        return SplitStep(compiler, sender, [target.spec for target in bound.targets], rule)
    target = bound.targets[0].spec
    if rule.join is None:
        # A step's own side may stand for several fields, so the rule says which this is.
        sender, target = compiler.lookup.with_temperature(replace(sender, iri=bound.sources[0].spec.iri), target)
        return compiler.step(sender, target, CompileContext(rule, cursors=below, unfinished=True))
    # Each part becomes text in the unit that the rule names; a table is for the joined text.
    text = FieldSpec(target.ontology, target.role, target.name, TEXTS if len(bound.sources) == 1 else TEXT)
    return compiler.step(
        sender, text.with_unit(rule.to_unit), CompileContext(replace(rule, values=None), cursors=below)
    )


class SplitStep:
    """Gives one value for each of the rule's targets."""

    def __init__(self, compiler: StepCompiler, sender: FieldSpec, targets: list[FieldSpec], rule: Rule) -> None:
        self.separator, self.sender = rule.split, sender
        whole = replace(sender, unit=None)
        self.as_text = compiler.step(whole, replace(whole, role="rule", type=TEXT), CompileContext(Rule()))
        self.makes_list = len(targets) == 1
        part = sender.typed(TEXTS if self.makes_list else TEXT)
        self.part_steps = [compiler.step(part, target, CompileContext(rule)) for target in targets]

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        text = self.as_text.run(value, at, state)
        if not isinstance(text, str):
            return FAILED
        parts: list[Json] = text.split(self.separator) if text else []
        if self.makes_list:
            parts = [parts]
        elif len(parts) != len(self.part_steps):
            wanted = f"{len(self.part_steps)} parts with {show(self.separator)} between them"
            return state.reject(at, Code.WRONG_TYPE, f"{self.sender} must have {wanted}, and has {len(parts)}")
        return [run_as_one(step, part, at, state) for step, part in zip(self.part_steps, parts, strict=True)]


def run_as_one(step: CheckStep, value: Json, at: KeyPath, state: CheckState) -> Json:
    """Runs a step on a value that a rule made, inside which the sent content has no places."""
    apart = CheckState(value)
    delivered = step.run(value, None, apart)
    for problem in apart.problems.values():
        return state.reject(at, problem.code, problem.detail)
    state.events += [(source, at, sent, out) for source, _, sent, out in apart.events if not source.only_renames]
    return delivered


class TableStep(ChangeSource):
    converts_value = True

    def __init__(self, compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec, rule: Rule) -> None:
        self.sender, self.rows = sender, rule.values or ()
        # YAML reads an unquoted 800 as a number, though the sender's code may be the text "800".
        by_text: dict[object, Json] = {show(key): out for key, out in self.rows if not isinstance(key, str)}
        by_number: dict[object, Json] = {int(str(key)): out for key, out in self.rows if _is_whole_number(key)}
        self.table = by_text | by_number | {identity_of(key): out for key, out in self.rows}
        self.check, self.deliver = compiler.step(sender), _result_step(compiler, sender, receiver, rule)

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if self.check.run(value, at, state) is FAILED:
            return FAILED
        key = None if isinstance(value, dict | list | tuple) else identity_of(value)
        if key not in self.table or (key is None and value is not None):
            known = listing(show(each) for each, _ in self.rows)
            detail = f"the rule's table for {self.sender} lacks {show(value)}; send one of {known}, or add a row"
            return state.reject(at, Code.UNALIGNED_VALUE, detail)
        delivered = run_as_one(self.deliver, self.table[key], at, state)
        state.events.append((self, at, value, self.table[key]))
        return delivered

    def describe(self, at: KeyPath, sent: Json, delivered: Json) -> Iterable[tuple[KeyPath, str]]:
        yield at, f"{show(sent)} → {show(delivered)}"


def _result_step(compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec, rule: Rule) -> CheckStep:
    """A table's results are in the receiver's terms, unless the rule's other keys go on to convert them."""
    further = (rule.from_unit, rule.scale, rule.offset, rule.round, rule.from_format, rule.to_format)
    if all(each is None for each in further):
        return compiler.for_receiver(receiver)
    like = sender if rule.from_unit else receiver
    result = replace(sender, type=ANY, unit=like.unit, hints=like.hints)
    return compiler.step(result, receiver, CompileContext(replace(rule, values=None)))


def _is_whole_number(key: Json) -> bool:
    return isinstance(key, str) and is_index(key) and str(int(key)) == key


class LeftoverStep:
    """An object or list with no way to the receiver, inside which rules read."""

    def __init__(self, inside: CheckStep, check: CheckStep) -> None:
        self.inside, self.check = inside, check

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        (self.check if value is None else self.inside).run(value, at, state)
        if value is None or value in ([], {}):
            state.events.append((_NOTHING_TO_READ, at, None, None))
        return TAKEN
