"""Turning each kind of failure into a page for people or JSON for programs."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ews.errors import DatabaseError, EwsError, NotFoundError, TemplateError
from ews.language import ENGLISH, reading_in, tr
from ews.web.guards import SignInNeeded
from ews.web.inputs import address, address_with
from ews.web.responses import HEADERS, go_to, page

log = logging.getLogger(__name__)


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(SignInNeeded)(_ask_to_sign_in)
    app.exception_handler(HTTPException)(_refused)
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(EwsError)(_impossible)
    app.exception_handler(DatabaseError)(_unavailable)
    app.exception_handler(TemplateError)(_unfilled)
    app.exception_handler(HTTPStatus.INTERNAL_SERVER_ERROR)(_broken)


def _ask_to_sign_in(request: Request, _: SignInNeeded) -> Response:
    wanted = address_with(request) if request.method == "GET" else "/"
    return go_to(request, address("/login", next=None if wanted == "/" else wanted))


def _refused(request: Request, error: HTTPException) -> Response:
    is_unknown = error.status_code == HTTPStatus.NOT_FOUND
    message = "There is nothing at this address." if is_unknown else error.detail
    return _answer(request, error.status_code, message, error.headers)


def _malformed(request: Request, error: RequestValidationError) -> Response:
    # The values are not repeated: one may be a password.
    problems = (
        ": ".join([*map(str, each["loc"][1:]), each["msg"].removeprefix("Value error, ")])
        for each in error.errors()
    )
    return _answer(request, HTTPStatus.UNPROCESSABLE_ENTITY, "; ".join(problems))


def _impossible(request: Request, error: EwsError) -> Response:
    status = HTTPStatus.NOT_FOUND if isinstance(error, NotFoundError) else HTTPStatus.BAD_REQUEST
    return _answer(request, status, str(error))


def _unavailable(request: Request, error: DatabaseError) -> Response:
    log.error("%s", error)
    message = "The database is not answering. Try again shortly; the server's log has the cause."
    return _answer(request, HTTPStatus.SERVICE_UNAVAILABLE, message)


def _unfilled(request: Request, error: TemplateError) -> Response:
    # The cause may quote a bank's figures, and this visitor may not have signed in.
    log.error("%s", error)
    message = f"{error.place} cannot be filled. The server's log has the cause."
    return _answer(request, HTTPStatus.INTERNAL_SERVER_ERROR, message)


def _broken(request: Request, _: Exception) -> Response:
    """The server logs the error once this has been sent."""
    # By now the error has left the middleware that sets the language.
    with reading_in(getattr(request.state, "language", ENGLISH)):
        message = tr("This is a fault in ews. The server's log has the cause.")
        return _answer(request, HTTPStatus.INTERNAL_SERVER_ERROR, message, HEADERS)


def _answer(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": message}, status, headers)
    try:
        response = page(request, "error", status=status, message=message)
    except TemplateError as error:
        log.error("%s", error)
        response = page(request, "error", built_in=True, status=status, message=message)
    response.status_code = status
    response.headers.update(headers or {})
    return response
