"""Loading many files: the next are read while one is stored, and whole files commit together."""

import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import date, datetime
from functools import partial
from itertools import chain
from pathlib import Path

from ews.domain.loads import SetAsideRow
from ews.domain.trouble import Origin
from ews.errors import EwsError
from ews.filings.delivery import Delivery
from ews.language.recorded import recorded
from ews.operations.ingest.receiver import FileReceiver, ReceivedFile, SentFile
from ews.operations.ingest.summary import FileOutcome, IngestSummary
from ews.operations.ingest.writer import LoadWriter
from ews.operations.workspace import Workspace
from ews.sector.oddities import Oddity, odd_events, odd_ids
from ews.store.database import Connection
from ews.store.filings import known_aliases, last_load_id, open_rejections
from ews.store.filings.names import ids_of_other_banks
from ews.store.filings.register import last_periods_ever, read_events
from ews.store.trouble import raise_trouble
from ews.system.terminal import track
from ews.system.workers import Failure, Job, Pool

# Other writers get their turn about this often, and a killed load loses no more work than this.
SECONDS_PER_TRANSACTION = 5


def load_files(
    workspace: Workspace,
    saved_times: Mapping[Path, datetime],
    *,
    profile: str | None,
    dry_run: bool,
    from_inbox: bool = False,
    restore: bool = False,
    period: date | None = None,
    bank: str | None = None,
    sent: Mapping[Path, SentFile] | None = None,
    before_rollback: Callable[[Connection], None] | None = None,
) -> IngestSummary:
    """A dry run calls `before_rollback` while all that it loaded can still be read."""
    paths = sorted(saved_times, key=saved_times.__getitem__)
    receiver = FileReceiver(
        workspace, saved_times, profile, dry_run=dry_run, from_inbox=from_inbox, restore=restore,
        period=period, bank=bank, sent=sent,
    )  # fmt: skip
    with workspace.database.reading() as connection:
        load_id_before, odd_before = last_load_id(connection), _oddities(connection)
    summary, came_along = IngestSummary(), set[str | None]()
    with closing(read_ahead(receiver, paths)) as being_read:
        files = track(being_read, "Loading", len(paths))
        for first in files:
            batch = chain([first], files) if dry_run else _for_a_while(first, files)
            stored = []
            with workspace.database.writing() as connection:
                writer = LoadWriter(workspace, connection)
                for received in batch:
                    outcome = _store(writer, received, came_along)
                    came_along.add(outcome.sha256)
                    raise_trouble(connection, Origin.LOAD, outcome.trouble, writer.now)
                    if dry_run and received.delivery:
                        _note_contents(outcome, received.delivery)
                    summary.files.append(outcome)
                    stored.append((received.path, received.stamp, received.file))
                writer.finish()
                if len(summary.files) == len(paths):
                    summary.set_aside = _still_set_aside(connection, summary, load_id_before)
                    summary.oddities = _oddities(connection) - odd_before
                if dry_run:
                    if before_rollback:
                        before_rollback(connection)
                    connection.rollback()
            if from_inbox and not dry_run:
                for each in stored:
                    receiver.clear_away(*each)
    return summary


def _for_a_while(first: ReceivedFile, others: Iterator[ReceivedFile]) -> Iterator[ReceivedFile]:
    deadline = time.monotonic() + SECONDS_PER_TRANSACTION
    yield first
    while time.monotonic() < deadline and (received := next(others, None)):
        yield received


def _store(writer: LoadWriter, received: ReceivedFile, came_along: set[str | None]) -> FileOutcome:
    if received.refusal:
        return writer.refuse(received.file, received.refusal)
    if received.delivery:
        return writer.store(received.file, received.delivery, came_along)
    return FileOutcome(
        received.file.name,
        received.file.sha256,
        is_waiting=received.is_changing,
        is_withdrawn=received.is_withdrawn,
    )


def _note_contents(outcome: FileOutcome, delivery: Delivery) -> None:
    rows = delivery.rows
    outcome.bank_ids = rows["bank_id"].unique().tolist() if len(rows) else []
    if delivery.kind == "filings":
        outcome.periods = [each.date() for each in rows["period"].drop_duplicates()]


def _still_set_aside(
    connection: Connection, summary: IngestSummary, load_id_before: int
) -> list[SetAsideRow]:
    hashes = {outcome.sha256 for outcome in summary.files}
    rows = open_rejections(connection)
    return [row for row in rows if row.sha256 in hashes or row.load_id > load_id_before]


def _oddities(connection: Connection) -> set[Oddity]:
    last_periods, former_ids = last_periods_ever(connection), known_aliases(connection, "id")
    return {
        *odd_ids(last_periods, former_ids, ids_of_other_banks(connection)),
        *odd_events(read_events(connection, date.max, None), last_periods, former_ids),
    }


# Fewer files are read sooner than a second process can start and be of use.
FEWEST_FOR_A_READER = 30
# These keep the first process busy while the second starts.
FILES_READ_MEANWHILE = 6
# Enough that the reader goes on while a transaction commits.
FILES_AHEAD = 6


def read_ahead(
    receiver: FileReceiver, paths: Sequence[Path]
) -> Generator[ReceivedFile, None, None]:
    """Yield the files in order."""
    first, others = paths[:FILES_READ_MEANWHILE], paths[FILES_READ_MEANWHILE:]
    if len(paths) < FEWEST_FOR_A_READER:
        yield from map(receiver.receive, paths)
        return
    with Pool(Job(partial(_receive, receiver)), size=1) as reader:
        yield from map(receiver.receive, first)
        for path, received in reader.do_all(((path, path) for path in others), ahead=FILES_AHEAD):
            if isinstance(received, Failure):
                raise EwsError(
                    recorded(
                        "{file} was not read. {cause} Ingest again.",
                        file=str(path),
                        cause=received.cause,
                    )
                )
            if isinstance(received, OSError):
                raise received
            yield received


def _receive(receiver: FileReceiver, path: Path) -> ReceivedFile | OSError:
    try:
        return receiver.receive(path)
    except OSError as archive_failure:
        return archive_failure
