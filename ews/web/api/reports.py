"""Making the monthly report."""

from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from ews.operations.reports.on_request import monthly_file
from ews.web.guards import ANALYST_BY_TOKEN, TheWorkspace
from ews.web.report_inputs import MonthlyChoice, MonthlyReportChoice, in_chosen_language
from ews.web.responses import download

router = APIRouter(prefix="/reports", tags=["Reports"])


@router.get("/monthly.{format}", response_class=Response)
def monthly_download(
    workspace: TheWorkspace,
    format: Literal["pdf", "xlsx"],
    choice: Annotated[MonthlyReportChoice, Query()],
) -> Response:
    """The monthly report or its workbook, made now and not recorded."""
    with in_chosen_language(workspace, choice.language):
        return download(*monthly_file(workspace, format, **choice.scope))


@router.post("/monthly", status_code=HTTPStatus.NO_CONTENT, dependencies=[ANALYST_BY_TOKEN])
def issue_monthly_report(workspace: TheWorkspace, body: MonthlyChoice | None = None) -> None:
    """Issue both for the record, in the workspace's language. `GET /reports` then lists them."""
    from ews.operations.reports.monthly import monthly_report

    monthly_report(workspace, **(body or MonthlyChoice()).scope)
