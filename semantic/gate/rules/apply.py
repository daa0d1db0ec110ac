"""The step for an object whose concept has rules: read, evaluate, write, then the final check."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from semantic import limits
from semantic.errors import Code
from semantic.model import Json
from semantic.model.pointers import KeyPath, keys_of
from semantic.rules import RejectRule

from ..context import CompileContext, StepCompiler
from ..field_spec import FieldSpec
from ..rule_binding import BoundRule, RuleCursor
from ..rule_pointers import REQUEST, ItemKey, Key
from ..state import CheckState, CheckStep, LimitError, PartialObject, RuleInputs, Scope
from ..steps.defaults import Default
from .conditions import Conditions
from .constants import Beside, Constant
from .empty_values import Clearing
from .evaluate import Evaluator, Inputs, Row
from .filters import filters_by_list, item_by_item, place_in_new_item
from .final_check import FinalCheck, Requirements
from .rejections import Rejection
from .write import ContentWriter, NewItems, copy_of, is_filled

_NO_REQUEST = "the rules read the call that this answers, which was not given; pass it, as request= or --request"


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
        self.conditions = Conditions(compiler, sender, rules)
        own, on_request = _cursors(rules, reads_request=False), _cursors(rules, reads_request=True)
        inside = replace(context, cursors=(*context.cursors, *own), unfinished=True, is_always_sent=True)
        self.walk = compiler.step(sender, receiver, inside)
        request, into_request = self.conditions.request, CompileContext(cursors=on_request, tested=())
        self.request_walk = request and compiler.step(request, None, into_request.into_field(REQUEST))
        self.rejections = [Rejection(b, b.rule, self.conditions) for b in rules if isinstance(b.rule, RejectRule)]
        self.writers = [bound for bound in rules if bound.targets]
        in_order = sorted(self.writers, key=_writing_order)
        self.moves = [bound for bound in in_order if not _writing_order(bound)[0]]
        self.additions = item_by_item([bound for bound in in_order[len(self.moves) :] if not bound.spreads])
        self.spreading = [[bound] for bound in in_order if bound.spreads]
        self.filters = filters_by_list(rules)
        self.requirements = Requirements(compiler, receiver)
        # The other rules are evaluated during the walk.
        self.evaluators = {bound: Evaluator(compiler, bound, sender) for bound in self.writers if bound.rule.combines}
        self.constants = {
            bound: Constant(compiler, bound, sender, self.writers) for bound in self.writers if not bound.sources
        }
        self.beside = {bound: [Beside.of(compiler, bound, *each) for each in bound.beside] for bound in self.writers}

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
            branch = CheckState(value, state.request)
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
        sent = {**value, REQUEST: state.request} if self.request_walk else value
        read.scopes[at] = Scope(sent, self.conditions, {})
        writer = ContentWriter(self.walk.run(value, at, state), at, state)
        explained: set[str] = set()
        for rejection in self.rejections:
            rejection.run(sent, at, state, explained)
        if self.request_walk:
            _read_request(self.request_walk, at, state)
        if type(writer.content) is PartialObject:
            writer.content.rules = self.writers
        values, empties = read.values, read.empties
        if self.context.cursors:
            values, empties = ([each for each in met if each[0].start(each[1]) == at] for met in (values, empties))
        inputs = _by_rule(values, empties)
        for bound in self.moves:
            if bound in inputs:
                self._write(bound, inputs[bound], writer)
        for cursor, path, clearing in empties:
            if not clearing.is_input:
                writer.clear(clearing, cursor.indexes(path), path)
        self._add(self.additions, inputs, sent, writer)
        if self.filters:
            writer.close_up(lambda keys, indexes: self._is_filtered_out(keys, indexes, sent, writer))
        self._add(self.spreading, inputs, sent, writer)
        for position, (default, path, _) in enumerate(read.omitted):
            if default.cursor and default.cursor.start(path) == at:
                read.omitted[position] = default, path, writer.content
        return writer.content

    def _add(
        self, groups: list[list[BoundRule]], inputs: dict[BoundRule, Inputs], sent: Json, writer: ContentWriter
    ) -> None:
        for group in groups:
            bound = group[0]
            if len(group) > 1:
                self._write_item_by_item([(each, inputs[each]) for each in group if each in inputs], writer)
            elif bound in inputs:
                self._write(bound, inputs[bound], writer)
            elif not bound.sources and inputs.keys().isdisjoint(self.constants[bound].appenders):
                self._write_constant(bound, sent, writer)

    def _is_filtered_out(self, keys: tuple[Key, ...], indexes: list[int], sent: Json, writer: ContentWriter) -> bool:
        filters = self.filters.get(keys, [])
        holding = [each for each in filters if self.conditions.hold(each, sent, writer.at, indexes, writer.state)]
        return any(not each.targets for each in holding) or (not holding and any(each.targets for each in filters))

    def _write(self, bound: BoundRule, inputs: Inputs, writer: ContentWriter) -> None:
        if not bound.only_moves:
            for row in self._results(bound, inputs, writer):
                self._put(bound, row, writer)
        else:
            keys = bound.targets[0].keys
            for (_, at), (cursor, value) in inputs.items():
                writer.put(keys, cursor.indexes(at), value, at, {})

    def _write_item_by_item(self, group: list[tuple[BoundRule, Inputs]], writer: ContentWriter) -> None:
        """The values from one item share a new item, until a place in it is wanted twice."""
        rows = [(row, bound) for bound, inputs in group for row in self._results(bound, inputs, writer)]
        new_items: NewItems = {}
        filled: set[object] = set()
        last: Sequence[int] = ()
        for row, bound in sorted(rows, key=lambda each: list(each[0].indexes)):
            if list(row.indexes) != last or place_in_new_item(bound) in filled:
                new_items, filled, last = {}, set(), list(row.indexes)
            filled.add(place_in_new_item(bound))
            self._put(bound, row, writer, new_items)

    def _results(self, bound: BoundRule, inputs: Inputs, writer: ContentWriter) -> Iterable[Row]:
        if bound.rule.combines:
            return self.evaluators[bound].combine(inputs, writer.at, writer.state)
        return (
            Row(cursor.indexes(at), at, value if bound.rule.computes else [value])
            for (_, at), (cursor, value) in inputs.items()
        )

    def _put(self, bound: BoundRule, row: Row, writer: ContentWriter, shared: NewItems | None = None) -> None:
        values = []
        for value, change, problems in self.beside[bound]:
            values.append(value)
            writer.state.events.append((change, row.at, None, None))
            for problem in problems:
                writer.state.reject(row.at, problem.code, problem.detail)
        writer.put_results(bound, row, values, shared)

    def _write_constant(self, bound: BoundRule, sent: Json, writer: ContentWriter) -> None:
        target, state, constant = bound.targets[0], writer.state, self.constants[bound]
        holder: list[int] = []
        count = 0
        for indexes in list(writer.spread(target.keys, ())) if bound.spreads else [[]]:
            if not bound.rule.when or self.conditions.hold(bound, sent, writer.at, indexes, state):
                holder, count = indexes[:-1], count if indexes[:-1] == holder else 0
                (value, problems), count = constant.value(count), count + 1
                if writer.put_constant(target.keys, indexes, value):
                    at = target.path(indexes, writer.at)
                    state.events.append((constant.change, at, None, None))
                    for problem in problems:
                        state.reject(at, problem.code, problem.detail)


def _read_request(walk: CheckStep, at: KeyPath, state: CheckState) -> None:
    if state.request is None:
        state.reject((at, REQUEST), Code.MISSING_FIELD, _NO_REQUEST)
    else:
        walk.run(state.request, (at, REQUEST), state)


def _by_rule(
    values: list[tuple[RuleCursor, KeyPath, Json]], empties: list[tuple[RuleCursor, KeyPath, Clearing]]
) -> dict[BoundRule, Inputs]:
    inputs: dict[BoundRule, Inputs] = defaultdict(dict)
    for cursor, path, found in values:
        inputs[cursor.bound][cursor.part, path] = cursor, found
    for cursor, path, clearing in empties:
        if clearing.is_input:
            inputs[cursor.bound][cursor.part, path] = cursor, []
    return inputs


def _cursors(rules: Sequence[BoundRule], *, reads_request: bool) -> tuple[RuleCursor, ...]:
    sources = ((bound, part, source) for bound in rules for part, source in enumerate(bound.sources))
    return tuple(
        RuleCursor(bound, part, each.pointer) for bound, part, each in sources if each.reads_request == reads_request
    )


def _writing_order(bound: BoundRule) -> tuple[int, int]:
    """Sent values go first, outer ones before inner; then constants and `-` in file order; then rules that spread.

    A constant fills only what is still empty, and a rule that spreads needs the items to exist.
    """
    if bound.spreads:
        return 2, not bound.sources
    if not bound.sources or any(ItemKey.NEW_LAST in target.keys for target in bound.targets):
        return 1, 0
    return 0, min(len(target.keys) for target in bound.targets)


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
