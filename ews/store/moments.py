"""Putting right the moments that a clock set ahead gave."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from ews.store.database import Connection


def pull_back_moments(connection: Connection, now: datetime, *columns: sa.Column[datetime]) -> None:
    """Keep them in their order, but let anything that comes from now on be the later."""
    ahead = {at for each in columns for at in connection.scalars(sa.select(each).where(each > now))}
    for place, moment in enumerate(sorted(ahead, reverse=True), 1):
        for column in columns:
            change = column.table.update().where(column == moment)
            connection.execute(change.values({column: now - timedelta(microseconds=place)}))
