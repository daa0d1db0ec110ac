"""The rows of deliveries: a message as one receiver gets it, with the record of how it was translated."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, bindparam, or_, update

from semantic._util.json_codec import write_json
from semantic.acl.envelope import asks, read_utc, tokens_of
from semantic.model import Json
from semantic.responses import Revisions, TracedRevisions, changes_as_json
from semantic.store import Transaction, tables, write_each

from ..stored_values import AnyRow, read_stored, timestamp
from .checker import CheckedMessage

_COLUMNS, _AGENTS = tables.deliveries.c, tables.agents.c

IS_WAITING = _COLUMNS.acknowledged_at.is_(None) & _COLUMNS.set_aside_at.is_(None)
UPDATE_ONE = update(tables.deliveries).where(
    _COLUMNS.receiver == bindparam("agent", type_=_COLUMNS.receiver.type), _COLUMNS.message == bindparam("serial")
)
_COUNT = (
    update(tables.agents).where(_AGENTS.name == bindparam("agent")).values(waiting=_AGENTS.waiting + bindparam("by"))
)


def translation_row(checked: CheckedMessage, receiver: str) -> dict[str, Any]:
    """The columns that say what arrives, and what made it."""
    if row := checked.translation_rows.get(receiver):
        return row
    envelope, gate = checked.envelope_for(receiver), checked.gates[receiver]
    text, verdict = write_json(envelope), checked.verdicts[receiver]
    return {
        "envelope": text,
        "bytes": len(text.encode()),
        "tokens": tokens_of(envelope),
        "changes": write_json(changes_as_json(verdict)),
        "ontology": gate.target.name,
        "revision": gate.revisions["target"],
        "source_revision": gate.revisions["source"],
        "alignment": gate.version.alignment[0] if gate.version.alignment else None,
        "alignment_revision": gate.revisions["alignment"],
        "rules_revision": gate.revisions["rules"],
        "opposite_rules_revision": gate.version.opposite_rules,
        "legs": write_json(legs) if (legs := gate.legs_of(verdict)) else None,
    }


def prepare_rows(checked: CheckedMessage) -> None:
    """Writes out each copy ahead of the commit, for which other senders wait."""
    checked.translation_rows = {name: translation_row(checked, name) for name in checked.passing()}


def revisions_of(row: AnyRow) -> Revisions:
    return Revisions(
        source=row.source_revision, target=row.revision, alignment=row.alignment_revision, rules=row.rules_revision
    )


def traced_revisions(row: AnyRow) -> TracedRevisions:
    return {**revisions_of(row), "opposite_rules": row.opposite_rules_revision}


def translation_of(row: AnyRow) -> dict[str, Json]:
    """As a trace shows it. Release 0.1.0 recorded no changes."""
    return {
        "arrived": read_stored(row.envelope),
        "changes": row.changes and read_stored(row.changes),
        "target": row.ontology,
        "alignment": row.alignment,
        "revisions": traced_revisions(row),
        "legs": read_stored(row.legs or "[]"),
    }


def expiry_of(message: Mapping[str, Json]) -> str | None:
    """When a message that asks for something is no longer handed over."""
    deadline = read_utc(message["reply_by"]) if "reply_by" in message and awaits_answer(message) else None
    return timestamp(deadline) if deadline else None


def awaits_answer(message: Mapping[str, Json]) -> bool:
    """In a contract net, the award is the order."""
    is_award = (
        message["performative"] == "accept-proposal" and "contract-net" in (message.get("protocol") or "").lower()
    )
    return is_award or asks(message["performative"])


def is_free(now: Any) -> ColumnElement[bool]:
    """Whether a lease may take it."""
    return or_(_COLUMNS.leased_until.is_(None), _COLUMNS.leased_until <= now)


def inbox_topic(agent: str) -> str:
    return f"inbox/{agent}"


def count_waiting(transaction: Transaction, changes: Mapping[str, int]) -> None:
    if changes:
        write_each(transaction.connection, _COUNT, [{"agent": agent, "by": by} for agent, by in changes.items()])
