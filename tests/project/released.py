"""The workspaces of released formats."""

from contextlib import closing
from zipfile import ZipFile

from ews.operations.backup_file import find_member, name_of_table, revision_of, write_backup
from ews.operations.workspace import DATABASE_FILE, init_workspace
from ews.store.backup import fill_table, return_to_revision, stored_tables
from ews.store.database import Database
from scripts.format_fixture import FIXTURES, NOW

RELEASED = sorted(FIXTURES.glob("format-*.zip"))
FIRST_FORMAT = FIXTURES / "format-0001.zip"


def move_to_postgresql(root, url):
    """Move format 0001's tables, and as much of `score_history` as will do, with no upgrade."""
    with closing(Database(root / DATABASE_FILE)) as database:
        backup = write_backup(root, database, NOW, root / "moving.zip")
    workspace = init_workspace(root, database_url=url)
    with ZipFile(backup) as bundle, workspace.database.writing() as writer:
        revision = revision_of(bundle, backup)
        return_to_revision(writer, revision)
        for table in stored_tables(writer, revision):
            with bundle.open(find_member(bundle, name_of_table(table.name))) as member:
                fill_table(writer, table, member)
        writer.exec_driver_sql(
            "CREATE VIEW score_history AS SELECT assessment_id, as_of, model_id, bank_id,"
            " bank_name, scores.period, mda FROM scores JOIN assessments USING (assessment_id)"
        )
    backup.unlink()
    (root / DATABASE_FILE).unlink()
    return workspace
