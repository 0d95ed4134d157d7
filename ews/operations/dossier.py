"""Reading what runs recorded about a bank, for its report or page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from ews.domain.alerts import AlertEvent, AlertFilter, in_order_of_gravity
from ews.domain.banks import by_bank
from ews.domain.periods import MONTHS_PER_FILING
from ews.domain.runs import RecordedAssessment
from ews.domain.scores import Score, Trail, UnscoredFiler
from ews.errors import NotFoundError
from ews.operations.workspace import Workspace
from ews.reports.bank_record import NO_TRAIL
from ews.reports.dossier import Dossier
from ews.store import alert_queries, assignments, departures, runs
from ews.store import scores as store
from ews.store.bank_ids import all_ids, find_bank_on
from ews.store.database import Connection
from ews.store.filings import known_aliases
from ews.store.measures import find_measures
from ews.store.models import model_summary


def load_dossier(workspace: Workspace, bank_id: str, as_of: date | None = None) -> Dossier:
    """Return one bank's dossier, now or as it stood on a day."""
    with workspace.database.reading() as connection:
        bank_id = find_bank_on(connection, bank_id, as_of)
        assessment = runs.assessment_on(connection, as_of)
        if assessment is None:
            raise NotFoundError(f"No run has scored the banks{f' by {as_of}' if as_of else ''}.")
        return load_dossiers(workspace, connection, assessment, [bank_id], as_of)[0]


def load_dossiers(
    workspace: Workspace,
    connection: Connection,
    assessment: RecordedAssessment,
    bank_ids: Sequence[str],
    as_of: date | None = None,
) -> list[Dossier]:
    """Return dossiers in the order asked. A bank that has left is shown as it was last scored."""
    found = _assessed(workspace, connection, assessment, bank_ids, as_of)
    shown = {key for key, each in found.items() if each.score or each.filed_beside}
    unscored = [each for each in bank_ids if each not in shown]
    left = departures.latest(connection, unscored, as_of) if unscored else {}
    for bank_id in unscored:
        if last := store.last_assessment_of(connection, bank_id, assessment.assessment_id):
            earlier = runs.assessment_by_id(connection, last)
            dossier = _assessed(workspace, connection, earlier, [bank_id], as_of)[bank_id]
            found[bank_id] = replace(dossier, has_left=True, departure=left.get(bank_id))
        elif bank_id in found:
            found[bank_id] = replace(found[bank_id], departure=left.get(bank_id))
        else:
            raise NotFoundError(
                f"Bank {bank_id} was not live in any run up to {assessment.as_of}, so there is"
                " nothing to report. `ews ratios --bank` shows its figures."
            )
    return [found[bank_id] for bank_id in bank_ids]


def _assessed(
    workspace: Workspace,
    connection: Connection,
    assessment: RecordedAssessment,
    bank_ids: Sequence[str],
    as_of: date | None,
) -> dict[str, Dossier]:
    """Return dossiers on those of the banks that have a score, an alert or other filings."""
    assessment_id, model_id = assessment.assessment_id, assessment.model_id
    scores = {s.bank_id: s for s in store.scores_in(connection, Score, assessment_id, bank_ids)}
    alerts = by_bank(alert_queries.find_alerts(connection, AlertFilter(as_of=as_of), bank_ids))
    events = _events_under_any_id(connection, bank_ids, as_of)
    assigned = assignments.by_bank(connection, bank_ids, as_of)
    groups = {score.peer_group for score in scores.values()}
    peers = store.peer_groups_in(connection, assessment_id, groups)
    trails = store.trails_in(connection, assessment, scores)
    if scores and not trails:
        trails = _unrecorded_trails(workspace, connection, assessment, scores)
    measures = find_measures(connection, as_of or workspace.today(), as_of=as_of, bank_ids=bank_ids)
    model = model_summary(connection, model_id) if model_id else None
    banks_ranked = store.banks_ranked(connection, assessment_id)
    filers = assessment.unscored_filers or {}
    named: dict[str, Score | UnscoredFiler | AlertEvent] = {
        **{key: each[-1] for key, each in events.items()},
        **{key: filers[key] for key in bank_ids if key in filers},
        **scores,
    }
    return {
        bank_id: Dossier(
            bank_id=bank_id,
            bank_name=named[bank_id].bank_name,
            assessment=assessment,
            model=model,
            banks_ranked=banks_ranked,
            amount_unit=workspace.settings.amount_unit,
            alerts=in_order_of_gravity(alerts.get(bank_id, [])),
            events=events.get(bank_id, []),
            assignments=assigned.get(bank_id, ()),
            score=score,
            peers=peers[score.peer_group] if score else None,
            trail=trails.get(bank_id, NO_TRAIL),
            measures=[each for each in measures if each.bank_id == bank_id],
        )
        for bank_id in named
        for score in [scores.get(bank_id)]
    }


def _events_under_any_id(
    connection: Connection, bank_ids: Sequence[str], as_of: date | None
) -> dict[str, list[AlertEvent]]:
    """Leave out the banks that have none."""
    present, found = known_aliases(connection, "id"), defaultdict(list)
    for each in alert_queries.events(
        connection, bank_ids=all_ids(connection, bank_ids), until=as_of
    ):
        found[present.get(each.bank_id, each.bank_id)].append(each)
    return {key: own for key in bank_ids if (own := found[present.get(key, key)])}


def _unrecorded_trails(
    workspace: Workspace,
    connection: Connection,
    assessment: RecordedAssessment,
    scores: Mapping[str, Score],
) -> dict[str, Trail]:
    """Format 0001 recorded none, so work them out from all that its assessment saw."""
    from ews.ratios.standing import standing_of
    from ews.sector.calendar import calendar_of
    from ews.store.sector import SectorReader

    frequency = {months: name for name, months in MONTHS_PER_FILING.items()}
    settings = workspace.settings.model_copy(
        update={"frequency": frequency[assessment.months_per_filing]}
    )
    reader = SectorReader(connection, settings, assessment.as_of, assessment.last_load_id)
    sector = replace(reader.recent_sector(), stand_ins=assessment.stand_ins)
    indicators = {each.key: each for each in assessment.indicators}
    standing = standing_of(sector, scores, settings).by_definitions(indicators)
    # What the run did record prevails, even if this release would compute it otherwise.
    return {
        bank_id: trail.ending_in(scores[bank_id].inputs)
        for bank_id, trail in standing.trails(calendar_of(sector.filings, settings)).items()
    }
