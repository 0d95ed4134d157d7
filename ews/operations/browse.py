"""What the pages and the API ask for, a screenful at a time."""

from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from ews.domain.alerts import Alert, AlertEvent, AlertFilter, WatchedBank
from ews.domain.backtests import StoredBacktest
from ews.domain.models import ModelSummary
from ews.domain.runs import AssessmentTotals, IssuedReport, RecordedAssessment
from ews.domain.scores import RankedBank, ScoreSummary
from ews.domain.vocabulary import AlertStatus, Severity
from ews.errors import NotFoundError
from ews.operations.alerts import alert_kinds, banks_by_severity, count_alerts, watched_banks
from ews.operations.dossier import load_dossier
from ews.operations.workspace import Workspace
from ews.reports.alert_history import title_of
from ews.reports.backtests import backtest_of
from ews.reports.dossier import Dossier
from ews.store import alert_queries, models, reports, runs, scores
from ews.store.filings import search_banks

NEGLECTED_AFTER_DAYS = 30
REPORTS_ON_BANK_PAGE = 5
ROWS_IN_OVERVIEW = 8


@dataclass(frozen=True)
class Overview:
    assessment: RecordedAssessment
    history: list[AssessmentTotals]
    banks_on_alert: dict[Severity, int]
    neglected_alerts: int
    worst: list[WatchedBank]
    changes: list[AlertEvent]


@dataclass(frozen=True)
class BankFile:
    """A bank that no run has scored and nobody has alerted on has no dossier."""

    bank_id: str
    bank_name: str
    dossier: Dossier | None
    no_dossier_because: str | None
    closed_alerts: list[Alert]
    scores: list[ScoreSummary]
    reports: list[IssuedReport]


def sector_overview(workspace: Workspace, as_of: date | None) -> Overview | None:
    """Return the sector as it stood on a day, or None if no run had scored it by then."""
    with workspace.database.reading() as connection:
        assessment = runs.assessment_on(connection, as_of)
        history = runs.assessment_history(connection, as_of)
        changes = alert_queries.latest_changes(connection, as_of, ROWS_IN_OVERVIEW)
    if assessment is None:
        return None
    neglected = AlertFilter(as_of=as_of, untouched_days=NEGLECTED_AFTER_DAYS)
    return Overview(
        assessment=assessment,
        history=list({each.as_of: each for each in history}.values()),
        banks_on_alert=banks_by_severity(workspace, AlertFilter(as_of=as_of)),
        neglected_alerts=count_alerts(workspace, neglected),
        worst=watched_banks(workspace, AlertFilter(as_of=as_of, limit=ROWS_IN_OVERVIEW)),
        changes=changes,
    )


def list_banks(
    workspace: Workspace, search: str | None, as_of: date | None, *, limit: int, offset: int
) -> list[RankedBank]:
    """Return the live banks, or any that a search finds, each with its worst alert's severity."""
    with workspace.database.reading() as connection:
        found = search_banks(connection, search) if search else None
        banks = scores.ranked_banks(connection, found, as_of, limit=limit, offset=offset)
        bank_ids = [bank.bank_id for bank in banks]
        severity = alert_queries.worst_severities(connection, AlertFilter(as_of=as_of), bank_ids)
    return [replace(bank, severity=severity.get(bank.bank_id)) for bank in banks]


def bank_file(workspace: Workspace, bank_id: str, as_of: date | None) -> BankFile:
    with workspace.database.reading() as connection:
        found = scores.ranked_banks(connection, [bank_id], as_of, limit=1)
        if not found:
            raise NotFoundError(f"No bank has the id {bank_id!r}. Search for it by name.")
        wanted = AlertFilter(as_of=as_of, status=AlertStatus.CLOSED, order="opened")
        closed = alert_queries.find_alerts(connection, wanted, [bank_id])
        ranks = scores.scores_by_period(connection, ScoreSummary, bank_ids=[bank_id], until=as_of)
        issued = reports.find_reports(connection, bank_id=bank_id, limit=REPORTS_ON_BANK_PAGE)
    try:
        dossier, why_not = load_dossier(workspace, bank_id, as_of), None
    except NotFoundError as error:
        dossier, why_not = None, str(error)
    return BankFile(bank_id, found[0].bank_name, dossier, why_not, closed, ranks, issued)


def kind_titles(workspace: Workspace) -> dict[str, str]:
    """Return each kind of alert, with its name in a reader's words."""
    with workspace.database.reading() as connection:
        assessment = runs.assessment_on(connection)
        rules = assessment.rules if assessment else {}
        return {kind: title_of(kind, rules) for kind in alert_kinds(connection)}


def model_summary(workspace: Workspace, model_id: int) -> ModelSummary:
    with workspace.database.reading() as connection:
        return models.model_summary(connection, model_id)


def active_backtest(workspace: Workspace) -> StoredBacktest | None:
    """The latest backtest of the active model's method."""
    with workspace.database.reading() as connection:
        model_id = models.active_model_id(connection)
        model = models.model_summary(connection, model_id) if model_id else None
        return backtest_of(model, models.list_backtests(connection))
