"""Computes a rule's results from its inputs, and checks them for the receiver."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json, Kind, Secret
from semantic.model.pointers import KeyPath, pointer_to
from semantic.model.wording import show
from semantic.rules import ABSENT, ConstantRule, RuleKind

from ..context import CompileContext, StepCompiler
from ..field_spec import FieldHints, FieldSpec, Unmapped
from ..label_agreement import constant_conflict
from ..rule_binding import BoundRule, RuleCursor
from ..state import FAILED, TAKEN, ChangeSource, CheckState, CheckStep, RejectStep

Inputs = dict[tuple[int, KeyPath], tuple[RuleCursor, Json]]
"""What one rule read, by the number of its source and the value's path."""


class Row(NamedTuple):
    """The inputs or the results of one evaluation, with the item that each star stands for."""

    indexes: Sequence[int]
    at: KeyPath
    values: list[Json]


class Evaluator:
    def __init__(self, compiler: StepCompiler, bound: BoundRule, sender: FieldSpec) -> None:
        """`sender` is the field that the rule reads, or the whole message if it reads several or none."""
        self.bound, rule = bound, bound.rule
        targets, context = [target.spec for target in bound.targets], CompileContext(rule)
        if rule.combines:
            sender = _combined(bound, sender)
        if rule.converts_inputs:
            # That was done as they were read, so only the table is left.
            context = CompileContext(rule.only_table())
            targets = [replace(target, unit=None) if rule.to_unit else target for target in targets]
        self.subject = str(sender if bound.sources else targets[0])
        self._stars, self._depth = [source.stars for source in bound.sources], bound.targets[0].stars
        self._takes_list = rule.input_type is not None and rule.input_type.kind is Kind.LIST
        refusal = _refusal_of_targets(bound)
        self.result_steps = [
            RejectStep(refusal.code, refusal.detail)
            if refusal
            else compiler.step(sender.typed(rule.result_type), target, context)
            if rule.result_type
            else compiler.for_receiver(target)
            for target in targets
        ]

    def results(self, inputs: list[Json], at: KeyPath, state: CheckState) -> list[Json]:
        """One for each target, and again for each further item."""
        try:
            if not any(map(_has_failed, inputs)):
                pairs = zip(cycle(self.result_steps), self.bound.rule.evaluate(inputs), strict=False)
                return [self._checked(step, result, at, state) for step, result in pairs]
        except SemanticError as error:
            state.reject(at, error.code, f"{self.subject} {error.detail}")
        return [FAILED] * len(self.result_steps)

    def combine(self, inputs: Inputs, start: KeyPath, state: CheckState) -> Iterator[Row]:
        """Evaluates a rule with several inputs, once for each item that its stars reach."""
        bound, rows = self.bound, self._rows(inputs, start, state)
        for indexes, at, values in self._gathered(rows, start) if bound.gathers else rows:
            results = self.results(list(_items(values)) if self._takes_list else values, at, state)
            if len(indexes) >= self._depth or bound.spreads:
                yield Row(indexes, at, results)

    def _checked(self, step: CheckStep, result: Json, at: KeyPath, state: CheckState) -> Json:
        if type(result) is not Secret:
            return result if result is ABSENT else run_detached(step, result, at, state)
        # The step's own words could quote it.
        trial = CheckState(result)
        delivered = step.run(result, None, trial)
        for problem in trial.problems.values():
            detail = f"must be {self.bound.targets[0].spec.expects}, and {result.placeholder} is not"
            raise SemanticError(problem.code, detail)
        return [result] if isinstance(delivered, list) else result

    def _rows(self, inputs: Inputs, start: KeyPath, state: CheckState) -> Iterator[Row]:
        bound = self.bound
        indexed = {(part, tuple(cursor.indexes(at))): (at, value) for (part, at), (cursor, value) in inputs.items()}
        every = dict.fromkeys(indexes for _, indexes in indexed)
        outer = {indexes[:length] for indexes in every for length in range(len(indexes))}
        for indexes in (each for each in every if each not in outer):
            found = [indexed.get((part, indexes[:stars])) for part, stars in enumerate(self._stars)]
            at = next(each[0] for each in found if each)
            values = [each[1] if each else ABSENT for each in found]
            for part, source in () if all(found) else enumerate(bound.sources):
                if not found[part] and (not bound.rule.is_optional(part) or source.stars > len(indexes)):
                    fix = f"add it as {source.spec.expects}, or leave both out"
                    detail = f"{bound} combines it with {pointer_to(at)}; {fix}"
                    values[part] = state.reject(source.path(indexes, start), Code.MISSING_FIELD, detail)
            yield Row(indexes, at, values)

    def _gathered(self, rows: Iterable[Row], start: KeyPath) -> Iterable[Row]:
        """One row for each place that the rule fills, with a list for each source that has a further star."""
        sources, depth = self.bound.sources, self._depth
        lists = [part for part, source in enumerate(sources) if source.stars > depth]
        gathered: dict[Sequence[int], Row] = {}
        for row in rows:
            outer = row.indexes[:depth]
            if len(row.indexes) == len(outer):
                gathered[outer] = row
                continue
            if outer not in gathered:
                values: list[Json] = [[] if part in lists else value for part, value in enumerate(row.values)]
                gathered[outer] = Row(outer, sources[lists[0]].path(outer, start), values)
            for part in lists:
                gathered[outer].values[part].append(row.values[part])
        return gathered.values()


def _refusal_of_targets(bound: BoundRule) -> Unmapped | None:
    for met, written in zip(bound.targets, bound.written.targets, strict=False):
        if conflict := bound.unit_conflict(met.declared, written):
            return conflict
    return constant_conflict(bound.targets[0], bound.rule.value) if isinstance(bound.rule, ConstantRule) else None


def _combined(bound: BoundRule, sender: FieldSpec) -> FieldSpec:
    """Stands for the several values that a rule reads. Its unit is only inferred where all of theirs are."""
    specs, unit = [source.spec for source in bound.sources], bound.rule.result_unit
    clues = [spec.inferred_from for spec in specs if spec.unit]
    names = " and ".join(spec.name for spec in specs)
    clue = clues[0] if unit and clues and all(clues) else ""
    return FieldSpec(
        sender.ontology, sender.role, names, ANY, unit, str(unit or ""), clue, hints=bound.hints or FieldHints()
    )


def _has_failed(value: Json) -> bool:
    return value is FAILED or (type(value) is list and any(item is FAILED for item in value))


def _items(values: Json) -> Iterator[Json]:
    """Items that other rules took are left out, as from a list that is moved."""
    for value in values:
        if isinstance(value, list):
            yield from _items(value)
        elif value is not TAKEN:
            yield value


def _without_taken(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _without_taken(member) for key, member in value.items()}
    return [_without_taken(item) for item in value if item is not TAKEN] if isinstance(value, list) else value


class EvaluateStep:
    """Evaluates a rule with one input as soon as that is read, and gives its results."""

    def __init__(self, cast: CheckStep, evaluator: Evaluator) -> None:
        self.cast, self.evaluator = cast, evaluator

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        problems = len(state.problems)
        read = _without_taken(self.cast.run(value, at, state))
        if read is TAKEN:
            return TAKEN
        return self.evaluator.results([read if len(state.problems) == problems else FAILED], at, state)


class TableStep(ChangeSource):
    """Looks a value up in a rule's `values`."""

    converts_value = True

    def __init__(self, compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec, rule: RuleKind) -> None:
        assert rule.values
        self.sender, self.table, self.check = sender, rule.values, compiler.step(sender)
        # A table's results are in the receiver's terms, unless the rule's other keys go on to convert them.
        if rule.converts:
            like = sender if rule.from_unit else receiver
            result = replace(sender, type=ANY, unit=like.unit, hints=like.hints)
            self.result_step = compiler.step(result, receiver, CompileContext(rule.without_table()))
        else:
            self.result_step = compiler.for_receiver(receiver)

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if self.check.run(value, at, state) is FAILED:
            return FAILED
        try:
            result = self.table.look_up(value, self.sender)
        except SemanticError as error:
            return state.reject_for(at, error)
        delivered = run_detached(self.result_step, result, at, state)
        state.events.append((self, at, value, result))
        return delivered

    def describe(self, at: KeyPath, sent: Json, delivered: Json) -> Iterable[tuple[KeyPath, str]]:
        yield at, f"{show(sent)} → {show(delivered)}"


def run_detached(step: CheckStep, value: Json, at: KeyPath, state: CheckState) -> Json:
    """Runs a step on a value that a rule made. It has no paths in the sent content, so all is reported at `at`."""
    detached = CheckState(value)
    delivered = step.run(value, None, detached)
    for problem in detached.problems.values():
        return state.reject(at, problem.code, problem.detail)
    state.events += [(source, at, sent, out) for source, _, sent, out in detached.events if not source.only_renames]
    return delivered
