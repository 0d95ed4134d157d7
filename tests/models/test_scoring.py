import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict

from ews.domain.reasons import Driver
from ews.models.clearing import clearing_values
from ews.models.scoring import score_banks
from ews.ratios.standing import standing_of
from ews.sector.solvency import NEGATIVE_EQUITY
from ews.settings import Settings
from tests.models.sectors import scored, settings_with, trained, with_latest


@pytest.fixture(scope="module")
def banks(model, sector):
    return scored(model, sector)


@pytest.fixture(scope="module")
def soundest(banks):
    return banks["score"].idxmin()


def test_contributions_add_up_to_the_score_from_a_base_that_peers_share(banks):
    parts = pd.DataFrame(map(asdict, banks["explanation"]), banks.index)
    sums = parts["base"] + parts["contributions"].map(lambda each: sum(each.values()))

    assert sums.to_numpy() == pytest.approx(banks["score"].to_numpy())
    assert np.ptp(parts["base"]) < 1e-3


def test_the_reasons_and_changes_name_what_went_wrong(model, sector, soundest):
    bank = scored(model, with_latest(sector, soundest, R6=0.4)).loc[soundest]

    assert any("Its non-performing loan ratio is 40.00%, against" in r for r in bank["reasons"])
    assert bank["changes"][0].startswith("Non-performing loan ratio rose ")
    assert bank["changes"][0].endswith("to 40.00%.")
    assert bank["causes"][0] == "asset_quality"


def test_the_peer_median_in_a_reason_is_the_one_that_reports_chart(model, sector, soundest):
    sector = with_latest(sector, soundest, R1=-0.01, R5=-101)
    standing = standing_of(sector, scored(None, sector).index, Settings())
    medians = standing.bands.groupby("indicator")["median"].last()

    accounts = score_banks(model, standing, Settings()).accounts().values()

    drivers = [each for bank in accounts for each in bank.reasons if isinstance(each, Driver)]
    quoted = {each.term.key: each.peer_median for each in drivers if each.term.key in medians}
    assert quoted
    assert quoted == {key: medians[key] for key in quoted}


def test_a_flagged_bank_clears_just_past_the_stated_value_and_not_before(model, banks):
    values = model.inputs_of(pd.DataFrame(banks["inputs"][banks["flagged"]].tolist()))
    needed = clearing_values(model, values)

    assert needed.notna().any(axis=None)
    for key in needed:
        able = needed[key].notna()
        for share, still_flagged in ((0.999, True), (1.001, False)):
            moved = values.assign(**{key: values[key] + share * (needed[key] - values[key])})
            assert (model.assess(moved[able])["flagged"] == still_flagged).all()


def test_every_flagged_bank_is_told_what_would_clear_it(banks):
    assert all("clear" in reasons[-1] for reasons in banks["reasons"][banks["flagged"]])


def test_an_imputed_input_is_named(model, sector, soundest):
    never_filed = sector.filings["R6"].mask(sector.filings["bank_id"] == soundest)
    sector = replace(sector, filings=sector.filings.assign(R6=never_filed))

    bank = scored(model, sector).loc[soundest]

    assert bank["unscorable"] is None
    (caveat,) = bank["caveats"]
    assert caveat.startswith("The score imputes a typical bank's value for non-performing loan")


@pytest.mark.parametrize("indicators", [{}, {"R6": {"formula": "complaints"}}])
def test_a_bank_cannot_clear_itself_by_leaving_a_bad_ratio_blank(model, sector, banks, indicators):
    riskiest, settings = banks["score"].idxmax(), Settings(indicators=indicators)
    before = sector.filings["R6"][sector.filings["bank_id"] == riskiest].iloc[-2]

    blank, unchanged = (
        scored(model, with_latest(sector, riskiest, R6=value), settings).loc[riskiest]
        for value in (np.nan, before)
    )

    assert blank["flagged"]
    assert blank["score"] == pytest.approx(unchanged["score"], abs=0.01)
    assert (blank["inputs"]["R6"], blank["inputs"]["R6:carried"]) == (None, before)
    (caveat,) = blank["caveats"]
    assert caveat.startswith("The score rests on an older filing for non-performing loan ratio")


def test_a_bank_that_never_gave_enough_inputs_is_unscorable_and_not_sound(model, sector, soundest):
    filings = sector.filings.copy()
    filings.loc[filings["bank_id"] == soundest, ["R1", "R2", "R5", "R6", "R9", "R13"]] = np.nan

    bank = scored(model, replace(sector, filings=filings)).loc[soundest]

    assert f"of the model's {len(model.variables)} inputs" in bank["unscorable"]
    assert bank[["score", "mda", "logit_flag", "probability", "explanation"]].isna().all()


def test_a_sector_in_which_no_bank_can_be_scored_still_has_a_row_for_each(model, sector, banks):
    filings = sector.filings.drop(columns=["R1", "R2", "R5", "R6", "R9", "R13"])

    result = scored(model, replace(sector, filings=filings))

    assert result["unscorable"].notna().sum() == len(banks)


@pytest.mark.parametrize("preset", ["sector", "paper", "kazakhstan"])
def test_negative_equity_is_the_worst_case_in_every_preset(sector, soundest, preset):
    model = trained(sector, settings_with(preset=preset, labels="events")).model

    result = scored(model, with_latest(sector, soundest, R1=-0.01, R5=-101))

    assert result["score"].idxmax() == soundest
    assert result["logit"].max() == result.at[soundest, "logit"]
    assert result.at[soundest, "flagged"]
    assert "equity is negative" in result.at[soundest, "reasons"][0]


def test_negative_equity_with_tier_1_capital_left_is_among_the_worst(model, banks, soundest):
    inputs = banks.at[soundest, "inputs"] | {"R1": -0.01, "R5": np.inf, "leverage_ratio": 0.08}
    del inputs[NEGATIVE_EQUITY]

    bank = model.assess(pd.DataFrame([inputs])).iloc[0]

    assert bank[["mda_flag", "logit_flag", "probit_flag"]].all()
    assert 4 < bank["score"] < 5


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.floats(-0.5, 0.5), min_size=2, max_size=2), st.integers(0, 99))
def test_less_capital_never_looks_safer(model, banks, capital, position):
    inputs = banks["inputs"].iloc[position] | {NEGATIVE_EQUITY: None}
    rows = [inputs | {"R1": each} for each in sorted(capital)]

    less, more = (row for _, row in model.assess(pd.DataFrame(rows)).iterrows())

    assert less["score"] >= more["score"] - 1e-9
    assert less["flagged"] >= more["flagged"]


def test_a_model_keeps_the_definitions_that_it_was_trained_with(model, sector, banks):
    redefined = Settings(indicators={"R6": {"formula": "complaints"}})

    result = scored(model, sector, redefined)

    assert result["score"].equals(banks["score"])
    assert result["changes"].equals(banks["changes"])


def test_with_no_model_banks_are_ranked_by_weakest_component_in_the_same_columns(sector, banks):
    result = scored(None, sector)

    assert list(result) == list(banks)
    assert result[["mda", "probability", "logit_flag"]].isna().all(axis=None)
    assert result["reasons"].iloc[0][0].startswith("It is weakest on ")


@pytest.mark.parametrize("module", ["models.scoring", "models.training.examples"])
def test_scoring_and_counting_failures_import_no_fitting_library(module):
    code = f"import sys, ews.{module}; print({{'scipy', 'sklearn'}} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
