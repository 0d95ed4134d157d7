"""Matched samples, and the split into earlier and later periods."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ews.models.linear import Flags

# The paper tests on two of its seven years.
LATER_SHARE = 2 / 7


def match_by_size(
    unsound: ArrayLike,
    sizes: ArrayLike | None = None,
    periods: ArrayLike | None = None,
    *,
    seed: int = 0,
) -> Flags:
    """Mark every unsound row and, for each, the unused sound row of its period nearest in size.

    The largest banks choose first, having the fewest peers. An unknown size counts as the median;
    with no sizes at all the partners are drawn at random.
    """
    labels = np.asarray(unsound, dtype=bool)
    log_sizes = _log_sizes(sizes, len(labels), seed)
    groups = np.zeros(len(labels)) if periods is None else np.asarray(periods)
    matched = labels.copy()
    for rows in pd.Series(labels).groupby(groups).indices.values():
        sound = rows[~labels[rows]]
        offered = log_sizes[sound]
        for wanted in np.sort(log_sizes[rows[labels[rows]]])[::-1][: len(sound)]:
            nearest = np.abs(offered - wanted).argmin()
            matched[sound[nearest]] = True
            offered[nearest] = np.inf
    return matched


def _log_sizes(sizes: ArrayLike | None, rows: int, seed: int) -> np.ndarray:
    values = np.full(rows, np.nan) if sizes is None else np.asarray(sizes, dtype=float)
    known = np.isfinite(values) & (values > 0)
    if not known.any():
        return np.random.default_rng(seed).random(rows)
    return np.log(np.where(known, values, np.median(values[known])))


def later_rows(periods: ArrayLike, unsound: ArrayLike, share: float = LATER_SHARE) -> Flags:
    """Mark the latest periods, which hold as near as may be that share of the unsound rows.

    Counting unsound rows rather than years leaves enough of them on both sides of the split.
    Nothing is marked if they all fall in one period.
    """
    _, order = np.unique(np.asarray(periods), return_inverse=True)
    cases = np.bincount(order, np.asarray(unsound, dtype=float))
    from_here_on = np.cumsum(cases[::-1])[::-1]
    starts = np.flatnonzero((from_here_on > 0) & (from_here_on < cases.sum()))
    if not len(starts):
        return np.zeros(len(order), dtype=bool)
    return order >= starts[np.abs(from_here_on[starts] - share * cases.sum()).argmin()]
