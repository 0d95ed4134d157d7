"""UTADIS: an additive utility function, fitted by linear programming."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from scipy.stats import rankdata

from ews.models.classical.sample import FitError
from ews.models.estimators.base import TwoClassEstimator
from ews.models.linear import Flags, Floats


class Utadis(TwoClassEstimator):
    """Each criterion has a monotone utility, linear between its quantiles. High utility is sound.

    The utilities sum to 1 at best. They and the cut-off minimise each class's mean distance to
    the wrong side of the cut-off, less `margin`, summed over the two classes.

    After fitting, `breakpoints_` and `utilities_` give each criterion's curve from its worst value
    to its best, `weights_` the top of each curve, and `violation_` the minimum reached.
    """

    def __init__(self, segments: int = 4, margin: float = 0.05) -> None:
        self.segments = segments
        self.margin = margin

    def _fit(self, values: Floats, unsound: Flags) -> None:
        ranks = rankdata(values, axis=0)
        higher_is_sound = ranks[~unsound].mean(axis=0) >= ranks[unsound].mean(axis=0)
        quantiles = np.quantile(values, np.linspace(0, 1, self.segments + 1), axis=0).T
        self.breakpoints_ = [
            np.unique(points)[:: 1 if rising else -1]
            for points, rising in zip(quantiles, higher_is_sound, strict=True)
        ]
        self.rises_, self.cutoff_, self.violation_ = _solve(
            self._shares(values), unsound, self.margin
        )
        ends = np.cumsum([len(points) - 1 for points in self.breakpoints_])
        self.utilities_ = [np.cumsum([0, *rises]) for rises in np.split(self.rises_, ends[:-1])]
        self.weights_ = np.array([curve[-1] for curve in self.utilities_])

    def _shares(self, values: Floats) -> Floats:
        """How much of each segment of each criterion a row has covered, from 0 to 1."""
        shares = [
            (column[:, None] - points[:-1]) / np.diff(points)
            for column, points in zip(values.T, self.breakpoints_, strict=True)
        ]
        return np.hstack(shares).clip(0, 1)

    def _decide(self, values: Floats) -> Floats:
        return self.cutoff_ - self._shares(values) @ self.rises_


def _solve(shares: Floats, unsound: Flags, margin: float) -> tuple[Floats, float, float]:
    """The unknowns are each segment's rise in utility, the cut-off and each row's violation."""
    rows, segments = shares.shape
    if not segments:
        return np.zeros(0), 0.0, 2 * margin
    side = np.where(unsound, 1.0, -1.0)[:, None]
    class_weights = np.where(unsound, 1 / unsound.sum(), 1 / (~unsound).sum())
    solution = linprog(
        c=np.concatenate([np.zeros(segments + 1), class_weights]),
        A_ub=sparse.hstack([side * shares, -side, -sparse.eye_array(rows)]),
        b_ub=np.full(rows, -margin),
        A_eq=[np.arange(segments + 1 + rows) < segments],
        b_eq=[1],
        method="highs-ipm",
    )
    if not solution.success:
        raise FitError(f"UTADIS's linear programme was not solved: {solution.message}")
    return solution.x[:segments].clip(0), float(solution.x[segments]), float(solution.fun)
