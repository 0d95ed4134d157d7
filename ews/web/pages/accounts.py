"""A user's own password, and the admin's page of users and tokens."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from ews.domain.vocabulary import Role
from ews.errors import EwsError
from ews.operations import users
from ews.web.guards import SignedIn, TheSessions, TheWorkspace
from ews.web.inputs import Id
from ews.web.pages.public import FormText, client_address
from ews.web.responses import go_to, page

FormRole = Annotated[Role, Form()]

own = APIRouter()
everyones = APIRouter()


@own.get("/account")
def account(request: Request) -> Response:
    return page(request, "account", shortest=users.SHORTEST_PASSWORD)


@own.post("/account/password")
def change_own_password(
    request: Request,
    workspace: TheWorkspace,
    sessions: TheSessions,
    user: SignedIn,
    current: FormText,
    password: FormText,
    again: FormText,
) -> Response:
    if not sessions.check_password(user.name, current, client_address(request)):
        raise EwsError("That is not your current password.")
    if password != again:
        raise EwsError("The new password was typed in two different ways.")
    users.set_password(workspace, user.name, password)
    return go_to(request, "/login", "Your password has changed. Sign in with the new one.")


@everyones.get("/users")
def users_page(request: Request, workspace: TheWorkspace) -> Response:
    return _users_page(request, workspace, None)


@everyones.post("/users")
def add_user(
    request: Request, workspace: TheWorkspace, name: FormText, role: FormRole, password: FormText
) -> Response:
    users.add_user(workspace, name, role, password)
    return go_to(request, "/users", f"Added {name} as {role}.")


@everyones.post("/users/{name}/role")
def set_role(
    request: Request, workspace: TheWorkspace, admin: SignedIn, name: str, role: FormRole
) -> Response:
    users.set_role(workspace, _someone_else(name, admin), role)
    return go_to(request, "/users", f"The role of {name} is now {role}.")


@everyones.post("/users/{name}/password")
def set_password(
    request: Request, workspace: TheWorkspace, admin: SignedIn, name: str, password: FormText
) -> Response:
    users.set_password(workspace, _someone_else(name, admin), password)
    return go_to(request, "/users", f"Changed the password of {name}.")


@everyones.post("/users/{name}/remove")
def remove_user(request: Request, workspace: TheWorkspace, admin: SignedIn, name: str) -> Response:
    users.remove_user(workspace, _someone_else(name, admin))
    return go_to(request, "/users", f"Removed {name}.")


@everyones.post("/tokens")
def issue_token(
    request: Request,
    workspace: TheWorkspace,
    name: FormText,
    days: Annotated[int, Form()],
    label: FormText = "",
) -> Response:
    # Shown in the answer itself: a redirect would have to carry the secret in a cookie.
    issued = users.issue_token(workspace, name, label=label, days=days)
    return _users_page(request, workspace, issued)


@everyones.post("/tokens/{token_id}/revoke")
def revoke_token(request: Request, workspace: TheWorkspace, token_id: Id) -> Response:
    users.revoke_token(workspace, token_id)
    return go_to(request, "/users", f"Revoked token {token_id}.")


def _users_page(
    request: Request, workspace: TheWorkspace, issued: users.IssuedToken | None
) -> Response:
    return page(
        request,
        "users",
        users=users.list_users(workspace).records(),
        tokens=users.list_tokens(workspace).records(),
        issued=issued,
        shortest=users.SHORTEST_PASSWORD,
    )


def _someone_else(name: str, admin: users.User) -> str:
    """This keeps the last admin from locking everyone out."""
    if name.lower() == admin.name:
        raise EwsError("Ask another admin to change your own account, or use `ews users`.")
    return name
