"""The part of revision 0002 for traffic: what each record was written in, and who may see it."""

import json
from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from alembic import op

from semantic._util.json_codec import read_decimal, read_json, write_json
from semantic.acl.envelope import asks, envelope_problem, read_utc, receivers_of

from ..columns import AnyText, JsonText, Serial

_WAITING = "acknowledged_at IS NULL AND set_aside_at IS NULL"
_WRITTEN_IN = {"ontology": AnyText, "revision": sa.Integer}
_OPTIONAL: dict[str, dict[str, Any]] = {
    "agents": {"max_age": sa.Double},
    "tokens": {"expires_at": sa.Text},
    "messages": {**_WRITTEN_IN, "replay_of": Serial},
    "deliveries": {
        **_WRITTEN_IN,
        **dict.fromkeys(("source_revision", "alignment_revision", "rules_revision"), sa.Integer),
        "opposite_rules_revision": sa.Integer,
        **dict.fromkeys(("legs", "changes", "earlier", "expires_at", "set_aside_at"), sa.Text),
        "alignment": AnyText,
        **dict.fromkeys(("rejection", "lease"), Serial),
        "leased_until": sa.Text,
        "attempts_allowed": sa.Integer,
    },
    "verdicts": {**_WRITTEN_IN, "key": AnyText, "label": sa.Text, "set_aside_from": Serial},
    "tasks": {
        **_WRITTEN_IN,
        **dict.fromkeys(("follow_up", "failures"), JsonText),
        **dict.fromkeys(("award", "last_seen"), Serial),
        "finish_by": sa.Text,
    },
    "marks": {"revision": sa.Integer},
}
_REQUIRED: list[tuple[str, str, Any, Any]] = [
    *(("counters", name, Serial, "0") for name in ("probes", "swept", "lost_after", "lost_before")),
    ("agents", "paused", sa.Boolean, sa.false()),
    ("tokens", "role", sa.Text, "agent"),
    ("verdicts", "resent", sa.Boolean, sa.false()),
    ("tasks", "serial", Serial, "0"),
    ("tasks", "round_after", Serial, "0"),
    ("deliveries", "attempts", Serial, "0"),
]
_INDEXES = [
    ("inboxes", "deliveries", ["receiver", "message"], _WAITING),
    ("expiring_deliveries", "deliveries", ["expires_at"], f"expires_at IS NOT NULL AND {_WAITING}"),
    ("followed_tasks", "tasks", ["award"], "award IS NOT NULL"),
    ("rejections_by_key", "verdicts", ["key"], "key IS NOT NULL"),
    ("rejections_by_label", "verdicts", ["label"], "label IS NOT NULL"),
]


def upgrade_traffic() -> None:
    _change_schema()
    op.execute("UPDATE counters SET swept = serial")
    _record_editions()
    op.drop_column("verdicts", "meant")
    op.drop_column("marks", "meaning")
    _record_deadlines()
    _link_rejections()
    _mark_constants()


def _change_schema() -> None:
    for table, columns in _OPTIONAL.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    for table, name, kind, default in _REQUIRED:
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    op.drop_index("inboxes")
    for name, table, indexed, where in _INDEXES:
        op.create_index(name, table, indexed, sqlite_where=sa.text(where), postgresql_where=sa.text(where))
    op.create_table(
        "former_agents", sa.Column("name", AnyText, primary_key=True), sa.Column("removed", Serial, nullable=False)
    )
    op.create_index("removals", "former_agents", ["removed"])
    op.create_table(
        "boards",
        sa.Column("name", AnyText, primary_key=True),
        sa.Column("agents", sa.Text, nullable=False),
        sa.Column("serial", Serial, nullable=False),
    )


def _record_editions() -> None:
    """A row is in the current revision if it is younger than that. Otherwise its revision stays unknown."""
    for table, agent in (("messages", "sender"), ("deliveries", "receiver"), ("tasks", "manager")):
        op.execute(f"UPDATE {table} SET ontology = (SELECT ontology FROM agents WHERE name = {table}.{agent})")
    # A task's own time is that of its award, and its call was the first message of its conversation.
    times = {
        "messages": "messages.at",
        "marks": "marks.at",
        "deliveries": "(SELECT at FROM messages WHERE id = deliveries.message)",
        "tasks": "COALESCE((SELECT min(at) FROM messages WHERE conversation = tasks.id), tasks.at)",
    }
    for table, at in times.items():
        current = f"SELECT revision FROM ontologies WHERE name = {table}.ontology AND updated_at <= {at}"
        op.execute(f"UPDATE {table} SET revision = ({current})")
    op.execute("UPDATE deliveries SET source_revision = (SELECT revision FROM messages WHERE id = deliveries.message)")
    # A rejection has the stamp of its sender's ontology, if it had a sender. An empty name stands for an unknown one.
    op.execute("UPDATE verdicts SET ontology = '' WHERE meant IS NOT NULL")
    stamped = "UPDATE verdicts SET ontology = :name, revision = :revision WHERE meant LIKE :stamp"
    for name, revision, digest, at in _rows("SELECT name, revision, digest, updated_at FROM ontologies"):
        _run(stamped, name=name, revision=revision, stamp=f'%"{digest}{at}"%')


def _record_deadlines() -> None:
    waiting = f"SELECT DISTINCT message FROM deliveries WHERE {_WAITING}"
    for id, text in _rows(f"SELECT id, envelope FROM messages WHERE id IN ({waiting}) AND envelope LIKE '%reply_by%'"):
        message = read_json(text)
        if asks(message["performative"]) and (deadline := read_utc(message.get("reply_by"))):
            expiry = deadline.isoformat(timespec="milliseconds").replace("+00:00", "Z")
            _run("UPDATE deliveries SET expires_at = :expiry WHERE message = :id", expiry=expiry, id=id)


def _link_rejections() -> None:
    """Finds each open rejection's idempotency key and label, and closes one that its sender has since resent."""
    keys, labelled = defaultdict(list), defaultdict(list)
    for digest, key in _rows(
        """SELECT digest, key FROM answers WHERE answer LIKE '{"status"_"rejected"%' ORDER BY at"""
    ):
        keys[digest].append(key)
    still_open = "SELECT id, message, partial FROM verdicts WHERE replayed_as IS NULL AND NOT observed ORDER BY id"
    for id, text, partial in _rows(still_open):
        message = read_json(text)
        own = keys[_digest([_sorted(message), bool(partial)])]
        if label := _label(message):
            labelled[label].append((id, receivers_of(message)))
        if own or label:
            _run(
                "UPDATE verdicts SET key = :key, label = :label WHERE id = :id",
                key=own.pop(0) if own else None,
                label=label,
                id=id,
            )
    closing = "UPDATE verdicts SET replayed_as = :serial, resent = :yes, key = NULL, label = NULL WHERE id = :id"
    for serial, text in (
        _rows("SELECT id, envelope FROM messages WHERE envelope LIKE '%reply_with%'") if labelled else ()
    ):
        message = read_json(text)
        for id, receivers in labelled.get(_label(message) or "", ()):
            if id < serial and all(name in receivers_of(message) for name in receivers):
                _run(closing, serial=serial, yes=True, id=id)
                _run("DELETE FROM problems WHERE verdict = :id", id=id)


def _mark_constants() -> None:
    """An answer did not say where a rule had set a constant, so a sender's retry is shown none of its content."""
    marked = "UPDATE answers SET answer = :answer WHERE sender = :sender AND key = :key"
    for sender, key, text in _rows("SELECT sender, key, answer FROM answers WHERE answer LIKE '%set to %'"):
        answer = json.loads(text, parse_float=read_decimal)
        for verdict in (answer, *answer.get("receivers", {}).values()):
            for change in verdict["changes"]:
                change |= {"sets": ""} if change["detail"].startswith("set to ") else {}
        _run(marked, answer=write_json(answer), sender=sender, key=key)


def _label(message: Any) -> str | None:
    if envelope_problem(message) or message.get("reply_with") is None:
        return None
    return _digest([message.get("sender"), message.get("conversation_id"), message["reply_with"]])


def _digest(value: Any) -> str:
    return sha256(write_json(value).encode(errors="backslashreplace")).hexdigest()


def _sorted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return list(map(_sorted, value)) if isinstance(value, list) else value


def _rows(query: str) -> Sequence[sa.Row[*tuple[Any, ...]]]:
    return op.get_bind().execute(sa.text(query)).all()


def _run(statement: str, **values: Any) -> None:
    op.get_bind().execute(sa.text(statement), values)
