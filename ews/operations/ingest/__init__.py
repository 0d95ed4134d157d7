"""Taking files in: those that a person names, and those that are in the inbox."""

from collections.abc import Callable, Iterable
from datetime import date, datetime
from pathlib import Path

from ews.errors import EwsError
from ews.filings.folders import files_in, saved_times, settled, stamp_of
from ews.operations.ingest.summary import FileOutcome, IngestSummary
from ews.operations.workspace import Workspace
from ews.store.database import Connection

__all__ = ["IngestSummary", "ingest", "ingest_inbox"]


def ingest(
    workspace: Workspace,
    paths: Iterable[Path | str],
    *,
    profile: str | None = None,
    dry_run: bool = False,
    restore: bool = False,
    period: date | None = None,
    bank: str | None = None,
    before_rollback: Callable[[Connection], None] | None = None,
) -> IngestSummary:
    """Load files and folders, oldest file first. Only `restore` loads one that was withdrawn.

    `period` and `bank` are for files that do not say.
    """
    files = {file: time for path in paths for file, time in _files_at(Path(path)).items()}

    from ews.operations.ingest.batches import load_files

    return load_files(
        workspace,
        files,
        profile=profile,
        dry_run=dry_run,
        restore=restore,
        period=period,
        bank=bank,
        before_rollback=before_rollback,
    )


def ingest_inbox(
    workspace: Workspace, *, profile: str | None = None, dry_run: bool = False
) -> IngestSummary:
    """Load the inbox's complete files, oldest first, and move them to the archive."""
    stamps = {path: stamp for path in files_in(workspace.inbox) if (stamp := stamp_of(path))}
    if not stamps:
        return IngestSummary()

    from ews.operations.ingest.batches import load_files

    ready = saved_times(settled(stamps, workspace.settings.ingest.settle_seconds))
    summary = load_files(workspace, ready, profile=profile, dry_run=dry_run, from_inbox=True)
    summary.files += [FileOutcome(path.name, is_waiting=True) for path in stamps.keys() - ready]
    return summary


def _files_at(path: Path) -> dict[Path, datetime]:
    if path.is_file():
        return saved_times([path])
    if not path.is_dir():
        raise EwsError(f"There is no file or folder {path}.")
    if files := files_in(path):
        return saved_times(files)
    raise EwsError(f"The folder {path} has no files in it.")
