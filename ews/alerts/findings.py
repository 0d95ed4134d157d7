"""What is wrong with each bank today, and how serious it is."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from ews.alerts.episodes import Finding
from ews.domain.vocabulary import AlertKind, Severity
from ews.sector.calendar import Calendar
from ews.settings.assessing import AlertSettings

Row = Mapping[str, Any]
MODEL_NAMES = {"mda": "MDA", "logit": "logit", "probit": "probit"}
REASONS_QUOTED = 2


def from_score(score: Row, model: str | None, settings: AlertSettings) -> Iterator[Finding]:
    """Turn one bank's recorded score into findings. The ranker can warn but never clear."""
    bank_id, probability = score["bank_id"], score["probability"]
    basis = f"version {score['filing_version']}, {model}"
    if insolvent := score["negative_equity"]:
        yield _plain(bank_id, AlertKind.NEGATIVE_EQUITY, Severity.CRITICAL, _insolvency(score))
    if score["unscorable"]:
        yield _plain(bank_id, AlertKind.UNSCORABLE, Severity.WATCH, score["unscorable"])
        return

    tripped = [name for key, name in MODEL_NAMES.items() if score[f"{key}_flag"]]
    severity = _severity(probability, len(tripped) == len(MODEL_NAMES), settings)
    if model is None and score["flagged"]:
        kind, verdict = AlertKind.WEAK_COMPONENT, ""
    elif score["flagged"]:
        kind, verdict = AlertKind.UNSOUND, f"Unsound by {_in_words(tripped)}."
    elif severity != Severity.WATCH:
        kind, verdict = AlertKind.FAILURE_RISK, "At risk by the ranking model alone."
    else:
        return
    reason = " ".join([verdict, *score["reasons"][:REASONS_QUOTED]]).strip()
    severity = Severity.CRITICAL if insolvent else severity
    yield Finding(bank_id, kind, severity, reason, tuple(score["causes"]) or (kind,), basis)


def _insolvency(score: Row) -> str:
    if score["equity_is_old"]:
        return "Equity was negative when last filed, and the latest filing leaves it out."
    share = score["capital_to_assets"]
    return f"Equity is negative, at {share:.2%} of assets." if share else "Equity is negative."


def _severity(probability: float | None, all_agree: bool, settings: AlertSettings) -> Severity:
    if probability is None:
        return Severity.HIGH if all_agree else Severity.WATCH
    if probability >= settings.critical_probability:
        return Severity.CRITICAL
    return Severity.HIGH if probability >= settings.high_probability else Severity.WATCH


def _in_words(names: Sequence[str]) -> str:
    if len(names) == len(MODEL_NAMES):
        return "all three models"
    return f"the {' and '.join(names)} model{'s' if len(names) > 1 else ''}"


def from_breach(breach: Row) -> Finding:
    return _plain(breach["bank_id"], breach["rule"], Severity(breach["severity"]), breach["detail"])


def from_rejection(rejection: Row) -> Finding:
    reason = f"The filing of {rejection['period']} was set aside: {rejection['message']}"
    return _plain(rejection["bank_id"], AlertKind.UNSCORABLE, Severity.WATCH, reason, cause=reason)


def from_restatement(restatement: Row) -> Finding:
    reason = (
        f"Profit for {restatement['period']} was restated on {restatement['loaded_on']},"
        f" from {restatement['old']:,.0f} to {restatement['new']:,.0f}."
    )
    return _plain(
        restatement["bank_id"], AlertKind.RESTATEMENT, Severity.WATCH, reason, cause=reason
    )


def with_overdue(
    findings: Iterable[Finding],
    last_filed: Mapping[str, date],
    on_alert: Collection[str],
    calendar: Calendar,
    as_of: date,
) -> list[Finding]:
    """Add a finding for each overdue bank, and raise its other findings by one step."""
    missing = {
        bank_id: period
        for bank_id, filed in last_filed.items()
        if (period := calendar.missing_period(bank_id, filed)) and as_of > calendar.due_on(period)
    }
    findings = [
        _escalated(finding, missing[finding.bank_id]) if finding.bank_id in missing else finding
        for finding in findings
    ]
    warned = {*on_alert, *(finding.bank_id for finding in findings)}
    for bank_id, period in missing.items():
        reason = f"The filing of {period} was due on {calendar.due_on(period)} and has not come."
        severity = Severity.HIGH if bank_id in warned else Severity.WATCH
        findings.append(_plain(bank_id, AlertKind.OVERDUE, severity, reason, cause=str(period)))
    return findings


def _escalated(finding: Finding, missing: date) -> Finding:
    return replace(
        finding,
        severity=Severity.HIGH if finding.severity == Severity.WATCH else Severity.CRITICAL,
        reason=f"{finding.reason} The filing of {missing} is overdue.",
        basis=f"{finding.basis}, overdue",
    )


def _plain(
    bank_id: str, kind: str, severity: Severity, reason: str, cause: str | None = None
) -> Finding:
    return Finding(bank_id, kind, severity, reason, (cause or kind,), basis=reason)
