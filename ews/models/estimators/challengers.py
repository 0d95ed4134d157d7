"""The methods that a backtest can set against the main models."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from ews.errors import EwsError, did_you_mean
from ews.models.estimators import family
from ews.models.estimators.trees import CostSensitiveTree
from ews.models.estimators.utadis import Utadis
from ews.models.linear import Floats


@dataclass(frozen=True)
class Challenger:
    title: str
    estimator: BaseEstimator
    max_rows: int

    def describe(self) -> str:
        return f"{self.title}, trained on at most {self.max_rows:,} filings"

    def fit(self, ratios: pd.DataFrame, unsound: ArrayLike) -> Callable[[pd.DataFrame], Floats]:
        """Fit on finite ratios, and return the function that ranks others: higher is riskier.

        The sample over-represents unsound banks, so the ranking is not a probability.
        """
        labels = np.asarray(unsound, dtype=bool)
        rows = family.training_sample(labels, self.max_rows, seed=0)
        fitted = family.seeded(self.estimator, 0).fit(ratios.iloc[rows], labels[rows])
        return partial(family.risk_of, fitted)


CHALLENGERS = {
    "penalised-logit": Challenger("Penalised logit", family.PENALISED_LOGIT, 40_000),
    "knn": Challenger("k-nearest neighbours", family.NEAREST_NEIGHBOURS, 4_000),
    "utadis": Challenger("UTADIS", Utadis(), 2_000),
    "svm": Challenger("RBF support vector machine", family.SVM, 3_000),
    "mlp": Challenger("Feed-forward network", family.FEED_FORWARD_NETWORK, 10_000),
    "pnn": Challenger("Probabilistic network", family.PROBABILISTIC_NETWORK, 3_000),
    "tree": Challenger(
        "Cost-sensitive tree",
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
