"""The tokens of whoever is calling."""

from datetime import datetime
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request

from ews.operations import users
from ews.web.api.shapes import Shape
from ews.web.guards import TheWorkspace, TokenHolder
from ews.web.inputs import Id, Page, Paging

router = APIRouter(prefix="/account", tags=["Account"])


class Token(Shape):
    token_id: int
    label: str
    issued_at: datetime
    expires_at: datetime


@router.get("/tokens", response_model=Page[Token])
def list_own_tokens(
    request: Request, workspace: TheWorkspace, user: TokenHolder, paging: Annotated[Paging, Query()]
) -> Page[object]:
    """Your tokens that still work."""
    tokens = users.list_tokens(workspace, of=user.name).records()
    return paging.page_of(tokens[paging.offset :], request)


@router.post("/tokens/{token_id}/revoke", status_code=HTTPStatus.NO_CONTENT)
def revoke_own_token(workspace: TheWorkspace, user: TokenHolder, token_id: Id) -> None:
    """Revoke one of your tokens, which may be the one that makes this call."""
    users.revoke_token(workspace, token_id, of=user.name)
