"""The trouble that stands, and the form that dismisses it."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from ews.domain.vocabulary import Role
from ews.language import tr
from ews.operations.trouble import dismiss_trouble, standing_trouble
from ews.web.guards import SignedIn, TheWorkspace, examiner
from ews.web.inputs import Dismissal, Paging
from ews.web.responses import go_to, page

router = APIRouter(prefix="/trouble")


@router.get("")
def list_trouble(
    request: Request, workspace: TheWorkspace, paging: Annotated[Paging, Query()]
) -> Response:
    window = standing_trouble(workspace)[paging.offset :][: paging.window["limit"]]
    return page(request, "trouble", rows=paging.page_of(window, request))


def _examiner_or_analyst(user: SignedIn) -> None:
    if not user.role.includes(Role.ANALYST):
        examiner(user)


@router.post("/dismiss", dependencies=[Depends(_examiner_or_analyst)])
def dismiss(
    request: Request, workspace: TheWorkspace, user: SignedIn, form: Annotated[Dismissal, Form()]
) -> Response:
    dismiss_trouble(workspace, [form.trouble_id], reason=form.reason, by=user.name)
    return go_to(request, "/trouble", tr("The trouble is dismissed."))
