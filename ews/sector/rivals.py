"""Files that disagree: where nothing tells which is newer, and where the outcome may surprise."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date

import pandas as pd

from ews.domain.filing_kinds import FilingKind
from ews.domain.loads import Load, SetAsideRow
from ews.domain.trouble import CorrectionsUndone, OlderFileOverruled, Trouble, UndoneCorrection
from ews.domain.vocabulary import TIED
from ews.filings.delivery import Rejection
from ews.language.recorded import recorded
from ews.sector import merge
from ews.sector.amendments import Amendment, StoredPeriod
from ews.sector.files import FileHistory
from ews.sector.merge import Submission

NEITHER_IS_NEWER = recorded(
    "Another file that was saved at the same time gives other figures, and nothing tells which is"
    " newer. Accept one of them, in the browser or with `ews set-aside accept`."
)


def tied_submissions(
    rows: pd.DataFrame, stored: StoredPeriod, equally_new: Collection[int]
) -> dict[str, list[Submission]]:
    """Return, by bank, what files with these ids said that some rows contradict."""
    loads = {key for key, load in stored.files.loads.items() if load.file_id in equally_new}
    rows = rows[rows["bank_id"].isin(stored.banks_in(loads))]
    if rows.empty:
        return {}
    said, given = stored.submissions(rows["bank_id"]), merge.submissions_in(rows, stored.ranks)
    rivals = {
        bank_id: [
            each
            for each in said[bank_id]
            if each.recency.file_id in equally_new and merge.contradict(each, new)
        ]
        for bank_id, new in zip(rows["bank_id"], given, strict=True)
    }
    return {bank_id: found for bank_id, found in rivals.items() if found}


def tied_rejections(rows: pd.DataFrame) -> list[Rejection]:
    described = rows[["row", "bank_name"]].to_numpy(object, na_value=None)
    return [
        Rejection(TIED, NEITHER_IS_NEWER, row, None, bank_id, name, period, figures, kind)
        for (row, name), (bank_id, period, kind), figures in zip(
            described, merge.filings_named(rows), merge.figures_in(rows), strict=True
        )
    ]


def beaten_by(
    chosen: Collection[SetAsideRow], still_open: Iterable[SetAsideRow]
) -> list[SetAsideRow]:
    """Return the rows that lose when their rivals are chosen."""
    settled = {row.filing for row in chosen if row.cause == TIED}
    return [row for row in still_open if row.filing in settled]


def without_rivals(still_open: Collection[SetAsideRow]) -> list[SetAsideRow]:
    """Return the tied rows that no other contradicts any longer."""
    counts = Counter(row.filing for row in still_open)
    return [row for row in still_open if counts[row.filing] == 1]


def settled_by_withdrawing(troubles: Iterable[Trouble], load_ids: Collection[int]) -> list[str]:
    """Return the ids of the surprises in which some loads had a part."""
    return [
        each.trouble_id
        for each in troubles
        if (isinstance(each, CorrectionsUndone | OlderFileOverruled) and each.load_id in load_ids)
        or (isinstance(each, OlderFileOverruled) and each.newer_load_id in load_ids)
    ]


def surprises(
    load: Load, amendments: Sequence[tuple[FilingKind, date, Amendment]], files: FileHistory
) -> Iterator[Trouble]:
    """Tell of the corrections that a new file undoes, and of its figures that came too late."""
    undone = tuple(
        UndoneCorrection(
            each.bank_id, period, item, each.before.figures[item], each.after.figures[item], kind
        )
        for kind, period, each in amendments
        for item in each.undone_items
    )
    if undone:
        yield CorrectionsUndone(load.load_id, load.file.name, undone)
    overruled: dict[int, set[str]] = {}
    for *_, each in amendments:
        for rival in each.newer_rivals:
            overruled.setdefault(rival.recency.file_id, set()).add(each.bank_id)
    for newer_id, bank_ids in overruled.items():
        newer = files.loads[newer_id].file.name
        yield OlderFileOverruled(
            load.load_id, load.file.name, newer_id, newer, (*sorted(bank_ids),)
        )
