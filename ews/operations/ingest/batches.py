"""Loading many files: the next are read while one is stored, and whole files commit together."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

from ews.domain.vocabulary import REFUSED, SetAsideStatus
from ews.operations.ingest.ahead import read_ahead
from ews.operations.ingest.doubts import describe_doubts, find_doubts
from ews.operations.ingest.intake import Intake
from ews.operations.ingest.reception import Arrival, Reception
from ews.operations.ingest.summary import FileOutcome, IngestSummary
from ews.operations.workspace import Workspace
from ews.store.database import Connection
from ews.store.filings import last_load_id
from ews.store.filings.set_aside import Row, list_set_aside
from ews.system.terminal import track

# Other writers get their turn about this often, and a killed load loses no more work than this.
SECONDS_PER_TRANSACTION = 5


def load_files(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    profile: str | None,
    dry_run: bool,
    from_inbox: bool = False,
) -> IngestSummary:
    reception = Reception(workspace, profile, dry_run=dry_run, from_inbox=from_inbox)
    with workspace.database.reading() as connection:
        load_id_before, doubts_before = last_load_id(connection), find_doubts(connection)
    summary = IngestSummary()
    with closing(read_ahead(reception, paths)) as being_read:
        arrivals = track(being_read, "Loading", len(paths))
        for first in arrivals:
            batch = chain([first], arrivals) if dry_run else _for_a_while(first, arrivals)
            stored = []
            with workspace.database.writing() as connection:
                intake = Intake(workspace, connection)
                for arrival in batch:
                    summary.files.append(_store(intake, arrival))
                    stored.append((arrival.path, arrival.stamp, arrival.origin))
                intake.finish()
                if len(summary.files) == len(paths):
                    summary.set_aside = _still_set_aside(connection, summary, load_id_before)
                    summary.doubts = describe_doubts(find_doubts(connection) - doubts_before)
                if dry_run:
                    connection.rollback()
            if from_inbox and not dry_run:
                for each in stored:
                    reception.clear_away(*each)
    return summary


def _for_a_while(first: Arrival, others: Iterator[Arrival]) -> Iterator[Arrival]:
    deadline = time.monotonic() + SECONDS_PER_TRANSACTION
    yield first
    while time.monotonic() < deadline and (arrival := next(others, None)):
        yield arrival


def _store(intake: Intake, arrival: Arrival) -> FileOutcome:
    if arrival.refusal:
        return intake.refuse(arrival.origin, arrival.refusal)
    if arrival.delivery:
        return intake.take(arrival.origin, arrival.delivery)
    return FileOutcome(arrival.origin.file, arrival.origin.sha256, is_waiting=arrival.is_changing)


def _still_set_aside(
    connection: Connection, summary: IngestSummary, load_id_before: int
) -> list[Row]:
    hashes = {outcome.sha256 for outcome in summary.files}
    return [
        row
        for row in list_set_aside(connection, status=SetAsideStatus.OPEN)
        if row.cause != REFUSED and (row.sha256 in hashes or row.load_id > load_id_before)
    ]
