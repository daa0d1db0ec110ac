"""The parts of two APIs that are compared: the calls and the replies of each pair of operations, at any depth."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial

from semantic.model import Ontology
from semantic.model.operation_rows import types_within

from .anchors import IriPair

_MOST_TERMS = 1500
"""Of one message, nearest first. In some APIs every reply can be expanded into nearly all other objects."""
_REPLIES = 4.0
"""The log odds that the replies of two matching operations gain. They are chosen, not fitted."""


class Scopes:
    def __init__(self, source: Ontology, target: Ontology, operations: Mapping[IriPair, float]) -> None:
        """`operations` are the pairs with their probabilities, which the comparison of their fields won't change."""
        self.operations = operations
        self.replies: dict[IriPair, float] = {}
        """With what is added to their log odds."""
        for (one, other), probability in operations.items():
            if (ours := source.concepts[one].reply) and (theirs := target.concepts[other].reply):
                self.replies[ours, theirs] = max(self.replies.get((ours, theirs), 0), _REPLIES * probability)
        within, other_within = (cache(partial(_terms_within, side)) for side in (source, target))
        self.groups = [(within(one), other_within(other)) for one, other in sorted({*operations, *self.replies})]
        """For each pair of messages, the terms of each. The message itself comes first."""
        self.source = narrowed(source, (iri for group, _ in self.groups for iri in group))
        self.target = narrowed(target, (iri for _, group in self.groups for iri in group))


def narrowed(ontology: Ontology, iris: Iterable[str]) -> Ontology:
    kept = set(iris)
    concepts = {iri: each for iri, each in ontology.concepts.items() if iri in kept}
    properties = {iri: each for iri, each in ontology.properties.items() if iri in kept}
    return replace(ontology, concepts=concepts, properties=properties)


def _terms_within(ontology: Ontology, message: str) -> list[str]:
    found: dict[str, None] = {}
    waiting = deque([message])
    while waiting and len(found) < _MOST_TERMS:
        concept = ontology.concepts.get(waiting.popleft())
        if concept and concept.iri not in found:
            found |= dict.fromkeys([concept.iri, *(own.iri for own in concept.fields)])
            for declared in (*(own.value for own in concept.fields), concept.other_fields):
                for inner in filter(None, (value.concept for value in types_within(declared))):
                    waiting += [inner, *ontology.children(inner)]
    return list(found)
