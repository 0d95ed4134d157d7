"""Stepwise logit and probit: entry on the score test and removal on the likelihood ratio."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, chdtri, logit, ndtri

from ews.models.classical.likelihood import Likelihood, Link, NotConvergedError, Point
from ews.models.classical.sample import Sample
from ews.models.classical.stepwise import STEPWISE, Chosen, Selection, select
from ews.models.linear import Fit, Floats, plain

SMALL_CLASS = 20
# A variable whose Wald statistic is this far above the removal limit is kept without a refit.
CLEARLY_NEEDED = 10.0


def fit_binary(
    link: Link,
    ratios: pd.DataFrame,
    unsound: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    selection: Selection = STEPWISE,
    firth: bool | None = None,
    robust: bool = False,
) -> Fit:
    """Fit the probability of being unsound.

    Unless `firth` says otherwise, Firth's penalty is used when a class has under 20 cases or the
    plain likelihood has no maximum. `robust` gives Huber-White standard errors.
    """
    sample = Sample.of(ratios, unsound, weights)
    if firth is not None:
        return _fit(_LikelihoodRatio(sample, link, firth), selection, robust, None)
    reason = f"a class has under {SMALL_CLASS} cases"
    if min(sample.unsound_size, sample.size - sample.unsound_size) >= SMALL_CLASS:
        try:
            return _fit(_LikelihoodRatio(sample, link, firth=False), selection, robust, None)
        except NotConvergedError:
            reason = "the plain fit did not converge, as when the classes are separated"
    return _fit(_LikelihoodRatio(sample, link, firth=True), selection, robust, reason)


class _LikelihoodRatio:
    to_enter = float(chdtri(1, 0.05))
    to_remove = float(chdtri(1, 0.10))

    def __init__(self, sample: Sample, link: Link, firth: bool) -> None:
        self.sample, self.link, self.firth = sample, link, firth
        self.squares = sample.values**2
        share = sample.unsound_size / sample.size
        self.null_deviance = (
            -2 * sample.size * (share * np.log(share) + (1 - share) * np.log1p(-share))
        )
        self.null_intercept = float(logit(share) if link == "logit" else ndtri(share))
        self._latest: tuple[Chosen, Point] | None = None

    def fit(self, chosen: Chosen) -> Point:
        if self._latest and self._latest[0] == chosen:
            return self._latest[1]
        sample = self.sample
        design = np.vstack([np.ones(len(sample.weights)), sample.values[list(chosen)]])
        likelihood = Likelihood(self.link, self.firth, design, sample.unsound, sample.weights)
        start = np.array([self.null_intercept] + [0.0] * len(chosen))
        if self._latest and self._latest[0] == chosen[:-1]:
            start[:-1] = self._latest[1].coefficients
        self._latest = chosen, likelihood.maximise(start)
        return self._latest[1]

    def entry_tests(self, chosen: Chosen) -> Floats:
        point, values = self.fit(chosen), self.sample.values
        design = point.likelihood.design
        shared = (design * point.curvatures) @ values.T
        regression = np.linalg.solve(point.information, shared)
        scores = values @ point.residuals - design @ point.residuals @ regression
        variances = self.squares @ point.curvatures - (shared * regression).sum(axis=0)
        return scores * np.abs(scores) / np.maximum(variances, 1e-12)

    def removal_tests(self, chosen: Chosen) -> Floats:
        point = self.fit(chosen)
        covariance = np.linalg.inv(point.information).astype(float)
        tests = point.coefficients**2 / np.diag(covariance)
        for term in (1 + np.flatnonzero(tests[1:] < CLEARLY_NEEDED)).tolist():
            tests[term] = 2 * (point.objective - self._without(point, covariance, term).objective)
        return (np.sign(point.coefficients) * np.maximum(tests, 0))[1:]

    def _without(self, point: Point, covariance: Floats, term: int) -> Point:
        shift = covariance[term] * point.coefficients[term] / covariance[term, term]
        return point.likelihood.maximise(point.coefficients - shift, held_at_zero=term)

    def summary(self, chosen: Chosen) -> dict[str, float]:
        deviance, rows = -2 * self.fit(chosen).log_likelihood, self.sample.size
        chi_square = max(self.null_deviance - deviance, 0)
        cox_snell = -np.expm1(-chi_square / rows)
        return {
            "chi_square": chi_square,
            "df": len(chosen),
            "p": chdtrc(len(chosen), chi_square) if chosen else np.nan,
            "minus_2_log_likelihood": deviance,
            "cox_snell_r2": cox_snell,
            "nagelkerke_r2": cox_snell / -np.expm1(-self.null_deviance / rows),
            "mcfadden_r2": chi_square / self.null_deviance,
        }


def _fit(method: _LikelihoodRatio, selection: Selection, robust: bool, why: str | None) -> Fit:
    sample = method.sample
    chosen, steps = select(method, selection)
    point = method.fit(chosen)
    deviance, terms = -2 * point.log_likelihood, len(chosen) + 1
    statistics = {
        "method": "Firth's penalised likelihood" if method.firth else "maximum likelihood",
        "firth": method.firth,
        "firth_reason": why,
        "rows": sample.size,
        "unsound": sample.unsound_size,
        "steps": steps,
        **method.summary(chosen),
        "log_likelihood": point.log_likelihood,
        "null_log_likelihood": -method.null_deviance / 2,
        "aic": deviance + 2 * terms,
        "bic": deviance + np.log(sample.size) * terms,
        "coefficients": _coefficient_table(sample, chosen, point, robust),
    }
    return Fit(sample.equation(method.link, chosen, point.coefficients), plain(statistics))


def _coefficient_table(
    sample: Sample, chosen: Chosen, point: Point, robust: bool
) -> list[dict[str, Any]]:
    covariance = np.linalg.inv(point.information)
    if robust:
        meat = point.likelihood.products(point.residuals**2 / sample.weights)
        covariance = covariance @ meat @ covariance
    to_own_units = sample.to_own_units(chosen)
    coefficients = to_own_units @ point.coefficients
    errors = np.sqrt(np.diag(to_own_units @ covariance @ to_own_units.T))
    z = coefficients / errors
    table = pd.DataFrame(
        {
            "variable": ["Constant", *(sample.names[variable] for variable in chosen)],
            "coefficient": coefficients,
            "standard_error": errors,
            "z": z,
            "wald": z**2,
            "p": chdtrc(1, z**2),
        }
    )
    if point.likelihood.link == "logit":
        with np.errstate(over="ignore"):
            table["odds_ratio"] = np.exp(coefficients)
    constant, *variables = table.to_dict("records")
    return [*variables, constant]
