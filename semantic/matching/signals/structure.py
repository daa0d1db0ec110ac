"""What a pair's place in the two ontologies says, given how likely all other pairs are."""

import math

import numpy as np
from scipy.sparse import csr_array

from semantic.model import Ontology

from ..candidates import Candidates, Scores
from ..scoring import Signals
from ..terms import Side, Tie

_NEGLIGIBLE = 0.02
_SIBLINGS = 3
_AVERAGED = (Tie.PARENTS, Tie.ANCESTORS, Tie.LINKS, Tie.FIELDS, Tie.OWNERS, Tie.RANGES, Tie.HOLDERS)


def setting_signals(source: Side, target: Side, candidates: Candidates) -> Signals:
    """What needs no other pair: the terms' own places, and the kind of ontologies that they are in."""
    described = [np.array([bool(entry.description) for entry in side.entries], dtype=bool) for side in (source, target)]
    families = [side.degrees(Tie.CHILDREN) > 0 for side in (source, target)]
    breadth = np.log1p(source.degrees(Tie.CHILDREN))[candidates.rows]
    everywhere = np.ones(len(candidates))
    return {
        "any pair": everywhere,
        # Beyond these sizes nothing was fitted.
        "size": everywhere * np.clip(math.log10(1 + len(source) * len(target)) / 2 - 2, -0.7, 1.5),
        "formal": everywhere * (_is_formal(source.ontology) + _is_formal(target.ontology)) / 2,
        "both described": candidates.both(*described),
        "neither described": candidates.both(~described[0], ~described[1]),
        "both records": candidates.both(source.degrees(Tie.FIELDS) > 1, target.degrees(Tie.FIELDS) > 1),
        "subclasses differ in number": abs(breadth - np.log1p(target.degrees(Tie.CHILDREN))[candidates.columns]),
        "one has subclasses": candidates.both(families[0], ~families[1]) + candidates.both(~families[0], families[1]),
    }


def _is_formal(ontology: Ontology) -> bool:
    """Whoever writes such axioms draws fine distinctions, so a near name is less often the same thing."""
    return any(concept.disjoint for concept in ontology.concepts.values()) or any(
        term.inverses for term in ontology.properties.values()
    )


def neighbour_signals(
    source: Side, target: Side, candidates: Candidates, own: Signals, probabilities: Scores
) -> Signals:
    rows, columns = candidates.rows, candidates.columns
    likely = probabilities > _NEGLIGIBLE
    matches = csr_array((probabilities[likely], (rows[likely], columns[likely])), shape=(len(source), len(target)))

    def between(tie: Tie, weights: csr_array = matches) -> Scores:
        """The expected number of matches between each pair's neighbours."""
        return candidates.products(source.ties[tie] @ weights, target.ties[tie])

    def around(tie: Tie, wider: Tie) -> Scores:
        """The same, where on one side a wider circle will do."""
        near = candidates.products(source.ties[tie] @ matches, target.ties[wider])
        near += candidates.products(source.ties[wider] @ matches, target.ties[tie]) - between(tie)
        return near

    def elsewhere(tie: Tie, near: Scores) -> Scores:
        """How far each pair's neighbours are matched, but not to anything near the other's."""
        taken = (source.ties[tie] @ matches.sum(axis=1))[rows], (target.ties[tie] @ matches.sum(axis=0))[columns]
        counts = source.degrees(tie)[rows], target.degrees(tie)[columns]
        shares: Scores = (np.maximum(np.array(taken) - near, 0) / np.maximum(counts, 1)).sum(axis=0)
        return shares

    signals = {
        f"{tie} match": between(tie) / np.sqrt(np.maximum(source.degrees(tie)[rows] * target.degrees(tie)[columns], 1))
        for tie in _AVERAGED
    }
    shared_fields = source.ties[Tie.FIELDS] @ matches @ target.ties[Tie.FIELDS].T
    siblings = between(Tie.OWNERS, shared_fields) - probabilities * likely
    enclosed = around(Tie.OWNERS, Tie.ENCLOSERS)
    owners = np.minimum(between(Tie.OWNERS), 1)
    return signals | {
        "name within matching owners": np.minimum(enclosed, 1) * own.get("name", 0),
        "required within matching owners": owners * own.get("both required", 0),
        "alone within matching owners": owners * own.get("alone of its type", 0),
        "many fields match": np.clip(between(Tie.FIELDS) - 1, 0, 3) / 3,
        "children match": np.minimum(between(Tie.CHILDREN), 1),
        "siblings match": np.clip(siblings / _SIBLINGS, 0, 1),
        "owners match others": elsewhere(Tie.OWNERS, enclosed),
        "ranges match others": elsewhere(Tie.RANGES, around(Tie.RANGES, Tie.WIDER_RANGES)),
        "overlap": _overlap(source, target, candidates, probabilities),
    }


def _overlap(source: Side, target: Side, candidates: Candidates, probabilities: Scores) -> Scores:
    """The share of the smaller side that is matched. Where little is, a likeness is more often chance."""
    concepts = candidates.rows < len(source.concepts)
    shares: Scores = np.where(
        concepts,
        (probabilities[concepts].sum() + 1) / (min(len(source.concepts), len(target.concepts)) + 3),
        (probabilities[~concepts].sum() + 1) / (min(len(source.properties), len(target.properties)) + 3),
    )
    return shares
