"""The trouble that stands: finding it, keeping it on record, and dismissing it."""

import os
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Final

from msgspec.structs import replace

from ews.domain import trouble as codes
from ews.domain.alerts import AlertFilter
from ews.domain.flaws import together
from ews.domain.periods import Calendar
from ews.domain.runs import IssuedReport, Run
from ews.domain.trouble import OfRecord, Origin, Topic, Trouble, TroubleEntry
from ews.domain.vocabulary import RunStatus
from ews.errors import EwsError, NotFoundError
from ews.language.catalogues import faults_in
from ews.language.recorded import recorded
from ews.operations.workflow import checked_name, checked_reason
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.reports.trouble import say_trouble
from ews.store import filings, outbox, reports, runs
from ews.store import trouble as store
from ews.store.alert_queries import worst_severities
from ews.store.database import Connection

# A day, with room for a long night and for the clocks changing.
OVERDUE_AFTER: Final = timedelta(hours=26)
DETAILS: Final = ("banks", "raised_at", "ended_at", "dismissed_at", "dismissed_by", "reason")


def standing_trouble(workspace: Workspace, as_of: date | None = None) -> list[TroubleEntry]:
    """Return what is neither mended nor dismissed, gravest first. It needs no run to be true."""
    with workspace.database.reading() as connection:
        recorded = {each.trouble.trouble_id: each for each in store.unended_entries(connection)}
        found = list(_of_record(workspace, connection, as_of))
    entries = [each for each in recorded.values() if not isinstance(each.trouble, OfRecord)]
    for trouble in found:
        entry = recorded.get(trouble.trouble_id, TroubleEntry(trouble))
        entries.append(replace(entry, trouble=trouble))
    standing = (each for each in entries if not each.dismissed_at)
    return sorted(standing, key=lambda each: list(Topic).index(each.trouble.topic))


def list_trouble(workspace: Workspace, *, everything: bool = False) -> Listing:
    """List what stands, and with `everything` what was mended or dismissed too."""
    entries = standing_trouble(workspace)
    if everything:
        with workspace.database.reading() as connection:
            recorded = store.all_entries(connection)
        entries += [each for each in reversed(recorded) if each.ended_at or each.dismissed_at]
    rows = [
        (each.trouble.trouble_id, str(each.trouble.topic), say_trouble(each.trouble), *details)
        for each, details in zip(entries, Listing.of(DETAILS, entries).rows, strict=True)
    ]
    return Listing(("trouble_id", "topic", "message", *DETAILS), rows)


def dismiss_trouble(
    workspace: Workspace, trouble_ids: Sequence[str], *, reason: str, by: str
) -> None:
    """Put troubles out of view, all or none. One that ends and comes again is new."""
    reason, by = checked_reason(reason), checked_name(by)
    standing = {each.trouble.trouble_id: each.trouble for each in standing_trouble(workspace)}
    if not trouble_ids:
        raise EwsError(recorded("Give the ids that `ews trouble list` shows."))
    if unknown := [each for each in trouble_ids if each not in standing]:
        raise NotFoundError(
            recorded(
                "No trouble {trouble_id} stands. See `ews trouble list`.", trouble_id=unknown[0]
            )
        )
    with workspace.database.writing() as connection:
        # No run may have seen it yet.
        chosen = [standing[each] for each in trouble_ids if isinstance(standing[each], OfRecord)]
        store.raise_trouble(connection, Origin.RECORD, chosen, workspace.now())
        store.dismiss(connection, trouble_ids, workspace.now(), by, reason)


def review_record(workspace: Workspace, as_of: date | None = None) -> None:
    """Note the trouble that the record shows, so that each is announced once."""
    with workspace.database.writing() as connection:
        found = list(_of_record(workspace, connection, as_of))
        store.replace_trouble(connection, Origin.RECORD, found, workspace.now())


def record_step(workspace: Workspace, step: Origin, error: Exception | None) -> None:
    """Raise the failure of a step that the night goes on without, or end it."""
    found = [codes.StepFailed(step, str(error))] if error else []
    with workspace.database.writing() as connection:
        store.replace_trouble(connection, step, found, workspace.now())


def run_ahead(workspace: Workspace, connection: Connection) -> codes.RunAhead | None:
    if not (ahead := runs.runs_ahead(connection, workspace.now())):
        return None
    dated = max(ahead[0].as_of, _began_on(workspace, ahead[0]))
    return codes.RunAhead(ahead[0].run_id, dated, workspace.today())


def has_died(workspace: Workspace, run: Run) -> bool:
    """Tell whether a run that never ended has let go of its lock."""
    if run.status != RunStatus.RUNNING or workspace.database.is_run_locked():
        return False
    # It may have come to a proper end since it was read.
    with workspace.database.reading() as connection:
        now = runs.runs_from(connection, run.run_id)[0]
    return now.status in (RunStatus.RUNNING, RunStatus.INTERRUPTED)


def with_true_status(workspace: Workspace, recorded: Sequence[Run]) -> list[Run]:
    """A run that was killed stays on record as running until the next one starts."""
    return [
        replace(run, status=RunStatus.INTERRUPTED) if has_died(workspace, run) else run
        for run in recorded
    ]


def _of_record(
    workspace: Workspace, connection: Connection, as_of: date | None
) -> Iterator[Trouble]:
    settings, last = workspace.settings, runs.last_run(connection)
    if ahead := run_ahead(workspace, connection):
        yield ahead
    yield from _of_last_run(workspace, last) if last else [codes.NeverRan()]
    yield from outbox.undelivered(connection)
    if (scored := runs.assessment_on(connection)) and scored.banks:
        calendar = Calendar(scored.period, scored.months_per_filing, settings.filing_due_days)
        if stale := calendar.staleness(as_of or workspace.today(), settings.publication_lag_days):
            yield codes.StaleData(scored.period, *stale)
    elif last and last.status == RunStatus.DONE:
        yield codes.NothingScored()
    for row in filings.set_aside_files(connection):
        yield codes.FileRefused(row.set_aside_id, row.file, row.message)
    if rows := store.rows_set_aside(connection):
        yield rows
    yield from _of_reports(connection)
    for path in sorted(workspace.languages.glob("*.po")):
        for fault in faults_in(path)[:1]:
            yield codes.FaultyTranslation(fault.replace(f"{workspace.root}{os.sep}", ""))


def _of_reports(connection: Connection) -> Iterator[Trouble]:
    flawed = reports.latest_with_flaws(connection)
    warned = worst_severities(connection, AlertFilter()) if flawed else {}
    in_use = [each for each in flawed if each.bank_id is None or each.bank_id in warned]
    if not (flaws := together(each.flaws for each in in_use)):
        return
    if boxed := [each for each in in_use if each.flaws and each.flaws.characters]:
        yield codes.FlawedReports(*_kinds_and_banks(boxed), characters=flaws.characters)
    if bare := [each for each in in_use if each.flaws and each.flaws.files]:
        yield codes.FlawedReports(*_kinds_and_banks(bare), files=flaws.files)


def _kinds_and_banks(issued: Sequence[IssuedReport]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    banks = sorted(each.bank_id for each in issued if each.bank_id)
    return tuple(sorted({each.kind for each in issued})), tuple(banks)


def _of_last_run(workspace: Workspace, last: Run) -> Iterator[Trouble]:
    if last.status in (RunStatus.FAILED, RunStatus.INTERRUPTED) or has_died(workspace, last):
        yield codes.RunFailed(last.error)
    if workspace.now() - last.started_at > OVERDUE_AFTER:
        yield codes.RunOverdue(_began_on(workspace, last))


def _began_on(workspace: Workspace, run: Run) -> date:
    return run.started_at.astimezone(workspace.settings.timezone).date()
