"""Steps for references to individuals: an IRI, or `{"@id": IRI}`."""

import re

from semantic.errors import Code
from semantic.model import Json, Kind
from semantic.model.pointers import KeyPath
from semantic.model.text_formats import FORMATS
from semantic.model.wording import listing, show

from ..context import Destination, StepCompiler
from ..field_spec import FieldSpec
from ..lookup import MappingLookup
from ..state import FAILED, TAKEN, CheckState, CheckStep, FixedChange

_IRI_FORMATS = ("uri", "iri", "uri-reference", "iri-reference")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:\S")


def referred_to(value: Json) -> str | None:
    """The IRI, if the value is a reference."""
    text = value["@id"] if isinstance(value, dict) and value.keys() == {"@id"} else value
    return text if isinstance(text, str) and _SCHEME.match(text) and FORMATS["iri"].fits(text) else None


def _like(sent: Json, iri: str) -> Json:
    return {"@id": iri} if isinstance(sent, dict) else iri


def _takes_anything(spec: FieldSpec) -> bool:
    return spec.concept is None and not spec.is_map and spec.type.nullable


class ReferenceStep:
    """A reference in an object's place, or the `@id` of an object that is written out."""

    def __init__(self, lookup: MappingLookup, sender: FieldSpec, receiver: Destination, *, is_id: bool = False) -> None:
        self.lookup, self.sender, self.receiver, self.is_id = lookup, sender, receiver, is_id
        self.passes = receiver is None or (
            isinstance(receiver, FieldSpec) and (receiver.takes_references or _takes_anything(receiver))
        )

    @property
    def refusal(self) -> tuple[Code, str]:
        if isinstance(self.receiver, FieldSpec):
            return Code.WRONG_TYPE, f"{self.receiver} takes no reference; send the object's own fields"
        assert self.receiver
        return self.receiver.code, self.receiver.detail

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        iri = referred_to(value)
        is_blank = self.is_id and isinstance(value, str) and value.startswith("_:")
        if not is_blank and (iri is None or (self.is_id and iri is not value)):
            return state.reject(at, Code.WRONG_TYPE, f"an @id must be an absolute IRI, not {show(value)}")
        if self.is_id and (iri is None or not self.passes):
            state.events.append((FixedChange("left out: the receiver has no place for this @id"), at, None, None))
            return TAKEN
        if not self.passes:
            return state.reject(at, *self.refusal)
        assert iri
        theirs = self.lookup.individuals_for(iri) if self.receiver else []
        if len(theirs) > 1:
            detail = f"{iri} maps to several individuals ({listing(theirs)}); reject all but one mapping"
            return state.reject(at, Code.UNALIGNED_VALUE, detail)
        if theirs and theirs != [iri]:
            state.events.append((FixedChange(f"{iri} → {theirs[0]}"), at, None, None))
        return _like(value, theirs[0] if theirs else iri)


def is_text_for_reference(sender: FieldSpec, receiver: FieldSpec) -> bool:
    """Whether one side has individuals, and the other only their IRIs."""
    pairs = (sender, receiver), (receiver, sender)
    return any(
        one.takes_references and other.type.format in _IRI_FORMATS and not other.type.choices for one, other in pairs
    )


class TextReferenceStep:
    """Between a class and a text field of IRIs."""

    def __init__(self, compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec) -> None:
        self.own_check, self.their_check = compiler.step(sender), compiler.for_receiver(receiver)
        self.reference = ReferenceStep(compiler.lookup, sender, receiver)
        self.reference.passes = True
        self.only_references = f"between {sender} and {receiver} only an absolute IRI can pass; send one"

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if self.own_check.run(value, at, state) is FAILED:
            return FAILED
        iri = referred_to(value)
        if iri is None:
            return state.reject(at, Code.WRONG_TYPE, self.only_references)
        if iri is not value:
            state.events.append((FixedChange("a reference → its IRI"), at, None, None))
        theirs = self.reference.run(iri, at, state)
        return FAILED if theirs is FAILED else self.their_check.run(theirs, at, state)


class IndividualStep:
    """For an enumeration of individuals, each of which may be named or referred to."""

    def __init__(self, step: CheckStep, sender: FieldSpec, receiver: Destination) -> None:
        self.step = step
        self.names = {each.iri: each.value for each in sender.type.choices or () if each.iri}
        theirs = receiver.type.element.choices or () if isinstance(receiver, FieldSpec) else ()
        self.their_iris = {each.value: each.iri for each in theirs if each.iri}
        takes_any = isinstance(receiver, FieldSpec) and receiver.kind is Kind.ANY and not theirs
        if receiver is None or takes_any:
            self.their_iris = {name: iri for iri, name in self.names.items()}

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        iri = value if type(value) is str else referred_to(value)
        if iri not in self.names:
            return self.step.run(iri or value, at, state)
        name = self.step.run(self.names[iri], at, state)
        theirs = self.their_iris.get(name) if isinstance(name, str) else None
        delivered = _like(value, theirs) if theirs else name
        if delivered != value and delivered is not FAILED:
            state.events.append((FixedChange(f"{iri} → {theirs or show(name)}"), at, None, None))
        return delivered
