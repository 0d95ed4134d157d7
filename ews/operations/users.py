"""Who may use the pages and the API, and how they prove it."""

import hashlib
import re
import secrets
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from ews.domain.assignments import name_key
from ews.domain.vocabulary import Role
from ews.errors import EwsError, NotFoundError
from ews.language import tr
from ews.language.catalogues import available_languages
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store import access, assignments
from ews.store.access import User
from ews.store.database import Connection

NAME = re.compile(r"\w[\w.@-]{0,63}")
SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 256
LONGEST_LABEL = 100
USUAL_TOKEN_DAYS, LONGEST_TOKEN_DAYS = 365, 3650

_hasher = PasswordHasher()


@dataclass(frozen=True)
class IssuedToken:
    token_id: int
    secret: str = field(repr=False)
    expires_at: datetime


def add_user(workspace: Workspace, name: str, role: Role | str, password: str) -> None:
    if not NAME.fullmatch(name):
        raise EwsError(tr("A user's name is up to 64 letters, digits and . _ @ - with no spaces."))
    user = User(name.lower(), Role(role), _hash_password(password), workspace.today())
    with workspace.database.writing() as connection:
        if _find(connection, name):
            raise EwsError(
                tr("There is already a user {name}. Choose another name.", name=user.name)
            )
        # The user would be given that team's banks.
        for team in assignments.members_by_team(connection):
            if name_key(team) == name_key(name):
                raise EwsError(tr("There is already a team {team}.", team=team))
        access.insert_user(connection, user)


def set_password(workspace: Workspace, name: str, password: str) -> None:
    """This also ends the user's sessions and any lockout, as both are tied to the old hash."""
    password_hash = _hash_password(password)
    with workspace.database.writing() as connection:
        user = _existing(connection, name)
        access.update_user(connection, user.name, password_hash=password_hash)


def set_role(workspace: Workspace, name: str, role: Role) -> None:
    with workspace.database.writing() as connection:
        access.update_user(connection, _existing(connection, name).name, role=role)


def set_language(workspace: Workspace, name: str, code: str | None) -> None:
    """Choose the language of a user's pages. None follows the workspace's."""
    if code and code not in available_languages(workspace.languages):
        raise EwsError(tr("There is no translation into {language}.", language=code))
    with workspace.database.writing() as connection:
        access.update_user(connection, _existing(connection, name).name, language=code or None)


def remove_user(workspace: Workspace, name: str) -> None:
    """End the user's sessions and tokens. What they did stays on record under their name."""
    with workspace.database.writing() as connection:
        access.delete_user(connection, _existing(connection, name).name)


def list_users(workspace: Workspace) -> Listing:
    with workspace.database.reading() as connection:
        return Listing.of(["name", "role", "added_on"], access.list_users(connection))


def find_user(workspace: Workspace, name: str) -> User | None:
    with workspace.database.reading() as connection:
        return _find(connection, name)


def user_with_password(workspace: Workspace, name: str, password: str) -> User | None:
    """Take as long over an unknown name as over a wrong password, so as to give no name away."""
    user = find_user(workspace, name)
    try:
        _hasher.verify(user.password_hash if user else _decoy_hash(), password)
    except VerifyMismatchError:
        return None
    return user


def issue_token(workspace: Workspace, name: str, *, label: str = "", days: int) -> IssuedToken:
    """Make an API token that acts as the user. Its secret cannot be read again."""
    if not 1 <= days <= LONGEST_TOKEN_DAYS:
        raise EwsError(tr("A token lasts from 1 to {most} days.", most=LONGEST_TOKEN_DAYS))
    if len(label) > LONGEST_LABEL or not label.isprintable():
        raise EwsError(
            tr("A token's label is one line of up to {most} characters.", most=LONGEST_LABEL)
        )
    secret = f"ews_{secrets.token_urlsafe(32)}"
    now = workspace.now()
    expires_at = now + timedelta(days=days)
    with workspace.database.writing() as connection:
        token_id = access.insert_token(
            connection,
            token_hash=hash_secret(secret),
            name=_existing(connection, name).name,
            label=label,
            issued_at=now,
            expires_at=expires_at,
        )
    return IssuedToken(token_id, secret, expires_at)


def revoke_token(workspace: Workspace, token_id: int, *, of: str | None = None) -> None:
    """With `of`, only a token of that user's is found."""
    now = workspace.now()
    with workspace.database.writing() as connection:
        if token_id not in {token.token_id for token in access.list_tokens(connection, now, of)}:
            raise NotFoundError(tr("No token {number} is in use.", number=token_id))
        access.revoke_token(connection, token_id)


def list_tokens(workspace: Workspace, of: str | None = None) -> Listing:
    columns = ["token_id", "name", "label", "issued_at", "expires_at"]
    with workspace.database.reading() as connection:
        return Listing.of(columns, access.list_tokens(connection, workspace.now(), of))


def user_with_token(workspace: Workspace, secret: str) -> User | None:
    with workspace.database.reading() as connection:
        return access.find_token_holder(connection, hash_secret(secret), workspace.now())


def _find(connection: Connection, name: str) -> User | None:
    return access.find_user(connection, name.lower()) if NAME.fullmatch(name) else None


def _existing(connection: Connection, name: str) -> User:
    user = _find(connection, name)
    if user is None:
        raise NotFoundError(tr("There is no user {name}.", name=repr(name)))
    return user


def _hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD or not password.isprintable():
        raise EwsError(
            tr(
                "A password has {fewest} to {most} printable characters.",
                fewest=SHORTEST_PASSWORD,
                most=LONGEST_PASSWORD,
            )
        )
    return _hasher.hash(password)


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_urlsafe())


def hash_secret(secret: str) -> str:
    # 256 random bits cannot be guessed, so a fast hash is enough and can be looked up.
    return hashlib.sha256(secret.encode()).hexdigest()
