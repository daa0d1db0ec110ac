"""This process's snapshot of the registry, and the gates compiled from it.

The snapshot may briefly lag another process's change. That is good enough for validation; dispatch compares its
generation with the store's inside the transaction.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import NamedTuple, TypeAlias, TypeVar

from sqlalchemy import Connection, select

from semantic._util.work_budget import unmetered
from semantic.acl import Protocol
from semantic.errors import Code, SemanticError
from semantic.gate import Gate
from semantic.model import Alignment, Json, Ontology, Problem, Rules, Verdict
from semantic.model.route import Leg, Route
from semantic.responses import Caller, FreeText, LegJson, Receipt, Revisions, rejected_error
from semantic.store import Store, tables
from semantic.translator import Pair, Translator

from ..stored_values import not_found
from .alignment_rows import read_current
from .ontologies import Ontologies
from .protocols import read_protocols
from .rule_rows import read_rules
from .shared_ontologies import Neighbours

_GATES_KEPT = 4096

_T = TypeVar("_T")
_Proposed: TypeAlias = Mapping[tuple[str, str], _T]


class AgentSettings(NamedTuple):
    ontology: str
    free_text: FreeText


class OntologyVersion(NamedTuple):
    revision: int
    stamp: str
    """Distinguishes an ontology from a removed one that had the same name and revision."""


class GateVersion(NamedTuple):
    """All that a gate is compiled from. Two gates with one version give the same verdicts."""

    source: OntologyVersion | None
    target: OntologyVersion | None
    alignment: tuple[str, int] | None
    rules: int | None
    opposite_rules: int | None
    legs: tuple["LegVersion", ...] = ()
    """Two for each shared ontology that may join the pair."""

    def revisions(self) -> Revisions:
        source, target = (each.revision if each else None for each in (self.source, self.target))
        alignment = self.alignment[1] if self.alignment else None
        return Revisions(source=source, target=target, alignment=alignment, rules=self.rules)


class LegVersion(NamedTuple):
    source: str
    target: str
    version: GateVersion

    def to_json(self) -> LegJson:
        version = self.version
        return LegJson(
            source=self.source,
            target=self.target,
            alignment=version.alignment[0] if version.alignment else None,
            revisions={**version.revisions(), "opposite_rules": version.opposite_rules},
        )


@dataclass(frozen=True, slots=True)
class Snapshot:
    """All of the registry that decides a verdict, at one generation. Small enough to keep in memory."""

    generation: int
    agents: dict[str, AgentSettings]
    tokens: dict[str, Caller]
    """The holder of each token that is not revoked, by its digest."""
    protocols: dict[str, Protocol]
    ontologies: dict[str, OntologyVersion]
    alignments: dict[tuple[str, str], tuple[str, int]]
    rules: dict[tuple[str, str], int]
    neighbours: Neighbours
    _versions: dict[tuple[str, str], GateVersion] = field(default_factory=dict)

    def ontology_of(self, agent: str) -> str:
        if agent not in self.agents:
            raise not_found(Code.UNKNOWN_AGENT, agent)
        return self.agents[agent].ontology

    def version(self, source: str, target: str) -> GateVersion:
        if (pair := (source, target)) not in self._versions:
            ends = (each for via in self.neighbours.shared_by(*pair) for each in ((source, via), (via, target)))
            legs = tuple(LegVersion(*each, self._own_version(*each)) for each in ends)
            self._versions[pair] = self._own_version(*pair)._replace(legs=legs)
        return self._versions[pair]

    def _own_version(self, source: str, target: str) -> GateVersion:
        ontologies = self.ontologies.get(source), self.ontologies.get(target)
        rules = self.rules.get((source, target)), self.rules.get((target, source))
        return GateVersion(*ontologies, self.alignments.get((source, target)), *rules)


def _read_generation(connection: Connection) -> int:
    generation: int = connection.execute(select(tables.counters.c.generation)).scalar_one()
    return generation


def _read_snapshot(connection: Connection) -> Snapshot:
    run = connection.execute
    ontologies, alignments, rules, tokens = tables.ontologies.c, tables.alignments.c, tables.rules.c, tables.tokens.c
    versions = run(select(*ontologies["name", "revision", "digest", "updated_at", "summary"])).all()
    current = select(alignments.source, alignments.target, alignments.id, alignments.revision).where(alignments.current)
    live = select(tables.tokens).where(tokens.revoked_at.is_(None))
    aligned = {pair: (id, revision) for a, b, id, revision in run(current) for pair in ((a, b), (b, a))}
    ruled = {(a, b): revision for a, b, revision in run(select(rules.source, rules.target, rules.revision))}
    return Snapshot(
        _read_generation(connection),
        {row.name: AgentSettings(row.ontology, row.free_text) for row in run(select(tables.agents))},
        {row.digest: Caller(row.role, row.agent, row.expires_at) for row in run(live)},
        read_protocols(connection),
        {name: OntologyVersion(revision, digest + at) for name, revision, digest, at, _summary in versions},
        aligned,
        ruled,
        Neighbours((*aligned, *ruled), {row[0]: row[-1].get("namespaces") for row in versions}),
    )


@dataclass(frozen=True, slots=True)
class PairGate:
    """The gate from one stored ontology to another, and what it was compiled from."""

    source: Ontology
    target: Ontology
    version: GateVersion
    revisions: Revisions
    compiled: Gate | None
    """None where the stored rules no longer fit. Going on without them would deliver what they were meant to stop."""
    fault: str = ""

    def check(self, content: Json, performative: str) -> Verdict:
        if self.compiled is None:
            return Verdict.rejection(Code.UNALIGNED_CONCEPT, "/type", self.fault)
        verdict = self.compiled.check_content(content, performative)
        if verdict.problems and self.version.alignment is None and not self.version.legs:
            return Verdict("rejected", problems=map(self._with_hint, verdict.problems))
        return verdict

    def translate(self, content: Json, performative: str = "inform") -> Json:
        """Raises `RejectedError` unless the content passes."""
        verdict = self.check(content, performative)
        if verdict.problems:
            raise rejected_error(self.receipt(verdict), as_dict=True)
        return verdict.content

    def receipt(self, verdict: Verdict) -> Receipt:
        alignment = self.version.alignment
        receipt = Receipt(
            verdict, alignment[0] if alignment else None, self.revisions, pair=(self.source.name, self.target.name)
        )
        receipt.legs = self.legs_of(verdict)
        return receipt

    def legs_of(self, verdict: Verdict) -> list[LegJson]:
        """Those of the routes that a message took."""
        via = verdict.via
        return [each.to_json() for each in self.version.legs if each.source in via or each.target in via] if via else []

    def _with_hint(self, problem: Problem) -> Problem:
        if problem.code != Code.UNALIGNED_CONCEPT or self.source.name == self.target.name:
            return problem
        hint = f"{self.source.name} and {self.target.name} have no alignment yet; align them first"
        return replace(problem, detail=f"{hint} ({problem.detail})")


class GateCache:
    def __init__(self, store: Store, ontologies: Ontologies) -> None:
        self._store = store
        self._ontologies = ontologies
        self._snapshot: tuple[int, Snapshot] | None = None
        """The snapshot, with the number of registry changes that had been signalled before it was read."""
        self._gates: dict[tuple[str, str, bool], PairGate] = {}
        self._compiling: defaultdict[tuple[str, str, bool], Lock] = defaultdict(Lock)

    def cached_snapshot(self) -> Snapshot | None:
        """Never blocks. None once a change has been signalled; other processes' changes need `Store.watch`."""
        cached = self._snapshot
        return cached[1] if cached and cached[0] == self._store.feed.registry_changes else None

    def snapshot(self) -> Snapshot:
        changes = self._store.feed.registry_changes
        with self._store.read() as connection:
            snapshot = self._snapshot_in(connection)
        self._snapshot = changes, snapshot
        return snapshot

    def snapshot_at(self, generation: int) -> Snapshot:
        """For use inside a write transaction, whose generation can't change meanwhile."""
        cached = self._snapshot
        return cached[1] if cached and cached[1].generation == generation else self.snapshot()

    def get_cached(self, snapshot: Snapshot, source: str, target: str, free_text: bool) -> PairGate | None:
        """Never blocks. None unless the gate for that snapshot is already compiled."""
        gate = self._gates.get((source, target, free_text))
        return gate if gate and gate.version == snapshot.version(source, target) else None

    def get(self, snapshot: Snapshot, source: str, target: str, free_text: bool = False) -> PairGate:
        """The gate as of that snapshot or a later one, compiled if necessary. Its `version` says which."""
        if gate := self.get_cached(snapshot, source, target, free_text):
            return gate
        for name in (source, target):
            if name not in snapshot.ontologies:
                self._ontologies.info(name)
        key = source, target, free_text
        with unmetered(), self._compiling[key], self._store.read() as connection:
            latest = self._snapshot_in(connection)
            gate = self.get_cached(latest, *key) or self._compile(connection, latest.version(source, target), *key)
            if len(self._gates) >= _GATES_KEPT:
                self._gates.clear()
            self._gates[key] = gate
        return gate

    def trial(
        self,
        source: str,
        target: str,
        alignments: _Proposed[Alignment],
        rules: _Proposed[Rules],
        free_text: bool,
    ) -> PairGate:
        """The gate as it would be with these alignments and rules, by direction. It raises if they don't fit."""
        with unmetered(), self._store.read() as connection:
            version = self._snapshot_in(connection).version(source, target)
            pair = self._read_pair(connection, version, source, target, alignments, rules)
        return PairGate(
            pair.source, pair.target, version, version.revisions(), Translator(pair, free_text=free_text).calls
        )

    def pair(self, source: str, target: str, alignments: _Proposed[Alignment] | None = None) -> Pair:
        """The stored pair with its routes. `alignments` stand in for the stored ones of any two ontologies."""
        with self._store.read() as connection:
            version = self._snapshot_in(connection).version(source, target)
            return self._read_pair(connection, version, source, target, alignments or {}, {})

    def _read_pair(
        self,
        connection: Connection,
        version: GateVersion,
        source: str,
        target: str,
        alignments: _Proposed[Alignment],
        rules: _Proposed[Rules],
    ) -> Pair:
        """What is given stands in for what is stored."""

        def leg(start: str, end: str) -> Leg:
            ours, theirs = (self._ontologies.read(connection, name) for name in (start, end))
            if (end, start) in alignments:
                alignment: Alignment | None = alignments[end, start].reversed()
            else:
                alignment = (
                    alignments[start, end] if (start, end) in alignments else read_current(connection, start, end)
                )
            both = (
                rules.get(each) or read_rules(connection, *each) or Rules() for each in ((start, end), (end, start))
            )
            return Leg(ours, theirs, alignment or Alignment(), *both)

        own, legs = leg(source, target), [leg(each.source, each.target) for each in version.legs]
        routes = tuple(map(Route, legs[::2], legs[1::2]))
        return Pair(own.source, own.target, own.alignment, own.rules, own.opposite_rules, routes=routes)

    def _snapshot_in(self, connection: Connection) -> Snapshot:
        cached = self._snapshot
        return (
            cached[1] if cached and cached[1].generation == _read_generation(connection) else _read_snapshot(connection)
        )

    def _compile(
        self, connection: Connection, version: GateVersion, source: str, target: str, free_text: bool
    ) -> PairGate:
        """Reads the pair in one transaction. Here a reply is a call of the reversed pair, with a gate of its own."""
        ours, theirs = (self._ontologies.read(connection, name) for name in (source, target))
        try:
            gate = Translator(self._read_pair(connection, version, source, target, {}, {}), free_text=free_text).calls
        except SemanticError as error:
            fault = f"nothing passes from {source} to {target} until their rules are fixed or removed: {error}"
            return PairGate(ours, theirs, version, version.revisions(), None, fault)
        return PairGate(ours, theirs, version, version.revisions(), gate)
