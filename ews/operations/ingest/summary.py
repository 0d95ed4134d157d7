"""What an ingest did, file by file."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Final

from ews.domain.filing_kinds import SOLO_MAIN
from ews.domain.loads import SetAsideRow
from ews.domain.trouble import Trouble
from ews.domain.vocabulary import JUMP
from ews.language import later
from ews.language.recorded import (
    dated,
    first_few,
    introduced,
    joined,
    joined_with_and,
    recorded,
    recorded_n,
    remarked,
)
from ews.reports.exits import EXIT_NAMES
from ews.reports.filing_kinds import recorded_kind
from ews.reports.trouble import say_trouble
from ews.sector.oddities import Oddity, OddityCode

FILES_NAMED: Final = 30
ROWS_NAMED_PER_FILE: Final = 5
REFUSED_ALIKE_NAMED: Final = 5
CASES_NAMED_PER_ODDITY: Final = 5

ODDITY_WORDING: Final = {
    OddityCode.EVENT_UNDER_LIKE_ID: later(
        "Events count for the bank with nearly their id: {cases}."
    ),
    OddityCode.EVENT_WITHOUT_FILINGS: later(
        "Events have no effect for banks without filings: {cases}."
    ),
    OddityCode.EXIT_OUTLASTED: later(
        "Banks that filed after their exit stay live, though models still learn from a failure:"
        " {cases}."
    ),
    OddityCode.IDS_ALIKE: later(
        "Ids that differ only in case or leading zeros are separate banks, unless the register"
        " lists one under the other's other_ids: {cases}."
    ),
    OddityCode.IDS_KEPT_APART: later(
        "The register joins ids that filed different totals for one period, so they stay apart."
        " Another scheme's id needs its prefix: {cases}."
    ),
}


class Counted(StrEnum):
    """What can become of a file's rows, in the words that follow their number."""

    NEW_FILINGS = "new filings"
    REPEATED = "rows already supplied"
    AMENDED = "filings amended or extended"
    UNCHANGED = "rows with no effect"
    RESTATED = "profits restated"
    NEW_EVENTS = "new events"
    NEW_ENTRIES = "new rows of the register"
    ALIASES = "other ids or names"
    RELEASED = "waiting filings released"


TALLIES: Final[Mapping[str, Callable[[int], str]]] = {
    Counted.NEW_FILINGS: lambda n: recorded_n("{count} new filing", "{count} new filings", n),
    Counted.REPEATED: lambda n: recorded_n(
        "{count} row already supplied", "{count} rows already supplied", n
    ),
    Counted.AMENDED: lambda n: recorded_n(
        "{count} filing amended or extended", "{count} filings amended or extended", n
    ),
    Counted.UNCHANGED: lambda n: recorded_n(
        "{count} row with no effect", "{count} rows with no effect", n
    ),
    Counted.RESTATED: lambda n: recorded_n(
        "{count} profit restated", "{count} profits restated", n
    ),
    Counted.NEW_EVENTS: lambda n: recorded_n("{count} new event", "{count} new events", n),
    Counted.NEW_ENTRIES: lambda n: recorded_n(
        "{count} new row of the register", "{count} new rows of the register", n
    ),
    Counted.ALIASES: lambda n: recorded_n(
        "{count} other id or name", "{count} other ids or names", n
    ),
    Counted.RELEASED: lambda n: recorded_n(
        "{count} waiting filing released", "{count} waiting filings released", n
    ),
}


@dataclass
class FileOutcome:
    """`counts` says what became of the rows, such as {"new filings": 60}."""

    file: str
    sha256: str | None = None
    source: str | None = None
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    # The rows that are no error, by the reason that they were left out for.
    left_out: Counter[str] = field(default_factory=Counter)
    rows_rejected: int = 0
    refusal: str | None = None
    is_waiting: bool = False
    is_withdrawn: bool = False
    # It is recorded with the load, and stands until someone dismisses it.
    trouble: list[Trouble] = field(default_factory=list)
    # Those of its good rows. Only a dry run notes them.
    bank_ids: list[str] = field(default_factory=list)
    periods: list[date] = field(default_factory=list)

    def describe(self) -> str:
        if self.is_waiting:
            return recorded("{file}: still being copied, so it waits.", file=self.file)
        if self.is_withdrawn:
            return recorded(
                "{file}: withdrawn, so it stays out. See `ews loads list`.", file=self.file
            )
        if self.source is None:
            return recorded("{file}: loaded before.", file=self.file)
        return _summed_up(remarked(self.file, self.source), self.describe_rows())

    def describe_rows(self) -> str:
        aside = recorded_n(
            "{count} row set aside or waiting",
            "{count} rows set aside or waiting",
            self.rows_rejected,
        )
        told = _tally(self.counts, [aside] if self.rows_rejected else [], self.left_out)
        return told or recorded("no rows")


@dataclass
class IngestSummary:
    files: list[FileOutcome] = field(default_factory=list)
    # The rows of these files, or put in doubt by them, that are set aside now.
    set_aside: list[SetAsideRow] = field(default_factory=list)
    # Ids and events that loaded, but may be mistakes.
    oddities: set[Oddity] = field(default_factory=set)

    @property
    def counts(self) -> Counter[str]:
        return sum((outcome.counts for outcome in self.files), Counter())

    @property
    def file_by_file(self) -> list[str]:
        """What became of each file that was not refused, unless they are very many."""
        files = self.files if len(self.files) <= FILES_NAMED else []
        return [outcome.describe() for outcome in files if not outcome.refusal]

    @property
    def notes(self) -> list[str]:
        """Each note once, with the first file that gave rise to it."""
        files = defaultdict(list)
        for outcome in self.files:
            for note in outcome.notes:
                files[note].append(outcome.file)
        return [
            introduced(first_few(named, 1), note) for note, named in files.items()
        ] + _describe_oddities(self.oddities)

    @property
    def problems(self) -> list[str]:
        """Sentences on each file: its refusal, its trouble, and its first few set-aside rows."""
        refused = defaultdict(list)
        for each in filter(lambda outcome: outcome.refusal, self.files):
            refused[each.refusal].append(each.file)
        sentences = [
            introduced(named, str(why))
            for why, files in refused.items()
            for named in (files if len(files) <= REFUSED_ALIKE_NAMED else [first_few(files, 1)])
        ]
        sentences += [say_trouble(trouble) for each in self.files for trouble in each.trouble]
        named: Counter[str] = Counter()
        for row in self.set_aside:
            named[row.file] += 1
            if named[row.file] <= ROWS_NAMED_PER_FILE:
                sentences.append(_describe_row(row))
        return sentences + [
            recorded_n(
                "{file}: {count} more set aside. See `ews set-aside list`.",
                "{file}: {count} more set aside. See `ews set-aside list`.",
                count - ROWS_NAMED_PER_FILE,
                file=file,
            )
            for file, count in named.items()
            if count > ROWS_NAMED_PER_FILE
        ]

    def describe(self) -> str:
        if not self.files:
            return recorded("No new files.")
        files = recorded_n("{count} file", "{count} files", len(self.files))
        left_out = sum((outcome.left_out for outcome in self.files), Counter[str]())
        told = _tally(self.counts, self._setbacks(), left_out)
        return _summed_up(files, told or recorded("nothing new"))

    def _setbacks(self) -> Iterator[str]:
        jumps = sum(row.cause == JUMP for row in self.set_aside)
        if rows := len(self.set_aside) - jumps:
            yield recorded_n("{count} row set aside", "{count} rows set aside", rows)
        if jumps:
            yield recorded_n(
                "{count} filing then set aside for a jump in size",
                "{count} filings then set aside for a jump in size",
                jumps,
            )
        if refused := sum(outcome.refusal is not None for outcome in self.files):
            yield recorded_n("{count} file refused", "{count} files refused", refused)
        if withdrawn := sum(outcome.is_withdrawn for outcome in self.files):
            yield recorded_n(
                "{count} withdrawn file left out", "{count} withdrawn files left out", withdrawn
            )
        if waiting := sum(outcome.is_waiting for outcome in self.files):
            yield recorded_n("{count} file waiting", "{count} files waiting", waiting)


def _describe_row(row: SetAsideRow) -> str:
    place = (
        row.file,
        recorded("row {row}", row=str(row.file_row)) if row.file_row else None,
        row.file_column and recorded("column {column}", column=row.file_column),
        row.bank_id and recorded("bank {bank}", bank=row.bank_id),
        dated(row.period) if row.period else None,
        recorded_kind(row.kind) if row.kind != SOLO_MAIN else None,
    )
    return introduced(joined(place, ", "), row.message)


def _describe_oddities(oddities: set[Oddity]) -> list[str]:
    """Give one sentence for each kind of oddity, with its first few cases."""
    cases = defaultdict(list)
    for oddity in oddities:
        cases[ODDITY_WORDING[oddity.code]].append(_case(oddity))
    return [
        recorded(message, cases=first_few(sorted(found), CASES_NAMED_PER_ODDITY))
        for message, found in sorted(cases.items())
    ]


def _case(oddity: Oddity) -> str:
    code, ids, event = oddity
    if code == OddityCode.IDS_KEPT_APART:
        return recorded(
            "{other_id} of {bank} (as in rssd:{other_id})", other_id=ids[0], bank=ids[1]
        )
    if code == OddityCode.EVENT_UNDER_LIKE_ID:
        return recorded("{written_id} as {bank}", written_id=ids[0], bank=ids[1])
    if code == OddityCode.EXIT_OUTLASTED and event:
        return remarked(
            ids[0], joined([recorded(EXIT_NAMES[event.event]), dated(event.date)], ", ")
        )
    return joined_with_and(ids)


def _tally(counts: Counter[str], setbacks: Iterable[str], left_out: Counter[str]) -> str:
    by_design = (
        recorded_n("{count} row left out ({why})", "{count} rows left out ({why})", count, why=why)
        for why, count in left_out.items()
    )
    stored = (TALLIES[what](count) for what, count in (+counts).items())
    return joined([*stored, *setbacks, *by_design], ", ")


def _summed_up(subject: str, tally: str) -> str:
    return joined([introduced(subject, tally), "."], "")
