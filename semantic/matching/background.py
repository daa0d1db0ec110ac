"""Background ontologies read as a thesaurus: which phrases name one thing, and how things are related."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files
from itertools import chain

from semantic.model import Concept, Ontology, Term
from semantic.ontology import load

from .words import Phrase, phrase_key, split_words

_LONGEST_SPAN = 5


class Link(StrEnum):
    SAME = "same"
    NARROWER = "narrower"
    """The first phrase is the narrower."""
    BROADER = "broader"
    RELATED = "related"


@dataclass(frozen=True, slots=True)
class _Synset:
    names: tuple[str, ...]
    definition: str
    keys: frozenset[Phrase]
    parents: tuple[str, ...]
    related: tuple[str, ...]


class Background:
    """The bundled background ontology and the user's own. A sense is a term's IRI, and a phrase is a `phrase_key`.

    Two phrases are synonyms only where one sense has both: `state` is a status and a province, which stay apart.
    """

    def __init__(self, extra: Iterable[Ontology] = ()) -> None:
        self._senses = _bundled("actions") | _bundled("capabilities") | _bundled("fields")
        for ontology in extra:
            for iri, sense in _senses_of([*ontology.concepts.values(), *ontology.properties.values()]):
                self._senses[iri] = _merged(self._senses[iri], sense) if iri in self._senses else sense
        named: dict[Phrase, set[str]] = defaultdict(set)
        self._near: dict[str, set[str]] = defaultdict(set)
        for iri, sense in self._senses.items():
            for phrase in sense.keys:
                named[phrase].add(iri)
            for other in filter(self._senses.__contains__, sense.parents + sense.related):
                self._near[iri].add(other)
                self._near[other].add(iri)
        self._named = {phrase: frozenset(iris) for phrase, iris in named.items()}

    def senses(self, key: Phrase) -> frozenset[str]:
        """The senses that have the phrase as a name."""
        return self._named.get(key, frozenset())

    def names(self, sense: str) -> tuple[str, ...]:
        return self._senses[sense].names

    def definition(self, sense: str) -> str:
        return self._senses[sense].definition

    def is_capability(self, sense: str) -> bool:
        return sense in _bundled("capabilities")

    def spans(self, key: Phrase) -> list[Phrase]:
        """The key, cut from the left into the longest known phrases and single words."""
        spans = []
        while key:
            sizes = range(min(len(key), _LONGEST_SPAN), 1, -1)
            size = next((size for size in sizes if key[:size] in self._named), 1)
            spans.append(key[:size])
            key = key[size:]
        return spans

    def synonyms(self, key: Phrase) -> set[Phrase]:
        return {phrase for sense in self.senses(key) for phrase in self._senses[sense].keys} - {key}

    def link(self, first: Phrase, second: Phrase) -> Link | None:
        left, right = self.senses(first), self.senses(second)
        if not left or not right:
            return None
        if left & right:
            return Link.SAME
        if right & self._ancestors(left):
            return Link.NARROWER
        if left & self._ancestors(right):
            return Link.BROADER
        return Link.RELATED if any(right.intersection(self._near.get(sense, ())) for sense in left) else None

    def _ancestors(self, senses: Iterable[str]) -> set[str]:
        found: set[str] = set()
        waiting = list(senses)
        while waiting:
            parents = {parent for parent in self._senses[waiting.pop()].parents if parent in self._senses} - found
            found |= parents
            waiting += parents
        return found


def _senses_of(terms: list[Term]) -> Iterator[tuple[str, _Synset]]:
    """A term has the names of its equivalents too."""
    names = {term.iri: [text.value for text in term.labels + term.synonyms] or [term.name] for term in terms}
    for term in terms:
        own = chain(names[term.iri], *(names.get(other, ()) for other in term.equivalents))
        keys = frozenset(filter(None, map(phrase_key, own)))
        related = tuple(other for _, other in term.links) if isinstance(term, Concept) else ()
        definition = term.descriptions[0].value if term.descriptions else ""
        yield term.iri, _Synset(tuple(names[term.iri]), definition, keys, term.parents, related)


def _merged(old: _Synset, new: _Synset) -> _Synset:
    names, definition = old.names + new.names, old.definition or new.definition
    return _Synset(names, definition, old.keys | new.keys, old.parents + new.parents, old.related + new.related)


def load_bundled(part: str) -> Ontology:
    return load((files("semantic._ontologies") / f"background-{part}.ttl").read_bytes())


@cache
def common_words() -> frozenset[str]:
    """The words of the bundled names and definitions, unstemmed."""
    senses = chain(*(_bundled(part).values() for part in ("actions", "capabilities", "fields")))
    return frozenset(word for sense in senses for word in split_words(" ".join([*sense.names, sense.definition])))


def is_action_verb(word: str) -> bool:
    """Whether the word, unstemmed, begins the name of one of the bundled actions."""
    return word in _verbs()


@cache
def _bundled(part: str) -> dict[str, _Synset]:
    return dict(_senses_of(list(load_bundled(part).concepts.values())))


@cache
def _verbs() -> frozenset[str]:
    return frozenset(name.split()[0] for sense in _bundled("actions").values() for name in sense.names)
