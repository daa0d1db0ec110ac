"""The links that the ontologies assert, as the accepted rows that the gate acts on."""

from collections.abc import Iterator

from semantic.model import Mapping, Method, Ontology
from semantic.model.alignment import ASSERTED
from semantic.model.links import AssertedLinks

from .term_index import are_mappable, label_of


def asserted(source: Ontology, target: Ontology) -> list[Mapping]:
    if source == target:
        return []
    rows = (*_from(source, target), *(row.reversed() for row in _from(target, source)))
    return list({row.terms: row for row in rows}.values())


def _from(source: Ontology, target: Ontology) -> Iterator[Mapping]:
    """Each term's best targets. A term that both sides declare, or both import, is left to the row that shares it."""
    links = AssertedLinks(source, target)
    for iri in (*source.concepts, *source.properties, *sorted(source.individuals)):
        if not links.of(iri) or (iri in target and (target.owns(iri) or not source.owns(iri))):
            continue
        for other, relation in links.nearest(iri, links.of(iri)).items():
            terms = [
                side.concepts.get(each) or side.properties.get(each) for side, each in ((source, iri), (target, other))
            ]
            if are_mappable(*filter(None, terms)) or not any(terms):
                own, theirs = (label_of(term) if term else "" for term in terms)
                yield Mapping(
                    iri,
                    other,
                    relation,
                    evidence=(ASSERTED,),
                    method=Method.COMPOSITE,
                    source_label=own,
                    target_label=theirs,
                )
