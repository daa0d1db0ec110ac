"""Carries a pair's decisions over to the latest versions of its ontologies."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from semantic.model import Mapping, Status, ValueType
from semantic.model.alignment import DOUBT
from semantic.model.operation_rows import kinds_held, takes_any_keys, terms_inside, types_by_field
from semantic.ontology.changes import Comparison, TermChange, difference_in_words
from semantic.registry_responses import Action

from . import decision_rows, mapping_rows
from .comparisons import Comparisons
from .decision_rows import RowEdit
from .entry_states import Basis, Place, RowState, claim_in_words, is_persons_word
from .mapping_rows import mapping_id


class CarryOver:
    def __init__(self, connection: Connection, comparisons: Comparisons, row: Row[Any]) -> None:
        """`row` is the pair's current alignment."""
        self._connection, self._comparisons, self._row = connection, comparisons, row
        self.basis = decision_rows.basis_of(connection, row.source, row.target)
        self._compared: dict[tuple[str, int | None], Comparison | None] = {}
        self._types: dict[tuple[str, int | None], dict[str, list[ValueType]]] = {}

    def after_new_version(self, earlier: Basis) -> list[RowEdit]:
        """What becomes of its rows, which stood under `earlier`, and of the decisions that were set aside."""
        stood = {
            mapping_id(each): RowState(each, earlier) for each in mapping_rows.read(self._connection, self._row.id)
        }
        aside = decision_rows.set_aside(self._connection, self._row.source, self._row.target)
        carried = {id: self.carried(state, Action.SET) for id, state in stood.items()}
        edits = {id: edit for id, edit in carried.items() if edit.action != Action.SET}
        decided = {state.mapping.key for state in stood.values() if state.mapping.is_decision}
        for edit in list(edits.values()):
            for offer in self._offers(edit):
                if offer.key not in decided and (id := mapping_id(offer)) not in aside:
                    edits[id] = RowEdit(Action.OFFERED, stood.get(id), RowState(offer, self.basis), self._renames(edit))
        for id, state in aside.items():
            if (edit := self.carried(state, Action.RETURNED)).action != Action.SET_ASIDE:
                edits[id] = edit
        return list(edits.values())

    def carried(self, state: RowState, action: Action) -> RowEdit:
        """An earlier state as it can stand today. The edit has that `action` where its terms are as they were."""
        mapping = state.mapping
        terms = [comparison.describe(iri) for comparison, iri in self._ends(state) if comparison.affects(iri)]
        gone = [each for each in terms if each.after is None]
        gone += [
            _unknown(each, iri) for each, iri in self._ends(state) if not (each.affects(iri) or iri in each.new.terms)
        ]
        place = Place.MAPPINGS if state.place == Place.ASIDE else state.place
        if gone and mapping.is_decision:
            return RowEdit(Action.SET_ASIDE, state, replace(state, place=Place.ASIDE), gone)
        terms += self._changes_inside(state)
        if not terms:
            return RowEdit(action, state, RowState(mapping, self.basis, place))
        cause = " and ".join(map(difference_in_words, terms))
        after = mapping.reopened(cause) if mapping.is_decision else _doubted(mapping, cause)
        return RowEdit(Action.REOPENED, state, RowState(after, self.basis, place), terms)

    def _ends(self, state: RowState) -> Iterator[tuple[Comparison, str]]:
        """Each term of a row whose ontology differs from what it was."""
        mapping = state.mapping
        for name, iri in ((self._row.source, mapping.source), (self._row.target, mapping.target)):
            if comparison := self._since(name, state.basis.get(name)):
                yield comparison, iri
                if mapping.operation in comparison.old.terms and mapping.operation not in (None, iri):
                    yield comparison, mapping.operation

    def _changes_inside(self, state: RowState) -> Iterator[TermChange]:
        """An object that arrives in a free-form field has no rows for its own fields."""
        ends = (self._row.source, state.mapping.source), (self._row.target, state.mapping.target)
        for (name, iri), (other, other_iri) in (ends, ends[::-1]):
            comparison = self._since(name, state.basis.get(name))
            own = self._types_in(name, state.basis.get(name)).get(iri, []) if comparison else []
            if comparison and kinds_held(comparison.old.ontology, own):
                theirs = self._types_in(other, state.basis.get(other)).get(other_iri, [])
                inside = terms_inside(comparison.old.ontology, own) if any(map(takes_any_keys, theirs)) else []
                yield from map(comparison.describe, filter(comparison.affects, inside))

    def _types_in(self, name: str, revision: int | None) -> dict[str, list[ValueType]]:
        if revision is not None and (name, revision) not in self._types:
            self._types[name, revision] = types_by_field(self._comparisons.ontology(self._connection, name, revision))
        return self._types.get((name, revision), {})

    def _since(self, name: str, revision: int | None) -> Comparison | None:
        if (name, revision) not in self._compared:
            self._compared[name, revision] = self._comparisons.since(self._connection, name, revision)
        return self._compared[name, revision]

    def _renames(self, edit: RowEdit) -> list[TermChange]:
        ends = self._ends(edit.before) if edit.before else ()
        return [each.describe(iri, each.renamed[iri]) for each, iri in ends if iri in each.renamed]

    def _offers(self, edit: RowEdit) -> Iterator[Mapping]:
        """A decision that was set aside, moved to its terms' new names, where all that are gone have one."""
        if edit.action != Action.SET_ASIDE or not edit.before or len(self._renames(edit)) < len(edit.terms):
            return
        old = edit.before.mapping
        moves = {iri: (each.renamed[iri], each.new) for each, iri in self._ends(edit.before) if iri in each.renamed}
        moved: dict[str, Any] = {}
        for member in ("source", "target", "operation"):
            if (iri := getattr(old, member)) in moves:
                moved[member], version = moves[iri]
                moved |= {} if member == "operation" else {f"{member}_label": version.facts(moved[member])["name"]}
        was = f"it was {claim_in_words(old)}" if is_persons_word(old) else f"it waited as {claim_in_words(old)}"
        yield replace(old.reopened(f"a term was renamed, and {was}", even_if_rejected=True), **moved)


def _unknown(comparison: Comparison, iri: str) -> TermChange:
    """A term that neither version has."""
    return TermChange(comparison.new.ontology.name, iri, iri, None, None)


def _doubted(guess: Mapping, cause: str) -> Mapping:
    """Aligning again makes such a row anew."""
    if guess.status == Status.REJECTED or not (guess.likely or guess.status == Status.ACCEPTED):
        return guess
    return replace(guess.as_guess(), likely=False, evidence=(*guess.evidence, f"{DOUBT}since it was matched, {cause}"))
