"""The files that were loaded, withdrawing one, and who has not filed."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from ews.language import tr
from ews.operations import loads, uploads
from ews.operations.status import status
from ews.reports.filing_kinds import say_kind
from ews.web.filing_inputs import MissingFilters, Withdrawal
from ews.web.guards import SignedIn, TheWorkspace, analyst
from ews.web.inputs import Id, Paging
from ews.web.responses import go_to, page

router = APIRouter()


@router.get("/loads")
def list_loads(
    request: Request, workspace: TheWorkspace, paging: Annotated[Paging, Query()]
) -> Response:
    return page(
        request,
        "loads",
        rows=paging.page_of(loads.list_loads(workspace).records()[paging.offset :], request),
        in_hand=[e for e in uploads.list_uploads(workspace) if e.is_going or e.is_waiting],
        status=status(workspace),
        megabytes=workspace.settings.web.upload_megabytes,
    )


@router.post("/loads/{load_id}/withdraw", dependencies=[Depends(analyst)])
def withdraw(
    request: Request,
    workspace: TheWorkspace,
    user: SignedIn,
    load_id: Id,
    form: Annotated[Withdrawal, Form()],
) -> Response:
    gone = loads.withdraw_load(workspace, load_id, reason=form.reason, by=user.name)
    return go_to(request, "/loads", tr("{file} is withdrawn.", file=gone.file))


@router.get("/not-filed")
def not_filed(
    request: Request, workspace: TheWorkspace, filters: Annotated[MissingFilters, Query()]
) -> Response:
    missing = loads.not_filed(workspace)
    of_period = filters.model_copy(update={"status": None}).keep(missing)
    return page(
        request,
        "not_filed",
        filters=filters,
        rows=filters.page_of(filters.keep(missing)[filters.offset :], request),
        counts=Counter(each.status for each in of_period),
        periods=sorted({each.period for each in missing if each.period}, reverse=True),
        status=status(workspace),
        say_kind=say_kind,
    )
