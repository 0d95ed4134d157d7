import re
import shutil
import sqlite3
import stat
import subprocess
import sys
import tomllib
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from PIL import Image
from pypdf import PdfReader

from ews.errors import EwsError
from ews.operations.workspace import init_workspace, open_workspace
from ews.settings import Settings
from ews.settings.template import commented_settings, every_key
from ews.store.tables import metadata


def test_the_migrations_give_exactly_the_declared_tables(workspace):
    with workspace.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_init_is_safe_to_repeat(sqlite_workspace):
    settings = sqlite_workspace.root / "ews.toml"
    settings.write_text("horizon_months = 6\n")

    assert init_workspace(sqlite_workspace.root).settings.horizon_months == 6


def test_a_workspace_is_readable_by_its_owner_alone(sqlite_workspace):
    paths = [sqlite_workspace.root, *sqlite_workspace.root.rglob("*")]

    assert {path.name for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077} == set()


def test_a_database_from_a_newer_release_is_refused_untouched(workspace, cli):
    with workspace.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    for command in ("init", "run"):
        assert "newer release" in cli(workspace, command, exit_code=1).stderr
    with workspace.database.reading() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM runs").scalar() == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("horizon_month = 6", "Did you mean horizon_months"),
        (
            "[schedule]\nnightly = 03:00:00",
            "schedule: unknown key nightly. Did you mean nightly_at",
        ),
        ("horizon_months = 'soon'", "horizon_months: Input should be a valid integer"),
        ("timezone = 'Mars/Olympus'", "timezone"),
        ("horizon_months = ", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_settings_is_named(sqlite_workspace, text, message):
    (sqlite_workspace.root / "ews.toml").write_text(text)

    with pytest.raises(EwsError, match=message):
        open_workspace(sqlite_workspace.root)


def test_a_new_settings_file_sets_nothing_and_is_valid_with_every_line_uncommented():
    text = commented_settings()

    assert tomllib.loads(text) == {}
    assert Settings.model_validate(tomllib.loads(re.sub(r"(?m)^# ", "", text))).horizon_months == 12
    assert [key.name for key in every_key() if not key.description] == []


def test_a_folder_that_is_no_workspace_names_the_fix(tmp_path, cli):
    assert "ews init" in cli(None, "status", "--workspace", tmp_path, exit_code=1).stderr


def test_an_unreachable_database_is_one_line_without_its_password(tmp_path):
    url = f"postgresql://ews:hunter2@/ews?host={tmp_path}"

    with pytest.raises(EwsError, match="The database") as refusal:
        init_workspace(tmp_path, database_url=url)

    assert "hunter2" not in str(refusal.value)


def test_a_damaged_database_is_one_line(tmp_path, cli):
    (tmp_path / "ews.toml").touch()
    (tmp_path / "ews.db").write_text("These are not the bytes of a database. " * 50)

    assert "not a database" in cli(None, "status", "--workspace", tmp_path, exit_code=1).stderr


def test_a_workspace_keeps_to_its_folder_whatever_that_is_called(tmp_path, cli):
    home, name = tmp_path / "home", "what? 100%41 #1 [é]"
    first, second, backup = home / name, home / f"{name} restored", home / f"{name}.zip"
    filings = tmp_path / "q4.csv"
    filings.write_text("bank_id,period,total_assets,total_equity\nA,2024Q4,100,-5\n")
    cli(None, "init", "--workspace", first)
    Image.new("RGB", (8, 8), "red").save(first / "logo #1?.png")
    (first / "ews.toml").write_text('[reports]\nlogo = "logo #1?.png"\n')

    for step in (["ingest", filings], ["backup", backup]):
        cli(None, *step, "--workspace", first)
    for step in (["restore", backup], ["run"]):
        cli(None, *step, "--workspace", second)

    assert set(home.iterdir()) == {first, second, backup}
    assert (second / "ews.db").is_file()
    (report,) = second.rglob("*.pdf")
    assert PdfReader(report).pages[0].images


def test_a_url_that_would_cut_a_file_s_name_short_is_refused(tmp_path):
    with pytest.raises(EwsError, match="%3F"):
        init_workspace(tmp_path, database_url=f"sqlite:///{tmp_path}/what?.db")

    init_workspace(tmp_path, database_url=f"sqlite:///{tmp_path}/what%3F.db").database.close()
    assert (tmp_path / "what?.db").is_file()


def test_after_a_command_the_database_is_one_whole_file(sqlite_workspace, tmp_path):
    sqlite_workspace.database.close()
    (tmp_path / "one.csv").write_text("bank_id,period,total_assets\nA,2024-03-31,100\n")

    command = ["-m", "ews", "-w", sqlite_workspace.root, "ingest", tmp_path / "one.csv"]
    subprocess.run([sys.executable, *command], check=True, capture_output=True)

    copy = shutil.copy(sqlite_workspace.root / "ews.db", tmp_path)
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT bank_id FROM filings").fetchall() == [("A",)]
