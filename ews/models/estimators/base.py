"""What the project's own classifiers have in common."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ews.models.linear import Flags, Floats


class TwoClassEstimator(ClassifierMixin, BaseEstimator):
    """The second of `classes_` is the unsound one, and a positive decision function flags it."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = validate_data(self, X, y, dtype=float)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if (count := len(self.classes_)) != 2:
            raise ValueError(f"Only binary classification is supported. y has {count} class(es).")
        self._fit(values, labels == self.classes_[1])
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._decide(validate_data(self, X, dtype=float, reset=False))

    def predict(self, X: ArrayLike) -> np.ndarray:
        flagged = self.decision_function(X) > 0
        return self.classes_[flagged.astype(int)]

    @property
    def _names(self) -> list[str]:
        numbered = (f"x{column}" for column in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))

    def _fit(self, values: Floats, unsound: Flags) -> None:
        raise NotImplementedError

    def _decide(self, values: Floats) -> Floats:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class ProbabilityEstimator(TwoClassEstimator):
    """One whose decision function has a distribution: by default it is the log-odds."""

    _distribution = staticmethod(expit)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._distribution(np.outer(self.decision_function(X), [-1, 1]))
