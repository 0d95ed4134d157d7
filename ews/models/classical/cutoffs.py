"""Type I and II errors, and the percentile cut-off that makes them least.

A Type I error is an unsound bank called sound; a Type II error is a false alarm.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ews.domain.statistics import ChosenCutoff, Cutoff, ErrorRates, ModelErrors, YearErrors
from ews.models.classical.sample import row_weights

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
) -> ChosenCutoff:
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

    points = np.column_stack([percentiles, direction * cutoffs, type_i, type_ii, costs])
    curve = [
        Cutoff(percentile=place, cutoff=cutoff, type_i_error=one, type_ii_error=two, cost=cost)
        for place, cutoff, one, two, cost in points.tolist()
    ]
    return {**curve[int(costs.round(12).argmin())], "curve": curve}


def error_rates(flagged: ArrayLike, unsound: ArrayLike) -> ErrorRates:
    """Return the classification table. The rate of a class with no cases is None."""
    flags, labels = np.asarray(flagged, dtype=bool), np.asarray(unsound, dtype=bool)
    bad, good = int(labels.sum()), int((~labels).sum())
    missed, false_alarms = int((labels & ~flags).sum()), int((flags & ~labels).sum())
    return {
        "unsound": bad,
        "sound": good,
        "missed": missed,
        "false_alarms": false_alarms,
        "type_i_error": missed / bad if bad else None,
        "type_ii_error": false_alarms / good if good else None,
        "accuracy": 1 - (missed + false_alarms) / (bad + good) if bad + good else None,
    }


def errors_by_year(flagged: ArrayLike, unsound: ArrayLike, years: ArrayLike) -> list[YearErrors]:
    """Return the classification table of each year."""
    flags, labels, years = np.asarray(flagged), np.asarray(unsound), np.asarray(years)
    return [
        {"year": year, **error_rates(flags[years == year], labels[years == year])}
        for year in np.unique(years).tolist()
    ]


def errors_of_model(
    name: str, flagged: ArrayLike, unsound: ArrayLike, years: ArrayLike | None
) -> list[ModelErrors]:
    """Return a model's errors by year, if the years are given, and then in all (year None)."""
    rows = [] if years is None else errors_by_year(flagged, unsound, years)
    rows.append({"year": None, **error_rates(flagged, unsound)})
    return [{"model": name, **row} for row in rows]
