"""The reports that were issued, and the monthly report on request."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response

from ews.language import tr
from ews.operations import reports
from ews.operations.reports import on_request
from ews.web.guards import ANALYST, TheWorkspace
from ews.web.inputs import Id, ReportFilters
from ews.web.report_inputs import MonthlyChoice
from ews.web.responses import download, go_to, page

router = APIRouter(prefix="/reports")


@router.get("")
def issued_reports(
    request: Request, workspace: TheWorkspace, filters: Annotated[ReportFilters, Query()]
) -> Response:
    found = reports.list_reports(
        workspace, kind=filters.kind, bank_id=filters.bank, **filters.window
    )
    return page(
        request,
        "reports",
        filters=filters,
        rows=filters.page_of(found.records(), request),
        months=on_request.months_on_record(workspace),
        usual_language=workspace.settings.language,
    )


@router.get("/monthly.{format}")
def monthly_download(
    workspace: TheWorkspace,
    format: Literal["pdf", "xlsx"],
    choice: Annotated[MonthlyChoice, Query()],
) -> Response:
    return download(*on_request.monthly_file(workspace, format, **choice.scope))


@router.post("/monthly", dependencies=[ANALYST])
def issue_monthly_report(
    request: Request, workspace: TheWorkspace, choice: Annotated[MonthlyChoice, Form()]
) -> Response:
    from ews.operations.reports.monthly import monthly_report

    monthly_report(workspace, **choice.scope)
    return go_to(request, "/reports", tr("The monthly report and its workbook are issued."))


@router.get("/{report_id}")
def issued_report(workspace: TheWorkspace, report_id: Id) -> Response:
    return download(*reports.issued_file(workspace, report_id))
