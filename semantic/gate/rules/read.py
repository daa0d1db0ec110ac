"""The steps that take the values which rules read, during the walk over the sent content."""

from collections.abc import Iterable
from dataclasses import replace

from semantic.model import Json
from semantic.model.pointers import KeyPath
from semantic.rules import PLAIN_MOVE

from ..binding import BoundRule, RuleCursor
from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec
from ..state import TAKEN, ChangeSource, CheckState, CheckStep, FixedChange
from .evaluate import EvaluateStep, Evaluator

_NOTHING_TO_READ = FixedChange("left out: it holds nothing for the rules that read inside it")


class RuleReader(ChangeSource):
    """One rule at one of its sources."""

    def __init__(self, cursor: RuleCursor, step: CheckStep) -> None:
        self.cursor, self.bound, self.rule, self.step = cursor, cursor.bound, cursor.bound.rule, step

    def describe(self, at: KeyPath, sent: Json, delivered: Json) -> Iterable[tuple[KeyPath, str]]:
        return ((at, self.bound.change),)


class ReadStep:
    """For a value at which the pointers of one or more rules end. A drop acts only if no other rule does."""

    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> None:
        below = tuple(cursor for cursor in context.cursors if cursor.rest)
        readers = [RuleReader(c, _input_step(compiler, sender, c.bound, below)) for c in context.cursors if not c.rest]
        self.moves = [reader for reader in readers if reader.bound.targets]
        self.drops = [reader for reader in readers if not reader.bound.targets]
        self.unread = compiler.step(sender, receiver, replace(context, cursors=below))

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        assert state.rule_inputs is not None
        is_read = False
        for readers in (self.moves, self.drops):
            for reader in readers:
                if not reader.rule.when or reader.rule.applies(state.content, reader.cursor.indexes(at)):
                    delivered = reader.step.run(value, at, state)
                    state.rule_inputs.values.append((reader.cursor, at, delivered))
                    state.events.append((reader, at, None, None))
                    is_read = True
            if is_read:
                return TAKEN
        return self.unread.run(value, at, state)


def _input_step(
    compiler: StepCompiler, sender: FieldSpec, bound: BoundRule, below: tuple[RuleCursor, ...]
) -> CheckStep:
    rule = bound.rule
    sender = sender.with_unit(rule.from_unit)
    if not bound.targets:
        return compiler.step(sender, None, CompileContext(cursors=below))
    target = bound.targets[0].spec
    if rule.input_type is None:
        # A step's own spec may stand for several fields, so the rule says which this is.
        sender, target = compiler.lookup.with_temperature(replace(sender, iri=bound.sources[0].spec.iri), target)
        return compiler.step(sender, target, CompileContext(rule, cursors=below, unfinished=True))
    if rule.combines:
        # Each input is converted to the unit that the rule names; a table is for the result.
        as_input = FieldSpec(target.ontology, target.role, target.name, rule.input_type).with_unit(rule.to_unit)
        return compiler.step(sender, as_input, CompileContext(rule.without_table(), cursors=below))
    bare = replace(sender, unit=None)
    cast = compiler.step(bare, replace(bare, role="rule", type=rule.input_type), CompileContext(PLAIN_MOVE))
    return EvaluateStep(cast, Evaluator(compiler, bound, sender))


class LeftoverStep:
    """For an object or list that is not delivered itself, but inside which rules read."""

    def __init__(self, inside: CheckStep, check: CheckStep) -> None:
        self.inside, self.check = inside, check

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        (self.check if value is None else self.inside).run(value, at, state)
        if value is None or value in ([], {}):
            state.events.append((_NOTHING_TO_READ, at, None, None))
        return TAKEN
