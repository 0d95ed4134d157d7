"""What a file's rows do to filings that are already stored: repeat, amend or contradict them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from ews.filings.delivery import Rejection
from ews.filings.reading.validation import balance_sheet_faults
from ews.sector import merge
from ews.sector.merge import Submission


@dataclass(frozen=True)
class StoredPeriod:
    """A period's versions, what files said after each bank's first, and the sources' ranks."""

    period: date
    versions: pd.DataFrame
    later_submissions: Mapping[str, Sequence[Submission]]
    ranks: Mapping[str, int]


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


@dataclass(frozen=True)
class MergedPeriod:
    """What to store of a file's rows for one period, and what to set aside."""

    # The first versions of new filings, then the next versions of those that changed.
    versions: pd.DataFrame
    new_filings: int
    repeated_rows: int
    # Those that change nothing are remembered too: they outrank what a weaker source says later.
    amendments: list[Amendment]
    restated: list[RestatedProfit]
    rejections: list[Rejection]


def merge_period(
    rows: pd.DataFrame, stored: StoredPeriod, *, is_accepted: bool = False
) -> MergedPeriod:
    """Merge rows, given as first versions, with what is stored of the same banks and period."""
    firsts = stored.versions[stored.versions["version"] == 1].set_index("bank_id")
    is_known = rows["bank_id"].isin(firsts.index)
    new, known = rows[~is_known], rows[is_known]
    differing = known[~_repeats(known, firsts.loc[known["bank_id"]])]
    offered = [] if differing.empty else _amendments(differing, firsts, stored)
    amendments, rejections = _checked(offered, stored.period, is_accepted=is_accepted)
    restated = [
        RestatedProfit(each.bank_id, old, each.submission.figures["net_income"])
        for each in amendments
        if (old := merge.restated_from(each.submission, each.earlier)) is not None
    ]
    versions = new
    if changes := [each for each in amendments if each.changes_the_filing]:
        versions = pd.concat([new, _next_versions(changes, stored)], ignore_index=True)
    repeated = len(known) - len(offered)
    return MergedPeriod(versions, len(new), repeated, amendments, restated, rejections)


def _repeats(rows: pd.DataFrame, firsts: pd.DataFrame) -> np.ndarray:
    """Mark the rows that repeat their first version, which spares most of a reload any merging."""
    figures = list({*merge.figure_columns(rows), *merge.figure_columns(firsts)})
    given, first = (each.reindex(columns=figures).to_numpy("float64") for each in (rows, firsts))
    is_same = np.isclose(given, first, rtol=merge.SAME_WITHIN, atol=0, equal_nan=True)
    return is_same.all(axis=1) & (rows["source"].to_numpy() == firsts["source"].to_numpy())


def _amendments(rows: pd.DataFrame, firsts: pd.DataFrame, stored: StoredPeriod) -> list[Amendment]:
    """Merge each row that its source has not sent before, so an old file undoes no correction."""
    submissions = merge.submissions_in(rows, stored.ranks)
    originals = merge.submissions_in(firsts.loc[rows["bank_id"]], stored.ranks)
    found = []
    for bank_id, row, new, original in zip(
        rows["bank_id"], rows["row"], submissions, originals, strict=True
    ):
        earlier = [original, *stored.later_submissions.get(bank_id, ())]
        if not merge.already_submitted(new, earlier):
            before, after = merge.merged(earlier), merge.merged([*earlier, new])
            changes = merge.changes_the_filing(before, after)
            found.append(Amendment(bank_id, row, new, earlier, before, after, changes))
    return found


def _checked(
    amendments: list[Amendment], period: date, *, is_accepted: bool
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
        message = f"Merged with what was filed before: {why}"
        if cause is None or not each.changes_the_filing or why in (each.after.caveat or ""):
            kept.append(each)
        elif cause == "unbalanced" or is_accepted or old_faults.get(position) == (cause, why):
            caveat = " ".join(filter(None, [each.after.caveat, message]))
            kept.append(replace(each, after=replace(each.after, caveat=caveat)))
        else:
            name, figures = each.submission.bank_name, each.submission.figures
            rejections.append(
                Rejection(cause, message, each.row, None, each.bank_id, name, period, figures)
            )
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
