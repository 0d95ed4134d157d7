"""Bringing a database to the schema that this release expects."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from ews.errors import EwsError
from ews.store.database import Connection, Database
from ews.system.files import resource_folder

VIEWS = ("alerts_now", "alert_history", "alert_timeline", "score_history", "watch_list")
REFUSED_CHANGES = (
    ("update", "alert_events"),
    ("delete", "alert_events"),
    ("delete", "alerts"),
    ("update", "scores"),
    ("delete", "scores"),
)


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

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(resource_folder("alembic")).replace("%", "%%"))
    # Views and triggers hold no data, and do not survive a change to their tables.
    _drop_views_and_triggers(connection)
    with _references_checked_afterwards(connection):
        command.upgrade(settings, revision)
    if revision == "head":
        views = (resource_folder("db") / "views.sql").read_text("utf-8").split(";\n")[:-1]
        for statement in (*views, *_triggers(connection.dialect.name)):
            connection.exec_driver_sql(statement)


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


def _triggers(dialect: str) -> Iterator[str]:
    refusal = "'This record is permanent.'"
    action = f"BEGIN SELECT RAISE(ABORT, {refusal}); END"
    if dialect == "postgresql":
        action = "EXECUTE FUNCTION refuse_change()"
        yield (
            "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql"
            f" AS $$ BEGIN RAISE EXCEPTION {refusal}; END $$"
        )
    for change, table in REFUSED_CHANGES:
        yield f"CREATE TRIGGER no_{change}_{table} BEFORE {change} ON {table} FOR EACH ROW {action}"


def _drop_views_and_triggers(connection: Connection) -> None:
    statements = [f"DROP VIEW IF EXISTS {view}" for view in VIEWS]
    if connection.dialect.name == "postgresql":
        statements.append("DROP FUNCTION IF EXISTS refuse_change CASCADE")
    else:
        statements += [f"DROP TRIGGER IF EXISTS no_{c}_{table}" for c, table in REFUSED_CHANGES]
    for statement in statements:
        connection.exec_driver_sql(statement)
