"""Whether stored content still means what it did under the revision of an ontology in which it was written.

Waiting messages, rejections, tasks, bids and marks each record that `Edition`, and all are judged here.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from semantic import units
from semantic.acl.content import read_declared
from semantic.errors import SemanticError
from semantic.gate.json_ld import JsonLdReading, may_be_json_ld
from semantic.model import Concept, Field, FieldUnit, Json, Kind, Ontology, ValueType
from semantic.model.content import NUMBERS
from semantic.model.ontology import Term
from semantic.model.values import UnitBasis
from semantic.model.wording import show

from .registry.gate_cache import Snapshot
from .registry.ontologies import Ontologies
from .stored_values import AnyRow

_EDITIONS_KEPT = 16
# These say which term it is and what was only guessed of it, so fixing a rejection may alter them.
_IRI, _HINT = "IRI", "hinted unit"

_Facts: TypeAlias = dict[tuple[str, str, str], dict[str, object]]
"""By place, concept and field, what is said of each term that some content uses. A concept's own have no field."""


class Edition(NamedTuple):
    """One revision of one ontology, as its two columns hold it. Release 0.1.0 did not record the revision."""

    ontology: str | None
    revision: int | None

    @classmethod
    def of(cls, row: AnyRow) -> "Edition":
        return cls(row.ontology, row.revision)

    @classmethod
    def current(cls, snapshot: Snapshot, ontology: str | None) -> "Edition":
        version = snapshot.ontologies.get(ontology or "")
        return cls(ontology, version.revision if version else None)

    @classmethod
    def spoken_by(cls, snapshot: Snapshot, agent: str) -> "Edition":
        settings = snapshot.agents.get(agent)
        return cls.current(snapshot, settings.ontology if settings else None)


class Meanings:
    def __init__(self, ontologies: Ontologies) -> None:
        self._load = lru_cache(_EDITIONS_KEPT)(ontologies.get)

    def change_in(
        self, envelope: Mapping[str, Json], then: Edition, now: Edition, *, gains: bool = False
    ) -> str | None:
        """Why an envelope's content would be misread now, or None if it means the same.

        With `gains`, a term may have been given what it lacked, such as a unit, since that is how a rejection is fixed.
        """
        content = envelope.get("content")
        if then == now and then.revision is not None:
            return None
        if not (isinstance(content, dict) or (isinstance(content, str) and envelope.get("language"))):
            is_number = isinstance(content, NUMBERS) and not isinstance(content, bool)
            return (
                "a bare number holds only in its own ontology" if is_number and then.ontology != now.ontology else None
            )
        if now.ontology is None or now.revision is None:
            return f"the ontology {then.ontology}, or the agent that spoke it, has been removed"
        if then.ontology is None or then.revision is None:
            return f"{now.ontology} has changed since an earlier release stored this, which kept no earlier revision"
        before, after = (_facts_of(envelope, self._load(*edition)) for edition in (then, now))
        if what := _difference(before, after, gains):
            return f"{what} has changed between revision {then.revision} of {then.ontology} and {_worded(now, then)}"
        return None


def _worded(now: Edition, then: Edition) -> str:
    return f"revision {now.revision}" if now.ontology == then.ontology else f"revision {now.revision} of {now.ontology}"


def _difference(before: _Facts, after: _Facts, gains: bool) -> str | None:
    for term, was in before.items():
        now = after.get(term, {})
        for aspect in (*was, *now):
            may_differ = gains and (aspect in (_IRI, _HINT) or not was.get(aspect))
            if (was.get(aspect) or None) != (now.get(aspect) or None) and not may_differ:
                name = ".".join(filter(None, term[1:]))
                return f"the {aspect} of {name}" if was and now else name
    return None


def _facts_of(envelope: Mapping[str, Json], ontology: Ontology) -> _Facts:
    content = envelope["content"]
    if isinstance(content, str):
        with suppress(SemanticError):
            content = (read_declared(envelope, ontology) or envelope)["content"]
    walk = _Walk(ontology)
    walk.visit(content, [], "")
    if isinstance(content, dict) and (ontology.contexts or may_be_json_ld(content)):
        walk.visit(JsonLdReading(ontology, content).content, [], "")
    return walk.facts


class _Walk:
    """Follows content through an ontology. An object counts as every concept that it may be."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self.facts: _Facts = {}

    def visit(self, value: Json, types: list[ValueType], place: str) -> None:
        if isinstance(value, list):
            for item in value:
                self.visit(item, types, place)
            return
        members = value if isinstance(value, dict) else {}
        map_values = [one for each in types if each.kind is Kind.OBJECT for one in _within(each.item)]
        inner = {key: list(map_values) for key in members}
        for concept in self._concepts_of(members, types):
            if isinstance(value, dict) or concept.quantity:
                self._note(concept, members, place)
                fields = {field.name: field.value for field in concept.fields}
                for key in members:
                    inner[key] += _within(fields.get(key) or concept.other_fields)
        for key, member in members.items():
            self.visit(member, list({id(each): each for each in inner[key]}.values()), f"{place}/{key}")

    def _concepts_of(self, members: dict[str, Json], types: list[ValueType]) -> Iterable[Concept]:
        """Those that its field declares, the one that it names, and those that a discriminator selects."""
        known = self._ontology.concepts
        names = (name for key in ("type", "@type") if isinstance(name := members.get(key), str))
        found = [known[each.concept] for each in types if each.concept and each.concept in known]
        found += (concept for name in names for concept in self._ontology.named(name))
        concepts: dict[str, Concept] = {}
        while found:
            if (concept := found.pop()).iri not in concepts:
                concepts[concept.iri] = concept
                tags = (
                    (each, members[own.name])
                    for own in concept.fields
                    if own.name in members
                    for each in own.value.choices or ()
                )
                found += (
                    known[tag.concept]
                    for tag, sent in tags
                    if tag.concept and tag.concept in known and tag.value == sent
                )
        return concepts.values()

    def _note(self, concept: Concept, members: dict[str, Json], place: str) -> None:
        if (place, concept.name, "") not in self.facts:
            fixed_units: list[object] = [units.unit_or_none(each) or each for each in concept.fixed_units]
            fixed_units += _units_by_place(concept.other_fields)
            self.facts[place, concept.name, ""] = {"unit": fixed_units, **_said_of(concept), _IRI: concept.iri}
        for key in members:
            self.facts.setdefault((place, concept.name, key), {})
        for field in concept.fields:
            term = place, concept.name, field.name
            # A quantity node's number may be written bare, without its key.
            is_sent = field.name in members or (concept.quantity and field.name in concept.quantity.number_keys)
            if not is_sent and field.implied is None:
                continue
            facts = self.facts[term] = self.facts.get(term) or self._said_of_field(field)
            if not is_sent:
                facts["default"] = field.implied
            for each in _within(field.value):
                for value in _scalars_in(members.get(field.name)) if each.choices else ():
                    said = [
                        one for one in each.choices or () if value in (one.value, one.iri) and (one.iri or one.labels)
                    ]
                    facts |= {f"value {show(value)}": said} if said else {}

    def _said_of_field(self, field: Field) -> dict[str, object]:
        types, term = list(_within(field.value)), self._ontology.properties.get(field.iri)
        is_hinted = field.unit and field.unit.basis is UnitBasis.HINTED
        return {
            _HINT if is_hinted else "unit": _unit_of(field.unit),
            "unit of an item": _units_by_place(field.value),
            "kind of quantity": field.quantity_kinds,
            "format": {each.format for each in types if each.format and each.kind is Kind.TEXT},
            "remark": field.remarks,
            **(_said_of(term) if term else {}),
            _IRI: field.iri,
        }


def _said_of(term: Term) -> dict[str, object]:
    return {"description": set(term.descriptions), "label": set(term.labels), "parent": set(term.parents)}


def _unit_of(unit: FieldUnit | None) -> object:
    return unit and (units.unit_or_none(unit.text) or unit.text, unit.difference)


def _units_by_place(value: ValueType | None) -> list[object]:
    return [(one.key, _unit_of(one.unit)) for each in _within(value) for one in each.places if one.unit]


def _within(value: ValueType | None) -> Iterator[ValueType]:
    if value:
        yield value
        for inner in (*value.options, value.item):
            yield from _within(inner)


def _scalars_in(value: Json) -> Iterator[Json]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _scalars_in(member)
    elif value is not None:
        yield value
