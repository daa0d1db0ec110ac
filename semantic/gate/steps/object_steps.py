"""The step for an object: each field follows its mapping, and both sides' required fields must be there."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from semantic import limits
from semantic.errors import Code, did_you_mean
from semantic.model import MINTED, Concept, Field, Json, Kind, Status, ValueType
from semantic.model.pointers import KeyPath, format_key, pointer_to
from semantic.model.wording import listing, show

from ..constraints import wrong_type
from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec, Unmapped
from ..quantity_forms import counterpart_in_node
from ..state import (
    FAILED,
    TAKEN,
    ChangeSource,
    CheckState,
    CheckStep,
    FixedChange,
    PartialObject,
    RejectStep,
    UnjudgedStep,
)
from .defaults import Defaults
from .reference_steps import ReferenceStep, referred_to
from .unit_labels import UnitLabels, against_implied_label

_FIXED = FixedChange("filled in: the sender's class fixes it")
_LAYOUTS_KEPT = 64
_NO_RULE_READS_IT = "no rule reads it; leave it out, or add a rule to move or drop it"


class FieldStep(NamedTuple):
    name: str | None
    """The receiver's name for the field, if it has a destination."""
    step: CheckStep


@dataclass(frozen=True, slots=True)
class Layout:
    """For keys that are known to be sound in this order. Only their values are left to check."""

    fields: Sequence[tuple[str, str, Callable[[Json, KeyPath, CheckState], Json]]]
    """Each key, with the receiver's name for it and what runs its step."""
    renames: bool


class ObjectStep(ChangeSource):
    """A field's step is compiled when it is first used, so that large and recursive ontologies cost nothing."""

    only_renames = True

    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> None:
        self.compiler, self.sender, self.receiver, self.context = compiler, sender, receiver, context
        self.fields = {own.name: own for own in sender.fields}
        self.their_fields = {own.name: own for own in receiver.fields} if isinstance(receiver, FieldSpec) else {}
        self.barred = sender.barred
        self.their_barred = receiver.barred if isinstance(receiver, FieldSpec) else {}
        self.destinations = {name: self._route(own) for name, own in self.fields.items()}
        self.renamings = {
            name: to.name for name, to in self.destinations.items() if isinstance(to, Field) and to.name != name
        }
        self.renamed = {old: (format_key(old), f"{old} → {new}") for old, new in self.renamings.items()}
        self.required = {name for name, own in self.fields.items() if own.required and not context.is_dropped}
        self.needed = {name for name, own in self.their_fields.items() if own.required and not context.unfinished}
        self.unfinished = context.unfinished
        self.is_open = sender.other_member() is not None
        self.field_steps: dict[str, FieldStep] = {}
        defaults = Defaults(compiler, sender, receiver, context, self.destinations)
        is_read = receiver is not None or bool(context.cursors)
        self.defaults = defaults if is_read and any(own.default is not None for own in sender.fields) else None
        self.fixed = {
            own.name: json.loads(own.implied or "")
            for own in sender.fields
            if own.is_fixed and own.implied and defaults.must_be_told(own)
        }
        self.labels = UnitLabels.of(compiler, sender, receiver, context)
        self.layouts: dict[tuple[str, ...], Layout] = {}
        self.keeps_layouts = not (context.cursors or self.unfinished or self.labels)

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if not isinstance(value, dict):
            return self._run_no_object(value, at, state)
        keys = tuple(value)
        layout, depth = self.layouts.get(keys), state.depth
        if layout is None or depth >= limits.MESSAGE_DEPTH:
            return self._run_object(value, keys, at, state)
        out = {}
        state.depth = depth + 1
        for key, name, run in layout.fields:
            out[name] = run(value[key], (at, key), state)
        state.depth = depth
        if layout.renames:
            state.events.append((self, at, keys, None))
        return out

    def _run_object(self, value: Json, keys: tuple[str, ...], at: KeyPath, state: CheckState) -> Json:
        if at and "@id" in value and len(value) == 1 and self.reference:
            return self.reference.run(value, at, state)
        if at and ("type" in value or "@type" in value) and (tag := self.sender.tag_in(value)):
            return self._run_tagged(value, tag, at, state)
        if self.fixed and not value.keys() >= self.fixed.keys():
            value = self._with_fixed_values(value, at, state)
            keys = tuple(value)
        state.depth += 1
        if state.depth > limits.MESSAGE_DEPTH:
            raise state.too_deep(at)
        out: dict[str, Json] = {}
        if self.unfinished:
            out = PartialObject()
            out.origin = self, at, value
        field_steps = self.field_steps
        for key in keys:
            field = field_steps.get(key) or self.field_step_or_rejection(key)
            delivered, name = field.step.run(value[key], (at, key), state), field.name
            if name is not None and delivered is not TAKEN:
                out[name] = self._reject_conflict(value, name, at, state) if name in out else delivered
        if self.defaults or self.labels:
            self._relate_fields(value, out, at, state)
        state.depth -= 1
        renames = not self.renamed.keys().isdisjoint(keys)
        if not (value.keys() >= self.required and out.keys() >= self.needed):
            self._reject_missing(value, out, at, state)
        elif self.keeps_layouts and len(out) == len(keys):
            self._keep_layout(value, renames)
        if renames:
            state.events.append((self, at, keys, None))
        return out

    def _keep_layout(self, value: dict[str, Json], renames: bool) -> None:
        """After an object whose fields each had a place of their own, and lacked nothing for either side."""
        steps = self.field_steps
        if self.defaults or len(self.layouts) >= _LAYOUTS_KEPT or not steps.keys() >= value.keys():
            return
        if "@id" not in value and not self.sender.tag_in(value):
            fields = [(key, steps[key].name or "", steps[key].step.run) for key in value]
            self.layouts[tuple(value)] = Layout(fields, renames)

    def field_step(self, key: str) -> FieldStep:
        """For a declared field, or any key of an open object."""
        if key not in self.field_steps:
            if key in self.fields:
                self.field_steps[key] = self._declared_field_step(self.fields[key])
            elif key in self.named_elsewhere:
                self.field_steps[key] = self._free_form_step(key)
            else:
                return FieldStep(None if self.free_form_step.name is None else key, self.free_form_step.step)
        return self.field_steps[key]

    @cached_property
    def named_elsewhere(self) -> set[str]:
        """The keys that the receiver or a rule names."""
        return {*self.their_fields, *self.their_barred, *self.context.next_keys}

    @cached_property
    def reference(self) -> ReferenceStep | None:
        """For an IRI in the object's place."""
        receiver = _unread_inside(self.sender) if self.context.cursors and self.receiver else self.receiver
        return ReferenceStep(self.compiler.lookup, self.sender, receiver) if self.sender.takes_references else None

    @cached_property
    def free_form_step(self) -> FieldStep:
        return self._free_form_step(None)

    def keys_for(self, their_name: str) -> list[str]:
        """The sender's fields that the alignment leads to one of the receiver's."""
        return [name for name, to in self.destinations.items() if isinstance(to, Field) and to.name == their_name]

    def _run_no_object(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if self.reference and referred_to(value):
            return self.reference.run(value, at, state)
        return state.reject_for(at, wrong_type(self.sender, value))

    def _with_fixed_values(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        state.events += [(_FIXED, (at, key), None, None) for key in self.fixed if key not in value]
        return {**value, **{key: member for key, member in self.fixed.items() if key not in value}}

    def _relate_fields(self, value: Json, out: Json, at: KeyPath, state: CheckState) -> None:
        """What can be settled only once all the fields that were sent are through."""
        if defaults := self.defaults:
            self._fill_defaults(defaults, value, out, at, state)
        if self.labels:
            self.labels.check(value, out, self.field_step, at, state)

    def _fill_defaults(self, defaults: Defaults, value: Json, out: Json, at: KeyPath, state: CheckState) -> None:
        for default in defaults.differing():
            if default.key in value or (not default.cursor and default.theirs.name in out):
                continue
            place = at, default.key
            if defaults.waits_for_rules:
                assert state.rule_inputs
                state.rule_inputs.omitted.append((default, place, out))
            elif pointer_to(place) not in state.problems:
                name, step = self.field_step(default.key)
                delivered = step.run(default.value, place, state)
                default.explain(place, state)
                if name is not None:
                    out[name] = delivered
        if defaults.known == []:
            self.defaults = None

    def _route(self, own: Field) -> Field | Unmapped | None:
        receiver = self.receiver
        if isinstance(receiver, Unmapped):
            return unread(own)
        if receiver is None or receiver.concept is None:
            return None
        route = counterpart_in_node(self.sender, own, receiver) or self.compiler.lookup.field(
            own, receiver.fields, receiver.concept.name
        )
        if own.name == "type" and self.sender.implies_type:
            is_implied = isinstance(route, Unmapped) or (receiver.implies_type and route.name == "type")
            return None if is_implied else route
        if isinstance(route, Unmapped):
            return self._tag_route(own, receiver) or self._barred_route(own) or route
        return unread(own) if self._is_taken_apart(own, route.value) else route

    def _tag_route(self, own: Field, receiver: FieldSpec) -> Field | None:
        """Two discriminators only say which concept this is, so the concepts' mapping is theirs too."""
        tag, their_tag, lookup = self.sender.type.tag, receiver.type.tag, self.compiler.lookup
        if not (tag and their_tag and own.name == tag.field):
            return None
        theirs = self.their_fields.get(their_tag.field)
        is_refused = theirs and any(
            row.target == theirs.iri and row.status == Status.REJECTED for row in lookup.rows(own.iri)
        )
        is_mapped = receiver.type.concept in lookup.targets(self.sender.type.concept or "")
        return theirs if is_mapped and not is_refused else None

    def _barred_route(self, own: Field) -> Unmapped | None:
        for theirs in self.their_barred.values():
            if theirs.iri in self.compiler.lookup.targets(own.iri):
                detail = f"{own.name} can't be delivered: the receiver's {theirs.name} is {theirs.one_way}"
                return Unmapped(Code.UNALIGNED_FIELD, f"{detail}; leave it out, or add a rule to drop it")
        return None

    def _is_taken_apart(self, own: Field, theirs: ValueType) -> bool:
        """Whether rules read inside a field that its mapping could not carry whole, such as an object for a text."""
        inside = [
            cursor for cursor in self.context.into_field(own.name).cursors if cursor.rest and cursor.bound.targets
        ]
        if node := self.sender.ontology.quantity_of(own.value.element):
            inside = [cursor for cursor in inside if cursor.rest[-1] in node.own_keys]
        if not inside or theirs.element.kind in (Kind.ANY, Kind.UNION):
            return False
        if own.value.element.kind is Kind.OBJECT and theirs.element.kind is not Kind.OBJECT:
            return True
        return own.value.kind is Kind.LIST and theirs.kind is not Kind.LIST and any(c.names_item for c in inside)

    def _declared_field_step(self, own: Field) -> FieldStep:
        route, member = self.destinations[own.name], self.sender.member(own)
        approved = isinstance(route, Field) and self.compiler.lookup.is_approved(own.iri, route.iri)
        context = self.context.into_field(own.name, approved=approved, required=own.required)
        if isinstance(route, Unmapped):
            return FieldStep(None, self.compiler.step(member, route, context))
        if not isinstance(self.receiver, FieldSpec):
            return FieldStep(own.name, self.compiler.step(member, None, context))
        if route is None and self.receiver.concept:
            return FieldStep(None, self.compiler.step(member, None, context))
        if route is None:
            return FieldStep(own.name, self.compiler.step(member, self.receiver.named_member(own.name), context))
        member, theirs = self.compiler.lookup.with_temperature(member, self.receiver.member(route))
        differences = self.compiler.rulebook.differences
        refusal = differences.against_mapping(self.sender.member(own), self.receiver.member(route))
        if refusal := refusal or against_implied_label(self, member, theirs):
            return FieldStep(None, self.compiler.step(member, refusal, context))
        return FieldStep(route.name, self.compiler.step(member, theirs, context))

    def _free_form_step(self, key: str | None) -> FieldStep:
        """A free-form key has no mapping, so it can only stay a free-form key."""
        member = self.sender.other_member()
        assert member
        theirs = self.receiver
        if isinstance(theirs, FieldSpec) and self.sender.concept and theirs.concept:
            ends = replace(member, iri=self.sender.concept.iri), replace(theirs, iri=theirs.concept.iri)
            theirs = self.compiler.rulebook.differences.against_mapping(*ends) or theirs
            if self.sender.concept.is_schemaless or (ends[1].concept and ends[1].concept.is_schemaless):
                theirs = Unmapped(Code.UNALIGNED_FIELD, _NO_RULE_READS_IT)
        if isinstance(theirs, FieldSpec):
            detail = f"{theirs} takes no such free-form key; leave it out, or add a rule to move or drop it"
            is_free = key not in self.their_fields and key not in self.their_barred
            theirs = (is_free and theirs.other_member()) or Unmapped(Code.UNALIGNED_FIELD, detail)
        name = None if isinstance(theirs, Unmapped) else key or ""
        return FieldStep(
            name, self.compiler.step(member, theirs, self.context.into_field(key, approved=self.context.approved))
        )

    def field_step_or_rejection(self, key: Json) -> FieldStep:
        if key in self.barred:
            detail = f"{key} is {self.barred[key].one_way}, so this message can't have it; leave it out"
            return FieldStep(None, RejectStep(Code.UNKNOWN_FIELD, detail))
        if key in self.fields or (self.is_open and isinstance(key, str)):
            return self.field_step(key)
        if self.context.is_dropped:
            return FieldStep(None, UnjudgedStep())
        if key == "@id" and self.sender.concept and not self.sender.concept.iri.startswith(MINTED):
            return FieldStep(key, ReferenceStep(self.compiler.lookup, self.sender, self.receiver, is_id=True))
        owner = self.sender.concept.name if self.sender.concept else self.sender.name
        hint = did_you_mean(str(key), self.fields) or f"; its fields are {listing(self.fields) or 'none'}"
        return FieldStep(None, RejectStep(Code.UNKNOWN_FIELD, f"{owner} has no field {show(key)}{hint}"))

    def _reject_conflict(self, value: Json, name: str, at: KeyPath, state: CheckState) -> Json:
        rivals = [key for key in self.keys_for(name) if key in value]
        for key in rivals:
            detail = f"{' and '.join(rivals)} would fill the receiver's one field {name}; send only one of them"
            state.reject((at, key), Code.UNALIGNED_FIELD, detail)
        return FAILED

    def _reject_missing(self, value: Json, out: Json, at: KeyPath, state: CheckState) -> None:
        for key, detail in self._missing(value, out):
            state.reject((at, key), Code.MISSING_FIELD, detail)

    def _missing(self, value: Json, out: Json) -> Iterator[tuple[str, str]]:
        for name, own in self.fields.items():
            if name in self.required and name not in value and not self.sender.may_lack(name, value):
                member = self.sender.member(own)
                yield name, f"{member} is required; add it as {member.expects}"
        for name in self.their_fields:
            if name in self.needed and name not in out and not self._receiver_may_lack(name, out):
                yield self.missing_for_receiver(name)

    def _receiver_may_lack(self, name: str, out: Json) -> bool:
        return isinstance(self.receiver, FieldSpec) and self.receiver.may_lack(name, out)

    def missing_for_receiver(self, name: str) -> tuple[str, str]:
        """The key under which the sender would supply one of the receiver's required fields, and why it must."""
        assert isinstance(self.receiver, FieldSpec)
        theirs = self.receiver.member(self.their_fields[name])
        keys = sorted(self.keys_for(name), key=lambda key: key not in self.required)
        if keys:
            return keys[0], f"{theirs} is required; add {keys[0]} as {self.sender.member(self.fields[keys[0]]).expects}"
        return name, f"{theirs} is required, and nothing of the sender's fills it; accept a mapping or add a rule"

    def _run_tagged(self, value: Json, tag: str, at: KeyPath, state: CheckState) -> Json:
        declared, concept = self.sender.concept, self.sender.kind_named(value[tag])
        assert declared
        if concept is None:
            detail = f"{self.sender} must be a {declared.name} or a kind of it, not {show(value[tag])}; leave {tag} out"
            return state.reject((at, tag), Code.UNKNOWN_CONCEPT, detail)
        theirs, receiver = self._their_tag(concept, declared), self.receiver
        if isinstance(theirs, Unmapped):
            return state.reject((at, tag), theirs.code, theirs.detail)
        if theirs and isinstance(receiver, FieldSpec) and receiver.concept:
            receiver = receiver.as_concept(theirs)
        rest = {key: member for key, member in value.items() if key != tag}
        context = replace(self.context, rivals=(), is_entered=False)
        out = self.compiler.step(self.sender.as_concept(concept), receiver, context).run(rest, at, state)
        if isinstance(out, dict) and isinstance(receiver, FieldSpec):
            if theirs:
                out[theirs.type_key] = receiver.ontology.name_in_messages(theirs)
            if not theirs or (theirs.type_key, theirs.name) != (tag, value[tag]):
                detail = f"{value[tag]} → {theirs.name}" if theirs else "left out: the field implies it"
                state.events.append((FixedChange(detail), (at, tag), None, None))
        return out

    def _their_tag(self, concept: Concept, declared: Concept) -> Concept | Unmapped | None:
        """The concept that the receiver is told of, where its field does not already imply it."""
        lookup, receiver = self.compiler.lookup, self.receiver
        if not isinstance(receiver, FieldSpec) or concept.is_derived:
            return None
        if receiver.concept is None:
            # A free-form object keeps the sender's names, that of its class too.
            return None if concept.iri == declared.iri else concept
        if lookup.same_ontology and concept.iri == receiver.concept.iri and not concept.iri.startswith(MINTED):
            return concept
        route, broader = lookup.concept(concept), receiver.type.broader
        if broader and isinstance(route, Concept) and lookup.target.is_kind_of(route.iri, broader):
            return route
        return lookup.kind(concept, declared, receiver.concept, self.context.rivals)


def unread(own: Field) -> Unmapped:
    return Unmapped(Code.UNALIGNED_FIELD, f"{own.name} can't be delivered: {_NO_RULE_READS_IT}")


def _unread_inside(spec: FieldSpec) -> Unmapped:
    return Unmapped(Code.UNALIGNED_FIELD, f"rules read inside {spec}; send the object's own fields, not a reference")
