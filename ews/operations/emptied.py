"""The night after the last filing was withdrawn, when there is no sector to assess."""

from datetime import date

from msgspec.structs import replace

from ews.alerts.departures import departures_among
from ews.alerts.episodes import decide_alerts
from ews.domain.alerts import AlertChange, AlertFilter
from ews.domain.runs import RecordedAssessment
from ews.domain.trouble import Origin
from ews.domain.vocabulary import AlertKind
from ews.operations.workspace import Workspace
from ews.store import alert_queries, alerts, departures, filings, runs
from ews.store.trouble import replace_trouble


def record_no_banks(
    workspace: Workspace, last: RecordedAssessment, as_of: date, run_id: int
) -> list[AlertChange]:
    """Close the alerts that rested on filings, and put an end to the last scores."""
    with workspace.database.writing() as connection:
        # A row that is still set aside may be an alert's evidence.
        in_doubt = {e.bank_id for e in filings.open_rejections(connection, as_of) if e.bank_id}
        standing = [e for e in alerts.standing_alerts(connection) if e.bank_id not in in_doubt]
        standing = [each for each in standing if each.kind != AlertKind.UNMET_MEASURE]
        never_filed = {each.bank_id: date.min for each in standing}
        changes = decide_alerts(standing, [], {}, {}, as_of, last_filed=never_filed)
        alerts.record_events(connection, changes, as_of, workspace.now(), run_id=run_id)
        left = list(departures_among(departures.last_known(connection), in_doubt, {}, (), ()))
        departures.record(connection, left, as_of, run_id)
        replace_trouble(connection, Origin.ASSESSMENT, [], workspace.now())
        if last.banks or changes or left:
            last = replace(
                last,
                assessment_id=runs.next_assessment_id(connection),
                as_of=as_of,
                last_load_id=filings.last_load_id(connection),
                fingerprint="",
                banks=0,
                banks_flagged=0,
                banks_on_alert=len(alert_queries.worst_severities(connection, AlertFilter())),
                total_assets=None,
                assets_on_alert=None,
                stopped_filing=[],
                unscored_filers=None,
            )
            runs.add_assessment(connection, last)
        runs.link_run(connection, run_id, last.assessment_id)
    return changes
