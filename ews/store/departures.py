"""The banks that runs found to have left the sector."""

from collections.abc import Collection, Iterable
from datetime import date

import sqlalchemy as sa

from ews.domain.alerts import Departure, LastKnown
from ews.domain.vocabulary import Ending
from ews.store.database import Connection, as_stored, fetch
from ews.store.runs import assessment_on
from ews.store.tables.runs import counts, departures, scores


def record(connection: Connection, left: Iterable[Departure], on: date, run_id: int) -> None:
    if rows := list(map(as_stored, left)):
        connection.execute(departures.insert().values(happened_on=on, run_id=run_id), rows)


def latest(
    connection: Connection, bank_ids: Collection[str] | None = None, as_of: date | None = None
) -> dict[str, Departure]:
    """Return each bank's last departure up to a day. It may have come back since."""
    left = departures.c
    query = sa.select(departures).where(
        counts(left.run_id), left.happened_on <= (as_of or date.max)
    )
    if bank_ids is not None:
        query = query.where(left.bank_id.in_(bank_ids))
    return {e.bank_id: e for e in fetch(connection, Departure, query.order_by(left.run_id))}


def last_known(connection: Connection) -> dict[str, LastKnown]:
    """Return the banks that were live at the last assessment, and those that had left by then."""
    last = assessment_on(connection)
    if last is None:
        return {}
    scored = sa.select(*scores.c["bank_id", "bank_name"]).where(
        scores.c.assessment_id == last.assessment_id
    )
    return {
        **{e.bank_id: LastKnown(e.bank_name, Ending.STOPPED_FILING) for e in last.stopped_filing},
        **{key: LastKnown(e.bank_name, e.ending) for key, e in latest(connection).items()},
        **{key: LastKnown(e.bank_name, None) for key, e in (last.unscored_filers or {}).items()},
        **{key: LastKnown(name, None) for key, name in connection.execute(scored)},
    }
