"""What an ingest did, file by file."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, Final

from ews.domain.vocabulary import JUMP

ROWS_NAMED_PER_FILE: Final = 5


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

    def describe(self) -> str:
        if self.is_waiting:
            return f"{self.file}: still being copied, so it waits."
        if self.source is None:
            return f"{self.file}: loaded before."
        aside = Counter({"rows set aside or waiting": self.rows_rejected})
        told = _counted(self.counts + aside + self.left_out) or "no rows"
        return f"{self.file} ({self.source}): {told}."


@dataclass
class IngestSummary:
    files: list[FileOutcome] = field(default_factory=list)
    # The rows of these files, or put in doubt by them, that are set aside now.
    set_aside: list[Any] = field(default_factory=list)
    # Sentences on ids, events and income that loaded, but may be mistakes.
    doubts: list[str] = field(default_factory=list)

    @property
    def counts(self) -> Counter[str]:
        return sum((outcome.counts for outcome in self.files), Counter())

    @property
    def notes(self) -> list[str]:
        """Each note once, with the first file that gave rise to it."""
        files = defaultdict(list)
        for outcome in self.files:
            for note in outcome.notes:
                files[note].append(outcome.file)
        return [
            f"{first}{f' and {len(others)} more' if others else ''}: {note}"
            for note, (first, *others) in files.items()
        ] + self.doubts

    @property
    def problems(self) -> list[str]:
        """One sentence for each refused file, and for the first few set-aside rows of each file."""
        sentences = [f"{each.file}: {each.refusal}" for each in self.files if each.refusal]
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
                "files waiting": sum(outcome.is_waiting for outcome in self.files),
            }
        )
        files = _counted(Counter(files=len(self.files)))
        left_out = sum((outcome.left_out for outcome in self.files), Counter[str]())
        return f"{files}: {_counted(self.counts + troubles + left_out) or 'nothing new'}."


def _describe_row(row: Any) -> str:
    place = (
        row.file,
        row.file_row and f"row {row.file_row}",
        row.file_column and f"column {row.file_column}",
        row.bank_id and f"bank {row.bank_id}",
        row.period and str(row.period),
    )
    return f"{', '.join(filter(None, place))}: {row.message}"


def _counted(counts: Counter[str]) -> str:
    return ", ".join(
        f"{count:,} {_singular(what) if count == 1 else what}" for what, count in (+counts).items()
    )


def _singular(phrase: str) -> str:
    for noun in ("file", "filing", "event", "row", "profit", "id", "name"):
        if f"{noun}s" in phrase.split():
            phrase = phrase.replace(f"{noun}s", noun, 1)
    return phrase
