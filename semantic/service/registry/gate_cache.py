"""This process's snapshot of the registry, and the gates compiled from it.

The snapshot may briefly lag another process's change. That is good enough for validation; dispatch compares its
generation with the store's inside the transaction.
"""

from collections import defaultdict
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

from sqlalchemy import Connection, select

from semantic.acl import Protocol
from semantic.errors import SemanticError
from semantic.gate import Gate
from semantic.model import Alignment, Json, Ontology
from semantic.store import Store, tables

from .agents import FreeText
from .alignment_rows import read_current
from .ontologies import Ontologies
from .pair_rules import read_rules
from .protocols import read_protocols

_GATES_KEPT = 4096


class AgentSettings(NamedTuple):
    ontology: str
    free_text: FreeText


class OntologyVersion(NamedTuple):
    revision: int
    stamp: str
    """Tells apart two ontologies that had one name and revision, with a removal between them."""


class GateVersion(NamedTuple):
    """All that a gate is compiled from. Two gates with one version give the same verdicts."""

    source: OntologyVersion | None
    target: OntologyVersion | None
    alignment: tuple[str, int] | None
    rules: int | None

    def to_dict(self) -> dict[str, Json]:
        id, revision = self.alignment or (None, None)
        source, target = (edition and edition.revision for edition in (self.source, self.target))
        revisions = {"source": source, "target": target, "alignment": revision, "rules": self.rules}
        return {"alignment": id, "revisions": revisions}


@dataclass(frozen=True, slots=True)
class Snapshot:
    generation: int
    agents: dict[str, AgentSettings]
    tokens: dict[str, str]
    """The agent of each live token, by its digest."""
    protocols: dict[str, Protocol]
    ontologies: dict[str, OntologyVersion]
    alignments: dict[tuple[str, str], tuple[str, int]]
    rules: dict[tuple[str, str], int]

    def version(self, source: str, target: str) -> GateVersion:
        pair = source, target
        return GateVersion(
            self.ontologies.get(source), self.ontologies.get(target), self.alignments.get(pair), self.rules.get(pair)
        )


def read_generation(connection: Connection) -> int:
    generation: int = connection.execute(select(tables.counters.c.generation)).scalar_one()
    return generation


def read_snapshot(connection: Connection) -> Snapshot:
    run = connection.execute
    ontologies, alignments, rules, tokens = tables.ontologies.c, tables.alignments.c, tables.rules.c, tables.tokens.c
    versions = run(select(ontologies.name, ontologies.revision, ontologies.digest, ontologies.updated_at))
    current = select(alignments.source, alignments.target, alignments.id, alignments.revision).where(alignments.current)
    return Snapshot(
        read_generation(connection),
        {row.name: AgentSettings(row.ontology, row.free_text) for row in run(select(tables.agents))},
        dict(run(select(tokens.digest, tokens.agent).where(tokens.revoked_at.is_(None))).all()),
        read_protocols(connection),
        {name: OntologyVersion(revision, digest + at) for name, revision, digest, at in versions},
        {pair: (id, revision) for a, b, id, revision in run(current) for pair in ((a, b), (b, a))},
        {(a, b): revision for a, b, revision in run(select(rules.source, rules.target, rules.revision))},
    )


@dataclass(frozen=True, slots=True)
class PairGate:
    """From one ontology to another."""

    source: Ontology
    target: Ontology
    version: GateVersion
    provenance: dict[str, Json]
    gate: Gate | None
    """None where the stored rules no longer fit. To go on without them would deliver what they were there to stop."""
    fault: str = ""


class GateCache:
    def __init__(self, store: Store, ontologies: Ontologies) -> None:
        self._store = store
        self._ontologies = ontologies
        self._copy: tuple[int, Snapshot] | None = None
        """With the number of changes that had been signalled before it was read."""
        self._gates: dict[tuple[str, str, bool], PairGate] = {}
        self._compiling: defaultdict[tuple[str, str, bool], Lock] = defaultdict(Lock)

    def cached_snapshot(self) -> Snapshot | None:
        """Never blocks. None once a change has been signalled, which for other processes' needs `Store.watch`."""
        copy = self._copy
        return copy[1] if copy and copy[0] == self._store.signals.registry_changes else None

    def snapshot(self) -> Snapshot:
        changes = self._store.signals.registry_changes
        with self._store.read() as connection:
            snapshot = self._seen_by(connection)
        self._copy = changes, snapshot
        return snapshot

    def snapshot_at(self, generation: int) -> Snapshot:
        """For a writer, who knows the store's generation and whom nobody can overtake."""
        copy = self._copy
        return copy[1] if copy and copy[1].generation == generation else self.snapshot()

    def get_cached(self, snapshot: Snapshot, source: str, target: str, free_text: bool) -> PairGate | None:
        """Never blocks."""
        route = self._gates.get((source, target, free_text))
        return route if route and route.version == snapshot.version(source, target) else None

    def get(self, snapshot: Snapshot, source: str, target: str, free_text: bool = False) -> PairGate:
        """As of that snapshot or later; the route's version says which."""
        if route := self.get_cached(snapshot, source, target, free_text):
            return route
        for name in (source, target):
            if name not in snapshot.ontologies:
                self._ontologies.info(name)
        key = source, target, free_text
        with self._compiling[key], self._store.read() as connection:
            latest = self._seen_by(connection)
            route = self.get_cached(latest, *key) or self._compile(connection, latest.version(source, target), *key)
            if len(self._gates) >= _GATES_KEPT:
                self._gates.clear()
            self._gates[key] = route
        return route

    def _seen_by(self, connection: Connection) -> Snapshot:
        copy = self._copy
        return copy[1] if copy and copy[1].generation == read_generation(connection) else read_snapshot(connection)

    def _compile(
        self, connection: Connection, version: GateVersion, source: str, target: str, free_text: bool
    ) -> PairGate:
        ours, theirs = (self._ontologies._read(connection, name)[0] for name in (source, target))
        alignment = read_current(connection, source, target) or Alignment()
        try:
            gate = Gate(ours, theirs, alignment, read_rules(connection, source, target), free_text=free_text)
        except SemanticError as error:
            fault = f"nothing passes from {source} to {target} until their rules are mended or removed: {error}"
            return PairGate(ours, theirs, version, version.to_dict(), None, fault)
        return PairGate(ours, theirs, version, version.to_dict(), gate)
