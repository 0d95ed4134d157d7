"""What is set aside, and an analyst's decisions on it."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from ews.domain.vocabulary import SetAsideStatus
from ews.errors import NotFoundError
from ews.language import trn
from ews.operations import set_aside
from ews.operations.status import status
from ews.reports import as_filed
from ews.web.filing_inputs import Decision, SetAsideFilters
from ews.web.guards import ANALYST, SignedIn, TheWorkspace
from ews.web.responses import go_to, page

Decided = Annotated[Decision, Form()]

router = APIRouter(prefix="/set-aside")


@router.get("")
def list_set_aside(
    request: Request, workspace: TheWorkspace, filters: Annotated[SetAsideFilters, Query()]
) -> Response:
    try:
        found, no_such_bank = set_aside.find_set_aside(workspace, **filters.wanted), None
    except NotFoundError as error:
        found, no_such_bank = [], str(error)
    return page(
        request,
        "set_aside",
        filters=filters,
        rows=filters.page_of(found, request),
        no_such_bank=no_such_bank,
        statuses=list(SetAsideStatus),
        status=status(workspace),
        as_filed=as_filed,
    )


@router.post("/accept", dependencies=[ANALYST])
def accept(request: Request, workspace: TheWorkspace, user: SignedIn, form: Decided) -> Response:
    count = set_aside.accept(workspace, **form.chosen, by=user.name)
    notice = trn("{count} row is accepted.", "{count} rows are accepted.", count)
    return go_to(request, "/set-aside", notice)


@router.post("/dismiss", dependencies=[ANALYST])
def dismiss(request: Request, workspace: TheWorkspace, user: SignedIn, form: Decided) -> Response:
    count = set_aside.dismiss(workspace, **form.chosen, by=user.name)
    notice = trn("{count} entry is dismissed.", "{count} entries are dismissed.", count)
    return go_to(request, "/set-aside", notice)
