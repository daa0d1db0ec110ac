"""Narrower and broader terms, for those that have no equivalent."""

from collections.abc import Iterator
from dataclasses import dataclass

from semantic.model import Mapping, Method, Relation, Status

from .background import Background, Link
from .comparison import Comparison
from .lexicon import Kinship, Likeness, Reading
from .phrasing import GENERIC_WORDS, head, is_reversed, opposition
from .terms import Tie


@dataclass(frozen=True, slots=True)
class _Claim:
    row: int
    column: int
    relation: Relation
    reason: str
    closeness: float


def subsumptions(comparison: Comparison, matches: dict[int, list[int]]) -> Iterator[Mapping]:
    """For each term without an equivalent, the nearest broader one on the other side. A person must confirm it."""
    matched = {(row, column) for row, columns in matches.items() for column in columns}
    taken = {Relation.NARROWER: {row for row, _ in matched}, Relation.BROADER: {column for _, column in matched}}
    nearest: dict[tuple[Relation, int], _Claim] = {}
    for (row, column), likeness in zip(comparison.candidates, comparison.likenesses, strict=True):
        for relation, reason in _readings(likeness, comparison.background):
            claim = _Claim(row, column, relation, reason, likeness.score)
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


def _readings(likeness: Likeness, background: Background) -> Iterator[tuple[Relation, str]]:
    one, other = likeness.source, likeness.target
    turns = (
        (Relation.NARROWER, one, likeness.source_credit, other, likeness.target_credit),
        (Relation.BROADER, other, likeness.target_credit, one, likeness.source_credit),
    )
    for relation, narrow, credit, broad, broad_credit in turns:
        if background.link(narrow.name.stems, broad.name.stems) is Link.NARROWER:
            yield relation, f"the background ontology has “{narrow.name.text}” as a kind of “{broad.name.text}”"
        elif (
            min(broad_credit) >= Kinship.SYNONYM.value
            and _heads_meet(likeness)
            and _qualifies(narrow, credit, broad, background)
        ):
            yield relation, f"the name “{narrow.name.text}” adds a qualifier to “{broad.name.text}”"


def _heads_meet(likeness: Likeness) -> bool:
    """A `review paper` is a paper, and a `paper review` is not."""
    one, other = head(likeness.source.name), head(likeness.target.name)
    return any(one in range(*span) and other in range(*other_span) for span, other_span, _ in likeness.links)


def _qualifies(narrow: Reading, credit: list[float], broad: Reading, background: Background) -> bool:
    added = {word for word, earned in zip(narrow.name.stems, credit, strict=True) if not earned}
    if background.is_verb(narrow.name.words[0]) and not credit[0]:
        return False  # `write file` is no file.
    if added <= GENERIC_WORDS or GENERIC_WORDS.issuperset(broad.name.stems):
        return False
    return not (is_reversed(narrow.name, broad.name) or opposition(narrow.name, broad.name))


def _share_owners(comparison: Comparison, claim: _Claim, matched: set[tuple[int, int]]) -> bool:
    return comparison.source.entries[claim.row].is_concept or any(
        (row, column) in matched
        for row in comparison.source.neighbours(Tie.OWNERS, claim.row)
        for column in comparison.target.neighbours(Tie.OWNERS, claim.column)
    )


def _is_implied(comparison: Comparison, claim: _Claim, matched: set[tuple[int, int]]) -> bool:
    """Whether an ancestor of the narrower term already equals the broader."""
    if claim.relation is Relation.NARROWER:
        return any((row, claim.column) in matched for row in comparison.source.neighbours(Tie.ANCESTORS, claim.row))
    return any((claim.row, column) in matched for column in comparison.target.neighbours(Tie.ANCESTORS, claim.column))
