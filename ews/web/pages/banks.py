"""Finding a bank, its page and its report."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ews.operations import alerts, browse, measures, reports, stress
from ews.reports.alert_history import title_of
from ews.web.guards import TheWorkspace
from ews.web.inputs import BankFilters, BankId, Id, LookBack
from ews.web.responses import bank_address, download, go_to, page

When = Annotated[LookBack, Query()]

router = APIRouter()


@router.get("/banks")
def banks(
    request: Request, workspace: TheWorkspace, filters: Annotated[BankFilters, Query()]
) -> Response:
    found = browse.list_banks(workspace, filters.search, filters.as_of, **filters.window)
    rows = filters.page_of(found, request)
    return page(request, "banks", as_of=filters.as_of, filters=filters, rows=rows)


@router.get("/banks/{bank_id:path}/report.pdf")
def bank_report(workspace: TheWorkspace, bank_id: BankId, when: When) -> Response:
    return download(*reports.bank_pdf(workspace, bank_id, when.as_of))


@router.get("/banks/{bank_id:path}")
def bank(request: Request, workspace: TheWorkspace, bank_id: BankId, when: When) -> Response:
    return page(
        request,
        "bank",
        as_of=when.as_of,
        file=browse.bank_file(workspace, bank_id, when.as_of),
        title_of=title_of,
        measures=measures.measures_on_bank(workspace, bank_id, when.as_of),
        measure_terms=measures.terms_in_use(workspace),
        scenarios=stress.list_scenarios(workspace).records(),
        tomorrow=workspace.today() + timedelta(days=1),
    )


@router.get("/alerts/{alert_id}")
def alert(request: Request, workspace: TheWorkspace, alert_id: Id) -> Response:
    found, _ = alerts.show_alert(workspace, alert_id)
    return go_to(request, f"{bank_address(found.bank_id)}#alert-{alert_id}")
