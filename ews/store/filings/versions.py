"""Versions of filings: each is written once as a row for SQL, and once in a block of columns."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa
from pyarrow import compute

from ews.domain.filing_kinds import KIND_COLUMNS, FilingKind
from ews.domain.loads import Load
from ews.sector.amendments import MergedPeriod, RestatedProfit, StoredPeriod
from ews.sector.files import FileHistory
from ews.sector.jump_review import VersionSize
from ews.sector.merge import DESCRIPTIVE, KEY, Submission, figures_in
from ews.store.bulk import insert_columns, insert_frame, read_frame
from ews.store.database import Connection, fetch, json_text
from ews.store.filings.blocks import (
    DESCRIPTION,
    as_columns,
    joined_blocks,
    read_blocks,
    sorted_frame,
    write_block,
)
from ews.store.filings.loads import source_ranks
from ews.store.filings.queries import in_use, loaded_by, not_void, of_kind, periods_available
from ews.store.tables.filings import (
    FIGURE_COLUMNS,
    filings,
    later_supplies,
    load_periods,
    loads,
    repeats,
    restatements,
    sources,
    voided_filings,
)

# Up to this many banks, looking up their rows beats reading every bank's columns.
FEW_BANKS = 100
ITS_LOAD = loads.c.load_id == filings.c.load_id


def write_versions(
    connection: Connection,
    load: Load,
    kind: FilingKind,
    period: date,
    available_on: date,
    versions: pd.DataFrame,
) -> None:
    """Store a period's new versions: bank_id, version, source, row, bank_name, caveat, figures."""
    earlier = read_blocks(connection, kind, [period])
    if earlier and (void := _last_void_versions(connection, kind, period)):
        after_those = versions["bank_id"].map(void).fillna(0).astype("int64") + 1
        versions = versions.assign(version=np.maximum(versions["version"], after_those))
    shared = _keys(load, kind, period) | {"available_on": available_on}
    connection.execute(load_periods.insert(), shared)
    added = as_columns(versions, shared | {"loaded_on": load.loaded_on}).sort_by("bank_id")
    block = added.drop_columns("row")
    block = joined_blocks([*earlier, block]).combine_chunks() if earlier else block
    write_block(connection, kind, period, block, replacing=bool(earlier))
    _write_rows(connection, added, shared)


def _write_rows(connection: Connection, added: pa.Table, shared: dict[str, Any]) -> None:
    """What is blank in every row is left out, and what is the same in all is given once."""
    own = ("bank_id", "bank_name", "caveat", *FIGURE_COLUMNS)
    present = (name for name in added.column_names if name in own)
    columns = {name: added[name] for name in present if added[name].null_count < len(added)}
    columns["file_row"], same = added["row"], {}
    for name in ("version", "source"):
        if len(added[name].unique()) == 1:
            same[name] = added[name][0].as_py()
        else:
            columns[name] = added[name]
    if others := [name for name in added.column_names if name not in (*own, *DESCRIPTIVE)]:
        figures = figures_in(added.select(others).to_pandas())
        texts = [json_text(each) if each else None for each in figures]
        columns["other_figures"] = pa.array(texts, pa.string())
    insert_columns(connection, filings, pa.table(columns), **shared, **same)


def read_versions(
    connection: Connection,
    kind: FilingKind,
    periods: Sequence[date],
    *,
    as_of: date = date.max,
    bank_ids: Collection[str] | None = None,
    load_id: int | None = None,
) -> pd.DataFrame:
    """Return the available versions that are not void, sorted by bank, period and version."""
    if bank_ids is not None and len(bank_ids) <= FEW_BANKS:
        table = _from_rows(connection, kind, periods, bank_ids)
    else:
        table = joined_blocks(read_blocks(connection, kind, periods))
    is_wanted = compute.less_equal(table["available_on"].cast(pa.date32()), as_of)
    if load_id is not None:
        is_wanted = compute.and_(is_wanted, compute.less_equal(table["load_id"], load_id))
    if bank_ids is not None:
        wanted_banks = pa.array(bank_ids, pa.large_string())
        is_wanted = compute.and_(is_wanted, compute.is_in(table["bank_id"], wanted_banks))
    wanted_rows = np.flatnonzero(is_wanted)
    if len(void := _voided(connection, kind, periods, load_id)):
        wanted_rows = np.setdiff1d(wanted_rows, _void_rows(table, void), assume_unique=True)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    del table
    return sorted_frame(columns, wanted_rows)


def read_sizes(
    connection: Connection, kind: FilingKind, bank_ids: Collection[str]
) -> dict[str, list[VersionSize]]:
    """Return each bank's versions that have total assets, sorted by period and version."""
    columns = ("bank_id", "period", "total_assets", "available_on", "load_id", "file_row")
    periods = periods_available(connection, date.max).get(kind, [])
    balanced = sa.case((filings.c.total_equity.is_not(None), filings.c.total_liabilities))
    query = (
        sa.select(
            *filings.c[*columns, *KIND_COLUMNS], balanced.label("liabilities"), loads.c.loaded_on
        )
        .join_from(filings, loads, ITS_LOAD)
        .where(filings.c.period.in_(periods), of_kind(filings, kind))
        .where(filings.c.bank_id.in_(bank_ids), filings.c.total_assets > 0, not_void(filings))
        .order_by(filings.c.bank_id, filings.c.period, filings.c.version)
    )
    by_bank = defaultdict(list)
    for version in fetch(connection, VersionSize, query):
        by_bank[version.bank_id].append(version)
    return dict(by_bank)


def count_sized(connection: Connection, kind: FilingKind, period: date) -> int:
    """Count the banks that gave their total assets for a period."""
    sized = (filings.c.period == period) & (filings.c.total_assets > 0) & not_void(filings)
    query = sa.select(sa.func.count(filings.c.bank_id.distinct())).where(
        sized, of_kind(filings, kind)
    )
    return connection.execute(query).scalar_one()


def read_period(
    connection: Connection,
    kind: FilingKind,
    period: date,
    files: FileHistory,
    bank_ids: Collection[str] | None,
) -> StoredPeriod:
    """Return all that files said of a period, for these banks at least."""
    return StoredPeriod(
        kind,
        period,
        read_versions(connection, kind, [period], bank_ids=bank_ids),
        _later_submissions(connection, kind, period),
        _repeats(connection, kind, period),
        source_ranks(connection),
        files,
    )


def may_have_filed(
    connection: Connection, kind: FilingKind, period: date, bank_ids: Collection[str]
) -> bool:
    """Say cheaply whether a period must be read for some banks. A void version counts too."""
    if len(bank_ids) > FEW_BANKS:
        return True
    theirs = (filings.c.period == period) & filings.c.bank_id.in_(bank_ids) & of_kind(filings, kind)
    return connection.execute(sa.select(sa.exists().where(theirs))).scalar_one()


def periods_stored(
    connection: Connection, load_ids: Collection[int] | None = None
) -> set[tuple[FilingKind, date]]:
    """Return the kinds and periods of which any load, or one of these, said anything, ever."""
    columns = ("period", *KIND_COLUMNS)
    query: sa.Executable = sa.select(*load_periods.c[columns])
    if load_ids is not None:
        tables = (load_periods, later_supplies, repeats)
        query = sa.union(
            *(sa.select(*t.c[columns]).where(t.c.load_id.in_(load_ids)) for t in tables)
        )
    return {(FilingKind(*kind), period) for period, *kind in connection.execute(query)}


def void_filings(
    connection: Connection, load: Load, kind: FilingKind, period: date, bank_ids: Iterable[str]
) -> None:
    rows = pd.DataFrame({"bank_id": sorted(bank_ids)})
    insert_frame(connection, voided_filings, rows, **_keys(load, kind, period))


def write_amendments(
    connection: Connection, load: Load, kind: FilingKind, period: date, merged: MergedPeriod
) -> None:
    """Store what a file said of filings that were there before, and the profits it restated."""
    rows = [
        (each.bank_id, each.submission.bank_name, each.submission.caveat, each.submission.figures)
        for each in merged.amendments
    ]
    said = pd.DataFrame(rows, columns=["bank_id", "bank_name", "caveat", "figures"])
    keys = _keys(load, kind, period)
    insert_frame(connection, later_supplies, said, **keys)
    if merged.repeats:
        connection.execute(repeats.insert(), keys | {"bank_ids": merged.repeats})
    restated = pd.DataFrame(merged.restated, columns=RestatedProfit._fields)
    insert_frame(connection, restatements, restated, **keys)


def _keys(load: Load, kind: FilingKind, period: date) -> dict[str, Any]:
    return {"period": period, **kind._asdict(), "load_id": load.load_id}


def _later_submissions(
    connection: Connection, kind: FilingKind, period: date
) -> dict[str, list[Submission]]:
    query = (
        sa.select(later_supplies, sources.c.source, sources.c.rank)
        .select_from(later_supplies.join(loads).join(sources))
        .where(later_supplies.c.period == period, of_kind(later_supplies, kind))
        .where(not_void(later_supplies))
    )
    by_bank = defaultdict(list)
    for row in connection.execute(query):
        said = Submission(row.source, row.rank, row.figures, row.bank_name, row.caveat, row.load_id)
        by_bank[row.bank_id].append(said)
    return dict(by_bank)


def _repeats(connection: Connection, kind: FilingKind, period: date) -> dict[int, set[str]]:
    void = _voided(connection, kind, [period], None)
    void_before = dict(zip(void["bank_id"], void["void_before"], strict=True))
    query = repeats.select().where(repeats.c.period == period, in_use(repeats.c.load_id))
    return {
        row.load_id: {each for each in row.bank_ids if row.load_id > void_before.get(each, 0)}
        for row in connection.execute(query.where(of_kind(repeats, kind)))
    }


def _voided(
    connection: Connection, kind: FilingKind, periods: Sequence[date], load_id: int | None
) -> pd.DataFrame:
    """Return bank_id, period, and the load before which all that was stored of them is void."""
    voided = voided_filings.c
    query = (
        sa.select(voided.bank_id, voided.period, sa.func.max(voided.load_id).label("void_before"))
        .where(voided.period.in_(periods), loaded_by(voided.load_id, load_id))
        .where(of_kind(voided_filings, kind))
        .group_by(voided.bank_id, voided.period)
    )
    return read_frame(connection, query)


def _void_rows(table: pa.Table, void: pd.DataFrame) -> pd.Series:
    joined = table.select([*KEY, "load_id"]).to_pandas().reset_index().merge(void, on=KEY)
    return joined["index"][joined["load_id"] < joined["void_before"]]


def _last_void_versions(connection: Connection, kind: FilingKind, period: date) -> dict[str, int]:
    voided = sa.select(voided_filings.c.bank_id).where(
        voided_filings.c.period == period, of_kind(voided_filings, kind)
    )
    query = (
        sa.select(filings.c.bank_id, sa.func.max(filings.c.version).label("version"))
        .where(filings.c.period == period, filings.c.bank_id.in_(voided), of_kind(filings, kind))
        .group_by(filings.c.bank_id)
    )
    return {row.bank_id: row.version for row in connection.execute(query)}


def _from_rows(
    connection: Connection, kind: FilingKind, periods: Sequence[date], bank_ids: Collection[str]
) -> pa.Table:
    wanted = (
        filings.c.period.in_(periods) & filings.c.bank_id.in_(bank_ids) & of_kind(filings, kind)
    )
    query = sa.select(filings, loads.c.loaded_on).join_from(filings, loads, ITS_LOAD).where(wanted)
    rows = read_frame(connection, query.order_by("period", "version"))
    others = pd.DataFrame([each or {} for each in rows["other_figures"]], dtype="float64")
    figures = {
        key: column.to_numpy()
        for key, column in [*rows[[*FIGURE_COLUMNS]].items(), *others.items()]
    }
    columns = {field.name: pa.array(rows[field.name]).cast(field.type) for field in DESCRIPTION}
    return pa.table(columns | figures)
