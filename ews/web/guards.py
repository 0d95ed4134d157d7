"""What a route asks for in order to be reached: a session, a token, a role, a genuine form."""

from http import HTTPStatus
from typing import Annotated

import wtforms
from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import FormData
from wtforms.csrf.session import SessionCSRF

from ews.domain.vocabulary import Role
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


def _in_role(user: User, role: Role) -> User:
    if not user.role.includes(role):
        needed, held = (named(each).lower() for each in (role, user.role))
        message = tr("This needs the role {needed}, and yours is {held}.", needed=needed, held=held)
        raise HTTPException(HTTPStatus.FORBIDDEN, message)
    return user


def examiner(user: SignedIn) -> User:
    return _in_role(user, Role.EXAMINER)


def analyst(user: SignedIn) -> User:
    return _in_role(user, Role.ANALYST)


def analyst_by_token(user: TokenHolder) -> User:
    return _in_role(user, Role.ANALYST)


def admin(user: SignedIn) -> User:
    return _in_role(user, Role.ADMIN)


def admin_by_token(user: TokenHolder) -> User:
    return _in_role(user, Role.ADMIN)


def examiner_by_token(user: TokenHolder) -> User:
    return _in_role(user, Role.EXAMINER)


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
