"""The page of the sector's own amounts and ratios."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from ews.errors import NotGroupedError
from ews.language import tr, trc
from ews.output import words
from ews.web.guards import TheWorkspace
from ews.web.inputs import SectorChoice
from ews.web.responses import exported, page

Choice = Annotated[SectorChoice, Query()]

router = APIRouter()


@router.get("/sector")
def sector(request: Request, workspace: TheWorkspace, filters: Choice) -> Response:
    from ews.operations.sector import figures_of_sector, periods_filed
    from ews.reports.sector import SectorReview

    period, problem = filters.period_text, None
    try:
        figures = figures_of_sector(workspace, period, filters.by, filters.as_of)
    except NotGroupedError as error:
        figures, problem = figures_of_sector(workspace, period, None, filters.as_of), str(error)
    filed = [(str(day), words.short_day(day)) for day in periods_filed(workspace, filters.as_of)]
    return page(
        request,
        "sector",
        as_of=filters.as_of,
        filters=filters,
        periods=[("", trc("period", "Current")), ("all", tr("All periods")), *reversed(filed)],
        sector=figures and SectorReview(figures, workspace.settings.amount_unit),
        problem=problem,
    )


@router.get("/sector.{format}")
def export(workspace: TheWorkspace, filters: Choice, format: Literal["csv", "xlsx"]) -> Response:
    from ews.operations.sector import list_sector

    listing = list_sector(workspace, filters.period_text, filters.by, filters.as_of)
    return exported(listing, "Sector", filters.period or filters.as_of or workspace.today(), format)
