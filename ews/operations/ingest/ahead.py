"""Reading files in a second process while the first stores them."""

from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path

from ews.errors import EwsError
from ews.operations.ingest.receiver import FileReceiver, ReceivedFile
from ews.system.workers import Failure, Job, Pool

# These keep the first process busy while the second starts.
FILES_READ_AT_HOME = 15
FILES_AHEAD = 2


def read_ahead(
    receiver: FileReceiver, paths: Sequence[Path]
) -> Generator[ReceivedFile, None, None]:
    """Yield the files in order."""
    first, others = paths[:FILES_READ_AT_HOME], paths[FILES_READ_AT_HOME:]
    if len(others) < len(first):
        yield from map(receiver.receive, paths)
        return
    with Pool(Job(partial(_receive, receiver)), size=1) as reader:
        yield from map(receiver.receive, first)
        for path, received in reader.do_all(((path, path) for path in others), ahead=FILES_AHEAD):
            if isinstance(received, Failure):
                raise EwsError(f"{path} was not read. {received.cause} Ingest again.")
            if isinstance(received, OSError):
                raise received
            yield received


def _receive(receiver: FileReceiver, path: Path) -> ReceivedFile | OSError:
    try:
        return receiver.receive(path)
    except OSError as archive_failure:
        return archive_failure
