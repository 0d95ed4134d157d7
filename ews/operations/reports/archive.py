"""Filing reports away so that files and records agree, wherever a crash falls.

A report waits in a staging folder under its hash, is recorded, and only then takes its place.
Whoever comes next moves what was recorded and drops what was not.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ews.domain.runs import ReportSubject
from ews.errors import EwsError
from ews.language import current_language
from ews.operations.workspace import Workspace
from ews.reports.file_names import with_edition, with_language
from ews.store import reports as store
from ews.store.database import Connection
from ews.system.files import OWNER_ONLY_FOLDER, write_whole

if TYPE_CHECKING:
    from ews.output.stationery import Stationery

STAGING = ".staging"


Report = tuple[ReportSubject, bytes]


def stationery_of(workspace: Workspace) -> "Stationery":
    from ews.output.stationery import Stationery

    return Stationery.of(workspace.settings.reports, workspace.root)


def series_in_language(workspace: Workspace, series: str) -> str:
    return with_language(series, current_language().code, workspace.settings.language)


def hand_out(
    workspace: Workspace, reports: Sequence[Report], out: Path | None, run_id: int | None = None
) -> list[Path]:
    """Issue reports into the workspace, or write unrecorded copies to another folder."""
    if out is not None:
        return [_copy(workspace, out, *report) for report in reports]
    try:
        with writing_to(workspace.reports), workspace.database.writing() as connection:
            return [_stage(workspace, connection, *report, run_id) for report in reports]
    finally:
        settle(workspace)


def check_destination(workspace: Workspace, out: Path | None) -> None:
    """Refuse before any work is done."""
    folder = out or workspace.reports / STAGING
    with writing_to(out or workspace.reports):
        folder.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)


def settle(workspace: Workspace) -> None:
    """Empty the staging folder. Files enter it only under the writers' lock, taken here too."""
    staging = workspace.reports / STAGING
    with writing_to(workspace.reports):
        if not (staging.is_dir() and any(staging.iterdir())):
            return
        with workspace.database.writing() as connection:
            for staged in list(staging.iterdir()):
                _put_in_place(workspace, connection, staged)


def condition(path: Path, sha256: str) -> str:
    if not path.is_file():
        return "missing"
    return "intact" if digest(path.read_bytes()) == sha256 else "altered"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EwsError(
            f"Reports cannot be written to {folder}: {error.strerror}."
            " Make it a folder that can be written to, with room to spare, and run again."
        ) from error


def _copy(workspace: Workspace, out: Path, subject: ReportSubject, content: bytes) -> Path:
    path, issued_in = out / Path(subject.series).name, workspace.reports.resolve()
    if path.resolve().is_relative_to(issued_in):
        with workspace.database.reading() as connection:
            relative = path.resolve().relative_to(issued_in).as_posix()
            if store.find_reports(connection, path=relative):
                raise EwsError(f"{path} is an issued report. Leave out --out, or name another.")
    with writing_to(out):
        write_whole(path, content)
    return path


def _stage(
    workspace: Workspace,
    connection: Connection,
    subject: ReportSubject,
    content: bytes,
    run_id: int | None,
) -> Path:
    sha256 = digest(content)
    last = next(iter(store.find_reports(connection, series=subject.series, limit=1)), None)
    is_same = last and (last.sha256, last.basis, last.flaws) == (
        sha256,
        subject.basis,
        subject.flaws,
    )
    if last and is_same and condition(workspace.reports / last.path, sha256) != "altered":
        path = last.path
    else:
        edition = store.next_edition(connection, subject.series)
        while (workspace.reports / (path := with_edition(subject.series, edition))).exists():
            edition += 1
        store.add_report(
            connection,
            subject,
            edition=edition,
            path=path,
            sha256=sha256,
            issued_at=workspace.now(),
            run_id=run_id,
        )
    (workspace.reports / path).parent.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
    write_whole(workspace.reports / STAGING / sha256, content)
    return workspace.reports / path


def _put_in_place(workspace: Workspace, connection: Connection, staged: Path) -> None:
    """Several reports can have one content, if a workspace's template says little."""
    paths = (workspace.reports / r.path for r in store.find_reports(connection, sha256=staged.name))
    if missing := [path for path in paths if not path.exists()]:
        for path in missing[1:]:
            write_whole(path, staged.read_bytes())
        missing[0].parent.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
        staged.replace(missing[0])
    staged.unlink(missing_ok=True)
