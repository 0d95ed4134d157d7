import os
import signal
import subprocess
import sys

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from ews.operations.ingest import ingest
from ews.store.filings import open_rejections

PERIODS = ["2023-03-31", "2023-06-30", "2023-09-30", "2023-12-31", "2024-03-31"]
DAYS = ["2023-09-01", "2023-12-01", "2024-03-01", "2024-06-01"]


@st.composite
def rows_and_their_files(draw):
    """Filings in two parts, some in a wrong unit, and a way to deal them out to files."""
    rows = []
    for number, period in enumerate(PERIODS):
        key = {"bank_id": "A", "period": period, "bank_name": f"Name {number}"}
        rows.append(key | {"total_assets": (900 + number) * draw(st.sampled_from([1, 1000]))})
        if draw(st.booleans()):
            rows.append(key | {"net_income": number})
    file_numbers = draw(st.lists(st.integers(0, 4), min_size=len(rows), max_size=len(rows)))
    return rows, file_numbers


def as_files(desk, rows, file_numbers):
    files = {}
    for row, number in zip(rows, file_numbers, strict=True):
        files.setdefault(number, {}).setdefault(row["period"], {}).update(row)
    return [desk.write(*files[number].values()) for number in sorted(files)]


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(rows_and_their_files())
def test_the_order_and_grouping_of_files_never_changes_the_result(
    desk_for, new_workspace, tmp_path_factory, case
):
    rows, file_numbers = case
    together, apart = (desk_for(new_workspace(tmp_path_factory.mktemp("order"))) for _ in "12")

    ingest(together.workspace, as_files(together, rows, [0] * len(rows)))
    for file in as_files(apart, rows, file_numbers):
        ingest(apart.workspace, [file])

    for day in DAYS:
        one, other = (
            desk.sector(day).filings.drop(columns="version") for desk in (together, apart)
        )
        pd.testing.assert_frame_equal(one, other)
        held = [
            sorted(row.period for row in desk.ask(open_rejections, pd.Timestamp(day).date()))
            for desk in (together, apart)
        ]
        assert held[0] == held[1]
    for desk in (together, apart):
        desk.workspace.database.close()


KILLED_LOAD = """
import os, signal, sys
from itertools import count
from pathlib import Path
from ews.operations.ingest import batches, ingest
from ews.operations.workspace import open_workspace
from ews.store.filings import versions

write, writes = versions.write_versions, count(1)
def write_then_die(*arguments):
    write(*arguments)
    if next(writes) == 3:
        os.kill(os.getpid(), signal.SIGKILL)

versions.write_versions, batches.SECONDS_PER_TRANSACTION = write_then_die, 0
ingest(open_workspace(Path(sys.argv[1])), sys.argv[2:])
"""


def test_a_killed_load_leaves_each_file_whole_or_absent(desk):
    files = [desk.write(*(desk.filing(bank, period) for period in PERIODS[:2])) for bank in "AB"]
    url = desk.workspace.database.url.render_as_string(hide_password=False)

    killed = subprocess.run(
        [sys.executable, "-c", KILLED_LOAD, desk.workspace.root, *files],
        env=os.environ | {"EWS_DATABASE_URL": url},
    )

    assert killed.returncode == -signal.SIGKILL
    assert desk.column("bank_id") == ["A", "A"]
    ingest(desk.workspace, files)
    assert desk.column("bank_id") == ["A", "A", "B", "B"]
