"""Messages whose own `type` field names their concept, as in NGSI. They need no second key."""

from __future__ import annotations

from dataclasses import dataclass

from semantic.model import Concept, Json, Verdict
from semantic.model.content import identity_of

from .state import CheckState


@dataclass(frozen=True, slots=True)
class Entity:
    source: Concept
    target: Concept
    source_name: str
    """What the sender's `type` field holds where the message does not give it twice. Empty if it can't."""
    names_source: bool
    names_target: bool
    requires_type: bool

    @classmethod
    def between(cls, source: Concept, target: Concept) -> Entity | None:
        own, theirs = source.type_field, target.type_field
        if not (own or theirs):
            return None
        required = bool(theirs and theirs.required)
        return cls(source, target, source.name if own else "", source.names_itself, target.names_itself, required)

    def verdict(
        self, name: str, sent: Json, delivered: Json, type_key: str | None, state: CheckState
    ) -> Verdict | None:
        """None where the receiver is told of its concept in the usual way. `type_key` is None for bare fields."""
        target = self.target.name
        if self.names_target and (type_key or self.requires_type or (self.names_source and "type" in sent)):
            delivered = {"type": target, **delivered}
        if type_key and not (self.target.type_field and delivered.get("type") == target):
            return None
        if type_key == "@type" and self.source_name and "type" in sent:
            delivered = {"@type": target, **delivered}
        if identity_of(delivered) == identity_of(sent):
            return Verdict("accepted", delivered)
        is_kept = name == target and all(sent.get(key) == delivered.get(key) for key in ("type", "@type"))
        state.retyping = None if is_kept else ("/type", name, target)
        return Verdict("translated", delivered, state)
