"""The time of each page and query on a small workspace and a large one, and during a run.

    python benchmarks/pages.py build LARGE PANEL FAILURES    a run for each quarter of 2008-2012
    python benchmarks/pages.py time SMALL LARGE

Both are SQLite workspaces, so that this process does all the work that is timed.
"""

import re
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import typer
from fastapi.testclient import TestClient

from ews.domain.alerts import AlertFilter
from ews.domain.periods import month_end
from ews.library import Supervision
from ews.operations import alerts, browse, users
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.workspace import Workspace, init_workspace, open_workspace
from ews.web.app import create_app

FIRST_PERIOD, QUARTERS = date(2008, 3, 31), 20
REPEATS = 9

# Each is asked as of {day}, when most banks were on alert, or about the worst {bank} of that day.
ADDRESSES = (
    "/",
    "/?as_of={day}",
    "/changes?as_of={day}",
    "/watchlist",
    "/watchlist?as_of={day}",
    "/watchlist?status=all&order=bank",
    "/watchlist?untouched_days=30",
    "/watchlist?bank={name}&status=all",
    "/watchlist.csv",
    "/watchlist.xlsx",
    "/banks",
    "/banks?search={name}",
    "/banks/{bank}?as_of={day}",
    "/reports",
    "/runs",
    "/set-aside",
    "/models",
    "/models/1",
    "/api/v1/alerts",
    "/api/v1/alerts?as_of={day}",
    "/api/v1/alerts/1",
    "/api/v1/watchlist",
    "/api/v1/timeline?bank={bank}",
    "/api/v1/banks",
    "/api/v1/scores",
    "/api/v1/scores?bank={bank}&period=all",
    "/api/v1/status",
)

app = typer.Typer(
    help=__doc__, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)


Task = Callable[[], object]


@app.command()
def build(folder: Path, files: list[Path]) -> None:
    """Load the files, and run on the day when each quarter's filings became known."""
    workspace = init_workspace(folder)
    typer.echo(ingest(workspace, files).describe())
    lag = timedelta(workspace.settings.publication_lag_days)
    for quarter in range(QUARTERS):
        day = month_end(FIRST_PERIOD, 3 * quarter) + lag
        typer.echo(f"{day}: {run_night(workspace, as_of=day, reports=False).summary}")


@app.command("time")
def compare(small: Path, large: Path) -> None:
    """Print each task's least CPU time of several, in ms."""
    large_workspace = open_workspace(large)
    with _tasks(open_workspace(small)) as on_small, _tasks(large_workspace) as on_large:
        typer.echo(f"{'':42}  small  large  in run")
        for name, task in on_large.items():
            base, idle = _best_of(on_small[name], task)
            with _run_in_progress(large_workspace):
                (busy,) = _best_of(task)
            typer.echo(f"{name:42} {base:6.1f} {idle:6.1f}  {busy:6.1f}")


def _best_of(*actions: Callable[[], object]) -> list[float]:
    """Take turns, so that a busy spell of the machine falls on all alike."""
    best = [float("inf")] * len(actions)
    for _ in range(REPEATS):
        for number, action in enumerate(actions):
            started = time.process_time()
            action()
            best[number] = min(best[number], 1000 * (time.process_time() - started))
    return best


@contextmanager
def _run_in_progress(workspace: Workspace) -> Iterator[None]:
    """Hold both of a run's locks. Anything that waited for them would never finish."""
    with workspace.database.run_lock(), workspace.database.writing():
        yield


@contextmanager
def _tasks(workspace: Workspace) -> Iterator[dict[str, Task]]:
    history = browse.sector_overview(workspace, None).history
    day = max(history, key=lambda totals: totals.banks_on_alert).as_of
    [worst] = alerts.watched_banks(workspace, AlertFilter(as_of=day, limit=1))
    blanks = {"day": day, "bank": worst.bank_id, "name": worst.bank_name[:12]}
    with _signed_in(workspace) as client:
        yield {
            **{address: partial(_get, client, address.format(**blanks)) for address in ADDRESSES},
            **_library_tasks(Supervision(workspace), day, worst.bank_id),
        }


def _get(client: TestClient, address: str) -> object:
    """An error page would be quick, so it must not pass for an answer."""
    return client.get(address).raise_for_status()


def _library_tasks(library: Supervision, day: date, bank: str) -> dict[str, Task]:
    return {
        "alerts()": library.alerts,
        "alerts(as_of=day)": partial(library.alerts, as_of=day),
        "alerts(status='all')": partial(library.alerts, status="all"),
        "alerts(untouched_days=30)": partial(library.alerts, untouched_days=30),
        "watch_list()": library.watch_list,
        "timeline(bank)": partial(library.timeline, bank),
        "scores()": library.scores,
        "scores(bank=bank, period='all')": partial(library.scores, bank=bank, period="all"),
    }


@contextmanager
def _signed_in(workspace: Workspace) -> Iterator[TestClient]:
    name, password = f"benchmark-{secrets.token_hex(4)}", secrets.token_urlsafe()
    users.add_user(workspace, name, "examiner", password)
    try:
        token = users.issue_token(workspace, name, days=1).secret
        with TestClient(create_app(workspace), follow_redirects=False) as client:
            client.headers["Authorization"] = f"Bearer {token}"
            csrf_token = re.search(
                r'name="csrf_token"[^>]* value="(.*?)"', client.get("/login").text
            )
            form = {"name": name, "password": password, "csrf_token": csrf_token[1]}
            client.post("/login", data=form)
            yield client
    finally:
        users.remove_user(workspace, name)


if __name__ == "__main__":
    app()
