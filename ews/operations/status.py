"""One screen on the health of the system itself."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ews.domain.alerts import AlertFilter
from ews.domain.runs import RecordedAssessment, Run
from ews.language import trn
from ews.operations.alerts import banks_by_severity
from ews.operations.trouble import standing_trouble, with_true_status
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.reports.starter import name_of
from ews.reports.trouble import say_in_brief
from ews.store import filings, models, runs
from ews.store.database import Connection

RUNS_SHOWN = 5


class RefusedFile(Struct, frozen=True):
    file: str | None
    message: str


class Health(Struct, frozen=True):
    """`problems` are the trouble that stands. `warnings` are the last run's notes on its files."""

    problems: list[str]
    warnings: list[str]
    runs: list[Run]
    period: str | None
    banks: int | None
    model: str
    banks_on_alert: dict[str, int]
    rows_set_aside: int
    files_set_aside: list[RefusedFile]
    next_step: Literal["load", "run"] | None = None

    def overview(self) -> dict[str, str]:
        on_alert = ", ".join(f"{n:,} {name}" for name, n in reversed(self.banks_on_alert.items()))
        rows, files = self.rows_set_aside, len(self.files_set_aside)
        set_aside = " and ".join(
            [
                trn("{count} row", "{count} rows", rows),
                trn("{count} whole file", "{count} whole files", files),
            ]
        )
        return {
            "filings": f"{self.banks:,} banks, to {self.period}" if self.period else "None scored",
            "model": self.model,
            "on_alert": on_alert
            if self.period or any(self.banks_on_alert.values())
            else "Not known",
            "set_aside": f"{set_aside}: see `ews set-aside list`" if rows or files else "Nothing",
        }


def status(workspace: Workspace) -> Health:
    with workspace.database.reading() as connection:
        assessment = runs.assessment_on(connection)
        model_id = models.active_model_id(connection, workspace.today())
        starter = models.model_summary(connection, model_id).starter if model_id else None
        rows_set_aside = filings.count_open_rejections(connection)
        refused = filings.set_aside_files(connection)
        step = _next_step(workspace, connection, assessment)
    recent = recent_runs(workspace, RUNS_SHOWN)
    why_none = (assessment.no_model_because or "") if assessment else ""
    named = f" ({name_of(starter)})" if starter else ""
    return Health(
        problems=say_in_brief([each.trouble for each in standing_trouble(workspace)]),
        warnings=(recent[0].notes or []) if recent else [],
        runs=recent,
        period=assessment.period.isoformat() if assessment else None,
        banks=assessment.banks if assessment else None,
        model=f"Version {model_id}{named}" if model_id else f"None. {why_none}".strip(),
        banks_on_alert={str(k): n for k, n in banks_by_severity(workspace, AlertFilter()).items()},
        rows_set_aside=rows_set_aside,
        files_set_aside=[RefusedFile(row.file, row.message) for row in refused],
        next_step=step,
    )


def _next_step(
    workspace: Workspace, connection: Connection, assessment: RecordedAssessment | None
) -> Literal["load", "run"] | None:
    if not filings.periods_available(connection, workspace.today()):
        # Banks stay on alert until a run has seen that their filings were withdrawn.
        return "run" if assessment and assessment.banks else "load"
    is_seen = assessment and assessment.last_load_id >= filings.last_load_id(connection)
    return None if is_seen else "run"


def recent_runs(workspace: Workspace, limit: int | None, offset: int = 0) -> list[Run]:
    with workspace.database.reading() as connection:
        recent = runs.recent_runs(connection, limit, offset)
    recent = with_true_status(workspace, recent)
    zone = workspace.settings.timezone
    return [replace(run, started_at=run.started_at.astimezone(zone)) for run in recent]


def list_runs(workspace: Workspace) -> Listing:
    return Listing.of(Run.__struct_fields__, recent_runs(workspace, None))


def find_run(workspace: Workspace, run_id: int) -> Run | None:
    with workspace.database.reading() as connection:
        return next(iter(runs.runs_from(connection, run_id)), None)
