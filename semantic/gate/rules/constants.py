"""The values that rules set without reading any, checked for the receiver."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

from semantic._util.work_budget import unmetered
from semantic.model import Json, Problem
from semantic.model.wording import show
from semantic.rules import ConstantRule

from ..context import StepCompiler
from ..field_spec import FieldSpec
from ..label_agreement import constant_conflict
from ..rule_binding import BoundRule
from ..rule_pointers import BoundPointer, ItemKey, format_keys
from ..state import FAILED, CheckState, FixedChange, dry_run
from .evaluate import Evaluator
from .write import copy_of


class Constant:
    """A rule with no source."""

    def __init__(
        self, compiler: StepCompiler, bound: BoundRule, sender: FieldSpec, others: Sequence[BoundRule]
    ) -> None:
        self.bound, self._evaluator, target = bound, Evaluator(compiler, bound, sender), bound.targets[0]
        self.change = FixedChange(bound.change, sets=format_keys(target.keys))
        self.appenders = [each for each in others if _appends_to(target, each)]
        """The rules that fill its list, so that it is not set."""

    def value(self, count: int) -> tuple[Json, list[Problem]]:
        """With why the receiver refuses it. `count` is how many items of the list it has filled so far."""
        if not isinstance(self.bound.rule, ConstantRule):
            return self._evaluated(count)
        value, problems = self._only_value
        return copy_of(value), problems

    @cached_property
    @unmetered()
    def _only_value(self) -> tuple[Json, list[Problem]]:
        return self._evaluated(0)

    def _evaluated(self, count: int) -> tuple[Json, list[Problem]]:
        [value] = self._evaluator.results([count], None, trial := CheckState(None))
        return value, _refusals(self.bound, trial.problems.values())


class Beside(NamedTuple):
    """One constant of a rule's `beside`."""

    value: Json
    change: FixedChange
    problems: list[Problem]

    @classmethod
    @unmetered()
    def of(cls, compiler: StepCompiler, bound: BoundRule, place: BoundPointer, value: Json) -> Self:
        delivered, problems = dry_run(compiler.for_receiver(place.spec), value)
        if conflict := constant_conflict(place, value):
            problems = [Problem(conflict.code, "", conflict.detail)]
        change = FixedChange(f"{place} is set to {show(value)} by {bound}", sets=format_keys(place.keys))
        return cls(FAILED if problems else delivered, change, _refusals(bound, problems))


def _refusals(bound: BoundRule, problems: Iterable[Problem]) -> list[Problem]:
    return [replace(each, detail=f"the constant of {bound} is refused: {each.detail}") for each in problems]


def _appends_to(pointer: BoundPointer, bound: BoundRule) -> bool:
    appending = (*pointer.keys, ItemKey.NEW_LAST)
    return not pointer.stars and any(each.keys[: len(appending)] == appending for each in bound.targets)
