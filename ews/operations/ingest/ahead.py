"""Reading files in a second process while the first stores them."""

from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path

from ews.errors import EwsError
from ews.operations.ingest.reception import Arrival, Reception
from ews.system.workers import Failure, Job, Pool

# These keep the first process busy while the second starts.
FILES_READ_AT_HOME = 15
FILES_AHEAD = 2


def read_ahead(reception: Reception, paths: Sequence[Path]) -> Generator[Arrival, None, None]:
    """Yield the files in order."""
    first, others = paths[:FILES_READ_AT_HOME], paths[FILES_READ_AT_HOME:]
    if len(others) < len(first):
        yield from map(reception.receive, paths)
        return
    with Pool(Job(partial(_receive, reception)), size=1) as reader:
        yield from map(reception.receive, first)
        for path, arrival in reader.do_all(((path, path) for path in others), ahead=FILES_AHEAD):
            if isinstance(arrival, Failure):
                raise EwsError(f"{path} was not read. {arrival.cause} Ingest again.")
            if isinstance(arrival, OSError):
                raise arrival
            yield arrival


def _receive(reception: Reception, path: Path) -> Arrival | OSError:
    try:
        return reception.receive(path)
    except OSError as archive_failure:
        return archive_failure
