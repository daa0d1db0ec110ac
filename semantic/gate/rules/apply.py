"""The step for an object whose concept has rules: read, evaluate, write, then the final check."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from semantic import limits
from semantic.model import Json
from semantic.model.pointers import KeyPath, keys_of

from ..context import CompileContext, StepCompiler
from ..field_spec import FieldSpec
from ..rule_binding import BoundPointer, BoundRule, ItemKey, RuleCursor
from ..state import CheckState, FixedChange, LimitError, PartialObject, RuleInputs, Scope
from ..steps.defaults import Default
from .conditions import Conditions
from .evaluate import Evaluator, Inputs
from .final_check import FinalCheck, Requirements
from .write import ContentWriter, copy_of, is_filled


class RulesStep:
    """A nested entry writes first. Where outer rules may add to its result, the outermost entry finishes that too."""

    def __init__(
        self,
        compiler: StepCompiler,
        sender: FieldSpec,
        receiver: FieldSpec,
        context: CompileContext,
        rules: Sequence[BoundRule],
    ) -> None:
        self.compiler, self.sender, self.receiver, self.context, self.rules = compiler, sender, receiver, context, rules
        own = (RuleCursor(rule, part, source.pointer) for rule in rules for part, source in enumerate(rule.sources))
        inside = replace(context, cursors=(*context.cursors, *own), unfinished=True, is_always_sent=True)
        self.walk = compiler.step(sender, receiver, inside)
        self.writers = [bound for bound in rules if bound.targets]
        in_order = sorted(self.writers, key=_writing_order)
        self.moves = [bound for bound in in_order if not _writing_order(bound)[0]]
        self.additions = in_order[len(self.moves) :]
        self.conditions = Conditions(compiler, sender, rules)
        self.requirements = Requirements(compiler, receiver)
        # The other rules are evaluated during the walk.
        late = (bound for bound in self.writers if bound.rule.combines or not bound.sources)
        self.evaluators = {bound: Evaluator(compiler, bound, sender) for bound in late}

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if self.context.unfinished:
            return self._run_for_outer_rules(value, at, state)
        return self._run_whole(value, at, state, {}) if at is None else self._run_nested(value, at, state)

    def _run_whole(self, value: Json, at: KeyPath, state: CheckState, finished: Json) -> Json:
        filled: dict[KeyPath, Default] = {}
        while True:
            read = state.rule_inputs = RuleInputs([], [], [], {}, {}, finished)
            content = self._translate(value, at, state, read)
            if not read.omitted:
                break
            # Only now is it known which places no constant fills. The object is read again, with its defaults in it.
            wanted = {path: each for each, path, holder in read.omitted if not _is_filled(each, path, holder)}
            if not wanted:
                break
            for path, default in wanted.items():
                value = _with_value(value, keys_of(path)[len(keys_of(at)) :], default.value)
            filled |= wanted
            state.start_again(value)
        content = FinalCheck(state).finish(content, self.requirements, None)
        for path, default in filled.items():
            default.explain(path, state)
        return content

    def _run_nested(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        """The outcome is remembered, or entries nested in unions would take exponential time."""
        finished = state.rule_inputs.finished if state.rule_inputs else {}
        if (self, at) not in finished:
            branch = CheckState(value)
            branch.depth = state.depth
            try:
                finished[self, at] = self._run_whole(value, at, branch, finished), branch
            except LimitError:
                state.problems = branch.problems | state.problems
                raise
            branch.rule_inputs = RuleInputs([], [], [], {}, {}, finished)
        content, branch = finished[self, at]
        state.adopt(branch)
        if len(state.problems) >= limits.PROBLEMS:
            raise LimitError
        return copy_of(content)

    def _run_for_outer_rules(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        outer, trials = state.rule_inputs, state.trials
        assert outer
        # Writing alters what the trials hold, so they serve this walk alone.
        read, state.trials = outer.emptied(), {}
        state.rule_inputs = read
        content = self._translate(value, at, state, read)
        state.rule_inputs, state.trials = outer, trials
        outer.values.extend(each for each in read.values if each[0].start(each[1]) != at)
        outer.empties.extend(each for each in read.empties if each[0].start(each[1]) != at)
        outer.omitted.extend(read.omitted)
        return content

    def _translate(self, value: Json, at: KeyPath, state: CheckState, read: RuleInputs) -> Json:
        read.scopes[at] = Scope(value, self.conditions)
        writer = ContentWriter(self.walk.run(value, at, state), at, state)
        if type(writer.content) is PartialObject:
            writer.content.rules = self.writers
        values, empties = read.values, read.empties
        if self.context.cursors:
            values, empties = ([each for each in met if each[0].start(each[1]) == at] for met in (values, empties))
        inputs: dict[BoundRule, Inputs] = defaultdict(dict)
        for cursor, path, found in values:
            inputs[cursor.bound][cursor.part, path] = cursor, found
        for bound in self.moves:
            if bound in inputs:
                self._write(bound, inputs[bound], writer)
        for cursor, path, clearing in empties:
            writer.clear(clearing, cursor.indexes(path), path)
        for bound in self.additions:
            if bound in inputs:
                self._write(bound, inputs[bound], writer)
            elif not bound.sources and not any(_appends_to(bound.targets[0], fired) for fired in inputs):
                self._write_constant(bound, value, writer)
        for position, (default, path, _) in enumerate(read.omitted):
            if default.cursor and default.cursor.start(path) == at:
                read.omitted[position] = default, path, writer.content
        return writer.content

    def _write(self, bound: BoundRule, inputs: Inputs, writer: ContentWriter) -> None:
        if bound.rule.combines:
            for indexes, at, results in self.evaluators[bound].combine(inputs, writer.at, writer.state):
                writer.put_results(bound, indexes, results, at)
        elif bound.rule.computes or bound.spreads:
            for (_, at), (cursor, value) in inputs.items():
                writer.put_results(bound, cursor.indexes(at), value if bound.rule.computes else [value], at)
        else:
            keys = bound.targets[0].keys
            for (_, at), (cursor, value) in inputs.items():
                writer.put(keys, cursor.indexes(at), value, at, {})

    def _write_constant(self, bound: BoundRule, sent: Json, writer: ContentWriter) -> None:
        target, state = bound.targets[0], writer.state
        for indexes in list(writer.spread(target.keys, ())):
            if not bound.rule.when or self.conditions.hold(bound, sent, writer.at, indexes, state):
                at, trial = target.path(indexes, writer.at), CheckState(None)
                [value] = self.evaluators[bound].results([], at, trial)
                if writer.put_constant(target.keys, indexes, value):
                    state.events.append((FixedChange(bound.change), at, None, None))
                    for problem in trial.problems.values():
                        state.reject(at, problem.code, f"the constant of {bound} is refused: {problem.detail}")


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


def _is_filled(default: Default, at: KeyPath, holder: Json) -> bool:
    if default.cursor is None:
        return default.theirs.name in holder
    return is_filled(holder, default.cursor.bound.targets[0].keys, default.cursor.indexes(at))


def _with_value(content: Json, keys: list[str | int], value: Json) -> Json:
    """A copy of the content that also has this value."""
    if not keys:
        return value
    copy: Json = dict(content) if isinstance(content, dict) else list(content)
    copy[keys[0]] = _with_value(content[keys[0]] if keys[1:] else None, keys[1:], value)
    return copy
