"""Putting right the days of loads that were made with the clock set ahead."""

from datetime import date, datetime

import pyarrow as pa
import sqlalchemy as sa
from pyarrow import compute

from ews.domain.filing_kinds import KIND_COLUMNS, FilingKind
from ews.store.database import Connection
from ews.store.filings.blocks import DAY, read_blocks, write_block
from ews.store.guards import keeping_in_step
from ews.store.moments import pull_back_moments
from ews.store.tables.filings import filings, load_periods, loads, set_aside


def redate_loads(connection: Connection, now: datetime) -> int:
    """Date today what was loaded after today, and return how many loads that was.

    No filing becomes available before its period's end.
    """
    today = now.date()
    pull_back_moments(connection, now, loads.c.loaded_at, loads.c.modified_at)
    ahead = loads.c.loaded_on > today
    misdated = sa.select(loads.c.load_id).where(ahead)
    of_them = sa.select(*load_periods.c["period", *KIND_COLUMNS]).distinct()
    for period, *named in connection.execute(
        of_them.where(load_periods.c.load_id.in_(misdated))
    ).all():
        kind = FilingKind(*named)
        (block,) = read_blocks(connection, kind, [period])
        block = _no_later(_no_later(block, "loaded_on", today), "available_on", max(period, today))
        write_block(connection, kind, period, block, replacing=True)
    with keeping_in_step(connection):
        for table, column in (
            (filings, filings.c.available_on),
            (load_periods, load_periods.c.available_on),
            (set_aside, set_aside.c.available_on),
            (set_aside, set_aside.c.closed_from),
        ):
            day = sa.case((table.c.period > today, table.c.period), else_=today)
            connection.execute(table.update().where(column > day).values({column: day}))
        return connection.execute(loads.update().where(ahead).values(loaded_on=today)).rowcount


def _no_later(block: pa.Table, name: str, day: date) -> pa.Table:
    days = compute.min_element_wise(block[name], pa.scalar(day).cast(DAY))
    return block.set_column(block.column_names.index(name), name, days)
