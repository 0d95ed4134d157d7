"""Whether the last assessment still holds, decided without reading any filing."""

import hashlib
import json
from datetime import date

from ews.domain.runs import RecordedAssessment
from ews.operations.workspace import Workspace
from ews.settings import Settings
from ews.store import alerts, filings, measures, models, runs
from ews.store.database import Connection
from ews.version import __version__

# These tables of ews.toml have no bearing on any score or alert.
UNRELATED_SETTINGS = {"database_url", "timezone", "fetch", "reports", "schedule", "web", "notify"}


def fingerprint(
    connection: Connection, settings: Settings, model_id: int | None, as_of: date
) -> str:
    """Sum up all that an assessment depends on, but for the calendar."""
    stored = filings.last_load_id(connection), models.governance_fingerprint(connection)
    related = settings.model_dump(mode="json", exclude=UNRELATED_SETTINGS)
    inputs: list[object] = [__version__, *stored, model_id, related]
    # Voiding a run takes back what it did to the alerts, so they are decided afresh.
    inputs += runs.void_run_ids(connection)
    inputs += measures.terms_that_runs_read(connection, as_of)
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def stands(
    workspace: Workspace, connection: Connection, assessment: RecordedAssessment, as_of: date
) -> bool:
    ends = (assessment.expires_on, alerts.next_reminder(connection, assessment.as_of))
    if any(day and day <= as_of for day in ends):
        return False
    model_id = models.active_model_id(connection, as_of)
    return assessment.fingerprint == fingerprint(connection, workspace.settings, model_id, as_of)
