"""One screen on the health of the system itself."""

from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from ews.domain.alerts import AlertFilter
from ews.domain.runs import Run
from ews.domain.vocabulary import RunStatus
from ews.operations import freshness
from ews.operations.alerts import banks_by_severity
from ews.operations.workspace import Workspace
from ews.output.words import counted
from ews.store import filings, models, runs
from ews.store.database import BusyError

RUNS_SHOWN = FILES_NAMED = 5
# A day, with room for a long night and for the clocks changing.
OVERDUE_AFTER = timedelta(hours=26)


class RefusedFile(Struct, frozen=True):
    file: str | None
    message: str


class Health(Struct, frozen=True):
    """`problems` need someone to act; `warnings` are worth knowing."""

    problems: list[str]
    warnings: list[str]
    runs: list[Run]
    period: str | None
    banks: int | None
    model: str
    banks_on_alert: dict[str, int]
    rows_set_aside: int
    files_set_aside: list[RefusedFile]

    def overview(self) -> dict[str, str]:
        on_alert = ", ".join(f"{n:,} {name}" for name, n in reversed(self.banks_on_alert.items()))
        rows, files = self.rows_set_aside, len(self.files_set_aside)
        set_aside = f"{counted(rows, 'row')} and {counted(files, 'whole file')}"
        return {
            "filings": f"{self.banks:,} banks, to {self.period}" if self.period else "None scored",
            "model": self.model,
            "on_alert": on_alert,
            "set_aside": f"{set_aside}: see `ews set-aside list`" if rows or files else "Nothing",
        }


def status(workspace: Workspace) -> Health:
    with workspace.database.reading() as connection:
        recent = runs.recent_runs(connection, RUNS_SHOWN)
        assessment = runs.assessment_on(connection)
        model_id = models.active_model_id(connection, workspace.today())
        rows_set_aside = filings.count_open_rejections(connection)
        refused = filings.set_aside_files(connection)
    if recent and recent[0].status == RunStatus.RUNNING and not _is_running(workspace):
        recent[0] = replace(recent[0], status=RunStatus.INTERRUPTED)
    zone = workspace.settings.timezone
    recent = [replace(run, started_at=run.started_at.astimezone(zone)) for run in recent]
    stale = freshness.staleness(workspace, assessment, workspace.today()) if assessment else None
    of_last_run = (recent[0].warnings or []) if recent else []
    why_none = (assessment.no_model_because or "") if assessment else ""
    unread = [f"{row.file} was set aside: {row.message}" for row in refused[-FILES_NAMED:]]
    return Health(
        problems=_problems(workspace, recent),
        warnings=list(dict.fromkeys(filter(None, [stale, *of_last_run, *unread]))),
        runs=recent,
        period=assessment.period.isoformat() if assessment else None,
        banks=assessment.banks if assessment else None,
        model=f"Version {model_id}" if model_id else f"None. {why_none}".strip(),
        banks_on_alert={str(k): n for k, n in banks_by_severity(workspace, AlertFilter()).items()},
        rows_set_aside=rows_set_aside,
        files_set_aside=[RefusedFile(row.file, row.message) for row in refused],
    )


def _is_running(workspace: Workspace) -> bool:
    try:
        with workspace.database.run_lock():
            return False
    except BusyError:
        return True


def _problems(workspace: Workspace, recent: list[Run]) -> list[str]:
    if not recent:
        return []
    last, problems = recent[0], []
    if last.status == RunStatus.FAILED:
        problems.append(f"The last run failed: {last.error}")
    if last.status == RunStatus.INTERRUPTED:
        problems.append("The last run was interrupted. `ews run` finishes its work.")
    if workspace.now() - last.started_at > OVERDUE_AFTER:
        problems.append(
            f"A run is overdue: the last began on {last.started_at:%Y-%m-%d at %H:%M}."
            " Check that `ews schedule` is running."
        )
    return problems
