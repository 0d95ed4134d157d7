"""All that needs no session: signing in and out, and the stylesheets, fonts and icon."""

import re
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import FileResponse

from ews.language import tr
from ews.output.stationery import find_asset
from ews.web.guards import TheSessions, TheWorkspace
from ews.web.inputs import is_local
from ews.web.responses import go_to, page

ASSET = re.compile(r"(\w{1,50}/)?[\w-]{1,100}\.(css|ttf|woff2|svg)", re.ASCII)


FormText = Annotated[str, Form(max_length=2000)]

router = APIRouter()


@router.get("/login")
def login_form(request: Request, next: str = "") -> Response:
    return page(request, "login", next=next, name="", was_wrong=False)


@router.post("/login")
def sign_in(
    request: Request,
    sessions: TheSessions,
    name: FormText = "",
    password: FormText = "",
    next: FormText = "",
) -> Response:
    user = sessions.check_password(request, name.strip(), password)
    if user is None:
        response = page(request, "login", next=next, name=name, was_wrong=True)
        response.status_code = HTTPStatus.UNAUTHORIZED
        return response
    _forget_session(request, sessions)
    request.session["key"] = sessions.begin(user)
    return go_to(request, next if is_local(next) else "/")


@router.post("/logout")
def sign_out(request: Request, sessions: TheSessions) -> Response:
    _forget_session(request, sessions)
    return go_to(request, "/login", tr("You have signed out."))


def _forget_session(request: Request, sessions: TheSessions) -> None:
    sessions.end(request.session.get("key", ""))
    request.session.clear()


@router.get("/static/{name:path}")
def asset(workspace: TheWorkspace, name: str) -> Response:
    path = find_asset(name, workspace.templates) if ASSET.fullmatch(name) else None
    if path is None:
        raise HTTPException(HTTPStatus.NOT_FOUND)
    return FileResponse(path, headers={"Cache-Control": "max-age=3600"})
