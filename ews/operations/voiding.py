"""Undoing a run that was made with a wrong clock."""

from dataclasses import dataclass

from ews.alerts.episodes import closing
from ews.domain.alerts import AlertChange
from ews.domain.reasons import RunVoided
from ews.domain.runs import Run
from ews.domain.vocabulary import Action, Ending, RunStatus
from ews.errors import EwsError, NotFoundError
from ews.operations.alerts import LARGEST_ID
from ews.operations.workflow import checked_name, checked_reason
from ews.operations.workspace import Workspace
from ews.store import alert_replay, runs, voiding
from ews.store.alerts import record_events
from ews.store.database import Connection
from ews.store.filings.redating import redate_loads


@dataclass(frozen=True)
class Voided:
    run_ids: list[int]
    loads_redated: int = 0


def void_run(workspace: Workspace, run_id: int, *, reason: str, by: str) -> Voided:
    """Void a run, and the later ones that are dated after today. It is safe to repeat."""
    reason, by, now = checked_reason(reason), checked_name(by), workspace.now()
    with workspace.database.run_lock(), workspace.database.writing() as connection:
        chosen = _with_later_runs(workspace, connection, run_id)
        if not chosen:
            return Voided([])
        for run in chosen:
            voiding.void_run(connection, run, now, by, reason)
        voiding.restore_trouble(connection, chosen[0].started_at, now)
        closed = closing(Ending.CORRECTED, now.date())
        closings = [
            AlertChange(*alert, Action.CLOSED, closed, RunVoided(run_id, reason))
            for alert in alert_replay.left_open(connection)
        ]
        record_events(connection, closings, now.date(), now, actor=by)
        run_ids = [run.run_id for run in chosen]
        alert_replay.replay_alerts(connection, run_ids, now.date())
        voiding.redate_peoples_work(connection, now)
        return Voided(run_ids, redate_loads(connection, now))


def _with_later_runs(workspace: Workspace, connection: Connection, run_id: int) -> list[Run]:
    found = runs.runs_from(connection, run_id) if 0 < run_id <= LARGEST_ID else []
    if not found or found[0].run_id != run_id:
        raise NotFoundError(f"There is no run {run_id}. See `ews runs list`.")
    if found[0].status == RunStatus.VOID:
        return []
    chosen = [run for run in found if run.status != RunStatus.VOID]
    ahead = runs.runs_ahead(connection, workspace.now())
    if sound := [run for run in chosen[1:] if run not in ahead]:
        raise EwsError(
            f"Run {sound[-1].run_id} came after run {run_id} and builds on it."
            " If its clock was wrong too, void it first."
        )
    return chosen
