"""What an ingest did, file by file."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Final

from ews.domain.filing_kinds import SOLO_MAIN
from ews.domain.loads import SetAsideRow
from ews.domain.trouble import Trouble
from ews.domain.vocabulary import JUMP
from ews.reports.filing_kinds import say_kind
from ews.reports.trouble import say_trouble
from ews.sector.oddities import Oddity, OddityCode

FILES_NAMED: Final = 30
ROWS_NAMED_PER_FILE: Final = 5
REFUSED_ALIKE_NAMED: Final = 5
CASES_NAMED_PER_ODDITY: Final = 5

# What is odd, and how one case of it is written.
ODDITY_WORDING: Final = {
    OddityCode.IDS_ALIKE: (
        "Ids that differ only in case or leading zeros are separate banks, unless the register"
        " lists one under the other's other_ids",
        "{all_ids}",
    ),
    OddityCode.IDS_KEPT_APART: (
        "The register joins ids that filed different totals for one period, so they stay apart."
        " Another scheme's id needs its prefix",
        "{0} of {1} (as in rssd:{0})",
    ),
    OddityCode.EVENT_UNDER_LIKE_ID: (
        "Events count for the bank with nearly their id",
        "{0} as {1}",
    ),
    OddityCode.EVENT_WITHOUT_FILINGS: ("Events have no effect for banks without filings", "{0}"),
    OddityCode.EXIT_OUTLASTED: (
        "Banks that filed after their exit stay live, though models still learn from a failure",
        "{0} ({event.event}, {event.date})",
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


@dataclass
class FileOutcome:
    """`counts` says what became of the rows, such as {"new filings": 60}."""

    file: str
    sha256: str | None = None
    source: str | None = None
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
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
            return f"{self.file}: still being copied, so it waits."
        if self.is_withdrawn:
            return f"{self.file}: withdrawn, so it stays out. See `ews loads list`."
        if self.source is None:
            return f"{self.file}: loaded before."
        aside = Counter({"rows set aside or waiting": self.rows_rejected})
        told = _counted(self.counts + aside + self.left_out) or "no rows"
        return f"{self.file} ({self.source}): {told}."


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
            f"{_first_and_more(named)}: {note}" for note, named in files.items()
        ] + _describe_oddities(self.oddities)

    @property
    def problems(self) -> list[str]:
        """Sentences on each file: its refusal, its trouble, and its first few set-aside rows."""
        refused = defaultdict(list)
        for each in filter(lambda outcome: outcome.refusal, self.files):
            refused[each.refusal].append(each.file)
        sentences = [
            f"{named}: {why}"
            for why, files in refused.items()
            for named in (files if len(files) <= REFUSED_ALIKE_NAMED else [_first_and_more(files)])
        ]
        sentences += [say_trouble(trouble) for each in self.files for trouble in each.trouble]
        named: Counter[str] = Counter()
        for row in self.set_aside:
            named[row.file] += 1
            if named[row.file] <= ROWS_NAMED_PER_FILE:
                sentences.append(_describe_row(row))
        return sentences + [
            f"{file}: {count - ROWS_NAMED_PER_FILE:,} more set aside. See `ews set-aside list`."
            for file, count in named.items()
            if count > ROWS_NAMED_PER_FILE
        ]

    def describe(self) -> str:
        if not self.files:
            return "No new files."
        jumps = sum(row.cause == JUMP for row in self.set_aside)
        troubles = Counter(
            {
                "rows set aside": len(self.set_aside) - jumps,
                "filings then set aside for a jump in size": jumps,
                "files refused": sum(outcome.refusal is not None for outcome in self.files),
                "withdrawn files left out": sum(outcome.is_withdrawn for outcome in self.files),
                "files waiting": sum(outcome.is_waiting for outcome in self.files),
            }
        )
        files = _counted(Counter(files=len(self.files)))
        left_out = sum((outcome.left_out for outcome in self.files), Counter[str]())
        return f"{files}: {_counted(self.counts + troubles + left_out) or 'nothing new'}."


def _first_and_more(files: list[str]) -> str:
    return files[0] + (f" and {len(files) - 1} more" if files[1:] else "")


def _describe_row(row: SetAsideRow) -> str:
    place = (
        row.file,
        f"row {row.file_row}" if row.file_row else None,
        row.file_column and f"column {row.file_column}",
        row.bank_id and f"bank {row.bank_id}",
        str(row.period) if row.period else None,
        say_kind(row.kind) if row.kind != SOLO_MAIN else None,
    )
    return f"{', '.join(filter(None, place))}: {row.message}"


def _describe_oddities(oddities: set[Oddity]) -> list[str]:
    """Give one sentence for each kind of oddity, with its first few cases."""
    cases = defaultdict(list)
    for code, ids, event in oddities:
        what, case = ODDITY_WORDING[code]
        named = {"all_ids": " and ".join(ids), "event": event}
        cases[what].append(case.format(*ids, **named))
    sentences = []
    for what, found in sorted(cases.items()):
        first, more = sorted(found)[:CASES_NAMED_PER_ODDITY], len(found) - CASES_NAMED_PER_ODDITY
        sentences.append(f"{what}: {', '.join(first)}{f' and {more:,} more' if more > 0 else ''}.")
    return sentences


def _counted(counts: Counter[str]) -> str:
    return ", ".join(
        f"{count:,} {_singular(what) if count == 1 else what}" for what, count in (+counts).items()
    )


def _singular(phrase: str) -> str:
    for noun in ("file", "filing", "event", "row", "profit", "id", "name"):
        if f"{noun}s" in phrase.split():
            phrase = phrase.replace(f"{noun}s", noun, 1)
    return phrase
