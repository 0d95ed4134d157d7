"""What a route asks for in order to be reached: a session, a token, a role, a genuine form."""

from http import HTTPStatus
from typing import Annotated

import wtforms
from fastapi import Depends, HTTPException, Request, params
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import FormData
from wtforms.csrf.session import SessionCSRF

from ews.domain.vocabulary import Role
from ews.errors import EwsError
from ews.language import tr
from ews.operations import users
from ews.operations.users import User
from ews.operations.workspace import Workspace
from ews.reports.names import named
from ews.web.forms.submission import receive
from ews.web.sessions import Sessions


class SignInNeeded(Exception):
    """A page was asked for without a session."""


def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


def _sessions(request: Request) -> Sessions:
    return request.app.state.sessions


TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheSessions = Annotated[Sessions, Depends(_sessions)]


def signed_in(request: Request, sessions: TheSessions) -> User:
    user = sessions.user_of(request)
    if user is None:
        raise SignInNeeded
    return user


_bearer = HTTPBearer(auto_error=False, description="A token from `ews users token NAME`.")


def token_holder(
    workspace: TheWorkspace, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> User:
    """The API takes no cookie, so another site cannot make a browser call it."""
    user = users.user_with_token(workspace, given.credentials) if given else None
    if user is None:
        raise HTTPException(
            HTTPStatus.UNAUTHORIZED,
            "Send `Authorization: Bearer TOKEN`, with a token from `ews users token NAME`.",
            headers={"WWW-Authenticate": "Bearer"},
        )
    return user


SignedIn = Annotated[User, Depends(signed_in)]
TokenHolder = Annotated[User, Depends(token_holder)]


def in_role(*roles: Role, by_token: bool = False) -> params.Depends:
    """Return a guard that lets through a user in any of some roles."""

    def guard(user: Annotated[User, Depends(token_holder if by_token else signed_in)]) -> None:
        if not any(map(user.role.includes, roles)):
            needed, held = (named(each).lower() for each in (roles[0], user.role))
            message = tr(
                "This needs the role {needed}, and yours is {held}.", needed=needed, held=held
            )
            raise HTTPException(HTTPStatus.FORBIDDEN, message)

    return Depends(guard)


EXAMINER, EXAMINER_BY_TOKEN = in_role(Role.EXAMINER), in_role(Role.EXAMINER, by_token=True)
ANALYST, ANALYST_BY_TOKEN = in_role(Role.ANALYST), in_role(Role.ANALYST, by_token=True)
ADMIN, ADMIN_BY_TOKEN = in_role(Role.ADMIN), in_role(Role.ADMIN, by_token=True)


def someone_else(name: str, admin: User) -> str:
    """This keeps the last admin from locking everyone out."""
    if name.lower() == admin.name:
        raise EwsError(tr("Ask another admin to change your own account."))
    return name


def csrf_form(request: Request, sent: FormData | None = None) -> wtforms.Form:
    """Return a form whose one field, `csrf_token`, is tied to this browser's session."""
    meta = {
        "csrf": True,
        "csrf_class": SessionCSRF,
        "csrf_context": request.session,
        "csrf_secret": request.app.state.csrf_secret,
        "csrf_time_limit": None,
    }
    return wtforms.Form(sent, meta=meta)


async def genuine_form(request: Request) -> None:
    if request.method in ("GET", "HEAD"):
        return
    await receive(request)
    token = (await request.form()).get("csrf_token")
    is_text = isinstance(token, str) and token.isascii()
    if not (is_text and csrf_form(request, await request.form()).validate()):
        raise HTTPException(
            HTTPStatus.FORBIDDEN,
            tr(
                "Nothing was saved, as this form is from an earlier session or another site."
                " Send it again from its page."
            ),
        )
    await request.app.state.sent_forms.claim(request)
