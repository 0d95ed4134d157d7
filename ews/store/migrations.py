"""Bringing a database to the schema that this release expects."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from ews.errors import EwsError
from ews.store import postgresql
from ews.store.database import Connection, Database
from ews.store.tables import metadata
from ews.store.tables.runs import scores
from ews.system.files import resource_folder

VERSION_TABLE = "alembic_version"
# Every release has these, which tells our database from another that Alembic looks after.
OUR_MARKS = {VERSION_TABLE, "filings", "alert_events"}


def known_revisions() -> list[str]:
    """Revisions are numbered in their file names, so that no query has to import Alembic."""
    scripts = (resource_folder("alembic") / "versions").glob("[0-9]*.py")
    return sorted(script.name.partition("_")[0] for script in scripts)


def stored_revision(database: Database) -> str | None:
    """Return the database's revision, or None if it is empty. Refuse one from a newer release."""
    if database.file and not database.file.exists():
        return None
    with database.reading() as connection:
        tables = set(sa.inspect(connection).get_table_names())
        if not tables >= OUR_MARKS:
            _check_fit_for_use(database, connection, tables)
            return None
        revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if revision not in (None, *known_revisions()):
        raise EwsError(
            f"The database {database} is from a newer release of ews (format {revision})"
            " and was left untouched. Upgrade ews to open it."
        )
    return revision


def _check_fit_for_use(database: Database, connection: Connection, tables: set[str]) -> None:
    if taken := tables & {VERSION_TABLE, scores.name, *metadata.tables}:
        raise EwsError(
            f"The database {database} has another program's table {min(taken)}, and was left"
            " untouched. Give ews a database of its own."
        )
    if database.file:
        return
    if connection.scalar(sa.func.current_schema()) is None:
        raise EwsError(
            f"The database {database} has no schema that this role may use."
            f" {postgresql.RIGHTS_ADVICE}"
        )
    if (encoding := connection.scalar(sa.func.current_setting("server_encoding"))) != "UTF8":
        raise EwsError(
            f"The database {database} is in {encoding}, and ews needs one in UTF-8."
            f" {postgresql.ENCODING_ADVICE}"
        )


def migrate(connection: Connection, revision: str = "head") -> None:
    from alembic import command, config

    from ews.store import guards, views

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(resource_folder("alembic")).replace("%", "%%"))
    # Views and triggers hold no data, and do not survive SQLite's rebuilding of a table.
    guards.drop_guards(connection)
    views.detach_views(connection)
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
