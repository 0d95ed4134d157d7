"""Writing a file so that nobody ever sees half of it."""

import os
from pathlib import Path

OWNER_ONLY_FOLDER = 0o700
OWNER_ONLY_FILE = 0o600


def write_whole(path: Path, content: bytes) -> None:
    """Put the file in place in one step, readable by its owner alone."""
    path.parent.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
    # A fixed name, so that the next attempt replaces what a killed one left.
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.touch(OWNER_ONLY_FILE)
        with partial.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
