"""Finding a bank, its page and its report."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ews.domain.vocabulary import EXITS, Severity
from ews.operations import alerts, bank_work, browse, measures, reports, scenarios, teams
from ews.reports.alert_history import entries, title_of
from ews.reports.names import named
from ews.reports.verdict import how_it_left
from ews.web.guards import SignedIn, TheWorkspace
from ews.web.inputs import BankFilters, BankId, Id, LookBack
from ews.web.responses import bank_address, download, go_to, page
from ews.web.work_inputs import OwnBanks

When = Annotated[LookBack, Query()]

router = APIRouter()


@router.get("/banks")
def banks(
    request: Request, workspace: TheWorkspace, filters: Annotated[BankFilters, Query()]
) -> Response:
    found, total = browse.list_banks(workspace, filters.search, filters.as_of, **filters.window)
    return page(
        request,
        "banks",
        as_of=filters.as_of,
        filters=filters,
        rows=filters.page_of(found, request),
        total=total,
        scored_on=alerts.scored_on(workspace, filters.as_of),
    )


@router.get("/my-banks")
def my_banks(
    request: Request, workspace: TheWorkspace, user: SignedIn, filters: Annotated[OwnBanks, Query()]
) -> Response:
    found = bank_work.own_banks(workspace, user.name, filters.as_of)
    return page(
        request,
        "my_banks",
        as_of=filters.as_of,
        rows=filters.part_of(found, request),
        kinds=browse.kind_titles(workspace),
    )


@router.get("/banks/{bank_id:path}/report.pdf")
def bank_report(workspace: TheWorkspace, bank_id: BankId, when: When) -> Response:
    return download(*reports.bank_pdf(workspace, bank_id, when.as_of))


@router.get("/banks/{bank_id:path}")
def bank(request: Request, workspace: TheWorkspace, bank_id: BankId, when: When) -> Response:
    file = browse.bank_file(workspace, bank_id, when.as_of)
    dossier = file.dossier
    # A bank that left before the first run has no dossier to say so.
    gone = (
        dossier.departure
        if dossier
        else bank_work.departure_of(workspace, file.bank_id, when.as_of)
    )
    return page(
        request,
        "bank",
        as_of=when.as_of,
        file=file,
        gone=gone and how_it_left(gone)[1],
        has_exited=gone and gone.ending in EXITS,
        work=bank_work.work_on(workspace, file.bank_id, when.as_of),
        assignees=teams.assignees(workspace),
        severities=[(each, named(each)) for each in Severity],
        entries=entries,
        title_of=title_of,
        measures=measures.measures_on_bank(workspace, file.bank_id, when.as_of),
        measure_terms=measures.terms_in_use(workspace),
        scenarios=scenarios.list_scenarios(workspace).records(),
        tomorrow=workspace.today() + timedelta(days=1),
    )


@router.get("/alerts/{alert_id}")
def alert(request: Request, workspace: TheWorkspace, alert_id: Id, when: When) -> Response:
    found, _ = alerts.show_alert(workspace, alert_id)
    return go_to(request, f"{bank_address(found.bank_id, when.as_of)}#alert-{alert_id}")
