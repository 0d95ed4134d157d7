"""Work that a page or the API asks for, and another process does.

A task keeps its state in a folder, whose lock the server holds while the work goes on. So a folder
has one task at a time, and one whose server has died is seen to have stopped.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Final

from msgspec.structs import replace

from ews.domain.uploads import Step, Task
from ews.domain.vocabulary import RunStatus
from ews.errors import EwsError
from ews.language.recorded import recorded
from ews.operations.workspace import Clock, Workspace, open_workspace
from ews.store.database import BusyError
from ews.store.documents import read_document, write_document
from ews.system.files import OWNER_ONLY_FOLDER
from ews.system.locks import is_locked, take_lock
from ews.system.workers import Failure, Job, Worker

log = logging.getLogger(__name__)

# It must pickle. It returns the id of the run that it made, if any.
Work = Callable[[Workspace], int | None]

STATE, LOCK = "task.json", "task.lock"
# Each has the numerical libraries in memory. Others wait their turn.
MOST_AT_ONCE: Final = 3
# A check keeps other writers waiting, so one that hangs is stopped.
LONGEST_SECONDS: Final = {Step.CHECK: 15 * 60}
RETRY_SECONDS: Final = 1

_places = threading.BoundedSemaphore(MOST_AT_ONCE)


class TaskGoingError(EwsError):
    def __init__(self) -> None:
        super().__init__(recorded("Work on this is still going on. Wait for it to end."))


def start_run(workspace: Workspace, *, by: str) -> None:
    """Start a run as of today, which is not waited for. Refuse while another is going."""
    if workspace.database.is_run_locked():
        raise BusyError
    with claimed(_run_folder(workspace)) as start:
        start(workspace, Step.RUN, partial(run_in_turn, by=by), by)


def requested_run(workspace: Workspace) -> Task | None:
    """Return the last run that was asked for with `start_run`."""
    return task_in(_run_folder(workspace))


def run_in_turn(workspace: Workspace, *, by: str) -> int:
    """A run that is going may have read the filings already, so another follows it."""
    from ews.operations.nightly import run_night

    while True:
        try:
            return run_night(workspace, by=by).run_id
        except BusyError:
            time.sleep(RETRY_SECONDS)


def task_in(folder: Path) -> Task | None:
    task = read_document(folder / STATE, Task)
    if task is None or not task.is_going or is_locked(folder / LOCK):
        return task
    # It may have ended properly since it was read.
    latest = read_document(folder / STATE, Task)
    return replace(task, status=RunStatus.INTERRUPTED) if latest == task else latest


@contextmanager
def claimed(folder: Path) -> Iterator[Callable[[Workspace, Step, Work, str], None]]:
    """Have a folder to oneself, and give a function with which to start its next task."""
    folder.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
    lock, is_handed_on = take_lock(folder / LOCK), False
    if lock is None:
        raise TaskGoingError

    def start(workspace: Workspace, step: Step, work: Work, by: str) -> None:
        nonlocal is_handed_on
        task = Task(step, by, workspace.now())
        write_document(folder / STATE, task)

        def see_through() -> None:
            try:
                ended = _ending_of(workspace, task, work)
                write_document(folder / STATE, ended)
            finally:
                lock.release()

        threading.Thread(target=see_through, daemon=True).start()
        is_handed_on = True

    try:
        yield start
    finally:
        if not is_handed_on:
            lock.release()


def _ending_of(workspace: Workspace, task: Task, work: Work) -> Task:
    url = workspace.database.url.render_as_string(hide_password=False)
    do = partial(_in_worker, workspace.root, workspace.database.file or url, workspace.clock)
    with _places:
        worker = Worker(Job(do, timeout_seconds=LONGEST_SECONDS.get(task.step)))
        try:
            result = worker.do(work)
        except EwsError as error:
            return replace(task, status=RunStatus.FAILED, error=str(error))
        finally:
            worker.stop()
    if isinstance(result, Failure):
        log.error("The %s that %s asked for stopped. %s", task.step, task.started_by, result.cause)
        return replace(task, status=RunStatus.INTERRUPTED, error=result.cause)
    return replace(task, status=RunStatus.DONE, run_id=result)


def _in_worker(root: Path, database: Path | str, clock: Clock, work: Work) -> int | None:
    """The settings are read afresh, as for a scheduled night."""
    workspace = open_workspace(root, database_url=database, clock=clock)
    with closing(workspace.database):
        return work(workspace)


def _run_folder(workspace: Workspace) -> Path:
    return workspace.uploads / "run"
