import threading

import psutil
import pytest

from ews.errors import EwsError
from ews.filings.folders import saved_times
from ews.operations.ingest import batches, ingest
from ews.operations.ingest.receiver import FileReceiver


@pytest.fixture
def files(sqlite_desk, monkeypatch):
    monkeypatch.setattr(batches, "FILES_READ_MEANWHILE", 1)
    monkeypatch.setattr(batches, "FEWEST_FOR_A_READER", 2)
    return [sqlite_desk.write(sqlite_desk.filing(bank=f"B{number}")) for number in range(8)]


def test_files_that_a_second_process_reads_are_stored_in_order(sqlite_desk, files):
    summary = ingest(sqlite_desk.workspace, files)

    assert [outcome.file for outcome in summary.files] == [file.name for file in files]
    assert len(sqlite_desk.column("total_assets")) == len(files)


def test_a_reader_that_dies_names_its_file(sqlite_desk, files):
    receiver = FileReceiver(
        sqlite_desk.workspace,
        saved_times(files),
        None,
        dry_run=False,
        from_inbox=False,
        restore=False,
    )
    before = set(psutil.Process().children())
    received = batches.read_ahead(receiver, files)
    next(received)
    [reader] = set(psutil.Process().children()) - before
    reader.suspend()
    threading.Timer(0.5, reader.kill).start()

    with pytest.raises(EwsError, match=f"{files[1].name} was not read. .* signal 9. Ingest again"):
        next(received)
