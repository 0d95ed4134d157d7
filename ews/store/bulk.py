"""Whole frames into and out of the database, by each driver's fastest route."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa
from pyarrow import csv

from ews.store.database import Connection, json_text

# SQLite runs one statement of many rows much faster than many statements of one.
ROWS_PER_STATEMENT = 100
ROWS_PER_CHUNK = 10_000


def insert_frame(
    connection: Connection, table: sa.Table, frame: pd.DataFrame, **constants: Any
) -> None:
    """Insert the frame's columns, and the same `constants` in every row.

    NaN, NaT and None become NULL. A JSON column holds Python objects or ready JSON text.
    """
    if not frame.empty:
        columns = {
            name: _storable(column, table.c[name].type, connection)
            for name, column in frame.items()
        }
        insert_columns(connection, table, pa.table(columns), **constants)


def insert_columns(
    connection: Connection, table: sa.Table, columns: pa.Table, **constants: Any
) -> None:
    """Do the same for columns that are numbers or text already."""
    fixed = [_constant(value, table.c[name].type, connection) for name, value in constants.items()]
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(table.name)} ({', '.join(map(quote, [*constants, *columns.column_names]))})"
    insert = _insert_values if connection.dialect.name == "sqlite" else _copy_in
    insert(connection, target, fixed, columns)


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
        return value if value is None or isinstance(value, str) else json_text(value)
    process = sql_type.dialect_impl(connection.dialect).bind_processor(connection.dialect)
    return process(value) if process else value


def _storable(
    column: pd.Series, sql_type: sa.types.TypeEngine[Any], connection: Connection
) -> pa.Array:
    match sql_type:
        case sa.Float():
            return pa.array(column.astype("float64"))
        case sa.Integer() | sa.Boolean():
            # Both databases take 3.0, as it is bound or written here, for the integer 3.
            return pa.array(column.astype("float64" if column.hasnans else "int64"))
        case sa.String():
            return pa.array(column.astype("str"))
        case sa.Date():
            return pa.array(column).cast(pa.date32()).cast(pa.string())
    written = column.map(lambda value: _constant(value, sql_type, connection), na_action="ignore")
    return pa.array(written.astype("str"))


def _insert_values(
    connection: Connection, target: str, fixed: list[Any], columns: pa.Table
) -> None:
    width = columns.num_columns
    start, one_row = f"INSERT INTO {target} SELECT {'?,' * len(fixed)} *", ",".join("?" * width)
    for batch in columns.to_batches(ROWS_PER_CHUNK):
        numbers, others = _by_row(batch)
        for top in range(0, len(batch), ROWS_PER_STATEMENT):
            # Making each statement's objects only now keeps them in the processor's cache.
            rows = slice(top, top + ROWS_PER_STATEMENT)
            cells = numbers[rows].ravel().tolist()
            for column, values in others.items():
                cells[column::width] = values[rows]
            places = "),(".join([one_row] * (len(cells) // width))
            _driver(connection).execute(f"{start} FROM (VALUES ({places}))", fixed + cells)


def _by_row(batch: pa.RecordBatch) -> tuple[np.ndarray, dict[int, list[Any]]]:
    """Return a row of floats for each row, and by position the columns that floats cannot hold.

    A blank is NaN, which SQLite stores as NULL, and its driver binds much faster than None.
    """
    numbers, others = np.empty((batch.num_columns, len(batch))), {}
    for position, column in enumerate(batch.columns):
        values = column.to_numpy(zero_copy_only=False)
        if np.can_cast(values.dtype, np.int32) or values.dtype.kind == "f":
            numbers[position] = values
        else:
            cells = np.where(column.is_null(), np.nan, values) if column.null_count else values
            others[position] = cells.tolist()
    return numbers.T, others


def _copy_in(connection: Connection, target: str, fixed: list[Any], columns: pa.Table) -> None:
    arrays = [*(pa.repeat(value, len(columns)) for value in fixed), *columns.columns]
    table = pa.table(arrays, names=[str(number) for number in range(len(arrays))])
    statement = f"COPY {target} FROM STDIN (FORMAT csv)"
    with _driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
        for batch in table.to_batches(ROWS_PER_CHUNK):
            text = pa.BufferOutputStream()
            csv.write_csv(batch, text, csv.WriteOptions(include_header=False))
            copy.write(memoryview(text.getvalue()))
