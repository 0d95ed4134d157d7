"""Time ews beside the plain script, and its commands beside each other, and print the ratios.

Without the script or the US panel, a simulated sector is used, and ews is timed alone.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.sectors import AS_OF, NIGHT_BEFORE, PERIOD, Files
from benchmarks.timing import Command, Cost, compile_ews, ews, fresh_copy, measure
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.workspace import init_workspace

QUARTER = f"{PERIOD:%Y%m%d}"
SIMULATED_BANKS = 2000
SHORT_REPEATS = 9
MOST_MEGABYTES_STORED = 2

# What is timed, and what it is held against. That is empty where the script is absent.
Sides = tuple[list[Command], list[Command]]


class Bench:
    """Each method sets up one piece of work, untimed, and returns both sides' commands for it."""

    def __init__(self, files: Files, script: Path | None, scratch: Path) -> None:
        self.files, self.script, self.scratch = files, script, scratch
        self.work = scratch / "work"
        self.ours, self.theirs = self.work / "ews", self.work / "plain.db"
        self._prepare_states()

    def ews(self, *arguments: object) -> list[Command]:
        return [ews(self.ours, *arguments)]

    def plain(self, verb: str, *arguments: object) -> list[Command]:
        return [[sys.executable, self.script, verb, self.theirs, *arguments]] if self.script else []

    def _prepare_states(self) -> None:
        history = self.files.history
        steps = {
            "empty": self.ews("init"),
            "loaded": self.ews("ingest", *history, *self.files.others)
            + self.plain("load", *history),
            "evening": self.ews("train", "--as-of", NIGHT_BEFORE)
            + self.ews("run", "--as-of", NIGHT_BEFORE, "--no-reports")
            + self.plain("train", NIGHT_BEFORE),
        }
        for state, commands in steps.items():
            measure(*commands)
            fresh_copy(self.work, self.scratch / state)
        ours, theirs = self._scoring()
        measure(*ours, *theirs)
        fresh_copy(self.work, self.scratch / "morning")

    def _start_from(self, state: str) -> None:
        fresh_copy(self.scratch / state, self.work)

    def _scoring(self) -> Sides:
        self._start_from("evening")
        shutil.copy2(self.files.new_quarter, self.ours / "inbox")
        theirs = self.plain("load", self.files.new_quarter) + self.plain("score", QUARTER)
        return self.ews("run", "--as-of", AS_OF, "--no-reports"), theirs

    def _pdfs(self, count: int) -> Sides:
        theirs = self.plain("reports", QUARTER, count, self.work / "pdf")
        return self.ews("report", "bank", "--top", count), theirs

    def night(self) -> Sides:
        (scores, their_scores), (pdfs, their_pdfs) = self._scoring(), self._pdfs(300)
        return scores + pdfs, their_scores + their_pdfs

    def pdfs(self) -> Sides:
        self._start_from("morning")
        return self._pdfs(100)

    def load(self) -> Sides:
        self._start_from("empty")
        return self.ews("ingest", *self.files.quarters), self.plain("load", *self.files.quarters)

    def train(self) -> Sides:
        self._start_from("loaded")
        return self.ews("train", "--as-of", AS_OF), self.plain("train", AS_OF)

    def alerts(self) -> Sides:
        self._start_from("morning")
        return self.ews("alerts", "list", "--format", "csv"), self.plain("alerts")

    def quiet(self) -> Sides:
        self._start_from("morning")
        run = self.ews("run", "--as-of", AS_OF)
        # The warned banks already have their reports, as they would after a real night.
        measure(*run)
        return run, self.plain("score", QUARTER)

    def backtest(self) -> Sides:
        self._start_from("morning")
        return self.ews("backtest", "--from", 2008, "--to", 2024), self.plain("train", AS_OF)

    def ratios(self, *options: object) -> Sides:
        self._start_from("morning")
        as_csv = ("--format", "csv")
        return self.ews("ratios", *options, *as_csv), self.ews("scores", *as_csv)

    def history(self) -> Sides:
        return self.ratios("--bank", self.files.bank_id, "--period", "all")

    def monthly(self) -> Sides:
        self._start_from("morning")
        out = ("--out", self.work / "pdf")
        return self.ews("report", "monthly", *out), self.ews("report", "bank", "--top", 1, *out)

    def stress(self) -> Sides:
        self._start_from("morning")
        options = ("--as-of", AS_OF, "--format", "csv")
        return self.ews("stress", *options), self.ews("run", "--dry-run", *options)


@dataclass(frozen=True)
class Work:
    """It must be so many times `faster` than the other side, or at most so many times `longer`."""

    title: str
    set_up: Callable[[Bench], Sides]
    faster: float | None = None
    longer: float | None = None
    # Short commands are timed more often, and change nothing that would need a new set-up.
    short: bool = False

    def verdict(self, times_as_fast: float) -> list[str]:
        if self.faster:
            ratio, bound, is_met = (
                f"{times_as_fast:.2f}x",
                self.faster,
                times_as_fast >= self.faster,
            )
        else:
            ratio, bound = f"{1 / times_as_fast:.2f} times as long", self.longer or 1
            is_met = 1 / times_as_fast <= bound
        return [ratio, f"{bound:g}{'' if is_met else ', MISSED'}"]


WORK = {
    "night": Work("A night: a quarter in, scores, alerts, 300 PDFs", Bench.night, faster=3.5),
    "pdfs": Work("100 bank PDFs", Bench.pdfs, faster=3.5),
    "load": Work("Load a CSV for each quarter", Bench.load, faster=3.5),
    "train": Work("Train", Bench.train, faster=2),
    "alerts": Work("`alerts list`", Bench.alerts, faster=1.2, short=True),
    "quiet": Work("A night with nothing new, against `score`", Bench.quiet, faster=1.2, short=True),
    "backtest": Work("The backtest from 2008, against one `train`", Bench.backtest, longer=15),
    "ratios": Work("`ews ratios`, against `ews scores`", Bench.ratios, longer=2.5, short=True),
    "history": Work(
        "One bank's ratios in all periods, likewise", Bench.history, longer=2, short=True
    ),
    "monthly": Work("The monthly report, against a bank's", Bench.monthly, longer=2.5, short=True),
    "stress": Work("`ews stress`, against a dry run", Bench.stress, longer=1, short=True),
}


def compare(bench: Bench, work: Work, repeats: int) -> list[str]:
    ours: list[Cost] = []
    others: list[Cost] = []
    for _ in range(1 if work.short else repeats):
        commands, against = work.set_up(bench)
        for _ in range(SHORT_REPEATS if work.short else 1):
            ours.append(measure(*commands))
            others += [measure(*against)] if against else []
    if not others:
        return [work.title, _summed_up(ours), "", "", ""]
    times_as_fast = median(b.seconds / a.seconds for a, b in zip(ours, others, strict=True))
    return [work.title, _summed_up(ours), _summed_up(others), *work.verdict(times_as_fast)]


def megabytes_stored_by_an_amendment(files: Files, folder: Path) -> float:
    """An amendment counts from the day on which it is loaded, so this sets the clock back."""
    (amendment := folder / "amendment.csv").write_text(files.amendment)
    until_then = files.quarters[: files.quarters.index(files.new_quarter) + 1]
    sizes = []
    for days, paths in enumerate([until_then + files.others, [amendment]]):
        now = datetime.combine(AS_OF + timedelta(days), time(12), UTC)
        workspace = init_workspace(folder / "amended", clock=lambda now=now: now)
        ingest(workspace, paths)
        night = run_night(workspace, reports=False)
        if "Nothing has changed" in night.summary:
            sys.exit("The amendment was not scored, so there is nothing to measure.")
        workspace.database.close()
        sizes.append((workspace.root / "ews.db").stat().st_size)
    return (sizes[1] - sizes[0]) / 1e6


def _summed_up(costs: list[Cost]) -> str:
    seconds, megabytes = median(e.seconds for e in costs), max(e.megabytes for e in costs)
    return f"{seconds:.2f} s, {megabytes:,.0f} MB"


def _print_row(cells: list[str], *, with_bound: bool) -> None:
    """The bounds are set for the US panel, and say nothing of a simulated sector."""
    print(f"| {' | '.join(cells if with_bound else cells[:-1])} |", flush=True)


def main() -> None:
    names = [*WORK, "stored"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--script", type=Path, required=True, help="plain_pipeline.py")
    parser.add_argument("--data", type=Path, required=True, help="the folder with fdic/ in it")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--banks", type=int, default=SIMULATED_BANKS, help="if they are simulated")
    given = parser.parse_args()
    compile_ews()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if given.script.is_file() and (given.data / "fdic").is_dir():
            files = Files.of_us_panel(given.script, given.data, folder / "csv")
            bench = Bench(files, given.script, folder)
        else:
            print(f"The script or the panel is absent, so {given.banks:,} banks are simulated.\n")
            bench = Bench(Files.simulated(given.banks, folder / "csv"), None, folder)
        print_row = partial(_print_row, with_bound=bool(bench.script))
        print_row(["Work", "ews", "Against", "Ratio", "Must reach"])
        print_row(["---", *["--:"] * 4])
        for name in filter(WORK.__contains__, given.only):
            print_row(compare(bench, WORK[name], given.repeats))
        if "stored" in given.only:
            stored, most = (
                megabytes_stored_by_an_amendment(bench.files, folder),
                MOST_MEGABYTES_STORED,
            )
            bound = f"{most} MB{'' if stored <= most else ', MISSED'}"
            print_row(
                ["Stored by a night with one amended figure", f"{stored:.3f} MB", "", "", bound]
            )


if __name__ == "__main__":
    main()
