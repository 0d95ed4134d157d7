"""Stepwise logit and probit: entry on the score test and removal on the likelihood ratio."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, chdtri, logit, ndtri

from ews.domain.statistics import BinaryStatistics, BinaryStep, GoodnessOfFit, Link, SelectionStep
from ews.language.recorded import recorded, recorded_n
from ews.models.classical.likelihood import Likelihood, LikelihoodAt, NotConvergedError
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
    banks: ArrayLike | None = None,
    selection: Selection = STEPWISE,
    firth: bool | None = None,
    robust: bool = False,
) -> Fit[BinaryStatistics]:
    """Fit the probability of being unsound.

    Unless `firth` says otherwise, Firth's penalty is used when a class has under 20 cases or the
    plain likelihood has no maximum. Standard errors are clustered by `banks`, which names each
    row's bank. Without it they are ordinary, or Huber-White's if `robust`.
    """
    sample = Sample.of(ratios, unsound, weights, banks)
    if firth is not None:
        return _fit(_LikelihoodRatio(sample, link, firth), selection, robust, None)
    reason = recorded_n(
        "a class has under {count} case", "a class has under {count} cases", SMALL_CLASS
    )
    if min(sample.unsound_size, sample.size - sample.unsound_size) >= SMALL_CLASS:
        try:
            return _fit(_LikelihoodRatio(sample, link, firth=False), selection, robust, None)
        except NotConvergedError:
            reason = recorded("the plain fit did not converge, as when the classes are separated")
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
        self._latest: tuple[Chosen, LikelihoodAt] | None = None

    def fit(self, chosen: Chosen) -> LikelihoodAt:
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
        found, values = self.fit(chosen), self.sample.values
        design = found.likelihood.design
        shared = (design * found.curvatures) @ values.T
        regression = np.linalg.solve(found.information, shared)
        scores = values @ found.residuals - design @ found.residuals @ regression
        variances = self.squares @ found.curvatures - (shared * regression).sum(axis=0)
        return scores * np.abs(scores) / np.maximum(variances, 1e-12)

    def removal_tests(self, chosen: Chosen) -> Floats:
        found = self.fit(chosen)
        tests = found.coefficients**2 / np.diag(found.covariance)
        for term in (1 + np.flatnonzero(tests[1:] < CLEARLY_NEEDED)).tolist():
            tests[term] = 2 * (found.objective - self._without(found, term).objective)
        return (np.sign(found.coefficients) * np.maximum(tests, 0))[1:]

    def _without(self, found: LikelihoodAt, term: int) -> LikelihoodAt:
        covariance = found.covariance
        shift = covariance[term] * found.coefficients[term] / covariance[term, term]
        return found.likelihood.maximise(found.coefficients - shift, held_at_zero=term)

    def describe(self, step: SelectionStep, chosen: Chosen) -> BinaryStep:
        return {**step, **self.goodness(self.fit(chosen).log_likelihood, chosen)}

    def goodness(self, log_likelihood: float, chosen: Chosen) -> GoodnessOfFit:
        deviance, rows = -2 * log_likelihood, self.sample.size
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


def _fit(
    criterion: _LikelihoodRatio, selection: Selection, robust: bool, why: str | None
) -> Fit[BinaryStatistics]:
    # Imported here, since statsmodels is slow to load and only a fit needs it.
    from ews.models.classical.inference import FinalFit

    sample = criterion.sample
    chosen, steps = select(criterion, selection)
    final = FinalFit(criterion.fit(chosen), sample, chosen, robust)
    statistics: BinaryStatistics = {
        "method": "Firth's penalised likelihood" if criterion.firth else "maximum likelihood",
        "firth": criterion.firth,
        "firth_reason": why,
        "rows": sample.size,
        "unsound": sample.unsound_size,
        "steps": steps,
        **criterion.goodness(final.log_likelihood, chosen),
        "log_likelihood": final.log_likelihood,
        "null_log_likelihood": -criterion.null_deviance / 2,
        "aic": final.aic,
        "bic": final.bic,
        "coefficients": final.coefficient_table(),
        "standard_errors": final.standard_errors,
    }
    if final.clusters:
        statistics["clusters"] = final.clusters
        # The likelihood ratio would count each of a bank's filings as new evidence.
        statistics["chi_square"], statistics["p"] = final.joint_test()
    return Fit(sample.equation(criterion.link, chosen, final.coefficients), plain(statistics))
