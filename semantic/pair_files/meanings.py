"""`meanings.json`: what each schema said of the pair's terms when its mappings and rules were confirmed.

It leaves out what the gate enforces by itself, such as types and bounds: a change in those misreads no message.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import NamedTuple, Self

from semantic._util.document import Document
from semantic._util.yaml_reader import read_yaml
from semantic.errors import Code, SemanticError
from semantic.model import Concept, Field, Json, Ontology, Term
from semantic.model.operation_rows import concepts_held, terms_used_by, types_within
from semantic.ontology.changes import Facts, TermChange

_UNIT, _CORRECTED, _HOLDS, _VALUE = "unit", "corrected unit", "holds", "value "


class Difference(NamedTuple):
    key: str
    change: TermChange
    is_converted: bool
    """Whether only its declared unit has changed, which a mapping or a plain move follows."""


@dataclass(frozen=True, slots=True)
class SideMeanings:
    """Terms go by `concept` or `concept /field`, so that a new namespace hides no change."""

    digest: str = ""
    """Of the vendor's files. While it holds, any difference comes from a person's own corrections."""
    terms: dict[str, Facts] = field(default_factory=dict)
    earlier: dict[str, Facts] = field(default_factory=dict)
    """What terms meant before, where rules have waited since."""

    @classmethod
    def of(cls, ontology: Ontology, concepts: Iterable[str], earlier: dict[str, Facts]) -> Self:
        """Of these concepts, their replies and their inner objects."""
        used = terms_used_by(ontology, concepts)
        terms = (
            each for iri, concept in ontology.concepts.items() if iri in used for each in _terms(ontology, concept)
        )
        return cls(ontology.digest, {key: facts for key, _, facts in terms}, earlier)

    def differences(self, ontology: Ontology, *, for_rules: bool) -> dict[str, Difference]:
        """By IRI. A mapping is put back in review when the folder is saved, so only rules look at `earlier`."""
        known = {} if self.digest and self.digest == ontology.digest else self.terms
        known = known | self.earlier if for_rules else known
        found: dict[str, Difference] = {}
        concepts = (each for name in dict.fromkeys(map(_concept_in, known)) for each in ontology.named(name))
        for key, iri, now in (each for concept in concepts for each in _terms(ontology, concept)):
            if key in known and (facts := [*_differing(known[key], now)]):
                before, after = ({fact: each[fact] for fact in facts if fact in each} for each in (known[key], now))
                change = TermChange(ontology.name, iri, key.replace(" /", "."), before, after)
                is_converted = facts == [_UNIT] and _CORRECTED not in now
                if not (is_converted and iri in found):
                    found[iri] = Difference(key, change, is_converted)
        return found

    def confirmed_for_rules(self, keys: Collection[str]) -> dict[str, Facts]:
        return {key: self.earlier[key] if key in self.earlier else self.terms[key] for key in sorted(keys)}


@dataclass(frozen=True, slots=True)
class Meanings:
    source: SideMeanings = field(default_factory=SideMeanings)
    target: SideMeanings = field(default_factory=SideMeanings)

    @property
    def has_waiting_rules(self) -> bool:
        return bool(self.source.earlier or self.target.earlier)

    def covers(self, other: "Meanings") -> bool:
        """Whether it has each of the other's concepts."""
        sides = (self.source, other.source), (self.target, other.target)
        return all(_concept_in(key) in own.terms for own, theirs in sides for key in theirs.terms)


def _concept_in(key: str) -> str:
    return key.partition(" /")[0]


def _terms(ontology: Ontology, concept: Concept) -> Iterator[tuple[str, str, Facts]]:
    """The concept and its fields, each with its key and its IRI."""
    if concept.is_schemaless or concept.is_unnamed:
        return
    name = ontology.name_in_messages(concept)
    yield name, concept.iri, _words(concept) | _said({"other keys": concept.other_remarks})
    for own in concept.fields:
        yield f"{name} /{own.name}", own.iri, _words(ontology.properties.get(own.iri)) | _field_facts(ontology, own)


def _words(term: Term | None) -> Facts:
    if term is None:
        return {}
    labels = sorted(each.value for each in term.labels if each.value != term.name)
    return _said(
        {"label": ", ".join(labels), "description": " ".join(sorted(each.value for each in term.descriptions))}
    )


def _field_facts(ontology: Ontology, own: Field) -> Facts:
    values, held = list(types_within(own.value)), concepts_held(ontology, own.value)
    units = [own.unit.text if own.unit else "", *(unit for each in held for unit in each.fixed_units)]
    units += (place.unit.text for value in values for place in value.places if place.unit)
    facts = {_UNIT: ", ".join(filter(None, units))}
    if own.vendors_unit is not None:
        facts = {_UNIT: own.vendors_unit, _CORRECTED: facts[_UNIT] or "none"}
    choices = [choice for value in values for choice in value.choices or ()]
    labels = {label for each in choices for label in each.labels}
    facts["remarks"] = ". ".join(each for each in own.remarks.split(". ") if each not in labels)
    facts[_HOLDS] = " ".join(each.name for each in held if not each.is_unnamed)
    return _said(facts | {f"{_VALUE}{each.value}": ", ".join(sorted(each.labels)) for each in choices})


def _said(facts: Facts) -> Facts:
    return {fact: " ".join(text.split()) for fact, text in facts.items() if text.strip()}


def _differing(before: Facts, after: Facts) -> Iterator[str]:
    for fact in before | after:
        was, now = (each.get(fact, "").removesuffix(".") for each in (before, after))
        if was == now or fact == _CORRECTED:
            continue
        if fact == _UNIT:
            # The vendor may have come to declare what a person had stated.
            is_harmless = (now or "none") == before.get(_CORRECTED)
        elif fact == _HOLDS:
            is_harmless = set(was.split()) <= set(now.split())
        else:
            is_harmless = fact.startswith(_VALUE) and not (was and now)
        if not is_harmless:
            yield fact


def dump_meanings(meanings: Meanings) -> str:
    return json.dumps(asdict(meanings), ensure_ascii=False, indent=1) + "\n"


def read_meanings(document: Document) -> Meanings:
    tree = read_yaml(document)
    sides = [tree.get(role) for role in ("source", "target")] if isinstance(tree, dict) else [None]
    if not all(map(_is_side, sides)):
        detail = "this is not as it was written; restore it, or check the pair's rules and mappings and delete it"
        raise SemanticError(Code.BAD_PAIR, detail, document.name)
    return Meanings(*(SideMeanings(each["digest"], each["terms"], each["earlier"]) for each in sides if each))


def _is_side(side: Json) -> bool:
    def holds(value: Json, kind: type) -> bool:
        return isinstance(value, dict) and all(isinstance(each, kind) for each in value.values())

    if not (isinstance(side, dict) and isinstance(side.get("digest"), str)):
        return False
    parts: tuple[Json, Json] = side.get("terms"), side.get("earlier")
    return all(holds(part, dict) and all(holds(facts, str) for facts in part.values()) for part in parts)
