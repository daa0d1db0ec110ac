"""The evidence from each term's position in its own ontology, and from the kind of ontologies that those are."""

import math
from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from .candidates import Candidates, Features, Scores
from .kinds import is_formal
from .names import head
from .term_index import TermIndex, Via


def position_features(source: TermIndex, target: TermIndex, candidates: Candidates, lexical: Features) -> Features:
    rows, columns = candidates.rows, candidates.columns
    described = [np.array([bool(entry.description) for entry in side.entries], dtype=bool) for side in (source, target)]
    families = [side.degrees(Via.CHILDREN) > 0 for side in (source, target)]
    roots = [side.degrees(Via.PARENTS) == 0 for side in (source, target)]
    breadth = np.log1p(source.degrees(Via.CHILDREN))[rows]
    everywhere = np.ones(len(candidates))
    namesakes = lexical.get("no word left", 0 * everywhere)
    same_head = lexical.get("heads match", 0) * (1 - namesakes)
    return _use_features(source, target, candidates, namesakes) | {
        "any pair": everywhere,
        # Beyond these sizes nothing was fitted.
        "size": everywhere * np.clip(math.log10(1 + len(source) * len(target)) / 2 - 2, -0.7, 1.5),
        "one root": candidates.both(roots[0], ~roots[1]) + candidates.both(~roots[0], roots[1]),
        "formal": everywhere * (is_formal(source.ontology) + is_formal(target.ontology)) / 2,
        "both described": candidates.both(*described),
        "neither described": candidates.both(~described[0], ~described[1]),
        "both records": candidates.both(source.degrees(Via.FIELDS) > 1, target.degrees(Via.FIELDS) > 1),
        "subclasses differ in number": abs(breadth - np.log1p(target.degrees(Via.CHILDREN))[columns]),
        "one has subclasses": candidates.both(families[0], ~families[1]) + candidates.both(~families[0], families[1]),
        "heads stand for their hierarchy": same_head * _share_of_head(source)[rows] * _share_of_head(target)[columns],
    }


def _share_of_head(side: TermIndex) -> Scores:
    """For each concept, one over the number that have its head word and are not below it.

    A `motor vehicle` is simply a vehicle in an ontology where every other vehicle is a kind of it.
    """
    names = (side.entries[at].names[0] for at in side.concepts)
    heads = [name.stems[head(name)] for name in names]
    counts = Counter(heads)
    shares = np.zeros(len(side))
    for at, word in enumerate(heads):
        below = sum(heads[other] == word for other in side.neighbours(Via.DESCENDANTS, at) if other != at)
        shares[at] = 1 / (counts[word] - below)
    return shares


def _use_features(source: TermIndex, target: TermIndex, candidates: Candidates, named: Scores) -> Features:
    """One ontology may hang its properties on a parent or a child of the class that has the other's name."""
    if not (len(source.properties) and len(target.properties)):
        return {}
    namesakes = csr_array((named, (candidates.rows, candidates.columns)), shape=(len(source), len(target)))

    def beside_a_namesake(ones: csr_array, others: csr_array) -> Scores:
        return np.minimum(candidates.cells(ones @ namesakes + namesakes @ others.T), 1)

    uses = _use(source), _use(target)
    kin = [side.adjacency[Via.PARENTS] + side.adjacency[Via.CHILDREN] for side in (source, target)]
    both_used = np.minimum(uses[0][candidates.rows], uses[1][candidates.columns])
    return {
        "both used": both_used,
        "used in place of a namesake": beside_a_namesake(*kin) * both_used,
        "used more than a namesake": beside_a_namesake(*map(_excess, uses, kin)),
    }


def _use(side: TermIndex) -> Scores:
    """From 0 to 1: how many properties start or end at each concept, beside the busiest one.

    A property is shared out among its concepts, since one such as part-of is found everywhere.
    """
    ends = (Via.FIELDS, Via.OWNERS), (Via.HOLDERS, Via.RANGES)
    counts = np.log1p(sum(side.adjacency[there] @ (1 / np.maximum(side.degrees(back), 1)) for there, back in ends))
    shares: Scores = counts / counts.max(initial=1)
    return shares


def _excess(values: Scores, links: csr_array) -> csr_array:
    """For each link, how far the value at its start exceeds that at its end."""
    starts, ends = links.nonzero()
    return csr_array((np.maximum(values[starts] - values[ends], 0), (starts, ends)), shape=links.shape)
