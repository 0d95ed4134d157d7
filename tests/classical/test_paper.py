import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ews.models.classical.cutoffs import CutoffRule, choose_cutoff, error_rates, errors_by_year
from ews.models.classical.paper import (
    KAZAKHSTAN,
    fit_integrated,
    fit_paper,
    later_rows,
    match_by_size,
)
from ews.models.classical.sample import FitError
from ews.models.classical.screening import screen
from ews.models.linear import Filling, IntegratedModel
from ews.models.training.clusters import cluster_labels


def test_the_kazakh_equations_are_the_published_ones():
    bank = pd.DataFrame({"R5": [6.0], "R8": [0.012], "R13": [0.04], "R14": [0.1]})

    [verdict] = KAZAKHSTAN.assess(bank).to_dict("records")

    logit = 9.794 - 245.762 * 0.012 - 119.94 * 0.04 + 3.804 * 0.1 - 0.516 * 6
    probit = 3.247906 - 75.34322 * 0.012 - 65.96576 * 0.04 + 2.474162 * 0.1
    assert verdict["mda"] == pytest.approx(-1.925 + 37.865 * 0.012 + 36.726 * 0.04 - 1.686 * 0.1)
    assert verdict["logit"] == pytest.approx(stats.logistic.cdf(logit))
    assert verdict["probit"] == pytest.approx(stats.norm.cdf(probit))


@pytest.mark.parametrize(
    ("scores", "flags"),
    [
        pytest.param((0.096, 0.690, 0.443), [False, True, False, True], id="the worked case"),
        pytest.param((0.0, 0.5, 0.5), [False, False, True, True], id="on the cut-offs"),
        pytest.param((-0.1, 0.2, 0.2), [True, False, False, True], id="a low Z"),
        pytest.param((0.1, 0.2, 0.2), [False, False, False, False], id="sound"),
    ],
)
def test_one_model_is_enough_to_call_a_bank_unsound(scores, flags):
    z, logit, probit = scores

    verdict = KAZAKHSTAN.judge({"mda": [z], "logit": [logit], "probit": [probit]})

    assert verdict.loc[0, ["mda_flag", "logit_flag", "probit_flag", "flagged"]].tolist() == flags


@pytest.mark.parametrize(("spread", "kind"), [(1, "pooled"), (3, "Welch")])
def test_screening_agrees_with_scipy_and_leaves_gaps_out(spread, kind):
    random = np.random.default_rng(1)
    sound, unsound = random.normal(0, 1, 40).round(1), random.normal(1, spread, 25).round(1)
    ratios = pd.DataFrame({"x": [*sound, *unsound, np.nan, np.inf]})

    [row] = screen(ratios, np.arange(67) >= 40)

    ranks = stats.mannwhitneyu(sound, unsound, use_continuity=False)
    t = stats.ttest_ind(sound, unsound, equal_var=kind == "pooled")
    variances = stats.f(39, 24).cdf(sound.var(ddof=1) / unsound.var(ddof=1))
    expected = {
        "unsound_sd": unsound.std(ddof=1),
        "wilks_p": stats.f_oneway(sound, unsound).pvalue,
        "variance_p": 2 * min(variances, 1 - variances),
        "t_test": kind,
        "t": t.statistic,
        "t_p": t.pvalue,
        "mann_whitney_u": min(ranks.statistic, 40 * 25 - ranks.statistic),
        "rank_p": ranks.pvalue,
        "kruskal_wallis_h": stats.kruskal(sound, unsound).statistic,
    }
    assert {key: row[key] for key in expected} == pytest.approx(expected)


def test_screening_gives_no_test_for_a_constant_or_empty_ratio():
    table = screen(pd.DataFrame({"flat": [1.0] * 6, "empty": np.nan}), [0, 0, 0, 1, 1, 1])

    assert [(row["t_p"], row["rank_p"]) for row in table] == [(None, None)] * 2


@pytest.mark.parametrize(
    ("rule", "cutoff", "type_i"),
    [(CutoffRule(), 74.5, 0), (CutoffRule(25, 99.9), 89.5, 0), (CutoffRule(95, 99), 94.5, 0.5)],
)
def test_the_cutoff_is_the_best_percentile_inside_the_band(rule, cutoff, type_i):
    scores = np.arange(100)

    chosen = choose_cutoff(scores, scores >= 90, rule=rule)

    assert (chosen["cutoff"], chosen["type_i_error"]) == (cutoff, type_i)
    assert choose_cutoff(-scores, scores >= 90, rule=rule, direction=-1)["cutoff"] == -cutoff


def test_dearer_false_alarms_raise_the_cutoff():
    scores = np.arange(100)
    unsound = np.isin(scores, [70, 98, 99])

    cheap, dear = (choose_cutoff(scores, unsound, rule=CutoffRule(25, 99, w)) for w in (1, 3))

    assert (cheap["cutoff"], dear["cutoff"]) == (69.5, 97.5)


def test_errors_are_those_of_the_papers_discriminant_table():
    unsound = np.arange(24) < 12
    flagged = np.isin(np.arange(24), range(1, 15))

    errors = error_rates(flagged, unsound)

    rates = [errors[key] for key in ("type_i_error", "type_ii_error", "accuracy")]
    assert rates == pytest.approx([0.083, 0.250, 0.833], abs=5e-4)


def test_a_year_with_no_unsound_bank_has_no_type_i_error():
    table = errors_by_year([1, 0, 1, 0], [0, 0, 1, 1], [2013, 2013, 2014, 2014])

    assert [(row["year"], row["type_i_error"]) for row in table] == [(2013, None), (2014, 0.5)]


def test_each_unsound_bank_gets_its_own_partner_of_like_size_in_its_period():
    unsound = [1, 1, 0, 0, 0, 0]
    sizes = [100, 90, 95, 60, 5, 100]

    matched = match_by_size(unsound, sizes, periods=[1, 1, 1, 1, 1, 2])

    assert matched.tolist() == [True, True, True, True, False, False]


def test_the_last_two_of_seven_years_are_held_out_as_in_the_paper():
    years = np.repeat(np.arange(2008, 2015), 12)

    assert set(years[later_rows(years, np.arange(84) % 2)]) == {2013, 2014}


def test_gaps_take_the_training_median_and_infinity_the_training_extreme():
    filling = Filling.learn(pd.DataFrame({"x": [1, 2, 9, np.inf, np.nan], "none": np.nan}))

    filled = filling.apply(pd.DataFrame({"x": [np.nan, np.inf, -np.inf, 3]}))

    assert filled.to_dict("list") == {"x": [2, 9, 1, 3]}


def clustered(sizes):
    capital = np.repeat([0.2, 0.1, 0.0], sizes)
    noise = np.random.default_rng(0).normal(0, 0.005, (2, len(capital)))
    return pd.DataFrame({"R1": capital + noise[0], "R6": 0.3 - capital + noise[1]})


def test_the_riskiest_cluster_is_the_unsound_one():
    labels = cluster_labels(clustered([50, 40, 10]), {"R1": -1, "R6": 1})

    assert labels.tolist() == ["sound"] * 50 + ["risky"] * 40 + ["unsound"] * 10


def test_clusters_that_call_most_banks_unsound_are_refused():
    with pytest.raises(FitError, match="70% of the filings unsound"):
        cluster_labels(clustered([10, 20, 70]), {"R1": -1, "R6": 1})


def simulated_sector():
    random = np.random.default_rng(0)
    ratios = pd.DataFrame(random.normal(size=(700, 3)), columns=["R1", "R6", "R8"])
    unsound = (ratios.R6 - ratios.R1 + random.normal(0, 0.5, 700) > 1.5).to_numpy()
    return ratios.mask(random.random((700, 3)) < 0.02), unsound, np.repeat(range(2008, 2015), 100)


def test_the_pipeline_fits_a_matched_sample_and_reports_the_later_years():
    ratios, unsound, years = simulated_sector()

    fit = fit_paper(ratios, unsound, periods=years, years=years, held_out=years > 2012)

    assert fit.statistics["mda"]["rows"] == 2 * unsound[years <= 2012].sum()
    rule = [row for row in fit.statistics["held_out_errors"] if row["model"] == "integrated"]
    assert [row["year"] for row in rule] == [2013, 2014, None]
    assert rule[-1]["type_i_error"] < 0.2
    assert rule[-1]["type_ii_error"] < 0.2


def test_the_pipeline_clusters_its_errors_only_if_told_the_banks():
    ratios, unsound, years = simulated_sector()
    banks = [f"B{row % 100}" for row in range(700)]

    without, given = (
        fit_paper(ratios, unsound, held_out=years > 2012, banks=each) for each in (None, banks)
    )

    kinds = [fit.statistics["probit"]["standard_errors"] for fit in (without, given)]
    assert kinds == ["ordinary", "clustered"]
    assert given.model == without.model


def test_held_out_rows_have_no_bearing_on_the_model_or_its_cutoffs():
    ratios, unsound, years = simulated_sector()
    later = years > 2012
    spoiled = ratios.mul(np.where(later, 100, 1), axis=0)

    one = fit_paper(ratios, unsound, held_out=later)
    other = fit_paper(spoiled, unsound ^ later, held_out=later)

    assert (one.model, one.filling) == (other.model, other.filling)


def test_a_stored_model_gives_the_same_verdicts():
    ratios, unsound, _ = simulated_sector()
    model, _ = fit_integrated(ratios.fillna(0), unsound)

    restored = IntegratedModel.from_json(json.loads(json.dumps(model.to_json())))

    pd.testing.assert_frame_equal(restored.assess(ratios), model.assess(ratios))


def test_a_model_that_found_nothing_flags_nobody():
    ratios = pd.DataFrame({"R1": [1.0, 2.0, 1.0, 2.0]})

    model, _ = fit_integrated(ratios, [0, 0, 1, 1])

    assert (model.variables, model.assess(ratios).flagged.sum()) == ([], 0)


def test_scoring_needs_no_scipy_and_a_night_no_study_or_slow_library():
    script = """
import sys, ews.models.model
assert "scipy" not in sys.modules
import ews.cli, ews.operations.nightly, ews.operations.assessing
unwanted = "sklearn", "statsmodels", "scipy.stats", "ews.studies", "ews.models.estim"
print(*(name for name in sys.modules if name.startswith(unwanted)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert (done.stderr, done.stdout.strip()) == ("", "")
