"""The reports that were issued."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ews.operations import reports
from ews.web.guards import TheWorkspace
from ews.web.inputs import Id, ReportFilters
from ews.web.responses import download, page

router = APIRouter()


@router.get("/reports")
def issued_reports(
    request: Request, workspace: TheWorkspace, filters: Annotated[ReportFilters, Query()]
) -> Response:
    found = reports.list_reports(
        workspace, kind=filters.kind, bank_id=filters.bank, **filters.window
    )
    return page(request, "reports", filters=filters, rows=filters.page_of(found.records(), request))


@router.get("/reports/{report_id}")
def issued_report(workspace: TheWorkspace, report_id: Id) -> Response:
    return download(*reports.issued_file(workspace, report_id))
