"""Proposes narrower and broader mappings for the terms that have no equivalent."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from semantic.model import Mapping, Relation

from .background import Background, Link, is_action_verb
from .candidates import Features, Scores
from .comparison import Comparison, Matches
from .evidence import guess
from .kinds import PairKind
from .name_similarity import KeyedName, NameSimilarity, WordMatch
from .names import GENERIC_WORDS, head, is_reversed, opposition
from .scoring import SUBSUMPTIONS, Weights, log_odds
from .term_index import Via


@dataclass(frozen=True, slots=True)
class Subsumption:
    at: int
    """Its place among the candidates."""
    relation: Relation
    reason: str


def subsumptions(comparison: Comparison, matches: Matches, weights: Weights) -> Iterator[Mapping]:
    """For each term without an equivalent, the nearest broader one on the other side. A person must confirm it."""
    source, target, candidates = comparison.source, comparison.target, comparison.candidates
    found = list(_nearest(comparison, matches))
    probabilities = subsumption_probabilities(subsumption_features(comparison, found), weights)
    for each, probability in zip(found, probabilities.tolist(), strict=True):
        row, column = int(candidates.rows[each.at]), int(candidates.columns[each.at])
        # The mapping is implied where an ancestor of the narrower term already equals the broader.
        rows = source.neighbours(Via.ANCESTORS, row) if each.relation is Relation.NARROWER else [row]
        columns = target.neighbours(Via.ANCESTORS, column) if each.relation is Relation.BROADER else [column]
        if not matches.among(rows, columns):
            terms = source.entries[row].term, target.entries[column].term
            evidence = [each.reason, "the narrower term has no equivalent"]
            yield guess(*terms, probability, evidence, relation=each.relation)


def subsumption_probabilities(features: Features, weights: Weights) -> Scores:
    odds = log_odds(features, weights[SUBSUMPTIONS], np.zeros(len(features["any pair"]), dtype=int))
    probabilities: Scores = 1 / (1 + np.exp(-odds))
    return probabilities


def subsumption_features(comparison: Comparison, found: list[Subsumption]) -> Features:
    at = np.array([each.at for each in found], dtype=int)
    return {
        "any pair": np.ones(len(at)),
        "fields": (comparison.kinds[at] != PairKind.CONCEPTS).astype(float),
        "own words": np.array([_rests_on_own_words(comparison, each) for each in found], dtype=float),
    }


def _rests_on_own_words(comparison: Comparison, found: Subsumption) -> bool:
    """Whether the narrower term's main name has the very words of the broader's. A synonym may have another sense."""
    candidates = comparison.candidates
    one = set(comparison.source.entries[candidates.rows[found.at]].names[0].words)
    other = set(comparison.target.entries[candidates.columns[found.at]].names[0].words)
    return one > other if found.relation is Relation.NARROWER else one < other


def _nearest(comparison: Comparison, matches: Matches) -> Iterable[Subsumption]:
    taken = {Relation.NARROWER: set(matches.columns_of), Relation.BROADER: set().union(*matches.columns_of.values())}
    similarities = comparison.similarities
    nearest: dict[tuple[Relation, int], Subsumption] = {}
    for at, (row, column) in enumerate(comparison.candidates):
        for relation, reason in _relations(similarities[at], comparison.background):
            narrower = row if relation is Relation.NARROWER else column
            rival = nearest.get((relation, narrower))
            if narrower in taken[relation] or (rival and similarities[at].score <= similarities[rival.at].score):
                continue
            if comparison.source.entries[row].is_concept or matches.around(row, column, Via.OWNERS):
                nearest[relation, narrower] = Subsumption(at, relation, reason)
    return nearest.values()


def _relations(similarity: NameSimilarity, background: Background) -> Iterator[tuple[Relation, str]]:
    one, other = similarity.source, similarity.target
    turns = (
        (Relation.NARROWER, one, similarity.source_credit, other, similarity.target_credit),
        (Relation.BROADER, other, similarity.target_credit, one, similarity.source_credit),
    )
    for relation, narrow, credit, broad, broad_credit in turns:
        if background.link(narrow.name.stems, broad.name.stems) is Link.NARROWER:
            yield relation, f"the background ontology has “{narrow.name.text}” as a kind of “{broad.name.text}”"
        elif (
            min(broad_credit) >= WordMatch.SYNONYM.value
            and _heads_match(similarity)
            and _qualifies(narrow, credit, broad)
        ):
            yield relation, f"the name “{narrow.name.text}” adds a qualifier to “{broad.name.text}”"


def _heads_match(similarity: NameSimilarity) -> bool:
    """A `review paper` is a paper, and a `paper review` is not."""
    one, other = head(similarity.source.name), head(similarity.target.name)
    return any(one in range(*span) and other in range(*other_span) for span, other_span, _ in similarity.links)


def _qualifies(narrow: KeyedName, credit: list[float], broad: KeyedName) -> bool:
    added = {word for word, earned in zip(narrow.name.stems, credit, strict=True) if not earned}
    if is_action_verb(narrow.name.words[0]) and not credit[0]:
        return False  # `write file` is no file.
    if added <= GENERIC_WORDS or GENERIC_WORDS.issuperset(broad.name.stems):
        return False
    return not (is_reversed(narrow.name, broad.name) or opposition(narrow.name, broad.name))
