"""Steps for a quantity that either side writes as a node or as text, or holds to a quantity kind."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from semantic import units
from semantic.errors import Code, SemanticError
from semantic.model import MINTED, Field, Json, Kind, ValueType
from semantic.model.content import NUMBERS
from semantic.model.pointers import KeyPath
from semantic.model.wording import listing, show

from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec, Unmapped
from ..quantity_forms import ABSENT, NamedUnit, QuantityForm, SentQuantity
from ..state import FAILED, TAKEN, CheckState, CheckStep, FixedChange, dry_run
from .object_steps import FieldStep, ObjectStep

_WAYS_KEPT = 256
_NO_PLACE = Unmapped(Code.UNALIGNED_FIELD, "the receiver takes the quantity alone")


def quantity_step(
    compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
) -> CheckStep | None:
    """None where the usual steps apply, at least until lists and unions are resolved."""
    theirs = receiver if isinstance(receiver, FieldSpec) else None
    if not (sender.has_quantity_form or (theirs and theirs.has_quantity_form)):
        return None
    if sender.kind is Kind.LIST or (theirs and theirs.kind in (Kind.LIST, Kind.UNION)):
        return None
    if sender.node and (isinstance(receiver, Unmapped) or _is_plain_object(theirs) or _reads_inside(sender, context)):
        return TakenApartStep(compiler, sender, receiver, context)
    if sender.kind is Kind.OBJECT and not sender.node and theirs and theirs.node:
        if not context.is_entered and compiler.rulebook.for_object(sender, theirs):
            return compiler.with_rules(sender, theirs, context)
        return ObjectStep(compiler, sender, QuantityForm(theirs).object_spec(theirs.unit_text or None), context)
    if sender.kind is Kind.OBJECT and not sender.node:
        return None
    return QuantityStep(compiler, sender, theirs, context)


def _is_plain_object(spec: FieldSpec | None) -> bool:
    if spec is None or spec.node:
        return False
    return spec.kind is Kind.OBJECT or (spec.kind is Kind.ANY and not spec.unit)


def _reads_inside(sender: FieldSpec, context: CompileContext) -> bool:
    """Whether a rule takes the number without its unit, or moves the unit."""
    node = sender.node
    assert node
    return any(
        cursor.rest[0] in (node.own_keys if cursor.bound.targets else node.number_keys) for cursor in context.cursors
    )


class Way(NamedTuple):
    """How a quantity in one unit reaches the receiver."""

    number: CheckStep
    unit: str | None
    unit_keys: dict[str, str]
    others: ObjectStep | None
    """For what a node holds beside its number and unit."""
    converts: bool


class QuantityStep:
    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: FieldSpec | None, context: CompileContext
    ) -> None:
        self.compiler, self.context = compiler, context
        self.own, self.theirs = QuantityForm(sender), QuantityForm(receiver) if receiver else None
        self.way = lru_cache(maxsize=_WAYS_KEPT)(self._way)
        self.required = [own for own in sender.fields if own.required]
        self._reworded = FixedChange(f"written as {receiver} takes it: {receiver.expects}" if receiver else "")

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        is_node = self.own.has_own_keys(value)
        if is_node and at and (tag := _tag_in(self.own.spec, value)):
            return self._run_tagged(value, tag, at, state)
        try:
            sent = self.own.read(value)
            if is_node and self._is_no_quantity(sent):
                return self.as_object.run(value, at, state)
            way = self.way(sent.unit)
        except SemanticError as error:
            return state.reject_for(at, error)
        problems, events = len(state.problems), len(state.events)
        if is_node:
            self._reject_missing(value, sent, at, state)
            if sent.unit is None and len(state.problems) > problems:
                return FAILED
        number = ABSENT if sent.number is ABSENT else way.number.run(sent.number, at, state)
        others = self._carry_others(sent.others, way, at, state) if sent.others else {}
        if number is FAILED or FAILED in others.values() or len(state.problems) > problems:
            return FAILED
        if self.theirs is None:
            return value
        try:
            delivered = self.theirs.write(number, way.unit_keys, way.unit)
        except SemanticError as error:
            return state.reject_for(at, error)
        if self.theirs.node:
            delivered = self._finish(delivered | others, value if is_node else {}, at, state)
        if delivered != value and (len(state.events) == events or type(delivered) is not type(value)):
            state.events.append((self._reworded, at, None, None))
        return delivered

    @cached_property
    def as_object(self) -> ObjectStep:
        theirs = self.theirs.object_spec(None) if self.theirs else None
        step = ObjectStep(self.compiler, self.own.object_spec(None), theirs, self.context)
        if self.theirs and self._carries_any_word:
            step.destinations[self.own.keys[0].name] = step.their_fields[self.theirs.keys[0].name]
        return step

    @cached_property
    def is_one_node(self) -> bool:
        """Whether both sides use the very same class, in the same unit."""
        own, theirs = self.own.spec, self.theirs and self.theirs.spec
        return bool(
            theirs and self.compiler.lookup.same_ontology and (own.type, own.unit) == (theirs.type, theirs.unit)
        )

    def _is_no_quantity(self, sent: SentQuantity) -> bool:
        """A property's value may be any text, and a vendor may count in its own things, such as cloves."""
        if sent.unit is None:
            may_differ = self.theirs is None or (self.theirs.node and not self.theirs.implied)
            return bool(may_differ) and isinstance(sent.number, str | bool)
        is_own = self.own.listed or (self.own.spec.type.concept or "").startswith(MINTED)
        if is_own and (self.theirs is None or self.is_one_node):
            return not units.unit_or_none(sent.unit.text)
        return self.passes_unread(sent.unit)

    def passes_unread(self, unit: NamedUnit) -> bool:
        return self._carries_any_word and bool(unit.spelling) and _is_unknown(unit.text)

    @cached_property
    def _carries_any_word(self) -> bool:
        """Whether both sides name the unit in plain words beside the number, so that "3 boxes" needs no reading."""
        forms = [self.own, self.theirs]
        return not (self.context.rule and self.context.rule.interprets) and all(
            form and form.spec.iri.startswith(MINTED) and not (form.spec.unit or form.kinds) and form.has_word_for_unit
            for form in forms
        )

    def _way(self, sent: NamedUnit | None) -> Way:
        own, theirs, text = self.own, self.theirs, sent.text if sent else None
        if text:
            try:
                unit = units.read_unit(text)
            except SemanticError as error:
                raise SemanticError(error.code, f"the unit of {own.spec} can't be used: {error.detail}") from None
            for form in filter(None, (own, theirs)):
                form.check_kind(unit)
        their_text, keys = theirs.unit_for(sent) if theirs else (None, {})
        sender, receiver = own.number_spec(text), theirs.number_spec(their_text) if theirs else None
        number = self.compiler.step(sender, receiver, replace(self.context, cursors=()))
        others = None
        if own.node:
            place = None if theirs is None else theirs.object_spec(their_text) if theirs.node else _NO_PLACE
            others = ObjectStep(self.compiler, own.object_spec(text), place, replace(self.context, rule=None))
        rescales = bool(self.context.rule and self.context.rule.rescales)
        own_unit, their_unit = sender.with_unit(text).unit, receiver.unit if receiver else None
        converts = bool(own_unit and their_unit and not own_unit.is_as_large_as(their_unit))
        return Way(number, their_text, keys, others, converts or rescales)

    def _carry_others(self, others: dict[str, Json], way: Way, at: KeyPath, state: CheckState) -> dict[str, Json]:
        assert way.others
        out = {}
        for key, member in others.items():
            name, step = way.others.field_step_or_rejection(key)
            delivered = step.run(member, (at, key), state)
            if name is not None and delivered is not TAKEN:
                if _holds_number(member) and (doubt := self.doubt_about(key, way)):
                    delivered = state.reject((at, key), Code.AMBIGUOUS_UNIT, doubt)
                out[name] = delivered
                if name != key:
                    state.events.append((FixedChange(f"{key} → {name}"), (at, key), None, None))
        return out

    def doubt_about(self, key: str, way: Way) -> str | None:
        """Why a number under this key can't stand beside the converted one."""
        assert way.others and self.own.node
        member = way.others.sender.named_member(key)
        is_rescaled = self.context.rule and self.context.rule.rescales
        is_known = key in dict(self.own.node.companions) or (member and member.unit)
        if not way.converts or (is_known and not is_rescaled):
            return None
        return f"{key} may be in the unit of {self.own.spec}, which is converted; state its unit, or give it a rule"

    def _reject_missing(self, value: dict[str, Json], sent: SentQuantity, at: KeyPath, state: CheckState) -> None:
        assert self.own.node
        for own in self.required:
            # A unit that the node fixes goes without saying.
            if own.name not in value and not (sent.unit and any(key.name == own.name for key in self.own.keys)):
                state.reject((at, own.name), Code.MISSING_FIELD, f"{self.own.spec} needs its {own.name}")
        if sent.number is ABSENT and self.theirs and not self.theirs.node:
            key = self.own.node.number_keys[0]
            state.reject((at, key), Code.MISSING_FIELD, f"{self.theirs.spec} is one number; add {key}")

    def _finish(self, node: dict[str, Json], sent: dict[str, Json], at: KeyPath, state: CheckState) -> Json:
        """Between two nodes of one class, a valid one stays as it was written."""
        if self.context.unfinished:
            return node
        if sent and self.is_one_node and not self.context.rule and dry_run(self._receivers_check, sent) == (sent, []):
            return dict(sent)
        for problem in dry_run(self._receivers_check, node)[1]:
            return state.reject(at, problem.code, problem.detail)
        return node

    @cached_property
    def _receivers_check(self) -> CheckStep:
        assert self.theirs
        return self.compiler.for_receiver(self.theirs.object_spec(None))

    def _run_tagged(self, value: dict[str, Json], tag: str, at: KeyPath, state: CheckState) -> Json:
        try:
            sender = _as_tagged(self.own.spec, tag, value[tag])
        except SemanticError as error:
            return state.reject_for((at, tag), error)
        receiver = self.theirs.spec if self.theirs else None
        if receiver and self.is_one_node:
            receiver = replace(sender, role=receiver.role, name=receiver.name)
        rest = {key: member for key, member in value.items() if key != tag}
        out = self.compiler.step(sender, receiver, self.context).run(rest, at, state)
        if isinstance(out, dict) and (receiver is None or self.is_one_node):
            return {tag: value[tag], **out}
        state.events.append((FixedChange("left out: the field implies it"), (at, tag), None, None))
        return out


def _is_unknown(text: str) -> bool:
    """One that has several readings, such as "ton", may mean another thing to the receiver."""
    try:
        units.read_unit(text)
    except SemanticError as error:
        return error.code == Code.UNKNOWN_UNIT
    return False


def _tag_in(spec: FieldSpec, value: dict[str, Json]) -> str | None:
    return next((key for key in ("@type", "type") if key in value and not spec.named_member(key)), None)


def _as_tagged(spec: FieldSpec, tag: str, name: Json) -> FieldSpec:
    """A node may name its class, a narrower one that fixes its unit, or a broader one."""
    ontology, declared = spec.ontology, spec.concept
    assert declared
    for concept in ontology.named(name) if isinstance(name, str) else ():
        if ontology.is_a(declared.iri, concept.iri):
            return spec
        if concept.quantity and ontology.is_a(concept.iri, declared.iri):
            narrower = replace(spec, type=ValueType(Kind.OBJECT, concept=concept.iri), is_rival_option=False)
            fixed = concept.fixed_units
            return narrower.with_unit(fixed[0]) if fixed and fixed != declared.fixed_units else narrower
    detail = f"{spec} must be a {declared.name} or a kind of it, not {show(name)}; leave {tag} out"
    raise SemanticError(Code.UNKNOWN_CONCEPT, detail)


def _holds_number(value: Json) -> bool:
    if isinstance(value, list | tuple):
        return any(isinstance(item, NUMBERS) for item in value)
    if isinstance(value, str):
        return value.lstrip("+-").replace(".", "", 1).isdecimal()
    return isinstance(value, NUMBERS) and not isinstance(value, bool)


class ConsumeStep:
    """For a unit's key, once the number has taken the unit along."""

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        return TAKEN


class TakenApartStep:
    """A node whose keys go separate ways, by rules or into a plain object. Its number keeps its unit."""

    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> None:
        self.own = own = QuantityForm(sender)
        self.compiler, self.receiver, self.context = compiler, receiver, context
        is_free_form = isinstance(receiver, FieldSpec) and _is_plain_object(receiver) and receiver.concept is None
        if isinstance(receiver, FieldSpec) and receiver.node:
            theirs = QuantityForm(receiver)
            receiver = theirs.object_spec(theirs.spec.unit_text or None)
        elif isinstance(receiver, FieldSpec) and receiver.kind is not Kind.OBJECT:
            receiver = receiver.narrowed(Kind.OBJECT) if is_free_form else _NO_PLACE
        unit = None if is_free_form and own.requires_unit else own.spec.unit_text or None
        self.step = ObjectStep(compiler, own.object_spec(unit), receiver, replace(context, rule=None))
        names = {key.name for key in own.keys}
        moved = any(cursor.rest[0] in names and cursor.bound.targets for cursor in context.cursors)
        mapped = not (isinstance(receiver, FieldSpec) and receiver.is_taken_apart) and any(
            isinstance(self.step.destinations[name], Field) for name in names
        )
        tested = any(each.pointer[-1] in names for c in context.cursors for each in c.bound.rule.when if each.pointer)
        self.unit_goes_alone = moved or mapped or is_free_form
        """Whether the unit has a way of its own, on which the number's meaning then rests."""
        self.takes_unit_along = not (self.unit_goes_alone or tested)
        if not self.unit_goes_alone:
            self.step.field_steps |= dict.fromkeys(names, FieldStep(None, ConsumeStep()))
            self.step.renamed = {key: each for key, each in self.step.renamed.items() if key not in names}

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        own = self.own
        assert own.node
        if not own.has_own_keys(value):
            if self.unit_goes_alone and own.keys:
                detail = f"{own.spec} is split up for the receiver; send it as {{{listing(own.node.own_keys)}}}"
                return state.reject(at, Code.WRONG_TYPE, detail)
            value = {own.node.number_keys[0]: value} | {key.name: None for key in own.keys}
            return self.step.run(value, at, state)
        try:
            if at and (tag := _tag_in(own.spec, value)):
                sender = _as_tagged(own.spec, tag, value[tag])
                rest = {key: member for key, member in value.items() if key != tag}
                state.events.append((FixedChange("left out: the field implies it"), (at, tag), None, None))
                return self.compiler.step(sender, self.receiver, self.context).run(rest, at, state)
            unit = own.unit_named_in(value) or own.implied
        except SemanticError as error:
            return state.reject_for(at, error)
        if unit and self.takes_unit_along and not (len(own.listed) == 1 and own.spec.unit):
            measured = (key for key in own.node.number_keys if isinstance(value.get(key), NUMBERS))
            value = value | {key: {"value": value[key], "unit": unit.text} for key in measured}
        return self.step.run(value, at, state)
