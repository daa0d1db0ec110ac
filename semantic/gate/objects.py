"""The step for an object: each field follows its route, and both sides' required fields must be there."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from semantic import limits
from semantic.errors import Code, did_you_mean
from semantic.model import MINTED, Concept, Field, Json, Kind, ValueType
from semantic.model.wording import listing, show

from .defaults import Defaults
from .endings import Note, Refusal
from .judging import wrong_type
from .routes import Route
from .sides import Nowhere, Side
from .trail import FAILED, TAKEN, Actor, Place, Step, Trail, pointer_to
from .ways import Compiles, Destination, Way


class Slot(NamedTuple):
    name: str | None
    """The receiver's name for the field, if it has a way there."""
    step: Step


class ObjectStep(Actor):
    """A field's step is compiled when it is first used, so that large and recursive ontologies cost nothing."""

    only_renames = True

    def __init__(self, compiler: Compiles, sender: Side, receiver: Destination, way: Way) -> None:
        self.compiler, self.sender, self.receiver, self.way = compiler, sender, receiver, way
        self.fields = {own.name: own for own in sender.fields}
        self.their_fields = {own.name: own for own in receiver.fields} if isinstance(receiver, Side) else {}
        self.routes = {name: self._route(own) for name, own in self.fields.items()}
        self.renamings = {
            name: f"{name} → {to.name}" for name, to in self.routes.items() if isinstance(to, Field) and to.name != name
        }
        self.renamed = set(self.renamings)
        self.required = {name for name, own in self.fields.items() if own.required}
        self.needed = {name for name, own in self.their_fields.items() if own.required and not way.unfinished}
        self.unfinished = way.unfinished
        self.is_open = sender.other_member() is not None
        self.slots: dict[str, Slot] = {}
        has_defaults = receiver is not None and any(own.default is not None for own in sender.fields)
        self.defaults = Defaults(compiler, sender, receiver, way, self.routes) if has_defaults else None

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        if not isinstance(value, dict):
            return trail.refuse_for(at, wrong_type(self.sender, value))
        if at and ("type" in value or "@type" in value) and (tag := self._tag_in(value)):
            return self._run_tagged(value, tag, at, trail)
        trail.depth += 1
        if trail.depth > limits.MESSAGE_DEPTH:
            raise trail.too_deep(at)
        out: dict[str, Json] = {}
        slots = self.slots
        for key, member in value.items():
            name, step = slots.get(key) or self._slot_or_refusal(key)
            delivered = step.run(member, (at, key), trail)
            if name is not None and delivered is not TAKEN:
                out[name] = self._refuse_rivals(value, name, at, trail) if name in out else delivered
        if defaults := self.defaults:
            self._fill_defaults(defaults, value, out, at, trail)
        trail.depth -= 1
        if not (value.keys() >= self.required and out.keys() >= self.needed):
            self._refuse_missing(value, out, at, trail)
        if self.unfinished or not self.renamed.isdisjoint(value):
            trail.events.append((self, at, tuple(value), out))
        return out

    def describe(self, at: Place, sent: tuple[str, ...], delivered: Json) -> Iterable[tuple[Place, str]]:
        return [((at, key), self.renamings[key]) for key in sent if key in self.renamed]

    def new_names(self, at: Place, sent: tuple[str, ...]) -> Iterable[tuple[Place, str]]:
        return [((at, key), to.name) for key in sent if isinstance(to := self.routes.get(key), Field)]

    def slot(self, key: str) -> Slot:
        """For a declared field, or any key of an open object."""
        if key not in self.slots:
            if key in self.fields:
                self.slots[key] = self._field_slot(self.fields[key])
            elif key in self.their_fields or key in self.way.next_keys:
                self.slots[key] = self._other_slot(key)
            else:
                return Slot(None if self.other_slot.name is None else key, self.other_slot.step)
        return self.slots[key]

    @cached_property
    def other_slot(self) -> Slot:
        return self._other_slot(None)

    def keys_for(self, their_name: str) -> list[str]:
        """The sender's fields that the alignment leads to one of the receiver's."""
        return [name for name, to in self.routes.items() if isinstance(to, Field) and to.name == their_name]

    def _fill_defaults(self, defaults: Defaults, value: Json, out: Json, at: Place, trail: Trail) -> None:
        for default in defaults.differing():
            if default.key in value or (not default.cursor and default.theirs.name in out):
                continue
            place = at, default.key
            if defaults.waits_for_rules:
                trail.events.append((default, place, None, out))
            elif pointer_to(place) not in trail.problems:
                name, step = self.slot(default.key)
                delivered = step.run(default.value, place, trail)
                default.account_for(place, trail)
                if name is not None:
                    out[name] = delivered
        if defaults.known == []:
            self.defaults = None

    def _route(self, own: Field) -> Field | Nowhere | None:
        receiver = self.receiver
        if isinstance(receiver, Nowhere):
            return _unread(own)
        if receiver is None or receiver.concept is None:
            return None
        route = self.compiler.routes.field(own, receiver.fields, receiver.concept.name)
        return _unread(own) if isinstance(route, Field) and self._is_taken_apart(own, route.value) else route

    def _is_taken_apart(self, own: Field, theirs: ValueType) -> bool:
        """Whether rules read inside a field that its mapping could not carry whole, such as an object for a text."""
        inside = [cursor for cursor in self.way.into_field(own.name).cursors if cursor.rest and cursor.rule.targets]
        if not inside or theirs.element.kind in (Kind.ANY, Kind.UNION):
            return False
        if own.value.element.kind is Kind.OBJECT and theirs.element.kind is not Kind.OBJECT:
            return True
        return own.value.kind is Kind.LIST and theirs.kind is not Kind.LIST and any(c.names_item for c in inside)

    def _field_slot(self, own: Field) -> Slot:
        route, member = self.routes[own.name], self.sender.member(own)
        approved = isinstance(route, Field) and self.compiler.routes.is_approved(own.iri, route.iri)
        way = self.way.into_field(own.name, approved=approved)
        if isinstance(route, Nowhere):
            return Slot(None, self.compiler.step(member, route, way))
        if not isinstance(self.receiver, Side):
            return Slot(own.name, self.compiler.step(member, None, way))
        if route is None:
            return Slot(own.name, self.compiler.step(member, self.receiver.named_member(own.name), way))
        member, theirs = self.compiler.routes.with_temperature(member, self.receiver.member(route))
        return Slot(route.name, self.compiler.step(member, theirs, way))

    def _other_slot(self, key: str | None) -> Slot:
        """A free-form key has no mapping, so it can only stay a free-form key."""
        member = self.sender.other_member()
        assert member
        theirs = self.receiver
        if isinstance(theirs, Side):
            detail = f"{theirs} takes no such free-form key; leave it out, or add a rule to move or drop it"
            theirs = (key not in self.their_fields and theirs.other_member()) or Nowhere(Code.UNALIGNED_FIELD, detail)
        name = None if isinstance(theirs, Nowhere) else key or ""
        return Slot(name, self.compiler.step(member, theirs, self.way.into_field(key, approved=self.way.approved)))

    def _slot_or_refusal(self, key: Json) -> Slot:
        if key in self.fields or (self.is_open and isinstance(key, str)):
            return self.slot(key)
        owner = self.sender.concept.name if self.sender.concept else self.sender.name
        hint = did_you_mean(str(key), self.fields) or f"; its fields are {listing(self.fields) or 'none'}"
        return Slot(None, Refusal(Code.UNKNOWN_FIELD, f"{owner} has no field {show(key)}{hint}"))

    def _refuse_rivals(self, value: Json, name: str, at: Place, trail: Trail) -> Json:
        rivals = [key for key in self.keys_for(name) if key in value]
        for key in rivals:
            detail = f"{' and '.join(rivals)} would fill the receiver's one field {name}; send only one of them"
            trail.refuse((at, key), Code.UNALIGNED_FIELD, detail)
        return FAILED

    def _refuse_missing(self, value: Json, out: Json, at: Place, trail: Trail) -> None:
        for key, detail in self._missing(value, out):
            trail.refuse((at, key), Code.MISSING_FIELD, detail)

    def _missing(self, value: Json, out: Json) -> Iterator[tuple[str, str]]:
        for name, own in self.fields.items():
            if own.required and name not in value:
                member = self.sender.member(own)
                yield name, f"{member} is required; add it as {member.expects}"
        for name in self.their_fields:
            if name in self.needed and name not in out:
                yield self.missing_for_receiver(name)

    def missing_for_receiver(self, name: str) -> tuple[str, str]:
        """The key under which the sender would supply one of the receiver's required fields, and why it must."""
        assert isinstance(self.receiver, Side)
        theirs = self.receiver.member(self.their_fields[name])
        keys = sorted(self.keys_for(name), key=lambda key: key not in self.required)
        if keys:
            return keys[0], f"{theirs} is required; add {keys[0]} as {self.sender.member(self.fields[keys[0]]).expects}"
        return name, f"{theirs} is required, and nothing of the sender's fills it; accept a mapping or add a rule"

    def _tag_in(self, value: Json) -> str | None:
        """The key by which a nested object names its own concept. It need not."""
        if self.sender.concept and not self.is_open:
            return next((key for key in ("@type", "type") if key in value and key not in self.fields), None)
        return None

    def _run_tagged(self, value: Json, tag: str, at: Place, trail: Trail) -> Json:
        ontology, declared = self.sender.ontology, self.sender.concept
        assert declared
        named = ontology.named(value[tag]) if isinstance(value[tag], str) else []
        fitting = [each for each in named if ontology.is_a(each.iri, declared.iri)]
        if len(fitting) != 1:
            detail = f"{self.sender} must be a {declared.name} or a kind of it, not {show(value[tag])}; leave {tag} out"
            return trail.refuse((at, tag), Code.UNKNOWN_CONCEPT, detail)
        theirs = self._their_tag(fitting[0], declared)
        if isinstance(theirs, Nowhere):
            return trail.refuse((at, tag), theirs.code, theirs.detail)
        receiver = _as(self.receiver, theirs) if theirs and isinstance(self.receiver, Side) else self.receiver
        rest = {key: member for key, member in value.items() if key != tag}
        out = self.compiler.step(_as(self.sender, fitting[0]), receiver, self.way).run(rest, at, trail)
        if isinstance(out, dict) and isinstance(receiver, Side):
            if theirs:
                out[theirs.type_key] = theirs.name
            if not theirs or (theirs.type_key, theirs.name) != (tag, value[tag]):
                detail = f"{value[tag]} → {theirs.name}" if theirs else "left out: the field implies it"
                trail.events.append((Note(detail), (at, tag), None, None))
        return out

    def _their_tag(self, concept: Concept, declared: Concept) -> Concept | Nowhere | None:
        """The concept that the receiver is told of, where its field does not already imply it."""
        routes, expected = self.compiler.routes, isinstance(self.receiver, Side) and self.receiver.concept
        if not expected:
            return None
        route = routes.concept(concept)
        if isinstance(route, Route) and routes.target.is_a(route.target.iri, expected.iri):
            unchanged = routes.same_ontology and not route.target.iri.startswith(MINTED)
            return route.target if unchanged or route.target.iri != expected.iri else None
        if concept.iri == declared.iri or routes.may_fall_back([concept.iri], expected):
            return None
        detail = f"no accepted mapping leads from {concept.name} to a kind of {expected.name}; accept one"
        return Nowhere(Code.UNALIGNED_CONCEPT, detail)


def _unread(own: Field) -> Nowhere:
    detail = f"{own.name} can't be delivered: no rule reads it; leave it out, or add a rule to move or drop it"
    return Nowhere(Code.UNALIGNED_FIELD, detail)


def _as(side: Side, concept: Concept) -> Side:
    return replace(side, type=ValueType(Kind.OBJECT, concept=concept.iri))
