"""`accepted` means confirmed: what the matcher accepted by itself goes back to review. Ontologies keep waivers."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from semantic.model.alignment import DEMOTED, SHARED_TERM
from semantic.store.columns import AnyText, JsonText, Serial
from semantic.store.migrations.traffic_0002 import upgrade_traffic

revision = "0002"
down_revision = "0001"

_MAPPINGS = sa.table(
    "mappings",
    *(sa.column(name, AnyText) for name in ("alignment", "id", "source", "target", "method", "decided_by")),
    sa.column("status", sa.Text),
    sa.column("evidence", JsonText),
)


def _add_history() -> None:
    def required(kind: Any, *names: str, key: bool = False) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=False, primary_key=key, autoincrement=False) for name in names]

    op.add_column("rules", sa.Column("waiting", JsonText, nullable=False, server_default="[]"))
    op.create_table(
        "earlier_ontologies",
        *required(AnyText, "name", key=True),
        *required(sa.Integer, "revision", key=True),
        *required(sa.Text, "digest", "updated_at"),
        *required(JsonText, "units", "summary", "waivers", "files"),
    )
    op.create_table("earlier_files", *required(sa.Text, "digest", key=True), *required(sa.LargeBinary, "data"))
    op.create_table(
        "history",
        *required(Serial, "id", key=True),
        *required(Serial, "write"),
        *required(sa.Text, "at", "kind", "action"),
        *required(AnyText, "by", "source", "target", "subject", "reversed_subject"),
        *required(sa.Integer, "revision"),
        *required(JsonText, "terms"),
        sa.Column("reason", AnyText),
        sa.Column("before", JsonText),
        sa.Column("after", JsonText),
    )
    op.create_index("history_by_scope", "history", ["source", "target", "id"])
    op.create_index("history_by_subject", "history", ["source", "target", "subject", "id"])


def upgrade() -> None:
    upgrade_traffic()
    _add_history()
    op.add_column("ontologies", sa.Column("waivers", JsonText, nullable=False, server_default="[]"))
    op.add_column("mappings", sa.Column("likely", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("mappings", sa.Column("in_bulk", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("mappings", sa.Column("temperature", sa.Text))
    op.add_column("mappings", sa.Column("operation", AnyText))
    connection, columns = op.get_bind(), _MAPPINGS.c
    unsigned = columns.status == "accepted", columns.method == "CompositeMatching", columns.decided_by.is_(None)
    demoted = [
        {"in_alignment": row.alignment, "which": row.id, "evidence": [*row.evidence, DEMOTED]}
        for row in connection.execute(sa.select(_MAPPINGS).where(*unsigned))
        if not (row.source == row.target and SHARED_TERM in row.evidence)
    ]
    if demoted:
        one = columns.alignment == sa.bindparam("in_alignment"), columns.id == sa.bindparam("which")
        connection.execute(sa.update(_MAPPINGS).where(*one).values(status="review"), demoted)
