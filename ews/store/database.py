"""Connections, transactions and locks, alike on SQLite and PostgreSQL."""

import copy
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa
from pydantic_core import from_json, to_json

from ews.errors import DatabaseError, EwsError
from ews.language.recorded import Recorded, recorded
from ews.store import postgresql
from ews.store.wording import restore_wording
from ews.system.locks import is_locked, take_lock

# A row by column, on its way into or out of a table. It never leaves the store.
Values = dict[str, object]
T = TypeVar("T")

Connection = sa.Connection

WRITER_WAIT_SECONDS = 120
CACHE_KILOBYTES = 32_000
# PostgreSQL's advisory locks are numbered; these spell "ews" and then 1 or 2.
WRITER_LOCK, RUN_LOCK = 0x65777301, 0x65777302
TRY_RUN_LOCK = f"SELECT pg_try_advisory_xact_lock({RUN_LOCK})"
IS_RUN_LOCKED = (
    "SELECT EXISTS (SELECT FROM pg_locks JOIN pg_database ON database = pg_database.oid"
    " WHERE datname = current_database() AND locktype = 'advisory' AND granted"
    f" AND classid = 0 AND objid = {RUN_LOCK})"
)


class BusyError(EwsError):
    def __init__(self) -> None:
        super().__init__(recorded("Another run is in progress. Wait for it to end."))


class Database:
    """Writers take turns. Readers see one consistent state and never wait."""

    def __init__(self, place: str | Path) -> None:
        """Take a URL, or the path of a SQLite file."""
        is_path = isinstance(place, Path)
        self.url = sa.URL.create("sqlite", database=str(place)) if is_path else _parse(str(place))
        # By thread, the connection that holds the run lock on PostgreSQL.
        self._lock_holders: dict[int, Connection] = {}
        self._only_connection: Connection | None = None
        self.file = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        create_engine = partial(
            sa.create_engine, json_serializer=json_text, json_deserializer=from_json
        )
        if self.file:
            self.engine = create_engine(self.url, connect_args={"timeout": WRITER_WAIT_SECONDS})
            sa.event.listen(self.engine, "connect", _prepare_sqlite)
        else:
            self.engine = create_engine(
                self.url, pool_pre_ping=True, connect_args=postgresql.CONNECT_OPTIONS
            )

    def __str__(self) -> str:
        return str(self.file or self.url.set(query={}).render_as_string(hide_password=True))

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        if self._only_connection is not None:
            yield self._only_connection
            return
        begin = "BEGIN" if self.file else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._transaction(begin) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Commit all of the block's work, or none of it."""
        begin = "BEGIN IMMEDIATE" if self.file else f"SELECT pg_advisory_xact_lock({WRITER_LOCK})"
        with self._transaction(begin) as connection:
            yield connection
            self._check_run_lock()
            connection.commit()

    def seen_through(self, connection: Connection) -> "Database":
        """Return the database for reading what a transaction has yet to commit, or never will."""
        seen = copy.copy(self)
        seen._only_connection = connection
        return seen

    def run_lock(self) -> AbstractContextManager[None]:
        """Hold the right to run. The system gives it back if the process dies."""
        return self._file_lock() if self.file else self._advisory_lock()

    def is_run_locked(self) -> bool:
        """Tell whether a run is going, without keeping one from starting."""
        if self.file:
            return is_locked(Path(f"{self.file}.lock"))
        with self.reading() as connection:
            return bool(connection.exec_driver_sql(IS_RUN_LOCKED).scalar())

    @contextmanager
    def _file_lock(self) -> Iterator[None]:
        if not (lock := take_lock(Path(f"{self.file}.lock"))):
            raise BusyError
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _advisory_lock(self) -> Iterator[None]:
        """A transaction holds it: behind a pooler, a session's lock would pass to other clients."""
        with self._transaction("SET TRANSACTION ISOLATION LEVEL READ COMMITTED") as connection:
            if not connection.exec_driver_sql(TRY_RUN_LOCK).scalar():
                raise BusyError
            self._lock_holders[threading.get_ident()] = connection
            try:
                yield
            finally:
                del self._lock_holders[threading.get_ident()]
                # A connection that was cut has already let go of the lock.
                with suppress(sa.exc.DBAPIError):
                    connection.rollback()

    def _check_run_lock(self) -> None:
        """A run whose lock has gone must commit nothing, since another may have begun."""
        if holder := self._lock_holders.get(threading.get_ident()):
            try:
                holder.exec_driver_sql("SELECT 1")
            except (sa.exc.DBAPIError, sa.exc.PendingRollbackError) as error:
                raise DatabaseError(
                    f"The database {self} cut a connection, so the run lost its lock and stopped."
                    " The next run finishes its work. If this recurs, let ews's connections stand"
                    " idle for longer: in PgBouncer, raise idle_transaction_timeout."
                ) from error

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        driver = self.engine.dialect.loaded_dbapi
        try:
            with self.engine.connect() as connection:
                connection.exec_driver_sql(
                    begin if self.file else f"{begin}; {postgresql.LIFT_TIME_LIMITS}"
                )
                yield connection
        except (sa.exc.DatabaseError, driver.DatabaseError) as error:
            original = getattr(error, "orig", error)
            advice = postgresql.ADVICE.get(getattr(original, "sqlstate", ""), "")
            # Broken constraints and bad statements are our own faults, and keep their tracebacks.
            is_damaged = type(original) is driver.DatabaseError
            if not (advice or is_damaged or isinstance(original, driver.OperationalError)):
                raise
            cause = str(original).strip().splitlines()[0].rstrip(".")
            raise DatabaseError(f"The database {self} failed: {cause}. {advice}".strip()) from error


def fetch(connection: Connection, shape: type[T], query: sa.Executable) -> list[T]:
    """Return a query's rows as a domain type, whose fields are named like the columns."""
    return as_domain(shape, records(connection, query))


def fetch_one(connection: Connection, shape: type[T], query: sa.Executable) -> T | None:
    return next(iter(fetch(connection, shape, query)), None)


def as_domain(shape: type[T], rows: list[Values]) -> list[T]:
    # Not strict, since JSON holds infinity as text.
    return msgspec.convert(rows, list[shape], strict=False)  # type: ignore[valid-type]


def as_stored(value: object) -> Any:
    """Return a domain type as a JSON column takes it."""
    return msgspec.to_builtins(value, builtin_types=[Recorded])


def json_text(value: object) -> str:
    """JSON has no infinity, and PostgreSQL would refuse it bare."""
    return to_json(value, inf_nan_mode="strings").decode()


def records(connection: Connection, query: sa.Executable) -> list[dict[str, Any]]:
    result = connection.execute(query)
    names = [str(name) for name in result.keys()]  # noqa: SIM118
    rows = [dict(zip(names, row, strict=True)) for row in result]
    for row in rows if "wording" in names else ():
        restore_wording(row)
    return rows


def _parse(url: str) -> sa.URL:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = None
    if parsed and parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed and parsed.get_backend_name() == "sqlite" and parsed.database:
        if "?" in url and not parsed.query:
            raise EwsError("In a database URL, write ? as %3F and % as %25.")
        return parsed.set(drivername="sqlite")
    raise EwsError("A database URL reads postgresql://user@host/name or sqlite:///path/to/file.")


def _prepare_sqlite(connection: Any, _record: object) -> None:
    # The driver would begin transactions late, and not at all for schema changes.
    connection.isolation_level = None
    # Larger pages, which only a new file takes, make bulk loads cheaper.
    connection.execute("PRAGMA page_size = 16384")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
    connection.execute("PRAGMA foreign_keys = ON")
