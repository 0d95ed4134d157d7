"""Each fault gives a clear message, and the next run ends as an undisturbed one would."""

import os
import shlex
import subprocess
from itertools import product
from pathlib import Path

import pytest

from ews.operations.backup import back_up, restore
from ews.operations.status import recent_runs, status
from tests.faults.sites import Site
from tests.faults.steps import FIRST_RUN, INGEST, NIGHT, TRAIN, UPGRADE
from tests.faults.story import on_any_database, outcome_of, repeat, start
from tests.web.analyst import eventually

WITH_POSTGRES = Path(__file__).parents[2] / "scripts" / "with-postgres"
# SQLite can open the database, with its index of 32 kB, and fails only when it writes.
LARGEST_FILE_BYTES = 33_000


def problems_of(site):
    with site.open(NIGHT.day) as workspace:
        return " ".join(status(workspace).problems)


def test_two_runs_at_once_leave_one_history(story):
    site = story.before(NIGHT)

    both = [start(NIGHT, site) for _ in range(2)]
    (won, _), (lost, said) = sorted(process.finish() for process in both)

    assert (won, lost) == (0, 1)
    assert "Another run is in progress" in said
    assert outcome_of(NIGHT, site) == story.outcome(NIGHT)


def test_two_commands_at_once_make_one_backup_and_one_upgrade(story):
    site = story.before(UPGRADE)

    both = [start(UPGRADE, site) for _ in range(2)]
    ends = [process.finish() for process in both]

    assert [code for code, _ in ends] == [0, 0], ends
    assert sum("Upgrading" in said for _, said in ends) == 1
    assert outcome_of(UPGRADE, site) == story.outcome(UPGRADE)


# PostgreSQL's own disk has room, and some steps write nothing else.
@pytest.mark.parametrize(
    ("story", "step"),
    [
        *product(["sqlite", "postgresql"], [INGEST, NIGHT, UPGRADE]),
        *product(["sqlite"], [TRAIN, FIRST_RUN]),
    ],
    ids=lambda each: getattr(each, "name", each),
    indirect=["story"],
)
def test_a_full_disk_loses_nothing(story, step):
    site = story.before(step)

    code, said = start(step, site, largest_file=LARGEST_FILE_BYTES).finish()

    assert code == 1
    assert "too large" in said or "disk" in said
    repeat(step, site)
    assert outcome_of(step, site) == story.outcome(step)


def test_an_unwritable_report_folder_costs_only_the_reports(story):
    site = story.before(NIGHT)
    folder = site.root / "reports"
    folder.rmdir()
    folder.write_text("A file in the folder's place stops even root.")

    code, said = start(NIGHT, site).finish()

    assert code == 1
    assert "Scores and alerts are recorded" in said
    assert "last run failed" in problems_of(site)
    folder.unlink()
    repeat(NIGHT, site)
    assert problems_of(site) == ""
    assert outcome_of(NIGHT, site) == story.outcome(NIGHT)


@pytest.fixture
def own_server(new_postgres_url):
    """A second cluster, since restarting the shared one would disturb other tests."""
    environment = {k: v for k, v in os.environ.items() if k != "EWS_TEST_POSTGRES"}
    tell_and_wait = 'echo "$EWS_TEST_POSTGRES"; echo "$EWS_TEST_PG_CTL"; read -r _'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [WITH_POSTGRES, "sh", "-c", tell_and_wait]
    with subprocess.Popen(command, env=environment, **pipes) as holder:
        url, control = holder.stdout.readline().strip(), shlex.split(holder.stdout.readline())
        if not url:
            pytest.skip("PostgreSQL's server programs are not installed here")
        yield url, lambda: subprocess.run([*control, "restart", "--mode", "immediate"], check=True)


def test_postgresql_restarting_in_mid_run_loses_nothing(on_sqlite, own_server, tmp_path):
    url, restart = own_server
    with on_sqlite.before(NIGHT).open(NIGHT.day) as workspace:
        site = Site(restore(back_up(workspace), tmp_path / "workspace", database_url=url).root, url)

    process = start(NIGHT, site)
    with site.open(NIGHT.day) as workspace:
        eventually(lambda: recent_runs(workspace, 1)[0].status == "running")
    restart()
    code, said = process.finish()

    assert code == 0 or "The database" in said
    assert url.partition("@")[0].rpartition(":")[2] not in said
    repeat(NIGHT, site)
    assert problems_of(site) == ""
    assert on_any_database(outcome_of(NIGHT, site)) == on_any_database(on_sqlite.outcome(NIGHT))
