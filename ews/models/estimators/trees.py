"""Classification trees that weigh a miss against a false alarm."""

from typing import NotRequired, TypedDict

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import logit
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from ews.models.estimators.base import ProbabilityEstimator
from ews.models.linear import Flags, Floats

PRUNING_FOLDS = 3
PUREST_LEAF = 1e-9


class TreeNode(TypedDict):
    """A leaf has only the first three. Rows at or under a split's threshold go to `low`."""

    rows: int
    cases: int
    flagged: bool
    variable: NotRequired[str]
    threshold: NotRequired[float]
    low: NotRequired["TreeNode"]
    high: NotRequired["TreeNode"]


class CostSensitiveTree(ProbabilityEstimator):
    """Grows the best split first, up to `max_leaves`, and flags a leaf if that is the cheaper call.

    `prior` is the unsound share of the population, by default the sample's, and `cost` is a miss
    over a false alarm. With `weighted_splits` they also steer the splits. A `pruned` tree stops at
    the size with the least cross-validated cost.
    """

    def __init__(
        self,
        criterion: str = "gini",
        prior: float | None = None,
        cost: float = 1.0,
        max_leaves: int = 16,
        min_leaf_rows: int = 5,
        pruned: bool = True,
        weighted_splits: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.criterion = criterion
        self.prior = prior
        self.cost = cost
        self.max_leaves = max_leaves
        self.min_leaf_rows = min_leaf_rows
        self.pruned = pruned
        self.weighted_splits = weighted_splits
        self.random_state = random_state

    def _fit(self, values: Floats, unsound: Flags) -> None:
        prior, share = self.prior or unsound.mean(), unsound.mean()
        costs = np.where(unsound, self.cost * prior / share, (1 - prior) / (1 - share))
        can_prune = self.pruned and np.bincount(unsound).min() >= PRUNING_FOLDS
        leaves = self._best_size(values, unsound, costs) if can_prune else self.max_leaves
        self.grown_ = self._grow(values, unsound, costs, leaves)
        paths = self.grown_.decision_path(values)
        self.log_odds_ = _node_log_odds(paths, unsound, costs)
        self.unsound_counts_ = paths.T @ unsound.astype(int)
        self.feature_importances_ = self.grown_.feature_importances_

    def _grow(
        self, values: Floats, unsound: Flags, costs: Floats, leaves: int
    ) -> DecisionTreeClassifier:
        tree = DecisionTreeClassifier(
            criterion=self.criterion,
            max_leaf_nodes=leaves,
            min_samples_leaf=self.min_leaf_rows,
            random_state=self.random_state,
        )
        return tree.fit(values, unsound, sample_weight=costs if self.weighted_splits else None)

    def _best_size(self, values: Floats, unsound: Flags, costs: Floats) -> int:
        sizes = np.arange(2, self.max_leaves + 1)
        losses = np.zeros(len(sizes))
        folds = StratifiedKFold(PRUNING_FOLDS, shuffle=True, random_state=self.random_state)
        for train, test in folds.split(values, unsound):
            tree = self._grow(values[train], unsound[train], costs[train], self.max_leaves)
            paths = tree.decision_path(values)
            flags = _node_log_odds(paths[train], unsound[train], costs[train]) > 0
            for at, leaves in enumerate(leaves_by_size(paths[test], sizes)):
                losses[at] += costs[test] @ (flags[leaves] != unsound[test])
        return int(sizes[losses.round(9).argmin()])

    def _decide(self, values: Floats) -> Floats:
        return self.log_odds_[self.grown_.apply(values)]

    def describe(self, node: int = 0) -> TreeNode:
        tree = self.grown_.tree_
        described: TreeNode = {
            "rows": int(tree.n_node_samples[node]),
            "cases": int(self.unsound_counts_[node]),
            "flagged": bool(self.log_odds_[node] > 0),
        }
        if tree.children_left[node] < 0:
            return described
        return {
            **described,
            "variable": self._names[tree.feature[node]],
            "threshold": float(tree.threshold[node]),
            "low": self.describe(tree.children_left[node]),
            "high": self.describe(tree.children_right[node]),
        }


def leaves_by_size(paths: csr_matrix, sizes: np.ndarray) -> list[np.ndarray]:
    """Each row's leaf had the tree stopped at each size, which saves growing one tree per size.

    A best-first tree numbers its nodes as it makes them, so k leaves are its first 2k - 1 nodes.
    """
    passed = paths.toarray() * np.arange(paths.shape[1])
    return [passed[:, : 2 * size - 1].max(axis=1) for size in sizes]


def _node_log_odds(paths: csr_matrix, unsound: Flags, costs: Floats) -> Floats:
    share = (paths.T @ (costs * unsound)) / (paths.T @ costs)
    return logit(share.clip(PUREST_LEAF, 1 - PUREST_LEAF))
