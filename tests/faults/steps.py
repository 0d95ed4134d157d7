"""The work that faults strike: a small simulated sector's first months, and an upgrade."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import partial
from io import BytesIO
from unittest.mock import patch

from ews import cli
from ews.operations import tasks, uploads
from ews.operations.loads import list_loads
from ews.operations.workspace import init_workspace, open_workspace
from ews.simulation.sector import SimulatedSector, simulate_sector
from tests.faults.sites import Site
from tests.project.released import FIRST_FORMAT, move_to_postgresql
from tests.web.analyst import eventually

BANKS = 12
LAST_PERIOD = date(2024, 12, 31)
SAVED_AT = datetime(2024, 11, 1, tzinfo=UTC).timestamp()
AMENDMENTS = "bank_id,period,total_equity\n{bank_id},2024-09-30,-5\n{bank_id},never,5\n"


@dataclass(frozen=True, eq=False)
class Step:
    """`work` is done in a process of its own, on the site as `after` and then `prepare` left it.

    A step that `is_atomic` changes the database in one go. `refusal` answers a second asking.
    """

    name: str
    work: Callable
    day: date
    after: "Step | None" = None
    prepare: Callable[[Site], None] | None = None
    is_atomic: bool = False
    has_worker: bool = False
    refusal: str | None = None


def command(*arguments):
    return partial(_command, arguments)


def _command(arguments, site, clock, watcher):
    os.chdir(site.root)
    sys.argv = ["ews", *arguments]
    opening = partial(open_workspace, database_url=site.url, clock=clock)
    making = partial(init_workspace, database_url=site.url, clock=clock)
    watcher.watch()
    with patch.multiple("ews.operations.workspace", open_workspace=opening, init_workspace=making):
        try:
            cli.main()
        finally:
            watcher.note("the end")


def _load_upload(site, clock, watcher):
    """Stand for the server, and press the button that the upload's page offers."""
    workspace = open_workspace(
        site.root, database_url=site.url, clock=replace(clock, watcher=watcher)
    )
    if uploads.upload_state(workspace, 1).is_waiting:
        uploads.load_upload(workspace, 1, by="analyst")
        task = _ended(lambda: uploads.upload_state(workspace, 1).task)
    else:
        tasks.start_run(workspace, by="analyst")
        task = _ended(lambda: tasks.requested_run(workspace))
    sys.exit(task.error)


def _withdraw(site, clock, watcher):
    with site.open(clock.day) as workspace:
        ids = {row["file"]: str(row["load_id"]) for row in list_loads(workspace).records()}
    arguments = ["loads", "withdraw", ids["quarter.csv"], "--reason", "Wrong", "--by", "analyst"]
    _command(arguments, site, clock, watcher)


def _ended(find_task):
    eventually(lambda: not find_task().is_going)
    return find_task()


def _set_up(site):
    sector = simulate_sector(LAST_PERIOD, banks=BANKS)
    earlier = [row for row in sector.filings if row["period"] < LAST_PERIOD]
    for seconds, path in enumerate(replace(sector, filings=earlier).write(site.root / "sent")):
        os.utime(path, (SAVED_AT + seconds,) * 2)
    (site.root / "ews.toml").write_text("[reports]\nworkers = 1")
    init_workspace(site.root, database_url=site.url).database.close()


def _send_upload(site):
    """The last quarter, and a file with one amendment and one bad row."""
    sector = simulate_sector(LAST_PERIOD, banks=BANKS)
    last = [row for row in sector.filings if row["period"] == LAST_PERIOD]
    (quarter,) = SimulatedSector(last).write(site.root / "sent")
    late = AMENDMENTS.format(**last[0]).encode()
    files = [("quarter.csv", BytesIO(quarter.read_bytes())), ("late.csv", BytesIO(late))]
    with site.open(UPLOAD.day, hour=8) as workspace:
        uploads.receive_upload(workspace, files, by="analyst")
        assert _ended(lambda: uploads.upload_state(workspace, 1).task).status == "done"


def _unpack_first_format(site):
    shutil.unpack_archive(FIRST_FORMAT, site.root)
    if site.url:
        move_to_postgresql(site.root, site.url).database.close()


WINTER, SPRING = date(2024, 12, 1), date(2025, 3, 1)

INIT = Step("init", command("init"), WINTER, is_atomic=True)
INGEST = Step("ingest", command("ingest", "sent"), WINTER, prepare=_set_up)
TRAIN = Step("train", command("train", "--as-of", "2024-09-01"), WINTER, INGEST, is_atomic=True)
FIRST_RUN = Step(
    "first run", command("run", "--as-of", "2024-09-01", "--no-reports"), WINTER, TRAIN
)
NIGHT = Step("night", command("run"), WINTER, FIRST_RUN)
UPLOAD = Step("upload", _load_upload, SPRING, NIGHT, _send_upload, has_worker=True)
WITHDRAWAL = Step(
    "withdrawal", _withdraw, SPRING, UPLOAD, is_atomic=True, refusal="withdrawn already"
)
UPGRADE = Step("upgrade", command("scores"), SPRING, prepare=_unpack_first_format, is_atomic=True)
STEPS = (INIT, INGEST, TRAIN, FIRST_RUN, NIGHT, UPLOAD, WITHDRAWAL, UPGRADE)
