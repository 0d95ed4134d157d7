"""How much a request may send.

Starlette's own limit answers in plain text. This one refuses as any route does, so people get a
page and programs get JSON.
"""

from http import HTTPStatus

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ews.language import tr
from ews.output.words import number

LARGEST_REQUEST_BYTES = 128 * 1024
MEGABYTE = 2**20


def allow_upload(request: Request) -> None:
    """Raise the limit for this request. It goes after the guards, so no stranger gets it."""
    request.state.upload_megabytes = request.app.state.workspace.settings.web.upload_megabytes


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request, received = Request(scope), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            _check_size(request, int(request.headers.get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(request, received)
            return message

        await self.app(scope, receive_within_limit, send)


def _check_size(request: Request, size: int) -> None:
    megabytes = getattr(request.state, "upload_megabytes", 0)
    if size <= LARGEST_REQUEST_BYTES + megabytes * MEGABYTE:
        return
    message = (
        tr(
            "The files come to more than {limit} MB. Send them in several parts, or zip them.",
            limit=number(megabytes),
        )
        if megabytes
        else tr(
            "The request is larger than the limit of {limit} KiB.",
            limit=number(LARGEST_REQUEST_BYTES / 1024),
        )
    )
    raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
