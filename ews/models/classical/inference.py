"""The final logit or probit, fitted by statsmodels, and how precise its coefficients are."""

import warnings
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from statsmodels.base.model import LikelihoodModelResults
from statsmodels.genmod.families import Binomial, links
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.stats.sandwich_covariance import cov_cluster, cov_white_simple
from statsmodels.tools.eval_measures import aic, bic
from statsmodels.tools.sm_exceptions import ConvergenceWarning

from ews.domain.statistics import BankClusters, BinaryCoefficient, StandardErrors
from ews.models.classical.likelihood import STEP_TOLERANCE, LikelihoodAt, NotConvergedError
from ews.models.classical.sample import Sample
from ews.models.classical.stepwise import Chosen
from ews.models.linear import Flags, Floats

LINK_FUNCTIONS: Final = {"logit": links.Logit, "probit": links.Probit}
# statsmodels works from probabilities, and so loses the digits of an outcome less likely than this.
# It then reports convergence to a probit that is some percent out.
LEAST_LIKELY_OUTCOME: Final = 1e-10
# Clustered errors are known to run small with fewer clusters than this.
ENOUGH_BANKS: Final = 50


@dataclass(frozen=True)
class _Maximum:
    """`scores` has each row's weighted gradient. `covariance` takes the rows as independent."""

    coefficients: Floats
    log_likelihood: float
    scores: Floats
    covariance: Floats


class FinalFit:
    """The chosen variables' fit, started from where the search ended. Terms are standardised."""

    def __init__(self, found: LikelihoodAt, sample: Sample, chosen: Chosen, robust: bool) -> None:
        likelihood = found.likelihood
        self.link, self.sample, self.chosen = likelihood.link, sample, chosen
        family = Binomial(LINK_FUNCTIONS[self.link]())
        outcomes = sample.unsound.astype(float)
        model = GLM(outcomes, likelihood.design.T, family, freq_weights=sample.weights)
        beyond_statsmodels = likelihood.firth or found.least_probability < LEAST_LIKELY_OUTCOME
        maximum = _as_found(found) if beyond_statsmodels else _refitted(model, found)

        self.coefficients, self.log_likelihood = maximum.coefficients, maximum.log_likelihood
        self.aic = aic(self.log_likelihood, sample.size, len(self.coefficients))
        self.bic = bic(self.log_likelihood, sample.size, len(self.coefficients))
        self.standard_errors: StandardErrors = "ordinary"
        self.clusters: BankClusters | None = None
        covariance = maximum.covariance
        if sample.banks is not None:
            self.standard_errors = "clustered"
            self.clusters = _clusters(sample.banks, sample.unsound)
            covariance = _clustered(maximum, sample.banks, self.clusters, likelihood.firth)
        elif robust:
            self.standard_errors = "robust"
            # A row of weight 3 is three independent rows, so its weight must not be squared.
            scores = maximum.scores / np.sqrt(sample.weights)[:, None]
            covariance = cov_white_simple((scores, covariance), use_correction=False)
        self._results = LikelihoodModelResults(
            model, self.coefficients, covariance, use_t=self.clusters is not None
        )
        rarer = self.clusters["banks_in_rarer_class"] if self.clusters else np.inf
        self._results.df_resid = rarer - 1

    def coefficient_table(self) -> list[BinaryCoefficient]:
        """Return the variables and then the constant, in the ratios' own units."""
        tests = self._results.t_test(self.sample.to_own_units(self.chosen))
        names = ["Constant", *(self.sample.names[variable] for variable in self.chosen)]
        columns = map(np.ravel, (tests.effect, tests.sd, tests.tvalue, tests.pvalue))
        table: list[BinaryCoefficient] = []
        for name, coefficient, error, z, p in zip(names, *columns, strict=True):
            row = BinaryCoefficient(
                variable=name, coefficient=coefficient, standard_error=error, z=z, wald=z**2, p=p
            )
            if not np.isfinite(error):
                row.update({"z": None, "wald": None, "p": None})
            if self.link == "logit":
                with np.errstate(over="ignore"):
                    row["odds_ratio"] = np.exp(coefficient)
            table.append(row)
        return [*table[1:], table[0]]

    def joint_test(self) -> tuple[float, float]:
        """Return Wald's chi-square for all the variables together, and its p as an F ratio."""
        if not self.chosen or np.isnan(self._results.cov_params()).any():
            return np.nan, np.nan
        variables = np.eye(len(self.coefficients))[1:]
        test = self._results.wald_test(variables, use_f=True, scalar=True)
        return test.fvalue * len(self.chosen), float(test.pvalue)


def _refitted(model: GLM, found: LikelihoodAt) -> _Maximum:
    # A logit's expected information is its observed one, which statsmodels turns into NaN as soon
    # as a fitted probability rounds to 0 or 1.
    is_logit = found.likelihood.link == "logit"
    information = {"optim_hessian": "eim", "cov_type": "eim"} if is_logit else {}
    with warnings.catch_warnings(), np.errstate(over="ignore"):
        warnings.simplefilter("ignore", ConvergenceWarning)
        try:
            fit = model.fit(found.coefficients, method="newton", tol=STEP_TOLERANCE, **information)
        except np.linalg.LinAlgError:
            raise NotConvergedError.of(found.likelihood.link) from None
        # Its Newton's method also stops, as if converged, on reaching NaN.
        if not fit.mle_retvals["converged"] or not np.isfinite(fit.bse).all():
            raise NotConvergedError.of(found.likelihood.link)
        return _Maximum(fit.params, fit.llf, model.score_obs(fit.params), fit.cov_params())


def _as_found(found: LikelihoodAt) -> _Maximum:
    scores = (found.likelihood.design * found.residuals).T
    return _Maximum(found.coefficients, found.log_likelihood, scores, found.covariance)


def _clusters(banks: NDArray[np.intp], unsound: Flags) -> BankClusters:
    rarer = min(len(np.unique(banks[rows])) for rows in (unsound, ~unsound))
    return {
        "banks": len(np.unique(banks)),
        "banks_in_rarer_class": rarer,
        "support": "enough" if rarer >= ENOUGH_BANKS else "few" if rarer > 1 else "too few",
    }


def _clustered(
    maximum: _Maximum, banks: NDArray[np.intp], clusters: BankClusters, firth: bool
) -> Floats:
    """The sandwich of each bank's summed scores. Weights enter whole, as a survey's do.

    It is built from residuals, which are too small where banks are few and all but vanish where
    the classes are separated. There, no combination of the coefficients may come out more precise
    than independent rows would make it.
    """
    ordinary = maximum.covariance
    if clusters["support"] == "too few":
        return np.full_like(ordinary, np.nan)
    sandwich = cov_cluster((maximum.scores, ordinary), banks, use_correction=False)
    # statsmodels' own correction also counts rows, which takes no account of their weights.
    sandwich *= clusters["banks"] / (clusters["banks"] - 1)
    if clusters["support"] == "enough" and not firth:
        return sandwich
    design_effects, directions = eigh(sandwich, ordinary)
    axes = ordinary @ directions
    return (axes * np.maximum(design_effects, 1)) @ axes.T
