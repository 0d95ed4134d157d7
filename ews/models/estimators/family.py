"""Each method with the settings that challengers and studies both use, and how one is trained."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ews.models.estimators.base import TwoClassEstimator
from ews.models.estimators.pnn import ProbabilisticNetwork
from ews.models.linear import Flags, Floats


class NearestNeighbours(TwoClassEstimator):
    """A vote among the nearest rows, as many as the square root of the sample's size."""

    def _fit(self, values: Floats, unsound: Flags) -> None:
        self.voters_ = KNeighborsClassifier(int(len(values) ** 0.5)).fit(values, unsound)

    def _decide(self, values: Floats) -> Floats:
        return self.voters_.predict_proba(values)[:, 1] - 0.5


PENALISED_LOGIT = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=1000))
NEAREST_NEIGHBOURS = make_pipeline(StandardScaler(), NearestNeighbours())
SVM = make_pipeline(StandardScaler(), SVC(kernel="rbf", class_weight="balanced"))
PROBABILISTIC_NETWORK = make_pipeline(StandardScaler(), ProbabilisticNetwork())
FEED_FORWARD_NETWORK = make_pipeline(
    StandardScaler(),
    MLPClassifier((8,), activation="tanh", solver="lbfgs", alpha=10, max_iter=2000, tol=1e-3),
)


def seeded(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """Return an unfitted copy in which every random step has this seed."""
    names = [name for name in estimator.get_params() if name.endswith("random_state")]
    return clone(estimator).set_params(**dict.fromkeys(names, seed))


def risk_of(fitted: BaseEstimator, inputs: ArrayLike) -> Floats:
    """The probability of being unsound, or where there is none, the decision function."""
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(inputs)[:, 1]
    return fitted.decision_function(inputs)


def training_sample(
    unsound: Flags, max_rows: int | None, seed: int, *, keep_share: bool = False
) -> np.ndarray:
    """Draw the positions of at most so many rows.

    The rarer class gets up to half the places, or with `keep_share` its own share of them.
    """
    if max_rows is None or len(unsound) <= max_rows:
        return np.arange(len(unsound))
    rare, common = sorted([np.flatnonzero(unsound), np.flatnonzero(~unsound)], key=len)
    own_share = int(np.ceil(max_rows * len(rare) / len(unsound)))
    places = min(len(rare), own_share if keep_share else max_rows // 2)
    random = np.random.default_rng(seed)
    drawn = random.permutation(rare)[:places], random.permutation(common)[: max_rows - places]
    return np.sort(np.concatenate(drawn))
