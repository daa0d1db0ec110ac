"""Run by Alembic, inside the transaction that `upgrade` was given."""

from alembic import context

from semantic.store.migrations import version

context.configure(
    connection=context.config.attributes["connection"],
    version_table=version.name,
    transactional_ddl=True,
)
context.run_migrations()
