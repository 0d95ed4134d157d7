"""Peer quartiles over the recent periods, for trend charts."""

from typing import Final

import numpy as np
import pandas as pd

from ews.domain.peer_groups import WHOLE_SECTOR
from ews.domain.periods import TREND_PERIODS
from ews.ratios.timeline import NO_ROW, Column

QUARTILES: Final = {"lower": 0.25, "median": 0.5, "upper": 0.75}
# A bank's filing speaks for it in this many later periods that it has not filed.
PERIODS_CARRIED: Final = 2


def peer_bands(
    filings: pd.DataFrame, values: pd.DataFrame, groups: pd.Series, fewest_peers: int
) -> pd.DataFrame:
    """Return peer_group, period, indicator, lower, median and upper, for today's groups.

    `values` is row for row with `filings`, and `groups` is indexed by bank_id.
    """
    rows = _rows_by_bank_and_period(filings).reindex(groups.index)
    figures = values.to_numpy(float)
    members = {name: (groups == name).to_numpy() for name in groups.unique()}
    found, labels = [], []
    for period in rows.columns[-TREND_PERIODS:]:
        positions = rows[period].fillna(NO_ROW).to_numpy(int)
        filed = positions != NO_ROW
        in_sector, _ = _quartiles(figures[positions[filed]])
        for name, is_member in members.items():
            in_group, counts = _quartiles(figures[positions[filed & is_member]])
            enough = (counts > fewest_peers) & (name != WHOLE_SECTOR)
            found.append(np.where(enough[:, None], in_group, in_sector))
            labels += [(name, period, key) for key in values]
    quartiles = np.concatenate(found) if found else np.empty((0, len(QUARTILES)))
    bands = pd.DataFrame(labels, columns=["peer_group", "period", "indicator"])
    bands[list(QUARTILES)] = quartiles
    return bands.dropna().reset_index(drop=True)


def _rows_by_bank_and_period(filings: pd.DataFrame) -> pd.DataFrame:
    """The first banks to file a period are measured against the others' latest filings."""
    numbered = filings[["bank_id", "period"]].assign(row=np.arange(len(filings), dtype=float))
    rows = numbered.pivot(index="bank_id", columns="period", values="row")
    return rows.ffill(axis=1, limit=PERIODS_CARRIED)


def _quartiles(figures: Column) -> tuple[Column, Column]:
    """Return each column's quartiles and its count. A worst case counts as the furthest value."""
    counts = np.count_nonzero(~np.isnan(figures), axis=0)
    if not len(figures):
        return np.full((len(counts), len(QUARTILES)), np.nan), counts
    # One sort serves every column: np.nanquantile would walk them one by one.
    ordered = np.sort(figures.T, axis=1)
    finite = np.where(np.isinf(ordered), np.nan, ordered)
    lowest, highest = np.fmin.reduce(finite, axis=1), np.fmax.reduce(finite, axis=1)
    at = np.outer(np.maximum(counts - 1, 0), list(QUARTILES.values()))
    below, above = (
        np.take_along_axis(ordered, side.astype(int), 1).clip(lowest[:, None], highest[:, None])
        for side in (np.floor(at), np.ceil(at))
    )
    return below + (above - below) * (at % 1), counts
