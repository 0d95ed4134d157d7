import pytest

from ews.operations.ingest import ingest
from ews.operations.nightly import run_night

BANKS = [f"B{number:02}" for number in range(1, 21)]
HEADER = "bank_id,bank_name,period,total_assets,total_equity,net_income"


class SmallSector:
    """Twenty banks and no failures. B01 is the weakest, and each later one is stronger."""

    def __init__(self, workspace, folder, files=0):
        """`files` says how many the folder has had already, as each takes the next number."""
        self.workspace, self.folder, self.files = workspace, folder, files

    def load(self, text):
        self.files += 1
        path = self.folder / f"{self.files}.csv"
        path.write_text(text, "utf-8")
        return ingest(self.workspace, [path])

    def filings(self, period, equity=None, without=(), names=None):
        months = int(period[5:7])
        rows = [
            f"{bank},{(names or {}).get(bank, f'Bank {bank}')},{period},1000,"
            f"{(equity or {}).get(bank, 100 + number)},{months * (1 + number / 100)}"
            for number, bank in enumerate(BANKS)
            if bank not in without
        ]
        return "\n".join([HEADER, *rows])

    def file(self, period, **changes):
        return self.load(self.filings(period, **changes))

    def run(self, day, reports=False):
        self.workspace.clock.set(day)
        return run_night(self.workspace, reports=reports)


@pytest.fixture
def sector(workspace, tmp_path):
    workspace.clock.set("2024-05-01")
    return SmallSector(workspace, tmp_path)


def _first_run(workspace, folder):
    workspace.clock.set("2024-05-01")
    sector = SmallSector(workspace, folder)
    sector.file("2024-03-31", equity={"B05": -20})
    sector.run("2024-06-01")


@pytest.fixture
def insolvent(sector, as_after):
    """The same sector after a first run, in which B05 has negative equity."""
    as_after(_first_run, sector.workspace)
    sector.files = 1
    return sector
