"""Time ews and the plain script in turn on the same work, and print the median ratios."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.timing import Command, ews, fresh_copy, measure

PERIOD, AS_OF, NIGHT_BEFORE = "20090331", "2009-06-01", "2009-03-01"
Sides = tuple[list[Command], list[Command]]


class Bench:
    """Each method sets up one piece of work, untimed, and returns both sides' commands for it."""

    def __init__(self, script: Path, failures: Path, scratch: Path) -> None:
        self.script, self.failures, self.scratch = script, failures, scratch
        self.work = scratch / "work"
        self.ours, self.theirs = self.work / "ews", self.work / "plain.db"
        measure([sys.executable, script, "split", scratch / "csv"])
        self.quarters = sorted((scratch / "csv").iterdir())
        self.new_quarter = next(path for path in self.quarters if PERIOD in path.name)
        self._prepare_states()

    def plain(self, verb: str, *arguments: object) -> Command:
        return [sys.executable, self.script, verb, self.theirs, *arguments]

    def _prepare_states(self) -> None:
        measure(ews(self.ours, "init"))
        fresh_copy(self.work, self.scratch / "empty")
        others = [path for path in self.quarters if path != self.new_quarter]
        measure(ews(self.ours, "ingest", *others, self.failures), self.plain("load", *others))
        fresh_copy(self.work, self.scratch / "loaded")
        measure(
            ews(self.ours, "train", "--as-of", NIGHT_BEFORE),
            ews(self.ours, "run", "--as-of", NIGHT_BEFORE, "--no-reports"),
            self.plain("train", NIGHT_BEFORE),
        )
        fresh_copy(self.work, self.scratch / "evening")
        ours, theirs = self.night()
        measure(ours[0], *theirs[:2])
        fresh_copy(self.work, self.scratch / "morning")

    def _start_from(self, state: str) -> None:
        fresh_copy(self.scratch / state, self.work)

    def _pdfs(self, count: int) -> Sides:
        ours = ews(self.ours, "report", "bank", "--top", count)
        return [ours], [self.plain("reports", PERIOD, count, self.work / "pdf")]

    def night(self) -> Sides:
        self._start_from("evening")
        shutil.copy2(self.new_quarter, self.ours / "inbox")
        ours, theirs = self._pdfs(300)
        return (
            [ews(self.ours, "run", "--as-of", AS_OF, "--no-reports"), *ours],
            [self.plain("load", self.new_quarter), self.plain("score", PERIOD), *theirs],
        )

    def pdfs(self) -> Sides:
        self._start_from("morning")
        return self._pdfs(100)

    def load(self) -> Sides:
        self._start_from("empty")
        return [ews(self.ours, "ingest", *self.quarters)], [self.plain("load", *self.quarters)]

    def train(self) -> Sides:
        self._start_from("loaded")
        return [ews(self.ours, "train", "--as-of", AS_OF)], [self.plain("train", AS_OF)]

    def alerts(self) -> Sides:
        self._start_from("morning")
        return [ews(self.ours, "alerts", "list", "--format", "csv")], [self.plain("alerts")]

    def quiet(self) -> Sides:
        self._start_from("morning")
        run = ews(self.ours, "run", "--as-of", AS_OF)
        # The warned banks already have their reports, as they would after a real night.
        measure(run)
        return [run], [self.plain("score", PERIOD)]

    def backtest(self) -> Sides:
        self._start_from("morning")
        ours = ews(self.ours, "backtest", "--from", 2008, "--to", 2024)
        return [ours], [self.plain("train", AS_OF)]


@dataclass(frozen=True)
class Work:
    title: str
    set_up: Callable[[Bench], Sides]
    must: float
    # Short commands are timed more often, and change nothing that would need a new set-up.
    short: bool = False


WORK = {
    "night": Work("A night: a quarter in, scores, alerts, 300 PDFs", Bench.night, 3),
    "pdfs": Work("100 bank PDFs", Bench.pdfs, 3),
    "load": Work("Load 122 quarterly CSVs", Bench.load, 2),
    "train": Work("Train", Bench.train, 1),
    "alerts": Work("`alerts list`", Bench.alerts, 1, short=True),
    "quiet": Work("A night with nothing new, against `score`", Bench.quiet, 1, short=True),
    "backtest": Work("17-year backtest, against one `train`", Bench.backtest, 1 / 15),
}
SHORT_REPEATS = 9


def compare(bench: Bench, work: Work, repeats: int) -> str:
    pairs = []
    for _ in range(1 if work.short else repeats):
        ours, theirs = work.set_up(bench)
        pairs += [
            (measure(*ours), measure(*theirs)) for _ in range(SHORT_REPEATS * work.short or 1)
        ]
    ratio = median(theirs.seconds / ours.seconds for ours, theirs in pairs)
    sides = list(zip(*pairs, strict=True))
    cells = [
        work.title,
        *(f"{median(cost.seconds for cost in side):.2f} s" for side in sides),
        f"{ratio:.2f}x",
        f"{work.must:.2g}x{'' if ratio >= work.must else ', MISSED'}",
        *(f"{max(cost.megabytes for cost in side):,.0f} MB" for side in sides),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--script", type=Path, required=True, help="plain_pipeline.py")
    parser.add_argument("--data", type=Path, required=True, help="the folder with fdic/ in it")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=list(WORK), default=list(WORK))
    given = parser.parse_args()
    if not given.script.is_file():
        parser.error(
            f"{given.script} is not there. See docs/speed.md for what the benchmark needs."
        )
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.script, given.data / "fdic" / "failures.csv", Path(scratch))
        print("| Work | ews | Script | Ratio | Floor | ews memory | Script memory |")
        print("|---|---|---|---|---|---|---|")
        for name in given.only:
            print(compare(bench, WORK[name], given.repeats), flush=True)


if __name__ == "__main__":
    main()
