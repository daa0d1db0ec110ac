"""Leases, by which several processes share one inbox: each message is with one of them at a time."""

from functools import lru_cache
from hashlib import sha256

from sqlalchemy import Connection, select

from semantic import limits
from semantic._util.argcheck import expect
from semantic._util.records import as_dict
from semantic.errors import Code, SemanticError
from semantic.model import Json, Problem
from semantic.responses import Lease
from semantic.store import Store, Transaction, tables

from ..registry.gate_cache import GateCache, OntologyVersion, Snapshot
from ..registry.ontologies import Ontologies
from ..stored_values import AnyRow, check_seconds, id_of, read_stored, serial_of, time_after, timestamp
from .delivery_rows import IS_WAITING, UPDATE_ONE, inbox_topic, is_free
from .inboxes import Inboxes
from .set_aside import Removal, set_aside

_COLUMNS = tables.deliveries.c
_DIGESTS_KEPT = 1024


class Leases:
    """A lease is a dict, just as HTTP gives it. Its holder acknowledges the message as usual once the work is done.

    `digest` is the SHA-256 of the ontology file that the holder was written for. With any other in force, a call
    raises `ontology-changed`, so that an outdated process reads no number in a unit that it does not know of.
    """

    def __init__(self, store: Store, gates: GateCache, ontologies: Ontologies, inboxes: Inboxes) -> None:
        self._store = store
        self._gates = gates
        self._inboxes = inboxes

        @lru_cache(_DIGESTS_KEPT)
        def file_digest(name: str, version: OntologyVersion) -> str:
            return sha256(ontologies.files(name, version.revision)[0].data).hexdigest()

        self._file_digest = file_digest

    def take(
        self,
        agent: str,
        *,
        limit: int = 1,
        seconds: float = limits.LEASE_SECONDS,
        attempts: int = limits.LEASE_ATTEMPTS,
        digest: str | None = None,
    ) -> list[dict[str, Json]]:
        """The oldest messages that nobody holds. One that has been taken `attempts` times in vain is set aside."""
        check_seconds(seconds, "seconds")
        expect(attempts, int, "attempts is a whole number")
        if not 0 < attempts <= limits.MOST_ATTEMPTS:
            raise SemanticError(Code.BAD_REQUEST, f"attempts is 1 to {limits.MOST_ATTEMPTS}")
        while True:
            snapshot = self._checked_snapshot(agent, digest)
            if not (page := self._inboxes.page(agent, "0", limit, only_free=True).envelopes):
                return []
            with self._store.write() as transaction:
                if transaction.generation != snapshot.generation:
                    continue
                chosen = _COLUMNS.receiver == agent, _COLUMNS.message.in_([serial_of(id) for id, _text in page])
                query = select(tables.deliveries).where(*chosen, IS_WAITING, is_free(timestamp()))
                rows = transaction.execute(query.order_by(_COLUMNS.message)).all()
                spent = [row for row in rows if row.attempts >= attempts]
                set_aside(transaction, snapshot, [_given_up(row, None) for row in spent])
                texts = dict(page)
                leases = [
                    _lease(transaction, row, texts[id_of(row.message)], seconds, attempts)
                    for row in rows
                    if row.attempts < attempts
                ]
            if leases:
                return list(map(as_dict, leases))

    def renew(
        self, agent: str, lease: str, *, seconds: float = limits.LEASE_SECONDS, digest: str | None = None
    ) -> None:
        """Holds it for `seconds` from now. Raises `lease-lost` if another holds the message, or it waits no longer."""
        until = time_after(seconds, "seconds")
        self._checked_snapshot(agent, digest)
        with self._store.write() as transaction:
            if (row := _held(transaction.connection, agent, lease)) is None:
                detail = "this message has gone to another process, or has been acknowledged or set aside; leave it"
                raise SemanticError(Code.LEASE_LOST, detail)
            _update(transaction, row, leased_until=until)

    def release(self, agent: str, lease: str, *, failure: str | None = None, delay: float = 0) -> None:
        """Gives the message back, to be taken again after `delay` seconds. A repeat is no error.

        Only with a `failure`, which says what went wrong, does the attempt count. After the last it is set aside.
        """
        expect(failure, str | None, "a failure is text")
        until = time_after(delay, "delay") if delay else None
        with self._store.write() as transaction:
            if (row := _held(transaction.connection, agent, lease)) is None:
                return
            _update(transaction, row, lease=None, leased_until=until, attempts=row.attempts - (failure is None))
            if failure is not None and row.attempts >= row.attempts_allowed:
                set_aside(transaction, self._gates.snapshot_at(transaction.generation), [_given_up(row, failure)])
            # On SQLite, other processes hear of a write only by its serial.
            transaction.next_serial()
            transaction.notify(inbox_topic(agent))

    def is_any_free(self, agent: str, digest: str | None) -> bool:
        self._checked_snapshot(agent, digest)
        return bool(self._inboxes.page(agent, "0", 1, only_free=True).envelopes)

    def _checked_snapshot(self, agent: str, digest: str | None) -> Snapshot:
        snapshot = self._gates.snapshot()
        name = snapshot.ontology_of(agent)
        if digest is not None and digest != self._file_digest(name, snapshot.ontologies[name]):
            detail = f"{agent} now uses another ontology, or another version of {name}, than this process does"
            raise SemanticError(Code.ONTOLOGY_CHANGED, f"{detail}; register this version, or run the current one")
        return snapshot


def _lease(transaction: Transaction, row: AnyRow, envelope: str, seconds: float, allowed: int) -> Lease:
    serial, until, attempt = transaction.next_serial(), time_after(seconds, "seconds"), row.attempts + 1
    _update(transaction, row, lease=serial, leased_until=until, attempts=attempt, attempts_allowed=allowed)
    return Lease(f"{id_of(row.message)}-{id_of(serial)}", attempt, until, read_stored(envelope))


def _held(connection: Connection, agent: str, lease: str) -> AnyRow | None:
    """A lease that has run out still holds, until another process takes the message."""
    expect(lease, str, "a lease's id is text")
    message, _, serial = lease.partition("-")
    chosen = _COLUMNS.receiver == agent, _COLUMNS.message == serial_of(message), _COLUMNS.lease == serial_of(serial)
    return connection.execute(select(tables.deliveries).where(*chosen, IS_WAITING)).first()


def _update(transaction: Transaction, row: AnyRow, **columns: object) -> None:
    transaction.execute(UPDATE_ONE, {"agent": row.receiver, "serial": row.message, **columns})


def _given_up(row: AnyRow, failure: str | None) -> Removal:
    """The receiver's own error is for the operator, and not for the sender."""
    told = f"its receiver failed on it {row.attempts} times"
    last = "its lease ran out" if failure is None else failure[: limits.REASON_LENGTH]
    return Removal(row, [Problem(Code.KEPT_FAILING.value, "", f"{told}; the last time, {last}")], told)
