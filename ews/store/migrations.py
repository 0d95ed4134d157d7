"""Bringing a database to the schema that this release expects."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from ews.errors import EwsError
from ews.store.database import Connection, Database
from ews.system.files import resource_folder


def known_revisions() -> list[str]:
    """Revisions are numbered in their file names, so that no query has to import Alembic."""
    scripts = (resource_folder("alembic") / "versions").glob("[0-9]*.py")
    return sorted(script.name.partition("_")[0] for script in scripts)


def stored_revision(database: Database) -> str | None:
    """Return the database's revision, or None if it is empty. Refuse one from a newer release."""
    if database.file and not database.file.exists():
        return None
    with database.reading() as connection:
        if not sa.inspect(connection).has_table("alembic_version"):
            return None
        revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if revision not in (None, *known_revisions()):
        raise EwsError(
            f"The database {database} is from a newer release of ews (format {revision})"
            " and was left untouched. Upgrade ews to open it."
        )
    return revision


def migrate(connection: Connection, revision: str = "head") -> None:
    from alembic import command, config

    from ews.store import guards, views

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(resource_folder("alembic")).replace("%", "%%"))
    # Views and triggers hold no data, and do not survive SQLite's rebuilding of a table.
    guards.drop_guards(connection)
    if not views.are_replaced_in_place(connection):
        views.drop_views(connection)
    with _references_checked_afterwards(connection):
        command.upgrade(settings, revision)
    if revision == "head":
        views.create_views(connection)
        guards.create_guards(connection)


@contextmanager
def _references_checked_afterwards(connection: Connection) -> Iterator[None]:
    """SQLite alters a table by dropping and remaking it, which orphans its children meanwhile."""
    if connection.dialect.name != "sqlite":
        yield
        return
    connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
    yield
    connection.exec_driver_sql("PRAGMA defer_foreign_keys = OFF")
    if orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise EwsError(f"The upgrade would orphan rows of {orphan[0]}, so nothing was changed.")
