"""The sector as a whole: the overview and the watch list."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from ews.errors import NotFoundError
from ews.operations import alerts, browse
from ews.operations.status import status
from ews.web.guards import TheWorkspace
from ews.web.inputs import AlertQuery, LookBack
from ews.web.responses import download, page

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
        status=None if when.as_of else status(workspace),
        kinds=browse.kind_titles(workspace),
        neglected_after=browse.NEGLECTED_AFTER_DAYS,
    )


@router.get("/watchlist")
def watch_list(request: Request, workspace: TheWorkspace, filters: Filters) -> Response:
    wanted, no_such_bank = filters.as_filter(), None
    try:
        found = alerts.watched_banks(workspace, wanted)
        counts = alerts.banks_by_severity(workspace, wanted)
    except NotFoundError as error:
        found, counts, no_such_bank = [], {}, str(error)
    return page(
        request,
        "watchlist",
        as_of=filters.as_of,
        filters=filters,
        rows=filters.page_of(found, request),
        counts=counts,
        no_such_bank=no_such_bank,
        kinds=browse.kind_titles(workspace),
    )


@router.get("/watchlist.{format}")
def export(workspace: TheWorkspace, filters: Filters, format: Literal["csv", "xlsx"]) -> Response:
    listing = alerts.watch_list(workspace, filters.as_filter(limit=None, offset=0))
    content = listing.to_csv() if format == "csv" else listing.to_xlsx("Watch list")
    return download(f"watch-list-{filters.as_of or workspace.today()}.{format}", content)
