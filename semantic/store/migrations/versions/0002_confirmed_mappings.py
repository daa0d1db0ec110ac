"""`accepted` means confirmed: what the matcher accepted by itself goes back to review. Ontologies keep waivers."""

import sqlalchemy as sa
from alembic import op

from semantic.model.alignment import DEMOTED, SHARED_TERM
from semantic.store.columns import AnyText, JsonText
from semantic.store.migrations.traffic_0002 import upgrade_traffic

revision = "0002"
down_revision = "0001"

_MAPPINGS = sa.table(
    "mappings",
    *(sa.column(name, AnyText) for name in ("alignment", "id", "source", "target", "method", "decided_by")),
    sa.column("status", sa.Text),
    sa.column("evidence", JsonText),
)


def upgrade() -> None:
    upgrade_traffic()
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
