"""Fitting the ranking model: an additive logit whose curves run the way that risk does.

Each curve is a sum of ramps between quantiles of its indicator. A ramp's height cannot be negative,
so a worse ratio never lowers a score, and heights are shrunk, so that like indicators share weight.
"""

from collections.abc import Mapping
from typing import Final

import numpy as np
import pandas as pd

from ews.models.linear import Flags, Floats, LinearScore
from ews.models.ranker import Curve, Ranker, ramps
from ews.models.training.bounded_logit import UNBOUNDED, fit_bounded_logit

# Quantiles from the safe end of an indicator to its risky end, where they lie closer together.
KNOTS: Final = np.array(
    [0.02, 0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.88, 0.94, 0.97, 0.985, 0.995, 0.999]
)
TWO_SIDED_KNOTS: Final = np.array([0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99])
SHRINKAGE: Final = 50.0
# With this many banks that failed or were in distress, they count for as much as the unsound label.
HALF_CREDIBLE_BANKS: Final = 150
# Sound filings together weigh at most this many times the unsound ones.
SOUND_WEIGHT: Final = 3.0
# Enough to keep a fit finite where a score separates the classes, and too little to bias it.
SLIGHT_SHRINKAGE: Final = 0.1


def balanced_quantiles(values: Floats, unsound: Flags, weights: Floats, levels: Floats) -> Floats:
    """Quantiles with the two classes weighing the same: the sector's own would miss the unsound."""
    shares = weights / np.where(unsound, weights @ unsound, weights @ ~unsound)
    finite = np.isfinite(values)
    return np.quantile(values[finite], levels, weights=shares[finite], method="inverted_cdf")


def fit_ranker(values: pd.DataFrame, sample: pd.DataFrame, signs: Mapping[str, int]) -> Ranker:
    """Learn from the many unsound filings, then move toward the few that ended in an event.

    `values` have no gaps. Whatever the mix, the score is scaled to the log-odds of being unsound.
    """
    unsound, event = sample["unsound"].to_numpy(), sample["event"].to_numpy()
    weights = sample["weight"].to_numpy()
    knots = {key: _knots(values[key].to_numpy(), signs[key], unsound, weights) for key in values}
    terms = np.vstack([ramps(values[key].to_numpy(), knots[key]) for key in values])
    floors = np.concatenate(
        [np.full(len(knots[key]) - 1, 0.0 if signs[key] else UNBOUNDED) for key in values]
    )
    thinning = min(1.0, SOUND_WEIGHT * (weights @ unsound) / (weights @ ~unsound))
    thinned = np.where(unsound, weights, weights * thinning)

    _, heights = fit_bounded_logit(terms, unsound, thinned, SHRINKAGE, floors)
    if event.any() and (event != unsound).any():
        slope = _calibrate(heights @ terms, event, thinned).coefficients["score"]
        _, refitted = fit_bounded_logit(terms, event, thinned, SHRINKAGE, floors, slope * heights)
        refitted *= _calibrate(refitted @ terms, unsound, thinned).coefficients["score"]
        banks = sample["bank"][event].nunique()
        heights += (refitted - heights) * banks / (banks + HALF_CREDIBLE_BANKS)
    scale = _calibrate(heights @ terms, unsound, weights)
    return Ranker(scale.intercept, _curves(knots, scale.coefficients["score"] * heights))


def _calibrate(scores: Floats, outcome: Flags, weights: Floats) -> LinearScore:
    return fit_probability(pd.DataFrame({"score": scores}), outcome, weights)


def fit_probability(terms: pd.DataFrame, failed: Flags, weights: Floats) -> LinearScore:
    """Fit a logit that rises with the first term. The others may move it either way."""
    floors = np.append(0, np.full(len(terms.columns) - 1, UNBOUNDED))
    intercept, slopes = fit_bounded_logit(
        terms.to_numpy().T, failed, weights, SLIGHT_SHRINKAGE, floors
    )
    return LinearScore("logit", intercept, dict(zip(terms, slopes.tolist(), strict=True)))


def _knots(values: Floats, sign: int, unsound: Flags, weights: Floats) -> Floats:
    """Return the knots in order from safe to risky."""
    levels = {1: KNOTS, -1: 1 - KNOTS, 0: TWO_SIDED_KNOTS}[sign]
    knots = np.unique(balanced_quantiles(values, unsound, weights, levels))
    return knots[::-1] if sign < 0 else knots


def _curves(knots: Mapping[str, Floats], heights: Floats) -> dict[str, Curve]:
    curves = {}
    ends = np.cumsum([len(each) - 1 for each in knots.values()])
    for (key, places), own in zip(knots.items(), np.split(heights, ends[:-1]), strict=True):
        points, order = np.append(0, own.cumsum()).round(6), np.argsort(places)
        if points.any():
            curves[key] = Curve(places[order].tolist(), points[order].tolist())
    return curves
