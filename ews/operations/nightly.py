"""The nightly run: ingest, ratios, score, alert, report, notify."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date

from ews.alerts.episodes import AlertChange
from ews.domain.vocabulary import Action, Ending
from ews.errors import EwsError
from ews.operations import notify
from ews.operations.assessment import freshness
from ews.operations.fetch import fetch_if_enabled
from ews.operations.ingest import ingest_inbox
from ews.operations.reports import issue_bank_reports
from ews.operations.workspace import Workspace
from ews.store import filings, runs
from ews.store.database import Record

log = logging.getLogger(__name__)

MOST_NAMED = 5


@dataclass
class Night:
    """What a run did, in sentences for the analyst."""

    run_id: int
    as_of: date
    done: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    set_aside: bool = False

    @property
    def summary(self) -> str:
        return " ".join(self.done)

    def tell(self, sentence: str) -> None:
        log.info(sentence)
        self.done.append(sentence)

    def warn(self, sentences: Iterable[str | None]) -> None:
        for sentence in filter(None, sentences):
            log.warning("Warning: %s", sentence)
            self.warnings.append(sentence)


def run_night(workspace: Workspace, *, as_of: date | None = None, reports: bool = True) -> Night:
    """Bring scores, alerts and reports up to date. Each step is safe to repeat after a crash."""
    with workspace.database.run_lock(), _recorded_run(workspace, as_of) as night:
        _take_in(workspace, night)
        assessment = _assess(workspace, night)
        if assessment and reports:
            _report(workspace, night, assessment)
    return night


def _take_in(workspace: Workspace, night: Night) -> None:
    try:
        fetch_if_enabled(workspace)
    except EwsError as error:
        night.warn([f"The download failed, so the run used what it had. {error}"])
    loaded = ingest_inbox(workspace)
    night.tell(loaded.describe())
    night.warn(loaded.problems)
    night.set_aside = bool(loaded.problems)


def _assess(workspace: Workspace, night: Night) -> Record | None:
    """Score the banks and update the alerts, unless nothing has changed since the last time."""
    with workspace.database.reading() as connection:
        last_assessed = runs.last_day_assessed(connection)
        assessment = runs.assessment_on(connection)
        has_filings = bool(filings.periods_available(connection, night.as_of))
        stands = assessment and freshness.stands(workspace, connection, assessment, night.as_of)
    if not has_filings:
        night.warn([f"No filing is available as of {night.as_of}. Put files in {workspace.inbox}."])
        return None
    if assessment and stands:
        with workspace.database.writing() as connection:
            runs.update_run(connection, night.run_id, assessment_id=assessment["assessment_id"])
        night.tell(f"Nothing has changed since the scores of {assessment['as_of']}.")
    else:
        # Only a night with work to do pays for loading the numerical libraries.
        from ews.operations.assessment.assess import assess
        from ews.operations.assessment.record import record

        found = assess(workspace, night.as_of, last_assessed)
        fingerprint = freshness.fingerprint(workspace, found.last_load_id, found.model_id)
        assessment, events = record(workspace, found, night.run_id, fingerprint)
        night.tell(describe_scores(assessment))
        night.tell(describe_events(events))
        if left := _banks_that_left(events):
            night.tell(f"Left the sector while on alert: {', '.join(left)}.")
        if stopped := len(found.stopped_filing):
            night.tell(f"Left out: {stopped:,} that lately stopped filing with no exit on record.")
        night.warn(found.warnings)
    night.warn([freshness.staleness(workspace, assessment, night.as_of)])
    return assessment


def _report(workspace: Workspace, night: Night, assessment: Record) -> None:
    outcome = issue_bank_reports(workspace, assessment["assessment_id"], night.run_id)
    if outcome.made:
        night.tell(f"Wrote {outcome.made:,} bank reports in {workspace.reports}.")
    if outcome.failures:
        raise EwsError(
            "Scores and alerts are recorded, but some reports are not; the next run tries again. "
            + " ".join(outcome.failures[:MOST_NAMED])
        )


@contextmanager
def _recorded_run(workspace: Workspace, as_of: date | None) -> Iterator[Night]:
    """Keep the run's row true however it ends, and send the news."""
    day = as_of or workspace.today()
    with workspace.database.writing() as connection:
        _check_day(day, runs.last_day_assessed(connection), workspace.today())
        night = Night(runs.start_run(connection, day, workspace.now()), day)
    try:
        notify.queue_news(workspace)
        yield night
    except BaseException as error:
        # If the database itself has failed, the next run marks this one as interrupted.
        with suppress(EwsError):
            if isinstance(error, Exception):
                _finish(workspace, night, "failed", str(error) or type(error).__name__)
            else:
                _finish(workspace, night, "interrupted")
        raise
    _finish(workspace, night, "done")


def _finish(workspace: Workspace, night: Night, status: str, error: str | None = None) -> None:
    with workspace.database.writing() as connection:
        runs.update_run(
            connection,
            night.run_id,
            status=status,
            error=error,
            summary=night.summary,
            warnings=night.warnings,
            finished_at=workspace.now(),
        )
    if status == "interrupted":
        return
    notify.queue_news(workspace)
    if undelivered := notify.deliver(workspace):
        night.warn(undelivered)
        with workspace.database.writing() as connection:
            runs.update_run(connection, night.run_id, warnings=night.warnings)


def _check_day(day: date, last_assessed: date | None, today: date) -> None:
    if day > today:
        raise EwsError(f"{day} has not come yet. To look ahead and record nothing, add --dry-run.")
    if last_assessed and day < last_assessed:
        raise EwsError(
            f"Runs move forward, and the last was as of {last_assessed}. To see what a run as of"
            f" {day} would find, add --dry-run; for what was on alert then, use"
            f" `ews alerts list --as-of {day}`."
        )


def _banks_that_left(events: Iterable[AlertChange]) -> list[str]:
    """Name the first few, since an exit under a mistyped id would otherwise go unseen."""
    exits = (Ending.FAILURE, Ending.MERGER, Ending.CLOSURE)
    endings = {event.bank_id: event.sets.get("closed_as") for event in events}
    left = [f"{bank_id} ({ending})" for bank_id, ending in endings.items() if ending in exits]
    return left if len(left) <= MOST_NAMED else [*left[:MOST_NAMED], "and others"]


def describe_scores(assessment: Record) -> str:
    scored = f"{assessment['banks']:,} banks on the filings of {assessment['period']}"
    flagged = f"{assessment['banks_flagged']:,} flagged, {assessment['banks_on_alert']:,} on alert"
    if assessment["model_id"] is None:
        return f"{assessment['no_model_because']} Ranked {scored} by weakest component: {flagged}."
    return f"Scored {scored} with model {assessment['model_id']}: {flagged}."


def describe_events(events: Iterable[AlertChange]) -> str:
    counts = Counter(event.action for event in events)
    notable = (Action.OPENED, Action.ESCALATED, Action.CLOSED)
    return "Alerts: " + ", ".join(f"{counts[action]:,} {action}" for action in notable) + "."
