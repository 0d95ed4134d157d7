"""Finding the files in a folder: those that are no clutter, and that nobody is still writing."""

import os
import signal
import sys
import time
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

CLUTTER = (
    ".*", "~*", "*~", "#*#", "thumbs.db", "desktop.ini", "icon\r", "*:zone.identifier",
    "*.bak", "*.crdownload", "*.download", "*.filepart", "*.lck", "*.lnk", "*.lock",
    "*.part", "*.partial", "*.swp", "*.tmp",
)  # fmt: skip


def is_clutter(path: Path) -> bool:
    """Tell a lock file, hidden file, backup or unfinished download by its name."""
    return any(fnmatchcase(path.name.lower(), pattern) for pattern in CLUTTER)


class Stamp(NamedTuple):
    """Enough to see that a file has changed."""

    modified_ns: int
    size: int


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return Stamp(status.st_mtime_ns, status.st_size)


def files_in(folder: Path) -> list[Path]:
    """List a folder and its subfolders by name, so that `q1 (2).csv` comes after `q1.csv`."""
    found = [
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(map(is_clutter, map(Path, path.relative_to(folder).parts)))
    ]
    return sorted(found, key=lambda path: (path.parent, path.stem, path.suffix))


def settled(stamps: dict[Path, Stamp], quiet_seconds: float) -> list[Path]:
    """Wait out the quiet time, and return the files that nobody is writing to, oldest first."""
    newest = max(stamp.modified_ns for stamp in stamps.values()) / 1e9
    time.sleep(max(0, quiet_seconds - max(0, time.time() - newest)))
    quiet = [
        path
        for path, stamp in stamps.items()
        if stamp_of(path) == stamp and not _is_open_for_writing(path)
    ]
    return sorted(quiet, key=lambda path: stamps[path].modified_ns)


def _is_open_for_writing(path: Path) -> bool:
    """Notice a stalled copy: Linux grants no read lease on a file that has a writer."""
    if sys.platform != "linux" or not os.access(path, os.R_OK):
        return False
    import fcntl

    with path.open("rb") as stream:
        try:
            # A writer that comes during the lease raises this signal, and the usual one is fatal.
            fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as refusal:
            # Other refusals only say that the file is another user's.
            return isinstance(refusal, BlockingIOError)
    return False
