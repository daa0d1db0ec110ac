"""Brings a database to the schema of this release, or refuses it untouched.

A new store is made straight from `tables` and stamped, so Alembic is imported only for a store from an older release.
"""

from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, insert, inspect, select

from semantic.errors import Code, SemanticError

from .. import tables
from ..backend import Backend

HEAD = "0002"
"""The latest revision. They are numbered in order, so a greater one is from a newer release."""

SCRIPTS = Path(__file__).parent

version = Table("semantic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def make_current(backend: Backend) -> None:
    with backend.engine.connect() as connection:
        backend.begin_read(connection)
        if _revision(connection, backend.label) == HEAD:
            return
    backend.make_durable()
    with backend.engine.begin() as connection:
        backend.begin_write(connection)
        # Another process may have come first.
        found = _revision(connection, backend.label)
        if found is None:
            _create(connection)
        elif found != HEAD:
            _upgrade(connection, backend.label)


def _create(connection: Connection) -> None:
    tables.metadata.create_all(connection, checkfirst=False)
    version.create(connection)
    connection.execute(insert(version), {"version_num": HEAD})
    connection.execute(insert(tables.counters), {"generation": 0, "serial": 0})


def _upgrade(connection: Connection, label: str) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    try:
        command.upgrade(config, HEAD)
    except CommandError as error:
        raise SemanticError(Code.FOREIGN_STORE, f"no release made this schema: {error}", label) from None


def _revision(connection: Connection, label: str) -> str | None:
    """None for an empty database."""
    names = inspect(connection).get_table_names()
    if not names:
        return None
    found: str | None = connection.scalar(select(version.c.version_num)) if version.name in names else None
    if found is None:
        detail = f"this database belongs to something else (it has a table {names[0]}); give the store one of its own"
        raise SemanticError(Code.FOREIGN_STORE, detail, label)
    if found > HEAD:
        detail = f"this is from a newer release (schema {found}; this one knows {HEAD}), so upgrade semantic-interop"
        raise SemanticError(Code.NEWER_STORE, detail, label)
    return found
