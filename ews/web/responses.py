"""What a page's route returns (a page, a redirect or a file), and the headers on every answer."""

import codecs
import mimetypes
from collections.abc import Awaitable, Callable
from datetime import date, datetime
from functools import partial
from http import HTTPStatus
from typing import Literal
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ews.domain.vocabulary import Role
from ews.operations.workspace import Workspace
from ews.output import words
from ews.output.listing import Listing
from ews.reports.alert_history import ending_in_words
from ews.reports.templates import render
from ews.reports.unscored import not_scored
from ews.web.forms.drafts import Draft
from ews.web.forms.refill import refill
from ews.web.forms.submission import origin_fields, page_of
from ews.web.guards import csrf_form
from ews.web.inputs import address, address_with

# Load nothing from outside, and keep nothing. The pages have no script. Style attributes size the
# bars in tables, and can load nothing.
POLICY = (
    "default-src 'none'; style-src 'self'; style-src-attr 'unsafe-inline'; font-src 'self';"
    " img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
REFRESH_SECONDS = 2


# Python knows this type only where the system lists it.
mimetypes.add_type("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx")


def page(
    request: Request, template: str, /, *, built_in: bool = False, **context: object
) -> Response:
    """Fill a template that extends web/layout.html. `built_in` passes over the workspace's own."""
    workspace: Workspace = request.app.state.workspace
    user = getattr(request.state, "user", None)

    def moment(at: datetime) -> str:
        local = at.astimezone(workspace.settings.timezone)
        return f"{words.short_day(local)}, {local:%H:%M}"

    # A page of the past offers no action, and is the same each time.
    origin = "" if context.get("as_of") else origin_fields(request, user and user.name)
    shared = {
        "user": user,
        "may_act": user and user.role.includes(Role.EXAMINER),
        "may_load": user and user.role.includes(Role.ANALYST),
        "settings": workspace.settings.reports,
        "amount_unit": workspace.settings.amount_unit,
        "today": workspace.today(),
        "as_of": None,
        "notice": request.session.pop("notice", None),
        "csrf_field": csrf_form(request)["csrf_token"](id=False) + origin,
        "address": address,
        "address_with": partial(address_with, request),
        "bank_address": bank_address,
        "moment": moment,
        "not_scored": not_scored,
        "ending_in_words": ending_in_words,
    }
    overrides = None if built_in else workspace.templates
    html = render(f"web/{template}.html", overrides, shared | context)
    if not (drafts := request.app.state.drafts.take(request, user and user.name)):
        return HTMLResponse(html)

    def explain(draft: Draft, is_in_form: bool) -> str:
        about = {"draft": draft, "is_in_form": is_in_form, "here": page_of(request)}
        return render("web/draft.html", overrides, shared | about)

    return HTMLResponse(refill(html, drafts, explain), drafts[-1].status or HTTPStatus.OK)


def bank_address(bank_id: str, as_of: date | None = None, part: str = "") -> str:
    return address(f"/banks/{quote(bank_id, safe='')}{part}", as_of=as_of)


def go_to(request: Request, where: str, notice: str | None = None) -> Response:
    """Redirect, with a sentence for the next page to show once."""
    if notice:
        request.session["notice"] = notice
    return RedirectResponse(where, HTTPStatus.SEE_OTHER)


def refreshing(response: Response) -> Response:
    """Have the browser ask for a page again shortly, which is how work in hand is followed."""
    response.headers["Refresh"] = str(REFRESH_SECONDS)
    return response


def exported(
    listing: Listing, title: str, day: date | str, format: Literal["csv", "xlsx"]
) -> Response:
    """Send a listing as a file that is named after its English title and its day."""
    content = listing.to_csv() if format == "csv" else listing.to_xlsx(title)
    return download(f"{title.lower().replace(' ', '-')}-{day}.{format}", content)


def download(name: str, content: bytes) -> Response:
    if name.endswith(".csv"):
        # Without this mark Excel reads the file in the computer's own code page.
        content = codecs.BOM_UTF8 + content
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, media_type=mimetypes.guess_type(name)[0], headers=headers)


async def add_headers(
    request: Request, answer: Callable[[Request], Awaitable[Response]]
) -> Response:
    response = await answer(request)
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response
