"""Newton's method for the logit and the probit, with or without Firth's penalty.

It does what statsmodels does not: Firth's penalty, telling a separated sample from a converged one,
and the stepwise search's many fits, each started from the last.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import log_ndtr

from ews.domain.statistics import Link
from ews.language.recorded import joined, recorded
from ews.models.classical.sample import FitError
from ews.models.linear import Flags, Floats

STEP_TOLERANCE = 1e-6
MAX_HALVINGS = 40
# Separated coefficients grow by a step each iteration, so a low limit is what detects them.
MAX_ITERATIONS = 30
MAX_FIRTH_ITERATIONS = 1000
LOG_SQRT_2PI = np.log(2 * np.pi) / 2


class NotConvergedError(FitError):
    """The likelihood has no maximum that Newton's method could find."""

    @classmethod
    def of(cls, link: Link) -> Self:
        fault = (
            recorded("The logit did not converge.")
            if link == "logit"
            else recorded("The probit did not converge.")
        )
        return cls(joined([fault, recorded("Use fewer variables, or clip their extremes.")]))


@dataclass(frozen=True)
class Likelihood:
    """`design` has one term per row, the intercept's ones included."""

    link: Link
    firth: bool
    design: Floats
    unsound: Flags
    weights: Floats

    def maximise(self, start: Floats, *, held_at_zero: int | None = None) -> "LikelihoodAt":
        free = np.arange(len(start)) != held_at_zero
        current = LikelihoodAt(self, np.where(free, start, 0.0))
        for _ in range(MAX_FIRTH_ITERATIONS if self.firth else MAX_ITERATIONS):
            step = np.zeros(len(start))
            try:
                step[free] = np.linalg.solve(
                    current.stiffness[free][:, free], current.gradient[free]
                )
            except np.linalg.LinAlgError:
                break
            if (np.abs(step) < STEP_TOLERANCE * (1 + np.abs(current.coefficients))).all():
                return LikelihoodAt(self, current.coefficients + step)
            if (higher := self._climb(current, step)) is None:
                break
            current = higher
        raise NotConvergedError.of(self.link)

    def _climb(self, current: "LikelihoodAt", step: Floats) -> "LikelihoodAt | None":
        rounding = 1e-12 * (1 + abs(current.objective))
        for halvings in range(MAX_HALVINGS):
            trial = LikelihoodAt(self, current.coefficients + step / 2**halvings)
            if trial.objective >= current.objective - rounding:
                return trial
        return None

    def products(self, row_factors: Floats) -> Floats:
        return (self.design * row_factors) @ self.design.T


class LikelihoodAt:
    """The likelihood and its derivatives at one set of coefficients."""

    def __init__(self, likelihood: Likelihood, coefficients: Floats) -> None:
        self.likelihood, self.coefficients = likelihood, coefficients
        self.index = coefficients @ likelihood.design
        side = 2.0 * likelihood.unsound - 1
        log_p, slope, bend = _log_probability(likelihood.link, side * self.index)
        self.log_likelihood = float(likelihood.weights @ log_p)
        self.least_probability = float(np.exp(log_p.min()))
        self.residuals = likelihood.weights * side * slope
        self.curvatures = likelihood.weights * bend

    @cached_property
    def information(self) -> Floats:
        return self.likelihood.products(self.curvatures)

    @cached_property
    def covariance(self) -> Floats:
        return np.linalg.inv(self.information).astype(float)

    @cached_property
    def objective(self) -> float:
        if not self.likelihood.firth:
            return self.log_likelihood
        sign, log_determinant = np.linalg.slogdet(self._expected_information)
        return self.log_likelihood + log_determinant / 2 if sign > 0 else -np.inf

    @cached_property
    def gradient(self) -> Floats:
        if not self.likelihood.firth:
            return self.likelihood.design @ self.residuals
        up, down = self._hazards
        weight_slope = down - up - 2 * self.index if self.likelihood.link == "probit" else up - down
        return self.likelihood.design @ (self.residuals + self._leverages * weight_slope / 2)

    @cached_property
    def stiffness(self) -> Floats:
        """What a Newton step divides by. The penalty's share is approximate, which slows only."""
        if not self.likelihood.firth:
            return self.information
        up, down = self._hazards
        bend = 1.0 if self.likelihood.link == "probit" else up * down
        return self.likelihood.products(self.curvatures + self._leverages * bend)

    @cached_property
    def _hazards(self) -> tuple[Floats, Floats]:
        """The density over each tail; their product is a row's expected information."""
        link = self.likelihood.link
        return _log_probability(link, self.index)[1], _log_probability(link, -self.index)[1]

    @cached_property
    def _expected_weights(self) -> Floats:
        up, down = self._hazards
        return self.likelihood.weights * up * down

    @cached_property
    def _expected_information(self) -> Floats:
        return self.likelihood.products(self._expected_weights)

    @cached_property
    def _leverages(self) -> Floats:
        design = self.likelihood.design
        spread = np.linalg.inv(self._expected_information) @ design
        return self._expected_weights * (design * spread).sum(axis=0)


def _log_probability(link: Link, margin: Floats) -> tuple[Floats, Floats, Floats]:
    """log F(margin), its derivative and minus its second derivative, exact far into the tails."""
    if link == "logit":
        tail = np.exp(-np.abs(margin))
        log_p = np.minimum(margin, 0) - np.log1p(tail)
        return log_p, np.exp(log_p - margin), tail / (1 + tail) ** 2
    margin = np.clip(margin, -1e4, 1e4)
    log_p = log_ndtr(margin)
    slope = np.exp(-(margin**2) / 2 - LOG_SQRT_2PI - log_p)
    return log_p, slope, np.clip(slope * (slope + margin), 0, 1)
