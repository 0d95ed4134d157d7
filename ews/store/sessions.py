"""Who is signed in, in a SQLite file of its own.

Kept apart from the workspace's database, sessions never wait for a run and are in no backup.
Deleting the file signs everyone out, and loses nothing else.
"""

import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa

from ews.store.database import Database, fetch_one
from ews.store.tables.base import Moment
from ews.system.files import OWNER_ONLY_FILE

_metadata = sa.MetaData()
_sessions = sa.Table(
    "sessions",
    _metadata,
    sa.Column("key_hash", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("password_mark", sa.Text, nullable=False),
    sa.Column("began_at", Moment, nullable=False),
    sa.Column("used_at", Moment, nullable=False),
)
_secrets = sa.Table(
    "secrets",
    _metadata,
    sa.Column("purpose", sa.Text, primary_key=True),
    sa.Column("secret", sa.Text, nullable=False),
)
_sent_forms = sa.Table(
    "sent_forms",
    _metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("sent_at", Moment, nullable=False),
)


@dataclass(frozen=True)
class StoredSession:
    """`password_mark` tells whether the user's password is still the one that it began with."""

    key_hash: str
    name: str
    password_mark: str
    began_at: datetime
    used_at: datetime


class SessionFile:
    def __init__(self, path: Path) -> None:
        path.touch(OWNER_ONLY_FILE)
        self._database = Database(path)
        with self._database.writing() as connection:
            _metadata.create_all(connection)

    def secret(self, purpose: str) -> str:
        """Return a key for signing, which is made once and so outlasts a restart."""
        with self._database.writing() as connection:
            made = {"purpose": purpose, "secret": secrets.token_urlsafe()}
            connection.execute(_secrets.insert().prefix_with("OR IGNORE"), made)
            query = sa.select(_secrets.c.secret).where(_secrets.c.purpose == purpose)
            return connection.execute(query).scalar_one()

    def find(self, key_hash: str) -> StoredSession | None:
        with self._database.reading() as connection:
            query = _sessions.select().where(_sessions.c.key_hash == key_hash)
            return fetch_one(connection, StoredSession, query)

    def add(self, session: StoredSession) -> None:
        self._change(_sessions.insert().values(vars(session)))

    def mark_used(self, key_hash: str, now: datetime) -> None:
        self._change(_sessions.update().where(_sessions.c.key_hash == key_hash).values(used_at=now))

    def remove(self, key_hash: str) -> None:
        self._change(_sessions.delete().where(_sessions.c.key_hash == key_hash))

    def remove_begun_before(self, moment: datetime) -> None:
        self._change(_sessions.delete().where(_sessions.c.began_at < moment))
        self._change(_sent_forms.delete().where(_sent_forms.c.sent_at < moment))

    def was_sent(self, digest: str) -> bool:
        with self._database.reading() as connection:
            return bool(
                connection.scalar(sa.exists().where(_sent_forms.c.digest == digest).select())
            )

    def mark_sent(self, digest: str, now: datetime) -> None:
        self._change(_sent_forms.insert().values(digest=digest, sent_at=now))

    def _change(self, statement: sa.Executable) -> None:
        with self._database.writing() as connection:
            connection.execute(statement)
