"""What people do to alerts. Each action is dated today, names who did it, and is never undone.

Given the `version` that someone read, an action is refused if its object has changed since.
"""

from collections.abc import Sequence
from datetime import date

from ews.alerts.episodes import closing
from ews.domain.alerts import Alert, AlertChange, AlertFields, AlertFilter
from ews.domain.assignments import Version, assigning
from ews.domain.reasons import Reason, SnoozedUntil
from ews.domain.vocabulary import Action, AlertKind, AlertStatus, Ending, Severity
from ews.errors import EwsError, StaleError
from ews.language import later, tr, trn
from ews.language.recorded import recorded
from ews.operations.alerts import existing_alert
from ews.operations.workspace import Workspace
from ews.output import words
from ews.reports.alert_history import NIGHTLY_RUN, assigned_in_words, what_happened
from ews.store import alert_queries, assignments
from ews.store.alerts import record_events
from ews.store.bank_ids import find_bank_on
from ews.store.database import Connection
from ews.store.filings import bank_name

LONGEST_NOTE = 10_000
LONGEST_NAME = 200
# Whoever has not seen one of these must look again before changing an alert's standing.
TO_BE_SEEN = (Action.OPENED, Action.ESCALATED, Action.ACKNOWLEDGED, Action.SNOOZED, Action.CLOSED)

Step = tuple[Action, AlertFields, Reason | None]


def open_alert(
    workspace: Workspace, bank: str, reason: str, severity: Severity = Severity.WATCH, *, by: str
) -> int:
    """Open an alert by hand, as on a tip-off, or raise the one that is open. Return its id."""
    reason, severity = checked_reason(reason), Severity(severity)
    with workspace.database.writing() as connection:
        bank_id = find_bank_on(connection, bank)
        manual = AlertFilter(kind=AlertKind.MANUAL)
        for alert in alert_queries.find_alerts(connection, manual, [bank_id]):
            if severity.level <= alert.severity.level:
                raise EwsError(
                    tr(
                        "Alert {id} was opened by hand on this bank and is still open."
                        " Add a note to it, or change its severity.",
                        id=alert.alert_id,
                    )
                )
            record(workspace, connection, [alert], _regrading(alert, severity, reason), by)
            return alert.alert_id
        sets: AlertFields = {
            "bank_name": bank_name(connection, bank_id),
            "severity": severity,
            "status": AlertStatus.OPEN,
            "reason": reason,
        }
        change = AlertChange(None, bank_id, AlertKind.MANUAL, Action.OPENED, sets)
        now = workspace.now()
        return record_events(connection, [change], now.date(), now, actor=checked_name(by))[0]


def set_severity(
    workspace: Workspace,
    alert_id: int,
    severity: Severity,
    reason: str,
    *,
    by: str,
    version: str | None = None,
) -> None:
    """Raise or lower an alert that was opened by hand."""
    reason = checked_reason(reason)
    with workspace.database.writing() as connection:
        alert = _standing_alert(connection, alert_id, version)
        if alert.kind != AlertKind.MANUAL:
            raise EwsError(tr("Runs set this alert's severity. Open an alert by hand instead."))
        if alert.severity == severity:
            raise EwsError(tr("The alert has that severity already."))
        record(workspace, connection, [alert], _regrading(alert, Severity(severity), reason), by)


def acknowledge(
    workspace: Workspace,
    alert_id: int,
    note: str | None = None,
    *,
    by: str,
    version: str | None = None,
) -> None:
    _act(workspace, alert_id, acknowledging(note), by, version)


def assign(
    workspace: Workspace, alert_id: int, to: str | None, *, by: str, version: str | None = None
) -> None:
    """Give one alert to anyone who can be named, or to nobody."""
    to = None if to is None else checked_assignee(to)
    with workspace.database.writing() as connection:
        alert = _standing_alert(connection, alert_id, None)
        check_assignee_unchanged(connection, alert.bank_id, version)
        record_assignment(workspace, connection, alert.bank_id, alert.kind, [alert], to, by)


def add_note(workspace: Workspace, alert_id: int, note: str, *, by: str) -> None:
    step: Step = (Action.NOTED, {}, checked_note(note))
    with workspace.database.writing() as connection:
        record(workspace, connection, [existing_alert(connection, alert_id)], step, by)


def snooze(
    workspace: Workspace,
    alert_id: int,
    until: date,
    note: str | None = None,
    *,
    by: str,
    version: str | None = None,
) -> None:
    """Set an alert aside until a day. It stays listed, and an escalation wakes it early."""
    _act(workspace, alert_id, snoozing(workspace, until, note), by, version)


def close(
    workspace: Workspace,
    alert_id: int,
    reason: str,
    review_on: date | None = None,
    *,
    by: str,
    version: str | None = None,
) -> None:
    """Close an alert. It reopens at a higher severity, for a new reason, or on `review_on`."""
    reason = checked_reason(reason)
    if review_on:
        _check_later(workspace, later("The review date must be after today, {today}."), review_on)
    sets = closing(Ending.BY_HAND, workspace.today()) | {"review_on": review_on}
    _act(workspace, alert_id, (Action.CLOSED, sets, reason), by, version)


def acknowledging(note: str | None) -> Step:
    return Action.ACKNOWLEDGED, {"status": AlertStatus.ACKNOWLEDGED}, _remark(note)


def snoozing(workspace: Workspace, until: date, note: str | None) -> Step:
    _check_later(workspace, later("The snooze date must be after today, {today}."), until)
    sets: AlertFields = {"status": AlertStatus.SNOOZED, "snoozed_until": until}
    return Action.SNOOZED, sets, SnoozedUntil(until, _remark(note))


def _regrading(alert: Alert, severity: Severity, reason: str) -> Step:
    """The new reason replaces the old, which stays in the timeline."""
    sets: AlertFields = {"severity": severity, "reason": reason}
    if severity.level < alert.severity.level:
        return Action.EASED, sets, None
    return Action.ESCALATED, sets | {"status": AlertStatus.OPEN}, None


def _act(workspace: Workspace, alert_id: int, step: Step, by: str, version: str | None) -> None:
    with workspace.database.writing() as connection:
        record(workspace, connection, [_standing_alert(connection, alert_id, version)], step, by)


def _standing_alert(connection: Connection, alert_id: int, version: str | None) -> Alert:
    alert = existing_alert(connection, alert_id)
    check_unchanged(connection, alert.bank_id, version, alert_id)
    if alert.closed_on:
        raise EwsError(
            recorded(
                "Alert {id} was closed on {day}. Only notes can be added to it.",
                id=str(alert_id),
                day=alert.closed_on,
            )
        )
    return alert


def record(
    workspace: Workspace, connection: Connection, alerts: Sequence[Alert], step: Step, by: str
) -> list[int]:
    changes = [AlertChange(each.alert_id, each.bank_id, each.kind, *step) for each in alerts]
    now = workspace.now()
    return record_events(connection, changes, now.date(), now, actor=checked_name(by))


def record_assignment(
    workspace: Workspace,
    connection: Connection,
    bank_id: str,
    kind: str | None,
    alerts: Sequence[Alert],
    to: str | None,
    by: str,
) -> None:
    now, by = workspace.now(), checked_name(by)
    assignments.record(connection, bank_id, kind, to, now, by)
    changes = [assigning(each.alert_id, bank_id, each.kind, to) for each in alerts]
    record_events(connection, changes, now.date(), now, actor=by)


def check_unchanged(
    connection: Connection, bank_id: str, version: str | None, alert_id: int | None = None
) -> None:
    if version:
        events = alert_queries.events(connection, bank_ids=[bank_id], alert_id=alert_id)
        seen = Version.parse(version).event_id
        if unseen := [e for e in events if e.event_id > seen and e.action in TO_BE_SEEN]:
            raise _stale(unseen[-1].actor or tr(NIGHTLY_RUN), what_happened(unseen[-1]))


def check_assignee_unchanged(connection: Connection, bank_id: str, version: str | None) -> None:
    log = assignments.by_bank(connection, [bank_id]).get(bank_id)
    if version and log and log[-1].assignment_id > Version.parse(version).assignment_id:
        raise _stale(log[-1].actor, assigned_in_words(log[-1].assignee))


def _stale(who: str, what: str) -> StaleError:
    return StaleError(
        tr(
            "Nothing was saved, because this changed after you opened it. {who}: {what}."
            " Look again before you act.",
            who=who,
            what=what,
        )
    )


def checked_note(note: str) -> str:
    return checked_text(note, LONGEST_NOTE, later("The note is empty."))


def checked_reason(reason: str) -> str:
    return checked_text(reason, LONGEST_NOTE, later("The reason is empty."))


def checked_name(by: str) -> str:
    return checked_text(by, LONGEST_NAME, later("The name of who is acting is empty."))


def checked_assignee(name: str) -> str:
    return checked_text(name, LONGEST_NAME, later("The name is empty."))


def _remark(note: str | None) -> str | None:
    return checked_note(note) if note and note.strip() else None


def checked_text(text: str, longest: int, if_empty: str) -> str:
    text = text.replace("\0", "").replace("\r\n", "\n").strip()
    if not text:
        raise EwsError(tr(if_empty))
    if len(text) > longest:
        raise EwsError(too_long(len(text), longest))
    return text


def too_long(length: int, longest: int) -> str:
    return trn(
        "The text has {count} character. The limit is {limit}.",
        "The text has {count} characters. The limit is {limit}.",
        length,
        limit=words.number(longest),
    )


def _check_later(workspace: Workspace, refusal: str, day: date) -> None:
    if day <= workspace.today():
        raise EwsError(tr(refusal, today=words.day(workspace.today())))
