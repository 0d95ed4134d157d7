"""The starter in one sector's own figures: an ordinary model, whose knots are its percentiles."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Final, NamedTuple

import numpy as np
import pandas as pd

from ews.domain.built_in import BUILT_IN
from ews.domain.indicator import Indicator
from ews.domain.statistics import METHODS, Method
from ews.models.linear import Filling, Floats, LinearScore
from ews.models.ranker import Curve, Ranker
from ews.models.starter.inputs import LEVELS, Spread
from ews.models.starter.lessons import Lesson, Loss
from ews.models.starter.untaught import FULL_POINTS, UntaughtPoints

# A curve has a knot at each of these places, and at each level that counts.
KNOTS_AT: Final = np.array([0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 0.95, 0.98, 1])
# How untaught points are shared among the stretches of places: as the log of a bank's rank is.
STRETCH_SHARES: Final = np.array([0.13, 0.17, 0.28, 0.42])
# Liquid assets and equity run out over these shares of assets, at a cost of these points.
RUNNING_OUT: Final = {
    "liquid_assets_ratio": Curve([0.02, 0.1, 0.2], [2.0, 0.7, 0.0]),
    "R1": Curve([0.02, 0.04, 0.07], [1.5, 0.8, 0.0]),
}
# An own indicator is far out between these multiples of the gap from its median to its quartile.
FAR_OUT: Final = np.array([8, 20])
POINT_DECIMALS: Final = 6


class Scorers(NamedTuple):
    """A model but for its cut-offs and its probability."""

    filling: Filling
    equations: Mapping[str, LinearScore]
    ranker: Ranker


def adapt(
    lessons: Sequence[Lesson], values: pd.DataFrame, indicators: Mapping[str, Indicator]
) -> Scorers:
    """Refit each lesson to the inputs that these banks have, and take the mean."""
    spreads = {key: Spread(values[key].to_numpy(), indicators[key].riskier.sign) for key in values}
    untaught = UntaughtPoints({key: indicators[key] for key in spreads})
    bounds = {key: sorted(spread.bounds.tolist()) for key, spread in spreads.items()}
    filling = Filling(
        {key: spread.median for key, spread in spreads.items()},
        *({key: ends[side] for key, ends in bounds.items()} for side in (0, 1)),
    )
    equations: dict[str, LinearScore] = {
        kind: _equation(kind, [each.equations[kind] for each in lessons], spreads, untaught)
        for kind in METHODS
    }
    return Scorers(
        filling, equations, _ranker([each.ranker for each in lessons], spreads, untaught)
    )


def _equation(
    kind: Method, losses: list[Loss], spreads: Mapping[str, Spread], untaught: UntaughtPoints
) -> LinearScore:
    intercept, coefficients = 0.0, dict.fromkeys(spreads, 0.0)
    for loss in losses:
        constant, taught = loss.refit(untaught.known)
        intercept += constant / len(losses)
        for key, added in untaught.beside(taught).items():
            spread, scale = spreads[key], loss.per_point / len(losses)
            safe, risky = spread.bounds.tolist()
            slope = scale * (added + float(np.sum(taught.get(key, 0)))) / (risky - safe)
            coefficients[key] += slope
            # Untaught points leave the median bank where the lesson put it.
            at_median = spread.equation_term(np.array([spread.median])).item()
            intercept -= slope * safe + scale * added * at_median
    return LinearScore(kind, intercept, {key: each for key, each in coefficients.items() if each})


def _ranker(losses: list[Loss], spreads: Mapping[str, Spread], untaught: UntaughtPoints) -> Ranker:
    refits = [loss.refit(untaught.known) for loss in losses]
    shares = [untaught.beside(taught) for _, taught in refits]
    curves = {}
    for key, spread in spreads.items():
        levels, extra = (
            LEVELS[key] if key in untaught.known else (),
            _by_judgement(key, spread, untaught),
        )
        knots = np.unique([*spread.at(KNOTS_AT), *levels, *(extra.knots if extra else ())])
        terms = spread.ranker_terms(knots, levels)
        points = sum(taught[key] @ terms for _, taught in refits if key in taught) / len(losses)
        added = fmean(each[key] for each in shares) * STRETCH_SHARES @ terms[: len(STRETCH_SHARES)]
        points += _from_the_median(added, knots, spread) + (extra.at(knots) if extra else 0)
        if np.ptp(points):
            curves[key] = Curve(knots.tolist(), points.round(POINT_DECIMALS).tolist())
    return Ranker(fmean(intercept for intercept, _ in refits), curves)


def _from_the_median(points: Floats, knots: Floats, spread: Spread) -> Floats:
    return points - np.interp(spread.median, knots, points)


def _by_judgement(key: str, spread: Spread, untaught: UntaughtPoints) -> Curve | None:
    """Return the points that a level adds, where no lesson could weigh it."""
    if key not in BUILT_IN:
        return _far_out(spread)
    return (
        _running_out(RUNNING_OUT[key], spread)
        if key in RUNNING_OUT and key in untaught.known
        else None
    )


def _far_out(spread: Spread) -> Curve | None:
    """A place cannot tell the last bank from one that is beyond all compare."""
    usual_gap = spread.at(np.array([0.75])).item() - spread.median
    knots, points = spread.median + usual_gap * FAR_OUT, np.array([0.0, FULL_POINTS])
    return (
        Curve(knots[:: spread.sign].tolist(), points[:: spread.sign].tolist())
        if usual_gap
        else None
    )


def _running_out(curve: Curve, spread: Spread) -> Curve:
    """It fades where the median bank has little, as when banks keep their cash at a parent."""
    knots, force = np.unique([*curve.knots, spread.median]), spread.median / curve.knots[-1]
    points = _from_the_median(curve.at(knots), knots, spread).clip(min=0) * np.clip(force, 0, 1)
    return Curve(knots.tolist(), points.tolist())
