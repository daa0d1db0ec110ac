"""What differs between two versions of an ontology: the terms added, removed, changed and renamed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from semantic.model import Field, FieldUnit, Ontology
from semantic.model.operation_rows import types_within
from semantic.model.quantity_wording import describe_value
from semantic.units import unit_or_none

from .waivers import with_waivers

Facts = dict[str, str]

_NAMING = ("name", "label")
_QUOTED_LENGTH = 120


@dataclass(frozen=True, slots=True)
class TermChange:
    """A term in two revisions. Each is given as facts in words, or null where that revision lacks it."""

    ontology: str
    iri: str
    name: str
    before: dict[str, str] | None
    after: dict[str, str] | None


def is_same_ontology(stored: Ontology, new: Ontology) -> bool:
    """Operations may be added: an export that an earlier release stored has none."""
    return replace(stored, operations=stored.operations or new.operations) == new


def changed_terms(old: Ontology, new: Ontology) -> set[str]:
    """The terms of `old` that `new` lacks or describes otherwise. A changed field does not change its concept."""
    # A waiver says nothing of what a term means.
    if waived := {each.name for ontology in (old, new) for each in ontology.unenforceable if each.waived}:
        old, new = with_waivers(old, waived), with_waivers(new, waived)
    return {*_changed_concepts(old, new), *_changed_properties(old, new), *_changed_individuals(old, new)}


@dataclass(frozen=True)
class Version:
    ontology: Ontology
    declared: Ontology
    """Without unit corrections, which would hide that the vendor has changed a unit."""

    @cached_property
    def terms(self) -> dict[str, None]:
        return dict.fromkeys((*self.ontology.concepts, *self.ontology.properties, *self._uses, *self._values))

    def name_of(self, iri: str) -> str:
        facts = self.facts(iri)
        return f"{facts['field of']}.{facts['name']}" if len(self.owners(iri)) == 1 else facts["name"]

    def owners(self, iri: str) -> list[str]:
        return list(self._uses.get(iri, ()))

    def facts(self, iri: str) -> Facts:
        """A term in words, to be read beside another version's."""
        ontology = self.ontology
        term = ontology.concepts.get(iri) or ontology.properties.get(iri)
        uses = self._uses.get(iri, {})
        fields = uses.values()
        declared = self._declared_uses.get(iri, {}).values()
        said: dict[str, Iterable[object]] = {
            "name": [term.name] if term else [own.name for own in fields] or [self._values.get(iri, iri)],
            "field of": (ontology.concepts[owner].name for owner in uses),
            "label": (text.value for text in (*term.labels, *term.synonyms)) if term else (),
            "description": (text.value for text in term.descriptions) if term else (),
            "kind of": term.parents if term else (),
            "deprecated": ["yes"] if term and term.deprecated else (),
            "type": (describe_value(ontology, own.value, own.quantity_kinds) for own in fields),
            "unit": (_unit_name(own.unit) for own in declared if own.unit),
            "required": ("yes" for own in fields if own.required),
            "default": (own.default for own in fields if own.default),
        }
        if [own.unit for own in fields] != [own.unit for own in declared]:
            said["corrected unit"] = (_unit_name(own.unit) if own.unit else "none" for own in fields)
        return {name: text for name, values in said.items() if (text := ", ".join(dict.fromkeys(map(str, values))))}

    @cached_property
    def holders(self) -> dict[str, list[tuple[str, str]]]:
        """For each inner object or reply, the concepts that hold it, each with its field's name or none."""
        found = defaultdict(list)
        for concept in self.ontology.concepts.values():
            inner = [(own.name, value.concept) for own in concept.fields for value in types_within(own.value)]
            for name, iri in (("", concept.reply), *inner):
                if iri and iri != concept.iri:
                    found[iri].append((concept.iri, name))
        return found

    @cached_property
    def _uses(self) -> dict[str, dict[str, Field]]:
        return _uses(self.ontology)

    @cached_property
    def _declared_uses(self) -> dict[str, dict[str, Field]]:
        return self._uses if self.declared is self.ontology else _uses(self.declared)

    @cached_property
    def _values(self) -> dict[str, object]:
        return {iri: iri for iri in sorted(self.ontology.individuals)} | dict(
            sorted(_individuals(self.ontology), key=str)
        )


class Comparison:
    def __init__(self, old: Version, new: Version) -> None:
        self.old, self.new = old, new
        differing = changed_terms(old.ontology, new.ontology)
        if old.declared is not old.ontology or new.declared is not new.ontology:
            differing |= changed_terms(old.declared, new.declared)
        self.added = [iri for iri in new.terms if iri not in old.terms]
        self.removed = [iri for iri in old.terms if iri not in new.terms]
        self.changed = [iri for iri in old.terms if iri in differing and iri in new.terms]
        self._affected = {*self.added, *self.removed, *self.changed}
        self.renamed: dict[str, str] = {}
        """The new IRI of each removed term that has exactly one added twin."""
        if self.added and self.removed:
            self._find_renames()

    def affects(self, iri: str) -> bool:
        return iri in self._affected

    def describe(self, iri: str, now: str | None = None) -> TermChange:
        """`now` is its new IRI, if it was renamed."""
        before = self.old.facts(iri) if iri in self.old.terms else None
        after = self.new.facts(now or iri) if (now or iri) in self.new.terms else None
        name = self.old.name_of(iri) if before else self.new.name_of(iri)
        return TermChange(self.new.ontology.name, now or iri, name, before, after)

    def _find_renames(self) -> None:
        for sign in (_operation_sign, _concept_sign, _concept_shape):
            self._pair_up(sign)
            # An inner object is known by where it stands, a level at a time.
            while self._pair_up(self._holder_sign):
                pass
        self._pair_up(self._field_sign)

    def _pair_up(self, sign: Callable[[Version, str], Hashable]) -> bool:
        """Pairs the terms that have the same sign: first those that keep their name. Says whether it found any."""
        known = len(self.renamed)
        for keeps_name in (True, False):
            groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
            paired = {*self.renamed, *self.renamed.values()}
            for side, (version, iris) in enumerate(((self.old, self.removed), (self.new, self.added))):
                for iri in iris:
                    if iri not in paired and (said := sign(version, iri)):
                        groups[said, keeps_name and version.facts(iri)["name"]][side].append(iri)
            self.renamed |= {old[0]: new[0] for old, new in groups.values() if len(old) == len(new) == 1}
        return len(self.renamed) > known

    def _holder_sign(self, version: Version, iri: str) -> Hashable:
        holders = version.holders.get(iri, ())
        if not any(owner in self.renamed or owner not in self.old.terms for owner, _ in holders):
            return None
        return frozenset((self.renamed.get(owner, owner), name) for owner, name in holders)

    def _field_sign(self, version: Version, iri: str) -> Hashable:
        if iri in version.ontology.concepts:
            return None
        facts = version.facts(iri).items()
        said = frozenset(fact for fact in facts if fact[0] not in (*_NAMING, "field of", "corrected unit"))
        return said, frozenset(self.renamed.get(owner, owner) for owner in version.owners(iri))


def _unit_name(unit: FieldUnit) -> str:
    """An IRI is shown as its symbol, and any other as it is written."""
    known = "://" in unit.text and unit_or_none(unit.text, difference=unit.difference)
    return known.symbol if known else unit.text


def _operation_sign(version: Version, iri: str) -> Hashable:
    operation = version.ontology.operations.get(iri)
    return operation and (operation.method, operation.path)


def _concept_sign(version: Version, iri: str) -> Hashable:
    concept = version.ontology.concepts.get(iri)
    return concept and (concept.descriptions, concept.nested, frozenset(own.name for own in concept.fields))


def _concept_shape(version: Version, iri: str) -> Hashable:
    """For a concept whose fields were renamed with it."""
    concept = version.ontology.concepts.get(iri)
    if concept is None or not concept.fields:
        return None
    return concept.descriptions, concept.nested, tuple(sorted(own.value.kind for own in concept.fields))


def difference_in_words(change: TermChange) -> str:
    """Such as `depot's ship.weight changed (unit: “kg” → “g”)`."""
    term, before, after = f"{change.ontology}'s {change.name}", change.before, change.after
    if before is None or after is None:
        return f"{term} {'is gone' if after is None else 'is new'}"
    facts = (fact for fact in before | after if before.get(fact) != after.get(fact))
    said = ", ".join(f"{fact}: {_side_by_side(before.get(fact), after.get(fact))}" for fact in facts)
    return f"{term} changed ({said or 'in its constraints or links'})"


def _side_by_side(before: str | None, after: str | None) -> str:
    """Long texts are shown from just before where they part."""
    same = sum(takewhile(bool, map(str.__eq__, before or "", after or "")))
    if before and after and same > _QUOTED_LENGTH // 2:
        start = before.rfind(" ", 0, same - _QUOTED_LENGTH // 4) + 1
        before, after = ("…" * bool(start) + each[start:] for each in (before, after))
    return f"{_quoted(before)} → {_quoted(after)}"


def _quoted(text: str | None) -> str:
    if text is None:
        return "none"
    text = " ".join(text.split())
    return f"“{text}”" if len(text) <= _QUOTED_LENGTH else f"“{text[:_QUOTED_LENGTH]}…”"


def _changed_concepts(old: Ontology, new: Ontology) -> Iterator[str]:
    for iri, concept in old.concepts.items():
        if iri not in new.concepts or replace(new.concepts[iri], fields=concept.fields) != concept:
            yield iri


def _changed_properties(old: Ontology, new: Ontology) -> Iterator[str]:
    for iri, before in old.properties.items():
        if iri not in new.properties or replace(new.properties[iri], domains=before.domains) != before:
            yield iri
    new_uses = _uses(new)
    for iri, uses in _uses(old).items():
        known = set(uses.values())
        # A concept that gains the field in a form that it already has elsewhere is no change.
        if iri not in new_uses or any(
            field != uses[concept] if concept in uses else field not in known
            for concept, field in new_uses[iri].items()
        ):
            yield iri


def _uses(ontology: Ontology) -> dict[str, dict[str, Field]]:
    uses: dict[str, dict[str, Field]] = defaultdict(dict)
    for concept in ontology.concepts.values():
        for field in concept.fields:
            uses[field.iri][concept.iri] = field
    return uses


def _changed_individuals(old: Ontology, new: Ontology) -> set[str]:
    return {iri for iri, _value in _individuals(old) - _individuals(new)}


def _individuals(ontology: Ontology) -> set[tuple[str, object]]:
    types = (field.value.element for concept in ontology.concepts.values() for field in concept.fields)
    return {(choice.iri, choice.value) for value in types for choice in value.choices or () if choice.iri}
