import json
from datetime import date
from math import inf, isnan, nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ews.domain.built_in import BUILT_IN
from ews.domain.indicator import Indicator
from ews.domain.items import ITEMS
from ews.errors import EwsError
from ews.ratios.catalogue import indicator_catalogue, unknown_inputs
from ews.reports.reasons import say
from ews.reports.reasons.figures import say_move
from ews.reports.trouble import say_trouble
from ews.settings import Settings
from ews.simulation.sector import simulate_sector
from tests.ratios.sectors import compute_indicators, filings_of, sector_of, standing_in

LAST_YEAR = {"period": "2022-12-31", "total_equity": 80, "current_assets": 260}
LAST_YEAR |= {"demand_deposits": 180}
BANK = {
    "total_assets": 1000, "total_liabilities": 900, "total_equity": 100, "intangible_assets": 8,
    "regulatory_capital": 110, "tier1_capital": 90, "risk_weighted_assets": 700,
    "gross_loans": 600, "nonperforming_loans": 30, "specific_provisions": 12,
    "loan_loss_allowance": 18, "foreclosed_real_estate": 3, "earning_assets": 880,
    "total_deposits": 750, "demand_deposits": 200, "current_assets": 300,
    "current_liabilities": 250, "salaries": 14, "net_income": 11, "pretax_income": 15,
    "interest_income": 58, "interest_expense": 21, "loan_interest_income": 45,
    "deposit_interest_expense": 15,
}  # fmt: skip


def latest(*rows, stand_ins=None):
    return compute_indicators(filings_of(*rows), BUILT_IN, stand_ins).iloc[-1]


def of_formula(formula, *rows):
    return compute_indicators(filings_of(*rows), [Indicator("x", "X", formula)])["x"].tolist()


def catalogue_with(**indicators):
    return indicator_catalogue(Settings.model_validate({"indicators": indicators}).indicators)


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("R1", 100 / 1000),
        ("R2", 110 / 700),
        ("R3", 90 / 700),
        ("R4", 100 / 900),
        ("R5", 900 / 100),
        ("R6", 30 / 600),
        ("R7", (30 - 12) / 110),
        ("R8", 14 / 1000),
        ("R9", 11 / 1000),
        ("R10", 15 / ((100 + 80) / 2)),
        ("R11", (15 + 21) / 1000),
        ("R12", (58 - 21) / 880),
        ("R13", 45 / 600 - 15 / 750),
        ("R14", (300 - 250) / 1000),
        ("R15", (300 + 260) / (200 + 180)),
        ("texas_ratio", (30 + 3) / (100 - 8 + 18)),
        ("leverage_ratio", 90 / 1000),
    ],
)
def test_each_ratio_follows_its_definition(key, expected):
    assert latest(LAST_YEAR, BANK)[key] == pytest.approx(expected)


def income(*filed, **basis):
    return [{"period": period, "net_income": amount, **basis} for period, amount in filed]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        pytest.param(
            income(("2022-06-30", 4), ("2022-12-31", 10), ("2023-06-30", 7)),
            [4 * 2, 10, 7 + 10 - 4],
            id="year to date",
        ),
        pytest.param(
            income(("2022-12-31", 10), ("2023-01-31", 2)), [10, 2 * 12], id="no year before"
        ),
        pytest.param(
            income(("2022-06-30", nan), ("2022-12-31", 10), ("2023-06-30", 7)),
            [nan, 10, 7 * 2],
            id="a blank in the year before",
        ),
        pytest.param(
            income(("2022-06-30", 3), ("2023-03-31", 10), ("2023-06-30", 5),
                   fiscal_year_end_month=3),
            [3 * 4, 10, 5 + 10 - 3],
            id="a year that ends in March",
        ),
        pytest.param(
            income(("2022-09-30", 1), ("2022-12-31", 2), ("2023-03-31", 3), ("2023-06-30", 4),
                   ("2023-09-30", 5), ("2024-03-31", 6), income_months=3),
            [1 * 4, 3 * 2, 6 * 4 / 3, 1 + 2 + 3 + 4, 2 + 3 + 4 + 5, 6 * 4],
            id="each quarter's own",
        ),
        pytest.param(income(("2023-06-30", 9), income_months=12), [9], id="already twelve months"),
    ],
)  # fmt: skip
def test_income_is_the_trailing_year_where_filings_allow_else_annualised(rows, expected):
    assert of_formula("net_income", *rows) == pytest.approx(expected, nan_ok=True)


def test_the_latest_income_is_that_since_the_filing_before():
    rows = income(("2022-12-31", 10), ("2023-03-31", 2), ("2023-06-30", 7), ("2023-12-31", 8))

    assert of_formula("latest(net_income)", *rows) == [10, 2 * 4, (7 - 2) * 4, (8 - 7) * 2]


def test_an_average_is_with_the_last_year_end_or_else_the_balance_alone():
    cash = {"2022-09-30": 10, "2022-12-31": 20, "2023-03-31": 30, "2023-12-31": 60}
    rows = [{"period": period, "cash": amount} for period, amount in cash.items()]

    assert of_formula("average(cash)", *rows) == [10, 20, 25, 40]


def test_an_earlier_value_is_never_another_banks_or_another_months():
    rows = [
        {"bank_id": "A", "period": "2023-09-30", "cash": 1},
        {"bank_id": "A", "period": "2023-12-31", "cash": 2},
        {"bank_id": "B", "period": "2023-06-30", "cash": 3},
        {"bank_id": "B", "period": "2023-12-31", "cash": 4},
    ]

    assert of_formula("ago(cash, 3)", *rows) == pytest.approx([nan, 1, nan, nan], nan_ok=True)


def test_an_identity_fills_a_gap_and_a_stand_in_only_where_the_item_is_not_filed():
    bank = BANK | {"total_liabilities": nan, "minority_interest": 50}
    stand_ins = {"specific_provisions": "loan_loss_allowance"}

    filed = latest(bank, stand_ins=stand_ins)
    unfiled = latest(bank | {"specific_provisions": nan}, stand_ins=stand_ins)

    assert filed["R5"] == (1000 - 100 - 50) / 100
    assert (filed["R7"], unfiled["R7"]) == ((30 - 12) / 110, (30 - 18) / 110)


def test_filed_income_is_never_added_to_an_earlier_stand_in():
    rows = income(("2022-06-30", 4), ("2022-12-31", 10), ("2023-06-30", 7))
    rows[-1]["pretax_income"] = 9
    pretax = [Indicator("x", "X", "pretax_income")]

    values = compute_indicators(filings_of(*rows), pretax, {"pretax_income": "net_income"})

    assert values["x"].tolist() == [4 * 2, 10, 9 * 2]


@pytest.mark.parametrize(("ready", "used"), [(0.05, 0.05), (0.105, 0.105), (0.15, 70 / 700)])
def test_a_ready_ratio_is_taken_as_filed_unless_its_items_are_far_riskier(ready, used):
    items = {"regulatory_capital": 70, "risk_weighted_assets": 700}

    standing = standing_in(sector_of(BANK | items | {"R2": ready}))

    assert standing.values.at["A", "R2"] == used
    assert any("belie" in say(caveat) for caveat in standing.caveats["A"]) == (used != ready)


def test_a_ready_ratio_of_income_is_taken_as_filed_since_its_basis_may_differ():
    assert latest(BANK | {"R9": 0.2})["R9"] == 0.2


def test_an_indicator_named_after_its_own_input_is_not_mistaken_for_a_ready_ratio():
    assert of_formula("x / gross_loans", {"x": 150, "gross_loans": 600}) == [0.25]


def test_negative_equity_is_the_worst_case_even_where_the_denominator_stays_positive():
    values = latest(LAST_YEAR, BANK | {"total_equity": -5, "total_liabilities": 1005})

    assert values[["R1", "R5", "R7", "R10", "texas_ratio"]].tolist() == [
        -0.005,
        inf,
        inf,
        -inf,
        inf,
    ]


def test_ready_ratios_beside_a_negative_r1_are_the_worst_case():
    values = latest({"R1": -0.02, "R5": -51, "R7": -3, "R10": 2.5})

    assert values[["R5", "R7", "R10"]].tolist() == [inf, inf, -inf]
    assert isnan(values["texas_ratio"])


@pytest.mark.parametrize(
    ("formula", "riskier", "expected"),
    [
        ("gross_loans / total_equity", "higher", inf),
        ("net_income / total_equity", "lower", -inf),
        ("R6 / R1", "higher", inf),
        ("-R5", "lower", -inf),
        ("gross_loans / (total_deposits + total_equity)", "higher", 600 / 740),
    ],
)
def test_own_indicators_treat_negative_equity_like_the_built_in_ones(formula, riskier, expected):
    own = catalogue_with(own={"formula": formula, "riskier": riskier})

    values = compute_indicators(filings_of(BANK | {"total_equity": -10}), [own["own"]])

    assert values["own"].item() == expected


def test_caveats_name_what_is_missing_annualised_derived_or_stood_in():
    gaps = {"salaries": nan, "total_liabilities": nan, "specific_provisions": nan}
    gaps |= {"foreclosed_real_estate": nan, "earning_assets": 0}
    sector = sector_of(
        BANK | gaps | {"period": "2023-06-30"},
        BANK | {"bank_id": "B"},
        stand_ins={"specific_provisions": "loan_loss_allowance"},
    )

    caveats = standing_in(sector).caveats

    assert caveats["B"] == ()
    assert set(map(say, caveats["A"])) == {
        "Not computed for want of salaries: salaries-to-assets ratio.",
        "Not computed, as the denominator is zero: net interest margin.",
        "Computed without foreclosed property, for which no usable figure is filed: Texas ratio.",
        "Income is annualised from part of a year in return on closing assets, pre-tax return on "
        "equity, return on average assets, return on average equity, "
        "EBIT-to-assets ratio and interest spread.",
        "No figure is filed for total liabilities; it is derived as "
        "total assets − equity − minority interest.",
        "No figure is filed for specific provisions; the stand-in, used in "
        "net bad-loan-to-capital ratio, is loan-loss allowance.",
    }


def test_built_in_formulas_name_only_known_items():
    assert unknown_inputs(BUILT_IN, ITEMS) == []


def test_a_misspelt_item_gets_a_suggestion():
    own = catalogue_with(fx_share={"formula": "fx_loans / gros_loans"})

    assert list(map(say_trouble, unknown_inputs(own, ["fx_loans"]))) == [
        "The indicator fx_share uses gros_loans, which no filing has. Did you mean gross_loans?"
    ]


def test_redefining_a_built_in_indicator_keeps_what_is_not_restated():
    r6 = catalogue_with(R6={"formula": "past_due_30_89 / gross_loans"})["R6"]

    assert (r6.formula, r6.riskier) == ("past_due_30_89 / gross_loans", "higher")


@pytest.mark.parametrize(
    ("formulas", "message"),
    [
        ({"cash": "cash / total_assets"}, "that name is taken"),
        ({"period": "cash"}, "that name is taken"),
        ({"fx share": "cash"}, "letters, digits"),
        ({"a": "b + 1", "b": "a + 1"}, "defined by each other"),
    ],
)
def test_an_indicator_that_cannot_work_is_refused(formulas, message):
    with pytest.raises(EwsError, match=message):
        catalogue_with(**{key: {"formula": text} for key, text in formulas.items()})


def test_a_definition_survives_being_stored():
    for indicator in BUILT_IN.values():
        assert Indicator.from_json(json.loads(json.dumps(indicator.to_json()))) == indicator


@pytest.mark.parametrize(
    ("key", "value", "text"),
    [("R1", 0.08251, "8.25%"), ("R9", -1e-9, "0.00%"), ("R5", 9.1, "9.10×"), ("R1", None, "n/a"),
     ("R1", nan, "n/a"), ("R10", -inf, "worst case")],
)  # fmt: skip
def test_values_are_written_for_people(key, value, text):
    assert BUILT_IN[key].show(value) == text


@pytest.fixture(scope="module")
def simulated():
    rows = simulate_sector(date(2023, 12, 31), banks=12).filings
    return filings_of(*({k: v for k, v in row.items() if k != "bank_name"} for row in rows))


@settings(max_examples=20, derandomize=True, deadline=None)
@given(scale=st.floats(1e-3, 1e9))
def test_scaling_all_amounts_changes_no_ratio(simulated, scale):
    scaled = simulated.assign(**simulated.select_dtypes("number") * scale)

    np.testing.assert_allclose(
        compute_indicators(scaled, BUILT_IN), compute_indicators(simulated, BUILT_IN), atol=1e-9
    )


def test_the_order_of_filings_changes_no_ratio(simulated):
    shuffled = compute_indicators(simulated.sample(frac=1, random_state=0), BUILT_IN)

    assert shuffled.sort_index().equals(compute_indicators(simulated, BUILT_IN))


def test_later_filings_change_no_earlier_ratio(simulated):
    earlier = simulated[simulated["period"] <= "2020-06-30"]

    whole = compute_indicators(simulated, BUILT_IN)

    assert compute_indicators(earlier, BUILT_IN).equals(whole.loc[earlier.index])


@pytest.mark.parametrize(
    ("key", "before", "now", "words"),
    [
        ("stressed_capital", 0.0609, 0.0363, "fell 2.46 points, from 6.09% to 3.63%"),
        ("capital_ratio_change", -0.021, 0.005, "rose from -2.10 points to 0.50 points"),
        ("R5", 9, 12, "rose from 9.00× to 12.00×"),
        ("R5", 9, float("inf"), "went from 9.00× to its worst, as capital turned negative"),
    ],
)
def test_a_move_reads_as_a_banker_would_say_it(key, before, now, words):
    term = BUILT_IN[key].term

    assert say_move(term, before, now) == f"{term.label} {words}"
