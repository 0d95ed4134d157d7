"""A workspace on either database, and all that can be seen of it."""

from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path

import sqlalchemy as sa
from msgspec.structs import asdict

from ews.domain.alerts import AlertFilter
from ews.operations.alerts import list_alerts
from ews.operations.filings import list_filings
from ews.operations.loads import list_loads
from ews.operations.reports import list_reports
from ews.operations.scores import list_scores
from ews.operations.set_aside import list_set_aside
from ews.operations.status import recent_runs
from ews.operations.trouble import list_trouble
from ews.operations.uploads import list_uploads
from ews.operations.workspace import DATABASE_FILE, open_workspace
from ews.store import alert_queries
from ews.store.database import Database

# A repeat changes these. PostgreSQL does not give back an id that a killed transaction took.
IDS_AND_TIMES = {
    "alert_id", "event_id", "load_id", "model_id", "run_id", "set_aside_id", "trouble_id",
    "loaded_at", "raised_at", "recorded_at", "withdrawn_at",
}  # fmt: skip
RECORDS_OF_FAULTS = ("runs", "troubles")
TRIGGERS = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal",
}


@dataclass(frozen=True)
class Clock:
    """Each attempt has its own hour. An upload's worker is sent the clock, and so its watcher."""

    day: date
    hour: int
    watcher: object = None

    def __call__(self):
        return datetime.combine(self.day, time(self.hour), UTC)

    def __reduce__(self):
        return _arrive, (self.day, self.hour, self.watcher)


def _arrive(day, hour, watcher):
    if watcher:
        watcher.watch()
    return Clock(day, hour)


@dataclass(frozen=True)
class Site:
    root: Path
    url: str | None = None

    @contextmanager
    def open(self, day, hour=20):
        workspace = open_workspace(self.root, database_url=self.url, clock=Clock(day, hour))
        with closing(workspace.database):
            yield workspace

    def stored(self):
        """Each table's columns and size, and the views and triggers. Looking upgrades nothing."""
        database = Database(self.url or self.root / DATABASE_FILE)
        if database.file and not database.file.exists():
            return {}
        with closing(database), database.reading() as connection:
            found, count = sa.inspect(connection), sa.select(sa.func.count())
            tables = {
                name: (len(columns), connection.scalar(count.select_from(sa.table(name))))
                for (_, name), columns in found.get_multi_columns().items()
                if name not in RECORDS_OF_FAULTS
            }
            triggers = connection.scalars(sa.text(TRIGGERS[connection.dialect.name]))
            return tables | dict.fromkeys([*found.get_view_names(), *triggers])

    def answers(self, day):
        """What users are told, which is alike on both databases."""
        with self.open(day) as workspace:
            with workspace.database.reading() as connection:
                events = list(map(asdict, alert_queries.events(connection)))
            reports = list_reports(workspace, verify=True).records()
            listings = {
                "loads": list_loads(workspace).records(),
                "set aside": list_set_aside(workspace).records(),
                "scores": list_scores(workspace, "all").records(),
                "alerts": list_alerts(workspace, AlertFilter(status="all")).records(),
                "events": events,
                "trouble": list_trouble(workspace).records(),
            }
            return {name: list(map(_lasting, rows)) for name, rows in listings.items()} | {
                "filings": list_filings(workspace, "all").to_csv().splitlines()[1:],
                "reports": {row["path"]: row["file"] for row in reports},
                "uploads": [each.status for each in list_uploads(workspace)],
                "files": self._files(),
            }

    def is_busy(self, day):
        """Tell whether a run or an upload is shown as still going."""
        with self.open(day) as workspace:
            is_running = any(run.status == "running" for run in recent_runs(workspace, None))
            return is_running or any(each.is_going for each in list_uploads(workspace))

    def _files(self):
        """Those that are kept for good, and any that was left half written."""
        kept = [*self.root.glob("archive/**/*"), *self.root.glob("reports/**/*")]
        paths = filter(Path.is_file, {*kept, *self.root.rglob("*.partial")})
        return sorted(path.relative_to(self.root).as_posix() for path in paths)


def _lasting(row):
    return {key: value for key, value in row.items() if key not in IDS_AND_TIMES}
