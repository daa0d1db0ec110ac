"""What the gate will do with the units of two mapped fields, in words for a reviewer."""

from dataclasses import dataclass
from fractions import Fraction

from semantic.errors import Code, SemanticError
from semantic.model import Concept, Field, Kind, Mapping, Ontology, Temperature
from semantic.model.flat_quantities import flat_field, flattened
from semantic.rules import PLAIN_MOVE
from semantic.units import Conversion, Sense

from .convert import number_as_text
from .field_spec import FieldSpec
from .scaling import UNCHANGED, Scaling

_MOST_HOLDERS = 4


@dataclass(frozen=True, slots=True)
class UnitExplanation:
    lines: list[str]
    temperature: Temperature | None
    """What the gate assumes; None if these are no temperatures."""
    refusal: Code | None = None
    """The code with which the gate will reject a bare number."""
    assumption: str | None = None
    """What confirming takes for granted, where only one side says what its number counts."""


def explain_units(
    source: Ontology, own_field: Field, target: Ontology, their_field: Field, mapping: Mapping
) -> UnitExplanation:
    """As it will be once the mapping is confirmed. There are no lines where neither side speaks of a unit or scale."""
    own_field, their_field = flat_field(source, own_field), flat_field(target, their_field)
    source, target = flattened(source), flattened(target)
    sender = _spec_of(source, "sender", own_field).with_temperature(mapping.temperature)
    receiver = _spec_of(target, "receiver", their_field).with_temperature(mapping.temperature)
    if (own_field.names_unit and (their_field.names_unit or receiver.unit)) or (their_field.names_unit and sender.unit):
        lines = [
            _origin(spec) if spec.unit else f"{spec} names its unit in each message" for spec in (sender, receiver)
        ]
        return UnitExplanation([*lines, "the unit is checked, and the number converted where need be"], None)
    scaling = Scaling(sender, receiver, PLAIN_MOVE, approved=not mapping.is_bulk_acceptance)
    assumption = None
    numbers = [spec for spec in (sender, receiver) if spec.type.is_numeric and spec.scale]
    if not (sender.unit or receiver.unit or numbers or scaling.hints_differ or scaling.encodings_differ):
        return UnitExplanation([], None)
    lines, refusal = [_origin(sender), _origin(receiver)], None
    try:
        # A duration brings its own unit.
        is_duration = sender.type.format == "duration" and not sender.unit
        unit = scaling.their_unit if is_duration and scaling.their_unit else sender.unit
        between = scaling.conversion_from(unit)
        lines.append(f"the duration is converted to {unit}" if is_duration and unit else _conversion(scaling, between))
        assumption = _assumption(sender, receiver) or _assumption(receiver, sender)
    except SemanticError as error:
        refusal = Code(error.code)
        lines.append(f"will be rejected as {error.code}: {error.detail}")
    return UnitExplanation(lines, _temperature(sender, receiver), refusal, assumption)


def _assumption(silent: FieldSpec, other: FieldSpec) -> str | None:
    if silent.unit or silent.scale.gives_size or silent.hints.unitless or silent.type.format == "duration":
        return None
    if other.unit:
        return f"{silent} is in {other.unit} too"
    is_hinted = other.type.is_numeric and other.scale.gives_size
    return f"{silent} is on the scale of {other}, which has {other.scale.clue}" if is_hinted else None


def _spec_of(ontology: Ontology, role: str, field: Field) -> FieldSpec:
    """One value of the field, inside the first message that holds it."""
    chain, owner = [field], _owner(ontology, field)
    while owner and owner.nested and len(chain) <= _MOST_HOLDERS and (held := _holder(ontology, owner)):
        owner = held[0]
        chain.insert(0, held[1])
    spec = FieldSpec.root(ontology, role, owner) if owner else FieldSpec(ontology, role, "", field.value)
    for each in chain:
        spec = spec.member(each)
        while spec.kind is Kind.LIST:
            spec = spec.item
    return spec


def _owner(ontology: Ontology, field: Field) -> Concept | None:
    term = ontology.properties.get(field.iri)
    likeliest = [ontology.concepts[iri] for iri in (term.domains if term else ()) if iri in ontology.concepts]
    return next(
        (each for group in (likeliest, ontology.concepts.values()) for each in group if field in each.fields), None
    )


def _holder(ontology: Ontology, held: Concept) -> tuple[Concept, Field] | None:
    pairs = ((concept, field) for concept in ontology.concepts.values() for field in concept.fields)
    return next((pair for pair in pairs if pair[1].value.element.concept == held.iri and pair[0] is not held), None)


def _origin(spec: FieldSpec) -> str:
    if spec.unit:
        basis = f"inferred from {spec.inferred_from}" if spec.inferred_from else "as declared"
        return f"{spec} is in {spec.unit}, {basis}"
    return f"{spec} has no unit" + (f", only a hint: {spec.scale.clue}" if spec.scale else "")


def _conversion(scaling: Scaling, between: Conversion) -> str:
    if between == UNCHANGED:
        return "the number passes as it is"
    offset = f" {'+' if between.offset > 0 else '-'} {_exactly(abs(between.offset))}" if between.offset else ""
    return f"{scaling.sender.unit} → {scaling.their_unit}, × {_exactly(between.scale)}{offset}"


def _exactly(number: Fraction) -> str:
    text = number_as_text(number)
    return text if Fraction(text) == number or number.denominator > 10**6 else str(number)


def _temperature(*specs: FieldSpec) -> Temperature | None:
    """Where it is unclear, the gate converts no reading."""
    temperatures = [spec for spec in specs if spec.holds_temperatures]
    if not temperatures:
        return None
    are_readings = all(
        spec.unit and spec.unit.zero is not None and spec.sense is not Sense.UNCLEAR for spec in temperatures
    )
    return Temperature.READING if are_readings else Temperature.DIFFERENCE
