"""Blocks: a period's versions as Arrow columns, which are read ten times faster than rows."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa
from pyarrow import ipc

from ews.domain.filing_kinds import FilingKind
from ews.domain.items import ITEMS
from ews.sector.merge import figure_columns
from ews.store.bulk import read_blobs
from ews.store.database import Connection
from ews.store.filings.queries import of_kind
from ews.store.guards import keeping_in_step
from ews.store.tables.filings import (
    filing_blocks,
)

DAY = pa.timestamp("us")
DESCRIPTION = pa.schema(
    {
        "bank_id": pa.large_string(),
        "period": DAY,
        "bank_name": pa.large_string(),
        "version": pa.int64(),
        "source": pa.large_string(),
        "available_on": DAY,
        "caveat": pa.large_string(),
        "load_id": pa.int64(),
        "loaded_on": DAY,
    }
)


def as_columns(versions: pd.DataFrame, shared: dict[str, Any]) -> pa.Table:
    """Return the columns of a block, and each version's row in its file."""
    columns = {
        field.name: (
            pa.repeat(pa.scalar(shared[field.name]).cast(field.type), len(versions))
            if field.name in shared
            else pa.array(versions[field.name]).cast(field.type)
        )
        for field in DESCRIPTION
    }
    keys = figure_columns(versions)
    for key, values in zip(keys, versions[keys].to_numpy("float64").T, strict=True):
        if (column := _compact(values)).null_count < len(column):
            columns[key] = column
    return pa.table(columns | {"row": pa.array(versions["row"]).cast(pa.int32())})


def _compact(values: np.ndarray) -> pa.Array:
    """Keep whole amounts in half the space, which makes both writing and reading quicker."""
    is_blank = np.isnan(values)
    with np.errstate(invalid="ignore"):
        whole = values.astype("int32")
    return pa.array(whole if ((whole == values) | is_blank).all() else values, mask=is_blank)


def write_block(
    connection: Connection, kind: FilingKind, period: date, table: pa.Table, *, replacing: bool
) -> None:
    content = pa.BufferOutputStream()
    options = ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with ipc.new_stream(content, table.schema, options=options) as stream:
        stream.write_table(table)
    if replacing:
        with keeping_in_step(connection):
            this = (filing_blocks.c.period == period) & of_kind(filing_blocks, kind)
            connection.execute(filing_blocks.delete().where(this))
    block = {"period": period, **kind._asdict(), "content": content.getvalue()}
    connection.execute(filing_blocks.insert(), block)


def joined_blocks(tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([DESCRIPTION.empty_table(), *tables], promote_options="permissive")


def read_blocks(
    connection: Connection, kind: FilingKind, periods: Sequence[date]
) -> list[pa.Table]:
    query = sa.select(filing_blocks.c.content).where(
        filing_blocks.c.period.in_(periods), of_kind(filing_blocks, kind)
    )
    blobs = read_blobs(connection, query.order_by(filing_blocks.c.period))
    # Arrow and NumPy let other threads run, so a long history is unpacked on every core.
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        return list(threads.map(_unpacked, blobs))


def _unpacked(blob: bytes) -> pa.Table:
    return ipc.open_stream(blob, options=ipc.IpcReadOptions(use_threads=False)).read_all()


def sorted_frame(columns: dict[str, pa.ChunkedArray], wanted_rows: np.ndarray) -> pd.DataFrame:
    """Sort by bank, keeping each bank's rows in order, and leave out figures that nobody has.

    It empties `columns` as it goes, so that a long history is never held twice.
    """
    bank_numbers, _ = pd.factorize(columns["bank_id"].to_pandas(), sort=True)
    order = wanted_rows[np.argsort(bank_numbers[wanted_rows], kind="stable")]
    others = sorted(columns.keys() - {*ITEMS, *DESCRIPTION.names})
    keys = [*DESCRIPTION.names, *filter(columns.__contains__, ITEMS), *others]

    def in_order(key: str) -> pd.Series | np.ndarray | None:
        if key in DESCRIPTION.names:
            return columns.pop(key).take(order).to_pandas()
        values = columns.pop(key).to_numpy()[order].astype("float64", copy=False)
        return None if np.isnan(values).all() else values

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        done = zip(keys, threads.map(in_order, keys), strict=True)
        frame = pd.DataFrame({key: each for key, each in done if each is not None}, copy=False)
    # Arrow would keep the memory for itself, and NumPy needs it next.
    pa.default_memory_pool().release_unused()
    return frame
