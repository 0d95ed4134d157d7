"""SIGKILL in mid-work. EWS_TEST_KILLS says at how many seeded moments, all steps together."""

import math
import os
import signal
from random import Random

import pytest
from pypdf import PdfReader

from tests.faults.processes import Kill, Victim, is_writing
from tests.faults.steps import NIGHT, STEPS, UPGRADE, UPLOAD, WITHDRAWAL
from tests.faults.story import changes_made, on_any_database, outcome_of, repeat, start
from tests.web.analyst import eventually

KILLS_PER_STEP = math.ceil(int(os.environ.get("EWS_TEST_KILLS", 16)) / (2 * len(STEPS)))
# About as long as one change takes.
LONGEST_DELAY_SECONDS = 0.003


def kill_for(step, changes, number, seed):
    """Kills fall by turns on statements, and on the few commits and files between them.

    Each has its own share of those, so that even a few kills cover the work.
    """
    random, (share, turn) = Random(seed), divmod(number, 2)
    places = [n for n, each in enumerate(changes[:-1]) if is_writing(each) != turn]
    shares = len(range(turn, KILLS_PER_STEP, 2))
    change = places[int((share + random.random()) / shares * len(places))]
    victim = list(Victim)[number % len(Victim)] if step.has_worker else Victim.FIRST
    return Kill(change, random.choice([0, random.uniform(0, LONGEST_DELAY_SECONDS)]), victim)


@pytest.mark.parametrize("number", range(KILLS_PER_STEP))
@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.name)
def test_a_kill_at_a_seeded_moment_loses_nothing(story, step, number, request):
    changes = changes_made(story.end(step))

    assert_mended_by_repeating(story, step, kill_for(step, changes, number, request.node.name))


@pytest.mark.parametrize(
    ("step", "last_change"),
    [
        pytest.param(UPGRADE, "os.rename backups/", id="upgrade with its backup unfinished"),
        pytest.param(UPGRADE, "COMMIT", id="upgrade all but committed"),
        pytest.param(WITHDRAWAL, "COMMIT", id="withdrawal all but committed"),
        pytest.param(UPLOAD, "INSERT INTO load_periods", id="upload all but committed"),
        pytest.param(UPLOAD, "open uploads/1/.loaded", id="upload loaded but not marked so"),
        pytest.param(NIGHT, "os.rename reports/", id="night with a report out of place"),
    ],
)
def test_a_kill_at_the_worst_moment_loses_nothing(story, step, last_change):
    changes = changes_made(story.end(step))
    change = max(n for n, each in enumerate(changes) if each.startswith(last_change))

    assert_mended_by_repeating(story, step, Kill(change, 0, Victim.ALL))


def assert_mended_by_repeating(story, step, kill):
    site = story.before(step)

    code, said = start(step, site, kill=kill).finish()

    print(f"Killed {kill.victim} at change {kill.change}: {changes_made(site)[kill.change]}")
    assert "killed by signal 9" in said if kill.victim == Victim.WORKER else code == -signal.SIGKILL
    assert all(PdfReader(pdf, strict=True).pages for pdf in site.root.rglob("*.pdf"))
    if step.is_atomic:
        assert site.stored() in (story.start(step).stored(), story.end(step).stored())
    if step.after:
        # PostgreSQL takes an instant to see that a client has gone.
        eventually(lambda: not site.is_busy(step.day))
    repeat(step, site)
    assert outcome_of(step, site) == story.outcome(step)


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.name)
def test_undisturbed_steps_end_alike_on_both_databases(on_sqlite, on_postgresql, step):
    here, there = on_sqlite.outcome(step), on_postgresql.outcome(step)

    assert on_any_database(here) == on_any_database(there)


def test_the_steps_have_something_to_lose(on_sqlite):
    night, upload, withdrawal = (on_sqlite.outcome(step) for step in (NIGHT, UPLOAD, WITHDRAWAL))

    assert all(upload.values())
    assert set(upload["reports"].values()) == {"intact"}
    assert len(upload["reports"]) > len(night["reports"]) > 1
    assert len(upload["filings"]) > len(night["filings"])
    assert len(withdrawal["filings"]) == len(night["filings"])
