"""The step for a whole message whose concept has rules: read, evaluate, write, then the final check."""

from collections import defaultdict
from collections.abc import Sequence

from semantic.model import Json
from semantic.model.pointers import KeyPath, keys_of

from ..binding import BoundPointer, BoundRule, ItemKey, RuleCursor, star_positions
from ..context import CompileContext, StepCompiler
from ..field_spec import FieldSpec
from ..state import CheckState, FixedChange, RuleInputs
from ..steps.defaults import Default
from .evaluate import Evaluator, Inputs
from .final_check import FinalCheck, Requirements
from .write import ContentWriter


class RulesStep:
    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec, rules: Sequence[BoundRule]
    ) -> None:
        cursors = (RuleCursor(rule, part, source.pointer) for rule in rules for part, source in enumerate(rule.sources))
        self.walk = compiler.step(sender, receiver, CompileContext(cursors=tuple(cursors), unfinished=True))
        self.writers = [bound for bound in rules if bound.targets]
        self.in_order = sorted(self.writers, key=_writing_order)
        self.requirements = Requirements(compiler, receiver)
        # The other rules are evaluated during the walk.
        late = (bound for bound in self.writers if bound.rule.combines or not bound.sources)
        self.evaluators = {bound: Evaluator(compiler, bound, sender) for bound in late}

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        content, wanted = self._translate(value, at, state)
        filled: dict[KeyPath, Default] = {}
        # Only now is it known which places no constant fills. The message is read again, with its defaults in it.
        while wanted:
            for path, default in wanted.items():
                value = _with_value(value, keys_of(path), default.value)
            filled |= wanted
            state.start_again(state.content | value)
            content, wanted = self._translate(value, at, state)
        content = FinalCheck(self.writers, state).finish(content, self.requirements, None)
        for path, default in filled.items():
            default.explain(path, state)
        return content

    def _translate(self, value: Json, at: KeyPath, state: CheckState) -> tuple[Json, dict[KeyPath, Default]]:
        """Also gives the fields that were left out, whose defaults differ and whose counterparts are still empty."""
        read = state.rule_inputs = RuleInputs([], [], [])
        writer = ContentWriter(self.walk.run(value, at, state), state)
        inputs: dict[BoundRule, Inputs] = defaultdict(dict)
        for cursor, path, found in read.values:
            inputs[cursor.bound][cursor.part, path] = cursor, found
        for bound in self.in_order:
            if bound in inputs:
                self._write(bound, inputs[bound], writer)
            elif not bound.sources and not any(_appends_to(bound.targets[0], fired) for fired in inputs):
                self._write_constant(bound, writer)
        for cursor, path in read.empty_lists:
            self._keep_empty_list(cursor.bound, cursor.indexes(path), writer)
        wanted = {path: each for each, path, holder in read.omitted if not _is_filled(each, path, holder, writer)}
        return writer.content, wanted

    def _write(self, bound: BoundRule, inputs: Inputs, writer: ContentWriter) -> None:
        if bound.rule.combines:
            for indexes, at, results in self.evaluators[bound].combine(inputs, writer.state):
                writer.put_results(bound, indexes, results, at)
        elif bound.rule.computes or bound.spreads:
            for (_, at), (cursor, value) in inputs.items():
                writer.put_results(bound, cursor.indexes(at), value if bound.rule.computes else [value], at)
        else:
            keys = bound.targets[0].keys
            for (_, at), (cursor, value) in inputs.items():
                writer.put(keys, cursor.indexes(at), value, at, {})

    def _write_constant(self, bound: BoundRule, writer: ContentWriter) -> None:
        target, state = bound.targets[0], writer.state
        for indexes in list(writer.spread(target.keys, ())):
            if bound.rule.applies(state.content, indexes):
                at, trial = target.path(indexes), CheckState(None)
                [value] = self.evaluators[bound].results([], at, trial)
                if writer.put_if_empty(target.keys, indexes, value):
                    state.events.append((FixedChange(bound.change), at, None, None))
                    for problem in trial.problems.values():
                        state.reject(at, problem.code, f"the constant of {bound} is refused: {problem.detail}")

    def _keep_empty_list(self, bound: BoundRule, indexes: Sequence[int], writer: ContentWriter) -> None:
        """To a JSON Schema an empty array is a value: no results, or no labels any more."""
        for target in () if bound.rule.when else bound.targets:
            stars = star_positions(target.keys)
            keys = target.keys[: stars[len(indexes)]] if len(stars) > len(indexes) else ()
            declared = self.requirements.below(keys).spec.type
            if declared.demands_array and not declared.min_items and isinstance(keys[-1], str):
                writer.keep_list(keys, indexes)


def _writing_order(bound: BoundRule) -> tuple[int, int]:
    """Sent values go first, outer ones before inner; then constants and `-` in file order; then rules that spread.

    A constant fills only what is still empty, and a rule that spreads needs the items to exist.
    """
    if bound.spreads:
        return 2, not bound.sources
    if not bound.sources or any(ItemKey.NEW_LAST in target.keys for target in bound.targets):
        return 1, 0
    return 0, min(len(target.keys) for target in bound.targets)


def _appends_to(pointer: BoundPointer, bound: BoundRule) -> bool:
    appending = (*pointer.keys, ItemKey.NEW_LAST)
    return not pointer.stars and any(each.keys[: len(appending)] == appending for each in bound.targets)


def _is_filled(default: Default, at: KeyPath, holder: Json, writer: ContentWriter) -> bool:
    if default.cursor is None:
        return default.theirs.name in holder
    return writer.is_filled(default.cursor.bound.targets[0].keys, default.cursor.indexes(at))


def _with_value(content: Json, keys: list[str | int], value: Json) -> Json:
    """A copy of the content that also has this value."""
    if not keys:
        return value
    copy: Json = dict(content) if isinstance(content, dict) else list(content)
    copy[keys[0]] = _with_value(content[keys[0]] if keys[1:] else None, keys[1:], value)
    return copy
