"""The language in which a request is answered."""

import logging
from contextlib import suppress

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from ews.errors import DatabaseError, EwsError
from ews.language import ENGLISH, Language, reading_in
from ews.operations.workspace import Workspace

log = logging.getLogger(__name__)

FOR_PROGRAMS = ("/api/", "/openapi.json", "/static/")
BEFORE_SIGNING_IN = ("/login", "/logout")


class InReadersLanguage:
    """A dependency would not do: it runs in a thread, whose context the route does not get."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith(FOR_PROGRAMS):
            await self.app(scope, receive, send)
            return
        request = Request(scope)
        request.state.language = await run_in_threadpool(_language_of_reader, request)
        with reading_in(request.state.language):
            await self.app(scope, receive, send)


def usable_language(workspace: Workspace, chosen: str | None = None) -> Language:
    """A catalogue that was taken away must not lock anyone out."""
    for code in dict.fromkeys([chosen or None, None]):
        try:
            return workspace.language(code)
        except EwsError as error:
            log.error("%s", error)
    return Language(ENGLISH.code, currency=workspace.settings.currency)


def _language_of_reader(request: Request) -> Language:
    user = None
    if request.scope["path"] not in BEFORE_SIGNING_IN:
        # The route meets the same failure, and explains it.
        with suppress(DatabaseError):
            user = request.app.state.sessions.user_of(request)
    return usable_language(request.app.state.workspace, user.language if user else None)
