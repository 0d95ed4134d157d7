"""Who is signed in, and who has guessed too often.

Both are kept in memory, so that signing in never waits for a run that holds the database.
"""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from http import HTTPStatus
from threading import Lock

from fastapi import HTTPException
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from ews.operations import users
from ews.operations.users import User
from ews.operations.workspace import Workspace

PAUSE_MINUTES = 5
GUESSES_PER_NAME = RateLimitItemPerMinute(5, PAUSE_MINUTES, namespace="name")
GUESSES_PER_ADDRESS = RateLimitItemPerMinute(30, PAUSE_MINUTES, namespace="address")


@dataclass
class _Session:
    name: str
    password_hash: str
    began_at: datetime
    used_at: datetime


class Sessions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._by_key: dict[str, _Session] = {}
        self._guesses = MovingWindowRateLimiter(MemoryStorage())
        self._one_guess_at_a_time = Lock()

    def check_password(self, name: str, password: str, address: str) -> User | None:
        """Return the user whose password this is. Refuse to look after too many wrong ones."""
        limits = [(GUESSES_PER_NAME, name.lower()), (GUESSES_PER_ADDRESS, address)]
        with self._one_guess_at_a_time:
            if not all(self._guesses.test(*limit) for limit in limits):
                raise HTTPException(
                    HTTPStatus.TOO_MANY_REQUESTS,
                    f"Too many wrong passwords. Try again in {PAUSE_MINUTES} minutes.",
                    headers={"Retry-After": str(PAUSE_MINUTES * 60)},
                )
            user = users.user_with_password(self._workspace, name, password)
            if user is None:
                for limit in limits:
                    self._guesses.hit(*limit)
        return user

    def begin(self, user: User) -> str:
        for old_key, session in self._by_key.copy().items():
            if self._has_expired(session):
                self.end(old_key)
        key, now = secrets.token_urlsafe(), self._workspace.clock()
        self._by_key[key] = _Session(user.name, user.password_hash, now, now)
        return key

    def end(self, key: str) -> None:
        self._by_key.pop(key, None)

    def user_of(self, key: str) -> User | None:
        """Look the user up afresh, so that a new role, a new password or removal acts at once."""
        session = self._by_key.get(key)
        if session is None or self._has_expired(session):
            return None
        user = users.find_user(self._workspace, session.name)
        if user is None or user.password_hash != session.password_hash:
            return None
        session.used_at = self._workspace.clock()
        return user

    def _has_expired(self, session: _Session) -> bool:
        settings = self._workspace.settings.web
        return self._workspace.clock() >= min(
            session.began_at + timedelta(hours=settings.session_hours),
            session.used_at + timedelta(minutes=settings.idle_minutes),
        )
