"""Sending files, seeing what they would change, and loading them."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from ews.language import tr
from ews.operations import uploads
from ews.operations.status import find_run, status
from ews.reports import as_filed
from ews.reports.alert_history import title_of
from ews.reports.filing_kinds import say_kind
from ews.web.filing_inputs import Loading, Recheck, Sent, validated
from ews.web.guards import SignedIn, TheWorkspace
from ews.web.inputs import Id, Input
from ews.web.responses import go_to, page, refreshing

ROWS_AT_FIRST = 25

upload_router = APIRouter()
router = APIRouter(prefix="/uploads/{upload_id}")


class Extent(Input):
    whole: bool = False


@upload_router.post("/uploads")
def upload(request: Request, workspace: TheWorkspace, user: SignedIn, sent: Sent) -> Response:
    return go_to(request, f"/uploads/{sent.receive(workspace, user.name)}")


@router.get("")
def show_upload(
    request: Request, workspace: TheWorkspace, upload_id: Id, extent: Annotated[Extent, Query()]
) -> Response:
    state = uploads.upload_state(workspace, upload_id)
    preview = uploads.preview_of(workspace, upload_id) if state.is_waiting else None
    run_id = state.task and state.task.run_id
    response = page(
        request,
        "upload",
        state=state,
        preview=preview,
        is_outdated=preview and uploads.is_outdated(workspace, preview),
        loaded=uploads.result_of(workspace, upload_id),
        run=find_run(workspace, run_id) if run_id else None,
        status=None if state.is_going or state.is_waiting else status(workspace),
        most=None if extent.whole else ROWS_AT_FIRST,
        as_filed=as_filed,
        say_kind=say_kind,
        title_of=title_of,
    )
    return refreshing(response) if state.is_going else response


async def _recheck(request: Request) -> Recheck:
    """Each file's fields have its number in their names, as in `period-3`."""
    form = await request.form()
    numbers = [name.removeprefix("period-") for name in form if name.startswith("period-")]
    files = [
        {name: form.get(f"{name}-{number}", "") for name in ("period", "bank", "leave_out")}
        | {"number": number}
        for number in numbers
    ]
    return validated(Recheck, {"files": files, "restore": "restore" in form})


@router.post("/check")
def check_again(
    request: Request,
    workspace: TheWorkspace,
    user: SignedIn,
    upload_id: Id,
    form: Annotated[Recheck, Depends(_recheck)],
) -> Response:
    form.start(workspace, upload_id, user.name)
    return go_to(request, f"/uploads/{upload_id}")


@router.post("/load")
def load(
    request: Request,
    workspace: TheWorkspace,
    user: SignedIn,
    upload_id: Id,
    form: Annotated[Loading, Form()],
) -> Response:
    uploads.load_upload(workspace, upload_id, run=form.run, by=user.name)
    return go_to(request, f"/uploads/{upload_id}")


@router.post("/discard")
def discard(request: Request, workspace: TheWorkspace, user: SignedIn, upload_id: Id) -> Response:
    uploads.discard_upload(workspace, upload_id, by=user.name)
    return go_to(request, "/loads", tr("Upload {number} is discarded.", number=upload_id))
