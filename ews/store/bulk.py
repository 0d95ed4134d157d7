"""Whole frames into and out of the database, by each driver's fastest route."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa
from pyarrow import csv
from pydantic import TypeAdapter

from ews.store.database import Connection

# SQLite runs one statement of many rows much faster than many statements of one.
ROWS_PER_STATEMENT = 100
ROWS_PER_CHUNK = 10_000
# It writes NaN and infinity as null.
_ANY_JSON: TypeAdapter[object] = TypeAdapter(Any)


def insert_frame(
    connection: Connection, table: sa.Table, frame: pd.DataFrame, **constants: Any
) -> None:
    """Insert the frame's columns, and the same `constants` in every row.

    NaN, NaT and None become NULL. A JSON column holds Python objects or ready JSON text.
    """
    if frame.empty:
        return
    conversions = {
        name: _storable(frame[name], table.c[name].type, connection)
        for name, dtype in frame.dtypes.items()
        if not (isinstance(table.c[name].type, sa.Float) and dtype == "float64")
    }
    fixed = [_constant(value, table.c[name].type, connection) for name, value in constants.items()]
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(table.name)} ({', '.join(map(quote, [*constants, *frame.columns]))})"
    insert = _insert_values if connection.dialect.name == "sqlite" else _copy_in
    insert(connection, target, fixed, frame.assign(**conversions))


def read_frame(connection: Connection, select: sa.Select[Any]) -> pd.DataFrame:
    """Return a query's rows. Dates are datetime64 and numbers float, even where all are NULL."""
    result = connection.execute(select)
    frame = pd.DataFrame(result.all(), columns=list(result.keys()))
    dtypes = {sa.Date: "datetime64[us]", sa.Float: "float64", sa.String: "str"}
    return frame.astype(
        {
            name: dtype
            for name, column in zip(frame.columns, select.selected_columns, strict=True)
            for sql_type, dtype in dtypes.items()
            if isinstance(column.type, sql_type)
        }
    )


def read_blobs(connection: Connection, select: sa.Select[Any]) -> Iterator[bytes]:
    """Yield a query's one binary column, which PostgreSQL would otherwise send as hexadecimal."""
    if connection.dialect.name == "sqlite":
        yield from connection.scalars(select)
        return
    query = select.compile(connection, compile_kwargs={"render_postcompile": True})
    with _driver(connection).cursor(binary=True) as cursor:
        for (blob,) in cursor.execute(str(query), query.params):
            yield blob


def _driver(connection: Connection) -> Any:
    return connection.connection.driver_connection


def _constant(value: Any, sql_type: sa.types.TypeEngine[Any], connection: Connection) -> Any:
    if isinstance(sql_type, sa.JSON):
        return (
            value
            if value is None or isinstance(value, str)
            else _ANY_JSON.dump_json(value).decode()
        )
    process = sql_type.dialect_impl(connection.dialect).bind_processor(connection.dialect)
    return process(value) if process else value


def _storable(
    column: pd.Series, sql_type: sa.types.TypeEngine[Any], connection: Connection
) -> pd.Series:
    match sql_type:
        case sa.Float():
            return column.astype("float64")
        case sa.Integer() | sa.Boolean():
            # Both databases take 3.0, as it is bound or written here, for the integer 3.
            return column.astype("float64" if column.hasnans else "int64")
        case sa.String():
            return column.astype("str")
        case sa.Date():
            days = pa.array(column).cast(pa.date32()).cast(pa.string())
            return pd.Series(days, column.index, dtype="str")
    written = column.map(lambda value: _constant(value, sql_type, connection), na_action="ignore")
    return written.astype("str")


def _insert_values(
    connection: Connection, target: str, fixed: list[Any], frame: pd.DataFrame
) -> None:
    one_row = f"({','.join('?' * frame.shape[1])})"
    for start in range(0, len(frame), ROWS_PER_CHUNK):
        # The driver binds NaN, which SQLite stores as NULL, several times faster than None.
        cells = frame.iloc[start : start + ROWS_PER_CHUNK].to_numpy(object)
        for rows in np.split(cells, range(ROWS_PER_STATEMENT, len(cells), ROWS_PER_STATEMENT)):
            values = ",".join([one_row] * len(rows))
            _driver(connection).execute(
                f"INSERT INTO {target} SELECT {'?,' * len(fixed)} * FROM (VALUES {values})",
                fixed + rows.ravel().tolist(),
            )


def _copy_in(connection: Connection, target: str, fixed: list[Any], frame: pd.DataFrame) -> None:
    arrays = [
        *(pa.repeat(value, len(frame)) for value in fixed),
        *(pa.array(frame[name]) for name in frame),
    ]
    table = pa.table(arrays, names=[str(number) for number in range(len(arrays))])
    statement = f"COPY {target} FROM STDIN (FORMAT csv)"
    with _driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
        for batch in table.to_batches(ROWS_PER_CHUNK):
            text = pa.BufferOutputStream()
            csv.write_csv(batch, text, csv.WriteOptions(include_header=False))
            copy.write(memoryview(text.getvalue()))
