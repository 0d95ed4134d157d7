from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.stats import logistic, norm, t

from ews.models.classical.binary import fit_binary
from ews.models.classical.likelihood import NotConvergedError
from ews.models.classical.stepwise import Selection
from ews.reports.model_review import describe_standard_errors

SEPARATED = pd.DataFrame({"x": np.arange(60.0)}), np.arange(60) >= 30
DISTRIBUTIONS = {"logit": logistic, "probit": norm}


def panel(unsound_banks=100, sound_banks=200, filings=4, gap=1.5, seed=0):
    """A bank's filings are much alike. Only `a` tells the unsound banks from the sound."""
    random = np.random.default_rng(seed)
    banks = np.arange(unsound_banks + sound_banks).repeat(filings)
    own, noise = random.normal(size=(2, len(banks), 2))
    ratios, unsound = (
        pd.DataFrame(own[banks] + noise / 2, columns=["a", "b"]),
        banks < unsound_banks,
    )
    return ratios.assign(a=ratios.a + gap * unsound), unsound, banks


def column(fit, key):
    return [row[key] for row in fit.statistics["coefficients"]]


@pytest.mark.parametrize(
    ("link", "published"),
    [
        ("logit", [2.826113, 0.095158, 2.378688, -13.021348]),
        ("probit", [1.625810, 0.051729, 1.426332, -7.452320]),
    ],
)
def test_coefficients_are_spector_and_mazzeos(real_data, link, published):
    pupils = pd.read_csv(real_data / "oracles/spector.csv")
    grade = pupils.pop("GRADE")

    fit = fit_binary(link, pupils, grade, selection=Selection(stepwise=False), firth=False)

    assert column(fit, "coefficient") == pytest.approx(published, abs=2e-6)


def test_the_stepwise_logit_is_the_one_that_spss_fits(real_data):
    loans = pd.read_csv(real_data / "oracles/bankloan.csv").dropna(subset="default")

    equation = fit_binary("logit", loans.loc[:, :"othdebt"], loans["default"]).equation

    assert set(equation.coefficients) == {"employ", "address", "debtinc", "creddebt"}
    assert equation.score(loans) == pytest.approx(loans.preddef1, abs=1e-8)


def test_a_partly_separated_sample_gets_the_firth_fit_of_logistf(real_data):
    women = pd.read_csv(real_data / "oracles/sex2.csv")
    case = women.pop("case")

    fit = fit_binary("logit", women, case, selection=Selection(stepwise=False))

    logistf = [-1.105981, -0.068817, 2.268875, -2.111408, -0.788317, 3.096012, 0.120254]
    assert column(fit, "coefficient") == pytest.approx(logistf, abs=2e-6)
    assert fit.statistics["method"] == "Firth's penalised likelihood"


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(("link", "model"), [("logit", sm.Logit), ("probit", sm.Probit)])
def test_every_statistic_agrees_with_statsmodels(link, model, robust):
    random = np.random.default_rng(0)
    ratios = pd.DataFrame(random.normal([0, 50], [0.01, 20], (300, 2)), columns=["a", "b"])
    unsound = 100 * ratios.a - ratios.b / 40 + random.normal(size=300) > 0
    design = sm.add_constant(ratios, prepend=False)
    theirs = model(unsound, design).fit(disp=0, cov_type="HC0" if robust else "nonrobust")

    fit = fit_binary(link, ratios, unsound, selection=Selection(stepwise=False), robust=robust)

    assert column(fit, "coefficient") == pytest.approx(list(theirs.params))
    assert column(fit, "standard_error") == pytest.approx(list(theirs.bse))
    assert column(fit, "p") == pytest.approx(list(theirs.pvalues))
    assert fit.equation.score(ratios) == pytest.approx(theirs.predict())
    cox_snell = 1 - np.exp(-theirs.llr / 300)
    expected = {
        "chi_square": theirs.llr,
        "minus_2_log_likelihood": -2 * theirs.llf,
        "mcfadden_r2": theirs.prsquared,
        "cox_snell_r2": cox_snell,
        "nagelkerke_r2": cox_snell / (1 - np.exp(2 * theirs.llnull / 300)),
        "aic": theirs.aic,
        "bic": theirs.bic,
    }
    assert {key: fit.statistics[key] for key in expected} == pytest.approx(expected)


def test_the_penalised_probit_maximises_the_likelihood_times_jeffreys_prior():
    ratios, unsound = SEPARATED
    design = sm.add_constant((ratios - 29.5) / 10).to_numpy()

    def loss(coefficients):
        z = design @ coefficients
        weights = np.exp(2 * norm.logpdf(z) - norm.logcdf(z) - norm.logsf(z))
        penalty = np.linalg.slogdet(design.T * weights @ design)[1] / 2
        return -norm.logcdf(np.where(unsound, z, -z)).sum() - penalty

    best = minimize(loss, [0, 1], method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-12})

    slope = fit_binary("probit", ratios, unsound).equation.coefficients["x"]
    assert slope == pytest.approx(best.x[1] / 10, rel=1e-4)


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_a_separated_sample_is_never_passed_off_as_a_plain_fit(link):
    with pytest.raises(NotConvergedError):
        fit_binary(link, *SEPARATED, firth=False)

    assert "separated" in fit_binary(link, *SEPARATED).statistics["firth_reason"]


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_a_fit_that_statsmodels_cannot_finish_is_never_passed_off_as_plain(link, monkeypatch):
    ratios, unsound, _ = panel()
    monkeypatch.setattr(sm.GLM, "score", lambda model, params: np.ones(len(params)))

    with pytest.raises(NotConvergedError):
        fit_binary(link, ratios, unsound, firth=False)
    assert "did not converge" in fit_binary(link, ratios, unsound).statistics["firth_reason"]


@pytest.mark.parametrize("outlier", [-1000, 12], ids=["far on its own side", "far on the other"])
@pytest.mark.parametrize("link", ["logit", "probit"])
def test_a_probability_that_rounds_to_0_or_1_does_not_move_the_maximum(link, outlier):
    random = np.random.default_rng(0)
    x = random.normal(size=4000)
    unsound = 2 * x + random.normal(size=4000) > 0
    x[0], unsound[0] = outlier, False
    side, distribution = np.where(unsound, 1, -1), DISTRIBUTIONS[link]

    def loss(coefficients):
        return -distribution.logcdf(side * (coefficients[0] * x + coefficients[1])).sum()

    best = minimize(loss, [1, 0], method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-10})

    fit = fit_binary(link, pd.DataFrame({"x": x}), unsound)

    assert column(fit, "coefficient") == pytest.approx(best.x, abs=1e-6)
    assert fit.statistics["log_likelihood"] == pytest.approx(-best.fun)


def test_a_small_class_gets_firths_penalty():
    ratios, _ = SEPARATED

    statistics = fit_binary("logit", ratios, np.arange(60) % 5 == 0).statistics

    assert (statistics["firth"], statistics["firth_reason"]) == (True, "a class has under 20 cases")


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_weighted_clustered_errors_are_the_sandwich_of_each_banks_summed_scores(link):
    ratios, unsound, banks = panel()
    weights = np.where(unsound, 1.0, np.random.default_rng(1).uniform(1, 30, len(banks)))

    fit = fit_binary(
        link, ratios, unsound, weights=weights, banks=banks, selection=Selection(stepwise=False)
    )

    design, side = ratios.assign(constant=1).to_numpy(), np.where(unsound, 1, -1)
    found = np.array(column(fit, "coefficient"))

    def scores(coefficients):
        margin, distribution = side * (design @ coefficients), DISTRIBUTIONS[link]
        slopes = side * distribution.pdf(margin) / distribution.cdf(margin)
        return design * (weights * slopes)[:, None]

    hessian = [(scores(found + h) - scores(found - h)).sum(axis=0) / 2e-6 for h in 1e-6 * np.eye(3)]
    pulls = pd.DataFrame(scores(found)).groupby(banks).sum().to_numpy() @ np.linalg.inv(hessian)
    covariance = pulls.T @ pulls * 300 / 299
    errors = np.sqrt(np.diag(covariance))
    assert column(fit, "standard_error") == pytest.approx(errors, rel=1e-5)
    assert column(fit, "p") == pytest.approx(2 * t(99).sf(abs(found / errors)), rel=1e-3)
    wald = found[:2] @ np.linalg.solve(covariance[:2, :2], found[:2])
    assert fit.statistics["chi_square"] == pytest.approx(wald, rel=1e-5)


@pytest.mark.parametrize("firth", [False, True])
@pytest.mark.parametrize("link", ["logit", "probit"])
def test_repeating_each_banks_filings_adds_no_precision(link, firth):
    ratios, unsound, banks = panel()
    rows = np.arange(len(banks)).repeat(9)
    fit = partial(fit_binary, link, selection=Selection(stepwise=False), firth=firth)

    once = column(fit(ratios, unsound, banks=banks), "standard_error")
    repeated = fit(ratios.iloc[rows], unsound[rows], banks=banks[rows])
    weighted = fit(ratios, unsound, banks=banks, weights=np.full(len(banks), 9))

    assert column(repeated, "standard_error") == pytest.approx(once, rel=0.02)
    assert column(weighted, "standard_error") == pytest.approx(once, rel=0.02)


@pytest.mark.parametrize(
    ("unsound_banks", "sound_banks", "gap"),
    [(6, 6, 1), (10, 100, 1.5), (10, 100, 8), (60, 60, 8)],
    ids=["twelve banks", "few unsound", "few and separated", "many and separated"],
)
def test_a_useless_ratio_is_seldom_called_significant(unsound_banks, sound_banks, gap):
    significant = 0
    for seed in range(100):
        ratios, unsound, banks = panel(unsound_banks, sound_banks, gap=gap, seed=seed)
        fit = fit_binary("logit", ratios, unsound, banks=banks, selection=Selection(stepwise=False))
        significant += column(fit, "p")[1] < 0.05

    assert significant <= 10


def test_one_unsound_bank_gives_an_equation_but_no_test_of_it():
    ratios, unsound, banks = panel(1, 50, filings=8, gap=4)

    fit = fit_binary("logit", ratios, unsound, banks=banks)

    assert fit.equation.coefficients["a"] > 0
    assert {*column(fit, "standard_error"), *column(fit, "p"), fit.statistics["p"]} == {None}
    assert "No standard errors" in describe_standard_errors(fit.statistics)


@pytest.mark.parametrize(("unsound_banks", "is_rough"), [(49, True), (50, False)])
def test_errors_that_rest_on_few_banks_are_called_rough(unsound_banks, is_rough):
    ratios, unsound, banks = panel(unsound_banks)

    said = describe_standard_errors(fit_binary("logit", ratios, unsound, banks=banks).statistics)

    assert ("rough" in said) == is_rough


def test_a_row_without_its_bank_is_refused():
    ratios, unsound, banks = panel()

    with pytest.raises(ValueError, match="bank of every row"):
        fit_binary("logit", ratios, unsound, banks=np.where(banks == 3, np.nan, banks))
