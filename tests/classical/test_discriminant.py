import numpy as np
import pandas as pd
import pytest

from ews.models.classical.discriminant import fit_mda
from ews.models.classical.stepwise import Selection

SPSS_STEPS = [
    ("ROETr", 0.981, 24.075),
    ("IEonLIABLITIES", 0.963, 24.369),
    ("INVENTORY_PERIOD3", 0.955, 19.854),
    ("EQUITYonPERMANENT_CAPITAL", 0.947, 17.520),
    ("EQUITYonPERMANENT_CAPITAL3", 0.935, 17.622),
    ("SALESBin2cl1", 0.931, 15.573),
    ("ROAminusIEonTL", 0.928, 13.991),
]


@pytest.fixture
def borrowers(real_data):
    return pd.read_csv(real_data / "oracles/dlmm_stepwise.csv")


def test_stepwise_selection_takes_the_steps_that_spss_takes(borrowers):
    rows = borrowers[borrowers.in_analysis == 1]
    candidates = rows.drop(columns=["BORCODE", "BADGOOD", "Dis1_1", "in_analysis"])

    steps = fit_mda(candidates, rows.BADGOOD).statistics["steps"]

    taken = [(s["variable"], round(s["wilks_lambda"], 3), round(s["f"], 3)) for s in steps]
    assert taken == SPSS_STEPS


def test_scores_are_those_of_spss_turned_so_that_high_is_sound(borrowers):
    chosen = borrowers[[variable for variable, _, _ in SPSS_STEPS]]

    equation = fit_mda(chosen, borrowers.BADGOOD, selection=Selection(stepwise=False)).equation

    assert equation.score(borrowers) == pytest.approx(-borrowers.Dis1_1, abs=1e-7)


@pytest.fixture
def like_the_papers():
    """Sixty simulated rows of three variables, set apart so that the eigenvalue is 0.958."""
    unsound = np.arange(60) < 30
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("abc"))
    noise -= noise.groupby(unsound).transform("mean")
    gap = np.sqrt(0.958 / 15 / np.linalg.inv(noise.T @ noise)[0, 0])
    return noise.assign(a=noise.a - gap * unsound), unsound


def test_the_papers_tables_follow_from_its_eigenvalue(like_the_papers):
    found = fit_mda(*like_the_papers, selection=Selection(stepwise=False)).statistics

    assert found["eigenvalue"] == pytest.approx(0.958)
    assert found["canonical_correlation"] == pytest.approx(0.700, abs=1e-3)
    assert found["wilks_lambda"] == pytest.approx(0.511, abs=1e-3)
    assert found["chi_square"] == pytest.approx(37.98, abs=0.02)
    assert found["centroids"] == pytest.approx({"sound": 0.963, "unsound": -0.963}, abs=1e-3)


def test_structure_and_standardised_coefficients_are_within_groups(like_the_papers):
    ratios, unsound = like_the_papers
    ratios["b"] += unsound
    fit = fit_mda(ratios, unsound, selection=Selection(stepwise=False))
    within = ratios - ratios.groupby(unsound).transform("mean")
    deviations = np.sqrt((within**2).sum() / 58)

    structure = {row["variable"]: row["correlation"] for row in fit.statistics["structure"]}
    standardised = [row["standardised"] for row in fit.statistics["coefficients"]]

    correlations = within.corrwith(pd.Series(fit.equation.score(within)))
    assert structure == pytest.approx(correlations.to_dict(), abs=1e-9)
    assert standardised == pytest.approx(list(deviations * pd.Series(fit.equation.coefficients)))
