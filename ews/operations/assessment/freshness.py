"""Whether the last assessment still holds, decided without reading any filing."""

import hashlib
import json
from datetime import date

from ews.operations.workspace import Workspace
from ews.sector.calendar import Calendar
from ews.store import alerts, filings, models
from ews.store.database import Connection, Record
from ews.version import __version__

# These tables of ews.toml have no bearing on any score or alert.
UNRELATED_SETTINGS = {"database_url", "timezone", "fetch", "reports", "schedule", "web", "notify"}


def fingerprint(workspace: Workspace, last_load_id: int, model_id: int | None) -> str:
    """Sum up all that an assessment depends on, but for the date."""
    with workspace.database.reading() as connection:
        governance = models.governance_fingerprint(connection)
    settings = workspace.settings.model_dump(mode="json", exclude=UNRELATED_SETTINGS)
    inputs = [__version__, last_load_id, model_id, governance, settings]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def stands(workspace: Workspace, connection: Connection, assessment: Record, as_of: date) -> bool:
    ends = (assessment["expires_on"], alerts.next_reminder(connection, assessment["as_of"]))
    if any(day and day <= as_of for day in ends):
        return False
    now = filings.last_load_id(connection), models.active_model_id(connection, as_of)
    return bool(assessment["fingerprint"] == fingerprint(workspace, *now))


def staleness(workspace: Workspace, assessment: Record, as_of: date) -> str | None:
    settings = workspace.settings
    calendar = Calendar(
        assessment["period"], assessment["months_per_filing"], settings.filing_due_days
    )
    return calendar.staleness(as_of, settings.publication_lag_days)
