"""Who can ask whom for what, and the one waiting row whose acceptance would unblock the most."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple, TypeAlias

from semantic import limits
from semantic._util.argcheck import one_or_many
from semantic._util.records import as_dict
from semantic._util.work_budget import unmetered
from semantic.errors import Code, SemanticError
from semantic.gate import Compatibility
from semantic.gate.routes import terms_of
from semantic.model import Alignment, Json, Mapping, Ontology, Problem, Status
from semantic.responses import Ask, BestDecision, Matrix, MatrixCell
from semantic.store import Store
from semantic.translator import Translator

from ..stored_values import not_found
from .alignment_rows import current_row, read_alignment
from .gate_cache import GateCache, GateVersion, PairGate, Snapshot
from .mapping_rows import mapping_id

_Names: TypeAlias = tuple[str, str]
_NEEDS_A_MAPPING = (Code.UNALIGNED_CONCEPT, Code.UNALIGNED_FIELD, Code.UNALIGNED_VALUE, Code.MISSING_FIELD)


class _Waiting(NamedTuple):
    """A row in review, as its alignment stores it."""

    alignment_id: str
    names: _Names
    row: Mapping


class _Effect(NamedTuple):
    opened: list[Ask]
    eased: list[Ask]

    @property
    def size(self) -> tuple[int, int]:
        return len(self.opened), len(self.eased)


class Fleet:
    def __init__(self, store: Store, gates: GateCache) -> None:
        self._store, self._gates = store, gates
        self._report = lru_cache(limits.MATRIX_VENDORS**2)(self._read_report)

    def matrix(self, among: Iterable[str] | None = None) -> dict[str, Json]:
        """Between the named ontologies; else those that agents speak or, while there is no agent, all."""
        snapshot = self._gates.snapshot()
        vendors = _vendors(snapshot, among)
        with unmetered():
            reports = {pair: self._report(pair, snapshot.version(*pair)) for pair in permutations(vendors, 2)}
            decision, is_exhaustive = _Search(self._store, self._gates, snapshot, reports).best()
        cells = [MatrixCell(*pair, [asdict(each) for each in report]) for pair, report in reports.items()]
        return as_dict(Matrix(vendors, cells, decision, is_exhaustive))

    def _read_report(self, pair: _Names, _version: GateVersion) -> list[Compatibility]:
        return _report_of(self._gates.get(self._gates.snapshot(), *pair))


def _vendors(snapshot: Snapshot, among: Iterable[str] | None) -> list[str]:
    named = [] if among is None else one_or_many(among, str, "among holds the names of stored ontologies")
    for name in named:
        if name not in snapshot.ontologies:
            raise not_found(Code.UNKNOWN_ONTOLOGY, name, snapshot.ontologies)
    vendors = sorted(set(named) or {each.ontology for each in snapshot.agents.values()} or snapshot.ontologies.keys())
    if len(vendors) > limits.MATRIX_VENDORS:
        detail = f"a matrix has at most {limits.MATRIX_VENDORS} ontologies, not {len(vendors)}; name those to compare"
        raise SemanticError(Code.TOO_LARGE, detail)
    return vendors


def _report_of(gate: PairGate) -> list[Compatibility]:
    """A reply is not asked for."""
    concepts = gate.source.concepts.values()
    asked = [each for each in concepts if each.is_message and each.declared and each.iri not in gate.source.replies]
    if gate.compiled is None:
        fault = Problem(Code.STALE_RULES.value, "", gate.fault)
        return [Compatibility(each.name, None, "never", [fault]) for each in asked]
    return gate.compiled.compat(each.iri for each in asked)


class _Search:
    """Tries the waiting rows one by one, from the one that the most blocked concepts could need."""

    def __init__(
        self, store: Store, gates: GateCache, snapshot: Snapshot, reports: dict[_Names, list[Compatibility]]
    ) -> None:
        self._store, self._gates, self._snapshot, self._reports = store, gates, snapshot, reports
        self._alignments: dict[str, Alignment] = {}
        self._waiting: dict[_Names, dict[str, list[_Waiting]]] = {}

    def best(self) -> tuple[BestDecision | None, bool]:
        """And whether every row that could do better was tried."""
        needs: dict[_Waiting, dict[_Names, list[Compatibility]]] = defaultdict(lambda: defaultdict(list))
        for pair, report in self._reports.items():
            for each in filter(_gaps, report):
                for waiting in dict.fromkeys(self._rows_near(pair, each)):
                    needs[waiting][pair].append(each)

        def at_most(waiting: _Waiting) -> tuple[int, int]:
            concepts = [each for blocked in needs[waiting].values() for each in blocked]
            return sum(each.blocks for each in concepts), len(concepts)

        best, size, trials = None, (0, 0), 0
        for waiting in sorted(needs, key=lambda one: (at_most(one), one.row.likely, one.row.confidence), reverse=True):
            if at_most(waiting) <= size:
                break
            if trials >= limits.MATRIX_TRIALS:
                return best, False
            trials += len(needs[waiting])
            if (effect := self._effect(waiting, needs[waiting])).size > size:
                best, size = self._worded(waiting, effect), effect.size
        return best, True

    def _rows_near(self, pair: _Names, blocked: Compatibility) -> Iterator[_Waiting]:
        """On the pair's own alignment and on each leg, those from the terms that the concept uses."""
        source, target = pair
        ours = self._gates.get(self._snapshot, *pair).source
        legs = self._snapshot.version(*pair).legs
        for concept in ours.named(blocked.concept):
            terms = _terms_in_question(ours, concept.iri, blocked)
            for end in (target, *(each.target for each in legs[::2])):
                yield from self._rows_from((source, end), terms)
            for leg in legs[::2]:
                first = self._gates.get(self._snapshot, source, leg.target)
                if middle := first.compiled and first.compiled.target_of(concept.iri):
                    onward = _terms_in_question(first.target, middle.iri, blocked)
                    yield from self._rows_from((leg.target, target), onward)

    def _rows_from(self, pair: _Names, terms: Iterable[str]) -> Iterator[_Waiting]:
        if pair not in self._waiting:
            rows = self._waiting[pair] = defaultdict(list)
            with self._store.read() as connection:
                if stored := current_row(connection, *pair):
                    alignment = self._alignments[stored.id] = read_alignment(connection, stored)
                    for row in (each for each in alignment if each.status == Status.REVIEW):
                        start = row.source if stored.source == pair[0] else row.target
                        rows[start].append(_Waiting(stored.id, (stored.source, stored.target), row))
        return (each for iri in sorted(terms) for each in self._waiting[pair].get(iri, ()))

    def _effect(self, waiting: _Waiting, blocked: dict[_Names, list[Compatibility]]) -> _Effect:
        proposed = self._alignments[waiting.alignment_id].merged([waiting.row.decided(Status.ACCEPTED, "a trial")])
        effect = _Effect([], [])
        for pair, concepts in blocked.items():
            gate = Translator(self._gates.pair(*pair, {waiting.names: proposed})).calls
            for before in concepts:
                named = self._gates.get(self._snapshot, *pair).source.named(before.concept)
                [after] = gate.compat([named[0].iri])
                if before.blocks and not after.blocks:
                    effect.opened.append(Ask(*pair, before.concept))
                elif _gaps(before) - _gaps(after) and (before.blocks or not after.blocks):
                    effect.eased.append(Ask(*pair, before.concept))
        return effect

    def _worded(self, waiting: _Waiting, effect: _Effect) -> BestDecision:
        row, gate = waiting.row, self._gates.get(self._snapshot, *waiting.names)
        labels = _name_in(gate.source, row.source), _name_in(gate.target, row.target)
        claim = f"{labels[0]} {row.relation} {labels[1]}"
        ids = waiting.alignment_id, mapping_id(row)
        return BestDecision(*waiting.names, *ids, claim, labels[0], row.is_likely_guess, row.doubts, *effect)


def _gaps(report: Compatibility) -> set[tuple[str, str]]:
    """The reasons that a mapping could remove."""
    return {(each.code, each.path) for each in report.reasons if each.code in _NEEDS_A_MAPPING}


def _terms_in_question(ontology: Ontology, iri: str, blocked: Compatibility) -> Sequence[str]:
    """While a concept has no counterpart, no row of a field can help."""
    return list(terms_of(ontology, iri) if blocked.target else ontology.lineage(iri))


def _name_in(ontology: Ontology, iri: str) -> str:
    return term.name if (term := ontology.concepts.get(iri) or ontology.properties.get(iri)) else iri
