"""Writing an assessment, and the alert events that follow from it, in one transaction."""

from ews.alerts.episodes import AlertChange, decide_alerts
from ews.operations.assessment.assess import Assessment
from ews.operations.assessment.score_sheet import peer_groups
from ews.operations.models import record_challengers
from ews.operations.workspace import Workspace
from ews.store import alerts, runs
from ews.store.bulk import insert_frame
from ews.store.database import Connection, Record
from ews.store.scores import add_peer_bands
from ews.store.tables.runs import scores
from ews.version import __version__


def alert_events(
    workspace: Workspace, connection: Connection, found: Assessment
) -> list[AlertChange]:
    standing_alerts = alerts.standing_alerts(connection)
    return decide_alerts(
        standing_alerts,
        found.findings(standing_alerts),
        found.banks,
        found.exits,
        found.sector.as_of,
        workspace.settings.alerts.sound_filings_to_clear,
    )


def record(
    workspace: Workspace, found: Assessment, run_id: int, fingerprint: str
) -> tuple[Record, list[AlertChange]]:
    """Alerts are decided under the write lock, so nothing that a person just did is overruled."""
    with workspace.database.writing() as connection:
        assessment_id = runs.add_assessment(connection, _heading(found, fingerprint))
        insert_frame(connection, scores, found.scores.reset_index(), assessment_id=assessment_id)
        add_peer_bands(connection, assessment_id, peer_groups(found.standing))
        record_challengers(
            connection, assessment_id, found.sector, found.standing, workspace.settings
        )
        events = alert_events(workspace, connection, found)
        alerts.record_events(connection, events, found.sector.as_of, workspace.now(), run_id=run_id)
        banks, assets = alerts.exposure(connection, assessment_id)
        if assets is None and found.scores["total_assets"].notna().any():
            assets = 0.0
        runs.update_assessment(
            connection, assessment_id, banks_on_alert=banks, assets_on_alert=assets
        )
        runs.update_run(connection, run_id, assessment_id=assessment_id)
        return runs.assessment_by_id(connection, assessment_id), events


def _heading(found: Assessment, fingerprint: str) -> Record:
    return {
        "as_of": found.sector.as_of,
        "period": found.calendar.period,
        "months_per_filing": found.sector.months_per_filing,
        "jurisdiction": found.sector.jurisdiction,
        "model_id": found.model_id,
        "no_model_because": found.no_model_because,
        "last_load_id": found.last_load_id,
        "fingerprint": fingerprint,
        "expires_on": found.expires_on,
        "banks": len(found.scores),
        "banks_flagged": int(found.scores["flagged"].sum()),
        "banks_on_alert": 0,
        "total_assets": float(found.scores["total_assets"].sum()) or None,
        "indicators": [each.to_json() for each in found.standing.indicators.values()],
        "rules": found.rules.rules,
        "stopped_filing": found.stopped_filing,
        "program_version": __version__,
    }
