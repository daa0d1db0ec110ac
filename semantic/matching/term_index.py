"""An ontology's terms, numbered, with their names and their neighbours."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from semantic.model import MINTED, Concept, Field, Ontology, Property, Term, Text
from semantic.units import guess_unit

from .background import common_words
from .names import Name
from .spelling_out import spelt_out
from .words import Phrase, phrase_key, split_words, words_of

_CODE = regex.compile(r"\d|^\P{L}*$|(\p{Ll}\p{Lu}\p{Ll}?\p{Lu}.*){2}")
_META_VOCABULARIES = tuple(
    f"http://www.w3.org/{path}#" for path in ("2000/01/rdf-schema", "2002/07/owl", "2004/02/skos/core")
)
_NAMES = 100
_MOST_WITH_DISJOINTS = 1000
_VALUES = 50
_VALUE_LENGTH = 60
_NAME_LENGTH = 200
_DESCRIPTION_LENGTH = 400


@dataclass(frozen=True, slots=True)
class TermEntry:
    term: Term
    names: tuple[Name, ...]
    """The best first: English before other languages, and labels before wire names before synonyms."""
    description: str
    uses: tuple[Field, ...]
    """Each different way in which concepts use a property."""
    used_by: tuple[int, ...]
    spoken: str
    """Its best name as a model should read it."""
    values: tuple[str, ...]
    """The first of a field's listed values, their labels and its examples."""

    @property
    def is_concept(self) -> bool:
        return isinstance(self.term, Concept)

    @property
    def label(self) -> str:
        return label_of(self.term)

    @property
    def short_name(self) -> str:
        """A schema's label may be a whole sentence, and an ontology's wire name a mere code."""
        return self.term.name if self.term.iri.startswith(MINTED) else self.label


class Via(StrEnum):
    """The relation via which a term reaches its neighbours."""

    PARENTS = "parents"
    CHILDREN = "children"
    LINKS = "links"
    """Part-of and the like, either way round."""
    FIELDS = "fields"
    OWNERS = "owners"
    RANGES = "ranges"
    HOLDERS = "holders"
    """The fields that hold a concept."""
    INVERSES = "inverses"
    ANCESTORS = "ancestors"
    """The nearest three generations."""
    DESCENDANTS = "descendants"
    LINEAGE = "lineage"
    """The nearest six generations of ancestors."""
    DISJOINT = "disjoint"
    """The concepts that are disjoint from it, by its own axioms or its ancestors'. None in a large ontology."""
    ENCLOSERS = "enclosers"
    """A field's owners, their ancestors, and the concepts that they are nested in."""
    WIDER_RANGES = "wider ranges"


class TermIndex:
    """One ontology's terms by position. Concepts come first, and the order never depends on the file's."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        concepts = [concept for _, concept in sorted(ontology.concepts.items())]
        users: dict[str, dict[int, Field]] = defaultdict(dict)
        for at, concept in enumerate(concepts):
            for field in concept.fields:
                users[field.iri][at] = field
        properties = [term for _, term in sorted(ontology.properties.items())]
        self.entries = [_entry(term, {}, None) for term in concepts]
        known = _known_words(properties)
        self.entries += [_entry(term, users[term.iri], known) for term in properties]
        self.concepts = np.arange(len(concepts))
        self.properties = np.arange(len(concepts), len(self.entries))
        self.positions = (
            {term.iri: at for at, term in enumerate(concepts)},
            {term.iri: at for at, term in enumerate(properties, len(concepts))},
        )

    def __len__(self) -> int:
        return len(self.entries)

    def at(self, iris: Iterable[str]) -> list[int]:
        return [known[iri] for iri in iris for known in self.positions if iri in known]

    def context(self, at: int) -> list[int]:
        """A concept's first few parents, or a field's first few owners."""
        return self.neighbours(Via.PARENTS if self.entries[at].is_concept else Via.OWNERS, at)[:3]

    def neighbours(self, kind: Via, at: int) -> list[int]:
        matrix = self.adjacency[kind]
        return list(matrix.indices[matrix.indptr[at] : matrix.indptr[at + 1]].tolist())

    def degrees(self, kind: Via) -> NDArray[np.int_]:
        return np.asarray(np.diff(self.adjacency[kind].indptr))

    @cached_property
    def adjacency(self) -> dict[Via, csr_array]:
        concepts = self.ontology.concepts.values()
        concept_at, property_at = self.positions
        parents = self._matrix(((c.iri, p) for c in concepts for p in c.parents), concept_at, concept_at)
        links = self._matrix(((c.iri, end) for c in concepts for _, end in c.links), concept_at, concept_at)
        owners = self._matrix(self._ownership(), property_at, concept_at)
        ranges = self._matrix(self._ranges(), property_at, concept_at)
        properties = self.ontology.properties.values()
        inverses = self._matrix(((p.iri, q) for p in properties for q in p.inverses), property_at, property_at)
        ancestors = parents + parents @ (parents + parents @ parents)
        stated = ((c.iri, d) for c in concepts for d in c.disjoint if len(concepts) <= _MOST_WITH_DISJOINTS)
        disjoint, upward = self._matrix(stated, concept_at, concept_at), ancestors + eye_array(len(self), format="csr")
        outer = ranges.T @ owners
        return {
            Via.PARENTS: parents,
            Via.CHILDREN: parents.T.tocsr(),
            Via.LINKS: (links + links.T).sign().tocsr(),
            Via.OWNERS: owners,
            Via.FIELDS: owners.T.tocsr(),
            Via.RANGES: ranges,
            Via.HOLDERS: ranges.T.tocsr(),
            Via.INVERSES: (inverses + inverses.T).sign().tocsr(),
            Via.ANCESTORS: ancestors.sign(),
            Via.DESCENDANTS: ancestors.sign().T.tocsr(),
            Via.LINEAGE: (upward @ ancestors).sign(),
            Via.DISJOINT: (upward @ (disjoint + disjoint.T) @ upward.T).sign().tocsr(),
            Via.ENCLOSERS: (owners + owners @ ancestors + owners @ outer + owners @ outer @ outer).sign().tocsr(),
            Via.WIDER_RANGES: (ranges + ranges @ ancestors).sign(),
        }

    def _ownership(self) -> Iterator[tuple[str, str]]:
        """Each property with the concepts that declare it, and not with those that only inherit it."""
        concepts = self.ontology.concepts
        held = {iri: {field.iri for field in concept.fields} for iri, concept in concepts.items()}
        for iri, concept in concepts.items():
            inherited = set().union(*(held.get(parent, ()) for parent in concept.parents))
            yield from ((field, iri) for field in held[iri] - inherited)
        yield from ((term.iri, domain) for term in self.ontology.properties.values() for domain in term.domains)

    def _ranges(self) -> Iterator[tuple[str, str]]:
        for entry in self.entries:
            if isinstance(entry.term, Property):
                used = [field.value.element.concept or "" for field in entry.uses]
                yield from ((entry.term.iri, concept) for concept in entry.term.ranges or used)

    def _matrix(self, pairs: Iterable[tuple[str, str]], starts: dict[str, int], ends: dict[str, int]) -> csr_array:
        known = {(starts[start], ends[end]) for start, end in pairs if start in starts and end in ends}
        rows, columns = np.array(sorted(known), dtype=np.int32).reshape(-1, 2).T
        return csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(self), len(self)))


def are_mappable(*terms: Term) -> bool:
    """False for the terms of OWL and SKOS themselves, and for two classes that their files only mention."""
    if any(term.iri.startswith(_META_VOCABULARIES) for term in terms):
        return False
    return any(not isinstance(term, Concept) or term.declared or term.fields for term in terms)


def label_of(term: Term) -> str:
    return min(term.labels, key=_foreign).value if term.labels else term.name


def description_of(term: Term) -> str:
    return min(term.descriptions, key=_foreign).value if term.descriptions else ""


def _known_words(properties: list[Property]) -> set[str]:
    """A description may repeat a column's name, which makes that no word."""
    described = {word for term in properties for word in words_of(description_of(term)[:_DESCRIPTION_LENGTH])}
    named = [words_of(term.name) for term in properties]
    parts = {word for words in named if len(words) > 1 for word in words}
    return described - ({words[0] for words in named if len(words) == 1} - parts) | common_words()


def _entry(term: Term, users: dict[int, Field], known: Collection[str] | None) -> TermEntry:
    uses = tuple(dict.fromkeys(users.values()))
    own = list(term.labels)
    if not (own and _CODE.search(term.name)):
        own += [Text(term.name), Text(term.name.rpartition("/")[2])]
    if any(field.unit for field in uses):
        own = [Text(_without_unit(text.value[:_NAME_LENGTH]), text.language) for text in own]
    names: dict[Phrase, Name] = {}
    for text in sorted([*own, *term.synonyms], key=_foreign)[:_NAMES]:
        written = text.value[:_NAME_LENGTH]
        if words := words_of(written):
            names.setdefault(words, Name(written, words, phrase_key(written), language_of(text)))
    description = description_of(term)[:_DESCRIPTION_LENGTH]
    best = next(iter(names.values()), None) or names.setdefault((), Name(term.name, (term.iri,), (term.iri,), ""))
    spoken = best.text.lower() if best.language else " ".join(best.words)
    if known and not best.language and (words := spelt_out(best.words, description, known)) != best.words:
        spoken = " ".join(words)
        names.setdefault(words, Name(spoken, words, phrase_key(spoken), "", is_guess=len(words) != len(best.words)))
    return TermEntry(term, tuple(names.values()), description, uses, tuple(users), spoken, _values(term, uses))


def _values(term: Term, uses: tuple[Field, ...]) -> tuple[str, ...]:
    choices = (choice for use in uses[:1] for choice in (use.value.element.choices or ())[:_VALUES])
    listed = [text for choice in choices for text in (choice.value, *choice.labels) if isinstance(text, str)]
    examples = term.examples if isinstance(term, Property) else ()
    return tuple(text[:_VALUE_LENGTH] for text in (*listed, *examples[:_VALUES]))


def _without_unit(name: str) -> str:
    """`timeout_ms` and `timeout_seconds` name one thing; their units are compared as units."""
    words = split_words(name)
    kept = len(words)
    while kept > 1 and (guess_unit("_".join(words[:kept]), "") or words[kept - 1] in ("in", "per")):
        kept -= 1
    return name if kept == len(words) else " ".join(words[:kept])


def language_of(text: Text) -> str:
    return text.language.partition("-")[0].lower()


def _foreign(text: Text) -> bool:
    return language_of(text) not in ("", "en")
