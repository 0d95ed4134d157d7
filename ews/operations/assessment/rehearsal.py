"""A run that records nothing, and so may be for any day."""

import logging
from datetime import date

from ews.errors import EwsError
from ews.operations.assessment.assess import assess
from ews.operations.assessment.record import alert_events
from ews.operations.nightly import describe_events
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store import alerts, filings, runs

log = logging.getLogger(__name__)

COLUMNS = ("bank_id", "bank_name", "period", "kind", "severity", "reason")


def rehearse_night(workspace: Workspace, as_of: date | None = None) -> Listing:
    """Return what a run would find in the filings already loaded, worst first."""
    as_of = as_of or workspace.today()
    with workspace.database.reading() as connection:
        if not filings.periods_available(connection, as_of):
            raise EwsError(f"No filing is available as of {as_of}. Load some with `ews ingest`.")
        last_assessed = runs.last_day_assessed(connection)
    found = assess(workspace, as_of, last_assessed, store_model=False)
    log.info(
        "Dry run as of %s, on the filings of %s: %s of %s banks flagged. Nothing is recorded.",
        as_of,
        found.calendar.period,
        f"{found.scores['flagged'].sum():,}",
        f"{len(found.scores):,}",
    )
    standing_alerts = []
    if as_of >= (last_assessed or as_of):
        with workspace.database.reading() as connection:
            standing_alerts = alerts.standing_alerts(connection)
            log.info(describe_events(alert_events(workspace, connection, found)))
    rank = found.scores["rank"].dropna().to_dict()
    worst_first = sorted(
        found.findings(standing_alerts),
        key=lambda each: (-each.severity.level, rank.get(each.bank_id, len(rank) + 1)),
    )
    return Listing.of_records(
        COLUMNS, (vars(each) | vars(found.banks[each.bank_id]) for each in worst_first)
    )
