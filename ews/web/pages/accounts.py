"""A user's own language, password and tokens, and the admin's page of users and tokens."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from ews.domain.vocabulary import Role
from ews.errors import EwsError
from ews.language import reading_in, tr
from ews.language.catalogues import available_languages, name_of_language
from ews.operations import users
from ews.reports.names import named
from ews.web.guards import SignedIn, TheSessions, TheWorkspace, someone_else
from ews.web.inputs import Id
from ews.web.languages import usable_language
from ews.web.pages.public import FormText
from ews.web.responses import go_to, page

FormRole = Annotated[Role, Form()]

own = APIRouter()
everyones = APIRouter()


@own.get("/account")
def account(request: Request, workspace: TheWorkspace, user: SignedIn) -> Response:
    return page(
        request,
        "account",
        shortest=users.SHORTEST_PASSWORD,
        languages=available_languages(workspace.languages),
        usual_language=name_of_language(usable_language(workspace).code),
        tokens=users.list_tokens(workspace, of=user.name).records(),
    )


@own.post("/account/language")
def choose_language(
    request: Request, workspace: TheWorkspace, user: SignedIn, language: FormText = ""
) -> Response:
    users.set_language(workspace, user.name, language)
    with reading_in(usable_language(workspace, language)):
        return go_to(request, "/account", tr("Your language is saved."))


@own.post("/account/tokens/{token_id}/revoke")
def revoke_own_token(
    request: Request, workspace: TheWorkspace, user: SignedIn, token_id: Id
) -> Response:
    users.revoke_token(workspace, token_id, of=user.name)
    return go_to(request, "/account", tr("Revoked token {number}.", number=token_id))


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
    if password != again:
        raise EwsError(tr("The new password was typed in two different ways."))
    sessions.change_password(request, user, current, password)
    with reading_in(usable_language(workspace)):
        return go_to(request, "/login", tr("Your password has changed. Sign in with the new one."))


@everyones.get("/users")
def users_page(request: Request, workspace: TheWorkspace) -> Response:
    return _users_page(request, workspace, None)


@everyones.post("/users")
def add_user(
    request: Request, workspace: TheWorkspace, name: FormText, role: FormRole, password: FormText
) -> Response:
    users.add_user(workspace, name, role, password)
    return go_to(
        request, "/users", tr("Added {name}, with the role {role}.", name=name, role=named(role))
    )


@everyones.post("/users/{name}/role")
def set_role(
    request: Request, workspace: TheWorkspace, admin: SignedIn, name: str, role: FormRole
) -> Response:
    users.set_role(workspace, someone_else(name, admin), role)
    return go_to(
        request, "/users", tr("The role of {name} is now {role}.", name=name, role=named(role))
    )


@everyones.post("/users/{name}/password")
def set_password(
    request: Request, workspace: TheWorkspace, admin: SignedIn, name: str, password: FormText
) -> Response:
    users.set_password(workspace, someone_else(name, admin), password)
    return go_to(request, "/users", tr("Changed the password of {name}.", name=name))


@everyones.post("/users/{name}/remove")
def remove_user(request: Request, workspace: TheWorkspace, admin: SignedIn, name: str) -> Response:
    users.remove_user(workspace, someone_else(name, admin))
    return go_to(request, "/users", tr("Removed {name}.", name=name))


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
    return go_to(request, "/users", tr("Revoked token {number}.", number=token_id))


def _users_page(
    request: Request, workspace: TheWorkspace, issued: users.IssuedToken | None
) -> Response:
    return page(
        request,
        "users",
        users=users.list_users(workspace).records(),
        tokens=users.list_tokens(workspace).records(),
        issued=issued,
        usual_days=users.USUAL_TOKEN_DAYS,
        roles=[(role, named(role)) for role in Role],
        shortest=users.SHORTEST_PASSWORD,
    )
