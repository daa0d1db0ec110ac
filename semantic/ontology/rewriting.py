"""Changing fields throughout an ontology."""

from collections.abc import Callable
from dataclasses import replace

from semantic.model import Concept, Field, Ontology


def with_fields(ontology: Ontology, rewrite: Callable[[Concept], tuple[Field, ...]]) -> Ontology:
    """Concepts that only inherit their fields share one tuple, which is rewritten once, for the first of them."""
    rewritten: dict[int, tuple[Field, ...]] = {}
    concepts = dict(ontology.concepts)
    for iri, concept in ontology.concepts.items():
        if id(concept.fields) not in rewritten:
            fields = rewrite(concept)
            rewritten[id(concept.fields)] = concept.fields if fields == concept.fields else fields
        if rewritten[id(concept.fields)] is not concept.fields:
            concepts[iri] = replace(concept, fields=rewritten[id(concept.fields)])
    return replace(ontology, concepts=concepts)
