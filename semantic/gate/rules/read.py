"""The steps that take the values which rules read, during the walk over the sent content."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from semantic.errors import Code
from semantic.model import ANY, Json
from semantic.model.pointers import KeyPath
from semantic.rules import EXACT_MOVE, PLAIN_MOVE

from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec, Unmapped
from ..rule_binding import BoundRule, RuleCursor
from ..state import FAILED, TAKEN, ChangeSource, CheckState, CheckStep, RejectStep
from .conditions import applies
from .empty_values import EmptyValues
from .evaluate import EvaluateStep, Evaluator
from .lookups import LookupStep


class RuleReader(ChangeSource):
    """One rule at one of its sources."""

    def __init__(self, cursor: RuleCursor, step: CheckStep) -> None:
        self.cursor, self.bound, self.rule, self.step = cursor, cursor.bound, cursor.bound.rule, step
        self.vetoes: list[RuleCursor] = []
        """The drops of its own entry that come before it."""

    def describe(self, at: KeyPath, sent: Json, delivered: Json) -> Iterable[tuple[KeyPath, str]]:
        return ((at, self.bound.change),)


class ReadStep:
    """For a value at which the pointers of one or more rules end.

    A drop acts only if no other rule of its entry does, unless it `comes_before` them.
    A nested entry acts only if no outer one does.
    """

    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> None:
        below = replace(context, cursors=tuple(cursor for cursor in context.cursors if cursor.rest))
        here = [cursor for cursor in context.cursors if not cursor.rest]
        acting = [cursor for cursor in here if not cursor.bound.withholds]
        tiers: dict[tuple[int, bool], list[RuleReader]] = defaultdict(list)
        for cursor in acting:
            reader = RuleReader(cursor, _input_step(compiler, sender, cursor, below.cursors))
            tiers[-cursor.depth, not cursor.bound.targets].append(reader)
        self.tiers = [tiers[rank] for rank in sorted(tiers)]
        readers = [reader for tier in self.tiers for reader in tier]
        self.vetoing = [reader for reader in readers if reader.rule.when and not reader.bound.targets]
        for reader in readers:
            own = (each for each in self.vetoing if each.cursor.depth == reader.cursor.depth)
            reader.vetoes = [each.cursor for each in own if each.rule.comes_before(reader.rule)]
        guards = [cursor for cursor in here if cursor.bound.withholds and isinstance(receiver, FieldSpec)]
        self.guards = [RuleReader(each, compiler.step(sender, _withheld(sender, each.bound), below)) for each in guards]
        converting = [cursor.bound for cursor in acting if cursor.bound.changes_value]
        if converting and receiver is not None:
            detail = f"{converting[0]} converts {sender}, and no such rule's condition holds; add a rule for this case"
            receiver = Unmapped(Code.UNALIGNED_FIELD, detail)
        self.unread = compiler.step(sender, receiver, below)

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        assert state.rule_inputs is not None
        is_read = False
        for readers in self.tiers:
            for reader in readers:
                if reader.vetoes and any(applies(cursor, at, state) for cursor in reader.vetoes):
                    continue
                if not reader.rule.when or applies(reader.cursor, at, state):
                    delivered = reader.step.run(value, at, state)
                    # A lone value is gone where another rule took it as its list's item.
                    if delivered is not TAKEN:
                        state.rule_inputs.values.append((reader.cursor, at, delivered))
                    state.events.append((reader, at, None, None))
                    is_read = True
            if is_read:
                return TAKEN
        for guard in self.guards:
            if not guard.rule.when or applies(guard.cursor, at, state):
                return guard.step.run(value, at, state)
        return self.unread.run(value, at, state)


def _withheld(sender: FieldSpec, bound: BoundRule) -> Unmapped:
    does = "converts" if bound.written.targets else "drops"
    detail = f"{bound} {does} {sender}, and its entry can't apply here; add a rule that moves or drops the field"
    return Unmapped(Code.UNALIGNED_FIELD, detail)


def _input_step(
    compiler: StepCompiler, sender: FieldSpec, cursor: RuleCursor, below: tuple[RuleCursor, ...]
) -> CheckStep:
    bound, rule = cursor.bound, cursor.bound.rule
    if sender.type.places and isinstance(key := bound.sources[cursor.part].keys[-1], str | int):
        sender = sender.at(key)
    if bound.targets and (refusal := _refusal(compiler, sender, cursor)):
        return RejectStep(refusal.code, refusal.detail)
    if rule.consulted:
        return LookupStep(compiler, sender, cursor)
    sender = sender.with_unit(rule.from_unit)
    if not bound.targets:
        return compiler.step(sender, None, CompileContext(cursors=below, tested=bound.tested))
    target = bound.targets[0].spec
    if rule.input_type is None:
        # A step's own spec may stand for several fields, so the rule says which this is.
        sender, target = compiler.lookup.with_temperature(replace(sender, iri=bound.sources[0].spec.iri), target)
        return compiler.step(sender, target, CompileContext(rule, cursors=below, unfinished=True))
    if rule.combines and not rule.converts_inputs:
        # In the unit that the rule was checked for, whatever a subclass or the message says.
        written = bound.written.sources[cursor.part].spec
        as_input = replace(sender, role="rule", type=rule.input_type, unit=written.unit, quantity_kinds=())
        as_input = replace(as_input, hints=bound.hints or replace(as_input.hints, sentinels=None), inferred_from="")
        return compiler.step(sender, as_input, CompileContext(EXACT_MOVE, cursors=below))
    if rule.combines:
        # Each input is converted to the unit that the rule names; a table is for the result.
        as_input = FieldSpec(target.ontology, target.role, target.name, rule.input_type).with_unit(rule.to_unit)
        return compiler.step(sender, as_input, CompileContext(rule.without_table(), cursors=below))
    bare = replace(sender, unit=None)
    as_input = replace(bare, role="rule", type=rule.input_type)
    cast = compiler.step(bare, as_input, CompileContext(PLAIN_MOVE, cursors=below if rule.input_type == ANY else ()))
    return EvaluateStep(cast, Evaluator(compiler, bound, sender))


def _refusal(compiler: StepCompiler, sender: FieldSpec, cursor: RuleCursor) -> Unmapped | None:
    bound, written = cursor.bound, cursor.bound.written
    return (
        bound.unit_conflict(sender, written.sources[cursor.part])
        or bound.unit_conflict(bound.targets[0].declared, written.targets[0])
        or compiler.rulebook.differences.against_move(bound)
    )


class LeftoverStep:
    """For an object or list that is not delivered itself, but inside which rules read."""

    def __init__(self, inside: CheckStep, check: CheckStep, empties: EmptyValues) -> None:
        self.inside, self.check, self.empties = inside, check, empties

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if not (value is None or value in ([], (), {})):
            self.inside.run(value, at, state)
        elif (self.inside if value == {} else self.check).run(value, at, state) is not FAILED:
            self.empties.read([] if value == () else value, at, state)
        return TAKEN
