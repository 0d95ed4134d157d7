"""The methods that a backtest sets against the main models, with settings that studies share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ews.errors import EwsError
from ews.language.recorded import did_you_mean, recorded, recorded_n
from ews.models.estimators.neighbours import NearestNeighbours, ProbabilisticNetwork
from ews.models.estimators.trees import CostSensitiveTree
from ews.models.estimators.utadis import Utadis
from ews.models.linear import Flags, Floats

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


@dataclass(frozen=True)
class Challenger:
    title: str
    estimator: BaseEstimator
    max_rows: int

    def describe(self) -> str:
        return recorded_n(
            "{model}, trained on at most {count} filing",
            "{model}, trained on at most {count} filings",
            self.max_rows,
            model=self.title,
        )

    def fit(self, ratios: pd.DataFrame, unsound: ArrayLike) -> Callable[[pd.DataFrame], Floats]:
        """Fit on finite ratios, and return the function that ranks others: higher is riskier.

        The sample over-represents unsound banks, so the ranking is not a probability.
        """
        labels = np.asarray(unsound, dtype=bool)
        rows = training_sample(labels, self.max_rows, seed=0)
        fitted = seeded(self.estimator, 0).fit(ratios.iloc[rows], labels[rows])
        return partial(risk_of, fitted)


CHALLENGERS = {
    "penalised-logit": Challenger(recorded("Penalised logit"), PENALISED_LOGIT, 40_000),
    "knn": Challenger(recorded("k-nearest neighbours"), NEAREST_NEIGHBOURS, 4_000),
    "utadis": Challenger("UTADIS", Utadis(), 2_000),
    "svm": Challenger(recorded("RBF support vector machine"), SVM, 3_000),
    "mlp": Challenger(recorded("Feed-forward network"), FEED_FORWARD_NETWORK, 10_000),
    "pnn": Challenger(recorded("Probabilistic network"), PROBABILISTIC_NETWORK, 3_000),
    "tree": Challenger(
        recorded("Cost-sensitive tree"),
        CostSensitiveTree("entropy", prior=0.5, max_leaves=32, min_leaf_rows=20, pruned=False),
        20_000,
    ),
}


def challenger(name: str) -> Challenger:
    if name not in CHALLENGERS:
        raise EwsError(
            f"There is no challenger called {name!r}.{did_you_mean(name, CHALLENGERS)} "
            f"The challengers are {', '.join(CHALLENGERS)}."
        )
    return CHALLENGERS[name]
