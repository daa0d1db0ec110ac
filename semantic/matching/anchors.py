"""The pairs that are settled before any comparing: shared terms, asserted links and people's decisions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from semantic.model import MINTED, Alignment, Mapping, Method, Ontology, Relation, Status
from semantic.model.alignment import CONFLICT, SHARED_TERM, merge
from semantic.model.flat_quantities import flattened
from semantic.model.links import AssertedLinks

from .asserted_links import asserted
from .term_index import are_mappable, label_of

IriPair = tuple[str, str]

# Log odds, added to those of the evidence. They are chosen, not fitted.
_CERTAIN = 50.0
_CHAINED = 8.0


class Anchors:
    def __init__(self, source: Ontology, target: Ontology, decisions: Iterable[Alignment]) -> None:
        alignments = list(decisions)
        self.decided: list[Mapping] = []
        for alignment in alignments:
            self.decided = merge(self.decided, alignment.between(source, target).decisions)
        self.limited = [mapping for mapping in self.decided if mapping.operation]
        """Decisions limited to one operation. They are kept, but are no evidence."""
        self.decided = [mapping for mapping in self.decided if not mapping.operation]
        self._links = AssertedLinks(source, target)
        flat = flattened(source), flattened(target)
        self.shared = [*identities(*flat), *asserted(*flat)]
        self._settled = {mapping.terms for mapping in (*self.decided, *self.shared)}
        accepted = [each for each in self.decided if each.status == Status.ACCEPTED]
        accepted += [each for each in self.shared if each.is_asserted and each.relation == Relation.EQUIVALENT]
        ours, theirs = (side.concepts for side in flat)
        self.confirmed = [each.terms for each in accepted if each.source in ours and each.target in theirs]
        """The pairs of concepts with an accepted mapping."""
        self._accepted_terms = {mapping.source for mapping in accepted}, {mapping.target for mapping in accepted}
        self.chains = _chains(source, target, [mapping for alignment in alignments for mapping in alignment.within()])
        """For a pair that reviewed alignments join through a third term: its label, and whether it equals both."""

    def settles(self, pair: IriPair) -> bool:
        return pair in self._settled

    def has_rival(self, pair: IriPair) -> bool:
        """Whether a person has accepted a mapping for either term."""
        return any(iri in taken for iri, taken in zip(pair, self._accepted_terms, strict=True))

    def priors(self) -> dict[IriPair, float]:
        """What is added to each pair's log odds. A settled pair takes part too, as evidence for its neighbours."""
        priors = {pair: _CHAINED if equal else -_CERTAIN for pair, (_, equal) in self.chains.items()}
        priors |= {each.terms: _CERTAIN if each.relation == Relation.EQUIVALENT else -_CERTAIN for each in self.shared}
        for mapping in sorted(self.decided, key=lambda each: each.status == Status.ACCEPTED):
            if mapping.status != Status.REVIEW:
                holds = mapping.status == Status.ACCEPTED and mapping.relation == Relation.EQUIVALENT
                priors[mapping.terms] = _CERTAIN if holds else -_CERTAIN
        return priors

    def rules_out(self, pair: IriPair) -> bool:
        return self._links.clash(*pair) is not None

    def _unless_disjoint(self, guess: Mapping) -> Mapping:
        clash = self._links.clash(*guess.terms)
        if clash is None:
            return guess
        reason = f"{CONFLICT}the ontologies link them to {clash[0]} and {clash[1]}, which are disjoint"
        return replace(guess, status=Status.REJECTED, likely=False, evidence=(*guess.evidence, reason))

    def with_decisions(self, proposed: Iterable[Mapping]) -> list[Mapping]:
        one_a_pair = {mapping.terms: mapping for mapping in (*map(self._unless_disjoint, proposed), *self.shared)}
        return sorted(merge(one_a_pair.values(), self.decided), key=lambda mapping: mapping.terms)


def identities(source: Ontology, target: Ontology) -> Iterator[Mapping]:
    """Minted IRIs are no global names: two versions of a schema mint the same ones, for terms that may differ."""
    equal = source == target
    for terms, others in (source.concepts, target.concepts), (source.properties, target.properties):
        for iri, term in terms.items():
            if iri in others and (equal or (not iri.startswith(MINTED) and are_mappable(term, others[iri]))):
                yield Mapping(
                    iri,
                    iri,
                    evidence=(SHARED_TERM,),
                    method=Method.COMPOSITE,
                    source_label=label_of(term),
                    target_label=label_of(others[iri]),
                )


def _chains(source: Ontology, target: Ontology, mappings: list[Mapping]) -> dict[IriPair, tuple[str, bool]]:
    from_third: dict[str, list[Mapping]] = defaultdict(list)
    for mapping in mappings:
        if mapping.relation == Relation.EQUIVALENT and (
            mapping.status == Status.ACCEPTED or _is_rejected_by_person(mapping)
        ):
            for turned in mapping, mapping.reversed():
                if turned.source not in source and turned.source not in target:
                    from_third[turned.source].append(turned)
    chains: dict[IriPair, tuple[str, bool]] = {}
    for third, links in from_third.items():
        for one in (link for link in links if link.target in source):
            for other in (link for link in links if link.target in target):
                refusals = _is_rejected_by_person(one) + _is_rejected_by_person(other)
                pair = one.target, other.target
                if refusals == 1 or (refusals == 0 and pair not in chains):
                    chains[pair] = one.source_label or third, refusals == 0
    return chains


def _is_rejected_by_person(mapping: Mapping) -> bool:
    return mapping.status == Status.REJECTED and mapping.is_decision
