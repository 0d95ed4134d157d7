"""Reading what runs had recorded by the end of a month, for its report."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import TypeVar

from ews.domain.alerts import Alert, AlertEvent, AlertFilter, WatchedBank
from ews.domain.folding import folded
from ews.domain.indicator import Component
from ews.domain.measures import Measure
from ews.domain.periods import month_end
from ews.domain.runs import RecordedAssessment, StoppedBank
from ews.domain.scores import Score, ScoreFigures, ScoreSummary
from ews.domain.vocabulary import AlertKind, Ending, RuleOutcome, Severity
from ews.errors import EwsError
from ews.language.recorded import did_you_mean
from ews.operations.measures import measures_of_month
from ews.operations.models import model_health
from ews.operations.reports.banks import latest_assessment
from ews.operations.trouble import with_true_status
from ews.operations.workspace import Workspace
from ews.output import words
from ews.reports.monthly import MonthBefore, MonthlyReview
from ews.reports.snapshot import Snapshot
from ews.store import alert_queries, runs
from ews.store.database import Connection
from ews.store.models import model_summary
from ews.store.scores import last_scores, scores_in

Row = TypeVar("Row", ScoreFigures, Alert, WatchedBank, AlertEvent, StoppedBank, Measure)


def monthly_review(
    workspace: Workspace,
    month: date | None = None,
    *,
    examiner: str | None = None,
    region: str | None = None,
) -> MonthlyReview:
    with workspace.database.reading() as connection:
        latest = latest_assessment(connection)
        month = month_end(month or runs.last_day_assessed(connection) or latest.as_of)
        first_day, day = month.replace(day=1), min(month, workspace.today())
        assessment = _assessment_for(connection, month, day)
        placed = scores_in(connection, ScoreFigures, assessment.assessment_id)
        examiner = _known("examiner", examiner, (score.examiner for score in placed))
        region = _known("region", region, (score.region for score in placed))
        covered = _banks_of(connection, examiner, region, day) if examiner or region else None

        def of_banks_in_scope(rows: list[Row]) -> list[Row]:
            return rows if covered is None else [row for row in rows if row.bank_id in covered]

        now = Snapshot(
            day,
            assessment,
            of_banks_in_scope(placed),
            of_banks_in_scope(alert_queries.find_alerts(connection, AlertFilter(as_of=day))),
            of_banks_in_scope(alert_queries.watch_list(connection, AlertFilter(as_of=day))),
            [key for key in assessment.unscored_filers or () if covered is None or key in covered],
        )
        before, end_of_last = None, month_end(month, -1)
        if earlier := runs.assessment_on(connection, end_of_last):
            is_same = earlier.assessment_id == assessment.assessment_id
            scores = (
                placed if is_same else scores_in(connection, ScoreFigures, earlier.assessment_id)
            )
            on_alert = alert_queries.worst_severities(connection, AlertFilter(as_of=end_of_last))
            before = MonthBefore(
                earlier.model_id,
                {score.bank_id: score for score in scores},
                Counter(e for key, e in on_alert.items() if covered is None or key in covered),
            )
        model_id = assessment.model_id
        return MonthlyReview(
            month=month,
            examiner=examiner,
            region=region,
            now=now,
            before=before,
            events=of_banks_in_scope(alert_queries.events(connection, since=first_day, until=day)),
            closed_in_breach=of_banks_in_scope(_closed_in_breach(connection, assessment, day)),
            stopped_filing=of_banks_in_scope(assessment.stopped_filing),
            history=runs.assessment_history(connection, day),
            runs=with_true_status(workspace, runs.runs_between(connection, first_day, day)),
            model=model_summary(connection, model_id) if model_id else None,
            health=model_health(connection, assessment.assessment_id, placed),
            amount_unit=workspace.settings.amount_unit,
            sector_figures=runs.sector_figures_in(connection, assessment.assessment_id),
            measures=of_banks_in_scope(measures_of_month(connection, day)),
        )


def _assessment_for(connection: Connection, month: date, day: date) -> RecordedAssessment:
    if day < month.replace(day=1):
        raise EwsError(f"{words.month(month)} has not begun. Name an earlier month.")
    assessment = runs.assessment_on(connection, day)
    if assessment is None:
        first = runs.assessment_history(connection)[0].as_of
        raise EwsError(
            f"No run had been recorded by the end of {words.month(month)}."
            f" The first month with a report is {first:%Y-%m}."
        )
    return assessment


def _closed_in_breach(
    connection: Connection, assessment: RecordedAssessment, day: date
) -> list[Alert]:
    """Return the critical alerts that a person closed, and whose breach or insolvency goes on."""
    critical = AlertFilter(as_of=day, status="closed", severity=Severity.CRITICAL)
    closed = alert_queries.find_alerts(connection, critical)
    banks = {alert.bank_id for alert in closed if alert.closed_as == Ending.BY_HAND}
    theirs = alert_queries.find_alerts(connection, AlertFilter(as_of=day, status="all"), banks)
    last = {(a.bank_id, a.kind): a for a in sorted(theirs, key=lambda each: each.alert_id)}
    scores = {s.bank_id: s for s in scores_in(connection, Score, assessment.assessment_id, banks)}
    return [
        alert
        for alert in closed
        if alert.closed_as == Ending.BY_HAND
        and last[alert.bank_id, alert.kind].alert_id == alert.alert_id
        and alert.bank_id in scores
        and _is_still_found(alert.kind, scores[alert.bank_id])
    ]


def _is_still_found(kind: str, score: Score) -> bool:
    if kind == AlertKind.NEGATIVE_EQUITY:
        # Only insolvency gives capital the worst percentile, whichever figures or filing show it.
        return score.components.get(Component.CAPITAL) == 1
    return kind in score.rules and score.rules[kind].outcome == RuleOutcome.BREACHED


def _known(field: str, wanted: str | None, given: Iterable[str | None]) -> str | None:
    """Return the register's spelling. A misspelt name must not pass for a clean sheet."""
    if wanted is None:
        return None
    names = sorted(set(filter(None, given)))
    alike = [name for name in names if folded(name) == folded(wanted)]
    if not alike:
        hint = did_you_mean(wanted, names) if names else " The bank register names none."
        raise EwsError(f"No bank had the {field} {wanted!r} in that month.{hint}")
    return wanted if wanted in alike else alike[0]


def _banks_of(
    connection: Connection, examiner: str | None, region: str | None, day: date
) -> set[str]:
    """Return the banks that were in scope when last scored, which covers those that have left."""
    return {
        bank_id
        for bank_id, score in last_scores(connection, ScoreSummary, None, day).items()
        if _is_alike(examiner, score.examiner) and _is_alike(region, score.region)
    }


def _is_alike(wanted: str | None, given: str | None) -> bool:
    return wanted is None or folded(wanted) == folded(given or "")
