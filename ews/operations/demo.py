"""The demo: a simulated sector, taken from an empty folder to reports by the real operations."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Final

from ews.domain.alerts import AlertFilter
from ews.domain.measures import MeasureStatus
from ews.domain.periods import month_end
from ews.domain.vocabulary import Role
from ews.errors import EwsError
from ews.operations import bank_work, measures, users
from ews.operations.alerts import list_alerts, watch_list
from ews.operations.backtest import backtest
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.reports import list_reports
from ews.operations.reports.model import model_report
from ews.operations.reports.monthly import monthly_report
from ews.operations.reports.stress import stress_report
from ews.operations.workspace import DATABASE_FILE, Clock, Workspace, init_workspace, system_clock
from ews.output.listing import Listing
from ews.settings import Settings
from ews.simulation.sector import SimulatedSector, simulate_sector
from ews.store import filings, runs
from ews.system.files import OWNER_ONLY_FOLDER, write_whole

log = logging.getLogger(__name__)

USER: Final = "demo"
QUARTERS_REPLAYED: Final = 8
YEARS_BACKTESTED: Final = 6
# So many quarters ago: long enough for some deadlines to have passed, and not for others.
MEASURES_TAKEN: Final = (3, 1)
# This file marks a folder as the demo's, and keeps a repeat to the same dates.
LAST_PERIOD_FILE: Final = "simulated/last-period.txt"
WORKSPACE_PARTS: Final = ("ews.toml", "ews.db", "inbox", "archive", "reports")
SETTINGS: Final = """\
# The demo. Every bank and figure here is simulated.
# For your own data, make another workspace with `ews init`.

[reports]
authority = "Demo Supervisory Authority"
marking = "Simulated data: no real bank is described"
"""


@dataclass(frozen=True)
class Demo:
    root: Path
    watch_list: Listing
    reports: dict[str, Path]
    user: str
    password: str


def make_demo(folder: Path, *, clock: Clock = system_clock) -> Demo:
    """Build the demo, or finish one that was begun. Nothing in the folder is ever deleted."""
    root = folder.expanduser().resolve()
    last_period = _claim(root, clock().astimezone().date())
    sector = simulate_sector(last_period)
    workspace = init_workspace(root, database_url=root / DATABASE_FILE, clock=clock)
    try:
        _refuse_other_banks(workspace, sector)
        log.info("Simulated ten years of %d fictional banks.", len(sector.register))
        log.info(ingest(workspace, sector.write(root / "simulated")).describe())
        _replay(workspace, last_period)
        run_night(workspace)
        worst_first = watch_list(workspace, AlertFilter())
        reports = _write_reports(workspace, worst_first, last_period)
        return Demo(root, worst_first, reports, USER, _new_password(workspace))
    finally:
        workspace.database.close()


def _claim(root: Path, today: date) -> date:
    """Mark the folder as the demo's, and return the last period to simulate."""
    marker = root / LAST_PERIOD_FILE
    if not marker.exists():
        for taken in (part for part in (*WORKSPACE_PARTS, "simulated") if (root / part).exists()):
            raise _not_the_demos(root, f"it holds {taken}")
        due = today - timedelta(Settings().filing_due_days)
        root.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
        write_whole(marker, month_end(due, -1 - (due.month - 1) % 3).isoformat().encode())
    if not (root / "ews.toml").exists():
        write_whole(root / "ews.toml", SETTINGS.encode())
    try:
        return date.fromisoformat(marker.read_text().strip())
    except ValueError:
        raise _not_the_demos(root, f"{LAST_PERIOD_FILE} holds no date") from None


def _refuse_other_banks(workspace: Workspace, sector: SimulatedSector) -> None:
    with workspace.database.reading() as connection:
        loaded = filings.bank_names(connection)
    if loaded.keys() - {row["bank_id"] for row in sector.register}:
        raise _not_the_demos(workspace.root, "other banks have been loaded into it")


def _not_the_demos(root: Path, because: str) -> EwsError:
    return EwsError(
        f"{root} may be a real workspace: {because}. The demo leaves it alone."
        " Name another folder, as in `ews demo my-demo`."
    )


def _replay(workspace: Workspace, last_period: date) -> None:
    """Run the nights on which the last quarters became known. The first trains the model."""
    with workspace.database.reading() as connection:
        done_until = runs.last_day_assessed(connection) or date.min
    lag = timedelta(workspace.settings.publication_lag_days)
    for quarters_ago in range(QUARTERS_REPLAYED, -1, -1):
        day = month_end(last_period, -3 * quarters_ago) + lag
        if done_until < day < workspace.today():
            log.info("Replaying the night of %s.", day)
            then = _on(workspace, day)
            with _quietly():
                run_night(then, reports=False)
            if quarters_ago:
                _take_up_critical_alerts(_on(workspace, day + timedelta(3)))
            if quarters_ago in MEASURES_TAKEN:
                _take_measures(_on(workspace, day + timedelta(3)))


def _on(workspace: Workspace, day: date) -> Workspace:
    return replace(workspace, clock=lambda: datetime.combine(day, time(12)).astimezone(UTC))


def _take_up_critical_alerts(workspace: Workspace) -> None:
    untouched = list_alerts(workspace, AlertFilter(status="open", severity="critical")).records()
    for alert in {alert["bank_id"]: alert for alert in untouched}.values():
        note = "Simulated note: a capital plan has been requested from the board."
        bank_work.take_up(workspace, alert["bank_id"], note, by=alert["examiner"])


def _take_measures(workspace: Workspace) -> None:
    """Ask the worst two banks with no measure for a plan, and then for capital."""
    today, has_one = workspace.today(), {e.bank_id for e in measures.find_measures(workspace)}
    worst_first = watch_list(workspace, AlertFilter()).records()
    for bank in [each for each in worst_first if each["bank_id"] not in has_one][:2]:
        by, law = bank["examiner"], {"legal_basis": "Simulated Banking Act, section 41"}
        plan = {"type": "Remedial plan", "deadline": today + timedelta(45), **law}
        plan["requirement"] = "Send a plan, approved by the board, to reduce bad loans."
        planned = measures.add_measure(workspace, bank["bank_id"], plan, by=by)
        if bank is worst_first[0] or has_one:
            done = {"status": MeasureStatus.COMPLETED}
            note = "Simulated note: the plan was received."
            measures.update_measure(workspace, planned.measure_id, done, note=note, by=by)
        capital = {"type": "Capital increase", "deadline": month_end(today, 6), **law}
        capital |= {"requirement": "Raise new capital from the owners.", "target": "R2 >= 12%"}
        measures.add_measure(workspace, bank["bank_id"], capital, by=by)


def _write_reports(
    workspace: Workspace, worst_first: Listing, last_period: date
) -> dict[str, Path]:
    """The night has made the banks' reports. Add the others, and pick one of each to open."""
    this_year = workspace.today().year
    log.info("Backtesting, and writing the monthly, model and stress reports.")
    backtest(workspace, this_year - YEARS_BACKTESTED, this_year - 1)
    lag = timedelta(workspace.settings.publication_lag_days)
    filed_on = min(last_period + lag, workspace.today())
    worst_bank = worst_first.records()[0]["bank_id"]
    newest = list_reports(workspace, kind="bank", bank_id=worst_bank, limit=1).records()[0]
    return {
        "Bank report": workspace.reports / newest["path"],
        "Monthly report": monthly_report(workspace, filed_on)[0],
        "Model report": model_report(workspace)[0],
        "Stress report": stress_report(workspace)[0],
    }


def _new_password(workspace: Workspace) -> str:
    password = secrets.token_urlsafe(12)
    if users.find_user(workspace, USER):
        users.set_password(workspace, USER, password)
    else:
        users.add_user(workspace, USER, Role.ADMIN, password)
    return password


@contextmanager
def _quietly() -> Iterator[None]:
    logging.disable(logging.INFO)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
