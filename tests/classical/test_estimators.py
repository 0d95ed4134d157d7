import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KernelDensity
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from ews.errors import EwsError
from ews.models.estimators.classical import Discriminant, Logit, Probit
from ews.models.estimators.family import CHALLENGERS, challenger, training_sample
from ews.models.estimators.neighbours import NearestNeighbours, ProbabilisticNetwork
from ews.models.estimators.trees import CostSensitiveTree, leaves_by_size
from ews.models.estimators.utadis import Utadis


def simulated(rows=400, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, 4))
    return values, 2 * values[:, 0] - 2 * values[:, 1] + random.logistic(size=rows) > 2


@pytest.mark.parametrize(
    "estimator",
    [
        Discriminant(),
        Logit(),
        Probit(),
        NearestNeighbours(),
        Utadis(),
        ProbabilisticNetwork(),
        CostSensitiveTree(),
    ],
    ids=repr,
)
def test_our_estimators_pass_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)

    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_discriminant_probabilities_are_scikit_learns():
    values, unsound = simulated(2000)

    theirs = LinearDiscriminantAnalysis().fit(values, unsound).predict_proba(values)

    assert Discriminant().fit(values, unsound).predict_proba(values) == pytest.approx(
        theirs, abs=1e-3
    )


def test_utadis_finds_the_only_weights_that_keep_the_margin():
    # With weights w and 1 - w the sound row is worth 1 and the unsound ones 0, w/2 and 1 - w.
    # A gap of twice the margin, 2/3, needs w/2 <= 1/3 and 1 - w <= 1/3: so w = 2/3.
    values = [[1, 1], [0, 0], [0.5, 0], [0, 1]]

    fitted = Utadis(segments=1, margin=1 / 3).fit(values, [0, 1, 1, 1])

    assert fitted.weights_ == pytest.approx([2 / 3, 1 / 3])
    assert fitted.cutoff_ == pytest.approx(2 / 3)
    assert fitted.violation_ == pytest.approx(0, abs=1e-9)


def test_utadis_reaches_the_least_violation_when_the_classes_overlap():
    # One falling criterion, so the utilities are 1, 0.4 (sound) and 0.6, 0 (unsound). Any cut-off
    # between 0.4 and 0.6 leaves violations that sum to 0.2 plus two margins, in classes of two.
    fitted = Utadis(segments=1, margin=0.05).fit([[0], [6], [4], [10]], [0, 0, 1, 1])

    assert fitted.breakpoints_[0].tolist() == [10, 0]
    assert fitted.violation_ == pytest.approx((0.2 + 2 * 0.05) / 2)


def test_the_probabilistic_network_is_bayes_rule_on_parzen_densities():
    values, unsound = simulated(100)
    new, _ = simulated(20, seed=1)
    sound_log, unsound_log = (
        KernelDensity(bandwidth=0.7).fit(values[rows]).score_samples(new) + np.log(rows.sum())
        for rows in (~unsound, unsound)
    )

    fitted = ProbabilisticNetwork(smoothing=0.7).fit(values, unsound)

    assert fitted.decision_function(new) == pytest.approx(unsound_log - sound_log)


def test_a_tree_flags_more_as_a_miss_costs_more():
    values, unsound = simulated()

    flagged = [
        CostSensitiveTree(prior=0.02, cost=cost).fit(values, unsound).predict(values).sum()
        for cost in (1, 10, 70)
    ]

    assert flagged[0] < flagged[1] < flagged[2]


def test_the_first_nodes_of_a_large_tree_are_the_smaller_tree():
    values, unsound = simulated()
    large, small = (
        DecisionTreeClassifier(max_leaf_nodes=size, random_state=0).fit(values, unsound)
        for size in (16, 5)
    )

    [leaves] = leaves_by_size(large.decision_path(values), [5])

    assert leaves.tolist() == small.apply(values).tolist()


@pytest.mark.parametrize(("keep_share", "cases"), [(False, 50), (True, 10)])
def test_a_training_sample_keeps_the_rare_cases_or_their_share(keep_share, cases):
    unsound = np.arange(1000) < 50

    rows = training_sample(unsound, 200, seed=0, keep_share=keep_share)

    assert (len(set(rows)), unsound[rows].sum()) == (200, cases)


@pytest.mark.parametrize("name", CHALLENGERS)
def test_every_challenger_ranks_new_rows_with_the_riskiest_highest(name):
    (values, unsound), (new, outcomes) = simulated(), simulated(seed=1)

    rank = challenger(name).fit(pd.DataFrame(values), unsound)

    assert roc_auc_score(outcomes, rank(pd.DataFrame(new))) > 0.85


def test_an_unknown_challenger_is_refused_with_the_nearest_name():
    with pytest.raises(EwsError, match="Did you mean utadis"):
        challenger("utadys")
