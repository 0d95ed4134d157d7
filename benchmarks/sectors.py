"""The files that a benchmark loads: the US panel, or a simulated sector in its place."""

import sys
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Self

from benchmarks.timing import measure
from ews.simulation.sector import SimulatedSector, simulate_sector

# Each night takes in this quarter. In the US it is the depth of a crisis, with most alerts.
PERIOD, NIGHT_BEFORE, AS_OF = date(2009, 3, 31), date(2009, 3, 1), date(2009, 6, 1)
# Of simulated banks, after ten years.
SHARE_SURVIVING = 0.7


@dataclass(frozen=True)
class Files:
    """A CSV for each quarter, and the other files. `amendment` changes one figure of PERIOD."""

    quarters: list[Path]
    others: list[Path]
    bank_id: str
    amendment: str

    @property
    def new_quarter(self) -> Path:
        return next(path for path in self.quarters if f"{PERIOD:%Y%m%d}" in path.name)

    @property
    def history(self) -> list[Path]:
        return [path for path in self.quarters if path != self.new_quarter]

    @classmethod
    def of_us_panel(cls, script: Path, data: Path, folder: Path) -> Self:
        import pandas as pd

        measure([sys.executable, script, "split", folder])
        quarters = sorted(folder.iterdir())
        filed = pd.read_csv(folder / f"financials_{PERIOD:%Y%m%d}.csv", dtype_backend="pyarrow")
        # A bank of middling size among those that file to the panel's end.
        lasting = filed[filed["CERT"].isin(pd.read_csv(quarters[-1])["CERT"])].sort_values("ASSET")
        row = lasting.iloc[[len(lasting) // 2]]
        amendment = row.assign(NCLNLS=row["NCLNLS"] + 100).to_csv(index=False)
        return cls(quarters, [data / "fdic" / "failures.csv"], str(row["CERT"].item()), amendment)

    @classmethod
    def simulated(cls, banks: int, folder: Path, seed: int = 1) -> Self:
        sector = simulate_sector(PERIOD, banks=round(banks / SHARE_SURVIVING), seed=seed)
        quarters = []
        for period, rows in groupby(sector.filings, itemgetter("period")):
            [path] = SimulatedSector(list(rows)).write(folder)
            quarters.append(path.rename(folder / f"filings_{period:%Y%m%d}.csv"))
        last = sector.filings[-1]
        amendment = (
            "bank_id,period,nonperforming_loans\n"
            f"{last['bank_id']},{PERIOD},{int(str(last['nonperforming_loans'])) + 100}\n"
        )
        others = SimulatedSector(events=sector.events, register=sector.register).write(folder)
        return cls(quarters, others, str(last["bank_id"]), amendment)
