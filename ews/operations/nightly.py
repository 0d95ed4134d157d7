"""The nightly run: ingest, ratios, score, alert, report, notify."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from operator import attrgetter

from ews.domain.alerts import AlertChange
from ews.domain.models import StarterShare
from ews.domain.phrases import MOST_NAMED, recorded_some_of
from ews.domain.runs import RecordedAssessment
from ews.domain.trouble import FileRefused, NothingScored, Origin, RowsSetAside, RunFailed
from ews.domain.vocabulary import Action, RunStatus
from ews.errors import EwsError
from ews.language.recorded import joined, recorded, recorded_n, remarked
from ews.operations import freshness, notify, trouble
from ews.operations.emptied import record_no_banks
from ews.operations.fetch import fetch_if_enabled
from ews.operations.ingest import ingest_inbox
from ews.operations.reports import issue_bank_reports
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.reports.exits import EXIT_NAMES
from ews.reports.reasons import say
from ews.reports.starter import name_of
from ews.reports.trouble import say_in_brief, say_trouble
from ews.store import alerts, filings, runs

log = logging.getLogger(__name__)

# The night tells of these in the step that meets them.
TOLD_ELSEWHERE = (FileRefused, RowsSetAside, NothingScored, RunFailed)


@dataclass
class Night:
    """What a run did, in sentences for the analyst."""

    run_id: int
    as_of: date
    started_by: str | None = None
    done: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    set_aside: bool = False

    @property
    def summary(self) -> str:
        return joined(self.done)

    def tell(self, sentence: str) -> None:
        log.info(sentence)
        self.done.append(sentence)

    def note(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            log.info(sentence)
            self.notes.append(sentence)

    def warn(self, sentences: Iterable[str]) -> None:
        for sentence in (each for each in sentences if each not in self.warnings):
            log.warning("Warning: %s", sentence)
            self.warnings.append(sentence)


def run_night(
    workspace: Workspace, *, as_of: date | None = None, reports: bool = True, by: str | None = None
) -> Night:
    """Bring scores, alerts and reports up to date. Each step is safe to repeat after a crash."""
    with workspace.database.run_lock(), _recorded_run(workspace, as_of, by) as night:
        _take_in(workspace, night)
        assessment = _assess(workspace, night)
        if assessment and reports:
            _report(workspace, night, assessment)
    return night


def rehearse_night(workspace: Workspace, as_of: date | None = None) -> Listing:
    """Return what a run would find in the filings already loaded, worst first. Record nothing."""
    from ews.operations.assessing import assess_workspace

    as_of = as_of or workspace.today()
    with workspace.database.reading() as connection:
        if not filings.periods_available(connection, as_of):
            raise EwsError(f"No filing is available as of {as_of}. Load some with `ews ingest`.")
        is_past = as_of < (runs.last_day_assessed(connection) or as_of)
        episodes = [] if is_past else alerts.standing_alerts(connection)
    assessment = assess_workspace(workspace, as_of, store_model=False).assessment
    log.info(
        "Dry run as of %s, on the filings of %s: %s of %s banks flagged. Nothing is recorded.",
        as_of,
        assessment.calendar.period,
        f"{assessment.verdicts['flagged'].sum():,}",
        f"{len(assessment.verdicts):,}",
    )
    for sentence in say_in_brief(assessment.trouble):
        log.warning("Warning: %s", sentence)
    if not is_past:
        log.info(_describe_changes(assessment.alert_changes(episodes)))
    rank = {bank_id: score.rank for bank_id, score in assessment.scores.items() if score.rank}
    worst_first = sorted(
        assessment.findings(episodes),
        key=lambda each: (-each.severity.level, rank.get(each.bank_id, len(rank) + 1)),
    )
    rows = [
        (
            each.bank_id,
            bank.bank_name,
            bank.period,
            str(each.kind),
            str(each.severity),
            say(each.reason),
        )
        for each in worst_first
        for bank in [assessment.banks.get(each.bank_id) or assessment.silent_banks[each.bank_id]]
    ]
    return Listing(("bank_id", "bank_name", "period", "kind", "severity", "reason"), rows)


def _take_in(workspace: Workspace, night: Night) -> None:
    try:
        fetch_if_enabled(workspace)
    except EwsError as error:
        trouble.record_step(workspace, Origin.DOWNLOAD, error)
    else:
        trouble.record_step(workspace, Origin.DOWNLOAD, None)
    loaded = ingest_inbox(workspace)
    for line in loaded.file_by_file:
        log.info(line)
    night.note(loaded.notes)
    # Someone who has just uploaded files is not to be told that there are none.
    if loaded.files or not night.started_by:
        night.tell(loaded.describe())
    night.warn(loaded.problems)
    night.set_aside = bool(loaded.problems)


def _assess(workspace: Workspace, night: Night) -> RecordedAssessment | None:
    """Score the banks and update the alerts, unless nothing has changed since the last time."""
    with workspace.database.reading() as connection:
        assessment = runs.assessment_on(connection)
        has_filings = bool(filings.periods_available(connection, night.as_of))
        stands = assessment and freshness.stands(workspace, connection, assessment, night.as_of)
    if not has_filings:
        empty = recorded(
            "No filing is available as of {day}. Put files in {inbox}.",
            day=night.as_of,
            inbox=str(workspace.inbox),
        )
        night.warn([empty])
        if assessment:
            changes = record_no_banks(workspace, assessment, night.as_of, night.run_id)
            night.tell(_describe_changes(changes))
        return None
    if assessment and stands:
        with workspace.database.writing() as connection:
            runs.link_run(connection, night.run_id, assessment.assessment_id)
        night.tell(recorded("Nothing has changed since the scores of {day}.", day=assessment.as_of))
    else:
        # Only a night with work to do pays for loading the numerical libraries.
        from ews.operations.assessing import assess_workspace, record

        assessed = assess_workspace(workspace, night.as_of, store_model=True)
        assessment, changes = record(workspace, assessed, night.run_id)
        model = assessed.assessment.model
        night.tell(_describe_scores(assessment, model.starter if model else None))
        night.tell(_describe_changes(changes))
        if left := _banks_that_left(changes):
            night.tell(
                recorded("Left the sector while on alert: {banks}.", banks=recorded_some_of(left))
            )
        if stopped := sorted(assessment.stopped_filing, key=attrgetter("period"), reverse=True):
            names = recorded_some_of([bank.bank_id for bank in stopped])
            night.tell(
                recorded(
                    "Not scored, as they lately stopped filing with no exit on record: {banks}.",
                    banks=names,
                )
            )
        if insolvent := [bank.bank_id for bank in stopped if bank.was_insolvent]:
            night.tell(
                recorded(
                    "Of those, insolvent when they last filed: {banks}.",
                    banks=recorded_some_of(insolvent),
                )
            )
    return assessment


def _report(workspace: Workspace, night: Night, assessment: RecordedAssessment) -> None:
    outcome = issue_bank_reports(workspace, assessment.assessment_id, night.run_id)
    if outcome.made:
        night.tell(
            recorded_n(
                "Wrote {count} bank report in {folder}.",
                "Wrote {count} bank reports in {folder}.",
                outcome.made,
                folder=f"{workspace.reports.name}/",
            )
        )
    if outcome.failures:
        fault = recorded(
            "Scores and alerts are recorded, but some reports are not; the next run tries again."
        )
        raise EwsError(joined([fault, *outcome.failures[:MOST_NAMED]]))


@contextmanager
def _recorded_run(workspace: Workspace, as_of: date | None, by: str | None) -> Iterator[Night]:
    """Keep the run's row true however it ends, and send the news."""
    day = as_of or workspace.today()
    _check_clock(workspace)
    with workspace.database.writing() as connection:
        _check_day(day, runs.last_day_assessed(connection), workspace.today())
        night = Night(runs.start_run(connection, day, workspace.now(), by), day, by)
    try:
        notify.subscribe(workspace)
        yield night
    except BaseException as error:
        # If the database itself has failed, the next run marks this one as interrupted.
        with suppress(EwsError):
            if isinstance(error, Exception):
                _finish(workspace, night, RunStatus.FAILED, str(error) or type(error).__name__)
            else:
                _finish(workspace, night, RunStatus.INTERRUPTED)
        raise
    _finish(workspace, night, RunStatus.DONE)


def _finish(
    workspace: Workspace, night: Night, status: RunStatus, error: str | None = None
) -> None:
    def write() -> None:
        with workspace.database.writing() as connection:
            outcome = (status, night.summary, night.warnings, error, night.notes)
            runs.finish_run(connection, night.run_id, workspace.now(), *outcome)

    write()
    if status == RunStatus.INTERRUPTED:
        return
    notify.announce(workspace, night.as_of)
    standing = (each.trouble for each in trouble.standing_trouble(workspace, night.as_of))
    night.warn(say_in_brief([each for each in standing if not isinstance(each, TOLD_ELSEWHERE)]))
    write()


def _check_clock(workspace: Workspace) -> None:
    """A night that is refused leaves no run on record, so it sends its own news."""
    with workspace.database.reading() as connection:
        ahead = trouble.run_ahead(workspace, connection)
    if ahead:
        notify.announce(workspace)
        raise EwsError(joined([recorded("Runs move forward."), say_trouble(ahead)]))


def _check_day(day: date, last_assessed: date | None, today: date) -> None:
    if day > today:
        raise EwsError(f"{day} has not come yet. To look ahead and record nothing, add --dry-run.")
    if last_assessed and day < last_assessed:
        raise EwsError(
            f"Runs move forward, and the last was as of {last_assessed}. To see what a run as of"
            f" {day} would find, add --dry-run; for what was on alert then, use"
            f" `ews alerts list --as-of {day}`."
        )


def _banks_that_left(changes: Iterable[AlertChange]) -> list[str]:
    """They are named, since an exit under a mistyped id would otherwise go unseen."""
    endings = {change.bank_id: change.sets.get("closed_as") or "" for change in changes}
    return [
        remarked(bank_id, recorded(EXIT_NAMES[ending]))
        for bank_id, ending in endings.items()
        if ending in EXIT_NAMES
    ]


def _describe_scores(assessment: RecordedAssessment, starter: StarterShare | None) -> str:
    banks, period = assessment.banks, assessment.period
    tally = joined(
        [
            recorded_n("{count} flagged", "{count} flagged", assessment.banks_flagged),
            recorded_n("{count} on alert", "{count} on alert", assessment.banks_on_alert),
        ],
        ", ",
    )
    if assessment.model_id is None:
        ranked = recorded_n(
            "Ranked {count} bank on the filings of {period} by weakest component: {tally}.",
            "Ranked {count} banks on the filings of {period} by weakest component: {tally}.",
            banks,
            period=period,
            tally=tally,
        )
        return joined([assessment.no_model_because, ranked])
    model = remarked(str(assessment.model_id), name_of(starter) if starter else "")
    return recorded_n(
        "Scored {count} bank on the filings of {period} with model {model}: {tally}.",
        "Scored {count} banks on the filings of {period} with model {model}: {tally}.",
        banks,
        period=period,
        model=model,
        tally=tally,
    )


def _describe_changes(changes: Iterable[AlertChange]) -> str:
    counts = Counter(change.action for change in changes)
    return recorded(
        "Alerts: {opened} opened, {escalated} escalated, {closed} closed.",
        opened=counts[Action.OPENED],
        escalated=counts[Action.ESCALATED],
        closed=counts[Action.CLOSED],
    )
