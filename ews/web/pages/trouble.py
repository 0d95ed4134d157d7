"""The trouble that stands, and the form that dismisses it."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from ews.domain.vocabulary import Role
from ews.language import tr
from ews.operations.trouble import dismiss_trouble, standing_trouble
from ews.web.guards import SignedIn, TheWorkspace, in_role
from ews.web.inputs import Dismissal, Paging
from ews.web.responses import go_to, page

router = APIRouter(prefix="/trouble")


@router.get("")
def list_trouble(
    request: Request, workspace: TheWorkspace, paging: Annotated[Paging, Query()]
) -> Response:
    return page(request, "trouble", rows=paging.part_of(standing_trouble(workspace), request))


@router.post("/dismiss", dependencies=[in_role(Role.EXAMINER, Role.ANALYST)])
def dismiss(
    request: Request, workspace: TheWorkspace, user: SignedIn, form: Annotated[Dismissal, Form()]
) -> Response:
    dismiss_trouble(workspace, [form.trouble_id], reason=form.reason, by=user.name)
    return go_to(request, "/trouble", tr("The trouble is dismissed."))
