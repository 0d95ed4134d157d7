"""The files on record, and their withdrawal. Nothing here needs pandas."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from ews.domain.loads import InputFile, ListedLoad, Load
from ews.sector.files import FileHistory
from ews.store.database import Connection, fetch
from ews.store.tables.filings import (
    filings,
    later_supplies,
    load_periods,
    loads,
    set_aside,
    withdrawals,
)

WITH_WITHDRAWALS = loads.outerjoin(withdrawals, withdrawals.c.load_id == loads.c.load_id)
IS_WITHDRAWN = withdrawals.c.load_id.is_not(None)


def file_history(connection: Connection) -> FileHistory:
    query = sa.select(loads, IS_WITHDRAWN.label("is_withdrawn")).select_from(WITH_WITHDRAWALS)
    return FileHistory(
        Load(
            row.load_id,
            row.kind,
            row.loaded_at,
            row.loaded_on,
            InputFile(row.file, row.archived_as, row.sha256, row.read_with, row.modified_at),
            row.source,
            row.first_load_id,
            row.is_withdrawn,
        )
        for row in connection.execute(query.order_by(loads.c.load_id))
    )


def files_with_figures_of(connection: Connection, bank_ids: Collection[str]) -> set[int]:
    """Return the files that gave or amended one of their filings, or had one set aside."""
    supplies = (
        sa.select(table.c.load_id).where(table.c.bank_id.in_(bank_ids))
        for table in (filings, later_supplies, set_aside)
    )
    file_id = sa.func.coalesce(loads.c.first_load_id, loads.c.load_id)
    query = sa.select(file_id).where(loads.c.load_id.in_(sa.union(*supplies)))
    return set(connection.scalars(query))


def list_loads(connection: Connection) -> list[ListedLoad]:
    """Return each file once, the latest first, with the periods in which it changed a filing."""
    decision, reading = loads.alias(), loads.alias()
    file_id = sa.func.coalesce(reading.c.first_load_id, reading.c.load_id)
    spans = (
        sa.select(
            file_id.label("file_id"),
            sa.func.min(load_periods.c.period).label("first_period"),
            sa.func.max(load_periods.c.period).label("last_period"),
        )
        .join_from(load_periods, reading)
        .group_by(file_id)
        .subquery()
    )
    status = sa.case(
        (IS_WITHDRAWN, "withdrawn"), (loads.c.kind == "refusal", "refused"), else_="in use"
    )
    query = (
        sa.select(
            *loads.c[
                "load_id", "loaded_at", "file", "kind", "source", "modified_at", "archived_as"
            ],
            *spans.c["first_period", "last_period"],
            *withdrawals.c["withdrawn_by", "reason"],
            loads.c.sent_by,
            status.label("status"),
            decision.c.loaded_at.label("withdrawn_at"),
        )
        .select_from(WITH_WITHDRAWALS)
        .outerjoin(decision, decision.c.load_id == withdrawals.c.decision_load_id)
        .outerjoin(spans, spans.c.file_id == loads.c.load_id)
        .where(loads.c.kind != "decision", loads.c.first_load_id.is_(None))
    )
    return fetch(connection, ListedLoad, query.order_by(loads.c.load_id.desc()))


def add_withdrawals(
    connection: Connection, withdrawn: Iterable[Load], decision: Load, *, by: str, reason: str
) -> None:
    insert = withdrawals.insert().values(
        decision_load_id=decision.load_id, withdrawn_by=by, reason=reason
    )
    connection.execute(insert, [{"load_id": load.load_id} for load in withdrawn])
