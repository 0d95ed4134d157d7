"""The table of banks: each one's latest name, and bounds over all that it has filed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from ews.sector.jump_review import AssetRange
from ews.store.bulk import insert_columns, insert_frame
from ews.store.database import Connection
from ews.store.filings.loads import (
    upsert_into,
)
from ews.store.tables.filings import banks, known_names


def stored_bank_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(sa.select(banks.c.bank_id)))


def add_banks(connection: Connection, bank_ids: list[str]) -> None:
    insert_columns(connection, banks, pa.table({"bank_id": bank_ids, "bank_name": bank_ids}))


def name_banks(connection: Connection, rows: pd.DataFrame, dated_by: str) -> None:
    """Keep each bank's names and go by the latest, from rows of bank_id, bank_name and a date."""
    names = rows[["bank_id", "bank_name"]].assign(named_on=rows[dated_by])
    in_order = names.dropna().sort_values("named_on", kind="stable")
    distinct = in_order.drop_duplicates(["bank_id", "bank_name"], keep="last")
    with _staged(connection, distinct[["bank_id", "bank_name"]]) as new:
        # SQLite needs the WHERE to tell ON CONFLICT from a join.
        named = sa.select(new).where(new.c.bank_name != new.c.bank_id)
        insert = upsert_into(connection, known_names).from_select(new.c.keys(), named)
        connection.execute(insert.on_conflict_do_nothing())
    latest = distinct.drop_duplicates("bank_id", keep="last")
    with _staged(connection, latest) as new:
        connection.execute(
            banks.update()
            .where(banks.c.bank_id == new.c.bank_id)
            .where(banks.c.named_on.is_(None) | (banks.c.named_on <= new.c.named_on))
            .values(bank_name=new.c.bank_name, named_on=new.c.named_on)
        )


def forget_summaries(connection: Connection, bank_ids: Iterable[str]) -> None:
    """Clear some banks' bounds, and let any name replace theirs, to work these out anew."""
    cleared = dict.fromkeys(["named_on", "last_period", "least_assets", "most_assets"])
    with _staged(connection, pd.DataFrame({"bank_id": sorted(bank_ids)}, dtype="str")) as chosen:
        update = banks.update().where(banks.c.bank_id == chosen.c.bank_id)
        connection.execute(update.values(cleared))
        connection.execute(known_names.delete().where(known_names.c.bank_id.in_(sa.select(chosen))))


def widen_bounds(connection: Connection, versions: pd.DataFrame) -> None:
    """Stretch the banks' bounds over new rows of bank_id, period and total_assets."""
    positive = versions.assign(total_assets=versions["total_assets"].where(lambda a: a > 0))
    bounds = positive.groupby("bank_id", as_index=False).agg(
        last_period=("period", "max"),
        least_assets=("total_assets", "min"),
        most_assets=("total_assets", "max"),
    )
    with _staged(connection, bounds) as staged:
        widened = {}
        for name in ("last_period", "least_assets", "most_assets"):
            old, new = banks.c[name], staged.c[name]
            is_beyond = new < old if name == "least_assets" else new > old
            widened[name] = sa.case((old.is_(None) | is_beyond, new), else_=old)
        connection.execute(
            banks.update().where(banks.c.bank_id == staged.c.bank_id).values(widened)
        )


def set_bounds(connection: Connection, bounds: Iterable[AssetRange]) -> None:
    rows = pd.DataFrame(bounds, columns=AssetRange._fields)
    with _staged(connection, rows) as new:
        connection.execute(
            banks.update()
            .where(banks.c.bank_id == new.c.bank_id)
            .values(least_assets=new.c.least_assets, most_assets=new.c.most_assets)
        )


def banks_spanning(connection: Connection, factor: float) -> set[str]:
    """Return the banks whose greatest assets are at least some factor times their least."""
    query = sa.select(banks.c.bank_id).where(banks.c.most_assets >= factor * banks.c.least_assets)
    return set(connection.scalars(query))


@contextmanager
def _staged(connection: Connection, rows: pd.DataFrame) -> Iterator[sa.Table]:
    """Hold some columns of banks in a temporary table, so that one statement updates them all."""
    columns = (sa.Column(name, banks.c[name].type) for name in rows.columns)
    table = sa.Table("staged_banks", sa.MetaData(), *columns, prefixes=["TEMPORARY"])
    table.create(connection)
    insert_frame(connection, table, rows)
    yield table
    table.drop(connection)
