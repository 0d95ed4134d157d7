"""Finding the files that ship with ews, and writing one so that nobody sees half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal

OWNER_ONLY_FOLDER = 0o700
OWNER_ONLY_FILE = 0o600
OWNER_ONLY_UMASK = 0o077


@contextmanager
def writing_whole(path: Path) -> Iterator[BinaryIO]:
    """Put what the block writes in place in one step, readable by its owner alone."""
    path.parent.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
    # A fixed name, so that the next attempt replaces what a killed one left.
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.touch(OWNER_ONLY_FILE)
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with writing_whole(path) as stream:
        stream.write(content)


PACKAGE = Path(__file__).parent.parent


def resource_folder(name: Literal["templates", "alembic", "db"]) -> Path:
    """Return the copy inside an installed wheel, else the checkout's."""
    packaged = PACKAGE / "_resources" / name
    return packaged if packaged.is_dir() else PACKAGE.parent / name
