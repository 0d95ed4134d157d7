"""The alert policy: how a run's findings open, carry on and close episodes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from ews.domain.vocabulary import Action, AlertKind, AlertStatus, Ending, Severity

# These are about the filing and not the bank's health, so they end as soon as their cause does.
CLEARED_AT_ONCE = (AlertKind.OVERDUE, AlertKind.UNSCORABLE)


@dataclass(frozen=True)
class Finding:
    """Something that is wrong with a bank today. The main cause comes first in `causes`."""

    bank_id: str
    kind: str
    severity: Severity
    reason: str
    causes: tuple[str, ...]
    basis: str


@dataclass(frozen=True)
class LiveBank:
    """A live bank. Its filing says nothing, good or bad, on the kinds in `not_assessed`."""

    bank_name: str
    period: date
    not_assessed: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Exit:
    ending: Ending
    note: str


@dataclass(frozen=True)
class Episode:
    """A bank's latest alert of one kind, if it is open or a person closed it."""

    alert_id: int
    bank_id: str
    kind: str
    severity: Severity
    status: AlertStatus
    reason: str
    period: date | None = None
    causes: tuple[str, ...] = ()
    basis: str | None = None
    sound_filings: int = 0
    snoozed_until: date | None = None
    review_on: date | None = None


@dataclass(frozen=True)
class AlertChange:
    """One step in an episode, and the fields that it sets. A new episode has no id yet."""

    alert_id: int | None
    bank_id: str
    kind: str
    action: Action
    sets: Mapping[str, Any] = field(default_factory=dict)
    note: str | None = None


def decide_alerts(
    alerts: Iterable[Episode],
    findings: Iterable[Finding],
    banks: Mapping[str, LiveBank],
    exits: Mapping[str, Exit],
    as_of: date,
    sound_filings_to_clear: int = 2,
) -> list[AlertChange]:
    """Return the events that bring the alerts in line with the findings. A rerun gives none."""
    unmatched = {(finding.bank_id, finding.kind): finding for finding in findings}
    events: list[AlertChange] = []
    for alert in alerts:
        finding = unmatched.pop((alert.bank_id, alert.kind), None)
        bank = banks.get(alert.bank_id)
        if bank is None:
            events += _on_leaving(alert, exits.get(alert.bank_id), as_of)
            continue
        if alert.status == AlertStatus.SNOOZED and (alert.snoozed_until or as_of) <= as_of:
            events.append(_event(alert, Action.WOKEN, "The snooze ended.", status=AlertStatus.OPEN))
        if finding is None:
            events += _on_no_finding(alert, bank, as_of, sound_filings_to_clear)
        elif alert.status == AlertStatus.CLOSED:
            events += _on_finding_after_closing(alert, finding, bank, as_of)
        else:
            events += _on_finding(alert, finding, bank)
    return events + [_opening(finding, banks[finding.bank_id]) for finding in unmatched.values()]


def closing(ending: Ending, on: date) -> dict[str, Any]:
    return {"status": AlertStatus.CLOSED, "closed_on": on, "closed_as": ending}


def _on_leaving(alert: Episode, exit: Exit | None, as_of: date) -> Iterator[AlertChange]:
    if alert.status == AlertStatus.CLOSED:
        return
    if exit:
        yield _event(alert, Action.CLOSED, exit.note, **closing(exit.ending, as_of))
    # A tip-off may be about a bank that files nothing, so only a person or an exit closes it.
    elif alert.kind != AlertKind.MANUAL:
        note = "The bank stopped filing, and no exit is recorded for it."
        yield _event(alert, Action.CLOSED, note, **closing(Ending.STOPPED_FILING, as_of))


def _on_finding(alert: Episode, finding: Finding, bank: LiveBank) -> Iterator[AlertChange]:
    sets = _fields_of(finding, bank)
    if finding.severity.level > alert.severity.level:
        if alert.status == AlertStatus.SNOOZED:
            sets["status"] = AlertStatus.OPEN
        yield _event(alert, Action.ESCALATED, f"Raised from {alert.severity}.", **sets)
    elif finding.severity.level < alert.severity.level:
        yield _event(alert, Action.EASED, f"Lowered from {alert.severity}.", **sets)
    elif alert.sound_filings or (finding.basis, bank.period) != (alert.basis, alert.period):
        yield _event(alert, Action.CONTINUED, **sets)


def _on_finding_after_closing(
    alert: Episode, finding: Finding, bank: LiveBank, as_of: date
) -> Iterator[AlertChange]:
    closed = f"Alert {alert.alert_id} was closed by hand, but"
    if finding.severity.level > alert.severity.level:
        yield _opening(finding, bank, f"{closed} the severity is now higher.")
    elif finding.causes[0] not in alert.causes:
        yield _opening(finding, bank, f"{closed} there is a new reason.")
    elif alert.review_on and alert.review_on <= as_of:
        yield _opening(finding, bank, f"{closed} its review date has come.")
    elif alert.sound_filings:
        yield _event(alert, Action.CONTINUED, period=bank.period, sound_filings=0)


def _on_no_finding(
    alert: Episode, bank: LiveBank, as_of: date, needed: int
) -> Iterator[AlertChange]:
    already_counted = alert.sound_filings and alert.period and bank.period <= alert.period
    if alert.kind == AlertKind.MANUAL or alert.kind in bank.not_assessed or already_counted:
        return
    count = alert.sound_filings + 1
    cleared = count >= needed or alert.kind in CLEARED_AT_ONCE
    sets: dict[str, Any] = {"period": bank.period, "sound_filings": count}
    note = f"Sound on this count in the filing of {bank.period}."
    if alert.status == AlertStatus.CLOSED:
        if alert.causes:
            # Once the bank has recovered, a relapse counts as a new reason.
            yield _event(alert, Action.IMPROVING, note, causes=() if cleared else None, **sets)
    elif cleared:
        yield _event(alert, Action.CLOSED, note, **sets, **closing(Ending.CLEARED, as_of))
    else:
        if count == 1:
            sets["reason"] = f"Better in the filing of {bank.period}. Before that: {alert.reason}"
        yield _event(alert, Action.IMPROVING, note, severity=Severity.WATCH, **sets)


def _opening(finding: Finding, bank: LiveBank, note: str | None = None) -> AlertChange:
    sets = _fields_of(finding, bank) | {"status": AlertStatus.OPEN}
    return AlertChange(None, finding.bank_id, finding.kind, Action.OPENED, sets, note)


def _fields_of(finding: Finding, bank: LiveBank) -> dict[str, Any]:
    return {
        "bank_name": bank.bank_name,
        "period": bank.period,
        "severity": finding.severity,
        "reason": finding.reason,
        "causes": finding.causes,
        "basis": finding.basis,
        "sound_filings": 0,
    }


def _event(alert: Episode, action: Action, note: str | None = None, **sets: Any) -> AlertChange:
    return AlertChange(alert.alert_id, alert.bank_id, alert.kind, action, sets, note)
