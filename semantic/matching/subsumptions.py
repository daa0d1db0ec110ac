"""Proposes narrower and broader mappings for the terms that have no equivalent."""

from collections.abc import Iterator
from dataclasses import replace

from semantic.model import Mapping, Relation

from .background import Background, Link, is_action_verb
from .comparison import Comparison, Matches
from .evidence import guess
from .name_similarity import KeyedName, NameSimilarity, WordMatch
from .names import GENERIC_WORDS, head, is_reversed, opposition
from .term_index import Via


def subsumptions(comparison: Comparison, matches: Matches) -> Iterator[Mapping]:
    """For each term without an equivalent, the nearest broader one on the other side. A person must confirm it."""
    source, target = comparison.source, comparison.target
    taken = {Relation.NARROWER: set(matches.columns_of), Relation.BROADER: set().union(*matches.columns_of.values())}
    nearest: dict[tuple[Relation, int], tuple[float, int, int, str]] = {}
    for (row, column), similarity in zip(comparison.candidates, comparison.similarities, strict=True):
        for relation, reason in _relations(similarity, comparison.background):
            narrower = row if relation is Relation.NARROWER else column
            rival = nearest.get((relation, narrower))
            is_nearest = narrower not in taken[relation] and (rival is None or similarity.score > rival[0])
            if is_nearest and (source.entries[row].is_concept or matches.around(row, column, Via.OWNERS)):
                nearest[relation, narrower] = similarity.score, row, column, reason
    for (relation, _), (_, row, column, reason) in nearest.items():
        # The mapping is implied where an ancestor of the narrower term already equals the broader.
        rows = source.neighbours(Via.ANCESTORS, row) if relation is Relation.NARROWER else [row]
        columns = target.neighbours(Via.ANCESTORS, column) if relation is Relation.BROADER else [column]
        if not matches.among(rows, columns):
            evidence = [reason, "the narrower term has no equivalent"]
            terms = source.entries[row].term, target.entries[column].term
            yield replace(guess(*terms, 0, evidence, relation=relation), confidence=0)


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
