"""Proposes narrower and broader mappings for the terms that have no equivalent."""

from collections.abc import Iterator
from dataclasses import dataclass

from semantic.model import Mapping, Method, Relation, Status

from .background import Background, Link, is_action_verb
from .comparison import Comparison
from .name_similarity import KeyedName, NameSimilarity, WordMatch
from .names import GENERIC_WORDS, head, is_reversed, opposition
from .term_index import Via


@dataclass(frozen=True, slots=True)
class _Subsumption:
    row: int
    column: int
    relation: Relation
    reason: str
    closeness: float


def subsumptions(comparison: Comparison, matches: dict[int, list[int]]) -> Iterator[Mapping]:
    """For each term without an equivalent, the nearest broader one on the other side. A person must confirm it."""
    matched = {(row, column) for row, columns in matches.items() for column in columns}
    taken = {Relation.NARROWER: {row for row, _ in matched}, Relation.BROADER: {column for _, column in matched}}
    nearest: dict[tuple[Relation, int], _Subsumption] = {}
    for (row, column), similarity in zip(comparison.candidates, comparison.similarities, strict=True):
        for relation, reason in _relations(similarity, comparison.background):
            claim = _Subsumption(row, column, relation, reason, similarity.score)
            narrower = row if relation is Relation.NARROWER else column
            rival = nearest.get((relation, narrower))
            is_nearer = rival is None or claim.closeness > rival.closeness
            if narrower not in taken[relation] and is_nearer and _share_owners(comparison, claim, matched):
                nearest[relation, narrower] = claim
    for claim in nearest.values():
        if not _is_implied(comparison, claim, matched):
            source, target = comparison.source.entries[claim.row], comparison.target.entries[claim.column]
            yield Mapping(
                source.term.iri,
                target.term.iri,
                claim.relation,
                confidence=0,
                status=Status.REVIEW,
                evidence=(claim.reason, "the narrower term has no equivalent"),
                method=Method.COMPOSITE,
                source_label=source.label,
                target_label=target.label,
            )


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
            and _qualifies(narrow, credit, broad, background)
        ):
            yield relation, f"the name “{narrow.name.text}” adds a qualifier to “{broad.name.text}”"


def _heads_match(similarity: NameSimilarity) -> bool:
    """A `review paper` is a paper, and a `paper review` is not."""
    one, other = head(similarity.source.name), head(similarity.target.name)
    return any(one in range(*span) and other in range(*other_span) for span, other_span, _ in similarity.links)


def _qualifies(narrow: KeyedName, credit: list[float], broad: KeyedName, background: Background) -> bool:
    added = {word for word, earned in zip(narrow.name.stems, credit, strict=True) if not earned}
    if is_action_verb(narrow.name.words[0]) and not credit[0]:
        return False  # `write file` is no file.
    if added <= GENERIC_WORDS or GENERIC_WORDS.issuperset(broad.name.stems):
        return False
    return not (is_reversed(narrow.name, broad.name) or opposition(narrow.name, broad.name))


def _share_owners(comparison: Comparison, claim: _Subsumption, matched: set[tuple[int, int]]) -> bool:
    return comparison.source.entries[claim.row].is_concept or any(
        (row, column) in matched
        for row in comparison.source.neighbours(Via.OWNERS, claim.row)
        for column in comparison.target.neighbours(Via.OWNERS, claim.column)
    )


def _is_implied(comparison: Comparison, claim: _Subsumption, matched: set[tuple[int, int]]) -> bool:
    """Whether an ancestor of the narrower term already equals the broader."""
    if claim.relation is Relation.NARROWER:
        return any((row, claim.column) in matched for row in comparison.source.neighbours(Via.ANCESTORS, claim.row))
    return any((claim.row, column) in matched for column in comparison.target.neighbours(Via.ANCESTORS, claim.column))
