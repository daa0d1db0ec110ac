"""Works out the unit conversion between two fields' numbers, or rejects it as missing or ambiguous."""

from fractions import Fraction
from functools import cached_property

from semantic.errors import Code, SemanticError
from semantic.model import Kind
from semantic.rules import ComputeRule, RuleKind
from semantic.units import Conversion, Sense, Unit, bases_of, conversion, encoding_of, read_unit, rival_bases

from .field_spec import FieldSpec

UNCHANGED = Conversion(Fraction(1), Fraction(0))

_SAY_WHICH = "say which it is on the mapping in `semantic review`, or state a unit of difference, such as Δ°C"


def with_units_of_text(sender: FieldSpec, receiver: FieldSpec) -> tuple[FieldSpec, FieldSpec]:
    """Text gets the unit that its words name only where its digits must be converted, since it may hold no number."""
    if Kind.TEXT not in (sender.kind, receiver.kind) or sender.hints == receiver.hints:
        return sender, receiver
    own, theirs = sender.as_digits(), receiver.as_digits()
    return (own, theirs) if own.unit and theirs.unit else (sender, receiver)


class Scaling:
    def __init__(self, sender: FieldSpec, receiver: FieldSpec, rule: RuleKind, approved: bool) -> None:
        """`approved` says that a rule moves the value, or a mapping that was confirmed individually."""
        self.sender, self.receiver, self.rule, self.approved = sender, receiver, rule, approved
        self.rescales = rule.rescales
        self.their_unit = self.unit_for(sender.unit)

    def unit_for(self, unit: Unit | None) -> Unit | None:
        """The receiver's unit for a number in this one. An ISO 8601 duration holds months or seconds."""
        if self.receiver.type.format != "duration":
            return self.receiver.unit
        return read_unit("month" if unit and unit.is_calendar else "s")

    def conversion_from(self, unit: Unit | None) -> Conversion:
        """From a number in `unit` to the receiver's number, the rule's scale and offset included."""
        return self._from_own_unit if unit is self.sender.unit else self._from(unit)

    @cached_property
    def _from_own_unit(self) -> Conversion:
        return self._from(self.sender.unit)

    def _from(self, unit: Unit | None) -> Conversion:
        between = self._between_units(unit)
        return self.rule.rescaled(between) if self.rescales else between

    @cached_property
    def hints_differ(self) -> bool:
        """Whether the two sides' words hint at different units or scales, and nothing settles them."""
        sender, receiver = self.sender, self.receiver
        is_stated = any(spec.unit and not spec.inferred_from for spec in (sender, receiver))
        if self.rescales or is_stated or sender.hints == receiver.hints:
            return False
        if sender.unit and receiver.unit:
            return len(sender.unit.dimensions) == 1 and sender.scale.is_per_another(receiver.scale)
        return self.their_unit == receiver.unit and sender.scale.differs_from(receiver.scale)

    @cached_property
    def encodings_differ(self) -> bool:
        """Whether a schema's `x-scale` or the like stands between the two numbers, and no rule accounts for it."""
        sender, receiver, rule = self.sender, self.receiver, self.rule
        own, theirs = (encoding_of(spec.hints.description, spec.unit) for spec in (sender, receiver))
        is_ruled = self.rescales or rule.values or (isinstance(rule, ComputeRule) and rule.compute.factors)
        return bool(own or theirs) and not is_ruled and (own, sender.unit) != (theirs, receiver.unit)

    @cached_property
    def reads_differences(self) -> bool:
        """Whether a temperature that is sent with its unit is a difference."""
        specs = [self.sender] if self.sender.unit else [self.receiver, self.sender]
        return specs[0].holds_temperatures and any(spec.sense is Sense.DIFFERENCE for spec in specs)

    def ambiguity(self) -> SemanticError:
        specs = self.sender, self.receiver
        hinted = ", and ".join(f"{spec} has {spec.scale.clue or spec.scale.candidates.clue}" for spec in specs)
        stated = " and ".join(f"`--unit {spec.qualified_name}=UNIT` for {spec.ontology.name}" for spec in specs)
        detail = (
            f"their words hint at different units or scales: {hinted}. Give the field a rule with from_unit and"
            " to_unit, or with scale where it is not a unit (scale: 1 if the numbers agree);"
            f" or state both units to `semantic load`, with {stated}"
        )
        return SemanticError(Code.AMBIGUOUS_UNIT, detail)

    def _between_units(self, unit: Unit | None) -> Conversion:
        sender, receiver, theirs = self.sender, self.receiver, self.unit_for(unit)
        if unit and self.rescales and not sender.unit:
            detail = f"{sender} is on a range that has no unit, which a rule rescales; send a bare number"
            raise SemanticError(Code.UNIT_MISMATCH if theirs else Code.UNIT_MISSING, detail)
        if self.hints_differ and not (unit and theirs and not sender.unit):
            raise self.ambiguity()
        if self._clash:
            raise SemanticError(*self._clash)
        if unit and theirs:
            return self._convert(unit, theirs)
        if theirs and not self._may_stand_alone(receiver):
            detail = (
                f"{receiver} is in {theirs.symbol}, and {sender} declares no unit; "
                f'send the value with its unit, as in "5 {theirs.symbol}", or state the sender\'s unit'
            )
            raise SemanticError(Code.UNIT_MISSING, detail)
        if not unit:
            return UNCHANGED
        if sender.unit and self._may_stand_alone(sender):
            return conversion(unit, sender.unit)
        fix = "state the receiver's unit" if sender.unit else "send a bare number, or state the receiver's unit"
        raise SemanticError(Code.UNIT_MISSING, f"the value is in {unit.symbol}, and {receiver} declares no unit; {fix}")

    @cached_property
    def _clash(self) -> tuple[Code, str] | None:
        """Why no number of the sender's field fits the receiver's, even in a unit that converts to both."""
        sender, receiver = self.sender, self.receiver
        if sender.unit and self.their_unit:
            try:
                self._convert(sender.unit, self.their_unit)
            except SemanticError as error:
                if error.code == Code.UNIT_MISMATCH:
                    return Code.UNIT_MISMATCH, error.detail
        if self.encodings_differ:
            own, theirs = (encoding_of(spec.hints.description, spec.unit) or "none" for spec in (sender, receiver))
            detail = (
                f"their schemas give a scale factor or offset, which is not applied: {own} for {sender}, and {theirs}"
                f" for {receiver}; give the field a rule with scale or offset (scale: 1 if the numbers agree)"
            )
            return Code.AMBIGUOUS_UNIT, detail
        bases = (bases_of(spec.name, spec.hints.openings, spec.unit) for spec in (sender, receiver))
        if self.rescales or self.rule.names_a_unit or not (rivals := rival_bases(*bases)):
            return None
        detail = (
            f"{sender} is measured “{rivals[0]}”, and {receiver} “{rivals[1]}”;"
            " give the field a rule with from_unit and to_unit, and the scale or offset that relates the two"
        )
        return Code.AMBIGUOUS_UNIT, detail

    def _may_stand_alone(self, spec: FieldSpec) -> bool:
        """Whether this side's unit lets a number pass though the other side has none."""
        return self.rescales or bool(spec.inferred_from and (self.approved or self._hints_agree))

    @cached_property
    def _hints_agree(self) -> bool:
        return bool(self.sender.scale.units and self.receiver.scale.units) and not self.hints_differ

    def _convert(self, unit: Unit, theirs: Unit) -> Conversion:
        try:
            between = conversion(unit, theirs)
        except SemanticError as error:
            fix = f"; {_SAY_WHICH}" if unit.dimensions == theirs.dimensions and self.receiver.holds_temperatures else ""
            raise SemanticError(error.code, f"{self.receiver} is in {theirs.symbol}: {error.detail}{fix}") from None
        if self.rescales and self._would_stack:
            place = ":".join(str(part) for part in (self.rule.file or "the rules", self.rule.line) if part)
            detail = (
                f"the rule at {place} scales by hand, and {self.sender.unit} would be converted to {theirs} as well;"
                " remove its scale and offset, or give it from_unit and to_unit if both are meant"
            )
            raise SemanticError(Code.AMBIGUOUS_UNIT, detail)
        if between.offset and self._unclear_temperature:
            detail = f"{self._unclear_temperature} may be a temperature difference or a reading; {_SAY_WHICH}"
            raise SemanticError(Code.AMBIGUOUS_UNIT, detail)
        return between

    @cached_property
    def _would_stack(self) -> bool:
        own, theirs = self.sender.unit, self.their_unit
        return bool(own and theirs and not self.rule.names_a_unit and conversion(own, theirs) != UNCHANGED)

    @cached_property
    def _unclear_temperature(self) -> FieldSpec | None:
        return next((spec for spec in (self.sender, self.receiver) if spec.sense is Sense.UNCLEAR), None)
