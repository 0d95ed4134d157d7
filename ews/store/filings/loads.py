"""The record of each file taken in, and of the sources and banks that files name."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any

import pandas as pd
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from ews.filings.delivery import Source
from ews.store.database import Connection
from ews.store.tables.filings import banks, later_supplies, loads, sources


@dataclass(frozen=True)
class Origin:
    """The file behind a load."""

    file: str
    archived_as: str | None = None
    sha256: str | None = None
    read_with: str | None = None


@dataclass(frozen=True)
class Load:
    load_id: int
    loaded_on: date
    origin: Origin
    source: str | None


def add_load(
    connection: Connection, kind: str, moment: datetime, origin: Origin, source: str | None = None
) -> Load:
    values = {"kind": kind, "loaded_at": moment, "loaded_on": moment.date(), "source": source}
    insert = loads.insert().returning(loads.c.load_id)
    added = connection.execute(insert, values | asdict(origin) | {"changed_anything": True})
    return Load(added.scalar_one(), moment.date(), origin, source)


def mark_unchanged(connection: Connection, load: Load) -> None:
    """Keep a load that changed nothing as a receipt, unless its file has one already."""
    this = loads.c.load_id == load.load_id
    same_file = sa.select(sa.func.count()).where(loads.c.sha256 == load.origin.sha256)
    if connection.scalar(same_file) == 1:
        connection.execute(loads.update().where(this).values(changed_anything=False))
    else:
        connection.execute(loads.delete().where(this))


def files_by_load(connection: Connection) -> dict[int, str]:
    return {row.load_id: row.file for row in connection.execute(loads.select())}


def amended_periods(connection: Connection) -> set[date]:
    return set(connection.scalars(sa.select(later_supplies.c.period).distinct()))


def save_source(connection: Connection, source: Source) -> bool:
    """Record a source as its profile now describes it, and tell whether that is news."""
    described = (source.name, source.rank, source.jurisdiction, dict(source.stand_ins))
    stored = connection.execute(sources.select().where(sources.c.source == source.name)).first()
    if stored == described:
        return False
    insert = _insert(connection, sources).values(described)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["source"], set_=insert.excluded)
    )
    return True


def source_ranks(connection: Connection) -> dict[str, int]:
    return {row.source: row.rank for row in connection.execute(sources.select())}


def stored_bank_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(sa.select(banks.c.bank_id)))


def add_banks(connection: Connection, bank_ids: Iterable[str]) -> None:
    connection.execute(banks.insert(), [{"bank_id": each, "bank_name": each} for each in bank_ids])


def name_banks(connection: Connection, names: pd.DataFrame) -> None:
    """Take the latest of each bank's names, from rows of bank_id, bank_name and named_on."""
    in_order = names.dropna().sort_values("named_on", kind="stable")
    latest = in_order.drop_duplicates("bank_id", keep="last")
    day = sa.bindparam("new_named_on", type_=sa.Date)
    update = banks.update().where(banks.c.named_on.is_(None) | (banks.c.named_on <= day))
    _update_banks(
        connection,
        update.values(bank_name=sa.bindparam("new_bank_name"), named_on=day),
        latest.assign(named_on=latest["named_on"].dt.date),
    )


def widen_bounds(connection: Connection, versions: pd.DataFrame) -> None:
    """Stretch the banks' bounds over new rows of bank_id, period and total_assets."""
    positive = versions.assign(total_assets=versions["total_assets"].where(lambda a: a > 0))
    bounds = positive.groupby("bank_id", as_index=False).agg(
        last_period=("period", "max"),
        least_assets=("total_assets", "min"),
        most_assets=("total_assets", "max"),
    )
    widened = {}
    for name in ("last_period", "least_assets", "most_assets"):
        old, new = banks.c[name], sa.bindparam(f"new_{name}", type_=banks.c[name].type)
        is_beyond = new < old if name == "least_assets" else new > old
        widened[name] = sa.case((old.is_(None) | is_beyond, new), else_=old)
    bounds["last_period"] = bounds["last_period"].dt.date
    _update_banks(connection, banks.update().values(widened), bounds)


def set_bounds(connection: Connection, bounds: list[tuple[str, float, float]]) -> None:
    columns = ["least_assets", "most_assets"]
    update = banks.update().values({name: sa.bindparam(f"new_{name}") for name in columns})
    _update_banks(connection, update, pd.DataFrame(bounds, columns=["bank_id", *columns]))


def banks_spanning(connection: Connection, factor: float) -> set[str]:
    """Return the banks whose greatest assets are at least some factor times their least."""
    query = sa.select(banks.c.bank_id).where(banks.c.most_assets >= factor * banks.c.least_assets)
    return set(connection.scalars(query))


def _update_banks(connection: Connection, update: sa.Update, rows: pd.DataFrame) -> None:
    names = [f"new_{column}" for column in rows.columns]
    values = [dict(zip(names, row, strict=True)) for row in rows.to_numpy(object, na_value=None)]
    if values:
        connection.execute(update.where(banks.c.bank_id == sa.bindparam("new_bank_id")), values)


def _insert(connection: Connection, table: sa.Table) -> Any:
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
