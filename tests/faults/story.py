"""The steps as they go undisturbed. Each is taken once, and tests get copies of its start."""

import shutil
from datetime import timedelta
from functools import cache, partial

import sqlalchemy as sa

from ews.operations.nightly import run_night
from tests.faults.processes import Process, Watcher
from tests.faults.sites import Clock, Site

FIRST_ATTEMPT, SECOND_ATTEMPT = 10, 11


def start(step, site, hour=FIRST_ATTEMPT, *, kill=None, largest_file=None):
    watcher = Watcher(site.root, site.root.with_name("changes.txt"), kill)
    return Process(partial(step.work, site, Clock(step.day, hour), watcher), largest_file)


def changes_made(site):
    """Return those that the last attempt began."""
    return site.root.with_name("changes.txt").read_text().splitlines()


def repeat(step, site):
    code, said = start(step, site, SECOND_ATTEMPT).finish()
    assert code == 0 or (step.refusal and step.refusal in said), said


def outcome_of(step, site):
    """It takes the site through the next night too, which shows damage that no listing does."""
    now, next_day = site.answers(step.day) | {"stored": site.stored()}, step.day + timedelta(1)
    with site.open(next_day) as workspace:
        run_night(workspace, reports=False)
    return now | {f"{name} next day": answer for name, answer in site.answers(next_day).items()}


def on_any_database(outcome):
    return {name: answer for name, answer in outcome.items() if name != "stored"}


class Story:
    def __init__(self, new_folder, new_url):
        self.new_folder, self.new_url = new_folder, new_url
        self.start, self.end, self.outcome = map(cache, (self._start, self._end, self._outcome))

    def before(self, step):
        """Return a site of the test's own, which is ready for a step."""
        return self._copy(self.start(step))

    def _start(self, step):
        site = self._copy(self.end(step.after)) if step.after else self._new()
        site.root.mkdir(exist_ok=True)
        if step.prepare:
            step.prepare(site)
        return site

    def _end(self, step):
        site = self.before(step)
        code, said = start(step, site).finish()
        assert code == 0, said
        return site

    def _outcome(self, step):
        return outcome_of(step, self._copy(self.end(step)))

    def _copy(self, site):
        copy = self._new(site.url and f"TEMPLATE {sa.make_url(site.url).database}")
        shutil.copytree(site.root, copy.root)
        return copy

    def _new(self, options=""):
        return Site(self.new_folder() / "workspace", self.new_url and self.new_url(options))
