"""What is wrong with each bank today, and how serious it is."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date

from msgspec.structs import replace

from ews.domain.alerts import IN_DOUBT, Finding
from ews.domain.periods import Calendar
from ews.domain.reasons import (
    AlsoOverdue,
    FilingOverdue,
    FilingSetAside,
    InDoubt,
    NegativeEquity,
    PastLimit,
    ProfitRestated,
    RankerAlone,
    Reason,
    Several,
    UnsoundBy,
)
from ews.domain.scores import Score
from ews.domain.vocabulary import AlertKind, Severity
from ews.models.model import Model
from ews.sector.sector import UnusableFiling
from ews.settings.assessing import AlertSettings

REASONS_QUOTED = 2


def from_score(
    score: Score,
    causes: Sequence[str],
    model: Model | None,
    settings: AlertSettings,
    *,
    insolvent: bool,
    stands_out: bool = False,
    past_limit: PastLimit | None = None,
) -> Finding | None:
    """The ranker can warn but never clear.

    Where there is no probability, it warns of a bank that `stands_out`, and `past_limit` is grave.
    """
    if score.unscorable:
        return from_thin_filing(score.bank_id, score.unscorable)
    tripped = tuple(method for method, is_flagged in score.flags.items() if is_flagged)
    severity = _severity(score.probability or 0, settings)
    verdict: tuple[Reason, ...]
    if model is None and score.flagged:
        kind, verdict = AlertKind.WEAK_COMPONENT, ()
    elif model and score.flagged:
        kind, verdict = AlertKind.UNSOUND, (UnsoundBy(tripped, by_rank=bool(model.starter)),)
    elif severity != Severity.WATCH or (stands_out and score.probability is None):
        kind, verdict = AlertKind.FAILURE_RISK, (RankerAlone(by_rank=score.probability is None),)
    else:
        return None
    reasons = (*verdict, *score.reasons[:REASONS_QUOTED])
    if past_limit and score.probability is None and not insolvent:
        severity, reasons = Severity.HIGH, (*reasons, past_limit)
    return Finding(
        score.bank_id,
        kind,
        Severity.CRITICAL if insolvent else severity,
        Several(reasons),
        tuple(causes) or (kind,),
        basis=f"version {score.filing_version}, {model and f'model {model.model_id}'}",
    )


def _severity(probability: float, settings: AlertSettings) -> Severity:
    if probability >= settings.critical_probability:
        return Severity.CRITICAL
    return Severity.HIGH if probability >= settings.high_probability else Severity.WATCH


def from_insolvency(bank_id: str, reason: NegativeEquity) -> Finding:
    return _finding(bank_id, AlertKind.NEGATIVE_EQUITY, Severity.CRITICAL, reason)


def from_breach(bank_id: str, rule: str, severity: Severity, reason: Reason) -> Finding:
    return _finding(bank_id, rule, severity, reason)


def from_thin_filing(bank_id: str, reason: Reason) -> Finding:
    return _finding(bank_id, AlertKind.UNSCORABLE, Severity.WATCH, reason)


def from_doubtful(filing: UnusableFiling, kind: str, news: Reason) -> Finding:
    """Insolvency and a breached legal limit count in full, though their filing is set aside."""
    period = filing.reason.period if filing.is_dated else None
    reason = InDoubt(news, period, filing.reason.message)
    return Finding(filing.bank_id, kind, Severity.CRITICAL, reason, (kind, IN_DOUBT))


def from_set_aside(bank_id: str, reason: FilingSetAside) -> Finding:
    cause = f"set_aside:{reason.period}:{reason.cause}"
    return _finding(bank_id, AlertKind.UNSCORABLE, Severity.WATCH, reason, cause)


def from_restatement(bank_id: str, reason: ProfitRestated, amount_unit: int) -> Finding:
    reason = replace(reason, amount_unit=amount_unit)
    cause = f"restated:{reason.period}:{reason.loaded_on}:{reason.new:.0f}"
    return _finding(bank_id, AlertKind.RESTATEMENT, Severity.WATCH, reason, cause)


def overdue_filings(
    last_filed: Mapping[str, date], calendar: Calendar, as_of: date
) -> dict[str, FilingOverdue]:
    return {
        bank_id: FilingOverdue(period, calendar.due_on(period))
        for bank_id, filed in last_filed.items()
        if (period := calendar.missing_period(bank_id, filed)) and as_of > calendar.due_on(period)
    }


def with_overdue(
    findings: Iterable[Finding], late: Mapping[str, FilingOverdue], on_alert: Collection[str]
) -> list[Finding]:
    """Add a finding for each overdue bank, and raise its other findings by one step."""
    findings = [
        _escalated(finding, late[finding.bank_id].period) if finding.bank_id in late else finding
        for finding in findings
    ]
    warned = {*on_alert, *(finding.bank_id for finding in findings)}
    for bank_id, reason in late.items():
        severity = Severity.HIGH if bank_id in warned else Severity.WATCH
        findings.append(_finding(bank_id, AlertKind.OVERDUE, severity, reason, str(reason.period)))
    return findings


def gravest_of_each_kind(found: Sequence[Finding]) -> list[Finding]:
    """A bank has one finding of a kind: the gravest, and of those the later and surer."""
    in_order = sorted(found, key=lambda each: each.severity.level)
    gravest = {(each.bank_id, each.kind): each for each in in_order}
    return [each for each in found if gravest[each.bank_id, each.kind] is each]


def _escalated(finding: Finding, missing: date) -> Finding:
    return replace(
        finding,
        severity=Severity.HIGH if finding.severity == Severity.WATCH else Severity.CRITICAL,
        reason=Several((finding.reason, AlsoOverdue(missing))),
        basis=finding.basis and f"{finding.basis}, overdue",
    )


def _finding(
    bank_id: str, kind: str, severity: Severity, reason: Reason, cause: str | None = None
) -> Finding:
    return Finding(bank_id, kind, severity, reason, (cause or kind,))
