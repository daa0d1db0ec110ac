"""Steps for a `qudt:Quantity`, which is one quantity but keeps its number and unit in a `quantityValue`."""

from __future__ import annotations

from dataclasses import replace

from semantic.errors import Code
from semantic.model import Field, Json, Kind
from semantic.model.pointers import KeyPath
from semantic.model.wording import listing

from ..constraints import is_quantity_object
from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec, Unmapped
from ..state import FAILED, CheckState, CheckStep, FixedChange
from .object_steps import FieldStep, ObjectStep, unread

_QUANTITY_VALUE = "http://qudt.org/schema/qudt/quantityValue"
_QUANTITY_KIND = "http://qudt.org/schema/qudt/hasQuantityKind"
_UNWRAPPED, _WRAPPED = FixedChange("taken out of its quantity"), FixedChange("put into a quantity")


def wrapped_quantity_step(
    compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
) -> CheckStep | None:
    """None unless a side wraps its quantity. Rules that read inside one see a plain object."""
    if context.cursors or isinstance(receiver, Unmapped) or sender.kind is Kind.LIST:
        return None
    if receiver and receiver.kind in (Kind.LIST, Kind.UNION):
        return None
    own, theirs = wrapped_value(sender), receiver and wrapped_value(receiver)
    if own and (theirs or not _is_plain_object(receiver)):
        return UnwrapStep(compiler, sender, own, receiver, context)
    if receiver and theirs and not _is_plain_object(sender):
        return WrapQuantityStep(compiler, sender, receiver, theirs, context)
    return None


def wrapped_value(spec: FieldSpec) -> Field | None:
    concept = spec.concept if spec.kind is Kind.OBJECT and spec.iri and not spec.is_taken_apart else None
    fields = concept.fields if concept and not concept.quantity else ()
    return next((each for each in fields if each.iri == _QUANTITY_VALUE), None)


def _is_plain_object(spec: FieldSpec | None) -> bool:
    return (
        spec is not None and (spec.kind is Kind.OBJECT or (spec.kind is Kind.ANY and not spec.unit)) and not spec.node
    )


def _inside(spec: FieldSpec, own: Field) -> FieldSpec:
    """The one value, with the words, unit and kinds of the field that holds the quantity."""
    inner = spec.member(own)
    listed = (each.value.element.choices or () for each in spec.fields if each.iri == _QUANTITY_KIND)
    kinds = tuple(choice.iri for choices in listed for choice in choices if choice.iri)
    inner = replace(
        inner,
        name=spec.name,
        type=inner.type.element,
        hints=replace(inner.hints, names=(spec.name,)),
        quantity_kinds=tuple(dict.fromkeys(spec.quantity_kinds + kinds + inner.quantity_kinds)),
    )
    return inner if inner.unit else inner.with_unit(spec.unit_text or None)


class UnwrapStep:
    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, own: Field, receiver: FieldSpec | None, context: CompileContext
    ) -> None:
        self.key, self.sender = own.name, sender
        self.quantity = compiler.step(_inside(sender, own), receiver, context)
        """For the value, and for the flat forms that any quantity may take."""
        self.is_kept = receiver is None or wrapped_value(receiver) is not None
        """Whether the receiver wraps it too, so that the other fields have a place."""
        self.whole = ObjectStep(
            compiler, sender, receiver if self.is_kept else unread(own), replace(context, rule=None)
        )
        if not self.is_kept:
            self.whole.field_steps[own.name] = FieldStep(own.name, self.quantity)
            self.whole.required = self.whole.required | {own.name}
        elif receiver and (theirs := wrapped_value(receiver)):
            inner = compiler.step(_inside(sender, own), _inside(receiver, theirs), context)
            self.whole.field_steps[own.name] = FieldStep(theirs.name, inner)

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        is_reference = isinstance(value, str) and "://" in value
        if not is_reference and (not isinstance(value, dict) or is_quantity_object(value)):
            return self.quantity.run(value, at, state)
        if isinstance(value, dict):
            value = self._without_own_tag(value)
            # RDF may write one value as a list of one.
            if isinstance(inner := value.get(self.key), list) and len(inner) == 1:
                value = value | {self.key: inner[0]}
        out = self.whole.run(value, at, state)
        if self.is_kept or out is FAILED:
            return out
        state.events.append((_UNWRAPPED, at, None, None))
        return out.get(self.key, FAILED)

    def _without_own_tag(self, value: dict[str, Json]) -> dict[str, Json]:
        tag = self.sender.tag_in(value)
        is_implied = tag and self.sender.kind_named(value[tag]) == self.sender.concept
        return {key: each for key, each in value.items() if key != tag} if is_implied else value


class WrapQuantityStep:
    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec, theirs: Field, context: CompileContext
    ) -> None:
        self.key, self.receiver = theirs.name, receiver
        self.quantity = compiler.step(sender, _inside(receiver, theirs), context)
        self.lacking = [each.name for each in receiver.fields if each.required and each is not theirs]

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        delivered = self.quantity.run(value, at, state)
        if delivered is FAILED:
            return FAILED
        if self.lacking:
            return state.reject(at, Code.MISSING_FIELD, self.refusal)
        state.events.append((_WRAPPED, at, None, None))
        return {self.key: delivered}

    @property
    def refusal(self) -> str:
        return f"{self.receiver} needs its {listing(self.lacking)} too; move the quantity into its {self.key} by a rule"
