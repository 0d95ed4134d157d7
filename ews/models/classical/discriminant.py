"""Two-group discriminant analysis, stepwise on Wilks' lambda, with the tables SPSS prints."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, fdtrc

from ews.domain.statistics import (
    DiscriminantCoefficient,
    DiscriminantStatistics,
    DiscriminantStep,
    SelectionStep,
    StructureCorrelation,
)
from ews.models.classical.sample import Sample
from ews.models.classical.stepwise import STEPWISE, Chosen, Selection, select, unexplained
from ews.models.linear import Fit, Floats, plain

# Keeps the arithmetic finite for a variable that is constant within each group.
RIDGE = 1e-10


def fit_mda(
    ratios: pd.DataFrame,
    unsound: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    selection: Selection = STEPWISE,
) -> Fit[DiscriminantStatistics]:
    """Fit Z, with mean zero and unit variance within groups. A high Z is sound."""
    sample = Sample.of(ratios, unsound, weights)
    criterion = _WilksLambda(sample)
    chosen, steps = select(criterion, selection)
    slopes = criterion.canonical_slopes(chosen)
    equation = sample.equation("mda", chosen, np.array([0.0, *slopes]))
    eigenvalue, count = criterion.eigenvalue(chosen), len(chosen)
    chi_square = (sample.size - 1 - (count + 2) / 2) * np.log1p(eigenvalue)
    coefficients, structure = _function_tables(criterion, chosen, slopes)
    statistics: DiscriminantStatistics = {
        "method": "discriminant analysis",
        "rows": sample.size,
        "unsound": sample.unsound_size,
        "steps": steps,
        "eigenvalue": eigenvalue,
        "canonical_correlation": np.sqrt(eigenvalue / (1 + eigenvalue)),
        "wilks_lambda": 1 / (1 + eigenvalue),
        "chi_square": chi_square,
        "df": count,
        "p": chdtrc(count, chi_square) if count else np.nan,
        "intercept": equation.intercept,
        "coefficients": coefficients,
        "structure": structure,
        "centroids": {
            "sound": float(slopes @ criterion.sound_mean[list(chosen)]),
            "unsound": float(slopes @ criterion.unsound_mean[list(chosen)]),
        },
    }
    return Fit(equation, plain(statistics))


class _WilksLambda:
    to_enter = 3.84
    to_remove = 2.71

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        values, weights, unsound = sample.values, sample.weights, sample.unsound
        self.unsound_mean = values @ (weights * unsound) / sample.unsound_size
        self.sound_mean = values @ (weights * ~unsound) / (sample.size - sample.unsound_size)
        self.gap = self.unsound_mean - self.sound_mean
        self.balance = sample.unsound_size * (1 - sample.unsound_size / sample.size)
        between = self.balance * np.outer(self.gap, self.gap)
        ridge = RIDGE * sample.size * np.eye(len(values))
        self.within = (values * weights) @ values.T - between + ridge

    def _within(self, chosen: Chosen) -> Floats:
        return self.within[np.ix_(chosen, chosen)]

    def _risk_slopes(self, chosen: Chosen) -> Floats:
        return np.linalg.solve(self._within(chosen), self.gap[list(chosen)]).astype(float)

    def eigenvalue(self, chosen: Chosen) -> float:
        return float(self.balance * self.gap[list(chosen)] @ self._risk_slopes(chosen))

    def entry_tests(self, chosen: Chosen) -> Floats:
        gaps = self.gap - self._risk_slopes(chosen) @ self.within[list(chosen)]
        squares = np.maximum(unexplained(self.within, chosen), RIDGE)
        gains = self.balance * gaps * np.abs(gaps) / squares
        return (self.sample.size - 2 - len(chosen)) * gains / (1 + self.eigenvalue(chosen))

    def removal_tests(self, chosen: Chosen) -> Floats:
        others = [chosen[:at] + chosen[at + 1 :] for at in range(len(chosen))]
        pairs = zip(others, chosen, strict=True)
        return np.array([self.entry_tests(rest)[variable] for rest, variable in pairs])

    def describe(self, step: SelectionStep, chosen: Chosen) -> DiscriminantStep:
        eigenvalue, count = self.eigenvalue(chosen), len(chosen)
        freedom = self.sample.size - count - 1
        f = eigenvalue * freedom / count if count else np.nan
        return {**step, "wilks_lambda": 1 / (1 + eigenvalue), "f": f, "p": fdtrc(count, freedom, f)}

    def canonical_slopes(self, chosen: Chosen) -> Floats:
        slopes = -self._risk_slopes(chosen)
        squares = slopes @ self._within(chosen) @ slopes
        return slopes * np.sqrt((self.sample.size - 2) / squares) if squares > 0 else slopes


def _function_tables(
    criterion: _WilksLambda, chosen: Chosen, slopes: Floats
) -> tuple[list[DiscriminantCoefficient], list[StructureCorrelation]]:
    sample = criterion.sample
    covariances = criterion.within / max(sample.size - 2, 1)
    deviations = np.sqrt(np.diag(covariances))
    correlations = slopes @ covariances[list(chosen)] / deviations
    coefficients = [
        DiscriminantCoefficient(
            variable=sample.names[variable],
            coefficient=slope / sample.spreads[variable],
            standardised=slope * deviations[variable],
        )
        for variable, slope in zip(chosen, slopes, strict=True)
    ]
    structure = [
        StructureCorrelation(
            variable=sample.names[variable],
            correlation=correlations[variable],
            in_model=variable in chosen,
        )
        for variable in np.argsort(-np.abs(correlations), kind="stable")
    ]
    return coefficients, structure
