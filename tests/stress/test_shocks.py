"""Worked cases. The expected values are written as arithmetic."""

import math
import re
from dataclasses import replace

import pytest

from ews.assess import assess
from ews.domain.formula import parse_formula
from ews.errors import EwsError
from ews.language import Language, reading_in
from ews.output.waterfall import waterfall
from ews.reports.stress import StressReview
from ews.stress.brief import BriefAssessment
from ews.stress.outcome import stress_test
from ews.stress.scenario import Scenario
from tests.stress.sectors import BANK, CAPITAL, CREDIT, shocked, under, unshocked

LIQUID = {**BANK, "total_deposits": 800, "cash": 100, "securities": 100}
FULL = {
    **LIQUID,
    **{"gross_loans": 700, "construction_loans": 200, "fx_loans": 300, "net_income": 20},
    **{"repricing_gap": -250, "securities_duration": 4, "net_open_position": -50},
}


def test_a_rise_in_bad_loans_takes_capital_and_risk_weighted_assets():
    bank = under(CREDIT, BANK)

    assert (bank.loss, bank.R2_after, bank.capital_shortfall) == pytest.approx((45, 55 / 755, 5.4))
    # 100 - 45k = 8% of (800 - 45k)
    assert bank.breaking_point == pytest.approx(36 / 41.4, abs=1e-4)
    assert bank.severity_after == "critical"


def test_a_run_is_paid_from_cash_and_then_from_securities_at_a_loss():
    bank = under({"deposit_outflow": 0.3}, LIQUID)

    assert (bank.liquidity_shortfall, bank.loss) == pytest.approx((240 - 190, 10))
    assert bank.breaking_point == pytest.approx(190 / 240, abs=1e-4)
    assert bank.severity_after == "critical"


def test_overnight_lending_pays_a_run_before_any_security_is_sold():
    bank = under({"deposit_outflow": 0.3}, {**LIQUID, "fed_funds_sold": 140})

    assert (bank.liquidity_shortfall, bank.loss) == (0, 0)


@pytest.mark.parametrize(
    ("scenario", "loss", "r2"),
    [
        ({"default_rate": 0.1}, 29, 71 / 771),
        ({"npl_increase": 10, "provision_rate": 0.1}, 58, 42 / 742),
        ({"loan_losses": {"construction_loans": "25%"}}, 50, 50 / 750),
        ({"rate_rise": 0.02}, 5 + 8, 87 / 800),
        ({"rate_rise": -0.02}, -13, 113 / 800),
        ({"depreciation": 0.2}, 10, 90 / 860),
        ({"depreciation": 0.2, "fx_default_rate": 0.1}, 10 + 18, 72 / 842),
        ({"rate_rise": 0.02, "deposit_outflow": 0.3}, 13 + 9.2, 77.8 / 800),
        ({"default_rate": 0.1, "tax_rate": 0.2, "profit_retained": 0.5}, 23.2, 86.8 / 771),
        ({"capital_injection": 60}, 0, 160 / 800),
    ],
)
def test_each_shock(scenario, loss, r2):
    bank = under(scenario, FULL)

    assert (bank.loss, bank.R2_after) == pytest.approx((loss, r2))


def test_a_shock_without_its_inputs_is_not_assessed_and_an_assumed_duration_is_named():
    before = unshocked(
        {**LIQUID, "bank_id": "A"}, {"bank_id": "B", "total_assets": 1000, "R1": 0.1}
    )

    review = StressReview("", stress_test(before, Scenario(rate_rise=0.02, assumed_duration=5)))

    a, b = sorted(review.rows, key=lambda row: row["bank_id"])
    assert (a["loss"], a["not_assessed"]) == (pytest.approx(10), "rate_rise lacks repricing_gap")
    assert (b["loss"], b["R1_after"], b["capital_shortfall"]) == (None, None, None)
    assert "5 years is assumed for securities where none is filed (1 bank)" in str(
        review.assumptions
    )


def test_an_input_that_the_source_only_estimates_is_named_with_the_shock_that_reads_it():
    filed = unshocked({**LIQUID, "fx_assets": 50, "fx_liabilities": 150})
    sector = replace(filed.sector, stand_ins={"net_open_position": "fx_assets - fx_liabilities"})
    before = BriefAssessment.of(assess(sector, None, filed.settings))

    on_currency, on_rates = (
        " ".join(StressReview("", stress_test(before, Scenario(**shock))).assumptions)
        for shock in ({"depreciation": 0.2}, {"rate_rise": 0.02})
    )

    assert "estimated as fx assets − fx liabilities" in on_currency
    assert "estimated" not in on_rates


@pytest.mark.parametrize(
    "left_out", [(), ("risk_weighted_assets",), ("regulatory_capital",), ("nonperforming_loans",)]
)
def test_ready_ratios_do_not_hide_the_shock(left_out):
    filed = {**BANK, "gross_loans": 600, "R1": 0.1, "R2": 0.125, "R6": 0.2}
    filed = {key: value for key, value in filed.items() if key not in left_out}

    values = shocked(unshocked(filed), Scenario(**CREDIT)).standing.values.loc["A"]

    assert pytest.approx((55 / 955, 55 / 755, 0.3)) == (values.R1, values.R2, values.R6)
    assert under(CREDIT, filed).capital_shortfall == pytest.approx(5.4)


def test_a_ready_ratio_without_amounts_is_not_passed_off_as_unharmed():
    filed = {"total_assets": 1000, "total_equity": 100, "nonperforming_loans": 120, "R2": 0.07}

    (row,) = StressReview("", stress_test(unshocked(filed), Scenario(**CREDIT))).rows

    assert (row["R2_before"], row["R2_after"], row["breaking_point"]) == (0.07, None, 0)
    assert row["not_assessed"] == "R2 lacks risk_weighted_assets"


def test_each_ready_ratio_that_the_shocks_cannot_move_is_named():
    before = unshocked({**LIQUID, "lcr": 1.3, "R14": 0.9})

    review = StressReview("", stress_test(before, Scenario(deposit_outflow=0.2)))

    assert review.rows[0]["not_assessed"] == "lcr lacks high_quality_liquid_assets"
    assert "so the truth may be worse" in review.summary[-1]
    assert [each.key for each in review.outcome.unmoved] == ["R14"]


@pytest.mark.filterwarnings("error")
def test_a_ratio_at_its_worst_case_is_shocked_without_a_numerical_warning():
    insolvent = {**FULL, **dict.fromkeys(CAPITAL, -20), "total_liabilities": 1020, "R5": 9}

    assert under(CREDIT, insolvent).equity_after == pytest.approx(-65)


@pytest.mark.parametrize(
    ("key", "typed", "mark", "read"),
    [
        ("rate_rise", "2,5 %", ".", 0.025),
        ("npl_increase", "0,125", ".", 0.125),
        ("capital_injection", "5.125", ".", 5.125),
        ("capital_injection", "5,125", ",", 5.125),
        ("capital_injection", "50 000,5", ",", 50000.5),
        ("capital_injection", "1.250.000", ",", None),
        ("capital_injection", "5,000", ".", None),
        ("capital_injection", "5.000", ",", None),
        ("npl_increase", True, ".", None),
        ("npl_increase", "inf", ".", None),
    ],
)
def test_a_number_is_read_with_either_decimal_mark_unless_it_reads_two_ways(key, typed, mark, read):
    with reading_in(Language(separators=str.maketrans(".", mark))):
        if read:
            assert getattr(Scenario().with_changes({key: typed}), key) == read
        else:
            with pytest.raises(EwsError, match=f"{key}: (give a|Write)"):
                Scenario().with_changes({key: typed})


@pytest.mark.parametrize("left_out", ["risk_weighted_assets", "regulatory_capital"])
def test_a_figure_that_is_carried_bears_the_shock(left_out):
    rows = ({**BANK, "period": "2023-09-30"}, {**BANK, left_out: None})

    after = shocked(unshocked(*rows), Scenario(**CREDIT))

    assert after.standing.last_known(["R2"]).at["A", "R2"] == pytest.approx(55 / 755)
    assert "capital_adequacy" in {each.kind for each in after.findings()}
    assert under(CREDIT, *rows).capital_shortfall == pytest.approx(5.4)


@pytest.mark.parametrize("earlier", [[], [("2022-09-30", 15), ("2022-12-31", 20)]])
def test_a_years_income_falls_by_the_loss_once_whatever_months_were_filed(earlier):
    rows = [
        {**BANK, "period": day, "net_income": sum} for day, sum in [*earlier, ("2023-09-30", 15)]
    ]

    after = shocked(unshocked(*rows), Scenario(**CREDIT))

    assert after.standing.values.at["A", "R9"] == pytest.approx((20 - 45) / 955)
    latest = after.standing.ledger.evaluate(parse_formula("latest(net_income)"))
    assert latest[-1] == pytest.approx(20 - 45)


@pytest.mark.parametrize(
    ("limit", "shortfall"),
    [
        ({"breached_when": "R2 < 10%", "bank": "A"}, 75.5 - 55),
        ({"breached_when": "R2 < 10%", "type": "savings"}, 75.5 - 55),
        ({"breached_when": "R2 < 10%", "bank": "B"}, 5.4),
        ({"breached_when": "R2 < 10%", "since": "2024-06-01"}, 5.4),
        ({"breached_when": "R2 < 8% or (R3 < 10% and total_assets > 5000)"}, 5.4),
        ({"breached_when": "leverage_ratio < 10%"}, (95.5 - 55) / 0.9),
        (
            {
                "breached_when": "R2 < 8%",
                "grades": [{"breached_when": "R2 < 12%", "severity": "high"}],
            },
            5.4,
        ),
    ],
)
def test_the_shortfall_is_to_the_banks_own_legal_minimum(limit, shortfall):
    rules = {"limits": [{"rule": "capital_adequacy", **limit}]}
    rows = (BANK, {**BANK, "bank_id": "B"})

    bank = under(CREDIT, *rows, register={"type": {"A": "savings"}}, rules=rules)

    assert bank.capital_shortfall == pytest.approx(shortfall)


def test_thin_equity_serves_where_no_minimum_can_be_computed():
    bank = under(CREDIT, {"total_assets": 1000, "total_equity": 60, "nonperforming_loans": 120})

    assert bank.on_book_equity
    assert bank.capital_shortfall == pytest.approx((0.03 * 955 - 15) / 0.97)


def test_a_bank_that_survives_ten_times_the_shock_has_no_breaking_point():
    assert math.isnan(under({"npl_increase": 0.01}, BANK).breaking_point)


@pytest.mark.parametrize("ratio", [0.35, 35])
def test_a_ratio_under_an_items_name_is_not_taken_for_money(ratio):
    filed = {"total_assets": 5e6, "total_equity": 5e5, "largest_exposures": ratio}

    assert math.isnan(under({"loan_losses": {"largest_exposures": 0.5}}, filed).loss)


def test_long_names_of_steps_are_wrapped_so_that_they_do_not_run_together():
    chart = waterfall([("Before", 9), ("Losses on forced sales", -2), ("After", 7)], "", "")

    assert re.findall(r">([a-zA-Z ]+)</text>", chart) == [
        "Before",
        "Losses on",
        "forced",
        "sales",
        "After",
    ]


def test_a_misspelt_item_is_refused():
    with pytest.raises(EwsError, match="Did you mean construction_loans"):
        under({"loan_losses": {"constructon_loans": 0.1}}, FULL)
