"""What was stored with a released format opens whole, here and after a later migration."""

import json
import shutil
from pathlib import Path

import pytest
import sqlalchemy as sa

from ews.errors import EwsError
from ews.operations.backup import back_up, restore
from ews.operations.nightly import run_night
from ews.operations.workspace import open_workspace
from ews.store import migrations
from ews.system.files import resource_folder
from scripts.format_fixture import FIXTURES, answers

RELEASED = sorted(FIXTURES.glob("format-*.zip"))
LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{last}"

def upgrade():
    for table in ("banks", "alerts"):
        rebuild = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
        with op.batch_alter_table(table, recreate=rebuild) as batch:
            batch.add_column(sa.Column("added", sa.Text))
    {then}
"""


@pytest.fixture(params=RELEASED, ids=lambda path: path.stem)
def released(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "released")
    return tmp_path / "released"


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    def add(then="pass"):
        for name in ("alembic", "db"):
            shutil.copytree(resource_folder(name), tmp_path / name)
        script = LATER_MIGRATION.format(last=migrations.known_revisions()[-1], then=then)
        (tmp_path / "alembic/versions/9000_later.py").write_text(script)
        monkeypatch.setattr(migrations, "resource_folder", lambda name: tmp_path / name)

    return add


def assert_whole(workspace, released):
    """Later releases may add columns, but every stored value must come back."""
    now = answers(workspace)
    for name, then in json.loads(Path(released, "answers.json").read_text()).items():
        assert then
        assert [{key: row[key] for key in then[0]} for row in now[name]] == then, name


def test_every_format_that_can_be_upgraded_from_has_a_fixture():
    earlier = {f"format-{revision}" for revision in migrations.known_revisions()[:-1]}

    assert earlier <= {path.stem for path in RELEASED}


def test_a_released_workspace_opens_whole_and_runs_on(released):
    workspace = open_workspace(released)

    assert_whole(workspace, released)
    assert "Scored" in run_night(workspace, reports=False).summary


def test_an_older_database_is_backed_up_and_migrated(
    released, database_url, add_migration, tmp_path
):
    moved = restore(
        back_up(open_workspace(released)), tmp_path / "moved", database_url=database_url
    )
    moved.database.close()
    if database_url:
        (moved.root / "ews.toml").write_text(f'database_url = "{database_url}"')
    add_migration()

    upgraded = open_workspace(moved.root)

    assert migrations.stored_revision(upgraded.database) == "9000"
    assert len(list((moved.root / "backups").glob("*.zip"))) == 1
    assert_whole(upgraded, released)
    with pytest.raises(sa.exc.DBAPIError, match="permanent"), upgraded.database.writing() as writer:
        writer.exec_driver_sql("DELETE FROM alerts")
    upgraded.database.close()


def test_a_migration_that_loses_rows_changes_nothing(released, add_migration, monkeypatch):
    add_migration(then='op.execute("DELETE FROM banks")')

    with pytest.raises(EwsError, match="nothing was changed"):
        open_workspace(released)

    monkeypatch.undo()
    assert_whole(open_workspace(released), released)
