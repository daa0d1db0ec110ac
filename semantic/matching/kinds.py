"""The kinds of pair. Each has weights of its own, since the same evidence counts differently for each."""

from enum import IntEnum

import numpy as np

from semantic.model import MINTED, Ontology, Property

from .background import is_action_verb
from .candidates import Candidates, Indexes
from .term_index import TermIndex
from .words import words_of

_FEWEST_COLUMNS = 10


class PairKind(IntEnum):
    CONCEPTS = 0
    FIELDS = 1
    RELATIONS = 2
    """Object properties of formal ontologies."""
    COLUMNS = 3
    """Fields of tables."""


def kinds_of_pairs(source: TermIndex, target: TermIndex, candidates: Candidates) -> Indexes:
    sides = source.ontology, target.ontology
    are_tables = all(map(_holds_tables, sides)) and max(len(side.properties) for side in sides) >= _FEWEST_COLUMNS
    kinds = np.full(len(candidates), PairKind.COLUMNS if are_tables else PairKind.FIELDS)
    if any(map(is_formal, sides)):
        kinds[candidates.both(_relations(source), _relations(target)) > 0] = PairKind.RELATIONS
    kinds[candidates.rows < len(source.concepts)] = PairKind.CONCEPTS
    return kinds


def _relations(side: TermIndex) -> Indexes:
    return np.array([isinstance(entry.term, Property) and entry.term.holds_objects for entry in side.entries])


def _holds_tables(ontology: Ontology) -> bool:
    """Whether it is a schema of flat records, most of which are not named for an action."""
    concepts = ontology.concepts.values()
    if ontology.operations or any(each.nested or each.reply or not each.iri.startswith(MINTED) for each in concepts):
        return False
    return sum(any(map(is_action_verb, words_of(each.name))) for each in concepts) < len(concepts) / 2


def is_formal(ontology: Ontology) -> bool:
    """An ontology with such axioms draws fine distinctions, so a similar name is less often the same thing."""
    return any(concept.disjoint for concept in ontology.concepts.values()) or any(
        term.inverses for term in ontology.properties.values()
    )
