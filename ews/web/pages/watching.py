"""Who needs a look: the overview, what changed and the watch list."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from ews.domain.alerts import AlertFilter
from ews.errors import DatabaseError, EwsError, NotFoundError
from ews.operations import alerts, browse
from ews.operations.changes import what_changed
from ews.operations.status import status
from ews.web.guards import TheWorkspace
from ews.web.inputs import AlertQuery, ChangeQuery, LookBack
from ews.web.responses import exported, page

Changes = Annotated[ChangeQuery, Query()]
Filters = Annotated[AlertQuery, Query()]

router = APIRouter()


@router.get("/")
def overview(
    request: Request, workspace: TheWorkspace, when: Annotated[LookBack, Query()]
) -> Response:
    return page(
        request,
        "overview",
        as_of=when.as_of,
        sector=browse.sector_overview(workspace, when.as_of),
        news=what_changed(workspace, AlertFilter(as_of=when.as_of, limit=browse.ROWS_IN_OVERVIEW)),
        scored_on=alerts.scored_on(workspace, when.as_of),
        status=None if when.as_of else status(workspace),
        kinds=browse.kind_titles(workspace),
        neglected_after=browse.NEGLECTED_AFTER_DAYS,
    )


@router.get("/changes")
def changes(request: Request, workspace: TheWorkspace, filters: Changes) -> Response:
    """A mistake is shown beside the form, which keeps what was typed."""
    news, problem = None, None
    try:
        news = what_changed(workspace, filters.as_filter(), filters.change)
    except DatabaseError:
        raise
    except EwsError as error:
        problem = str(error)
    return page(
        request,
        "changes",
        as_of=filters.as_of,
        filters=filters,
        news=news,
        problem=problem,
        rows=filters.page_of(news.banks if news else [], request),
        scored_on=alerts.scored_on(workspace, filters.as_of),
    )


@router.get("/changes.{format}")
def export_changes(
    workspace: TheWorkspace, filters: Changes, format: Literal["csv", "xlsx"]
) -> Response:
    news = what_changed(workspace, filters.as_filter(limit=None, offset=0), filters.change)
    return exported(news.listing(), "Changes", filters.as_of or workspace.today(), format)


@router.get("/watchlist")
def watch_list(request: Request, workspace: TheWorkspace, filters: Filters) -> Response:
    no_such_bank = None
    try:
        found = browse.watch_page(workspace, filters.as_filter())
    except NotFoundError as error:
        found, no_such_bank = browse.WatchPage([], []), str(error)
    return page(
        request,
        "watchlist",
        as_of=filters.as_of,
        filters=filters,
        rows=filters.page_of(found.rows, request),
        placed=found.placed,
        counts=found.counts,
        scored_on=alerts.scored_on(workspace, filters.as_of),
        no_such_bank=no_such_bank,
        kinds=browse.kind_titles(workspace),
    )


@router.get("/watchlist.{format}")
def export(workspace: TheWorkspace, filters: Filters, format: Literal["csv", "xlsx"]) -> Response:
    listing = alerts.watch_list(workspace, filters.as_filter(limit=None, offset=0))
    return exported(listing, "Watch list", filters.as_of or workspace.today(), format)
