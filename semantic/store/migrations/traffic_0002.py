"""The part of revision 0002 for traffic: what each record was written in, and who may see it."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from ..columns import AnyText, Serial

_WAITING = "acknowledged_at IS NULL AND set_aside_at IS NULL"
_WRITTEN_IN = {"ontology": AnyText, "edition": sa.Text}
_OPTIONAL: dict[str, dict[str, Any]] = {
    "agents": {"max_age": sa.Double},
    "tokens": {"expires_at": sa.Text},
    "messages": {**_WRITTEN_IN, "replay_of": Serial},
    "deliveries": {
        **_WRITTEN_IN,
        **dict.fromkeys(("source_revision", "target_revision", "alignment_revision", "rules_revision"), sa.Integer),
        **dict.fromkeys(("changes", "earlier", "expires_at", "set_aside_at"), sa.Text),
        "alignment": AnyText,
        "rejection": Serial,
    },
    "verdicts": {**_WRITTEN_IN, "key": AnyText, "label": sa.Text, "set_aside_from": Serial},
    "tasks": _WRITTEN_IN,
    "marks": {"edition": sa.Text},
}
_REQUIRED: list[tuple[str, str, Any, Any]] = [
    *(("counters", name, Serial, "0") for name in ("probes", "swept", "lost_after", "lost_before")),
    ("agents", "paused", sa.Boolean, sa.false()),
    ("tokens", "role", sa.Text, "agent"),
    ("verdicts", "mended", sa.Boolean, sa.false()),
    ("tasks", "serial", Serial, "0"),
]
_INDEXES = [
    ("inboxes", "deliveries", ["receiver", "message"], _WAITING),
    ("expiring_deliveries", "deliveries", ["expires_at"], f"expires_at IS NOT NULL AND {_WAITING}"),
    ("rejections_by_key", "verdicts", ["key"], "key IS NOT NULL"),
    ("rejections_by_label", "verdicts", ["label"], "label IS NOT NULL"),
]


def upgrade_traffic() -> None:
    _change_schema()
    op.execute("UPDATE counters SET swept = serial")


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
