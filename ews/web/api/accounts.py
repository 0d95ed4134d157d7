"""The caller's own account, and for an admin everyone's. No answer holds a password or a hash."""

from datetime import date, datetime
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field

from ews.domain.vocabulary import Role
from ews.operations import users
from ews.web.api.shapes import Shape
from ews.web.guards import TheSessions, TheWorkspace, TokenHolder, someone_else
from ews.web.inputs import Id, Input, Page, Paging, Text

Paged = Annotated[Paging, Query()]

own = APIRouter(prefix="/account", tags=["Account"])
everyones = APIRouter(tags=["Users"])


class User(Shape):
    name: str
    role: Role
    added_on: date


class Account(User):
    language: str | None = Field(description="That of your pages. Null: the workspace's.")


class Token(Shape):
    token_id: int
    name: str = Field(description="The user that it acts as.")
    label: str
    issued_at: datetime
    expires_at: datetime


class IssuedToken(Shape):
    token_id: int
    secret: str = Field(description="It cannot be read again.")
    expires_at: datetime


class NewRole(Input):
    role: Role


class NewPassword(Input):
    password: str


class PasswordChange(NewPassword):
    current: str


class NewUser(NewPassword):
    name: Text
    role: Role = Role.VIEWER


class NewToken(Input):
    name: Text = Field(description="The user that it is to act as.")
    label: Text = ""
    days: int = users.USUAL_TOKEN_DAYS


class LanguageChoice(Input):
    language: Text | None = Field(description="Such as ru. Null: the workspace's.")


@own.get("")
def get_account(user: TokenHolder) -> Account:
    """The user that this token acts as."""
    return Account.model_validate(user)


@own.post("/language", status_code=HTTPStatus.NO_CONTENT)
def choose_language(workspace: TheWorkspace, user: TokenHolder, body: LanguageChoice) -> None:
    """Choose the language of your pages. The API's answers stay in English."""
    users.set_language(workspace, user.name, body.language)


@own.post("/password", status_code=HTTPStatus.NO_CONTENT)
def change_own_password(
    request: Request, sessions: TheSessions, user: TokenHolder, body: PasswordChange
) -> None:
    """This ends your sessions. Your tokens go on working."""
    sessions.change_password(request, user, body.current, body.password)


@own.get("/tokens", response_model=Page[Token])
def list_own_tokens(
    request: Request, workspace: TheWorkspace, user: TokenHolder, paging: Paged
) -> Page[object]:
    """Your tokens that still work."""
    return paging.part_of(users.list_tokens(workspace, of=user.name).records(), request)


@own.post("/tokens/{token_id}/revoke", status_code=HTTPStatus.NO_CONTENT)
def revoke_own_token(workspace: TheWorkspace, user: TokenHolder, token_id: Id) -> None:
    """Revoke one of your tokens, which may be the one that makes this call."""
    users.revoke_token(workspace, token_id, of=user.name)


@everyones.get("/users", response_model=Page[User])
def list_users(request: Request, workspace: TheWorkspace, paging: Paged) -> Page[object]:
    return paging.part_of(users.list_users(workspace).records(), request)


@everyones.post("/users", status_code=HTTPStatus.CREATED)
def add_user(workspace: TheWorkspace, body: NewUser) -> User:
    users.add_user(workspace, body.name, body.role, body.password)
    return User.model_validate(users.find_user(workspace, body.name))


@everyones.post("/users/{name}/role", status_code=HTTPStatus.NO_CONTENT)
def set_role(workspace: TheWorkspace, admin: TokenHolder, name: str, body: NewRole) -> None:
    """Change another user's role. Their sessions and tokens follow at once."""
    users.set_role(workspace, someone_else(name, admin), body.role)


@everyones.post("/users/{name}/password", status_code=HTTPStatus.NO_CONTENT)
def set_password(workspace: TheWorkspace, admin: TokenHolder, name: str, body: NewPassword) -> None:
    """Set another user's password, which ends their sessions and any lockout."""
    users.set_password(workspace, someone_else(name, admin), body.password)


@everyones.delete("/users/{name}", status_code=HTTPStatus.NO_CONTENT)
def remove_user(workspace: TheWorkspace, admin: TokenHolder, name: str) -> None:
    """Remove another user, with their sessions and tokens. What they did stays on record."""
    users.remove_user(workspace, someone_else(name, admin))


@everyones.get("/tokens", response_model=Page[Token])
def list_tokens(request: Request, workspace: TheWorkspace, paging: Paged) -> Page[object]:
    """Everyone's tokens that still work."""
    return paging.part_of(users.list_tokens(workspace).records(), request)


@everyones.post("/tokens", status_code=HTTPStatus.CREATED)
def issue_token(workspace: TheWorkspace, body: NewToken) -> IssuedToken:
    issued = users.issue_token(workspace, body.name, label=body.label, days=body.days)
    return IssuedToken.model_validate(issued)


@everyones.post("/tokens/{token_id}/revoke", status_code=HTTPStatus.NO_CONTENT)
def revoke_token(workspace: TheWorkspace, token_id: Id) -> None:
    users.revoke_token(workspace, token_id)
