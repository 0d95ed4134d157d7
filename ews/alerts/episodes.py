"""The alert policy: how a run's findings open, carry on and close episodes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Final, NamedTuple

from ews.domain.alerts import IN_DOUBT, AlertChange, AlertFields, Episode, Exit, Finding, LiveBank
from ews.domain.filing_kinds import SOUND_DAYS, FilingId
from ews.domain.measures import MeasureState
from ews.domain.reasons import (
    EvidenceCorrected,
    FellSilent,
    FurtherMeasure,
    Improved,
    MeasuresInOrder,
    NewId,
    Reason,
    Reopened,
    Replaced,
    Several,
    SeverityChanged,
    SnoozeEnded,
    SoundFiling,
    StoppedFiling,
)
from ews.domain.vocabulary import ABOUT_THE_FILING, Action, AlertKind, AlertStatus, Ending, Severity

# The cause that is added to an alert once its bank has stopped filing.
FELL_SILENT: Final = "fell_silent"


class _Known(NamedTuple):
    """How far the filings are known that can speak to an alert, and what they allow.

    is_changed: the filing on which it last rested is amended or gone.
    by_day: the days since that filing, if those that follow are weekly or daily.
    """

    period: date
    is_assessed: bool
    is_changed: bool
    by_day: int | None = None


def decide_alerts(
    alerts: Sequence[Episode],
    findings: Iterable[Finding],
    banks: Mapping[str, LiveBank],
    exits: Mapping[str, Exit],
    as_of: date,
    sound_filings_to_clear: int = 2,
    last_filed: Mapping[str, date] | None = None,
    under_measures: Mapping[str, LiveBank] | None = None,
) -> list[AlertChange]:
    """Return the changes that bring the alerts in line with the findings. A rerun gives none.

    `last_filed` has the last period of the banks that are not live. Those of them that are
    `under_measures` still answer for these.
    """
    answerable = {**(under_measures or {}), **banks}
    unmatched = {(finding.bank_id, finding.kind): finding for finding in findings}
    flagged_by_model = {bank_id for bank_id, kind in unmatched if kind == AlertKind.UNSOUND}
    standing = [alert for alert in alerts if alert.status != AlertStatus.CLOSED]
    critical = {alert.bank_id for alert in standing if alert.severity == Severity.CRITICAL}
    changes = list(_concerns_under_new_ids(alerts, exits, as_of))
    for alert in alerts:
        finding = unmatched.pop((alert.bank_id, alert.kind), None)
        bank = (answerable if alert.kind == AlertKind.UNMET_MEASURE else banks).get(alert.bank_id)
        if alert.kind == AlertKind.MANUAL and (bank or alert.bank_id not in exits):
            changes += _on_review_of_manual(alert, bank, as_of)
        if bank is None:
            period, is_critical = (last_filed or {}).get(alert.bank_id), alert.bank_id in critical
            changes += _on_leaving(alert, exits.get(alert.bank_id), period, is_critical, as_of)
            continue
        changes += _on_snooze_ending(alert, as_of)
        if alert.kind == AlertKind.WEAK_COMPONENT and alert.bank_id in flagged_by_model:
            changes += _on_replacing(alert, as_of)
        elif finding is None and alert.kind == AlertKind.UNMET_MEASURE:
            changes += _on_measures_in_order(alert, bank, as_of)
        elif finding is None:
            changes += _on_no_finding(alert, bank, as_of, sound_filings_to_clear)
        elif alert.status == AlertStatus.CLOSED:
            changes += _on_finding_after_closing(alert, finding, bank, as_of)
        else:
            changes += _on_finding(alert, finding, bank)
    return changes + [_opening(each, answerable[each.bank_id]) for each in unmatched.values()]


def closing(ending: Ending, on: date) -> AlertFields:
    return {"status": AlertStatus.CLOSED, "closed_on": on, "closed_as": ending}


def _concerns_under_new_ids(
    alerts: Sequence[Episode], exits: Mapping[str, Exit], as_of: date
) -> Iterator[AlertChange]:
    """A run finds a bank's other problems again under its new id, but not a person's concern."""
    manual = [alert for alert in alerts if alert.kind == AlertKind.MANUAL]
    standing = [alert for alert in manual if alert.status != AlertStatus.CLOSED]
    has_one = {e.bank_id for e in manual if e in standing or _is_up_for_review(e, as_of)}
    for alert in sorted(standing, key=lambda each: -each.severity.level):
        moved = exits[alert.bank_id].note if alert.bank_id in exits else None
        if isinstance(moved, NewId) and moved.bank_id not in has_one:
            has_one.add(moved.bank_id)
            yield _opened_again(alert, moved.bank_id, alert.bank_name)


def _is_up_for_review(alert: Episode, as_of: date) -> bool:
    return alert.status == AlertStatus.CLOSED and (alert.review_on or date.max) <= as_of


def _opened_again(
    alert: Episode, bank_id: str, bank_name: str, note: Reason | None = None
) -> AlertChange:
    sets: AlertFields = {
        "bank_name": bank_name,
        "severity": alert.severity,
        "status": AlertStatus.OPEN,
        "reason": alert.reason,
    }
    return AlertChange(None, bank_id, alert.kind, Action.OPENED, sets, note)


def _on_snooze_ending(alert: Episode, as_of: date) -> Iterator[AlertChange]:
    if alert.status == AlertStatus.SNOOZED and (alert.snoozed_until or as_of) <= as_of:
        yield _change(alert, Action.WOKEN, {"status": AlertStatus.OPEN}, SnoozeEnded())


def _on_review_of_manual(
    alert: Episode, bank: LiveBank | None, as_of: date
) -> Iterator[AlertChange]:
    """No run can tell whether a person's concern still holds, so it comes back to them."""
    if _is_up_for_review(alert, as_of):
        name = bank.bank_name if bank else alert.bank_name
        yield _opened_again(alert, alert.bank_id, name, Reopened(alert.alert_id, "review"))


def _on_replacing(alert: Episode, as_of: date) -> Iterator[AlertChange]:
    """The bank is no better, so it must not read as improving."""
    if alert.status != AlertStatus.CLOSED:
        yield _change(alert, Action.CLOSED, closing(Ending.REPLACED, as_of), Replaced())


def _on_leaving(
    alert: Episode, exit: Exit | None, last_filed: date | None, is_critical: bool, as_of: date
) -> Iterator[AlertChange]:
    if alert.status == AlertStatus.CLOSED:
        return
    if exit:
        yield _change(alert, Action.CLOSED, closing(exit.ending, as_of), exit.note)
    # A tip-off may be about a bank that files nothing, so only a person or an exit closes it.
    elif alert.kind == AlertKind.MANUAL:
        yield from _on_snooze_ending(alert, as_of)
    elif last_filed and alert.first_period and last_filed < alert.first_period:
        yield _corrected(alert, alert.first_period, as_of)
    elif not is_critical:
        yield _change(alert, Action.CLOSED, closing(Ending.STOPPED_FILING, as_of), StoppedFiling())
    else:
        # Silence is no recovery, so a person must say what became of the bank.
        yield from _on_snooze_ending(alert, as_of)
        if last_filed and FELL_SILENT not in alert.causes:
            reason = Several((alert.reason, FellSilent(last_filed)))
            causes = (*alert.causes, FELL_SILENT)
            yield _change(
                alert, Action.CONTINUED, {"reason": reason, "causes": causes, "basis": ""}
            )


def _on_finding(alert: Episode, finding: Finding, bank: LiveBank) -> Iterator[AlertChange]:
    sets, note = _fields_of(finding, bank), SeverityChanged(alert.severity, finding.severity)
    is_news = (finding.basis or finding.reason) != (alert.basis or alert.reason)
    is_news |= FilingId.among(finding.causes) != alert.other_filing
    is_graver = finding.severity.level > alert.severity.level
    if is_graver or _names_a_further_measure(alert, finding):
        # Whoever took it up or snoozed it did so before it was this bad.
        if alert.status != AlertStatus.OPEN:
            sets["status"] = AlertStatus.OPEN
        yield _change(alert, Action.ESCALATED, sets, note if is_graver else FurtherMeasure())
    elif finding.severity.level < alert.severity.level:
        if (known := _known_of(alert, bank)).is_assessed or known.is_changed:
            yield _change(alert, Action.EASED, sets, note)
    elif alert.sound_filings or is_news or sets["period"] != alert.period:
        yield _change(alert, Action.CONTINUED, sets)


def _names_a_further_measure(alert: Episode, finding: Finding) -> bool:
    """One that was missed, and is now only overdue, is no news."""
    was_missed = {
        cause.replace(MeasureState.MISSED, MeasureState.OVERDUE) for cause in alert.causes
    }
    is_known = set(finding.causes) <= {*alert.causes, *was_missed}
    return alert.kind == AlertKind.UNMET_MEASURE and not is_known


def _on_finding_after_closing(
    alert: Episode, finding: Finding, bank: LiveBank, as_of: date
) -> Iterator[AlertChange]:
    # Each measure is a matter of its own.
    main = finding.causes if alert.kind == AlertKind.UNMET_MEASURE else finding.causes[:1]
    if finding.severity.level > alert.severity.level:
        yield _opening(finding, bank, Reopened(alert.alert_id, "severity"))
    elif not set(main) <= set(alert.causes):
        yield _opening(finding, bank, Reopened(alert.alert_id, "reason"))
    elif _is_up_for_review(alert, as_of):
        yield _opening(finding, bank, Reopened(alert.alert_id, "review"))
    elif alert.sound_filings:
        period = _period_of(finding, bank)
        yield _change(alert, Action.CONTINUED, {"period": period, "sound_filings": 0})


def _on_no_finding(
    alert: Episode, bank: LiveBank, as_of: date, needed: int
) -> Iterator[AlertChange]:
    if alert.kind == AlertKind.MANUAL:
        return
    if (why := bank.not_applicable.get(alert.kind)) and alert.status != AlertStatus.CLOSED:
        yield _change(alert, Action.CLOSED, closing(Ending.CORRECTED, as_of), why)
        return
    period, is_assessed, is_changed, days = _known_of(alert, bank)
    has_run_out = days is not None and days >= SOUND_DAYS
    if is_changed and days is not None and not has_run_out:
        yield _corrected(alert, alert.period or period, as_of)
        return
    if is_changed and (first := alert.first_period) and period <= first:
        yield _corrected(alert, first, as_of)
        return
    already_counted = alert.sound_filings and alert.period and period <= alert.period
    if not is_assessed or already_counted:
        return
    count = alert.sound_filings + 1
    cleared = count >= needed or has_run_out or alert.kind in ABOUT_THE_FILING
    sets: AlertFields = {"period": period, "sound_filings": count}
    note = SoundFiling(period)
    if alert.status == AlertStatus.CLOSED:
        if alert.causes:
            # Once the bank has recovered, a relapse counts as a new reason.
            yield _change(alert, Action.IMPROVING, sets | {"causes": () if cleared else None}, note)
    elif cleared:
        yield _change(alert, Action.CLOSED, sets | closing(Ending.CLEARED, as_of), note)
    else:
        if count == 1:
            sets["reason"] = Improved(period, alert.reason)
        yield _change(alert, Action.IMPROVING, sets | {"severity": Severity.WATCH}, note)


def _on_measures_in_order(alert: Episode, bank: LiveBank, as_of: date) -> Iterator[AlertChange]:
    """It ends at once, as every filing is still checked for as long as a measure is open."""
    if alert.status == AlertStatus.CLOSED:
        if alert.causes:
            yield _change(alert, Action.IMPROVING, {"causes": ()}, MeasuresInOrder())
    else:
        was_missed = any(cause.endswith(MeasureState.MISSED) for cause in alert.causes)
        is_corrected = was_missed and _evidence_changed(alert, bank)
        ending = Ending.CORRECTED if is_corrected else Ending.CLEARED
        yield _change(alert, Action.CLOSED, closing(ending, as_of), MeasuresInOrder())


def _known_of(alert: Episode, bank: LiveBank) -> _Known:
    """Sound solo figures say nothing of a consolidated breach, nor the other way round."""
    if (filing := alert.other_filing) is None:
        is_assessed = alert.kind not in bank.not_assessed
        return _Known(bank.period, is_assessed, _evidence_changed(alert, bank))
    is_open = alert.status != AlertStatus.CLOSED
    is_changed = is_open and not alert.sound_filings and filing in bank.outdated
    if (judged := bank.judged_on.get((alert.kind, filing.kind.basis))) is None:
        return _Known(date.min, False, is_changed)
    days = (judged.period - filing.period).days
    return _Known(judged.period, days >= 0, is_changed, days if judged.is_by_day else None)


def _evidence_changed(alert: Episode, bank: LiveBank) -> bool:
    """Tell whether the scored filing on which an open alert last rested is amended or gone."""
    if alert.status == AlertStatus.CLOSED or alert.kind in ABOUT_THE_FILING or not alert.period:
        return False
    is_amended = bank.version != alert.version_seen or IN_DOUBT in alert.causes
    return bank.period < alert.period or (bank.period == alert.period and is_amended)


def _corrected(alert: Episode, period: date, as_of: date) -> AlertChange:
    sets = closing(Ending.CORRECTED, as_of)
    return _change(alert, Action.CLOSED, sets, EvidenceCorrected(period))


def _opening(finding: Finding, bank: LiveBank, note: Reason | None = None) -> AlertChange:
    sets = _fields_of(finding, bank) | {"status": AlertStatus.OPEN}
    return AlertChange(None, finding.bank_id, finding.kind, Action.OPENED, sets, note)


def _fields_of(finding: Finding, bank: LiveBank) -> AlertFields:
    return {
        "bank_name": bank.bank_name,
        "period": _period_of(finding, bank),
        "severity": finding.severity,
        "reason": finding.reason,
        "causes": finding.causes,
        "basis": finding.basis,
        "sound_filings": 0,
    }


def _period_of(finding: Finding, bank: LiveBank) -> date:
    filing = FilingId.among(finding.causes)
    return filing.period if filing else bank.period


def _change(
    alert: Episode, action: Action, sets: AlertFields, note: Reason | None = None
) -> AlertChange:
    return AlertChange(alert.alert_id, alert.bank_id, alert.kind, action, sets, note)
