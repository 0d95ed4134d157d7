"""A form as it was sent, and the hidden fields that say where it came from."""

import secrets
from dataclasses import dataclass

from fastapi import Request
from markupsafe import Markup

from ews.web.inputs import BOOKKEEPING, address_with, is_local

# The fields beside `password` that hold one.
PASSWORDS = ("current", "again")
OF_TEXT = "application/x-www-form-urlencoded"
HIDDEN = Markup('<input type="hidden" name="{}" value="{}">')


@dataclass(frozen=True)
class Submission:
    """`fields` holds no password or file. `page` is the address at which the form was shown."""

    action: str
    fields: tuple[tuple[str, str], ...]
    page: str | None
    user: str | None
    has_password: bool

    @property
    def texts(self) -> list[str]:
        """What to show if there is no form to put it into. A password may be in the wrong field."""
        typed = (text for name, text in self.fields if text.strip() and not name.endswith("_id"))
        return [] if self.has_password else list(typed)


async def receive_text(request: Request) -> None:
    """Note a form before any guard can refuse it. One with files is read only after the guards."""
    if request.method == "POST" and request.headers.get("content-type", "").startswith(OF_TEXT):
        await receive(request)


async def receive(request: Request) -> None:
    if request.headers.get("sec-fetch-site") == "cross-site":
        return
    sent = [each for each in (await request.form()).multi_items() if isinstance(each[1], str)]
    named = {name: str(text) for name, text in sent}
    secret = {name for name in named if "password" in name or name in PASSWORDS}
    request.state.submission = Submission(
        action=request.scope["path"],
        fields=tuple((n, str(text)) for n, text in sent if n not in {*BOOKKEEPING, *secret}),
        page=page if is_local(page := named.get("form_page", "")) else None,
        user=named.get("form_user") or None,
        has_password=bool(secret),
    )


def submission_of(request: Request) -> Submission | None:
    return getattr(request.state, "submission", None)


def page_of(request: Request) -> str:
    """Return the address that shows this page again. An answer to a form has that form's."""
    if request.method == "GET":
        return address_with(request)
    sent = submission_of(request)
    return (sent and sent.page) or "/"


def origin_fields(request: Request, user: str | None) -> Markup:
    values = {"form_id": secrets.token_hex(16), "form_page": page_of(request), "form_user": user}
    return Markup().join(HIDDEN.format(name, value) for name, value in values.items() if value)
