"""Tables to and from Parquet, which either database can read, whatever its revision."""

from typing import IO, Any

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa
from pyarrow import parquet

from ews.store import migrations
from ews.store.bulk import insert_frame
from ews.store.database import Connection
from ews.store.tables import metadata
from ews.store.views import drop_views

CELLS_PER_BATCH = 500_000
# A block holds a whole period, and a part up to a hundred banks.
BLOBS_PER_BATCH = {"filing_blocks": 8, "assessment_parts": 200}
ARROW_TYPES = {
    sa.Boolean: pa.bool_(),
    sa.Integer: pa.int64(),
    sa.Float: pa.float64(),
    sa.DateTime: pa.timestamp("us"),
    sa.Date: pa.date32(),
    sa.LargeBinary: pa.binary(),
}


def stored_tables(connection: Connection, revision: str) -> list[sa.Table]:
    """Return the tables as the database has them, each after those that it refers to."""
    is_current = revision == migrations.known_revisions()[-1]
    stored = sa.MetaData()
    stored.reflect(
        connection,
        only=lambda name, _: name in metadata.tables if is_current else name != "alembic_version",
    )
    return stored.sorted_tables


def holds_data(connection: Connection) -> bool:
    tables = metadata.sorted_tables
    return any(connection.scalar(sa.select(sa.exists().select_from(table))) for table in tables)


def return_to_revision(connection: Connection, revision: str) -> None:
    """Replace this release's empty tables by those of an earlier one."""
    drop_views(connection)
    metadata.drop_all(connection)
    connection.exec_driver_sql("DROP TABLE alembic_version")
    migrations.migrate(connection, revision)


def dump_table(connection: Connection, table: sa.Table, stream: IO[bytes]) -> None:
    schema = pa.schema({column.name: _arrow_type(column) for column in table.c})
    # JSON travels as its text, so that it comes back letter for letter.
    columns = [
        sa.cast(column, sa.Text) if _arrow_type(column) == pa.string() else column
        for column in table.c
    ]
    query = sa.select(*columns).order_by(*table.primary_key)
    result = connection.execute(query.execution_options(yield_per=_rows_per_batch(table)))
    with parquet.ParquetWriter(stream, schema, compression="zstd") as writer:
        for rows in result.partitions():
            writer.write_table(pa.table(list(zip(*rows, strict=True)), schema=schema))


def fill_table(connection: Connection, table: sa.Table, stream: IO[bytes]) -> None:
    for batch in parquet.ParquetFile(stream).iter_batches(_rows_per_batch(table)):
        if table.name in BLOBS_PER_BATCH:
            connection.execute(table.insert(), batch.to_pylist())
        else:
            given = [name for name in batch.column_names if batch[name].null_count < len(batch)]
            frame = batch.select(given).to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
            insert_frame(connection, table, frame)
    counter = table.autoincrement_column
    if connection.dialect.name == "postgresql" and counter is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, counter.name)
        connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(counter))))


def _arrow_type(column: sa.Column[Any]) -> pa.DataType:
    matches = (arrow for sql, arrow in ARROW_TYPES.items() if isinstance(column.type, sql))
    return next(matches, pa.string())


def _rows_per_batch(table: sa.Table) -> int:
    return BLOBS_PER_BATCH.get(table.name, CELLS_PER_BATCH // len(table.c))
