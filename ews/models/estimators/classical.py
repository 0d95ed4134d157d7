"""The main models' own fits, behind scikit-learn's interface."""

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr

from ews.domain.statistics import Link
from ews.models.classical.binary import fit_binary
from ews.models.classical.discriminant import fit_mda
from ews.models.classical.stepwise import Selection
from ews.models.estimators.base import ProbabilityEstimator
from ews.models.linear import Flags, Floats


class Discriminant(ProbabilityEstimator):
    """Flags by Bayes' rule. `prior` is the unsound share, and `cost` a miss over a false alarm."""

    def __init__(
        self,
        stepwise: bool = False,
        max_variables: int | None = None,
        prior: float | None = None,
        cost: float = 1.0,
    ) -> None:
        self.stepwise = stepwise
        self.max_variables = max_variables
        self.prior = prior
        self.cost = cost

    def _fit(self, values: Floats, unsound: Flags) -> None:
        selection = Selection(self.stepwise, max_variables=self.max_variables)
        fit = fit_mda(pd.DataFrame(values, columns=self._names), unsound, selection=selection)
        self.equation_, self.statistics_ = fit.equation, fit.statistics
        self.prior_log_odds_ = logit(self.prior or unsound.mean()) + np.log(self.cost)

    def _decide(self, values: Floats) -> Floats:
        z = self.equation_.index(pd.DataFrame(values, columns=self._names))
        centroids = self.statistics_["centroids"]
        sound, unsound = centroids["sound"], centroids["unsound"]
        return self.prior_log_odds_ + (unsound - sound) * (z - (sound + unsound) / 2)


class Logit(ProbabilityEstimator):
    """Maximum likelihood, with Firth's penalty if the sample is small or separated."""

    _link: Link = "logit"

    def __init__(self, stepwise: bool = False, robust: bool = False) -> None:
        self.stepwise = stepwise
        self.robust = robust

    def _fit(self, values: Floats, unsound: Flags) -> None:
        ratios, selection = pd.DataFrame(values, columns=self._names), Selection(self.stepwise)
        fit = fit_binary(self._link, ratios, unsound, selection=selection, robust=self.robust)
        self.equation_, self.statistics_ = fit.equation, fit.statistics

    def _decide(self, values: Floats) -> Floats:
        return self.equation_.index(pd.DataFrame(values, columns=self._names))


class Probit(Logit):
    """The logit's fit with the normal distribution."""

    _link = "probit"
    _distribution = staticmethod(ndtr)
