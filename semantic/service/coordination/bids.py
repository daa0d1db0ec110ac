"""Compares a task's bids. The gate has already translated each into the manager's vocabulary and units."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from fractions import Fraction
from typing import Literal, TypeAlias, get_args

from sqlalchemy import Connection, select

from semantic import units
from semantic._util.json_codec import read_decimal
from semantic.acl import Conversation
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Concept, Field, Json, Kind, Ontology, ValueType
from semantic.model.content import NUMBERS, identity_of, type_in
from semantic.model.content_terms import concept_named, field_named, nested_concept
from semantic.model.pointers import Pointer, format_pointer, parse_pointer
from semantic.model.values import UnitBasis
from semantic.model.wording import describe_type, listing, show
from semantic.responses import Bid
from semantic.store import tables

from ..meanings import Edition
from ..stored_values import read_stored
from .denominations import label_kind, labels_of, repeats_unit

Preference: TypeAlias = Literal["lowest", "highest"]

_MESSAGES, _DELIVERIES = tables.messages.c, tables.deliveries.c
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,9})?")


@dataclass(frozen=True, slots=True)
class BidTerms:
    """How bids are compared, in the manager's vocabulary."""

    bid: str
    by: str
    prefer: Preference
    require: dict[str, Json]
    unit: str | None = None

    def under(self, ontology: Ontology) -> "BidTerms":
        """With the concept's wire name and the compared field's unit. Raises where they don't fit the ontology."""
        if self.prefer not in get_args(Preference):
            raise SemanticError(Code.BAD_TERMS, "prefer is lowest or highest")
        found = ontology.named(self.bid)
        if len(found) != 1:
            hint = did_you_mean(self.bid, (concept.name for concept in ontology.concepts.values()))
            raise SemanticError(Code.BAD_TERMS, f"{ontology.name} has no single concept named {show(self.bid)}{hint}")
        for place, value in self.require.items():
            _declared_at(place, found[0], ontology)
            if not (isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))):
                raise SemanticError(Code.BAD_TERMS, f"require gives {show(place)} one string, number or boolean")
        owners, field = _declared_at(self.by, found[0], ontology)
        if node := ontology.quantity_of(field.value.element):
            return replace(self, by=format_pointer((*_keys(self.by), node.number_keys[0]))).under(ontology)
        if not _may_be_number(field.value):
            detail = f"bids are compared by a number, and {field.name} is {describe_type(field.value)}"
            raise SemanticError(Code.BAD_TERMS, detail)
        if not (field.unit and field.unit.basis is UnitBasis.DECLARED):
            self._check_like_amounts(labels_of(field, owners, ontology))
        return replace(self, bid=found[0].name, unit=field.unit.text if field.unit else None)

    def _check_like_amounts(self, labels: list[tuple[Pointer, Field]]) -> None:
        """Requires a fixed currency or unit field, since the gate can't compare 5 beside "USD" with 6 beside "EUR"."""
        required = set(map(_keys, self.require))
        for keys, label in labels:
            if keys not in required and len(label.value.element.choices or ()) != 1:
                place = format_pointer(keys) if len(keys) > 1 else label.name
                detail = f"{self.by} means nothing without {place}; say in require which one the bids must have"
                raise SemanticError(Code.BAD_TERMS, detail)


@dataclass(frozen=True, slots=True)
class RankedBid(Bid):
    reply_with: str | None
    worth: Fraction = Fraction(0)
    """The exact amount."""
    denomination: frozenset[tuple[str, object]] = frozenset()
    """What it is counted in: the place and value of each field that says so."""


def ranked_bids(
    connection: Connection,
    id: str,
    conversation: Conversation,
    terms: BidTerms,
    own: Ontology | None,
    misreading: Callable[[Json, Edition], str | None],
    now: datetime,
    since: int,
) -> list[RankedBid]:
    """The best first and the excluded last. Of equal bids, the one that was stored first is better.

    `own` is the manager's ontology, or None if the terms no longer hold under it. `misreading` says why the
    manager would now misread an envelope that it got. Only the bids after the serial `since` count.
    """
    # A proposal that was set aside and replayed is there twice.
    delivered = delivered_in(connection, id, conversation.initiator, "propose", since)
    proposals = {each[0]["sender"]: each for each in delivered}
    bids = [_bid(proposal, terms, own, misreading(proposal, edition)) for proposal, edition in proposals.values()]
    bids = [_if_standing(bid, conversation, now) for bid in bids]
    denominations = {bid.denomination for bid in bids if bid.excluded is None}
    if len(denominations) > 1:
        differing = frozenset.union(*denominations) - frozenset.intersection(*denominations)
        why = f"the bids differ in {listing(sorted({place for place, _ in differing}))}; say in require which counts"
        bids = [replace(bid, excluded=bid.excluded or why) for bid in bids]
    sign = 1 if terms.prefer == "lowest" else -1
    return sorted(bids, key=lambda bid: (bid.excluded is not None, sign * bid.worth))


def delivered_in(
    connection: Connection, id: str, receiver: str, performative: str, since: int
) -> Iterator[tuple[dict[str, Json], Edition]]:
    """The envelopes of one performative that an agent got in a conversation, oldest first."""
    query = (
        select(_DELIVERIES.envelope, _DELIVERIES.ontology, _DELIVERIES.revision)
        .join(tables.messages, _MESSAGES.id == _DELIVERIES.message)
        .where(_MESSAGES.conversation == id, _MESSAGES.id > since, _DELIVERIES.receiver == receiver)
        .order_by(_MESSAGES.id)
    )
    found = ((read_stored(row.envelope), Edition.of(row)) for row in connection.execute(query).all())
    return ((envelope, edition) for envelope, edition in found if envelope["performative"] == performative)


def _bid(proposal: dict[str, Json], terms: BidTerms, own: Ontology | None, change: str | None) -> RankedBid:
    content = proposal.get("content")
    bid = RankedBid(proposal["sender"], None, None, proposal.get("reply_with"))
    if own is None:
        return replace(bid, excluded="the manager's ontology changed meanwhile")
    if change:
        return replace(bid, excluded=change)
    concept, [expected] = concept_named(type_in(content), own), own.named(terms.bid)
    if not (concept and _is_kind_of(concept, expected, own)):
        return replace(bid, excluded=f"its content's type is not {terms.bid}")
    offer = _Offer(content, concept, own)
    for place, wanted in terms.require.items():
        if identity_of(given := offer.value_at(_keys(place))) != identity_of(wanted):
            return replace(bid, excluded=f"its {place} is {show(given)}, not {show(wanted)}")
    try:
        amount, worth = offer.amount_at(terms.by, terms.unit)
        denomination = offer.denomination_of(_keys(terms.by), terms.unit)
    except SemanticError as error:
        return replace(bid, excluded=error.detail)
    return replace(bid, amount=amount, worth=worth, denomination=denomination)


def _if_standing(bid: RankedBid, conversation: Conversation, now: datetime) -> RankedBid:
    part = None if bid.excluded else conversation.part_of(bid.worker)
    if part and part.state != "proposed" and bid.worker not in conversation.winners:
        return replace(bid, excluded=f"the worker's state had become {part.state}")
    if part and part.state == "proposed" and part.reply_by and now > part.reply_by:
        return replace(bid, excluded="the offer had lapsed")
    return bid


@dataclass(frozen=True, slots=True)
class _Offer:
    """A bid's content, read under the classes that it names, whose units and defaults may be their own."""

    content: Json
    concept: Concept
    ontology: Ontology

    def value_at(self, keys: Pointer) -> Json:
        return self._walk(keys)[2]

    def amount_at(self, place: str, unit: str | None) -> tuple[Json, Fraction]:
        """In that unit: as it is shown, and exactly."""
        _, field, amount = self._walk(_keys(place))
        if isinstance(amount, str) and _DECIMAL.fullmatch(amount):
            amount = read_decimal(amount)
        if field is None or isinstance(amount, bool) or not isinstance(amount, NUMBERS):
            raise SemanticError(Code.WRONG_TYPE, f"it has no single number for {place}")
        if not (field.unit and unit) or field.unit.text == unit:
            return amount, units.exact(amount)
        pair = (units.read_unit(text, difference=field.unit.difference) for text in (field.unit.text, unit))
        worth = units.conversion(*pair).apply(units.exact(amount))
        return units.plain(worth), worth

    def denomination_of(self, keys: Pointer, unit: str | None) -> frozenset[tuple[str, object]]:
        owners, field, _ = self._walk(keys)
        assert field
        places = [place for place, _ in labels_of(field, owners, self.ontology)]
        for place, owner in owners:
            extra = (name for name in self.value_at(place) if not field_named(name, owner))
            places += [(*place, name) for name in extra if label_kind(Field("", name))]
        labels = ((format_pointer(place), self.value_at(place)) for place in places)
        stated = {place: label for place, label in labels if not repeats_unit(label, field)}
        # A subclass may give a unit to a field that has none in the class that the terms name.
        if field.unit and not unit:
            stated[f"the unit of {field.name}"] = field.unit.text
        return frozenset((place, identity_of(value)) for place, value in stated.items() if value is not None)

    def _walk(self, keys: Pointer) -> tuple[list[tuple[Pointer, Concept]], Field | None, Json]:
        """The objects on the way to a place, its field, and the value that is stated or implied there."""
        owners: list[tuple[Pointer, Concept]] = []
        value, field = self.content, None
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                return owners, None, None
            owner = nested_concept(value, field.value, self.ontology) if field else None if depth else self.concept
            owners += [(keys[:depth], owner)] if owner else []
            field = field_named(key, owner)
            value = value[key] if key in value else _implied(field)
            value = value[0] if isinstance(value, list) and len(value) == 1 else value
        return owners, field, value


def _implied(field: Field | None) -> Json:
    """What a field that is left out stands for: the only value that it may have, or else its default."""
    choices = field and field.value.element.choices
    return choices[0].value if choices and len(choices) == 1 else read_stored((field and field.default) or "null")


def _is_kind_of(concept: Concept, expected: Concept, ontology: Ontology) -> bool:
    same = (each.iri for each in ontology.concepts.values() if expected.iri in each.equivalents)
    return any(ontology.is_a(concept.iri, iri) for iri in (expected.iri, *expected.equivalents, *same))


def _may_be_number(declared: ValueType) -> bool:
    """Exact amounts are often sent as text."""
    value = declared.element
    is_plain_text = value.kind is Kind.TEXT and value.format in (None, "decimal") and value.choices is None
    return value.is_numeric or is_plain_text or value.kind is Kind.ANY or any(map(_may_be_number, value.options))


def _keys(place: str) -> Pointer:
    return parse_pointer(place) if place.startswith("/") else (place,)


def _declared_at(place: str, concept: Concept, ontology: Ontology) -> tuple[list[tuple[Pointer, Concept]], Field]:
    """The objects on the way to a name or JSON Pointer, and the field that it leads to."""
    keys = _keys(place)
    owners: list[tuple[Pointer, Concept]] = [((), concept)]
    for depth, key in enumerate(keys[:-1], 1):
        inner = ontology.concepts.get(_field(key, concept).value.element.concept or "")
        if inner is None:
            raise SemanticError(Code.BAD_TERMS, f"{key} of {concept.name} has no fields")
        concept = inner
        owners.append((keys[:depth], concept))
    return owners, _field(keys[-1], concept)


def _field(name: str, concept: Concept) -> Field:
    if field := field_named(name, concept):
        return field
    hint = did_you_mean(name, (field.name for field in concept.fields))
    raise SemanticError(Code.BAD_TERMS, f"{concept.name} has no field {show(name)}{hint}")
