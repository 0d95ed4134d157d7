"""Connections, transactions and locks, alike on SQLite and PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from ews.errors import DatabaseError, EwsError
from ews.files import OWNER_ONLY_FILE

__all__ = ["BusyError", "Connection", "Database", "Record", "records"]

Record = dict[str, Any]

WRITER_WAIT_SECONDS = 120
# PostgreSQL's advisory locks are numbered; these spell "ews" and then 1 or 2.
WRITER_LOCK, RUN_LOCK = 0x65777301, 0x65777302


class BusyError(EwsError):
    """Another run holds the database."""


class Database:
    """Writers take turns. Readers see one consistent state and never wait."""

    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.file = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        if self.file:
            self.engine = sa.create_engine(self.url, connect_args={"timeout": WRITER_WAIT_SECONDS})
            sa.event.listen(self.engine, "connect", _prepare_sqlite)
        else:
            self.engine = sa.create_engine(
                self.url, pool_pre_ping=True, connect_args={"connect_timeout": 10}
            )

    def __str__(self) -> str:
        return str(self.file or self.url.set(query={}).render_as_string(hide_password=True))

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        begin = "BEGIN" if self.file else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._connect() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Commit all of the block's work, or none of it."""
        begin = "BEGIN IMMEDIATE" if self.file else f"SELECT pg_advisory_xact_lock({WRITER_LOCK})"
        with self._connect() as connection:
            connection.exec_driver_sql(begin)
            yield connection
            connection.commit()

    @contextmanager
    def run_lock(self) -> Iterator[None]:
        """Hold the right to run. The system gives it back if the process dies."""
        busy = BusyError("Another run is in progress. Wait for it, or see `ews status`.")
        if self.file:
            from filelock import FileLock, Timeout

            lock = FileLock(f"{self.file}.lock", mode=OWNER_ONLY_FILE)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                raise busy from None
            try:
                yield
            finally:
                lock.release()
            return
        with self._connect() as connection:
            if not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(RUN_LOCK))):
                raise busy
            connection.commit()
            try:
                yield
            finally:
                # Closing the session frees the lock, even if the server has restarted since.
                connection.invalidate()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        driver = self.engine.dialect.loaded_dbapi
        try:
            with self.engine.connect() as connection:
                yield connection
        except (sa.exc.OperationalError, driver.OperationalError) as error:
            cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
            raise DatabaseError(f"The database {self} failed: {cause}") from error


def records(connection: Connection, query: sa.Executable) -> list[Record]:
    result = connection.execute(query)
    names = [str(name) for name in result.keys()]  # noqa: SIM118
    return [dict(zip(names, row, strict=True)) for row in result]


def _parse(url: str) -> sa.URL:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = None
    if parsed and parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed and parsed.get_backend_name() == "sqlite" and parsed.database:
        return parsed.set(drivername="sqlite")
    raise EwsError("A database URL reads postgresql://user@host/name or sqlite:///path/to/file.")


def _prepare_sqlite(connection: Any, _record: object) -> None:
    # The driver would begin transactions late, and not at all for schema changes.
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
