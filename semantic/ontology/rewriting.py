"""Changing fields throughout an ontology."""

from collections.abc import Callable
from dataclasses import replace

from semantic.model import Concept, Field, Ontology


def with_fields(ontology: Ontology, rewrite: Callable[[Concept], tuple[Field, ...]]) -> Ontology:
    """Concepts that only inherit their fields share one tuple, which is rewritten once, for the first of them."""
    rewritten: dict[int, tuple[Field, ...]] = {}
    changed = {}
    for iri, concept in ontology.concepts.items():
        own = concept.fields
        if own and id(own) not in rewritten:
            fields = rewrite(concept)
            rewritten[id(own)] = own if fields == own else fields
        if own and rewritten[id(own)] is not own:
            changed[iri] = replace(concept, fields=rewritten[id(own)])
    return replace(ontology, concepts={**ontology.concepts, **changed}) if changed else ontology
