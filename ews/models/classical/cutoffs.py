"""Type I and II errors, and the percentile cut-off that makes them least.

A Type I error is an unsound bank called sound; a Type II error is a false alarm.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ews.models.classical.sample import row_weights
from ews.models.linear import plain

# Finer at the top, where a whole sector's cut-off lies.
PERCENTILES = np.concatenate([np.arange(1, 90), np.arange(900, 1000) / 10])


@dataclass(frozen=True)
class CutoffRule:
    """The least of Type I + `false_alarm_weight` x Type II, between two percentiles of risk."""

    lowest_percentile: float = 25
    highest_percentile: float = 75
    false_alarm_weight: float = 1


PAPER_CUTOFFS = CutoffRule()


def choose_cutoff(
    scores: ArrayLike,
    unsound: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    rule: CutoffRule = PAPER_CUTOFFS,
    direction: int = 1,
) -> dict[str, Any]:
    """Return the best percentile with its cut-off and errors, and under "curve" all those tried.

    A score beyond the cut-off is flagged: above it, or below if `direction` is -1. Of equally good
    percentiles the lowest wins, since a missed bank is the worse mistake.
    """
    risks, labels = direction * np.asarray(scores, dtype=float), np.asarray(unsound, dtype=bool)
    counts = row_weights(weights, len(risks))
    levels, level = np.unique(risks, return_inverse=True)
    missed = np.cumsum(np.bincount(level, counts * labels))
    cleared = np.cumsum(np.bincount(level, counts * ~labels))

    band = rule.lowest_percentile, rule.highest_percentile
    percentiles = np.unique(np.clip([*band, *PERCENTILES], *band))
    at = np.searchsorted(missed + cleared, (missed + cleared)[-1] * (percentiles / 100))
    # Halfway to the next score, so that no bank of the sample sits on the cut-off.
    cutoffs = (levels[at] + levels[np.minimum(at + 1, len(levels) - 1)]) / 2
    type_i, type_ii = missed[at] / missed[-1], 1 - cleared[at] / cleared[-1]
    costs = type_i + rule.false_alarm_weight * type_ii

    keys = "percentile", "cutoff", "type_i_error", "type_ii_error", "cost"
    points = np.column_stack([percentiles, direction * cutoffs, type_i, type_ii, costs])
    curve = [dict(zip(keys, point, strict=True)) for point in points.tolist()]
    return curve[costs.round(12).argmin()] | {"curve": curve}


def error_rates(
    flagged: ArrayLike, unsound: ArrayLike, *, weights: ArrayLike | None = None
) -> dict[str, Any]:
    """Return the classification table. The rate of a class with no cases is None."""
    flags, labels = np.asarray(flagged, dtype=bool), np.asarray(unsound, dtype=bool)
    counts = np.ones(len(flags), dtype=int) if weights is None else np.asarray(weights)
    bad, good = counts[labels].sum(), counts[~labels].sum()
    missed, false_alarms = counts[labels & ~flags].sum(), counts[flags & ~labels].sum()
    return plain(
        {
            "unsound": bad,
            "sound": good,
            "missed": missed,
            "false_alarms": false_alarms,
            "type_i_error": missed / bad if bad else None,
            "type_ii_error": false_alarms / good if good else None,
            "accuracy": 1 - (missed + false_alarms) / (bad + good) if bad + good else None,
        }
    )


def errors_by_year(
    flagged: ArrayLike, unsound: ArrayLike, years: ArrayLike, *, weights: ArrayLike | None = None
) -> list[dict[str, Any]]:
    """Return the classification table of each year."""
    flags, labels, years = np.asarray(flagged), np.asarray(unsound), np.asarray(years)
    table = []
    for year in np.unique(years).tolist():
        rows = years == year
        counts = None if weights is None else np.asarray(weights)[rows]
        table.append({"year": year} | error_rates(flags[rows], labels[rows], weights=counts))
    return table
