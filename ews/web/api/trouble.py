"""The trouble that stands, and dismissing it."""

from datetime import datetime
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field

from ews.domain.trouble import Topic
from ews.domain.vocabulary import Role
from ews.operations import trouble
from ews.web.api.shapes import Shape
from ews.web.guards import TheWorkspace, TokenHolder, in_role
from ews.web.inputs import Page, Paging, WithReason

router = APIRouter(prefix="/trouble", tags=["Trouble"])


class Trouble(Shape):
    trouble_id: str
    topic: Topic
    message: str
    banks: list[str]
    raised_at: datetime | None = Field(description="Null until a run has seen it.")


@router.get("", response_model=Page[Trouble])
def list_trouble(
    request: Request, workspace: TheWorkspace, paging: Annotated[Paging, Query()]
) -> Page[object]:
    """What is neither mended nor dismissed, gravest first."""
    return paging.part_of(trouble.list_trouble(workspace).records(), request)


@router.post(
    "/{trouble_id}/dismiss",
    status_code=HTTPStatus.NO_CONTENT,
    dependencies=[in_role(Role.EXAMINER, Role.ANALYST, by_token=True)],
)
def dismiss(workspace: TheWorkspace, user: TokenHolder, trouble_id: str, body: WithReason) -> None:
    """Accept a trouble as it is. No figure, score or alert changes."""
    trouble.dismiss_trouble(workspace, [trouble_id], reason=body.reason, by=user.name)
