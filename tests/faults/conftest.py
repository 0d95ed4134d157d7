import hashlib
import os
import subprocess
import sys
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pytest
from msgspec.structs import asdict

from ews.domain.alerts import AlertFilter
from ews.operations.alerts import list_alerts
from ews.operations.filings import list_filings
from ews.operations.reports import list_reports
from ews.operations.scores import list_scores
from ews.operations.workspace import init_workspace
from ews.simulation.sector import simulate_sector
from ews.store import alert_queries


@dataclass
class Site:
    """A workspace that is driven through real processes, which can be killed."""

    root: Path
    url: str | None

    def start(self, *arguments, **options):
        environment = os.environ | ({"EWS_DATABASE_URL": self.url} if self.url else {})
        command = [sys.executable, "-m", "ews", "--workspace", self.root, *arguments]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=environment, **quiet, **options)

    def finish(self, process):
        said = process.communicate(timeout=300)[1]
        assert "Traceback" not in said, said
        return process.returncode, said

    def do(self, *steps):
        for step in steps:
            code, said = self.finish(self.start(*step))
            assert code == 0, said

    def open(self):
        return init_workspace(self.root, database_url=self.url)

    def outcome(self):
        """Filings, scores, alerts and reports, without the ids and times that a retry changes."""
        workspace = self.open()
        with workspace.database.reading() as connection:
            events = list(map(asdict, alert_queries.events(connection)))
        issued = {row["path"]: row["sha256"] for row in list_reports(workspace).records()}
        on_disk = {
            str(path.relative_to(workspace.reports)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in workspace.reports.rglob("*")
            if path.is_file()
        }
        assert on_disk == issued
        outcome = {
            "filings": list_filings(workspace, "all").to_csv(),
            "scores": _without(list_scores(workspace, "all").records(), "model_id"),
            "alerts": _without(
                list_alerts(workspace, AlertFilter(status="all")).records(), "alert_id"
            ),
            "events": _without(events, "event_id", "alert_id", "run_id", "recorded_at"),
            "reports": sorted(issued),
        }
        workspace.database.close()
        assert all(outcome.values())
        return outcome


def _without(rows, *columns):
    return [{key: value for key, value in row.items() if key not in columns} for row in rows]


@pytest.fixture(scope="session")
def steps(tmp_path_factory):
    """From an empty folder to a second night, on a simulated sector."""
    files = tmp_path_factory.mktemp("simulated")
    simulate_sector(date(2024, 12, 31)).write(files)
    return [
        ("init",),
        ("ingest", files),
        ("train", "--as-of", "2024-12-01"),
        ("run", "--as-of", "2024-12-01", "--no-reports"),
        ("run", "--as-of", "2025-03-01"),
    ]


@pytest.fixture(scope="session")
def undisturbed(steps, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("undisturbed"), None)
    site.do(*steps)
    return site.outcome()


@pytest.fixture(params=["sqlite", "postgresql"])
def new_site(request, tmp_path_factory):
    new_url = request.getfixturevalue("new_postgres_url") if request.param == "postgresql" else None
    return lambda: Site(tmp_path_factory.mktemp("site"), new_url and new_url())
