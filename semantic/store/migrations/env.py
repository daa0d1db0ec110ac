"""Run by Alembic, inside the transaction that `make_current` began."""

from alembic import context

from semantic.store.migrations import version

context.configure(
    connection=context.config.attributes["connection"],
    version_table=version.name,
    transactional_ddl=True,
)
context.run_migrations()
