"""Holding a form that was not acted on, until its browser's next page shows it again."""

import secrets
from dataclasses import dataclass
from threading import Lock

from cachetools import TTLCache
from fastapi import Request, Response

from ews.web.forms.submission import Submission

# It is a cookie of its own, since a draft outlives its session.
COOKIE = "ews_drafts"
MOST_DRAFTS = 200
SECONDS_KEPT = 24 * 3600


@dataclass
class Draft:
    """Without a `refusal`, it was sent after its session had ended."""

    sent: Submission
    refusal: str | None = None
    status: int | None = None
    was_shown: bool = False

    def is_for(self, user: str | None) -> bool:
        return self.sent.user in (None, user) and bool(user or self.refusal)


class Drafts:
    def __init__(self, https_only: bool) -> None:
        self._lock, self._https_only = Lock(), https_only
        self._kept: TTLCache[tuple[str, Submission], Draft] = TTLCache(MOST_DRAFTS, SECONDS_KEPT)

    def keep(self, request: Request, response: Response, draft: Draft) -> None:
        browser = request.cookies.get(COOKIE) or secrets.token_urlsafe()
        response.set_cookie(COOKIE, browser, httponly=True, secure=self._https_only)
        with self._lock:
            self._kept[browser, draft.sent] = draft

    def take(self, request: Request, user: str | None) -> list[Draft]:
        """Return this browser's drafts that are this user's, and forget them.

        The page that asks for a login shows them too, but once: their writer may walk away.
        """
        browser, found = request.cookies.get(COOKIE), []
        with self._lock:
            for key in [key for key in self._kept if key[0] == browser] if browser else ():
                if (draft := self._kept.get(key)) and draft.is_for(user):
                    self._kept.pop(key, None)
                    found.append(draft)
                elif draft and user is None and not draft.was_shown:
                    draft.was_shown = True
                    found.append(draft)
        return found
