"""Files that a user sends: they are kept, checked, and loaded once the user has seen the check.

The server only copies their bytes, under names of its own, into uploads/. Another process reads
them, and only as filings, events or a register. What stays on record is the load, with its sender.
"""

import shutil
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, BinaryIO, Final, NamedTuple

from msgspec.structs import replace

from ews.domain.uploads import (
    LoadResult,
    Preview,
    Step,
    Upload,
    UploadedFile,
    UploadState,
    UploadStatus,
)
from ews.errors import EwsError, NotFoundError
from ews.language import tr
from ews.operations import tasks
from ews.operations.workspace import Workspace
from ews.store.documents import read_document, write_document
from ews.store.filings import last_load_id
from ews.system.files import OWNER_ONLY_FOLDER, writing_whole

if TYPE_CHECKING:
    from ews.operations.ingest.preview import Loader

SENT, PREVIEW, LOADED, FILES = "upload.json", "preview.json", "loaded.json", "files"
KEPT_FOR: Final = timedelta(days=30)
LONGEST_FILE_NAME: Final = 200
# No upload is ever used as one of these. Refusing them by name only says so sooner.
NOT_DATA: Final = (".toml", ".example", ".html", ".htm", ".css", ".svg", ".js", ".py", ".po")


class FileChoice(NamedTuple):
    """What a user says of one of an upload's files."""

    number: int
    period: date | None = None
    bank: str | None = None
    is_left_out: bool = False


def receive_upload(
    workspace: Workspace,
    files: Iterable[tuple[str, BinaryIO]],
    *,
    period: date | None = None,
    bank: str | None = None,
    by: str,
) -> int:
    """Keep files, each given with its sender's name for it, and start their check. Return an id."""
    named = [(_plain_name(name), content) for name, content in files]
    if not named:
        raise EwsError(tr("Choose at least one file."))
    if refused := next((name for name, _ in named if name.lower().endswith(NOT_DATA)), None):
        raise EwsError(
            tr(
                "{file} is not data, so nothing was taken. Profiles, templates and settings cannot"
                " be uploaded: ask whoever runs ews to put them in the workspace.",
                file=refused,
            )
        )
    _forget_old(workspace)
    folder = _new_folder(workspace)
    try:
        kept = [
            UploadedFile(number, name, _keep(content, _file_at(folder, number)), period, bank)
            for number, (name, content) in enumerate(named, start=1)
        ]
    except OSError as error:
        shutil.rmtree(folder)
        raise EwsError(
            tr("The server could not keep the files: {cause}.", cause=error.strerror)
        ) from error
    upload = Upload(int(folder.name), by, workspace.now(), kept)
    with tasks.claimed(folder) as start:
        write_document(folder / SENT, upload)
        start(workspace, Step.CHECK, partial(_check, upload), by)
    return upload.upload_id


def check_again(
    workspace: Workspace,
    upload_id: int,
    choices: Sequence[FileChoice] = (),
    *,
    restore: bool = False,
    by: str,
) -> None:
    """Check an upload anew. A file with no choice keeps what was said of it before."""
    folder = _folder_of(workspace, upload_id)
    with tasks.claimed(folder) as start:
        upload = _still_waiting(folder)
        files = {file.number: file for file in upload.files}
        for choice in choices:
            if choice.number not in files:
                raise EwsError(tr("The upload has no file {number}.", number=choice.number))
            files[choice.number] = replace(files[choice.number], **choice._asdict())
        upload = replace(upload, files=list(files.values()), restore=restore)
        if not upload.chosen:
            raise EwsError(tr("That leaves out every file. Discard the upload instead."))
        (folder / PREVIEW).unlink(missing_ok=True)
        write_document(folder / SENT, upload)
        start(workspace, Step.CHECK, partial(_check, upload), by)


def load_upload(workspace: Workspace, upload_id: int, *, run: bool = True, by: str) -> None:
    """Start to load an upload that was checked, and then to run as of today."""
    folder = _folder_of(workspace, upload_id)
    with tasks.claimed(folder) as start:
        upload = _still_waiting(folder)
        if not (folder / PREVIEW).exists():
            raise EwsError(tr("The check of these files did not finish. Check them again first."))
        start(workspace, Step.LOAD, partial(_load, upload, by if run else None), by)


def discard_upload(workspace: Workspace, upload_id: int, *, by: str) -> None:
    folder = _folder_of(workspace, upload_id)
    with tasks.claimed(folder):
        write_document(folder / SENT, replace(_still_waiting(folder), discarded_by=by))
        shutil.rmtree(folder / FILES)
        (folder / PREVIEW).unlink(missing_ok=True)


def upload_state(workspace: Workspace, upload_id: int) -> UploadState:
    return _state_in(_folder_of(workspace, upload_id))


def list_uploads(workspace: Workspace) -> list[UploadState]:
    """Return those of the last month, the latest first."""
    return [_state_in(each) for each in reversed(_folders(workspace)) if (each / SENT).exists()]


def preview_of(workspace: Workspace, upload_id: int) -> Preview | None:
    return read_document(_folder_of(workspace, upload_id) / PREVIEW, Preview)


def result_of(workspace: Workspace, upload_id: int) -> LoadResult | None:
    return read_document(_folder_of(workspace, upload_id) / LOADED, LoadResult)


def is_outdated(workspace: Workspace, preview: Preview) -> bool:
    """Tell whether anything was loaded, withdrawn or accepted since a check."""
    with workspace.database.reading() as connection:
        return last_load_id(connection) != preview.last_load_id


def _check(upload: Upload, workspace: Workspace) -> None:
    from ews.operations.ingest.preview import preview_load

    folder = _folder_of(workspace, upload.upload_id)
    write_document(folder / PREVIEW, preview_load(workspace, _loader(upload, workspace)))


def _load(upload: Upload, run_by: str | None, workspace: Workspace) -> int | None:
    from ews.operations.ingest.preview import load_result

    folder = _folder_of(workspace, upload.upload_id)
    write_document(folder / LOADED, load_result(_loader(upload, workspace)(dry_run=False)))
    shutil.rmtree(folder / FILES)
    (folder / PREVIEW).unlink()
    return tasks.run_in_turn(workspace, by=run_by) if run_by else None


def _loader(upload: Upload, workspace: Workspace) -> "Loader":
    """A browser does not say when a file was saved, so those that came together are equally new."""
    from ews.operations.ingest.batches import load_files
    from ews.operations.ingest.receiver import SentFile

    folder = _folder_of(workspace, upload.upload_id)
    sent = {
        _file_at(folder, file.number): SentFile(file.name, upload.sent_by, file.period, file.bank)
        for file in upload.chosen
    }
    times = dict.fromkeys(sent, upload.sent_at)
    return partial(load_files, workspace, times, profile=None, restore=upload.restore, sent=sent)


def _state_in(folder: Path) -> UploadState:
    task, upload = tasks.task_in(folder), _upload_in(folder)
    if upload.discarded_by:
        status = UploadStatus.DISCARDED
    elif (folder / LOADED).exists():
        status = UploadStatus.LOADED
    elif task and task.is_going:
        status = UploadStatus.CHECKING if task.step == Step.CHECK else UploadStatus.LOADING
    elif task and task.step == Step.CHECK and (folder / PREVIEW).exists():
        status = UploadStatus.CHECKED
    else:
        status = UploadStatus.STOPPED
    return UploadState(upload, status, task)


def _still_waiting(folder: Path) -> Upload:
    upload = _upload_in(folder)
    if upload.discarded_by:
        raise EwsError(tr("This upload was discarded by {user}.", user=upload.discarded_by))
    if (folder / LOADED).exists():
        raise EwsError(tr("This upload is loaded already."))
    return upload


def _upload_in(folder: Path) -> Upload:
    if upload := read_document(folder / SENT, Upload):
        return upload
    raise NotFoundError(
        tr("There is no upload {number}. Uploads are kept for a month.", number=folder.name)
    )


def _folder_of(workspace: Workspace, upload_id: int) -> Path:
    folder = workspace.uploads / str(upload_id)
    _upload_in(folder)
    return folder


def _folders(workspace: Workspace) -> list[Path]:
    return sorted(workspace.uploads.glob("[0-9]*"), key=lambda folder: int(folder.name))


def _new_folder(workspace: Workspace) -> Path:
    workspace.uploads.mkdir(OWNER_ONLY_FOLDER, exist_ok=True)
    numbers = count(max((int(each.name) for each in _folders(workspace)), default=0) + 1)
    while True:
        with suppress(FileExistsError):
            (folder := workspace.uploads / str(next(numbers))).mkdir(OWNER_ONLY_FOLDER)
            return folder


def _forget_old(workspace: Workspace) -> None:
    """Delete those untouched for long. The last one stays, so that no id is given twice."""
    for folder in _folders(workspace)[:-1]:
        # It is by the disk's own time, as a folder whose server was killed has no other.
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > KEPT_FOR.total_seconds():
                shutil.rmtree(folder)


def _file_at(folder: Path, number: int) -> Path:
    return folder / FILES / str(number)


def _keep(content: BinaryIO, path: Path) -> int:
    with writing_whole(path) as kept:
        shutil.copyfileobj(content, kept)
        return kept.tell()


def _plain_name(given: str) -> str:
    """It is shown, and may hold the file's date, but is never a path."""
    name = "".join(each if each.isprintable() else " " for each in PureWindowsPath(given).name)
    return name.strip()[-LONGEST_FILE_NAME:] or "?"
