"""The record of each file taken in, and of the source that it came from."""

from datetime import date, datetime

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from ews.domain.filing_kinds import FilingKind
from ews.domain.loads import InputFile, Load, LoadKind, Source
from ews.store.database import Connection
from ews.store.filings.queries import of_kind
from ews.store.tables.filings import later_supplies, loads, sources


def add_load(
    connection: Connection,
    kind: LoadKind,
    moment: datetime,
    file: InputFile,
    source: str | None = None,
    *,
    first_load_id: int | None = None,
    loaded_on: date | None = None,
) -> Load:
    """Give `loaded_on` only where what an earlier load said is stored anew."""
    loaded_on = loaded_on or moment.date()
    values = {
        "kind": kind,
        "loaded_at": moment,
        "loaded_on": loaded_on,
        "source": source,
        "file": file.name,
        "archived_as": file.archived_as,
        "sha256": file.sha256,
        "read_with": file.read_with,
        "modified_at": file.modified_at,
        "sent_by": file.sent_by,
        "first_load_id": first_load_id,
        "changed_anything": True,
    }
    added = connection.execute(loads.insert().returning(loads.c.load_id), values)
    return Load(added.scalar_one(), kind, moment, loaded_on, file, source, first_load_id)


def mark_unchanged(connection: Connection, load: Load) -> None:
    """Keep a load as a receipt, which starts no new assessment."""
    this = loads.c.load_id == load.load_id
    connection.execute(loads.update().where(this).values(changed_anything=False))


def forget_load(connection: Connection, load: Load) -> None:
    """Drop a load that stored nothing, and whose file has its receipt."""
    connection.execute(loads.delete().where(loads.c.load_id == load.load_id))


def files_by_load(connection: Connection) -> dict[int, str]:
    return {row.load_id: row.file for row in connection.execute(loads.select())}


def amended_periods(connection: Connection, kind: FilingKind, after_load_id: int = 0) -> set[date]:
    query = sa.select(later_supplies.c.period).where(of_kind(later_supplies, kind))
    query = query.where(later_supplies.c.load_id > after_load_id)
    return set(connection.scalars(query.distinct()))


def save_source(connection: Connection, source: Source) -> bool:
    """Record a source as its profile now describes it, and tell whether that is news."""
    described = (source.name, source.rank, source.jurisdiction, dict(source.stand_ins))
    stored = connection.execute(sources.select().where(sources.c.source == source.name)).first()
    if stored == described:
        return False
    insert = upsert_into(connection, sources).values(described)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["source"], set_=insert.excluded)
    )
    return True


def source_ranks(connection: Connection) -> dict[str, int]:
    return {row.source: row.rank for row in connection.execute(sources.select())}


def upsert_into(connection: Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
