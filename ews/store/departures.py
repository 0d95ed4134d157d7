"""The banks that runs found to have left the sector."""

from collections.abc import Collection, Iterable
from datetime import date

import sqlalchemy as sa

from ews.domain.alerts import Departure, LastKnown
from ews.domain.reasons import ExitRecorded
from ews.domain.vocabulary import EXITS, Ending
from ews.sector.events import clean_events
from ews.store.database import Connection, as_stored, fetch
from ews.store.filings import bank_name
from ews.store.runs import assessment_on
from ews.store.tables.filings import banks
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
    found = {e.bank_id: e for e in fetch(connection, Departure, query.order_by(left.run_id))}
    unseen = set(bank_ids or ()) - set(found)
    return found | (_from_events(connection, unseen, as_of) if unseen else {})


def _from_events(
    connection: Connection, bank_ids: Collection[str], as_of: date | None
) -> dict[str, Departure]:
    """A bank that left before the first run, or under format 0001, has only its loaded exit."""
    from ews.store.filings.register import read_events

    if (run := assessment_on(connection, as_of)) is None:
        return {}
    reported = read_events(connection, run.as_of, run.last_load_id, bank_ids)
    filed = sa.select(*banks.c["bank_id", "last_period"]).where(banks.c.bank_id.in_(bank_ids))
    events = clean_events(reported, {key: day for key, day in connection.execute(filed) if day})
    return {
        bank_id: Departure(bank_id, bank_name(connection, bank_id), how, ExitRecorded(how, day))
        for bank_id, day, event in events
        if event in EXITS
        for how in [Ending(event)]
    }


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
