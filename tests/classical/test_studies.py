import json
from functools import cache
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pypdf import PdfReader

from ews.errors import EwsError
from ews.models.classical.cutoffs import error_rates
from ews.models.estimators.classical import Logit
from ews.operations.study import study, study_pdf
from ews.studies import NAMES
from ews.studies.cases import Roles, label_cases
from ews.studies.recipes import recipe_named
from ews.studies.recipes.credit_scoring import marginal_effects
from ews.studies.run import run_study
from ews.studies.validation import expected_loss, split

BAD = Roles("bad")


def loans(rows=240, seed=0):
    """Simulated: debt and a rented home raise the risk; a tenth of the debts are not known."""
    random = np.random.default_rng(seed)
    debt, home = random.normal(size=rows), random.choice(["own", "rent <b>", "none"], rows)
    table = pd.DataFrame({"debt": debt, "home": home, "noise": random.normal(size=rows)})
    table["bad"] = (2.5 * debt + (home == "rent <b>") + random.logistic(size=rows) > 2).astype(int)
    return table.assign(debt=table.debt.mask(random.random(rows) < 0.1))


@cache
def studied(recipe):
    new = pd.DataFrame({"Debt": [-2, 2, None], "home": ["own", "rent <b>", "boat"], "noise": 0.0})
    return run_study(recipe_named(recipe), loans(), BAD, to_score=new)


def errors_of(misses, unsound, false_alarms, sound):
    flags = [*(np.arange(unsound) >= misses), *(np.arange(sound) < false_alarms)]
    return error_rates(flags, [True] * unsound + [False] * sound)


@pytest.mark.parametrize(("misses", "false_alarms", "cost"), [(12, 29, 0.41), (13, 40, 0.50)])
def test_relative_error_costs_are_the_published_ones(misses, false_alarms, cost):
    assert round(expected_loss(errors_of(misses, 41, false_alarms, 116), 3), 2) == cost


def test_the_resubstitution_risk_is_the_published_one():
    assert round(expected_loss(errors_of(14, 58, 3, 142), cost=10, prior=0.02), 3) == 0.069


def test_marginal_effects_agree_with_statsmodels():
    table = loans().dropna()
    inputs = table[["debt"]].assign(owner=(table.home == "own").astype(float))
    theirs = sm.Logit(table.bad, sm.add_constant(inputs)).fit(disp=0)

    effects = marginal_effects(Logit().fit(inputs, table.bad).equation_, inputs)

    assert list(effects.values()) == pytest.approx(theirs.get_margeff("mean", dummy=True).margeff)


@pytest.mark.parametrize("recipe", NAMES)
def test_every_model_finds_the_signal_in_a_table_with_text_and_gaps(recipe):
    content = json.loads(json.dumps(studied(recipe).to_json(), allow_nan=False))

    assert len(content["models"]) >= 3
    for model in content["models"]:
        assert model["roc_auc"] > 0.75, model["name"]
        assert model["type_i_error"] + model["type_ii_error"] < 0.6, model["name"]


@pytest.mark.parametrize("recipe", NAMES)
def test_a_second_table_is_scored_despite_gaps_and_new_categories(recipe):
    safe, risky, unknown = studied(recipe).scores.rows

    assert (safe["models_flagging"], risky["models_flagging"]) == (0, len(studied(recipe).models))
    assert (safe["missing_inputs"], unknown["missing_inputs"]) == (0, 1)


@pytest.mark.parametrize(
    ("recipe", "heading"),
    [
        ("soundness", "Structure matrix"),
        ("audit-opinion", "UTADIS: utility"),
        ("irregularities", "Relative error cost"),
        ("credit-scoring", "Cost curves"),
        ("trees", "All training rows"),
    ],
)
def test_the_pdf_has_the_recipes_own_parts_and_keeps_text_as_text(recipe, heading):
    pdf = PdfReader(BytesIO(study_pdf(studied(recipe), "<i>loans</i>.csv")))

    text = "".join(page.extract_text() for page in pdf.pages)
    assert heading in text
    assert "<i>loans</i>.csv" in text


@pytest.mark.parametrize("recipe", ["soundness", "audit-opinion", "irregularities"])
def test_selecting_among_many_noise_columns_finds_nothing_in_held_out_rows(recipe):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 80))).add_prefix("x")

    result = run_study(recipe_named(recipe), table.assign(bad=np.arange(200) % 2), BAD)

    assert all(abs(model["roc_auc"] - 0.5) < 0.12 for model in result.models)


def test_the_same_seed_gives_the_same_study_and_another_seed_another():
    first, again, other = (
        run_study(recipe_named("credit-scoring"), loans(), BAD, seed=seed).models
        for seed in (1, 1, 2)
    )

    assert first == again != other


def test_a_time_column_holds_out_the_latest_periods():
    table = loans(700).assign(year=np.repeat(range(2008, 2015), 100))

    result = run_study(recipe_named("soundness"), table, Roles("bad", time="year")).to_json()

    assert result["validation"] == "a holdout of the 200 rows from 2013 on"
    assert {row["year"] for row in result["tables"]["errors_by_year"]} == {2013, 2014}


def test_the_rows_of_one_id_are_never_on_both_sides_of_a_fold():
    table = loans().assign(borrower=[f"B{row // 4}" for row in range(240)])

    held_out, _ = split(label_cases(table, Roles("bad", id="borrower"), []), 5, 1, seed=0)

    assert np.sum(held_out, axis=0).tolist() == [1] * 240
    assert not any(set(table.borrower[rows]) & set(table.borrower[~rows]) for rows in held_out)


@pytest.mark.parametrize(
    ("change", "roles", "message"),
    [
        ({"bad": 0}, BAD, "only one class"),
        ({"bad": np.arange(240) < 9}, BAD, "Too few cases.* 9 of 240"),
        ({}, Roles("baad"), "Did you mean bad"),
        ({}, Roles("home"), "not just 0 and 1.*--label 'home="),
        ({}, Roles("home=boat"), "is never 'boat'"),
        ({}, Roles(), "with --label"),
        ({}, Roles("bad", exclude=["debt", "home", "noise"]), "No column is left"),
        ({"loss": lambda t: t.bad * (1 + t.noise.abs())}, BAD, "'loss' gives the answer away"),
        ({"fate": lambda t: t.bad.map({0: "a", 1: "b"})}, BAD, "'fate' gives the answer away"),
        ({"paid": lambda t: t.noise.mask(t.bad == 1)}, BAD, "'paid' gives the answer away"),
        ({"year": 2020}, Roles("bad", time="year"), "Too few cases for a later holdout"),
        ({}, Roles("bad", time="home"), "dates or numbers"),
    ],
)
def test_what_cannot_be_studied_gets_a_message_that_names_the_fix(change, roles, message):
    with pytest.raises(EwsError, match=message):
        run_study(recipe_named("soundness"), loans().assign(**change), roles)


def test_a_table_to_score_must_have_every_input():
    with pytest.raises(EwsError, match="no column 'debt'"):
        run_study(recipe_named("soundness"), loans(), BAD, to_score=loans().drop(columns="debt"))


def test_a_table_typed_for_people_gives_the_same_results_as_a_plain_one(tmp_path):
    table = loans().round(4)
    table.to_csv(tmp_path / "plain.csv", index=False)
    typed = table.to_csv(index=False, sep=";", decimal=",", na_rep="?")
    (tmp_path / "typed.csv").write_text(f"Crédits\n\n{typed}\nSource: simulated\n", "cp1252")

    plain, typed = (
        study("soundness", tmp_path / f"{name}.csv", BAD) for name in ("plain", "typed")
    )

    assert typed.models == plain.models
    assert any("count as missing" in note for note in typed.notes)


def test_the_command_needs_no_workspace_and_gives_json_and_a_pdf(cli, tmp_path):
    table, pdf = tmp_path / "loans.csv", tmp_path / "loans.pdf"
    loans().assign(bad=lambda t: t.bad.map({0: "repaid", 1: "Lost"})).to_csv(table, index=False)

    options = ["--label", "bad=lost", "--exclude", "noise", "--score", table, "--pdf", pdf]
    content = json.loads(
        cli(None, "study", "soundness", table, *options, "--format", "json").stdout
    )

    assert [model["name"] for model in content["models"]] == [
        "mda",
        "logit",
        "probit",
        "integrated",
    ]
    assert (content["cases"], len(content["scores"])) == (loans().bad.sum(), 240)
    assert pdf.read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("table", "label", "recipe", "plain_logit"),
    [
        ("south_german_credit", "credit_risk=bad", "credit-scoring", 0.780),
        ("finratKZ", "Default", "audit-opinion", 0.852),
        ("polish_1year", "bankrupt", "credit-scoring", 0.684),
    ],
)
def test_a_recipe_beats_a_plain_logit_on_real_tables(real_data, table, label, recipe, plain_logit):
    result = study(recipe, real_data / f"studies/{table}.csv", Roles(label))

    assert result.best["roc_auc"] >= plain_logit
