"""What became of a stored message, and the deliveries that an agent, a time or a revision touched."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, or_, select

from semantic import limits
from semantic._util.records import as_dict
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Alignment, Json, Rules
from semantic.responses import Delivery, DeliveryPage, DeliveryState, Trace, TracedDelivery
from semantic.store import Store, tables

from ..registry.agents import SERVICE
from ..stored_values import AnyRow, checked_time, id_of, not_found, read_stored, serial_of
from .delivery_rows import IS_WAITING, traced_revisions, translation_of
from .impact import ImpactAnalysis

_MESSAGES, _DELIVERIES, _VERDICTS = tables.messages.c, tables.deliveries.c, tables.verdicts.c
_TEXTS = ("envelope", "changes", "earlier")
_LISTED = select(
    *(column for column in _DELIVERIES if column.name not in _TEXTS),
    *_MESSAGES["at", "sender", "conversation"],
    _MESSAGES.ontology.label("source"),
).join_from(tables.messages, tables.deliveries, _MESSAGES.id == _DELIVERIES.message)

_NAMES = {
    "sender": _MESSAGES.sender,
    "receiver": _DELIVERIES.receiver,
    "conversation": _MESSAGES.conversation,
    "source": _MESSAGES.ontology,
    "target": _DELIVERIES.ontology,
    "alignment": _DELIVERIES.alignment,
}
_REVISIONS = {
    "source_revision": _DELIVERIES.source_revision,
    "target_revision": _DELIVERIES.revision,
    "alignment_revision": _DELIVERIES.alignment_revision,
    "rules_revision": _DELIVERIES.rules_revision,
    "opposite_rules_revision": _DELIVERIES.opposite_rules_revision,
}
_STATES = {
    "waiting": IS_WAITING,
    "acknowledged": _DELIVERIES.acknowledged_at.is_not(None),
    "set-aside": _DELIVERIES.acknowledged_at.is_(None) & _DELIVERIES.set_aside_at.is_not(None),
}
_FILTERS = ("agent", "since", "until", "state", *_NAMES, *_REVISIONS)


class Traces:
    def __init__(self, store: Store, analysis: ImpactAnalysis) -> None:
        self._store = store
        self._analysis = analysis

    def get(self, id: str, *, receiver: str | None = None) -> dict[str, Json]:
        """What was sent, what arrived, each change and the revisions that made it. `id` may be a rejection's."""
        serial = serial_of(id)
        with self._store.read() as connection:
            if row := connection.execute(select(tables.messages).where(_MESSAGES.id == serial)).first():
                return as_dict(_of_message(connection, row, receiver))
            if row := connection.execute(select(tables.verdicts).where(_VERDICTS.id == serial)).first():
                return as_dict(_of_verdict(row))
        raise not_found(Code.UNKNOWN_MESSAGE, id)

    def deliveries(
        self, *, before: str | None = None, limit: int = 100, **filters: str | int | None
    ) -> dict[str, Json]:
        """The latest first. A page never splits a message's receivers, so it may be longer than `limit`.

        The filters are `agent`, `sender`, `receiver`, `conversation`, `since`, `until`, `state`, `source`, `target`,
        `alignment`, and `source_revision` and its like.
        """
        query = _LISTED.where(*(_chosen(name, value) for name, value in filters.items() if value is not None))
        page = query if before is None else query.where(_MESSAGES.id < serial_of(before))
        with self._store.read() as connection:
            rows = list(connection.execute(page.order_by(_MESSAGES.id.desc()).limit(max(limit, 1))))
            if last := rows[-1].message if len(rows) >= max(limit, 1) else None:
                rows = [row for row in rows if row.message != last] + list(
                    connection.execute(query.where(_MESSAGES.id == last))
                )
        rows.sort(key=lambda row: (-row.message, row.receiver))
        return as_dict(DeliveryPage([Delivery(**_summary(row)) for row in rows], id_of(last) if last else None))

    def impact(
        self,
        source: str,
        target: str,
        *,
        alignment: Alignment | None = None,
        rules: Rules | None = None,
        since: str | None = None,
        before: str | None = None,
        limit: int = limits.BATCH_MESSAGES,
    ) -> dict[str, Json]:
        """Of the pair's latest messages, those that this alignment, or these rules, would treat otherwise than now."""
        return self._analysis.compare(source, target, alignment, rules, since, before, limit)


def _chosen(name: str, value: str | int) -> ColumnElement[bool]:
    if name in _NAMES:
        return _NAMES[name] == value
    if name == "agent":
        return or_(_MESSAGES.sender == value, _DELIVERIES.receiver == value)
    if name in ("since", "until"):
        time = checked_time(value, name)
        return _MESSAGES.at >= time if name == "since" else _MESSAGES.at < time
    if name == "state":
        if value not in _STATES:
            raise SemanticError(Code.BAD_REQUEST, f"state is one of {', '.join(_STATES)}")
        return _STATES[str(value)]
    if name not in _REVISIONS:
        raise SemanticError(Code.BAD_REQUEST, f"deliveries have no filter {name}{did_you_mean(name, _FILTERS)}")
    if type(value) is not int or not 0 < value < 2**31:
        raise SemanticError(Code.BAD_REQUEST, f"{name} is the number of a revision, such as 3")
    return _REVISIONS[name] == value


def _summary(row: AnyRow) -> dict[str, Any]:
    state: DeliveryState = "acknowledged" if row.acknowledged_at else "set-aside" if row.set_aside_at else "waiting"
    return {
        "id": id_of(row.message),
        "at": row.at,
        "sender": row.sender or SERVICE,
        "receiver": row.receiver,
        "conversation_id": row.conversation,
        "state": state,
        "source": row.source,
        "target": row.ontology,
        "alignment": row.alignment,
        "revisions": traced_revisions(row),
        "legs": read_stored(row.legs or "[]"),
    }


def _of_message(connection: Connection, message: AnyRow, receiver: str | None) -> Trace:
    query = _LISTED.add_columns(*_DELIVERIES[_TEXTS]).where(_MESSAGES.id == message.id)
    rows = connection.execute(query if receiver is None else query.where(_DELIVERIES.receiver == receiver)).all()
    if not rows:
        raise SemanticError(Code.UNKNOWN_MESSAGE, f"{id_of(message.id)} was not delivered to {receiver!r:.80}")
    deliveries = [
        TracedDelivery(
            **_summary(row) | translation_of(row),
            earlier=read_stored(row.earlier or "[]"),
            acknowledged_at=row.acknowledged_at,
            set_aside_at=row.set_aside_at,
            rejection=_id_or_none(row.rejection),
        )
        for row in sorted(rows, key=lambda row: row.receiver)
    ]
    written = read_stored(message.envelope), message.ontology, message.revision
    return Trace(
        id_of(message.id), message.at, "message", *written, deliveries, came_from=_id_or_none(message.replay_of)
    )


def _of_verdict(row: AnyRow) -> Trace:
    written = read_stored(row.message), row.ontology or None, row.revision
    links = _id_or_none(row.set_aside_from), _id_or_none(row.replayed_as)
    return Trace(
        id_of(row.id),
        row.at,
        "observation" if row.observed else "rejection",
        *written,
        [],
        read_stored(row.verdict),
        *links,
    )


def _id_or_none(serial: int | None) -> str | None:
    return id_of(serial) if serial else None
