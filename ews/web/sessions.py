"""Who is signed in, and who has guessed too often. Neither waits for a run."""

import secrets
from datetime import timedelta
from http import HTTPStatus
from threading import Lock

from fastapi import HTTPException, Request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from ews.errors import EwsError
from ews.language import tr, trn
from ews.operations import users
from ews.operations.users import User, hash_secret
from ews.operations.workspace import Workspace
from ews.store.sessions import SessionFile, StoredSession

SESSIONS_FILE = "sessions.db"
PAUSE_MINUTES = 5
GUESSES_PER_NAME = RateLimitItemPerMinute(5, PAUSE_MINUTES, namespace="name")
GUESSES_PER_ADDRESS = RateLimitItemPerMinute(30, PAUSE_MINUTES, namespace="address")
# A use this soon after the last is not worth a write to the disk.
SAME_USE = timedelta(seconds=5)


class Sessions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.file = SessionFile(workspace.root / SESSIONS_FILE)
        self._longest = timedelta(hours=workspace.settings.web.session_hours)
        self._longest_idle = timedelta(minutes=workspace.settings.web.idle_minutes)
        self._guesses = MovingWindowRateLimiter(MemoryStorage())
        self._one_guess_at_a_time = Lock()

    def secret(self, purpose: str) -> str:
        return self.file.secret(purpose)

    def check_password(self, request: Request, name: str, password: str) -> User | None:
        """Return the user whose password this is. Refuse to look after too many wrong ones."""
        # Guesses count against one password, so a reset from anywhere lifts the lockout.
        guessed = users.find_user(self._workspace, name)
        limits = [
            (GUESSES_PER_NAME, _password_mark(guessed) if guessed else f"nobody {name.lower()}"),
            (GUESSES_PER_ADDRESS, request.client.host if request.client else ""),
        ]
        with self._one_guess_at_a_time:
            if not all(self._guesses.test(*limit) for limit in limits):
                raise HTTPException(
                    HTTPStatus.TOO_MANY_REQUESTS,
                    trn(
                        "Too many wrong passwords. Try again in {count} minute.",
                        "Too many wrong passwords. Try again in {count} minutes.",
                        PAUSE_MINUTES,
                    ),
                    headers={"Retry-After": str(PAUSE_MINUTES * 60)},
                )
            user = users.user_with_password(self._workspace, name, password)
            if user is None:
                for limit in limits:
                    self._guesses.hit(*limit)
        return user

    def change_password(self, request: Request, user: User, current: str, new: str) -> None:
        if not self.check_password(request, user.name, current):
            raise EwsError(tr("That is not your current password."))
        users.set_password(self._workspace, user.name, new)

    def begin(self, user: User) -> str:
        key, now = secrets.token_urlsafe(), self._workspace.clock()
        self.file.remove_begun_before(now - self._longest)
        self.file.add(StoredSession(hash_secret(key), user.name, _password_mark(user), now, now))
        return key

    def end(self, key: str) -> None:
        if key:
            self.file.remove(hash_secret(key))

    def user_of(self, request: Request) -> User | None:
        """Look once a request, so that a new role, a new password or removal acts at once."""
        if not hasattr(request.state, "user"):
            request.state.user = self._user_with(request.session.get("key", ""))
        return request.state.user

    def _user_with(self, key: str) -> User | None:
        session, now = self.file.find(hash_secret(key)) if key else None, self._workspace.clock()
        if session is None:
            return None
        # One that a clock set ahead has dated must not last until that day.
        age, idle = abs(now - session.began_at), abs(now - session.used_at)
        if age >= self._longest or idle >= self._longest_idle:
            return None
        user = users.find_user(self._workspace, session.name)
        if user is None or _password_mark(user) != session.password_mark:
            return None
        if idle >= SAME_USE:
            self.file.mark_used(session.key_hash, now)
        return user


def _password_mark(user: User) -> str:
    return hash_secret(user.password_hash)
