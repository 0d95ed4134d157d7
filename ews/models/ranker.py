"""A score that is a sum of points, one curve of points for each indicator."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ews.models.linear import Filling, Floats, LinearScore


def ramps(values: Floats, knots: Floats) -> Floats:
    """One row per pair of knots, which climbs from 0 to 1 between them."""
    return np.clip((values - knots[:-1, None]) / np.diff(knots)[:, None], 0, 1)


@dataclass(frozen=True)
class Curve:
    """Straight between its knots and flat beyond them. Higher points are riskier."""

    knots: list[float]
    points: list[float]

    @property
    def span(self) -> float:
        return max(self.points) - min(self.points)

    def at(self, values: Floats) -> Floats:
        """Infinity is the worst case, whichever way the curve runs."""
        points = np.interp(values, self.knots, self.points)
        return np.where(np.isinf(values), max(self.points), points)


@dataclass(frozen=True)
class Ranker:
    """The score is the log-odds of being unsound."""

    intercept: float
    curves: Mapping[str, Curve]

    @classmethod
    def of_equation(cls, equation: LinearScore, filling: Filling) -> Self:
        """An equation on clipped inputs is a ranker whose curves have two knots."""
        curves = {}
        for key, weight in equation.coefficients.items():
            bounds = [filling.lows[key], filling.highs[key]]
            curves[key] = Curve(bounds, [weight * bound for bound in bounds])
        return cls(equation.intercept, curves)

    @property
    def span(self) -> float:
        """The distance from the best possible score to the worst."""
        return sum(curve.span for curve in self.curves.values())
