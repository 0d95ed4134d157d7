import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.stats import norm

from ews.models.classical.binary import fit_binary
from ews.models.classical.likelihood import NotConvergedError
from ews.models.classical.stepwise import ALL_VARIABLES

SEPARATED = pd.DataFrame({"x": np.arange(60.0)}), np.arange(60) >= 30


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

    fit = fit_binary(link, pupils, grade, selection=ALL_VARIABLES, firth=False)

    assert column(fit, "coefficient") == pytest.approx(published, abs=2e-6)


def test_the_stepwise_logit_is_the_one_that_spss_fits(real_data):
    loans = pd.read_csv(real_data / "oracles/bankloan.csv").dropna(subset="default")

    equation = fit_binary("logit", loans.loc[:, :"othdebt"], loans["default"]).equation

    assert set(equation.coefficients) == {"employ", "address", "debtinc", "creddebt"}
    assert equation.score(loans) == pytest.approx(loans.preddef1, abs=1e-8)


def test_a_partly_separated_sample_gets_the_firth_fit_of_logistf(real_data):
    women = pd.read_csv(real_data / "oracles/sex2.csv")
    case = women.pop("case")

    fit = fit_binary("logit", women, case, selection=ALL_VARIABLES)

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

    fit = fit_binary(link, ratios, unsound, selection=ALL_VARIABLES, robust=robust)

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


def test_a_small_class_gets_firths_penalty():
    ratios, _ = SEPARATED

    statistics = fit_binary("logit", ratios, np.arange(60) % 5 == 0).statistics

    assert (statistics["firth"], statistics["firth_reason"]) == (True, "a class has under 20 cases")
