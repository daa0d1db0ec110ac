"""Which recent messages a change to a pair's mappings or rules would treat differently. It changes nothing."""

from collections.abc import Iterator
from functools import cache

from sqlalchemy import and_, exists, func, or_, select

from semantic._util.argcheck import expect
from semantic._util.json_codec import read_json, written_size
from semantic._util.records import as_dict
from semantic.acl.envelope import envelope_problem, receivers_of
from semantic.gate.envelopes import check_in_envelope
from semantic.model import Alignment, Json, Rules, Verdict
from semantic.model.content import identity_of
from semantic.responses import Difference, Impact, VerdictJson
from semantic.store import Store, tables

from ..meanings import Edition, Meanings
from ..registry.gate_cache import GateCache, PairGate, Snapshot
from ..stored_values import AnyRow, checked_time, cut_to_page, fill_page, id_of, serial_of

_MESSAGES, _DELIVERIES, _VERDICTS = tables.messages.c, tables.deliveries.c, tables.verdicts.c


class ImpactAnalysis:
    def __init__(self, store: Store, gates: GateCache, meanings: Meanings) -> None:
        self._store = store
        self._gates = gates
        self._meanings = meanings

    def compare(
        self,
        source: str,
        target: str,
        alignment: Alignment | None,
        rules: Rules | None,
        since: str | None,
        before: str | None,
        limit: int,
    ) -> dict[str, Json]:
        """Both directions count, since they share the alignment and each may invert the other's rules.

        So do the pairs that use it as a leg.
        """
        expect(alignment, Alignment | None, "alignment must be what semantic.load_alignment returns")
        expect(rules, Rules | None, "rules must be what semantic.load_rules returns")
        snapshot = self._gates.snapshot()
        directions = {(source, target), (target, source), *_routed_over(source, target, snapshot)}
        changed = {(source, target): alignment} if alignment is not None else {}
        changed_rules = {(source, target): rules} if rules is not None else {}

        @cache
        def gates(pair: tuple[str, str], free_text: bool) -> tuple[PairGate, PairGate]:
            now = self._gates.get(snapshot, *pair, free_text)
            return now, self._gates.trial(*pair, changed, changed_rules, free_text)

        # Rules that don't fit are an error even where there is no traffic.
        gates((source, target), False)
        rows, more = self._recent(directions, since, before, limit)

        def outcomes_of(row: AnyRow) -> Impact:
            message, compared, skipped, differences = read_json(row.text), 0, 0, []
            # Receivers with the same settings share their verdicts.
            verdicts: dict[tuple[tuple[str, str], bool], list[VerdictJson]] = {}
            for receiver, pair in _receivers(message, row.ontology, directions, snapshot):
                if self._meanings.change_in(message, Edition.of(row), Edition.current(snapshot, pair[0]), gains=True):
                    skipped += 1
                    continue
                compared += 1
                if (way := (pair, snapshot.agents[receiver].free_text != "reject")) not in verdicts:
                    verdicts[way] = _if_different(message, *gates(*way))
                if verdicts[way]:
                    now, after = verdicts[way]
                    differences.append(Difference(id_of(row.id), row.at, message["sender"], receiver, now, after))
            return Impact(compared, skipped, differences, None)

        page = fill_page(rows, outcomes_of, lambda own: written_size([[d.now, d.after] for d in own.differences]))
        totals = sum(each.compared for each in page), sum(each.skipped for each in page)
        more = id_of(rows[len(page) - 1].id) if len(page) < len(rows) else more
        return as_dict(Impact(*totals, [found for each in page for found in each.differences], more))

    def _recent(
        self, directions: set[tuple[str, str]], since: str | None, before: str | None, limit: int
    ) -> tuple[list[AnyRow], str | None]:
        """A page of the delivered, rejected and observed messages of the pair, the latest first."""
        delivered = or_(
            *(
                and_(
                    _MESSAGES.ontology == ours,
                    exists().where(_DELIVERIES.message == _MESSAGES.id, _DELIVERIES.ontology == theirs),
                )
                for ours, theirs in directions
            )
        )
        # A rejection that was delivered after all, or that was set aside, is among the messages.
        undelivered = _VERDICTS.replayed_as.is_(None) & _VERDICTS.set_aside_from.is_(None)
        undelivered &= _VERDICTS.ontology.in_({ours for ours, _ in directions})
        queries = []
        for columns, text, chosen in (
            (_MESSAGES, _MESSAGES.envelope, delivered),
            (_VERDICTS, _VERDICTS.message, undelivered),
        ):
            query = select(*columns["id", "at", "ontology", "revision"], text.label("text")).where(chosen)
            query = query if since is None else query.where(columns.at >= checked_time(since, "since"))
            query = query if before is None else query.where(columns.id < serial_of(before))
            queries.append((query, columns.id, func.length(text)))
        with self._store.read() as connection:
            sizes = (
                tuple(row)
                for query, id, size in queries
                for row in connection.execute(query.with_only_columns(id, size).order_by(id.desc()).limit(limit + 1))
            )
            serials, more = cut_to_page(sorted(sizes, reverse=True), limit)
            rows = [row for query, id, _size in queries for row in connection.execute(query.where(id.in_(serials)))]
        return sorted(rows, key=lambda row: -row.id), more


def _routed_over(source: str, target: str, snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    for vendor, shared in ((source, target), (target, source)):
        for other in {each.ontology for each in snapshot.agents.values()}:
            if shared in snapshot.neighbours.shared_by(vendor, other):
                yield from ((vendor, other), (other, vendor))


def _receivers(
    message: Json, source: str, directions: set[tuple[str, str]], snapshot: Snapshot
) -> Iterator[tuple[str, tuple[str, str]]]:
    """Those that speak the pair's other ontology now."""
    for name in () if envelope_problem(message) else receivers_of(message):
        if name in snapshot.agents and (pair := (source, snapshot.agents[name].ontology)) in directions:
            yield name, pair


def _if_different(message: Json, *gates: PairGate) -> list[VerdictJson]:
    now, after = (gate.receipt(check_in_envelope(message, gate.source, gate.check)) for gate in gates)
    return [now.to_json(), after.to_json()] if _outcome(now) != _outcome(after) else []


def _outcome(verdict: Verdict) -> object:
    """The wording of changes and problems may differ without any effect."""
    return identity_of(verdict.content), {(each.code, each.path) for each in verdict.problems}
