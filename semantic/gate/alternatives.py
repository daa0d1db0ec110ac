"""Steps that first find out what kind of value they have: nullables, unions and untyped fields."""

import math
from collections.abc import Sequence

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json, Kind, Rule

from .judging import NUMBERS, allows_null, is_quantity_object, wrong_type
from .scaling import Scaling
from .sides import Side
from .trail import FAILED, Place, Step, Trail
from .ways import Compiles, Destination, Way

_KINDS: list[tuple[type | tuple[type, ...], Kind]] = [
    (str, Kind.TEXT),
    (bool, Kind.BOOLEAN),
    (NUMBERS, Kind.NUMBER),
    (dict, Kind.OBJECT),
    ((list, tuple), Kind.LIST),
]


def kind_of(value: Json) -> Kind | None:
    return next((kind for types, kind in _KINDS if isinstance(value, types)), None)


def _is_native(side: Side, kind: Kind | None) -> bool:
    """Whether the side takes this kind of value as it stands: no quantity to read, no list to make."""
    if side.kind is Kind.UNION:
        return any(_is_native(option, kind) for option in side.options)
    return side.kind in (kind, Kind.ANY) or (side.kind is Kind.INTEGER and kind is Kind.NUMBER)


def _likeliest(failures: Sequence[Trail]) -> Trail:
    """The option that the sender probably meant: the one with the fewest problems."""
    return min(failures, key=lambda failure: len(failure.problems))


class NullStep:
    def __init__(self, step: Step, receiver: Side | None) -> None:
        self.step, self.receiver = step, receiver
        self.passes = receiver is None or allows_null(receiver)

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        if value is not None:
            return self.step.run(value, at, trail)
        if self.passes:
            return None
        return trail.refuse(at, Code.WRONG_TYPE, f"{self.receiver} can't be null; leave it out, or send a value")


class UntypedStep:
    """The sender declares no type, so each value is taken for what it is."""

    def __init__(self, compiler: Compiles, sender: Side, receiver: Destination, way: Way) -> None:
        self.compiler, self.sender, self.receiver, self.way = compiler, sender, receiver, way
        sides = [sender, receiver] if isinstance(receiver, Side) else [sender]
        self.expects_quantity = any(side.unit for side in sides)
        self.is_free = not (way.rule or way.cursors or self.expects_quantity) and all(s.type == ANY for s in sides)
        if self.is_free and isinstance(receiver, Side):
            self.is_free = not Scaling(sender, receiver, Rule(), way.approved).hints_differ
        self.steps: dict[Kind, Step] = {}

    def step_for(self, kind: Kind) -> Step:
        if kind not in self.steps:
            self.steps[kind] = self.compiler.step(self.sender.narrowed(kind), self.receiver, self.way)
        return self.steps[kind]

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        if self.is_free and (type(value) in (str, bool) or (type(value) is float and math.isfinite(value))):
            return value
        kind = kind_of(value)
        if kind is None:
            return trail.refuse_for(at, wrong_type(self.sender, value))
        if self.expects_quantity and not self.way.rule and (kind is Kind.TEXT or is_quantity_object(value)):
            kind = Kind.NUMBER
        return self.step_for(kind).run(value, at, trail)


class SenderUnion:
    def __init__(self, compiler: Compiles, sender: Side, receiver: Destination, way: Way) -> None:
        self.sender = sender
        # Of `a text or a list of texts`, rules for the list's items read the lone text too.
        lone_way = way.into_lone_value() if any(each.kind is Kind.LIST for each in sender.options) else way
        self.options = [
            (each, compiler.step(each), compiler.step(each, receiver, way if each.kind is Kind.LIST else lone_way))
            for each in sender.options
        ]

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        kind = kind_of(value)
        failures = []
        for native in (True, False):
            tried = [
                (step, trail.attempt(check, value, at)[1])
                for side, check, step in self.options
                if _is_native(side, kind) is native
            ]
            fitting = [step for step, outcome in tried if not outcome.problems]
            if len(fitting) > 1 and native and self.sender.type.exactly_one:
                return trail.refuse_for(at, _fits_several(self.sender))
            if fitting:
                delivered, outcome = trail.attempt(fitting[0], value, at)
                trail.adopt(outcome)
                return delivered
            failures += [outcome for _, outcome in tried if native or self.sender.unit]
        if not failures:
            return trail.refuse_for(at, wrong_type(self.sender, value))
        trail.adopt(_likeliest(failures))
        return FAILED


class ReceiverUnion:
    def __init__(self, compiler: Compiles, sender: Side, receiver: Side, way: Way) -> None:
        self.receiver = receiver
        kind = Kind.NUMBER if sender.type.is_numeric else sender.kind
        options = sorted(receiver.options, key=lambda option: not _is_native(option, kind))
        # Required fields tell the options apart, so they can't wait for rules that don't reach in here.
        way = Way(way.rule, way.approved, way.cursors, unfinished=bool(way.cursors))
        self.steps = [compiler.step(sender, option, way) for option in options]
        self.checks = [(option, compiler.step(option)) for option in options]
        self.exactly_one = receiver.type.exactly_one and not way.unfinished

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        failures = []
        for step in self.steps:
            delivered, outcome = trail.attempt(step, value, at)
            if not outcome.problems:
                trail.adopt(outcome)
                if self.exactly_one and self._count_fitting(delivered) > 1:
                    return trail.refuse_for(at, _fits_several(self.receiver))
                return delivered
            failures.append(outcome)
        if not failures:
            return trail.refuse_for(at, wrong_type(self.receiver, value))
        trail.adopt(_likeliest(failures))
        return FAILED

    def _count_fitting(self, delivered: Json) -> int:
        kind, trail = kind_of(delivered), Trail(delivered)
        checks = (check for option, check in self.checks if _is_native(option, kind))
        return sum(not trail.attempt(check, delivered, None)[1].problems for check in checks)


def _fits_several(side: Side) -> SemanticError:
    return SemanticError(Code.WRONG_TYPE, f"{side} must fit exactly one of its options, and the value fits several")
