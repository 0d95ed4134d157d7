"""Runs migrations inside the transaction that `ews init` opened."""

from alembic import context

from ews.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
