"""Merging one period's rows with the filings that are already stored."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from ews.filings.delivery import Rejection
from ews.filings.reading.validation import faults_of_whole
from ews.sector import merge
from ews.sector.merge import Supply
from ews.store.database import Connection
from ews.store.filings import versions as store
from ews.store.filings.loads import Load, source_ranks


@dataclass(frozen=True)
class Merged:
    """The versions to write, a tally, and the rows that contradict what is stored."""

    versions: pd.DataFrame
    counts: Counter[str]
    rejections: list[Rejection]


@dataclass(frozen=True)
class Amendment:
    bank_id: str
    row: int
    supply: Supply
    earlier: list[Supply]
    before: Supply
    after: Supply
    changes_the_filing: bool


def add_supplies(
    connection: Connection, load: Load, period: date, rows: pd.DataFrame, *, is_accepted: bool
) -> Merged:
    """Record what the rows say of stored filings. What an analyst accepted is not set aside."""
    stored = store.read_versions(connection, [period], bank_ids=rows["bank_id"].tolist())
    stored = stored.set_index("bank_id")
    firsts = stored[stored["version"] == 1]
    is_known = rows["bank_id"].isin(firsts.index)
    new, known = rows[~is_known], rows[is_known]
    differing = known[~_repeats(known, firsts.loc[known["bank_id"]])]
    offered = [] if differing.empty else _amendments(connection, period, differing, firsts)
    amendments, rejections = _checked(offered, period, is_accepted=is_accepted)

    restated = [
        (each.bank_id, old, each.supply.figures["net_income"])
        for each in amendments
        if (old := merge.restated_from(each.supply, each.earlier)) is not None
    ]
    supplies = {each.bank_id: each.supply for each in amendments}
    store.write_later_supplies(connection, load, period, supplies)
    store.write_restatements(connection, load, period, restated)

    changed = [each for each in amendments if each.changes_the_filing]
    counts = {
        "new filings": len(new),
        "rows already supplied": len(known) - len(offered),
        "filings amended or extended": len(changed),
        "rows that change nothing": len(amendments) - len(changed),
        "profits restated": len(restated),
    }
    if changed:
        new = pd.concat([new, _as_versions(changed, period, stored)], ignore_index=True)
    return Merged(new, Counter(counts), rejections)


def _amendments(
    connection: Connection, period: date, rows: pd.DataFrame, firsts: pd.DataFrame
) -> list[Amendment]:
    """Merge each row that its source has not supplied before."""
    ranks = source_ranks(connection)
    history = _history(connection, period, firsts.loc[rows["bank_id"]], ranks)
    found = []
    for bank_id, row, supply in zip(
        rows["bank_id"], rows["row"], store.supplies_of(rows, ranks), strict=True
    ):
        earlier = history[bank_id]
        if not merge.already_supplied(supply, earlier):
            before, after = merge.merged(earlier), merge.merged([*earlier, supply])
            changes = merge.changes_the_filing(before, after)
            found.append(Amendment(bank_id, row, supply, earlier, before, after, changes))
    return found


def _checked(
    amendments: list[Amendment], period: date, *, is_accepted: bool
) -> tuple[list[Amendment], list[Rejection]]:
    """Set aside what makes a filing impossible.

    A gap in the balance sheet gets only a caveat, as its other side may be amended next.
    """
    faults = faults_of_whole([each.after.figures for each in amendments])
    old_faults = faults_of_whole([each.before.figures for each in amendments]) if faults else {}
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
            bank = (each.bank_id, each.supply.bank_name)
            rejections.append(
                Rejection(cause, message, each.row, None, *bank, period, each.supply.figures)
            )
    return kept, rejections


def _repeats(rows: pd.DataFrame, firsts: pd.DataFrame) -> np.ndarray:
    """Mark the rows that repeat their first version, which spares most of a reload any merging."""
    figures = list({*merge.figure_columns(rows), *merge.figure_columns(firsts)})
    given, first = (each.reindex(columns=figures).to_numpy("float64") for each in (rows, firsts))
    is_same = np.isclose(given, first, rtol=merge.SAME_WITHIN, atol=0, equal_nan=True)
    return is_same.all(axis=1) & (rows["source"].to_numpy() == firsts["source"].to_numpy())


def _history(
    connection: Connection, period: date, firsts: pd.DataFrame, ranks: dict[str, int]
) -> dict[str, list[Supply]]:
    history = defaultdict(list)
    first_supplies = zip(firsts.index, store.supplies_of(firsts, ranks), strict=True)
    for bank_id, supply in [*first_supplies, *store.read_later_supplies(connection, period)]:
        history[bank_id].append(supply)
    return history


def _as_versions(amendments: list[Amendment], period: date, stored: pd.DataFrame) -> pd.DataFrame:
    latest = stored.groupby("bank_id")["version"].max().to_dict()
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
        period=pd.Timestamp(period)
    )
