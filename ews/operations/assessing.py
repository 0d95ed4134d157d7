"""The middle of a night: read the sector and the model, call `assess`, and record the result."""

from dataclasses import dataclass, replace
from datetime import date

from ews.alerts.departures import departures_among
from ews.assess import Assessment, assess
from ews.domain.alerts import AlertChange, AlertFilter
from ews.domain.filing_kinds import CONSOLIDATED_MAIN, SOLO_MAIN
from ews.domain.runs import RecordedAssessment
from ews.domain.trouble import Origin
from ews.operations import freshness
from ews.operations.scenarios import SHIPPED, USUAL_SCENARIO
from ews.operations.train import model_for_run, stored_model
from ews.operations.workspace import Workspace
from ews.sector.merge import KEY
from ews.store import alert_queries, alerts, assignments, departures, filings, models, runs
from ews.store.assessments import record_assessment
from ews.store.database import Connection
from ews.store.filings.columns import file_columns
from ews.store.filings.register import last_periods_ever
from ews.store.measures import add_checks, find_measures
from ews.store.sector import SectorReader
from ews.store.trouble import replace_trouble
from ews.stress.figures import under_stress
from ews.stress.scenario import Scenario
from ews.version import __version__

# Each run scores this many challengers at most, the newest.
CHALLENGERS_SCORED = 3


@dataclass(frozen=True)
class Assessed:
    """An assessment, and what the workspace held when it was made."""

    assessment: Assessment
    no_model_because: str | None
    last_load_id: int
    next_available_on: date | None
    fingerprint: str


def assess_workspace(workspace: Workspace, as_of: date, *, store_model: bool) -> Assessed:
    model, no_model_because = model_for_run(workspace, as_of, store=store_model)
    with workspace.database.reading() as connection:
        sector = SectorReader(connection, workspace.settings, as_of).recent_sector()
        latest = sector.filings[KEY].drop_duplicates("bank_id", keep="last")
        is_consolidated = latest["bank_id"].isin(sector.on_consolidated)
        columns = file_columns(connection, SOLO_MAIN, latest[~is_consolidated])
        columns |= file_columns(connection, CONSOLIDATED_MAIN, latest[is_consolidated])
        sector = replace(sector, file_columns=columns)
        load_id = filings.last_load_id(connection)
        next_available_on = filings.next_available_on(connection, as_of)
        model_id = model.model_id if model else None
        fingerprint = freshness.fingerprint(connection, workspace.settings, model_id, as_of)
        measures = find_measures(connection, as_of, as_of=as_of)
    assessment = assess(sector, model, workspace.settings, measures)
    return Assessed(assessment, no_model_because, load_id, next_available_on, fingerprint)


def record(
    workspace: Workspace, assessed: Assessed, run_id: int
) -> tuple[RecordedAssessment, list[AlertChange]]:
    """Alerts are decided under the write lock, so nothing that a person just did is overruled."""
    assessment, as_of = assessed.assessment, assessed.assessment.sector.as_of
    # Worked out first, so that other writers do not wait for it.
    assessment.findings()
    trouble, figures = assessment.trouble, assessment.sector_figures
    stressed = under_stress(assessment, Scenario.from_toml(SHIPPED / f"{USUAL_SCENARIO}.toml"))
    with workspace.database.writing() as connection:
        changes = assessment.alert_changes(alerts.standing_alerts(connection))
        assignments.carry_over(connection, assessment.sector.present_ids, as_of, workspace.now())
        alerts.record_events(connection, changes, as_of, workspace.now(), run_id=run_id)
        challengers = {
            model_id: assessment.verdicts_of(stored_model(connection, model_id))
            for model_id in models.challenger_ids(connection, as_of)[:CHALLENGERS_SCORED]
        }
        _record_departures(connection, assessment, run_id)
        heading = _heading(connection, assessed)
        record_assessment(connection, heading, assessment, figures, challengers, stressed)
        add_checks(connection, heading.assessment_id, assessment.measure_checks)
        replace_trouble(connection, Origin.ASSESSMENT, trouble, workspace.now())
        runs.link_run(connection, run_id, heading.assessment_id)
    return heading, changes


def _record_departures(connection: Connection, assessment: Assessment, run_id: int) -> None:
    known, on_file = departures.last_known(connection), last_periods_ever(connection)
    exits, stopped = assessment.population.exits, assessment.population.stopped
    left = departures_among(known, assessment.banks, exits, stopped, on_file)
    departures.record(connection, left, assessment.sector.as_of, run_id)


def _heading(connection: Connection, assessed: Assessed) -> RecordedAssessment:
    assessment, sector = assessed.assessment, assessed.assessment.sector
    model_id = assessment.model.model_id if assessment.model else None
    on_alert = alert_queries.worst_severities(connection, AlertFilter())
    assets = {key: s.total_assets for key, s in assessment.scores.items() if s.total_assets}
    # A group is never counted with its members.
    assets = {key: each for key, each in assets.items() if key not in sector.counted_in_parent}
    expiries = (assessed.next_available_on, assessment.next_overdue_on)
    return RecordedAssessment(
        assessment_id=runs.next_assessment_id(connection),
        as_of=sector.as_of,
        period=assessment.calendar.period,
        months_per_filing=assessment.calendar.months_per_filing,
        jurisdiction=sector.jurisdiction,
        model_id=model_id,
        no_model_because=assessed.no_model_because,
        last_load_id=assessed.last_load_id,
        fingerprint=assessed.fingerprint,
        expires_on=min(filter(None, expiries), default=None),
        banks=len(assessment.scores),
        banks_flagged=int(assessment.verdicts["flagged"].sum()),
        banks_on_alert=len(on_alert),
        total_assets=sum(assets.values()) or None,
        assets_on_alert=sum(assets.get(key, 0.0) for key in on_alert) if assets else None,
        indicators=list(assessment.standing.indicators.values()),
        stand_ins=dict(sector.stand_ins),
        rules=assessment.rules.headings,
        stopped_filing=assessment.population.lately_stopped,
        unscored_filers=assessment.unscored_filers,
        counted_in_parent=sorted(sector.counted_in_parent),
        program_version=__version__,
    )
