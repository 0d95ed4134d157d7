"""What the pages and the API ask for, a screenful at a time."""

from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from ews.domain.alerts import (
    AlertFilter,
    Placing,
    WatchedBank,
    first_for_attention,
)
from ews.domain.backtests import StoredBacktest
from ews.domain.models import ModelSummary
from ews.domain.runs import AssessmentTotals, IssuedReport, RecordedAssessment
from ews.domain.scores import RankedBank, ScoreSummary
from ews.domain.vocabulary import Severity
from ews.errors import NotFoundError
from ews.operations.alerts import alert_kinds, ask, count_severities
from ews.operations.dossier import load_dossier
from ews.operations.workspace import Workspace
from ews.reports.alert_history import title_of
from ews.reports.backtests import backtest_of
from ews.reports.dossier import Dossier
from ews.store import alert_queries, departures, models, reports, runs, scores
from ews.store.bank_ids import all_ids, find_bank_on, ids_on
from ews.store.database import Connection
from ews.store.filings.names import look_up_banks

NEGLECTED_AFTER_DAYS = 30
REPORTS_ON_BANK_PAGE = 5
ROWS_IN_OVERVIEW = 8


@dataclass(frozen=True)
class Overview:
    """`history` ends with what people had closed or opened since the last assessment, if any."""

    assessment: RecordedAssessment | None
    history: list[AssessmentTotals]
    banks_on_alert: dict[Severity, int]
    neglected_banks: int
    first: list[WatchedBank]


@dataclass(frozen=True)
class WatchPage:
    """`placed` is the whole list, and `rows` the part of it that was asked for."""

    placed: list[Placing]
    rows: list[WatchedBank]

    @property
    def counts(self) -> dict[Severity, int]:
        return count_severities(each.severity for each in self.placed)


@dataclass(frozen=True)
class BankFile:
    """A bank that no run has scored and nobody has alerted on has no dossier."""

    bank_id: str
    bank_name: str
    dossier: Dossier | None
    no_dossier_because: str | None
    scores: list[ScoreSummary]
    reports: list[IssuedReport]


def sector_overview(workspace: Workspace, as_of: date | None) -> Overview:
    """Return the sector as it stood on a day."""
    on_alert, today = AlertFilter(as_of=as_of), workspace.today()
    neglected = replace(on_alert, untouched_days=NEGLECTED_AFTER_DAYS)
    with workspace.database.reading() as connection:
        assessment = runs.assessment_on(connection, as_of)
        history = runs.assessment_history(connection, as_of)
        placed = alert_queries.placings(connection, on_alert)
        if assessment:
            assets = {each.bank_id: each.total_assets or 0 for each in placed}
            live = scores.scored_among(connection, assessment.assessment_id, assets)
            held = sum(assets[each] for each in live.difference(assessment.counted_in_parent or ()))
            was = assessment.banks_on_alert, round(assessment.assets_on_alert or 0)
            if was != (len(placed), round(held)):
                day = max(min(as_of or today, today), assessment.as_of)
                totals = {"banks_on_alert": len(placed), "assets_on_alert": held}
                history.append(replace(history[-1], as_of=day, **totals))
        first = first_for_attention(placed, ROWS_IN_OVERVIEW)
        return Overview(
            assessment=assessment,
            history=list({each.as_of: each for each in history}.values()),
            banks_on_alert=count_severities(each.severity for each in placed),
            neglected_banks=len(alert_queries.worst_severities(connection, neglected, None, today)),
            first=alert_queries.watched_rows(connection, on_alert, first),
        )


def watch_page(workspace: Workspace, wanted: AlertFilter) -> WatchPage:
    def read(
        connection: Connection, wanted: AlertFilter, bank_ids: list[str] | None, today: date
    ) -> WatchPage:
        whole = replace(wanted, limit=None, offset=0)
        placed = alert_queries.placings(connection, whole, bank_ids, today)
        shown = placed[wanted.offset :][: wanted.limit]
        return WatchPage(placed, alert_queries.watched_rows(connection, wanted, shown, today))

    return ask(workspace, wanted, read)


def list_banks(
    workspace: Workspace,
    search: str | None,
    as_of: date | None,
    *,
    limit: int | None = None,
    offset: int = 0,
) -> tuple[list[RankedBank], int]:
    """Return some of the live banks, or of any that a search finds, and how many there are."""
    with workspace.database.reading() as connection:
        found = _found_on(connection, search, as_of) if search else None
        banks = scores.ranked_banks(connection, found, as_of, limit=limit, offset=offset)
        bank_ids = [bank.bank_id for bank in banks]
        severity = alert_queries.worst_severities(connection, AlertFilter(as_of=as_of), bank_ids)
        left = departures.latest(connection, [e.bank_id for e in banks if not e.period], as_of)
        assessment = runs.assessment_on(connection, as_of) if found is None else None
    rows = [
        replace(
            bank,
            severity=severity.get(bank.bank_id),
            left_as=left[bank.bank_id].ending if bank.bank_id in left else None,
            found_as=found[bank.bank_id] if found else None,
        )
        for bank in banks
    ]
    return rows, assessment.banks if assessment else len(found or ())


def _found_on(connection: Connection, search: str, as_of: date | None) -> dict[str, str | None]:
    found = look_up_banks(connection, search)
    return {then: found[now] for now, then in ids_on(connection, found, as_of).items()}


def bank_file(workspace: Workspace, bank_id: str, as_of: date | None) -> BankFile:
    with workspace.database.reading() as connection:
        bank_id = find_bank_on(connection, bank_id, as_of)
        [bank] = scores.ranked_banks(connection, [bank_id], as_of)
        ranks = scores.scores_by_period(connection, ScoreSummary, bank_ids=[bank_id], until=as_of)
        ids = all_ids(connection, [bank_id])
        issued = reports.find_reports(connection, bank_id=ids, limit=REPORTS_ON_BANK_PAGE)
    try:
        dossier, why_not = load_dossier(workspace, bank_id, as_of), None
    except NotFoundError as error:
        dossier, why_not = None, str(error)
    return BankFile(bank_id, bank.bank_name, dossier, why_not, ranks, issued)


def kind_titles(workspace: Workspace) -> dict[str, str]:
    """Return each kind of alert, with its name in a reader's words."""
    with workspace.database.reading() as connection:
        assessment = runs.assessment_on(connection)
        rules = assessment.rules if assessment else {}
        return {kind: title_of(kind, rules) for kind in alert_kinds(connection)}


def model_summary(workspace: Workspace, model_id: int) -> ModelSummary:
    with workspace.database.reading() as connection:
        return models.model_summary(connection, model_id)


def why_no_model(workspace: Workspace) -> str | None:
    with workspace.database.reading() as connection:
        assessment = runs.assessment_on(connection)
    return assessment.no_model_because if assessment else None


def active_backtest(workspace: Workspace) -> StoredBacktest | None:
    """The latest backtest of the active model's method."""
    with workspace.database.reading() as connection:
        model_id = models.active_model_id(connection)
        model = models.model_summary(connection, model_id) if model_id else None
        return backtest_of(model, models.list_backtests(connection))
