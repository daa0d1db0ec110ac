"""What the sender or the receiver declares for a value, and what the words around it hint about its numbers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from semantic.errors import Code, SemanticError
from semantic.model import (
    ANY,
    MINTED,
    Concept,
    Direction,
    Fault,
    Field,
    Json,
    Kind,
    Ontology,
    Temperature,
    Term,
    UnitBasis,
    ValueType,
)
from semantic.model.flat_quantities import flat_value
from semantic.model.quantities import Companion, QuantityNode
from semantic.model.quantity_wording import describe_value
from semantic.model.sentinels import Sentinels, sentinels_of
from semantic.model.uses import barred_fields, fields_in_use
from semantic.units import (
    Scale,
    Sense,
    Unit,
    guess_unit,
    is_quantity_datatype,
    of_quantity_kinds,
    read_scale,
    read_unit,
    scale_around,
    temperature_sense,
)
from semantic.units.unit import TEMPERATURE

from .any_of_fields import combined_concept

NameAndDescription = tuple[str, str]
"""A name and a description."""

_OUTER_OBJECTS = 4
_OPENING = 300


@dataclass(frozen=True, slots=True)
class FieldHints:
    """An object keeps only the words that hint at something, so that its uses can share their steps."""

    names: tuple[str, ...] = ()
    description: str = ""
    owner: str = ""
    """The name of the concept that has the field."""
    outer: tuple[NameAndDescription, ...] = ()
    """The enclosing objects, nearest first."""
    message: NameAndDescription = ("", "")
    unitless: bool = False
    sentinels: Sentinels | None = None
    remarks: str = ""
    """What is said on the field's items, values or options. `description` ends with it."""

    @classmethod
    def of_message(cls, concept: Concept) -> FieldHints:
        return cls(message=(concept.name, _described(concept)))

    def of_member(self, ontology: Ontology, owner: Concept | None, field: Field) -> FieldHints:
        term = ontology.properties.get(field.iri)
        labels = [label.value for label in term.labels] if term else []
        description = _sentences(_described(term), *labels, field.remarks)
        inside = self.inside()
        held = ontology.concepts.get(field.value.element.concept or "")
        if held and held.quantity:
            numbers = (each.iri for each in held.fields if each.name == held.quantity.number_keys[0])
            own_words = [_described(ontology.properties.get(iri)) for iri in numbers if iri.startswith(MINTED)]
            description = _sentences(description, *own_words)
        if held is None or held.quantity:
            owner_name = owner.name if owner else ""
            return replace(
                inside,
                names=(field.name, *labels),
                description=description,
                owner=owner_name,
                unitless=field.unitless,
                sentinels=sentinels_of(field, description),
                remarks=field.remarks,
            )
        # A schema's inner object is named after the objects around it.
        held_name = (held.labels[0].value if held.labels else "") if held.nested else held.name
        outer = _outer(inside.outer, (field.name, description), (held_name, _described(held)))
        return FieldHints(outer=outer, message=self.message if read_scale(*self.message) else ("", ""))

    def inside(self) -> FieldHints:
        """For what this value holds, where it is an object."""
        if not self.names:
            return self
        return FieldHints(outer=_outer(self.outer, (self.names[0], self.description)), message=self.message)

    @property
    def is_contradicted(self) -> bool:
        """Whether an enclosing object contradicts the unit in the field's own words."""
        if not (self.outer or read_scale(*self.message)):
            return False
        own, whole = read_scale(self._name, self.description), self.scale(Kind.NUMBER)
        return (own.units, own.qualifiers) != (whole.units, whole.qualifiers)

    def scale(self, kind: Kind) -> Scale:
        if self.unitless:
            return Scale()
        scale = read_scale(self._name, self.description)
        for words in self.outer:
            scale = scale.within(scale_around(self._name, *words, is_message=False))
        general = scale_around(self._name, *self.message, is_message=True)
        # A message's description may name the unit of any one of its fields.
        scale = scale.within(replace(general, units=()) if scale.units else general)
        return scale.for_text() if kind is Kind.TEXT else scale

    @property
    def openings(self) -> str:
        """How its description and its remarks begin. Further on, a text tends to speak of other things."""
        return _sentences(self.description[:_OPENING], self.remarks[:_OPENING])

    @property
    def sense(self) -> Sense:
        return temperature_sense(self.names, self.description, self.outer, self.message[0])

    @property
    def _name(self) -> str:
        return self.names[0] if self.names else ""


def _outer(further: tuple[NameAndDescription, ...], *nearer: NameAndDescription) -> tuple[NameAndDescription, ...]:
    telling = [(name, text) for name, text in nearer if read_scale(name, text) or _is_difference(name, text)]
    return tuple(dict.fromkeys((*telling, *further)))[:_OUTER_OBJECTS]


def _is_difference(name: str, description: str) -> bool:
    return temperature_sense((name,), description) is Sense.DIFFERENCE


def _described(term: Term | None) -> str:
    texts = term.descriptions if term else ()
    english = [text.value for text in texts if text.language[:2] in ("", "en")]
    return _sentences(*(english or [text.value for text in texts]))


def _sentences(*texts: str) -> str:
    return ". ".join(text.rstrip(". ") for text in texts if text)


_UNIT_FAULTS = (Code.UNKNOWN_UNIT, Code.AMBIGUOUS_UNIT, Code.UNIT_MISMATCH)


@dataclass(frozen=True, slots=True)
class FieldSpec:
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
    hints: FieldHints = field(default_factory=FieldHints)
    iri: str = field(default="", compare=False)
    fault: Fault | None = None
    default: str | None = None
    """What a message that leaves it out means: its default, or the value that its class fixes."""
    is_fixed: bool = False
    in_list: bool = False
    quantity_kinds: tuple[str, ...] = ()
    is_taken_apart: bool = False
    """Whether a quantity node counts as a plain object, whose numbers are in `unit`."""
    is_rival_option: bool = False
    """Whether it is one of a union's several quantity nodes, so that only a named unit tells them apart."""
    node_part: str = ""
    """`number` or `unit`, for those keys of a quantity node."""
    direction: Direction | None = None
    """Of the message."""
    implies_type: bool = False
    """For a message whose `type` field only repeats the name of its concept."""

    @classmethod
    def root(cls, ontology: Ontology, role: str, concept: Concept) -> FieldSpec:
        return cls(
            ontology,
            role,
            concept.name,
            ValueType(Kind.OBJECT, concept=concept.iri),
            hints=FieldHints.of_message(concept),
            direction=concept.direction,
            implies_type=concept.names_itself,
        )

    def __hash__(self) -> int:
        """Not of all a union's options, since the union is looked up once for each of them."""
        return hash((self.role, self.name, self.type.options[:2] or self.type, self.unit_text, self.hints))

    def __str__(self) -> str:
        return f"the {self.role}'s {self.name}"

    @property
    def kind(self) -> Kind:
        return self.type.kind

    @property
    def concept(self) -> Concept | None:
        if self.type.options and self.kind is Kind.OBJECT:
            return combined_concept(self.ontology, self.type)
        return self.ontology.concepts.get(self.type.concept or "")

    @property
    def compiled(self) -> FieldSpec:
        return self.typed(self.type.compiled)

    @property
    def fields(self) -> tuple[Field, ...]:
        concept = self.concept
        fields = fields_in_use(concept, self.type.tag, self.direction) if concept else ()
        if self.implies_type and self.role == "receiver":
            return tuple(replace(own, required=False) if own.name == "type" else own for own in fields)
        return fields

    @property
    def barred(self) -> dict[str, Field]:
        return barred_fields(self.concept, self.direction) if self.direction else {}

    def may_lack(self, name: str, keys: Iterable[str]) -> bool:
        """Whether the field belongs to an optional body, which an object with these keys leaves out."""
        concept = self.concept
        return concept is not None and concept.lacks_body(keys) and not concept.lacks_body([name])

    @property
    def by_place(self) -> list[FieldSpec]:
        """The spec for each position of a tuple or pattern of a map; else this one alone."""
        return list(map(self._placed, range(len(self.type.places)))) or [self]

    def at(self, key: str | int) -> FieldSpec:
        """For an item or a map's value, which stands at this position or under this key."""
        return self.at_option(self.type.option_at(key))

    def at_option(self, number: int | None) -> FieldSpec:
        """As `at`, given what the type's `option_at` says of the position or key."""
        if not self.type.places:
            return self
        if number is None:
            detail = "no one pattern settles the unit under this key; use a key that matches only one"
            return replace(self, type=ANY, fault=Fault(Code.AMBIGUOUS_UNIT, detail))
        return self._placed(number)

    def _placed(self, number: int) -> FieldSpec:
        spec, unit = self.typed(self.type.options[number]), self.type.places[number].unit
        if unit is None:
            return spec
        try:
            return spec._in_unit(unit.text, unit.clue if unit.basis is UnitBasis.INFERRED else "")
        except SemanticError as error:
            return replace(spec, fault=Fault(Code(error.code), error.detail))

    @property
    def node(self) -> QuantityNode | None:
        return None if self.is_taken_apart else self.ontology.quantity_of(self.type)

    @property
    def is_quantity_text(self) -> bool:
        return self.kind is Kind.TEXT and any(map(is_quantity_datatype, self.quantity_kinds))

    @property
    def flat_type(self) -> ValueType:
        """With a number in place of a quantity's node or text."""
        return flat_value(self.ontology, self.type, any(map(is_quantity_datatype, self.quantity_kinds)))

    @property
    def has_quantity_form(self) -> bool:
        """Whether it is a quantity that takes more than a flat field's conversion."""
        is_held_to_kind = self.quantity_kinds and self.type.is_numeric and not self.unit
        return bool(self.node or is_held_to_kind or self.is_quantity_text)

    @property
    def takes_references(self) -> bool:
        return self.concept is not None and self.concept.has_individuals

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
    def takes_digits(self) -> bool:
        """Whether a number may be written as text, as an xsd:decimal is. In a JSON Schema, text is no number."""
        return self.kind is Kind.NUMBER and bool(self.iri) and not self.iri.startswith(MINTED)

    @property
    def expects(self) -> str:
        return describe_value(self.ontology, self.type, self.quantity_kinds) + (
            f", in {self.unit.symbol}" if self.unit else ""
        )

    @property
    def item(self) -> FieldSpec:
        return replace(self, type=self.type.item or ANY, in_list=True)

    @property
    def takes_lone_value(self) -> bool:
        """Whether one value may stand for this list. Inside another list, that would be a guess at its shape."""
        return not (self.in_list and self.type.demands_array)

    @property
    def refuses_lists(self) -> bool:
        """In RDF a list is several values, so one value of no stated type is never a list."""
        return self.kind is Kind.ANY and not self.type.nullable and bool(self.iri) and not self.iri.startswith(MINTED)

    @property
    def is_map(self) -> bool:
        """A free-form object whose values are of one type, and so in the field's unit."""
        return self.concept is None and self.type.item is not None

    @property
    def options(self) -> list[FieldSpec]:
        options = [self.typed(option) for option in self.type.options if self.kind is Kind.UNION]
        if len({each.node for each in options} - {None}) > 1:
            return [replace(each, is_rival_option=bool(each.node)) for each in options]
        return options

    def typed(self, value: ValueType) -> FieldSpec:
        return replace(self, type=value)

    def as_concept(self, concept: Concept) -> FieldSpec:
        return self.typed(ValueType(Kind.OBJECT, concept=concept.iri))

    def tag_in(self, value: dict[str, Json]) -> str | None:
        """The key by which a nested object names its own concept. It need not."""
        concept = self.concept
        if concept and not concept.other_fields and ("type" in value or "@type" in value):
            names = {own.name for own in concept.fields}
            return next((key for key in ("@type", "type") if key in value and key not in names), None)
        return None

    def kind_named(self, name: Json) -> Concept | None:
        """The object's concept, or the one subclass of it, that has this name."""
        ontology, own, broadest = self.ontology, self.concept, self.type.broader or self.type.concept or ""
        named = ontology.named(name) if isinstance(name, str) else []
        fitting = [each for each in named if ontology.is_kind_of(each.iri, broadest)]
        if not fitting and own and own.is_derived and any(each.iri in ontology.lineage(own.iri) for each in named):
            return own
        return fitting[0] if len(fitting) == 1 else None

    def narrowed(self, kind: Kind) -> FieldSpec:
        """An untyped spec, restricted to one kind of value."""
        return self.typed(replace(self.type, kind=kind, demands_array=kind is Kind.LIST))

    def member(self, own: Field) -> FieldSpec:
        spec = FieldSpec(
            self.ontology,
            self.role,
            own.name,
            own.value,
            stated_sense=self.stated_sense or (Sense.DIFFERENCE if own.unit and own.unit.difference else None),
            hints=self.hints.of_member(self.ontology, self.concept, own),
            iri=own.iri,
            fault=own.fault,
            default=own.implied,
            is_fixed=own.is_fixed,
            quantity_kinds=own.quantity_kinds,
            direction=self.direction,
        )
        if self.concept and (node := self.concept.quantity) and (inner := self._in_node(node, spec, own)):
            return inner
        if own.unit is None or own.unit.basis is UnitBasis.HINTED or own.fault:
            return spec
        is_inferred = own.unit.basis is UnitBasis.INFERRED
        if is_inferred and spec.hints.is_contradicted:
            return spec
        try:
            return spec._in_unit(own.unit.text, (own.unit.clue or "its name") if is_inferred else "")
        except SemanticError as error:
            return replace(spec, fault=Fault(Code(error.code), error.detail))

    def _in_node(self, node: QuantityNode, member: FieldSpec, own: Field) -> FieldSpec | None:
        """The node's number, its bounds and its uncertainty are in the node's unit."""
        assert self.concept
        is_number, companion = own.name in node.number_keys, dict(node.companions).get(own.name)
        if own.name in node.own_keys and not is_number:
            return replace(member, node_part="unit")
        has_own_unit = own.unit and own.unit.basis is UnitBasis.DECLARED
        if not is_number and (has_own_unit or companion in (None, Companion.TIME, Companion.RELATIVE_UNCERTAINTY)):
            return None
        is_spread = companion in (Companion.UNCERTAINTY, Companion.STANDARD_UNCERTAINTY)
        sense = Sense.DIFFERENCE if is_spread else self.stated_sense
        member = replace(
            member, hints=self.hints, stated_sense=sense, quantity_kinds=(), node_part="number" * is_number
        )
        texts = [self.unit_text, *([] if self.is_taken_apart else self.concept.fixed_units)]
        return member if own.fault else member.with_unit(next(filter(None, texts), None))

    def other_member(self) -> FieldSpec | None:
        """The spec of keys that no field declares, where the object allows any."""
        if self.is_map:
            return replace(self, type=self.type.item or ANY, default=None, in_list=False)
        allowed = self.concept.other_fields if self.concept else ANY
        if allowed is None:
            return None
        hints = self.hints.inside()
        if remarks := self.concept.other_remarks if self.concept else self.hints.remarks:
            hints = replace(hints, description=remarks, remarks=remarks)
        return FieldSpec(self.ontology, self.role, "free-form value", allowed, hints=hints, direction=self.direction)

    def named_member(self, name: str) -> FieldSpec | None:
        own = next((own for own in self.fields if own.name == name), None)
        if own:
            return self.member(own)
        other = None if name in self.barred else self.other_member()
        return other and replace(other, name=name).at(name)

    def with_temperature(self, temperature: Temperature | None) -> FieldSpec:
        """With a reviewer's decision that its temperatures are readings or differences."""
        if temperature is None:
            return self
        said = replace(self, stated_sense=Sense(temperature))
        return said._in_unit(self.unit_text, self.inferred_from) if self.unit else said

    def with_unit(self, text: str | None) -> FieldSpec:
        """With the unit that a rule states."""
        if text is None:
            return self
        fault = None if self.fault and self.fault.code in _UNIT_FAULTS else self.fault
        return replace(self, fault=fault)._in_unit(text, "")

    def as_digits(self) -> FieldSpec:
        """A schema's plain text, with the unit that its words would give to a number."""
        is_plain = self.kind is Kind.TEXT and not self.type.format and self.type.choices is None
        if self.unit or not (is_plain and self.iri.startswith(MINTED) and len(self.scale.units) == 1):
            return self
        guess = None if self.hints.is_contradicted else guess_unit(self.hints.names[0], self.hints.description)
        return self._in_unit(guess.text, guess.clue) if guess and guess.sure else self

    def _in_unit(self, text: str, inferred_from: str) -> FieldSpec:
        unit = read_unit(text)
        if unit.zero is not None and self.sense is Sense.DIFFERENCE:
            unit = read_unit(text, difference=True)
        unit = of_quantity_kinds(unit, self.quantity_kinds)
        return replace(self, unit=unit, unit_text=text, inferred_from=inferred_from)


@dataclass(frozen=True, slots=True)
class Unmapped:
    """Stands for the receiver's spec where a value has no destination, and says why."""

    code: Code
    detail: str
