"""Time every command, library method and page on simulated sectors of several sizes.

Commands are timed whole, in seconds. Methods and pages are in CPU milliseconds, once warm. They are
asked while a run's locks are held, so one that waited for a run would never finish.
"""

import argparse
import re
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from fastapi.testclient import TestClient

from benchmarks.sectors import AS_OF, NIGHT_BEFORE, Files
from benchmarks.timing import compile_ews, ews, measure
from ews.library import Supervision
from ews.operations import users
from ews.operations.workspace import Workspace, open_workspace
from ews.web.app import create_app

REPEATS = 3
# These come first, once each and in this order, and make the workspace.
SET_UP = (
    "init",
    "ingest HISTORY",
    "run --as-of {before} --no-reports",
    "ingest QUARTER",
    "run --as-of {day} --no-reports",
)
COMMANDS = (
    "run --as-of {day} --dry-run",
    "train --as-of {day}",
    "backtest --from 2007 --to 2008",
    "report bank {bank} --out {out}",
    "report bank {bank} --language ru --out {out}",
    "report monthly --out {out}",
    "report model --out {out}",
    "report stress --as-of {day} --out {out}",
    "report list",
    "stress --as-of {day}",
    "stress --as-of {day} --bank {bank} --set capital_injection=5000",
    "sector",
    "sector --period all --by peer_group",
    "ratios",
    "ratios --period all --bank {bank} --percentiles",
    "filings",
    "scores",
    "changes",
    "compare {bank} {other}",
    "alerts list",
    "alerts watch-list",
    "alerts timeline {bank}",
    "measures list",
    "models show",
    "set-aside list",
    "events list",
    "loads list",
    "runs list",
    "trouble list",
    "languages list",
    "users list",
    "backup {out}/backup.zip",
)
METHODS = (
    "alerts", "watch_list", "changes", "banks", "scores", "ratios", "filings", "sector", "reports",
    "runs", "status", "trouble", "models", "not_filed", "set_aside", "loads", "measures",
)  # fmt: skip
PAGES = (
    "/",
    "/?as_of={before}",
    "/changes",
    "/watchlist",
    "/watchlist?status=all&order=bank",
    "/watchlist.xlsx",
    "/my-banks",
    "/banks",
    "/banks?search=bank",
    "/banks/{bank}",
    "/banks/{bank}/report.pdf",
    "/compare?bank={bank}&bank={other}",
    "/sector",
    "/stress?as_of={day}&scenario=adverse",
    "/stress?as_of={day}&bank={bank}&capital_injection=5000",
    "/measures",
    "/reports",
    "/runs",
    "/loads",
    "/not-filed",
    "/set-aside",
    "/models",
    "/models/1",
    "/api/v1/alerts",
    "/api/v1/watchlist",
    "/api/v1/scores",
    "/api/v1/scores?bank={bank}&period=all",
    "/api/v1/ratios?bank={bank}",
    "/api/v1/sector",
    "/api/v1/status",
)

Task = Callable[[], object]


def timings(banks: int, seed: int, folder: Path) -> Iterator[tuple[str, str]]:
    files, root = Files.simulated(banks, folder / "csv", seed), folder / "ews"
    blanks: dict[str, object] = {"day": AS_OF, "before": NIGHT_BEFORE, "out": folder}
    loaded = {"HISTORY": files.history + files.others, "QUARTER": [files.new_quarter]}

    def command(line: str) -> tuple[str, str]:
        words: list[object] = []
        for word in line.split():
            words += loaded.get(word) or [word.format(**blanks)]
        return f"`ews {line}`", f"{measure(ews(root, *words)).seconds:.2f} s"

    yield from map(command, SET_UP)
    workspace = open_workspace(root)
    library = Supervision(workspace)
    bank, other = library.scores()["bank_id"][:2]
    blanks |= {"bank": bank, "other": other}
    yield from map(command, COMMANDS)
    with _signed_in(workspace) as client, _run_in_progress(workspace):
        tasks: dict[str, Task] = {f"{name}()": getattr(library, name) for name in METHODS}
        tasks["stress()"] = partial(library.stress, as_of=AS_OF)
        tasks["timeline(bank)"] = partial(library.timeline, bank)
        tasks |= {page: partial(_get, client, page.format(**blanks)) for page in PAGES}
        for name, task in tasks.items():
            yield f"`{name}`", f"{min(_milliseconds(task) for _ in range(REPEATS)):,.0f} ms"


def _milliseconds(task: Task) -> float:
    started = time.process_time()
    task()
    return 1000 * (time.process_time() - started)


def _get(client: TestClient, address: str) -> object:
    """An error page would be quick, so it must not pass for an answer."""
    return client.get(address).raise_for_status()


@contextmanager
def _run_in_progress(workspace: Workspace) -> Iterator[None]:
    with workspace.database.run_lock(), workspace.database.writing():
        yield


@contextmanager
def _signed_in(workspace: Workspace) -> Iterator[TestClient]:
    name, password = "benchmark", secrets.token_urlsafe()
    users.add_user(workspace, name, "admin", password)
    token = users.issue_token(workspace, name, days=1).secret
    with TestClient(create_app(workspace), follow_redirects=False) as client:
        client.headers["Authorization"] = f"Bearer {token}"
        [csrf_token] = re.findall(r'"csrf_token"[^>]* value="(.*?)"', client.get("/login").text)
        client.post("/login", data={"name": name, "password": password, "csrf_token": csrf_token})
        yield client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--banks", type=int, nargs="+", default=[15, 150, 8000], help="live ones, about"
    )
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    compile_ews()
    rows: dict[str, list[str]] = {}
    for banks in given.banks:
        with tempfile.TemporaryDirectory() as scratch:
            for name, cost in timings(banks, given.seed, Path(scratch)):
                rows.setdefault(name, []).append(cost)
    print(f"| | {' | '.join(f'{banks:,} banks' for banks in given.banks)} |")
    print("|---|" + "--:|" * len(given.banks))
    for name, costs in rows.items():
        print(f"| {name} | {' | '.join(costs)} |")


if __name__ == "__main__":
    main()
