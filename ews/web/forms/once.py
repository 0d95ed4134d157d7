"""Acting on a form once, though a double click or a reload sends it twice."""

import asyncio
import hashlib
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime
from http import HTTPStatus
from threading import Lock
from typing import Any

from cachetools import TTLCache
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData, Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ews.store.sessions import SessionFile

# A browser shows only the answer to the second click, so that must repeat the first.
DOUBLE_CLICK_SECONDS = 5
MOST_ANSWERS = 50


@dataclass
class Answer:
    status: int = HTTPStatus.INTERNAL_SERVER_ERROR
    headers: Headers = field(default_factory=Headers)
    body: bytes = b""
    session: dict[str, Any] = field(default_factory=dict)

    def repeated(self, request: Request) -> Response:
        request.session.clear()
        request.session.update(self.session)
        return Response(self.body, self.status, self.headers)


class AlreadySent(Exception):
    """`answer` is the one that the form got, if that was a moment ago."""

    def __init__(self, answer: Answer | None) -> None:
        self.answer = answer


class SentForms:
    """The forms that were acted on, each known by a digest of its page and its contents."""

    def __init__(self, file: SessionFile, clock: Callable[[], datetime]) -> None:
        self._file, self._clock, self._lock = file, clock, Lock()
        self._in_hand: dict[str, Future[None]] = {}
        self._answers: TTLCache[str, Answer] = TTLCache(MOST_ANSWERS, DOUBLE_CLICK_SECONDS)

    async def claim(self, request: Request) -> None:
        """Return if this request is the one to act on its form. Wait while its twin is acting."""
        form = await request.form()
        if "form_id" not in form:
            return
        digest = await run_in_threadpool(_digest_of, request.scope["path"], form)
        while twin := await run_in_threadpool(self._claim_unless_twin_has, request, digest):
            await asyncio.shield(asyncio.wrap_future(twin))

    def _claim_unless_twin_has(self, request: Request, digest: str) -> Future[None] | None:
        with self._lock:
            if digest in self._in_hand:
                return self._in_hand[digest]
            if self._file.was_sent(digest):
                raise AlreadySent(self._answers.get(digest))
            self._in_hand[digest], request.state.claimed_form = Future(), digest
            return None

    def release(self, digest: str, answer: Answer | None) -> None:
        """A form that was refused has no answer to repeat, and can be sent again."""
        with self._lock:
            self._in_hand.pop(digest).set_result(None)
            if answer:
                self._answers[digest] = answer
                self._file.mark_sent(digest, self._clock())


@dataclass
class RememberAnswers:
    """Middleware that tells `SentForms` how each claimed form ended."""

    app: ASGIApp
    sent_forms: SentForms

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self.app(scope, receive, send)
        state, answer = Request(scope).state, Answer()

        async def remember(message: Message) -> None:
            if message["type"] == "http.response.start":
                answer.status, answer.session = message["status"], dict(scope["session"])
                answer.headers = Headers(raw=list(message["headers"]))
            answer.body += message.get("body", b"")
            await send(message)

        try:
            await self.app(scope, receive, remember)
        finally:
            if digest := getattr(state, "claimed_form", None):
                failed = answer.status >= HTTPStatus.BAD_REQUEST or hasattr(state, "refusal")
                self.sent_forms.release(digest, None if failed else answer)


def _digest_of(action: str, form: FormData) -> str:
    parts: list[object] = [action]
    for name, value in form.multi_items():
        if isinstance(value, str):
            parts.append((name, value))
        else:
            content = hashlib.file_digest(value.file, "sha256").digest()  # type: ignore[call-overload]
            parts.append((name, value.filename, content))
            value.file.seek(0)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
