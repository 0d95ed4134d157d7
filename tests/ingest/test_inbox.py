import json
import os
import sys
import time

import pytest

from ews.errors import EwsError
from ews.operations.ingest import ingest, ingest_inbox

AN_HOUR = 3600


def drop(desk, *rows, name, age=AN_HOUR):
    path = desk.write(*rows, name=name, folder=desk.workspace.inbox)
    os.utime(path, (time.time() - age,) * 2)
    return path


def files_under(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_loaded_and_refused_files_move_to_the_archive_and_clutter_stays(sqlite_desk):
    desk, workspace = sqlite_desk, sqlite_desk.workspace
    content = drop(desk, desk.filing(), name="2024/q1.csv").read_bytes()
    drop(desk, {"colour": "red", "size": 3}, name="shopping.csv")
    drop(desk, desk.filing("B"), name="~$q1.csv")
    drop(desk, desk.filing("C"), name=".sync/q0.csv")

    summary = ingest_inbox(workspace)

    assert summary.describe() == "2 files: 1 new filing, 1 file refused."
    assert files_under(workspace.inbox) == ["q0.csv", "~$q1.csv"]
    assert files_under(workspace.archive) == ["q1.csv", "shopping.csv"]
    assert next(workspace.archive.rglob("q1.csv")).read_bytes() == content
    assert (workspace.root / desk.set_aside()[0]["archived_as"]).is_file()
    assert ingest_inbox(workspace).describe() == "No new files."


def test_the_newer_of_two_files_in_the_inbox_is_the_amendment(sqlite_desk):
    drop(sqlite_desk, sqlite_desk.filing(cash=2), name="amended.csv", age=AN_HOUR)
    drop(sqlite_desk, sqlite_desk.filing(cash=1), name="original.csv", age=2 * AN_HOUR)

    ingest_inbox(sqlite_desk.workspace)

    assert sqlite_desk.column("cash") == [2]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of a file's writers")
def test_a_stalled_copy_waits_until_its_writer_closes_it(sqlite_desk):
    path = drop(sqlite_desk, sqlite_desk.filing(), name="q1.csv")

    with path.open("a"):
        assert ingest_inbox(sqlite_desk.workspace).describe() == "1 file: 1 file waiting."
    assert ingest_inbox(sqlite_desk.workspace).counts == {"new filings": 1}


def test_a_file_that_is_still_growing_waits(sqlite_desk, monkeypatch):
    path = drop(sqlite_desk, sqlite_desk.filing(), name="q1.csv", age=0)
    monkeypatch.setattr(time, "sleep", lambda _: path.write_text(path.read_text() + "B,2024-03"))

    ingest_inbox(sqlite_desk.workspace)

    assert path.exists()
    assert sqlite_desk.sector().filings.empty


def test_a_dry_run_tells_what_would_change_and_changes_nothing(desk):
    drop(desk, desk.filing(cash=1), name="q1.csv", age=2 * AN_HOUR)
    drop(desk, desk.filing(cash=2), desk.filing("B", assets=-1), name="q1b.csv")
    before = desk.contents()

    rehearsal = ingest_inbox(desk.workspace, dry_run=True)

    assert (desk.contents(), files_under(desk.workspace.archive)) == (before, [])
    real = ingest_inbox(desk.workspace)
    assert (rehearsal.describe(), rehearsal.problems) == (real.describe(), real.problems)


def test_many_files_are_read_by_a_second_process_in_order(sqlite_desk):
    desk = sqlite_desk
    for number in range(32):
        desk.write(desk.filing(cash=number), name=f"{number:02}.csv")
    (desk.folder / "30.csv").write_bytes(b"")

    summary = ingest(desk.workspace, [desk.folder])

    assert (desk.column("version"), desk.column("cash")) == ([31], [31])
    assert [problem.partition(":")[0] for problem in summary.problems] == ["30.csv"]


def test_the_commands_load_list_and_accept(sqlite_desk, cli):
    desk, workspace = sqlite_desk, sqlite_desk.workspace
    file = desk.write(desk.filing("007"), desk.filing("B", total_liabilities=1, total_equity=1))

    assert "1 new filing, 1 row set aside" in cli(workspace, "ingest", file, exit_code=3).stdout
    assert "liabilities plus equity" in cli(workspace, "set-aside", "list").stdout
    cli(workspace, "set-aside", "accept", 1, "--reason", "Confirmed")

    listed = json.loads(cli(workspace, "filings", "--format", "json").stdout)
    assert [(row["bank_id"], row["total_assets"]) for row in listed] == [("007", 1000), ("B", 1000)]


def test_a_misspelt_profile_is_one_error_and_leaves_the_inbox_alone(sqlite_desk):
    path = sqlite_desk.write(sqlite_desk.filing(), folder=sqlite_desk.workspace.inbox)
    os.utime(path, (0, 0))

    with pytest.raises(EwsError, match="Did you mean generic"):
        ingest_inbox(sqlite_desk.workspace, profile="generik")

    assert path.exists()
