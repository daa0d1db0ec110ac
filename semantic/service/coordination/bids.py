"""Compares a task's bids. The gate has already translated each into the manager's vocabulary and units."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, TypeAlias, get_args

from sqlalchemy import Connection, select

from semantic.acl import Conversation
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Concept, Field, Json, Ontology
from semantic.model.content import type_in
from semantic.model.pointers import parse_pointer
from semantic.model.wording import describe_type, show
from semantic.responses import Bid
from semantic.store import tables

from ..stored_values import read_stored

Preference: TypeAlias = Literal["lowest", "highest"]

_MESSAGES, _DELIVERIES = tables.messages.c, tables.deliveries.c
_NAMES_A_UNIT = re.compile(r"(?i:currency|\Accy\Z)|(?:\A|_)units?\Z|Units?\Z")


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
            _field_at(place, found[0], ontology)
            if not (isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))):
                raise SemanticError(Code.BAD_TERMS, f"require gives {show(place)} one text, number or boolean")
        owner, field = _field_at(self.by, found[0], ontology)
        if not field.value.element.is_numeric:
            detail = f"bids are compared by a number, and {field.name} is {describe_type(field.value)}"
            raise SemanticError(Code.BAD_TERMS, detail)
        if field.unit is None:
            self._check_like_amounts(owner)
        return replace(self, bid=found[0].name, unit=field.unit.text if field.unit else None)

    def _check_like_amounts(self, owner: Concept) -> None:
        """Requires a fixed currency or unit field, since the gate can't compare 5 beside "USD" with 6 beside "EUR"."""
        required = {_keys(place) for place in self.require}
        for field in owner.fields:
            keys = (*_keys(self.by)[:-1], field.name)
            if _NAMES_A_UNIT.search(field.name) and not field.value.element.is_numeric and keys not in required:
                detail = f"{self.by} means nothing without {field.name}; say in require which one the bids must have"
                raise SemanticError(Code.BAD_TERMS, detail)


@dataclass(frozen=True, slots=True)
class RankedBid(Bid):
    reply_with: str | None


def ranked_bids(
    connection: Connection, id: str, conversation: Conversation, terms: BidTerms, now: datetime
) -> list[RankedBid]:
    """The best first and the excluded last. Of equal bids, the one that was stored first is better."""
    bids = [_bid(proposal, conversation, terms, now) for proposal in _proposals(connection, id, conversation.initiator)]
    sign = 1 if terms.prefer == "lowest" else -1
    return sorted(bids, key=lambda bid: (bid.excluded is not None, sign * (bid.amount or 0)))


def _proposals(connection: Connection, id: str, manager: str) -> Iterator[dict[str, Json]]:
    query = (
        select(_DELIVERIES.envelope)
        .join(tables.messages, _MESSAGES.id == _DELIVERIES.message)
        .where(_MESSAGES.conversation == id, _DELIVERIES.receiver == manager)
        .order_by(_MESSAGES.id)
    )
    envelopes = map(read_stored, connection.scalars(query))
    return (envelope for envelope in envelopes if envelope["performative"] == "propose")


def _bid(proposal: dict[str, Json], conversation: Conversation, terms: BidTerms, now: datetime) -> RankedBid:
    worker, content = proposal["sender"], proposal.get("content")
    bid = RankedBid(worker, None, None, proposal.get("reply_with"))
    if type_in(content) != terms.bid:
        return replace(bid, excluded=f"its content's type is not {terms.bid}")
    if type(amount := _value_at(terms.by, content)) not in (int, float):
        return replace(bid, excluded=f"it has no single number for {terms.by}")
    for place, wanted in terms.require.items():
        if (given := _value_at(place, content)) != wanted:
            return replace(bid, excluded=f"its {place} is {show(given)}, not {show(wanted)}")
    bid, part = replace(bid, amount=amount), conversation.part_of(worker)
    if part and part.state != "proposed" and worker not in conversation.winners:
        return replace(bid, excluded=f"the worker's state had become {part.state}")
    if part and part.state == "proposed" and part.reply_by and now > part.reply_by:
        return replace(bid, excluded="the offer had lapsed")
    return bid


def _keys(place: str) -> tuple[str, ...]:
    return parse_pointer(place) if place.startswith("/") else (place,)


def _value_at(place: str, content: Json) -> Json:
    for key in _keys(place):
        content = content.get(key) if isinstance(content, dict) else None
    return content


def _field_at(place: str, concept: Concept, ontology: Ontology) -> tuple[Concept, Field]:
    """The field that a name or JSON Pointer leads to, and the concept that has it."""
    *way, last = _keys(place)
    for key in way:
        inner = ontology.concepts.get(_field(key, concept).value.element.concept or "")
        if inner is None:
            raise SemanticError(Code.BAD_TERMS, f"{key} of {concept.name} has no fields")
        concept = inner
    return concept, _field(last, concept)


def _field(name: str, concept: Concept) -> Field:
    fields = {field.name: field for field in concept.fields}
    if name not in fields:
        raise SemanticError(Code.BAD_TERMS, f"{concept.name} has no field {show(name)}{did_you_mean(name, fields)}")
    return fields[name]
