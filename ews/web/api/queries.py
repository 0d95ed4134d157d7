"""Questions, open to any token."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from msgspec import structs

from ews.errors import NotFoundError
from ews.operations import alerts, browse, models, reports, scores
from ews.operations.changes import what_changed
from ews.operations.status import recent_runs, status
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.web.api import shapes
from ews.web.guards import TheWorkspace
from ews.web.inputs import (
    AlertQuery,
    BankFilters,
    BankId,
    ChangeQuery,
    FilingFilters,
    Id,
    Page,
    Paging,
    ReportFilters,
    ScoreFilters,
    SectorFilters,
    TimelineFilters,
)
from ews.web.report_inputs import BankReportChoice, in_chosen_language
from ews.web.responses import download

Paged = Annotated[Paging, Query()]

router = APIRouter(tags=["Queries"])


@router.get("/alerts", response_model=Page[shapes.ListedAlert])
def list_alerts(
    request: Request, workspace: TheWorkspace, filters: Annotated[AlertQuery, Query()]
) -> Page[object]:
    """Alerts, worst first."""
    return filters.page_of(alerts.find_alerts(workspace, filters.as_filter()), request)


@router.get("/alerts/{alert_id}")
def get_alert(workspace: TheWorkspace, alert_id: Id) -> shapes.AlertWithEvents:
    """One alert, with all that has happened to it."""
    alert, events = alerts.show_alert(workspace, alert_id)
    return shapes.AlertWithEvents.model_validate(
        structs.asdict(alert) | {"events": events.records()}
    )


@router.get("/watchlist", response_model=shapes.WatchList)
def watch_list(
    request: Request, workspace: TheWorkspace, filters: Annotated[AlertQuery, Query()]
) -> dict[str, object]:
    """One row for each bank on alert, worst first."""
    rows = filters.page_of(alerts.watched_banks(workspace, filters.as_filter()), request)
    return dict(rows) | {"scored_on": alerts.scored_on(workspace, filters.as_of)}


@router.get("/changes", response_model=Page[shapes.Changed])
def list_changes(
    request: Request, workspace: TheWorkspace, filters: Annotated[ChangeQuery, Query()]
) -> Page[object]:
    """All that runs and people changed, a bank's rows together. `limit` counts banks."""
    news = what_changed(workspace, filters.as_filter(), filters.change)
    banks = filters.page_of(news.banks, request)
    rows = replace(news, banks=banks.items).listing().records()
    return Page(items=[*rows], previous=banks.previous, next=banks.next)


@router.get("/timeline", response_model=Page[shapes.Event])
def timeline(
    request: Request, workspace: TheWorkspace, filters: Annotated[TimelineFilters, Query()]
) -> Page[object]:
    """All that runs and people did about one bank, oldest first."""
    events = alerts.timeline(workspace, filters.bank, filters.as_of).records()
    return filters.part_of(events, request)


@router.get("/banks", response_model=Page[shapes.Bank])
def list_banks(
    request: Request, workspace: TheWorkspace, filters: Annotated[BankFilters, Query()]
) -> Page[object]:
    """The live banks, or any that a search finds, riskiest first."""
    found, _ = browse.list_banks(workspace, filters.search, filters.as_of, **filters.window)
    return filters.page_of(found, request)


@router.get("/banks/{bank_id:path}/report.pdf", response_class=Response)
def bank_report(
    workspace: TheWorkspace, bank_id: BankId, when: Annotated[BankReportChoice, Query()]
) -> Response:
    """Any bank's report, made now."""
    with in_chosen_language(workspace, when.language):
        return download(*reports.bank_pdf(workspace, bank_id, when.as_of))


@router.get("/scores", response_model=Page[shapes.Score])
def list_scores(
    request: Request, workspace: TheWorkspace, filters: Annotated[ScoreFilters, Query()]
) -> Page[object]:
    """The scores that runs recorded, with their reasons."""
    found = scores.list_scores(
        workspace, filters.period, filters.bank, filters.as_of, **filters.window
    )
    return filters.page_of(found.records(), request)


@router.get("/filings", response_model=Page[dict[str, Any]])
def filings(
    request: Request, workspace: TheWorkspace, filters: Annotated[FilingFilters, Query()]
) -> Page[object]:
    """Filings as filed, with a key for each figure."""
    from ews.operations.filings import list_filings

    return _page_of_frame(list_filings, request, workspace, filters)


@router.get("/ratios", response_model=Page[dict[str, Any]])
def ratios(
    request: Request, workspace: TheWorkspace, filters: Annotated[FilingFilters, Query()]
) -> Page[object]:
    """The indicators, as fractions. One that is missing, or a worst case, is null."""
    from ews.operations.ratios import list_ratios

    return _page_of_frame(list_ratios, request, workspace, filters)


def _page_of_frame(
    listed: Callable[..., Any], request: Request, workspace: Workspace, filters: FilingFilters
) -> Page[object]:
    frame = listed(
        workspace, filters.period and str(filters.period), filters.bank, filters.as_of,
        basis=filters.basis, return_name=filters.return_name,
    )  # fmt: skip
    rows = frame.iloc[filters.offset :].head(filters.window["limit"])
    return filters.page_of(Listing.of_frame(rows).records(), request)


@router.get("/sector", response_model=Page[dict[str, Any]])
def sector(
    request: Request, workspace: TheWorkspace, filters: Annotated[SectorFilters, Query()]
) -> Page[object]:
    """The sector's amounts, and its ratios as sums over sums, but for those in `medians`."""
    from ews.operations.sector import list_sector

    found = list_sector(workspace, filters.period_text, filters.by, filters.as_of)
    return filters.part_of(found.records(), request)


@router.get("/reports", response_model=Page[shapes.Report])
def list_reports(
    request: Request, workspace: TheWorkspace, filters: Annotated[ReportFilters, Query()]
) -> Page[object]:
    """The reports that were issued, newest first."""
    found = reports.list_reports(
        workspace, kind=filters.kind, bank_id=filters.bank, **filters.window
    )
    return filters.page_of(found.records(), request)


@router.get("/reports/{report_id}", response_class=Response)
def issued_report(workspace: TheWorkspace, report_id: Id) -> Response:
    """An issued report's file, checked against its recorded hash."""
    return download(*reports.issued_file(workspace, report_id))


@router.get("/runs", response_model=Page[shapes.Run])
def list_runs(request: Request, workspace: TheWorkspace, paging: Paged) -> Page[object]:
    """Runs, newest first."""
    return paging.page_of(recent_runs(workspace, **paging.window), request)


@router.get("/models", response_model=Page[shapes.ModelVersion])
def list_models(request: Request, workspace: TheWorkspace, paging: Paged) -> Page[object]:
    """Model versions, newest first."""
    return paging.part_of(models.list_models(workspace).records(), request)


@router.get("/models/{model_id}")
def get_model(workspace: TheWorkspace, model_id: Id) -> dict[str, Any]:
    """A version's equations, cut-offs and statistics."""
    return asdict(browse.model_summary(workspace, model_id))


@router.get("/backtest")
def get_backtest(workspace: TheWorkspace) -> dict[str, Any]:
    """The latest backtest of the active model's method."""
    if found := browse.active_backtest(workspace):
        return dict(found)
    raise NotFoundError("None has been run with the active model's method. See `ews backtest`.")


@router.get("/status", response_model=shapes.Health)
def get_status(workspace: TheWorkspace) -> Any:
    """The health of the system itself, for monitoring."""
    return status(workspace)
