"""One end of a value's way: what the sender or the receiver declares for it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Concept, Fault, Field, Kind, Ontology, Temperature, UnitBasis, ValueType
from semantic.model.wording import describe_type
from semantic.units import Scale, Sense, Unit, read_unit
from semantic.units.unit import TEMPERATURE

from .hints import Hints

_UNIT_FAULTS = (Code.UNKNOWN_UNIT, Code.AMBIGUOUS_UNIT, Code.UNIT_MISMATCH)


@dataclass(frozen=True, slots=True)
class Side:
    ontology: Ontology = field(compare=False, repr=False)
    role: str
    """`sender` or `receiver`."""
    name: str
    type: ValueType
    unit: Unit | None = None
    unit_text: str = ""
    inferred_from: str = ""
    stated_sense: Sense | None = None
    """What a person or the ontology says that its temperatures are."""
    hints: Hints = field(default_factory=Hints)
    iri: str = field(default="", compare=False)
    fault: Fault | None = None
    default: str | None = None
    in_list: bool = False

    @classmethod
    def root(cls, ontology: Ontology, role: str, concept: Concept) -> Side:
        return cls(
            ontology, role, concept.name, ValueType(Kind.OBJECT, concept=concept.iri), hints=Hints.of_message(concept)
        )

    def __str__(self) -> str:
        return f"the {self.role}'s {self.name}"

    @property
    def kind(self) -> Kind:
        return self.type.kind

    @property
    def concept(self) -> Concept | None:
        return self.ontology.concepts.get(self.type.concept or "")

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.concept.fields if self.concept else ()

    @property
    def qualified_name(self) -> str:
        return f"{self.hints.owner}.{self.name}" if self.hints.owner else self.name

    @property
    def scale(self) -> Scale:
        return self.hints.scale(self.kind)

    @property
    def sense(self) -> Sense:
        return self.stated_sense or self.hints.sense

    @property
    def holds_temperatures(self) -> bool:
        return self.unit is not None and self.unit.dimensions == TEMPERATURE

    @property
    def expects(self) -> str:
        return describe_type(self.type) + (f", in {self.unit.symbol}" if self.unit else "")

    @property
    def item(self) -> Side:
        return replace(self, type=self.type.item or ANY, in_list=True)

    @property
    def takes_lone_value(self) -> bool:
        """Whether one value may stand for this list. Inside another list, that would be a guess at its shape."""
        return not (self.in_list and self.type.demands_array)

    @property
    def is_map(self) -> bool:
        """A free-form object whose values are of one type, and so in the field's unit."""
        return self.concept is None and self.type.item is not None

    @property
    def options(self) -> list[Side]:
        return [self.typed(option) for option in self.type.options]

    def typed(self, value: ValueType) -> Side:
        return replace(self, type=value)

    def narrowed(self, kind: Kind) -> Side:
        """A side that takes any kind of value, as it judges those of one kind."""
        return self.typed(replace(self.type, kind=kind, demands_array=kind is Kind.LIST))

    def member(self, own: Field) -> Side:
        side = Side(
            self.ontology,
            self.role,
            own.name,
            own.value,
            stated_sense=self.stated_sense or (Sense.DIFFERENCE if own.unit and own.unit.difference else None),
            hints=self.hints.of_member(self.ontology, self.concept, own),
            iri=own.iri,
            fault=own.fault,
            default=own.default,
        )
        if own.unit is None or own.unit.basis is UnitBasis.HINTED or own.fault:
            return side
        is_inferred = own.unit.basis is UnitBasis.INFERRED
        if is_inferred and side.hints.is_contradicted:
            return side
        try:
            return side._in_unit(own.unit.text, (own.unit.clue or "its name") if is_inferred else "")
        except SemanticError as error:
            return replace(side, fault=Fault(Code(error.code), error.detail))

    def other_member(self) -> Side | None:
        """The side of keys that no field declares, where the object allows any."""
        if self.is_map:
            return replace(self, type=self.type.item or ANY, default=None, in_list=False)
        allowed = self.concept.other_fields if self.concept else ANY
        return (
            Side(self.ontology, self.role, "free-form value", allowed, hints=self.hints.inside()) if allowed else None
        )

    def named_member(self, name: str) -> Side | None:
        own = next((own for own in self.fields if own.name == name), None)
        if own:
            return self.member(own)
        other = self.other_member()
        return other and replace(other, name=name)

    def said_to_be(self, temperature: Temperature | None) -> Side:
        """The side with a person's word on what its temperatures are."""
        if temperature is None:
            return self
        said = replace(self, stated_sense=Sense(temperature))
        return said._in_unit(self.unit_text, self.inferred_from) if self.unit else said

    def with_unit(self, text: str | None) -> Side:
        """The side as a rule corrects it."""
        if text is None:
            return self
        fault = None if self.fault and self.fault.code in _UNIT_FAULTS else self.fault
        return replace(self, fault=fault)._in_unit(text, "")

    def _in_unit(self, text: str, inferred_from: str) -> Side:
        unit = read_unit(text)
        if unit.zero is not None and self.sense is Sense.DIFFERENCE:
            unit = read_unit(text, difference=True)
        return replace(self, unit=unit, unit_text=text, inferred_from=inferred_from)


@dataclass(frozen=True, slots=True)
class Nowhere:
    """In place of a receiver's side: the value has no way there, for this reason."""

    code: Code
    detail: str
