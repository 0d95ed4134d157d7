"""What is done to the inputs before a model sees them. Each step learns from training rows only."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression

from ews.domain.statistics import Screening
from ews.language.recorded import digits, recorded
from ews.models.classical.sample import FitError
from ews.models.classical.screening import SIGNIFICANCE, screen
from ews.models.linear import Filling, Flags
from ews.studies.cases import is_text

MAX_CATEGORIES = 20
MIN_CATEGORY_ROWS = 5
NO_CATEGORY = "missing"


class Dummies(TransformerMixin, BaseEstimator):
    """One 0/1 column per category. Rare and unseen ones count with the commonest, the baseline."""

    def fit(self, X: pd.DataFrame, y: Flags | None = None) -> Self:
        self.numbers_ = [name for name in X if not is_text(X[name]) and X[name].notna().any()]
        self.categories_ = []
        for name in X.columns[X.apply(is_text)]:
            counts = X[name].fillna(NO_CATEGORY).value_counts().iloc[1:MAX_CATEGORIES]
            common = counts.index[counts >= MIN_CATEGORY_ROWS]
            self.categories_ += [(name, category) for category in sorted(common)]
        if not self.numbers_ and not self.categories_:
            raise FitError("No column has enough values to predict from. Add columns or rows.")
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        dummies = {
            f"{name} = {category}": X[name].fillna(NO_CATEGORY) == category
            for name, category in self.categories_
        }
        return pd.DataFrame({**X[self.numbers_], **dummies}, dtype=float)


class GapMarks(TransformerMixin, BaseEstimator):
    """A 0/1 column for each input's gaps. Without it a tree finds them by fencing the median."""

    def fit(self, X: pd.DataFrame, y: Flags | None = None) -> Self:
        self.marked_ = list(X.columns[X.isna().sum() >= MIN_CATEGORY_ROWS])
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X.join(X[self.marked_].isna().astype(float).add_suffix(f" = {NO_CATEGORY}"))


class Fill(TransformerMixin, BaseEstimator):
    """Clips a share off each tail, and unless `keep_gaps` puts the median in the gaps."""

    def __init__(self, clipped_share: float = 0.01, keep_gaps: bool = False) -> None:
        self.clipped_share = clipped_share
        self.keep_gaps = keep_gaps

    def fit(self, X: pd.DataFrame, y: Flags | None = None) -> Self:
        self.filling_ = Filling.learn(X, self.clipped_share)
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        filled = self.filling_.apply(X)
        return filled.where(X.notna()) if self.keep_gaps else filled


class _Selector(TransformerMixin, BaseEstimator):
    kept_: list[str]

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X[self.kept_]


class ScreeningDecision(Screening):
    decision: str


class KruskalWallisScreen(_Selector):
    """Keeps what differs between the classes, and of a correlated pair the stronger.

    The strongest input is kept in any case, so that there is a model to test.
    """

    def __init__(self, max_correlation: float = 0.75) -> None:
        self.max_correlation = max_correlation

    def fit(self, X: pd.DataFrame, y: Flags) -> Self:
        tests = sorted(screen(X, y), key=lambda test: -(test["kruskal_wallis_h"] or 0))
        correlations = X.corr().abs()
        self.kept_, self.table_ = [], list[ScreeningDecision]()
        for test in tests:
            with_kept = correlations.loc[test["variable"], self.kept_]
            if self.kept_ and (test["rank_p"] is None or test["rank_p"] >= SIGNIFICANCE):
                decision = recorded("not significant")
            elif with_kept.max() > self.max_correlation:
                decision = recorded(
                    "correlated {correlation} with {column}",
                    correlation=digits(f"{with_kept.max():.2f}"),
                    column=with_kept.idxmax(),
                )
            else:
                decision = recorded("kept")
                self.kept_.append(test["variable"])
            self.table_.append({**test, "decision": decision})
        return self


class RecursiveElimination(_Selector):
    """Drops the weakest fifth of standardised inputs at a time, keeping the set that ranks best."""

    def fit(self, X: pd.DataFrame, y: Flags) -> Self:
        kept = np.ones(X.shape[1], dtype=bool)
        if len(kept) > 1:
            ranker = LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000)
            kept = RFECV(ranker, step=0.2, cv=3, scoring="roc_auc").fit(X.to_numpy(), y).support_
        self.kept_ = list(X.columns[kept])
        return self
