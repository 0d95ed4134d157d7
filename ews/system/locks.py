"""A lock on a file, which the system gives back if its process dies, and which can be looked at."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from ews.system.files import OWNER_ONLY_FILE

if TYPE_CHECKING:
    from filelock import BaseFileLock


def take_lock(path: Path) -> "BaseFileLock | None":
    """Return the lock, which any thread may release, or None if someone holds it."""
    with _taking_turns(path):
        return _try_to_take(path)


def is_locked(path: Path) -> bool:
    with _taking_turns(path):
        if lock := _try_to_take(path):
            lock.release()
        return lock is None


def _try_to_take(path: Path) -> "BaseFileLock | None":
    from filelock import FileLock, Timeout

    lock = FileLock(path, mode=OWNER_ONLY_FILE, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def _taking_turns(path: Path) -> AbstractContextManager[object]:
    """Looking takes the lock for an instant, in which nobody else must find it held."""
    from filelock import FileLock

    return FileLock(f"{path}.turn", mode=OWNER_ONLY_FILE).acquire(poll_interval=0.002)
