"""Turning each kind of failure into a page for people or JSON for programs."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ews.errors import (
    AmbiguousBankError,
    DatabaseError,
    EwsError,
    NotFoundError,
    StaleError,
    TemplateError,
)
from ews.language import ENGLISH, reading_in, tr
from ews.operations.workflow import too_long
from ews.web.forms.drafts import Draft
from ews.web.forms.once import AlreadySent
from ews.web.forms.submission import page_of, submission_of
from ews.web.guards import SignInNeeded
from ews.web.inputs import address, day_asked
from ews.web.responses import HEADERS, go_to, page
from ews.web.which_bank import ask_which_bank

log = logging.getLogger(__name__)


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(SignInNeeded)(_ask_to_sign_in)
    app.exception_handler(AlreadySent)(_sent_twice)
    app.exception_handler(HTTPException)(_refused)
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(EwsError)(_impossible)
    app.exception_handler(StaleError)(_stale)
    app.exception_handler(DatabaseError)(_unavailable)
    app.exception_handler(TemplateError)(_unfilled)
    app.exception_handler(HTTPStatus.INTERNAL_SERVER_ERROR)(_broken)


def _ask_to_sign_in(request: Request, _: SignInNeeded) -> Response:
    wanted, sent, notice = page_of(request), submission_of(request), None
    if request.method == "POST" and not sent:
        # Its files were not read, so only the browser can say which page it was on.
        wanted = urlsplit(request.headers.get("referer", "/")).path
        notice = tr("Your session had ended, so nothing was sent. Sign in and send it again.")
    response = go_to(request, address("/login", next=None if wanted == "/" else wanted), notice)
    if sent:
        request.app.state.drafts.keep(request, response, Draft(sent))
    return response


def _sent_twice(request: Request, twin: AlreadySent) -> Response:
    if twin.answer:
        return twin.answer.repeated(request)
    notice = tr("That form had already been sent, so nothing more was done.")
    return go_to(request, page_of(request), notice)


def _refused(request: Request, error: HTTPException) -> Response:
    is_unknown = error.status_code == HTTPStatus.NOT_FOUND
    message = tr("There is nothing at this address.") if is_unknown else error.detail
    return _answer(request, error.status_code, message, error.headers)


def _malformed(request: Request, error: RequestValidationError) -> Response:
    # The values are not repeated: one may be a password.
    problems = (
        ": ".join([*map(str, each["loc"][1:]), _problem_in(request, each)])
        for each in error.errors()
    )
    return _answer(request, HTTPStatus.UNPROCESSABLE_ENTITY, "; ".join(problems))


def _problem_in(request: Request, problem: Mapping[str, Any]) -> str:
    """Programs get pydantic's own words, which are English only."""
    code, bounds = problem["type"], problem.get("ctx", {})
    if _is_for_program(request) or code == "value_error":
        return problem["msg"].removeprefix("Value error, ")
    match code:
        case "missing":
            return tr("This must be filled in.")
        case "string_too_long":
            return too_long(len(problem["input"]), bounds["max_length"])
        case "greater_than_equal":
            return tr("This cannot be below {limit}.", limit=bounds["ge"])
        case "less_than_equal":
            return tr("This cannot be above {limit}.", limit=bounds["le"])
        case "enum" | "literal_error":
            choices = bounds["expected"].replace(" or ", ", ")
            return tr("Choose from {choices}.", choices=choices)
        case _ if code.startswith("date_"):
            return tr("This is not a date. Write it as 2024-03-31.")
        case _ if code.startswith(("int_", "float_")):
            return tr("This is not a number of the kind that is needed.")
    return tr("This value cannot be used.")


def _impossible(request: Request, error: EwsError) -> Response:
    is_page = request.method == "GET" and not _is_for_program(request)
    if is_page and isinstance(error, AmbiguousBankError):
        return ask_which_bank(request, error.text)
    status = HTTPStatus.NOT_FOUND if isinstance(error, NotFoundError) else HTTPStatus.BAD_REQUEST
    return _answer(request, status, str(error))


def _stale(request: Request, error: StaleError) -> Response:
    return _answer(request, HTTPStatus.CONFLICT, str(error))


def _unavailable(request: Request, error: DatabaseError) -> Response:
    log.error("%s", error)
    message = tr(
        "The database is not answering. Try again shortly; the server's log has the cause."
    )
    return _answer(request, HTTPStatus.SERVICE_UNAVAILABLE, message)


def _unfilled(request: Request, error: TemplateError) -> Response:
    # The cause may quote a bank's figures, and this visitor may not have signed in.
    log.error("%s", error)
    message = tr("{place} cannot be filled. The server's log has the cause.", place=error.place)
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
    if _is_for_program(request):
        return JSONResponse({"detail": message}, status, headers)
    request.state.refusal, sent = message, submission_of(request)
    # After a fault of the server's own, the form's page may fail too.
    if sent and sent.page and status < HTTPStatus.INTERNAL_SERVER_ERROR:
        response = go_to(request, sent.page)
        request.app.state.drafts.keep(request, response, Draft(sent, message, status))
        return response
    shown: dict[str, Any] = {
        "as_of": day_asked(request),
        "status": status,
        "message": message,
        "texts": sent.texts if sent else [],
    }
    try:
        response = page(request, "error", **shown)
    except TemplateError as error:
        log.error("%s", error)
        response = page(request, "error", built_in=True, **shown)
    response.status_code = status
    response.headers.update(headers or {})
    return response


def _is_for_program(request: Request) -> bool:
    return request.scope["path"].startswith("/api/")
