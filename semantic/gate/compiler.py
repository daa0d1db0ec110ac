"""Compiles a pair of ontologies, lazily: a plan for each of the sender's concepts, and a step for each value."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import ANY, Alignment, Concept, Fault, Json, Kind, Ontology, Rules
from semantic.model.operation_rows import operations_of
from semantic.model.wording import listing, show

from .constraints import allows_null
from .context import CompileContext, Destination
from .convert import Converter
from .entities import Entity
from .field_spec import FieldSpec, Unmapped
from .json_forms import JsonForms
from .layouts import layout_clash
from .lookup import MappingLookup, with_reference_rows
from .quantity_forms import kind_clash
from .residue import Residue
from .rule_binding import BoundRule
from .rulebook import Rulebook
from .rules.apply import RulesStep
from .rules.empty_values import EmptyValues
from .rules.evaluate import TableStep
from .rules.read import LeftoverStep, ReadStep
from .state import CheckStep, RejectStep, UnjudgedStep
from .steps.kind_steps import KindStep
from .steps.list_steps import ListStep, WrapStep
from .steps.object_steps import ObjectStep
from .steps.place_steps import PlaceStep
from .steps.quantity_steps import quantity_step
from .steps.reference_steps import IndividualStep, TextReferenceStep, is_text_for_reference
from .steps.residue_steps import ResidueStep
from .steps.scalar_steps import ScalarStep, scalar_step
from .steps.union_steps import ImpliedObjectStep, NullStep, ReceiverUnionStep, SenderUnionStep, UntypedStep
from .steps.wrapped_quantity_steps import wrapped_quantity_step
from .union_options import UnionOptions

_PLAIN = CompileContext()
_CONTAINERS = (Kind.OBJECT, Kind.LIST)


class Compiler:
    def __init__(self, lookup: MappingLookup, rulebook: Rulebook | None = None, *, judges_residue: bool = True) -> None:
        self.lookup, self.rulebook = lookup, rulebook or Rulebook(lookup.source, lookup.target)
        self._judges_residue = judges_residue
        self._options: dict[FieldSpec, UnionOptions] = {}
        self._canonical: dict[int, Compiler] = {}
        self._steps: dict[tuple[FieldSpec, Destination, CompileContext], CheckStep] = {}
        self._ruled: dict[tuple[FieldSpec, FieldSpec, CompileContext], CheckStep] = {}

    def step(self, sender: FieldSpec, receiver: Destination = None, context: CompileContext = _PLAIN) -> CheckStep:
        key = sender, receiver, context
        return self._steps.get(key) or self._steps.setdefault(key, self._build(*key))

    def options_of(self, union: FieldSpec) -> UnionOptions:
        return self._options.get(union) or self._options.setdefault(union, UnionOptions(union))

    def for_receiver(self, receiver: FieldSpec) -> CheckStep:
        """Checks a value that is already in the receiver's terms, such as a rule's constant."""
        return self._within_receiver.step(receiver, receiver)

    def for_canonical_form(self, spec: FieldSpec, wanted: FieldSpec | None = None) -> CheckStep:
        """Writes a value as its own side's schema describes it, or in the `wanted` form of that side."""
        if id(spec.ontology) not in self._canonical:
            lookup = MappingLookup(spec.ontology, spec.ontology, Alignment(), {})
            self._canonical[id(spec.ontology)] = Compiler(lookup, judges_residue=False)
        return self._canonical[id(spec.ontology)].step(spec, wanted or spec)

    def for_empty_values(self, sender: FieldSpec, receiver: Destination, context: CompileContext) -> EmptyValues | None:
        return EmptyValues(self, sender, receiver, context) if context.cursors else None

    def with_rules(self, sender: FieldSpec, receiver: FieldSpec, context: CompileContext) -> CheckStep:
        """For an object whose class is settled on both sides."""
        rules = self.rulebook.for_object(sender, receiver)
        if isinstance(rules, Unmapped):
            return self._reject_step(sender, rules.code, rules.detail)
        context = replace(context, is_entered=True)
        if not rules:
            return self.step(sender, receiver, context)
        key = sender, receiver, context
        return self._ruled.get(key) or self._ruled.setdefault(key, RulesStep(self, *key, rules))

    @cached_property
    def _within_receiver(self) -> Compiler:
        lookup = MappingLookup(self.lookup.target, self.lookup.target, Alignment(), {})
        return Compiler(lookup, judges_residue=self._judges_residue)

    def _build(self, sender: FieldSpec, receiver: Destination, context: CompileContext) -> CheckStep:
        if any(not cursor.rest for cursor in context.cursors):
            return ReadStep(self, sender, receiver, context)
        if context.is_dropped and receiver is None:
            if not (context.cursors or context.tested):
                return UnjudgedStep()
            inside = self._for_sender(sender.compiled, None, context)
            return NullStep(inside, None, self.for_empty_values(sender, None, context))
        if fault := _fault_of(sender):
            return RejectStep(fault.code, f"{sender} is faulty in its ontology: {fault.detail}")
        theirs = receiver if isinstance(receiver, FieldSpec) else None
        if sender.type.places or (theirs and theirs.type.places):
            return PlaceStep(self, sender, receiver, context)
        if sender.type.has_residue or (theirs and theirs.type.has_residue):
            step = self.step(sender.compiled, theirs.compiled if theirs else receiver, context)
            return self._with_residue(
                step, Residue(sender, sender.type), Residue(theirs, theirs.type) if theirs else None, context
            )
        return self._without_residue(sender, receiver, context)

    def _with_residue(
        self, step: CheckStep, own: Residue, theirs: Residue | None, context: CompileContext
    ) -> CheckStep:
        is_needed = own.has_checks or (theirs and (theirs.has_checks or theirs.refusal))
        return (
            ResidueStep(self, step, own, theirs, context)
            if is_needed and self._judges_residue and not context.is_dropped
            else step
        )

    def _object_step(self, sender: FieldSpec, receiver: Destination, context: CompileContext) -> CheckStep:
        return self._with_concepts_residue(ObjectStep(self, sender, receiver, context), sender, receiver, context)

    def _with_concepts_residue(
        self, step: CheckStep, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> CheckStep:
        theirs = Residue(receiver, receiver.concept) if isinstance(receiver, FieldSpec) else None
        return self._with_residue(step, Residue(sender, sender.concept), theirs, context)

    def _without_residue(self, sender: FieldSpec, receiver: Destination, context: CompileContext) -> CheckStep:
        if isinstance(receiver, Unmapped):
            if context.cursors and sender.kind in (*_CONTAINERS, Kind.ANY, Kind.UNION):
                return LeftoverStep(
                    self._for_sender(sender, receiver, context),
                    self.step(sender),
                    EmptyValues(self, sender, receiver, context),
                )
            return self._reject_step(sender, receiver.code, receiver.detail)
        if receiver and (fault := _fault_of(receiver)):
            return self._reject_step(sender, fault.code, f"{receiver} is faulty in its ontology: {fault.detail}")
        if receiver and context.rule and context.rule.values and sender.kind is not Kind.LIST:
            table = TableStep(self, sender, receiver, context.rule)
            is_listed = any(choice.iri for choice in sender.type.choices or ())
            return IndividualStep(table, sender, receiver) if is_listed else table
        step = self._for_sender(sender, receiver, context)
        if any(choice.iri for choice in sender.type.choices or ()):
            step = IndividualStep(step, sender, receiver)
        if sender.type.is_implied and receiver and receiver.type.is_implied and not (context.rule or context.cursors):
            step = ImpliedObjectStep(step, self.step(sender.typed(ANY), receiver.typed(ANY), context))
        return (
            NullStep(step, receiver, self.for_empty_values(sender, receiver, context)) if allows_null(sender) else step
        )

    def _for_sender(self, sender: FieldSpec, receiver: Destination, context: CompileContext) -> CheckStep:
        is_carried = sender.kind is not Kind.LIST and not context.cursors
        if is_carried and isinstance(receiver, FieldSpec) and (clash := kind_clash(sender, receiver, context.rule)):
            return self._reject_step(sender, Code.UNIT_MISMATCH, clash)
        if sender.kind is Kind.UNION:
            return SenderUnionStep(self, sender, receiver, context)
        if sender.kind is Kind.ANY:
            return UntypedStep(self, sender, receiver, context)
        ends = self, sender, receiver, context
        if quantity := wrapped_quantity_step(*ends) or quantity_step(*ends):
            return self._with_concepts_residue(quantity, sender, receiver, context)
        if sender.kind in _CONTAINERS and sender.type.choices is not None:
            return ScalarStep(sender, None)
        if isinstance(receiver, FieldSpec):
            return self._for_both(sender, receiver, context)
        if sender.kind is Kind.OBJECT:
            return self._object_step(sender, receiver, context)
        if sender.kind is Kind.LIST:
            return ListStep(self, sender, receiver, context)
        return scalar_step(sender, None)

    def _for_both(self, sender: FieldSpec, receiver: FieldSpec, context: CompileContext) -> CheckStep:
        if receiver.kind is Kind.UNION:
            return ReceiverUnionStep(self, sender, receiver, context)
        if clash := layout_clash(sender, receiver, context):
            return self._reject_step(sender, Code.UNALIGNED_VALUE, clash)
        if sender.kind is Kind.LIST:
            return ListStep(self, sender, receiver, context)
        if receiver.kind is Kind.LIST and receiver.takes_lone_value:
            return WrapStep(self.step(sender, receiver.item, context), sender, receiver, context)
        if is_text_for_reference(sender, receiver) and not (
            context.cursors or (context.rule and (context.rule.converts or context.rule.case))
        ):
            return TextReferenceStep(self, sender, receiver)
        if receiver.kind is Kind.ANY:
            receiver = receiver.narrowed(_delivered_kind(sender, context))
        if sender.kind is not Kind.OBJECT:
            return scalar_step(sender, Converter(sender, receiver, self.lookup, context.rule, context.approved))
        if receiver.kind is not Kind.OBJECT or receiver.type.choices is not None:
            return self._reject_step(sender, Code.WRONG_TYPE, f"{receiver} must be {receiver.expects}, not an object")
        if sender.unit != receiver.unit and not (
            sender.is_taken_apart or context.cursors or (sender.is_map and receiver.is_map)
        ):
            detail = f"{sender} and {receiver} differ in the unit of the numbers inside them; move each by a rule"
            return self._reject_step(sender, Code.UNIT_MISSING, detail)
        if not context.is_entered and (step := self._by_kind(sender, receiver, context)):
            return step
        return self._object_step(sender, receiver, context)

    def _by_kind(self, sender: FieldSpec, receiver: FieldSpec, context: CompileContext) -> CheckStep | None:
        """For a nested object that has rules, or whose class the receiver's field does not imply."""
        own, expected = sender.concept, receiver.concept
        if any(self.rulebook.for_object(sender.typed(option), receiver) for option in sender.type.options):
            detail = f"{sender} fits several of its options, and one has rules; send an object that fits one alone"
            return self._reject_step(sender, Code.UNALIGNED_FIELD, detail)
        is_unchanged = self.lookup.same_ontology and own == expected
        theirs = self.lookup.kind(own, own, expected, context.rivals) if own and expected and not is_unchanged else None
        if theirs is None and not self.rulebook.for_object(sender, receiver):
            return None
        tagged = self.step(sender, receiver, replace(context, is_entered=True))
        if isinstance(theirs, Unmapped):
            return KindStep(sender, tagged, self._reject_step(sender, theirs.code, theirs.detail), None)
        untagged = self.with_rules(sender, receiver.as_concept(theirs) if theirs else receiver, context)
        return KindStep(sender, tagged, untagged, theirs)

    def _reject_step(self, sender: FieldSpec, code: Code, detail: str) -> CheckStep:
        return RejectStep(code, detail, self.step(sender))


def _fault_of(spec: FieldSpec) -> Fault | None:
    return spec.fault or (spec.concept.fault if spec.concept else None)


def _delivered_kind(sender: FieldSpec, context: CompileContext) -> Kind:
    """What a value becomes for a receiver that takes any kind."""
    if context.rule and context.rule.delivered_kind and sender.kind is not Kind.OBJECT:
        return context.rule.delivered_kind
    if context.rule and context.rule.times:
        return Kind.NUMBER if context.rule.times.writes_epoch else Kind.TEXT
    return Kind.NUMBER if sender.kind is Kind.INTEGER else sender.kind


@dataclass(frozen=True, slots=True)
class ConceptPlan:
    target: Concept
    step: CheckStep
    rules: tuple[BoundRule, ...]
    source_key: str
    target_key: str
    """The keys that name the two concepts."""
    target_name: str
    entity: Entity | None = None
    json_forms: JsonForms | None = None
    via: tuple[str, ...] = ()
    """The shared ontologies that it goes through."""


class Planner:
    def __init__(
        self,
        source: Ontology,
        target: Ontology,
        alignment: Alignment,
        rules: Rules,
        opposite: Rules,
        *,
        keeps_exact: bool = False,
    ) -> None:
        self._keeps_exact = keeps_exact
        self.rulebook = Rulebook(source, target, rules, opposite)
        self._alignment = alignment.between(source, target)
        self.unused_rows = len(alignment) - len(self._alignment)
        if self.unused_rows > 0:
            self._alignment = with_reference_rows(self._alignment, alignment, source, target)
        self.limits = {row.operation for row in self._alignment if row.operation}
        self.lookup = self._lookup_with(source, target, self._alignment.within())
        self.compiler = Compiler(self.lookup, self.rulebook)
        self.by_name: dict[str, ConceptPlan] = {}

    def named(self, name: Json) -> ConceptPlan:
        """Raises for a concept that is unknown, faulty or unmapped."""
        try:
            return self.by_name[name]
        except (KeyError, TypeError):
            pass
        return self.by_name.setdefault(name, self.for_concept(self.concept_named(name)))

    def for_concept(self, concept: Concept) -> ConceptPlan:
        compiler = self._compiler_for(concept)
        route = compiler.lookup.concept(concept)
        if concept.fault:
            raise SemanticError(concept.fault.code, f"the sender's {concept.name} is faulty: {concept.fault.detail}")
        if isinstance(route, Unmapped):
            raise SemanticError(route.code, route.detail)
        target = route
        if target.fault:
            raise SemanticError(
                Code.UNALIGNED_CONCEPT, f"the receiver's {target.name} is faulty: {target.fault.detail}"
            )
        sender = FieldSpec.root(self.lookup.source, "sender", concept)
        receiver = FieldSpec.root(self.lookup.target, "receiver", target)
        rules = self.rulebook.for_object(sender, receiver)
        if isinstance(rules, Unmapped):
            raise SemanticError(rules.code, rules.detail)
        return self.plan_of(concept, target, compiler.with_rules(sender, receiver, _PLAIN), rules)

    def target_for(self, concept: Concept) -> Concept | Unmapped:
        return self._compiler_for(concept).lookup.concept(concept)

    def plan_of(self, concept: Concept, target: Concept, step: CheckStep, rules: tuple[BoundRule, ...]) -> ConceptPlan:
        name, entity = self.lookup.target.name_in_messages(target), Entity.between(concept, target)
        ours, theirs = self.lookup.source, self.lookup.target
        forms = JsonForms(ours, concept, theirs, target) if ours.has_encodings or theirs.has_encodings else None
        return ConceptPlan(target, step, rules, concept.type_key, target.type_key, name, entity, forms)

    def _compiler_for(self, concept: Concept) -> Compiler:
        """An operation with mappings of its own shares no steps with the others."""
        if not self.limits:
            return self.compiler
        source, target = self.lookup.source, self.lookup.target
        certain, possible = operations_of(source, concept)
        route = self._lookup_with(source, target, self._alignment.within(certain, possible)).concept(concept)
        if isinstance(route, Concept):
            their_certain, their_possible = operations_of(target, route)
            certain, possible = certain | their_certain, possible | their_possible
        if self.limits.isdisjoint(certain | possible):
            return self.compiler
        return Compiler(self._lookup_with(source, target, self._alignment.within(certain, possible)), self.rulebook)

    def _lookup_with(self, source: Ontology, target: Ontology, alignment: Alignment) -> MappingLookup:
        return MappingLookup(source, target, alignment, self.rulebook.targets, keeps_exact=self._keeps_exact)

    def message_concepts(self) -> list[Concept]:
        return [each for each in self.lookup.source.concepts.values() if each.is_message]

    def concept_named(self, name: Json) -> Concept:
        source = self.lookup.source
        found = source.named(name) if isinstance(name, str) else []
        if len(found) == 1:
            return found[0]
        if found:
            detail = f"several concepts of {source.name} are called {show(name)}: {listing(c.iri for c in found)}"
            raise SemanticError(Code.UNKNOWN_CONCEPT, detail)
        names = [concept.name for concept in self.message_concepts()]
        hint = (did_you_mean(name, names) if isinstance(name, str) else "") or f"; it has {listing(names) or 'none'}"
        if name is None:
            raise SemanticError(Code.UNKNOWN_CONCEPT, f'the content needs a "type": a concept of {source.name}{hint}')
        raise SemanticError(Code.UNKNOWN_CONCEPT, f"{source.name} has no concept {show(name)}{hint}")
