"""Working a bank as a whole: one action for all its alerts, and each person's own banks."""

from collections.abc import Collection
from datetime import date

from ews.domain.alerts import Alert, AlertFilter, Departure, in_order_of_gravity
from ews.domain.assignments import BankWork, OwnBank, assignee_of, name_key
from ews.domain.banks import by_bank
from ews.domain.reasons import NoteOnBank
from ews.domain.vocabulary import EXITS, Action, AlertStatus, Ending
from ews.errors import EwsError
from ews.language import tr
from ews.operations import workflow
from ews.operations.teams import known_assignee
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store import alert_queries, assignments, departures, runs, scores
from ews.store.bank_ids import all_ids, find_bank_on
from ews.store.database import Connection

# An id that gave way to another, or whose filings were withdrawn, names no bank.
NO_SUCH_BANK = (Ending.NEW_ID, Ending.CORRECTED)


def work_on(workspace: Workspace, bank: str, as_of: date | None = None) -> BankWork:
    with workspace.database.reading() as connection:
        return _work_on(connection, bank, as_of)


def departure_of(workspace: Workspace, bank_id: str, as_of: date | None) -> Departure | None:
    with workspace.database.reading() as connection:
        return departures.latest(connection, [bank_id], as_of).get(bank_id)


def take_up(
    workspace: Workspace,
    bank: str,
    note: str | None = None,
    *,
    wake: bool = False,
    by: str,
    version: str | None = None,
) -> list[int]:
    """Acknowledge a bank's open alerts, with `wake` its snoozed ones too, and return their ids."""
    step = workflow.acknowledging(note)
    with workspace.database.writing() as connection:
        work = _on_alert(connection, bank, version)
        waiting = work.in_status(AlertStatus.OPEN, *[AlertStatus.SNOOZED] * wake)
        if not waiting:
            raise EwsError(tr("Each alert of this bank is already acknowledged or snoozed."))
        return workflow.record(workspace, connection, waiting, step, by)


def snooze(
    workspace: Workspace,
    bank: str,
    until: date,
    note: str | None = None,
    *,
    by: str,
    version: str | None = None,
) -> list[int]:
    """Snooze the alerts that a bank has, and return their ids. One that opens later is awake."""
    step = workflow.snoozing(workspace, until, note)
    with workspace.database.writing() as connection:
        alerts = _on_alert(connection, bank, version).alerts
        return workflow.record(workspace, connection, alerts, step, by)


def assign(
    workspace: Workspace, bank: str, to: str | None, *, by: str, version: str | None = None
) -> str | None:
    """Give a bank, and any alert that it has or gets, to a user, a team or nobody. Return whom."""
    with workspace.database.writing() as connection:
        work = _work_on(connection, bank)
        workflow.check_assignee_unchanged(connection, work.bank_id, version)
        to = None if to is None else known_assignee(connection, workflow.checked_assignee(to))
        workflow.record_assignment(workspace, connection, work.bank_id, None, work.alerts, to, by)
    return to


def add_note(workspace: Workspace, bank: str, note: str, *, by: str) -> None:
    """It is filed once: under the bank's worst alert, or else the one that it last had."""
    step: workflow.Step = (Action.NOTED, {}, NoteOnBank(workflow.checked_note(note)))
    with workspace.database.writing() as connection:
        work = _work_on(connection, bank)
        if not (alerts := [*work.alerts, *work.closed_alerts]):
            raise EwsError(tr("This bank has never been on alert. Open an alert by hand instead."))
        workflow.record(workspace, connection, alerts[:1], step, by)


def own_banks(workspace: Workspace, name: str, as_of: date | None = None) -> list[OwnBank]:
    """Return the banks that are assigned to someone or their teams, or theirs in the register.

    The worst come first. Teams count as they are today.
    """
    with workspace.database.reading() as connection:
        teams = assignments.members_by_team(connection).items()
        names = [name, *(team for team, members in teams if name.lower() in members)]
        keys, spelt = set(map(name_key, names)), assignments.spellings(connection, names)
        logs = assignments.by_bank(connection, until=as_of)
        examiners = scores.examiners(connection, as_of)
        theirs = {each for each in set(examiners.values()) if name_key(each) in keys}
        own = {bank_id for bank_id, examiner in examiners.items() if examiner in theirs}
        own |= {bank_id for bank_id, log in logs.items() if assignee_of(log) in spelt}
        if spelt:
            with_own_alert = AlertFilter(as_of=as_of, assignee=spelt)
            own.update(alert_queries.worst_severities(connection, with_own_alert))
        alerts = _alerts_of(connection, own, as_of)
        banks = scores.ranked_banks(connection, own, as_of, limit=len(own))
        gone = departures.latest(connection, [e.bank_id for e in banks if not e.period], as_of)
        left = {key: each.ending for key, each in gone.items()}
        assessed_on = _assessed_on(connection, as_of)
        rows = [
            OwnBank(
                bank_id=work.bank_id,
                bank_name=work.bank_name,
                severity=work.severity,
                status=work.status,
                kinds=[each.kind for each in work.alerts],
                waiting=len(work.in_status(AlertStatus.OPEN)),
                snoozed_until=work.snoozed_until,
                review_on=None if left.get(key) in EXITS else work.review_on,
                rank=bank.rank,
                assignee=work.assignee,
                examiner=examiners.get(key),
                left_as=left.get(key),
            )
            for bank in banks
            if left.get(key := bank.bank_id) not in NO_SUCH_BANK or alerts[key][0]
            for work in [
                BankWork(key, bank.bank_name, *alerts[key], (), logs.get(key, ()), assessed_on)
            ]
        ]
    return sorted(rows, key=lambda row: -row.severity.level if row.severity else 1)


def list_own_banks(workspace: Workspace, name: str, as_of: date | None = None) -> Listing:
    return Listing.of(OwnBank.__struct_fields__, own_banks(workspace, name, as_of))


def _work_on(connection: Connection, bank: str, as_of: date | None = None) -> BankWork:
    bank_id = find_bank_on(connection, bank, as_of)
    return BankWork(
        bank_id,
        scores.ranked_banks(connection, [bank_id], as_of)[0].bank_name,
        *_alerts_of(connection, [bank_id], as_of)[bank_id],
        events=alert_queries.events(
            connection, bank_ids=all_ids(connection, [bank_id]), until=as_of
        ),
        assignments=assignments.by_bank(connection, [bank_id], as_of).get(bank_id, ()),
        assessed_on=_assessed_on(connection, as_of),
    )


def _on_alert(connection: Connection, bank: str, version: str | None) -> BankWork:
    work = _work_on(connection, bank)
    workflow.check_unchanged(connection, work.bank_id, version)
    if not work.alerts:
        raise EwsError(tr("This bank is not on alert."))
    return work


def _alerts_of(
    connection: Connection, bank_ids: Collection[str], as_of: date | None
) -> dict[str, tuple[list[Alert], list[Alert]]]:
    """Return each bank's standing alerts, worst first, and its closed ones, newest first."""
    standing, closed = (
        by_bank(alert_queries.find_alerts(connection, wanted, bank_ids))
        for wanted in (
            AlertFilter(as_of=as_of),
            AlertFilter(as_of=as_of, status=AlertStatus.CLOSED, order="opened"),
        )
    )
    return {each: (in_order_of_gravity(standing[each]), closed[each]) for each in bank_ids}


def _assessed_on(connection: Connection, as_of: date | None) -> date | None:
    assessment = runs.assessment_on(connection, as_of)
    return assessment.as_of if assessment else None
