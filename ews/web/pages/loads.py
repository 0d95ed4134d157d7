"""The files that were loaded, withdrawing one, and who has not filed."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from ews.language import tr
from ews.operations import loads, uploads
from ews.operations.status import status
from ews.reports.filing_kinds import say_kind
from ews.web.filing_inputs import MissingFilters
from ews.web.guards import ANALYST, SignedIn, TheWorkspace
from ews.web.inputs import Id, Paging, WithReason
from ews.web.responses import go_to, page

router = APIRouter()


@router.get("/loads")
def list_loads(
    request: Request, workspace: TheWorkspace, paging: Annotated[Paging, Query()]
) -> Response:
    return page(
        request,
        "loads",
        rows=paging.part_of(loads.list_loads(workspace).records(), request),
        in_hand=[e for e in uploads.list_uploads(workspace) if e.is_going or e.is_waiting],
        status=status(workspace),
        megabytes=workspace.settings.web.upload_megabytes,
    )


@router.post("/loads/{load_id}/withdraw", dependencies=[ANALYST])
def withdraw(
    request: Request,
    workspace: TheWorkspace,
    user: SignedIn,
    load_id: Id,
    form: Annotated[WithReason, Form()],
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
        rows=filters.part_of(filters.keep(missing), request),
        counts=Counter(each.status for each in of_period),
        periods=sorted({each.period for each in missing if each.period}, reverse=True),
        status=status(workspace),
        say_kind=say_kind,
    )
