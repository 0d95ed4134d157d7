import numpy as np
import pandas as pd
import pytest

from ews.errors import EwsError
from ews.studies.cases import Roles
from ews.studies.equations import EQUATIONS
from ews.studies.recipes import recipe_named
from ews.studies.run import run_study
from ews.studies.statements import from_statements, restated

FIRM = pd.DataFrame(
    {
        "firm": "A",
        "year": [2018, 2019, 2020],
        "total_assets": [800, 1000, 1400],
        "cash": [80, 100, 90],
        "receivables": [100, 120, 180],
        "inventories": [150, 160, 196],
        "fixed_assets": [300, 400, 500],
        "total_liabilities": [500, 600, 850],
        "sales": [900, 1020, 1260],
        "net_income": [40, 45, 84],
        "issue": 1,
    }
)


def test_enrons_f_score_is_the_published_one():
    dechow = EQUATIONS["dechow"]
    inputs = [0.01659, 0.17641, 0.00718, 0.79975, 1.33335, -0.01285, 1]
    enron = pd.DataFrame([inputs], columns=list(dechow.logit.coefficients))

    assert dechow.logit.index(enron) == pytest.approx([-4.575], abs=5e-4)
    assert dechow.logit.score(enron) == pytest.approx([0.0102], abs=5e-5)
    assert dechow.score(enron) == pytest.approx([2.76], abs=5e-3)


@pytest.mark.parametrize(
    ("before", "after", "label"),
    [
        (100, 105, 0),
        (0.2, 0.21, 0),
        (100, 94, 1),
        (-100, -104, 0),
        (1, -1, 1),
        (0, 0, 0),
        (0, 1, 1),
    ],
)
def test_profit_moved_by_over_five_percent_or_reversed_is_a_restatement(before, after, label):
    assert restated(pd.Series([before]), pd.Series([after])).tolist() == [label]


def test_features_follow_their_definitions_whatever_the_order_of_rows():
    features = from_statements(FIRM[::-1], Roles()).loc[2]

    expected = {
        "ch_rec": 60 / 1200,
        "ch_inv": 36 / 1200,
        "soft_assets": (1400 - 500 - 90) / 1400,
        "ch_cs": (1260 - 60) / (1020 - 20) - 1,
        "ch_roa": 84 / 1200 - 45 / 900,
        "roa": 84 / 1400,
    }
    assert features[list(expected)].to_dict() == pytest.approx(expected)


def test_accruals_equal_the_change_in_their_three_published_parts():
    current_assets, current_liabilities = np.array([400, 450, 600]), np.array([200, 260, 300])
    short_debt, long_debt = np.array([50, 70, 40]), np.array([250, 280, 480])
    short_investments, long_investments, preferred = np.array([[9, 20, 5], [30, 35, 70], [0, 0, 8]])
    working = current_assets - FIRM.cash - short_investments - (current_liabilities - short_debt)
    non_current = (FIRM.total_assets - current_assets - long_investments) - (
        FIRM.total_liabilities - current_liabilities - long_debt
    )
    financial = short_investments + long_investments - (long_debt + short_debt + preferred)

    features = from_statements(FIRM.assign(preferred_stock=preferred), Roles())

    assert features.rsst_acc[2] == pytest.approx(
        (working + non_current + financial).diff()[2] / 1200
    )


def test_a_change_is_missing_when_the_year_before_is():
    features = from_statements(FIRM.assign(year=[2017, 2018, 2020]), Roles())

    assert features.ch_rec.notna().tolist() == [False, True, False]


def test_two_statements_for_one_year_are_refused():
    with pytest.raises(EwsError, match="Row 2 repeats"):
        from_statements(FIRM.assign(year=[2018, 2019, 2019]), Roles())


def test_without_a_label_the_published_equations_score_what_they_can():
    study = run_study(recipe_named("irregularities"), FIRM, Roles())

    assert [row["dechow_flag"] for row in study.scores.rows] == [None, None, True]
    assert "Nguyen et al. 2018 is not applied: it needs edu, auditor, report." in study.notes


def test_a_study_of_statements_makes_its_label_and_tests_the_equations_on_later_years():
    random = np.random.default_rng(0)
    firms = pd.concat([FIRM.assign(firm=f"F{number}") for number in range(60)], ignore_index=True)
    amounts = firms.columns[2:-1]
    firms[amounts] = firms[amounts] * random.uniform(0.7, 1.3, firms[amounts].shape)
    is_weak = firms.net_income / firms.total_assets + random.normal(0, 0.01, 180) < 0.045
    firms["net_income_before_audit"] = firms.net_income * np.where(is_weak, 1.2, 1.01)

    study = run_study(recipe_named("irregularities"), firms, Roles(time="year"))

    models = {model["name"]: model for model in study.models}
    assert (study.label, study.cases) == ("restated", is_weak.sum())
    assert models["dang"]["held_out_rows"] == 60
    assert models["logit_down"]["roc_auc"] > 0.7
    features = {row["variable"] for row in study.to_json()["tables"]["features"]}
    assert not features & {"net_income", "net_income_before_audit"}
