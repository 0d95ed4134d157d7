"""What was stored with a released format opens whole, here and after a later migration."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from ews.domain.alerts import AlertFilter
from ews.errors import EwsError
from ews.operations.alerts import list_alerts
from ews.operations.backup import back_up, restore
from ews.operations.backup_file import write_backup
from ews.operations.dossier import load_dossier
from ews.operations.filings import list_filings
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.ratios import list_ratios
from ews.operations.reports import list_reports
from ews.operations.workspace import open_workspace
from ews.store import migrations
from ews.store.database import Database
from ews.system.files import resource_folder
from scripts.format_fixture import NOW, answers
from tests.project.released import FIRST_FORMAT, RELEASED, move_to_postgresql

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


of_the_first_format = pytest.mark.parametrize(
    "released", [FIRST_FORMAT], ids=["format-0001"], indirect=True
)


def backup_in_its_own_format(released):
    with closing(Database(released / "ews.db")) as database:
        return write_backup(released, database, NOW, released.parent / "as released.zip")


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


def test_every_format_has_a_fixture():
    formats = [f"format-{revision}" for revision in migrations.known_revisions()]

    assert formats == [path.stem for path in RELEASED]


def test_a_released_workspace_opens_whole_and_runs_on(released):
    workspace = open_workspace(released)

    assert_whole(workspace, released)
    assert "Scored" in run_night(workspace, reports=False).summary


def test_a_released_backup_restores_whole_on_either_database(released, database_url, tmp_path):
    backup = backup_in_its_own_format(released)

    moved = restore(backup, tmp_path / "moved", database_url=database_url)

    assert_whole(moved, released)
    assert {row["file"] for row in list_reports(moved, verify=True).records()} == {"intact"}
    moved.database.close()


@of_the_first_format
def test_the_upgrade_closes_and_reopens_no_alert(released):
    """Format 0001 had sentences as the causes of these two kinds."""
    with sqlite3.connect(released / "ews.db") as database:
        for table in ("alerts", "alert_states"):
            closed = database.execute(
                f"UPDATE {table} SET status = 'closed', closed_as = 'by hand',"
                " closed_on = '2025-01-15' WHERE kind IN ('unscorable', 'restatement')"
            )
            assert closed.rowcount == 2
    # The sector's bad loans are rising, which opened no alert in that release.
    (released / "ews.toml").write_text('[rules]\noff = ["rising_bad_loans"]', "utf-8")
    workspace = open_workspace(released, clock=lambda: NOW)
    before = list_alerts(workspace, AlertFilter(status="all"))

    night = run_night(workspace, reports=False)

    assert "Alerts: 0 opened, 0 escalated, 0 closed." in night.summary
    after = list_alerts(workspace, AlertFilter(status="all")).to_csv()
    reworded = after.replace(b"on closing assets", b"on assets").replace(b"6.9999%", b"7.00%")
    assert reworded == before.to_csv()


@of_the_first_format
def test_a_report_on_a_released_run_keeps_its_figures_and_its_verdict(released):
    on_score, on_ratios = "The score rests on an older filing.", "Income is annualised."
    with sqlite3.connect(released / "ews.db") as database:
        database.execute("DROP TRIGGER no_update_scores")
        database.execute("UPDATE scores SET caveats = ?", [json.dumps([on_score, on_ratios])])
    workspace = open_workspace(released, clock=lambda: NOW)

    dossier = load_dossier(workspace, "B003")

    assert dossier.caveats[:2] == [on_score, on_ratios]
    assert on_score in dossier.verdict.summary
    assert on_ratios not in dossier.verdict.summary
    filed = list_ratios(workspace, "all", "B003").tail(12)
    assert dossier.figures["R9"] == pytest.approx(filed["R9"].tolist())


def test_an_older_database_is_backed_up_and_migrated(
    released, database_url, add_migration, tmp_path
):
    moved = restore(
        back_up(open_workspace(released)), tmp_path / "moved", database_url=database_url
    )
    with moved.database.writing() as writer:
        if database_url:
            writer.exec_driver_sql("CREATE VIEW mine AS SELECT * FROM watch_list WHERE level = 2")
    moved.database.close()
    if database_url:
        (moved.root / "ews.toml").write_text(f'database_url = "{database_url}"')
    add_migration()

    upgraded = open_workspace(moved.root)

    assert migrations.stored_revision(upgraded.database) == "9000"
    assert len(list((moved.root / "backups").glob("*.zip"))) == 1
    assert_whole(upgraded, released)
    with pytest.raises(sa.exc.DBAPIError, match="permanent"), upgraded.database.writing() as writer:
        writer.exec_driver_sql("TRUNCATE filings" if database_url else "DELETE FROM alerts")
    upgraded.database.close()


@pytest.fixture
def released_on_postgresql(released, postgres_url):
    workspace = move_to_postgresql(released, postgres_url)
    (released / "ews.toml").write_text(f'database_url = "{postgres_url}"')
    yield workspace
    workspace.database.close()


@of_the_first_format
def test_a_users_view_on_ours_outlasts_the_upgrade(released_on_postgresql):
    database, mine = released_on_postgresql.database, "SELECT * FROM mine ORDER BY 1, 4"
    with database.writing() as writer:
        writer.exec_driver_sql("CREATE VIEW mine AS SELECT * FROM score_history")
        before = writer.exec_driver_sql(mine).all()

    open_workspace(released_on_postgresql.root).database.close()

    with database.reading() as connection:
        assert connection.exec_driver_sql(mine).all() == before != []


@of_the_first_format
def test_a_users_view_on_a_table_that_must_go_stops_the_upgrade(released_on_postgresql):
    database = released_on_postgresql.database
    with database.writing() as writer:
        writer.exec_driver_sql("CREATE VIEW mine AS SELECT bank_id FROM scores")

    with pytest.raises(EwsError, match=r"scores.*Drop your own views"):
        open_workspace(released_on_postgresql.root)

    assert migrations.stored_revision(database) == "0001"


def test_a_migration_that_loses_rows_changes_nothing(released, add_migration, monkeypatch):
    add_migration(then='op.execute("DELETE FROM banks")')

    with pytest.raises(EwsError, match="nothing was changed"):
        open_workspace(released)

    monkeypatch.undo()
    assert_whole(open_workspace(released), released)


@of_the_first_format
def test_an_upgraded_database_keeps_a_consolidated_filing_beside_the_solo_one(
    released, tmp_path, database_url
):
    open_workspace(released).database.close()
    [made_before_the_upgrade] = (released / "backups").glob("*.zip")
    workspace = restore(made_before_the_upgrade, tmp_path / "restored", database_url=database_url)
    solo = list_filings(workspace)
    bank_id, period = solo.loc[0, ["bank_id", "period"]]
    path = tmp_path / "group.csv"
    path.write_text(f"bank_id,period,basis,total_assets\n{bank_id},{period:%F},consolidated,7")

    ingest(workspace, [path])

    assert list_filings(workspace).equals(solo)
    assert list_filings(workspace, basis="consolidated")["total_assets"].tolist() == [7]
    workspace.database.close()
