"""Computes a rule's results from its inputs, and checks them for the receiver."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json
from semantic.model.pointers import KeyPath, pointer_to
from semantic.model.wording import show
from semantic.rules import RuleKind

from ..context import CompileContext, StepCompiler
from ..field_spec import FieldSpec
from ..label_agreement import constant_conflict
from ..rule_binding import BoundRule, RuleCursor
from ..state import FAILED, TAKEN, ChangeSource, CheckState, CheckStep, RejectStep

Inputs = dict[tuple[int, KeyPath], tuple[RuleCursor, Json]]
"""What one rule read, by the number of its source and the value's path."""

_IndexedInputs = dict[tuple[int, tuple[int, ...]], tuple[KeyPath, Json]]
"""The same with each value's path, by the number of its source and the indexes of its stars."""


class Evaluator:
    def __init__(self, compiler: StepCompiler, bound: BoundRule, sender: FieldSpec) -> None:
        """`sender` is the field that the rule reads, or the whole message if it reads several or none."""
        self.bound, rule = bound, bound.rule
        targets, context = [target.spec for target in bound.targets], CompileContext(rule)
        if rule.combines:
            # The inputs were converted as they were read, so only the table is left.
            names = " and ".join(source.spec.name for source in bound.sources)
            sender, context = FieldSpec(sender.ontology, sender.role, names, ANY), CompileContext(rule.only_table())
            targets = [replace(target, unit=None) if rule.to_unit else target for target in targets]
        self.subject = str(sender)
        refusal = next(
            filter(
                None,
                (
                    bound.unit_conflict(new.declared, old)
                    for new, old in zip(bound.targets, bound.written.targets, strict=False)
                ),
            ),
            None,
        )
        if not (refusal or bound.sources):
            refusal = constant_conflict(bound.targets[0], rule.evaluate([])[0])
        self.result_steps = [
            RejectStep(refusal.code, refusal.detail)
            if refusal
            else compiler.step(sender.typed(rule.result_type), target, context)
            if rule.result_type
            else compiler.for_receiver(target)
            for target in targets
        ]

    def results(self, inputs: list[Json], at: KeyPath, state: CheckState) -> list[Json]:
        """One for each target."""
        try:
            if FAILED not in inputs:
                pairs = zip(self.result_steps, self.bound.rule.evaluate(inputs), strict=True)
                return [run_detached(step, result, at, state) for step, result in pairs]
        except SemanticError as error:
            state.reject(at, error.code, f"{self.subject} {error.detail}")
        return [FAILED] * len(self.result_steps)

    def combine(
        self, inputs: Inputs, start: KeyPath, state: CheckState
    ) -> Iterator[tuple[Sequence[int], KeyPath, list[Json]]]:
        """Evaluates a rule with several inputs, once for each item that its stars reach."""
        bound = self.bound
        indexed = {(part, tuple(cursor.indexes(at))): (at, value) for (part, at), (cursor, value) in inputs.items()}
        if bound.gathers:
            indexed = self._gathered(indexed, start)
        every = dict.fromkeys(indexes for _, indexes in indexed)
        outer = {indexes[:length] for indexes in every for length in range(len(indexes))}
        for indexes in (each for each in every if each not in outer):
            found = [indexed.get((part, indexes[: source.stars])) for part, source in enumerate(bound.sources)]
            at = next(each[0] for each in found if each)
            for source in (source for source, each in zip(bound.sources, found, strict=True) if each is None):
                detail = (
                    f"{bound} combines it with {pointer_to(at)}; add it as {source.spec.expects}, or leave both out"
                )
                state.reject(source.path(indexes, start), Code.MISSING_FIELD, detail)
            values: list[Json] = [each[1] if each else FAILED for each in found]
            values = values[0] if len(values) == 1 and isinstance(values[0], list) else values
            # Items that other rules took are left out, as from a list that is moved.
            results = self.results([value for value in values if value is not TAKEN], at, state)
            if len(indexes) >= bound.targets[0].stars or bound.spreads:
                yield indexes, at, results

    def _gathered(self, indexed: _IndexedInputs, start: KeyPath) -> _IndexedInputs:
        """One list of inputs for each place that the rule fills."""
        gathered: _IndexedInputs = {}
        for (part, indexes), (_, values) in indexed.items():
            outer = indexes[: self.bound.targets[0].stars]
            _, so_far = gathered.setdefault((part, outer), (self.bound.sources[0].path(outer, start), []))
            so_far += values if isinstance(values, list) else [values]
        return gathered


class EvaluateStep:
    """Evaluates a rule with one input as soon as that is read, and gives its results."""

    def __init__(self, cast: CheckStep, evaluator: Evaluator) -> None:
        self.cast, self.evaluator = cast, evaluator

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        return self.evaluator.results([self.cast.run(value, at, state)], at, state)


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
