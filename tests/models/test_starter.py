"""The starter model, on simulated sectors that it was not fitted on."""

import json
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from ews.assess import assess
from ews.models.classical.likelihood import Likelihood
from ews.models.classical.sample import FitError
from ews.models.model import Model
from ews.models.starter import lessons, teach
from ews.models.starter.lessons import lessons_apart_from
from ews.reports.reasons import say
from ews.sector.solvency import NO_CAPITAL
from ews.settings import Settings
from tests.models.sectors import (
    fitted_alone,
    sector_of,
    settings_with,
    simulate,
    trained,
    with_latest,
)

OWN = {
    "complaints": {"formula": "complaints", "riskier": "higher"},
    "morale": {"formula": "staff_morale", "riskier": "lower"},
}


def balance_sheets(banks=20, seed=0, quarters=1):
    random = np.random.default_rng(seed)
    rows = [
        {
            "bank_id": f"B{number:02}",
            "period": period,
            "total_assets": 1000.0,
            "total_equity": equity + random.normal(0, 2),
            "gross_loans": 600.0,
            "loan_loss_allowance": random.uniform(10, 20),
            "cash": random.uniform(150, 200),
            "securities": 150.0,
        }
        for number, equity in enumerate(random.uniform(90, 150, banks))
        for period in pd.date_range(end="2019-12-31", periods=quarters, freq="QE")
    ]
    return sector_of(pd.DataFrame(rows))


def judged(sector, settings=None):
    settings = settings or Settings()
    return assess(sector, trained(sector, settings).model, settings)


def test_a_single_balance_sheet_from_each_of_twelve_banks_gets_all_three_models_and_reasons():
    found = judged(with_latest(balance_sheets(12), "B03", total_equity=35.0))

    verdicts = found.verdicts
    assert verdicts[["mda", "logit", "probit", "score"]].notna().all(axis=None)
    assert verdicts["probability"].isna().all()
    assert verdicts.index[verdicts["flagged"]].tolist() == ["B03"]
    assert verdicts["score"].idxmax() == verdicts["mda"].idxmin() == "B03"
    assert "capital-to-assets ratio is 3.50%" in say(found.scores["B03"].reasons[0])


def test_eleven_banks_are_too_few():
    with pytest.raises(FitError, match="needs 12 banks, and the sector has 11"):
        trained(balance_sheets(11))


@pytest.mark.parametrize("banks", [12, 13, 14, 21, 40, 200])
def test_it_flags_some_bank_and_never_over_fifteen_in_a_hundred(banks):
    for seed in range(3):
        assert 0 < judged(balance_sheets(banks, seed)).verdicts["flagged"].mean() <= 0.15


def test_banks_that_tie_as_the_weakest_are_all_flagged_and_the_ordinary_are_not():
    sector = balance_sheets(12)
    alike = sector.filings.assign(loan_loss_allowance=15.0, cash=170.0)
    alike["total_equity"] = [40.0] * 3 + [120.0] * 9

    flagged = judged(replace(sector, filings=alike)).verdicts["flagged"]

    assert flagged.tolist() == [True] * 3 + [False] * 9


def test_insolvent_banks_take_no_place_on_the_list():
    sector = with_latest(balance_sheets(12), "B00", total_equity=-5.0)
    sector = with_latest(with_latest(sector, "B01", total_equity=-9.0), "B02", total_equity=40.0)

    flagged = judged(sector).verdicts["flagged"]

    assert flagged.index[flagged].tolist() == ["B00", "B01", "B02"]


def test_a_bank_with_ordinary_capital_that_runs_out_of_liquid_assets_ranks_first():
    sector = with_latest(balance_sheets(40), "B07", cash=10.0, securities=5.0, total_equity=120.0)

    assert judged(sector).verdicts["score"].idxmax() == "B07"


def test_every_plainly_sick_bank_of_twelve_is_warned_of_though_one_is_flagged():
    sector = balance_sheets(12)
    for bank, equity in {"B00": 34.0, "B01": 37.0, "B02": 40.0}.items():
        sector = with_latest(sector, bank, total_equity=equity)

    found = judged(sector)

    assert found.verdicts["flagged"].sum() < 3
    assert {each.bank_id for each in found.findings()} == {"B00", "B01", "B02"}


def test_a_bank_that_is_far_out_on_an_own_indicator_is_warned_of():
    sector = balance_sheets(14)
    arrears = np.append(np.linspace(0.01, 0.03, 13), 0.46)
    sector = replace(sector, filings=sector.filings.assign(arrears=arrears))
    own = {"formula": "arrears", "riskier": "higher", "component": "asset_quality"}

    found = judged(sector, Settings(indicators={"arrears": own}))

    assert "B13" in {each.bank_id for each in found.findings()}


def test_a_branch_is_on_no_alert_where_the_starter_has_only_capital_to_go_by():
    sector = balance_sheets(14)
    filings = sector.filings[["bank_id", "period", "total_assets", "total_equity"]]
    sector = with_latest(sector_of(filings), "B13", total_equity=-5.0)
    marked = sector.filings.assign(**{NO_CAPITAL: [0.0] * 13 + [1.0]})

    found = judged(replace(sector, filings=marked))

    assert "B13" not in {each.bank_id for each in found.findings()}


def test_a_new_bank_is_scored_among_banks_with_a_past():
    sector = balance_sheets(quarters=6)
    filings = sector.filings[["bank_id", "period", "total_assets", "total_equity"]]
    filings = filings[(filings["bank_id"] != "B05") | (filings["period"] == "2019-12-31")]

    found = judged(sector_of(filings.reset_index(drop=True)))

    assert {"capital_growth", "capital_stability"} < set(found.model.variables)
    assert found.verdicts["score"].notna().all()


@pytest.mark.parametrize(
    ("columns", "own"),
    [(["R2", "R6", "R9"], {}), (["R6"], {}), (["R5", "R14"], {}), (["complaints"], OWN)],
)
def test_it_foretells_failures_from_whichever_ratios_there_are(tables, columns, own):
    filings, events = tables
    filings = filings.loc[filings["period"] <= "2012-12-31", ["bank_id", "period", *columns]]
    settings = Settings(indicators=own, models={"preset": "starter"})

    found = judged(sector_of(filings.reset_index(drop=True)), settings)

    assert set(found.model.variables) == set(columns)
    fails = found.verdicts.index.isin(events.query("date < '2015'")["bank_id"])
    assert roc_auc_score(fails, found.verdicts["score"]) > 0.75


def test_indicators_with_no_risky_side_give_it_nothing_to_go_by(tables):
    with pytest.raises(FitError, match="no indicator that has a risky side"):
        trained(sector_of(tables[0][["bank_id", "period", "R8", "R13"]]))


def test_an_excluded_indicator_stays_out(sector):
    model = trained(sector, settings_with(preset="starter", excluded=["R6"])).model

    assert "R2" in model.variables
    assert "R6" not in model.variables


@pytest.mark.parametrize("preset", ["starter", "sector"])
def test_no_worse_figure_lowers_a_score_and_the_model_survives_storage(sector, preset):
    model = trained(sector, settings_with(preset=preset)).model

    assert model.starter
    assert Model.from_json(json.loads(json.dumps(model.to_json(), allow_nan=False))) == model
    for key in model.variables:
        sign = model.definitions[key].riskier.sign
        if curve := model.ranker.curves.get(key):
            assert (sign * np.diff(curve.points) >= -1e-9).all()
        for equation in model.rule.equations.values():
            assert sign * equation.direction * equation.coefficients.get(key, 0) >= 0


def test_the_own_fit_takes_over_with_no_cliff(tables):
    filings, events = tables
    weights, scores = [], []
    for failures in (0, 3, 9, 10, 20, len(events)):
        sector = sector_of(filings, events.tail(failures))
        found = judged(sector, settings_with(labels="events"))
        weights.append(found.model.starter.own_weight)
        scores.append(found.verdicts["score"])

    assert weights[:5] == [0, *(round(1.2 * n / (n + 30), 2) for n in (3, 9, 10, 20))]
    assert weights[-1] > weights[-2]
    assert scores[2].corr(scores[3], "spearman") > 0.98
    assert scores[0].corr(scores[1], "spearman") > 0.95


def test_where_breaches_are_common_and_no_bank_has_failed_the_list_stays_short(tables):
    settings = settings_with(unsound_below={"R2": 0.12})
    sector = sector_of(tables[0])

    assert (
        assess(sector, fitted_alone(sector, settings).model, settings).verdicts["flagged"].mean()
        > 0.15
    )
    assert 0.08 < judged(sector, settings).verdicts["flagged"].mean() <= 0.15


def test_with_enough_failures_the_own_fit_stands_alone():
    assert trained(sector_of(*simulate(banks=1200))).model.starter is None


def test_the_own_fit_learns_what_the_starter_cannot_know(tables):
    """Here only a figure with no declared side tells of failure."""
    filings, events = tables
    noise = np.random.default_rng(1).uniform(0.08, 0.2, len(filings))
    filings = filings[["bank_id", "period", "complaints"]].assign(R1=noise)
    settings = Settings(indicators={"complaints": {"formula": "complaints"}})

    found = judged(sector_of(filings, events), settings)

    assert found.verdicts["score"].corr(found.standing.values["complaints"], "spearman") > 0.9


def test_a_trend_of_an_own_indicator_is_learnt_without_being_declared():
    random = np.random.default_rng(0)
    months = pd.date_range(end="2019-12-31", periods=48, freq="ME")
    filings, events = [], []
    for number in range(150):
        bank, life = f"B{number:03}", random.integers(24, 44) if number % 3 == 0 else len(months)
        figures = random.uniform(20, 80) + random.normal(0, 0.3, life)
        if life < len(months):
            figures[-14:] += np.arange(14)
            events.append((bank, months[life - 1] + pd.Timedelta(days=70), "failure"))
        filings.append(pd.DataFrame({"bank_id": bank, "period": months[:life], "gripes": figures}))
    sector = sector_of(pd.concat(filings, ignore_index=True), events, as_of=date(2020, 3, 1))
    settings = Settings(indicators={"gripes": {"formula": "gripes", "riskier": "higher"}})
    model = trained(sector, settings).model

    last = sector.filings.query("bank_id == 'B001'")["gripes"].iloc[-1]
    rising = with_latest(sector, "B001", gripes=last + 5)
    score = assess(rising, model, settings).scores["B001"]

    assert score.rank == 1
    assert score.reasons[0].term.key.startswith("gripes_change_")
    assert say(score.reasons[0]).startswith("Gripes rose ")
    barred = settings.model_copy(update={"models": settings_with(excluded=["gripes"]).models})
    with pytest.raises(FitError):
        trained(sector, barred)


@pytest.mark.parametrize(
    ("jurisdiction", "years", "left"),
    [
        ("BR", range(2003, 2012), ["US"]),
        ("BR", range(2012, 2020), ["US", "BR"]),
        ("US", range(2019, 2024), ["BR"]),
        ("US", range(1990, 1996), ["US", "BR"]),
        (None, range(2003, 2012), ["US", "BR"]),
    ],
)
def test_no_country_is_measured_on_the_years_that_it_taught(jurisdiction, years, left):
    assert [each.source.jurisdiction for each in lessons_apart_from(jurisdiction, years)] == left


def test_a_refit_to_fewer_inputs_is_near_scikit_learns_fit_on_those_alone():
    random = np.random.default_rng(0)
    shared = random.uniform(size=40_000)
    terms = pd.DataFrame({(key, 0): (shared + random.uniform(size=40_000)) / 2 for key in "abc"})
    unsound = (terms.to_numpy() @ [1.5, 1, 0.5] - 3 + random.logistic(size=40_000)) > 0
    design = np.vstack([np.ones(40_000), terms.to_numpy().T])
    at = Likelihood("logit", False, design, unsound, np.ones(40_000)).maximise(np.zeros(4))
    reference = LogisticRegression(C=1 / lessons.SHRINKAGE).fit(design[2:].T, unsound)

    intercept, points = teach.loss_near(at, terms, per_point=1).refit(["b", "c"])

    assert [*points["b"], *points["c"]] == pytest.approx(reference.coef_[0], rel=0.05)
    assert intercept == pytest.approx(reference.intercept_[0], abs=0.08)


def test_negative_equity_gets_the_probability_that_its_record_supports(tables):
    filings, events = tables
    survivors = filings["bank_id"][~filings["bank_id"].isin(events["bank_id"])].unique()[:15]
    lingering = filings["bank_id"].isin(survivors) & (filings["period"] > "2015")
    filings = filings.assign(R1=filings["R1"].mask(lingering, -0.02)).drop(columns="R5")

    found = judged(sector_of(filings, events))

    assert found.verdicts["probability"][survivors].between(0.001, 0.05).all()
    assert {each.severity for each in found.findings() if each.bank_id == survivors[0]} >= {
        "critical"
    }
