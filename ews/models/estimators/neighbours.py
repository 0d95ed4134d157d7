"""Classifiers that judge a row by the rows near it: a vote, and Specht's probabilistic network."""

import numpy as np
from sklearn.metrics import pairwise_distances_chunked
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import KNeighborsClassifier

from ews.models.estimators.base import ProbabilityEstimator, TwoClassEstimator
from ews.models.linear import Flags, Floats

# Tried for the smoothing, as multiples of the rows' typical distance from their centre.
SMOOTHINGS = np.geomspace(0.04, 1, 10)
TUNING_ROWS = 500
CHUNK_MEGABYTES = 16


class ProbabilisticNetwork(ProbabilityEstimator):
    """A Parzen density for each class, and Bayes' rule.

    `smoothing` is the kernel's width. By default it has the best leave-one-out likelihood.
    Distances are Euclidean, so standardise the inputs first.
    """

    def __init__(self, smoothing: float | None = None) -> None:
        self.smoothing = smoothing

    def _fit(self, values: Floats, unsound: Flags) -> None:
        self.patterns_ = np.vstack([values[~unsound], values[unsound]])
        self.n_sound_ = int((~unsound).sum())
        self.smoothing_ = self.smoothing or self._best_smoothing()

    def _best_smoothing(self) -> float:
        rows = np.arange(0, len(self.patterns_), 1 + len(self.patterns_) // TUNING_ROWS)
        distances = euclidean_distances(self.patterns_[rows], self.patterns_, squared=True)
        # Finite, so that a class of one still has a density.
        distances[np.arange(len(rows)), rows] = 2 * distances.max()
        side = np.where(rows < self.n_sound_, 1, -1)
        widths = SMOOTHINGS * (np.sqrt(self.patterns_.var(axis=0).sum()) or 1)
        losses = [np.logaddexp(0, side * self._log_odds(distances, each)).sum() for each in widths]
        return float(widths[np.argmin(losses)])

    def _log_odds(self, distances: Floats, smoothing: float) -> Floats:
        sound, unsound = np.split(distances / (-2 * smoothing**2), [self.n_sound_], axis=1)
        return _log_sum(unsound) - _log_sum(sound)

    def _decide(self, values: Floats) -> Floats:
        chunks = pairwise_distances_chunked(
            values,
            self.patterns_,
            reduce_func=lambda distances, _: self._log_odds(distances, self.smoothing_),
            working_memory=CHUNK_MEGABYTES,
            squared=True,
        )
        return np.concatenate(list(chunks))


def _log_sum(logs: Floats) -> Floats:
    """Row by row. This is the network's whole cost, and scipy's logsumexp is far slower."""
    top = logs.max(axis=1)
    return top + np.log(np.exp(logs - top[:, None]).sum(axis=1))


class NearestNeighbours(TwoClassEstimator):
    """A vote among the nearest rows, as many as the square root of the sample's size."""

    def _fit(self, values: Floats, unsound: Flags) -> None:
        self.voters_ = KNeighborsClassifier(int(len(values) ** 0.5)).fit(values, unsound)

    def _decide(self, values: Floats) -> Floats:
        return self.voters_.predict_proba(values)[:, 1] - 0.5
