"""Bringing a database to the schema that this release expects."""

import sqlalchemy as sa

from ews.errors import EwsError
from ews.resources import resource_folder
from ews.store.database import Connection, Database

VIEWS = ("alerts_now", "alert_history", "alert_timeline", "score_history", "watch_list")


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
    # Views hold no data and would stand in the way of a change to their tables.
    for view in reversed(VIEWS):
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {view}")
    command.upgrade(settings, revision)
    if revision == "head":
        views = (resource_folder("db") / "views.sql").read_text("utf-8")
        for statement in views.split(";\n")[:-1]:
            connection.exec_driver_sql(statement)
