"""Chooses the step for a sender's value and its destination."""

from __future__ import annotations

from functools import cached_property

from semantic.errors import Code
from semantic.model import Alignment, Fault, Kind, TimeFormat

from .alternatives import NullStep, ReceiverUnion, SenderUnion, UntypedStep
from .endings import Refusal
from .judging import allows_null
from .leaves import Leaf, leaf_for
from .lists import ListStep, WrapStep
from .objects import ObjectStep
from .routes import Routes
from .rules.reading import Leftover, ReadStep, TableStep
from .sides import Nowhere, Side
from .trail import Step
from .transfer import Transfer
from .ways import Destination, Way

_PLAIN = Way()
_CONTAINERS = (Kind.OBJECT, Kind.LIST)


class Compiler:
    def __init__(self, routes: Routes) -> None:
        self.routes = routes
        self._steps: dict[tuple[Side, Destination, Way], Step] = {}

    def step(self, sender: Side, receiver: Destination = None, way: Way = _PLAIN) -> Step:
        key = sender, receiver, way
        return self._steps.get(key) or self._steps.setdefault(key, self._build(*key))

    def for_receiver(self, receiver: Side) -> Step:
        """Judges a value that is already in the receiver's words, such as a rule's constant."""
        return self._within_receiver.step(receiver, receiver)

    @cached_property
    def _within_receiver(self) -> Compiler:
        return Compiler(Routes(self.routes.target, self.routes.target, Alignment(), {}))

    def _build(self, sender: Side, receiver: Destination, way: Way) -> Step:
        if any(not cursor.rest for cursor in way.cursors):
            return ReadStep(self, sender, receiver, way)
        if fault := _fault_of(sender):
            return Refusal(fault.code, f"{sender} is faulty in its ontology: {fault.detail}")
        if isinstance(receiver, Nowhere):
            if way.cursors and sender.kind in (*_CONTAINERS, Kind.ANY, Kind.UNION):
                return Leftover(self._for_sender(sender, receiver, way), self.step(sender))
            return self._refusal(sender, receiver.code, receiver.detail)
        if receiver and (fault := _fault_of(receiver)):
            return self._refusal(sender, fault.code, f"{receiver} is faulty in its ontology: {fault.detail}")
        if receiver and way.rule and way.rule.values is not None and sender.kind is not Kind.LIST:
            return TableStep(self, sender, receiver, way.rule)
        step = self._for_sender(sender, receiver, way)
        return NullStep(step, receiver) if allows_null(sender) else step

    def _for_sender(self, sender: Side, receiver: Destination, way: Way) -> Step:
        if sender.kind is Kind.UNION:
            return SenderUnion(self, sender, receiver, way)
        if sender.kind is Kind.ANY:
            return UntypedStep(self, sender, receiver, way)
        if sender.kind in _CONTAINERS and sender.type.choices is not None:
            return Leaf(sender, None)
        if isinstance(receiver, Side):
            return self._for_both(sender, receiver, way)
        if sender.kind in _CONTAINERS:
            return (ObjectStep if sender.kind is Kind.OBJECT else ListStep)(self, sender, receiver, way)
        return leaf_for(sender, None)

    def _for_both(self, sender: Side, receiver: Side, way: Way) -> Step:
        if receiver.kind is Kind.UNION:
            return ReceiverUnion(self, sender, receiver, way)
        if sender.kind is Kind.LIST:
            return ListStep(self, sender, receiver, way)
        if receiver.kind is Kind.LIST and receiver.takes_lone_value:
            return WrapStep(self.step(sender, receiver.item, way), sender, receiver, way)
        if receiver.kind is Kind.ANY:
            receiver = receiver.narrowed(_delivered_kind(sender, way))
        if sender.kind is not Kind.OBJECT:
            return leaf_for(sender, Transfer(sender, receiver, self.routes, way.rule, way.approved))
        if receiver.kind is not Kind.OBJECT or receiver.type.choices is not None:
            return self._refusal(sender, Code.WRONG_TYPE, f"{receiver} must be {receiver.expects}, not an object")
        if sender.unit != receiver.unit and not (way.cursors or (sender.is_map and receiver.is_map)):
            detail = f"{sender} and {receiver} differ in the unit of the numbers inside them; move each by a rule"
            return self._refusal(sender, Code.UNIT_MISSING, detail)
        return ObjectStep(self, sender, receiver, way)

    def _refusal(self, sender: Side, code: Code, detail: str) -> Step:
        return Refusal(code, detail, self.step(sender))


def _fault_of(side: Side) -> Fault | None:
    return side.fault or (side.concept.fault if side.concept else None)


def _delivered_kind(sender: Side, way: Way) -> Kind:
    """What a value becomes for a receiver that takes any kind."""
    if way.rule and (way.rule.from_format or way.rule.to_format):
        return Kind.TEXT if way.rule.to_format in (None, TimeFormat.ISO8601) else Kind.NUMBER
    return Kind.NUMBER if sender.kind is Kind.INTEGER else sender.kind
