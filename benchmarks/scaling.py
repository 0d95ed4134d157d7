"""How a night's time and memory grow with banks, years and PDFs, on the US panel."""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.timing import Cost, ews, fresh_copy, measure

PERIOD, AS_OF, NIGHT_BEFORE = "20250930", "2025-12-01", "2025-09-01"
REPEATS = 3


def night(folder: Path, panel: pd.DataFrame, failures: Path) -> Cost:
    """Time a run that takes in one new quarter, scores it and updates the alerts."""
    evening, work = folder / "evening", folder / "work"
    folder.mkdir()
    panel[panel["REPDTE"] < PERIOD].to_parquet(folder / "history.parquet")
    measure(
        ews(evening, "init"),
        ews(evening, "ingest", folder / "history.parquet", failures),
        ews(evening, "train", "--as-of", NIGHT_BEFORE),
        ews(evening, "run", "--as-of", NIGHT_BEFORE, "--no-reports"),
    )
    panel[panel["REPDTE"] == PERIOD].to_csv(evening / "inbox" / "new.csv", index=False)
    os.utime(evening / "inbox" / "new.csv", (0, 0))  # As if its copying had long since ended.
    costs = []
    for _ in range(REPEATS):
        fresh_copy(evening, work)
        costs.append(measure(ews(work, "run", "--as-of", AS_OF, "--no-reports")))
    return Cost(median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def report(title: str, small: Cost, large: Cost) -> None:
    print(
        f"| {title} | {small.seconds:.1f} s, {small.megabytes:,.0f} MB"
        f" | {large.seconds:.1f} s, {large.megabytes:,.0f} MB"
        f" | {large.seconds / small.seconds:.2f}x | {large.megabytes / small.megabytes:.2f}x |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with fdic/ in it")
    fdic = parser.parse_args().data / "fdic"
    panel = pd.read_parquet(next(fdic.glob("financials_*.parquet")))
    failures = fdic / "failures.csv"
    with tempfile.TemporaryDirectory() as scratch:
        whole = night(Path(scratch, "whole"), panel, failures)
        recent = night(Path(scratch, "recent"), panel[panel["REPDTE"] > "20200930"], failures)
        tenth = night(Path(scratch, "tenth"), panel[panel["CERT"] % 10 == 0], failures)
        print("| From, to | Smaller | Larger | Time | Memory |\n|---|---|---|---|---|")
        report("A night with a tenth of the banks, and with all", tenth, whole)
        report("A night with 5 years stored, and with 30", recent, whole)
        few, many = (
            measure(ews(Path(scratch, "whole", folder), "report", "bank", "--top", count))
            for folder, count in (("work", 500), ("evening", 2000))
        )
        report("500 PDFs, and 2,000", few, many)


if __name__ == "__main__":
    main()
