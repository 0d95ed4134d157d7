"""Merging one period's rows with the filings that are already stored."""

from collections import Counter, defaultdict
from datetime import date

import numpy as np
import pandas as pd

from ews.filings.history import merge
from ews.filings.history.merge import Supply
from ews.store.database import Connection
from ews.store.filings import versions as store
from ews.store.filings.loads import Load, source_ranks


def add_supplies(
    connection: Connection, load: Load, period: date, rows: pd.DataFrame
) -> tuple[pd.DataFrame, Counter[str]]:
    """Record what the rows say of stored filings. Return the versions to write, and a tally."""
    stored = store.read_versions(connection, [period], bank_ids=rows["bank_id"].tolist())
    stored = stored.set_index("bank_id")
    firsts = stored[stored["version"] == 1]
    is_known = rows["bank_id"].isin(firsts.index)
    new, known = rows[~is_known], rows[is_known]
    differing = known[~_repeats(known, firsts.loc[known["bank_id"]])]
    counts = Counter(
        {"new filings": len(new), "rows already supplied": len(known) - len(differing)}
    )
    if differing.empty:
        return new, counts

    ranks = source_ranks(connection)
    history = _history(connection, period, firsts.loc[differing["bank_id"]], ranks)
    latest = stored.groupby("bank_id")["version"].max().to_dict()
    supplies, restated, amended = {}, [], []
    for bank_id, row, supply in zip(
        differing["bank_id"], differing["row"], store.supplies_of(differing, ranks), strict=True
    ):
        earlier = history[bank_id]
        if merge.already_supplied(supply, earlier):
            counts["rows already supplied"] += 1
            continue
        supplies[bank_id] = supply
        if (old := merge.restated_from(supply, earlier)) is not None:
            restated.append((bank_id, old, supply.figures["net_income"]))
        after = merge.merged([*earlier, supply])
        if merge.changes_the_filing(merge.merged(earlier), after):
            amended.append(_as_version(after, bank_id, latest[bank_id] + 1) | {"row": row})
    store.write_later_supplies(connection, load, period, supplies)
    store.write_restatements(connection, load, period, restated)
    counts["filings amended or extended"] = len(amended)
    counts["rows that change nothing"] = len(supplies) - len(amended)
    counts["profits restated"] = len(restated)
    if not amended:
        return new, counts
    versions = pd.DataFrame(amended).astype({"bank_name": "str", "caveat": "str"})
    return pd.concat([new, versions.assign(period=pd.Timestamp(period))], ignore_index=True), counts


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


def _as_version(filing: Supply, bank_id: str, version: int) -> dict[str, object]:
    described = {"source": filing.source, "bank_name": filing.bank_name, "caveat": filing.caveat}
    return {"bank_id": bank_id, "version": version, **described, **filing.figures}
