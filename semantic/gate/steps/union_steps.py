"""Steps that first find out what kind of value they have: nullables, unions and untyped fields."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json, Kind
from semantic.model.pointers import KeyPath, path_of
from semantic.rules import PLAIN_MOVE

from ..constraints import allows_null, is_quantity_object, wrong_type
from ..context import CompileContext, Destination, EmptyReader, StepCompiler
from ..field_spec import FieldSpec
from ..layouts import layout_clash
from ..rival_units import RivalUnits, rival_units
from ..scaling import Scaling
from ..state import FAILED, CheckState, CheckStep, RejectStep
from ..union_options import UnionOptions, kind_of


def _likeliest(failures: Sequence[CheckState]) -> CheckState:
    """The option that the sender probably meant: the one with the fewest problems, and then one of the right class."""

    def distance(failure: CheckState) -> tuple[int, bool]:
        return len(failure.problems), any(each.code == Code.UNALIGNED_CONCEPT for each in failure.problems.values())

    return min(failures, key=distance)


class NullStep:
    def __init__(self, step: CheckStep, receiver: FieldSpec | None, empties: EmptyReader | None) -> None:
        """`empties` is for a value inside which rules read."""
        self.step, self.receiver, self.empties = step, receiver, empties
        self.passes = receiver is None or allows_null(receiver)

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if value is not None:
            return self.step.run(value, at, state)
        if self.passes:
            if self.empties:
                self.empties.read(None, at, state)
            return None
        return state.reject(at, Code.WRONG_TYPE, f"{self.receiver} can't be null; leave it out, or send a value")


class ImpliedObjectStep:
    """Both sides describe an object without demanding one, so any other value passes as an untyped one."""

    def __init__(self, step: CheckStep, untyped_step: CheckStep) -> None:
        self.step, self.untyped_step = step, untyped_step

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        return (self.step if value is None or isinstance(value, dict) else self.untyped_step).run(value, at, state)


class UntypedStep:
    """The sender declares no type, so each value is taken for what it is."""

    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> None:
        self.compiler, self.sender, self.receiver, self.context = compiler, sender, receiver, context
        specs = [sender, receiver] if isinstance(receiver, FieldSpec) else [sender]
        self.expects_quantity = any(spec.unit or spec.has_quantity_form for spec in specs)
        self.is_free = not (context.rule or context.cursors or self.expects_quantity) and all(
            s.type == ANY for s in specs
        )
        if self.is_free and isinstance(receiver, FieldSpec):
            clash = layout_clash(sender.narrowed(Kind.TEXT), receiver, context)
            self.is_free = not (clash or Scaling(sender, receiver, PLAIN_MOVE, context.approved).hints_differ)
        self.steps: dict[Kind, CheckStep] = {}

    def step_for(self, kind: Kind) -> CheckStep:
        if kind is Kind.LIST and self.sender.refuses_lists:
            return RejectStep(Code.WRONG_TYPE, f"{self.sender} takes one value here, not a list")
        if kind not in self.steps:
            self.steps[kind] = self.compiler.step(self.sender.narrowed(kind), self.receiver, self.context)
        return self.steps[kind]

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if self.is_free and (type(value) in (str, bool) or (type(value) is float and math.isfinite(value))):
            return value
        kind = kind_of(value)
        if kind is None:
            return state.reject_for(at, wrong_type(self.sender, value))
        if self.expects_quantity and not self.context.rule and (kind is Kind.TEXT or is_quantity_object(value)):
            kind = Kind.NUMBER
        return self.step_for(kind).run(value, at, state)


class SenderUnionStep:
    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> None:
        self.sender, self.specs = sender, compiler.options_of(sender)
        self.has_nodes = any(each.node for each in self.specs.all)
        # Of `a text or a list of texts`, rules for the list's items read the lone text too.
        lone_context = context.into_lone_value() if any(each.kind is Kind.LIST for each in self.specs.all) else context
        self._check = self.specs.compiled(compiler.step)
        self._step = self.specs.compiled(
            lambda each: compiler.step(each, receiver, context if each.kind is Kind.LIST else lone_context)
        )

    @property
    def steps(self) -> list[CheckStep]:
        return list(map(self._step, range(len(self.specs.all))))

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        failures: list[CheckState] = []
        candidates = self.specs.open_to(value)
        for numbers in (candidates.native, candidates.others):
            is_native, fitting = numbers is candidates.native, None
            for number in numbers:
                outcome = state.attempt(self._check(number), value, at)[1]
                if outcome.problems:
                    if is_native or self.sender.unit or self.has_nodes:
                        failures.append(outcome)
                elif fitting is not None:
                    return state.reject_for(at, _fits_several(self.sender))
                else:
                    fitting = number
                    if not (is_native and self.sender.type.exactly_one):
                        break
            if fitting is not None:
                if len(numbers) > 1 and (rival := _rival_in(self.specs, self._check, fitting, value, at, state)):
                    return state.reject_for(path_of(rival.keys, at), rival.error(self.sender))
                delivered, outcome = state.attempt(self._step(fitting), value, at)
                state.adopt(outcome)
                return delivered
        if not failures:
            return state.reject_for(at, wrong_type(self.sender, value))
        state.adopt(_likeliest(failures))
        return FAILED


class ReceiverUnionStep:
    def __init__(self, compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec, context: CompileContext) -> None:
        self.receiver, self.specs = receiver, compiler.options_of(receiver)
        self._kind, self._rule = Kind.NUMBER if sender.type.is_numeric else sender.kind, context.rule
        self._tagged = self.specs.tagged_like(sender)
        # Required fields tell the options apart, so they can't wait for rules that don't reach in here.
        rivals = self.specs.concepts
        context = replace(context, unfinished=bool(context.cursors), rivals=rivals if len(rivals) > 1 else ())
        self._check = self.specs.compiled(compiler.step)
        self._step = self.specs.compiled(lambda option: compiler.step(sender, option, context))
        self.exactly_one = receiver.type.exactly_one and not context.unfinished
        # Rules that write into options with different units are refused when they are bound.
        self.may_have_rivals = len(rivals) > 1 and not (receiver.type.exactly_one or context.unfinished)

    @property
    def _order(self) -> Iterator[int]:
        numbers, rule = self.specs.in_order(self._kind, self._tagged), self._rule
        return (
            (number for number in numbers if rule.fits_cast(self.specs.all[number].type.element)) if rule else numbers
        )

    def steps(self) -> Iterator[CheckStep]:
        return map(self._step, self._order)

    def likeliest_steps(self) -> Iterator[CheckStep]:
        """Those of the options that have the sender's constant, if any has it."""
        return map(self._step, [number for number in self._order if number in self._tagged] or self._order)

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        failures = []
        for number in self._order:
            delivered, outcome = state.attempt(self._step(number), value, at)
            if not outcome.problems:
                state.adopt(outcome)
                if self.exactly_one and self._count_fitting(delivered) > 1:
                    return state.reject_for(at, _fits_several(self.receiver))
                if self.may_have_rivals and (
                    rival := _rival_in(self.specs, self._check, number, delivered, None, CheckState(delivered))
                ):
                    return state.reject_for(at, rival.error(self.receiver))
                return delivered
            failures.append(outcome)
        if not failures:
            return state.reject_for(at, wrong_type(self.receiver, value))
        state.adopt(_likeliest(failures))
        return FAILED

    def _count_fitting(self, delivered: Json) -> int:
        state, numbers = CheckState(delivered), self.specs.open_to(delivered).native
        return sum(not state.attempt(self._check(number), delivered, None)[1].problems for number in numbers)


def _rival_in(
    options: UnionOptions, check: Callable[[int], CheckStep], chosen: int, value: Json, at: KeyPath, state: CheckState
) -> RivalUnits | None:
    """A number whose unit differs in another option that the value fits too."""
    for number in options.open_to(value).native if len(options.concepts) > 1 else ():
        rival = number != chosen and rival_units(options.all[chosen], options.all[number], value)
        if rival and not state.attempt(check(number), value, at)[1].problems:
            return rival
    return None


def _fits_several(spec: FieldSpec) -> SemanticError:
    return SemanticError(Code.WRONG_TYPE, f"{spec} must fit exactly one of its options, and the value fits several")
