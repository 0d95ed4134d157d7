"""Users and their API tokens."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime

import sqlalchemy as sa

from ews.domain.vocabulary import Role
from ews.store.database import Connection, fetch, fetch_one
from ews.store.tables.people import tokens, users

# A revoked token must stay so, though the clock is put back.
LONG_AGO = datetime(1970, 1, 2, tzinfo=UTC)


@dataclass(frozen=True)
class User:
    name: str
    role: Role
    password_hash: str = field(repr=False)
    added_on: date
    language: str | None = None


@dataclass(frozen=True)
class Token:
    """All that is known of an API token, except its hash."""

    token_id: int
    name: str
    label: str
    issued_at: datetime
    expires_at: datetime


def find_user(connection: Connection, name: str) -> User | None:
    return fetch_one(connection, User, users.select().where(users.c.name == name))


def find_token_holder(connection: Connection, token_hash: str, now: datetime) -> User | None:
    valid = sa.and_(tokens.c.token_hash == token_hash, tokens.c.expires_at > now)
    return fetch_one(connection, User, sa.select(users).join(tokens).where(valid))


def list_users(connection: Connection) -> list[User]:
    return fetch(connection, User, users.select().order_by(users.c.name))


def insert_user(connection: Connection, user: User) -> None:
    connection.execute(users.insert().values(vars(user)))


def update_user(connection: Connection, name: str, **changes: str | None) -> None:
    connection.execute(users.update().where(users.c.name == name).values(changes))


def delete_user(connection: Connection, name: str) -> None:
    connection.execute(tokens.delete().where(tokens.c.name == name))
    connection.execute(users.delete().where(users.c.name == name))


def insert_token(connection: Connection, **token: str | datetime) -> int:
    return connection.execute(tokens.insert().values(token).returning(tokens.c.token_id)).one()[0]


def list_tokens(connection: Connection, now: datetime, name: str | None = None) -> list[Token]:
    """Return the tokens that still work: one user's, or everyone's."""
    query = (
        sa.select(*tokens.c["token_id", "name", "label", "issued_at", "expires_at"])
        .where(tokens.c.expires_at > now, tokens.c.name == name.lower() if name else sa.true())
        .order_by(tokens.c.token_id)
    )
    return fetch(connection, Token, query)


def revoke_token(connection: Connection, token_id: int) -> None:
    revoked = tokens.update().where(tokens.c.token_id == token_id)
    connection.execute(revoked.values(expires_at=LONG_AGO))
