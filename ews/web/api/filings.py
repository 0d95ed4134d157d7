"""The analyst's work: files, what was set aside from them, and runs."""

from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from msgspec.structs import asdict

from ews.domain.uploads import UploadState
from ews.errors import NotFoundError
from ews.operations import loads, set_aside, tasks, uploads
from ews.web.api.filing_shapes import (
    Decided,
    Load,
    MissingFiling,
    Task,
    Upload,
    UploadInFull,
    WithdrawnFile,
)
from ews.web.api.shapes import SetAside
from ews.web.filing_inputs import (
    Decision,
    Loading,
    MissingFilters,
    Particulars,
    Recheck,
    Sent,
    SetAsideFilters,
)
from ews.web.guards import TheWorkspace, TokenHolder
from ews.web.inputs import Id, Input, Page, Paging, WithReason

Paged = Annotated[Paging, Query()]

readable = APIRouter(tags=["Filings"])
router = APIRouter(tags=["Filings"])
upload_router = APIRouter(tags=["Filings"])


@readable.get("/loads", response_model=Page[Load])
def list_loads(request: Request, workspace: TheWorkspace, paging: Paged) -> Page[object]:
    """The files that were taken in or refused, the latest first."""
    return paging.part_of(loads.list_loads(workspace).records(), request)


@readable.get("/not-filed", response_model=Page[MissingFiling])
def not_filed(
    request: Request, workspace: TheWorkspace, filters: Annotated[MissingFilters, Query()]
) -> Page[object]:
    """The banks that have not filed for a period that has ended, by what is loaded now."""
    return filters.part_of(filters.keep(loads.not_filed(workspace)), request)


@readable.get("/set-aside", response_model=Page[SetAside])
def list_set_aside(
    request: Request, workspace: TheWorkspace, filters: Annotated[SetAsideFilters, Query()]
) -> Page[object]:
    """The rows and files that wait for an analyst, newest first."""
    return filters.page_of(set_aside.find_set_aside(workspace, **filters.wanted), request)


@readable.get("/runs/requested", response_model=Task)
def requested_run(workspace: TheWorkspace) -> Any:
    """How the last run that was asked for with `POST /runs` is going, or how it ended."""
    if task := tasks.requested_run(workspace):
        return task
    raise NotFoundError("No run has been asked for. Start one with POST /runs.")


@router.post("/runs", status_code=HTTPStatus.ACCEPTED, response_model=Task)
def start_run(workspace: TheWorkspace, user: TokenHolder, body: Input | None = None) -> Any:
    """Start a run as of today. Follow it at `/runs/requested`."""
    tasks.start_run(workspace, by=user.name)
    return requested_run(workspace)


@router.post("/set-aside/accept")
def accept(workspace: TheWorkspace, user: TokenHolder, body: Decision) -> Decided:
    """Put rows to use as they were filed, all or none."""
    return Decided(rows=set_aside.accept(workspace, **body.chosen, by=user.name))


@router.post("/set-aside/dismiss")
def dismiss(workspace: TheWorkspace, user: TokenHolder, body: Decision) -> Decided:
    """Leave rows or files out, and take them off the list."""
    return Decided(rows=set_aside.dismiss(workspace, **body.chosen, by=user.name))


@router.post("/loads/{load_id}/withdraw", response_model=WithdrawnFile)
def withdraw(workspace: TheWorkspace, user: TokenHolder, load_id: Id, body: WithReason) -> Any:
    """Take a mistaken file out of use. Past runs stay as they were."""
    return loads.withdraw_load(workspace, load_id, reason=body.reason, by=user.name)


_FORM: dict[str, Any] = Particulars.model_json_schema() | {"title": "Files", "required": ["files"]}
_FORM["properties"]["files"] = {"type": "array", "items": {"type": "string", "format": "binary"}}


@upload_router.post(
    "/uploads",
    status_code=HTTPStatus.ACCEPTED,
    openapi_extra={"requestBody": {"content": {"multipart/form-data": {"schema": _FORM}}}},
)
def upload(workspace: TheWorkspace, user: TokenHolder, sent: Sent) -> UploadInFull:
    """Send filings, events or the register. They are checked, and nothing is loaded yet."""
    return get_upload(workspace, sent.receive(workspace, user.name))


@router.get("/uploads", response_model=Page[Upload])
def list_uploads(request: Request, workspace: TheWorkspace, paging: Paged) -> Page[object]:
    """The uploads of the last month, the latest first."""
    return paging.part_of(list(map(_fields_of, uploads.list_uploads(workspace))), request)


@router.get("/uploads/{upload_id}")
def get_upload(workspace: TheWorkspace, upload_id: Id) -> UploadInFull:
    """An upload, with what it would change or what it did. Ask again while its task is running."""
    fields = _fields_of(uploads.upload_state(workspace, upload_id))
    preview = uploads.preview_of(workspace, upload_id)
    loaded = uploads.result_of(workspace, upload_id)
    return UploadInFull.model_validate(fields | {"preview": preview, "loaded": loaded})


@router.post("/uploads/{upload_id}/check", status_code=HTTPStatus.ACCEPTED)
def check_again(
    workspace: TheWorkspace, user: TokenHolder, upload_id: Id, body: Recheck | None = None
) -> UploadInFull:
    """Check it again, perhaps with another period or bank for a file, or without a file."""
    (body or Recheck()).start(workspace, upload_id, user.name)
    return get_upload(workspace, upload_id)


@router.post("/uploads/{upload_id}/load", status_code=HTTPStatus.ACCEPTED)
def load(
    workspace: TheWorkspace, user: TokenHolder, upload_id: Id, body: Loading | None = None
) -> UploadInFull:
    """Load an upload that was checked, and then run as of today."""
    uploads.load_upload(workspace, upload_id, run=(body or Loading()).run, by=user.name)
    return get_upload(workspace, upload_id)


@router.post("/uploads/{upload_id}/discard")
def discard(workspace: TheWorkspace, user: TokenHolder, upload_id: Id) -> UploadInFull:
    """Delete its files without loading them."""
    uploads.discard_upload(workspace, upload_id, by=user.name)
    return get_upload(workspace, upload_id)


def _fields_of(state: UploadState) -> dict[str, object]:
    return asdict(state.upload) | {"status": state.status, "task": state.task}
