"""What a file's rows do to filings that are already stored: repeat, amend or contradict them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ews.domain.filing_kinds import FilingKind
from ews.domain.loads import Load
from ews.filings.delivery import Rejection
from ews.filings.reading.validation import balance_sheet_faults
from ews.language.recorded import recorded
from ews.sector import merge
from ews.sector.bank_rows import among
from ews.sector.files import FileHistory
from ews.sector.merge import Submission


@dataclass(frozen=True)
class StoredPeriod:
    """A period's versions, and what files said after each bank's first. None of it is void."""

    kind: FilingKind
    period: date
    versions: pd.DataFrame
    later_submissions: Mapping[str, Sequence[Submission]]
    # For each load, the banks whose first version it only repeated.
    repeats: Mapping[int, Collection[str]]
    ranks: Mapping[str, int]
    files: FileHistory

    @cached_property
    def firsts(self) -> pd.DataFrame:
        return self.versions.drop_duplicates("bank_id").set_index("bank_id")

    def submissions(self, bank_ids: Collection[str]) -> dict[str, list[Submission]]:
        """Return all that files said of some of its banks, in order of loading."""
        firsts, found = self.firsts.loc[list(bank_ids)], {}
        originals = merge.submissions_in(firsts, self.ranks)
        for bank_id, load_id, first in zip(firsts.index, firsts["load_id"], originals, strict=True):
            repeating = (each for each, banks in self.repeats.items() if bank_id in banks)
            said = [self.dated(first, each) for each in (load_id, *repeating)]
            said += (self.dated(e, e.load_id) for e in self.later_submissions.get(bank_id, ()))
            found[bank_id] = sorted(said, key=lambda each: each.load_id)
        return found

    def dated(self, submission: Submission, load_id: int) -> Submission:
        return replace(submission, load_id=load_id, recency=self.files.recency(load_id))

    def banks_in(self, load_ids: Collection[int]) -> set[str]:
        """Return the banks of which some loads said anything."""
        return {
            *self.firsts.index[self.firsts["load_id"].isin(load_ids)],
            *(bank_id for each in load_ids for bank_id in self.repeats.get(each, ())),
            *(
                bank_id
                for bank_id, said in self.later_submissions.items()
                if any(each.load_id in load_ids for each in said)
            ),
        }


class RestatedProfit(NamedTuple):
    bank_id: str
    old_net_income: float
    new_net_income: float


@dataclass(frozen=True)
class Amendment:
    """A row that says something new of a stored filing, and that filing without and with it."""

    bank_id: str
    row: int
    submission: Submission
    earlier: Sequence[Submission]
    before: Submission
    after: Submission
    changes_the_filing: bool

    @cached_property
    def is_news(self) -> bool:
        return self.changes_the_filing or not merge.already_submitted(self.submission, self.earlier)

    @property
    def undone_items(self) -> list[str]:
        """The items that it takes back to a figure which its source had corrected."""
        source, figures = self.submission.source, self.after.figures
        own = [each.figures for each in self.earlier if each.source == source]
        changed = merge.differing_items(figures, self.before.figures) if own else []
        return [item for item in changed if any(merge.gives(e, item, figures[item]) for e in own)]

    @property
    def newer_rivals(self) -> list[Submission]:
        """What newer files of its rank said otherwise, and so prevails."""
        new = self.submission
        return [
            each
            for each in self.earlier
            if each.recency > new.recency and merge.contradict(each, new)
        ]


@dataclass(frozen=True)
class MergedPeriod:
    """What to store of a file's rows for one period, and what to set aside."""

    # The first versions of new filings, then the next versions of those that changed.
    versions: pd.DataFrame
    new_filings: int
    # The rows that their source had sent before, and that change nothing.
    repeated_rows: int
    # The banks whose first version the file repeats, where that is not yet on record.
    repeats: list[str]
    # Those that change nothing are remembered too: they outrank what a weaker source says later.
    amendments: list[Amendment]
    restated: list[RestatedProfit]
    rejections: list[Rejection]


def merge_period(
    rows: pd.DataFrame, stored: StoredPeriod, load: Load, *, is_accepted: bool = False
) -> MergedPeriod:
    """Merge rows, given as first versions, with what is stored of the same banks and period."""
    is_known = among(rows["bank_id"], stored.firsts.index)
    new, known = rows[~is_known], rows[is_known]
    is_repeat = _repeats(known, stored.firsts.loc[known["bank_id"]])
    is_repeat &= ~among(known["bank_id"], stored.later_submissions)
    offered = [] if is_repeat.all() else _amendments(known[~is_repeat], stored, load)
    amendments, rejections = _checked(offered, stored, is_accepted=is_accepted)
    restated = [
        RestatedProfit(each.bank_id, old, each.submission.figures["net_income"])
        for each in amendments
        if (old := merge.restated_from(each.submission, each.earlier)) is not None
    ]
    versions = new
    if changes := [each for each in amendments if each.changes_the_filing]:
        versions = pd.concat([new, _next_versions(changes, stored)], ignore_index=True)
    repeats = sorted(
        set(known["bank_id"][is_repeat]) - stored.banks_in(stored.files.readings(load))
    )
    repeated = len(known) - sum(each.is_news for each in offered)
    return MergedPeriod(versions, len(new), repeated, repeats, amendments, restated, rejections)


def _repeats(rows: pd.DataFrame, firsts: pd.DataFrame) -> np.ndarray:
    """Mark the rows that repeat their first version, which spares most of a reload any merging."""
    figures = list({*merge.figure_columns(rows), *merge.figure_columns(firsts)})
    given, first = (each.reindex(columns=figures).to_numpy("float64") for each in (rows, firsts))
    is_same = np.isclose(given, first, rtol=merge.SAME_WITHIN, atol=0, equal_nan=True)
    return is_same.all(axis=1) & (rows["source"].to_numpy() == firsts["source"].to_numpy())


def _amendments(rows: pd.DataFrame, stored: StoredPeriod, load: Load) -> list[Amendment]:
    """Merge each row, unless it is what this very file was last read to say."""
    submissions, found = merge.submissions_in(rows, stored.ranks), []
    said = stored.submissions(rows["bank_id"])
    for bank_id, row, given in zip(rows["bank_id"], rows["row"], submissions, strict=True):
        new, earlier = stored.dated(given, load.load_id), said[bank_id]
        last_reading = [each for each in earlier if each.recency == new.recency][-1:]
        if not merge.already_submitted(new, last_reading):
            before, after = merge.merged(earlier), merge.merged([*earlier, new])
            changes = merge.changes_the_filing(before, after)
            found.append(Amendment(bank_id, row, new, earlier, before, after, changes))
    return found


def _checked(
    amendments: list[Amendment], stored: StoredPeriod, *, is_accepted: bool
) -> tuple[list[Amendment], list[Rejection]]:
    """Set aside what makes a filing impossible, unless an analyst has accepted it.

    A gap in the balance sheet gets only a caveat, as its other side may be amended next.
    So does a fault that the filing had before.
    """
    faults = balance_sheet_faults([each.after.figures for each in amendments])
    if not faults:
        return amendments, []
    old_faults = balance_sheet_faults([each.before.figures for each in amendments])
    kept, rejections = [], []
    for position, each in enumerate(amendments):
        cause, why = faults.get(position, (None, ""))
        message = recorded("Merged with what was filed before: {fault}", fault=why)
        if cause is None or not each.changes_the_filing or why in (each.after.caveat or ""):
            kept.append(each)
        elif cause == "unbalanced" or is_accepted or old_faults.get(position) == (cause, why):
            caveat = " ".join(filter(None, [each.after.caveat, message]))
            kept.append(replace(each, after=replace(each.after, caveat=caveat)))
        else:
            name, figures = each.submission.bank_name, each.submission.figures
            filing = (each.bank_id, name, stored.period, figures, stored.kind)
            rejections.append(Rejection(cause, message, each.row, None, *filing))
    return kept, rejections


def _next_versions(amendments: list[Amendment], stored: StoredPeriod) -> pd.DataFrame:
    latest = stored.versions.groupby("bank_id")["version"].max().to_dict()
    versions = pd.DataFrame(
        {
            "bank_id": each.bank_id,
            "version": latest[each.bank_id] + 1,
            "row": each.row,
            "source": each.after.source,
            "bank_name": each.after.bank_name,
            "caveat": each.after.caveat,
            **each.after.figures,
        }
        for each in amendments
    )
    return versions.astype({"bank_name": "str", "caveat": "str"}).assign(
        period=pd.Timestamp(stored.period)
    )
