import json
import shutil
import tomllib
from zipfile import ZipFile

import pandas as pd
import pytest

from ews.errors import EwsError
from ews.operations.backup import back_up, restore
from ews.store import migrations
from ews.system.files import resource_folder


def fill(desk):
    awkward = 'Банк "№1",\n\\N'
    desk.load(desk.filing("007", bank_name=awkward, net_income=0.1 + 0.2, fx_loans=3))
    desk.load(
        desk.filing("007", net_income=-5), desk.filing("B", assets=-1), desk.filing("C", assets=0)
    )
    desk.load({"bank_id": "007", "date": "2024-07-01", "event": "failure"})
    desk.load({"bank_id": "007", "examiner": "Ana", "systemic": "no", "other_ids": "rssd:37"})
    (desk.workspace.reports / "007.pdf").write_bytes(b"%PDF")
    (desk.workspace.root / "ews.toml").write_text(
        'database_url = "postgresql://still/in_use"\nhorizon_months = 24\n'
    )


def files_of(workspace):
    found = [*workspace.archive.rglob("*.*"), *workspace.reports.rglob("*.*")]
    return {path.relative_to(workspace.root): path.read_bytes() for path in found}


def rewritten(backup, path, members):
    with ZipFile(backup) as original, ZipFile(path, "w") as copy:
        for name, content in (
            {name: original.read(name) for name in original.namelist()} | members
        ).items():
            copy.writestr(name, content)
    return path


def assert_equal_and_usable(copy, original):
    assert copy.contents() == original.contents()
    assert files_of(copy.workspace) == files_of(original.workspace)
    pd.testing.assert_frame_equal(copy.sector().filings, original.sector().filings)
    assert copy.load(copy.filing("D"), copy.filing("E", assets=-1)).counts == {"new filings": 1}
    copy.workspace.database.close()


def test_a_backup_from_either_database_restores_equal(desk, desk_for, tmp_path):
    fill(desk)

    restored = restore(back_up(desk.workspace), tmp_path / "copy")

    assert tomllib.loads((restored.root / "ews.toml").read_text()) == {"horizon_months": 24}
    assert_equal_and_usable(desk_for(restored), desk)


def test_a_workspace_moves_from_sqlite_to_postgresql(sqlite_desk, desk_for, tmp_path, postgres_url):
    fill(sqlite_desk)
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy" / "ews.toml").write_text(f'database_url = "{postgres_url}"')

    restored = restore(back_up(sqlite_desk.workspace), tmp_path / "copy")

    assert (restored.settings.database_url, restored.settings.horizon_months) == (postgres_url, 24)
    assert_equal_and_usable(desk_for(restored), sqlite_desk)


def test_a_backup_neither_waits_for_a_writer_nor_sees_its_work(desk, desk_for, tmp_path):
    fill(desk)
    with desk.workspace.database.writing() as connection:
        connection.exec_driver_sql("DELETE FROM events")
        backup = back_up(desk.workspace)

    assert len(desk_for(restore(backup, tmp_path / "copy")).contents()["events"]) == 1


def test_a_workspace_that_holds_data_is_never_overwritten(sqlite_desk):
    sqlite_desk.load(sqlite_desk.filing())
    backup = back_up(sqlite_desk.workspace)
    sqlite_desk.load(sqlite_desk.filing("B"))

    with pytest.raises(EwsError, match="already holds data"):
        restore(backup, sqlite_desk.workspace.root)
    assert sqlite_desk.column("bank_id") == ["A", "B"]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"manifest.json": json.dumps({"revision": "9999"})}, "from a newer release"),
        ({"manifest.json": "[]"}, "is not a backup"),
        ({"archive/../../escaped": "x"}, "points outside the workspace"),
        ({"database/events.parquet": "x" * 20}, "is damaged"),
    ],
)
def test_a_bad_backup_is_refused_and_a_good_one_still_restores(
    sqlite_desk, tmp_path, members, message
):
    fill(sqlite_desk)
    backup = back_up(sqlite_desk.workspace)

    with pytest.raises(EwsError, match=message):
        restore(rewritten(backup, tmp_path / "bad.zip", members), tmp_path / "copy")

    assert not (tmp_path / "escaped").exists()
    assert files_of(restore(backup, tmp_path / "copy")) == files_of(sqlite_desk.workspace)


LATER_REVISION = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9000", "{previous}"
def upgrade():
    op.add_column("banks", sa.Column("motto", sa.Text))
    op.execute("UPDATE banks SET motto = 'migrated'")
"""


def test_a_backup_of_an_older_format_restores_and_then_migrates(
    sqlite_desk, tmp_path, database_url, monkeypatch
):
    sqlite_desk.load(sqlite_desk.filing())
    for folder in ("alembic", "db"):
        shutil.copytree(resource_folder(folder), tmp_path / "release" / folder)
    script = LATER_REVISION.format(previous=migrations.known_revisions()[-1])
    (tmp_path / "release/alembic/versions/9000_motto.py").write_text(script)
    monkeypatch.setattr(migrations, "resource_folder", (tmp_path / "release").joinpath)

    restored = restore(back_up(sqlite_desk.workspace), tmp_path / "copy", database_url=database_url)

    with restored.database.reading() as connection:
        assert connection.exec_driver_sql("SELECT motto FROM banks").all() == [("migrated",)]
    restored.database.close()


def test_a_backup_replaces_only_another_backup(sqlite_desk, tmp_path):
    workbook = tmp_path / "returns.xlsx"
    pd.DataFrame({"cash": [1]}).to_excel(workbook)
    earlier = back_up(sqlite_desk.workspace, tmp_path / "ews.zip")

    assert back_up(sqlite_desk.workspace, earlier) == earlier
    with pytest.raises(EwsError, match="not a backup"):
        back_up(sqlite_desk.workspace, workbook)
