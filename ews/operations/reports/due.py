"""Which reports are due. A quiet night gets no further than this."""

from collections import Counter
from collections.abc import Collection
from datetime import date

from ews.domain.alerts import AlertFilter
from ews.domain.periods import TREND_MONTHS, month_end, months_between
from ews.domain.runs import RecordedAssessment
from ews.domain.scores import ScoreSummary
from ews.language import ENGLISH
from ews.operations.workspace import Workspace
from ews.reports.file_names import monthly_report_stem
from ews.store import reports as store
from ews.store.alert_queries import worst_severities
from ews.store.database import Connection
from ews.store.measures import records_of_banks
from ews.store.runs import assessment_on
from ews.store.scores import scores_in

# The basis of a monthly report that was made after its month had ended.
WHOLE_MONTH = "whole month"


def banks_due(
    workspace: Workspace, connection: Connection, assessment: RecordedAssessment
) -> list[str]:
    """Return the warned banks whose last report is out of date, missing or yet to be made."""
    warned = list(worst_severities(connection, AlertFilter()))
    issued = {report.bank_id: report for report in store.latest_of_banks(connection, warned)}
    return [
        bank_id
        for bank_id, basis in bases_of(workspace, connection, assessment, warned).items()
        if bank_id not in issued
        or issued[bank_id].basis != basis
        or not (workspace.reports / issued[bank_id].path).is_file()
    ]


def bases_of(
    workspace: Workspace,
    connection: Connection,
    assessment: RecordedAssessment,
    bank_ids: Collection[str],
) -> dict[str, str]:
    """Sum up each bank's filings, model and alert state in a line that changes when they do."""
    scores = scores_in(connection, ScoreSummary, assessment.assessment_id, bank_ids)
    periods = {score.bank_id: score.period for score in scores}
    shown = _months_up_to(periods.values())
    amended = Counter(
        bank_id
        for bank_id, period in store.amendments(connection, assessment, periods, shown)
        if 0 <= months_between(period, periods[bank_id]) <= TREND_MONTHS
    )
    filed = {
        score.bank_id: f"filing {score.period} version {score.filing_version},"
        f" {amended[score.bank_id]} amendments, model {assessment.model_id or 'none'}"
        for score in scores
    }
    language = workspace.settings.language
    translated = "" if language == ENGLISH.code else f", in {language}"
    events = store.alert_event_counts(connection, bank_ids)
    recorded = records_of_banks(connection)
    return {
        bank_id: f"{filed.get(bank_id, 'no filing')}, {events.get(bank_id, 0)} alert events"
        + translated
        + (f", {recorded[bank_id]} records of measures" if bank_id in recorded else "")
        for bank_id in bank_ids
    }


def month_due(workspace: Workspace) -> date | None:
    """Return the month whose report the calendar calls for, unless it is out or had no run."""
    today = workspace.today()
    is_early = today.day < workspace.settings.schedule.monthly_report_day
    month = month_end(today, -2 if is_early else -1)
    series = f"monthly/{monthly_report_stem(month, None, None)}.pdf"
    with workspace.database.reading() as connection:
        issued = store.find_reports(connection, series=series, basis=WHOLE_MONTH, limit=1)
        return month if not issued and assessment_on(connection, month) else None


def _months_up_to(periods: Collection[date]) -> set[date]:
    return {month_end(period, -back) for period in set(periods) for back in range(TREND_MONTHS + 1)}
