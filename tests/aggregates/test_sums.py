"""What the sector's figures are, on sectors small enough to add up by hand."""

import math
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

from ews.domain.aggregates import Grouping
from ews.domain.filing_kinds import SOLO_MAIN
from ews.domain.income import IN_DOUBT
from ews.domain.items import ESTIMATED_UNIT, NO_CAPITAL
from ews.errors import EwsError
from ews.ratios.aggregate import figures_over_time
from ews.reports.sector import SectorReview
from ews.settings import Settings
from tests.ratios.sectors import banks, filings_of, sector_of

YEAR_BEFORE = "2022-12-31"
LARGE = {"bank_id": "L", "total_assets": 900, "gross_loans": 600, "nonperforming_loans": 60}
SMALL = {"bank_id": "S", "total_assets": 100, "gross_loans": 50, "nonperforming_loans": 1}


def added_up(sector, by=None, **settings):
    return figures_over_time(sector, Settings.model_validate(settings), by)


def latest(*rows, **settings):
    return added_up(sector_of(*rows), **settings).whole[-1]


def test_a_ratio_is_a_sum_over_a_sum_among_the_banks_that_have_both():
    now = latest(LARGE, SMALL, {"bank_id": "X", "total_assets": 250, "gross_loans": 200})

    assert now.figures["R6"].value == pytest.approx(61 / 650)
    assert now.figures["R6"].median == pytest.approx((0.1 + 0.02) / 2)
    assert (now.figures["R6"].banks, now.figures["R6"].coverage) == (2, 1000 / 1250)
    assert (now.banks, now.value("gross_loans"), now.value("R2")) == (3, 850, None)
    assert now.herfindahl_index == pytest.approx(72**2 + 8**2 + 20**2)


def test_the_five_largest_banks_share():
    assert latest(*banks(7, total_assets=lambda n: n + 1)).top_five_share == pytest.approx(25 / 28)


def test_growth_compares_the_banks_that_filed_at_both_dates():
    earlier = [LARGE | {"total_assets": 750}, {"bank_id": "GONE", "total_assets": 5000}]
    now = latest(LARGE, SMALL, *(row | {"period": YEAR_BEFORE} for row in earlier))

    assert now.value("asset_growth") == pytest.approx(900 / 750 - 1)


@pytest.mark.parametrize(
    ("formula", "expected", "is_median"),
    [
        ("100 * nonperforming_loans / total_assets", 100 * 61 / 1000, False),
        ("R6 - nonperforming_loans / total_assets", 61 / 650 - 61 / 1000, False),
        ("max(nonperforming_loans - 10, 0) / gross_loans", 50 / 650, False),
        ("gross_loans / max(nonperforming_loans - 10, 0)", 650 / 41, False),
        ("fees / gross_loans", 13 / 650, False),
        ("first(R2, R6)", 0.06, True),
        ("fees", 6.5, True),
        ("log(total_assets)", math.log(300), True),
    ],
)
def test_an_indicator_of_ones_own_is_added_up_by_its_formula(formula, expected, is_median):
    own = {"mine": {"formula": formula}}
    figure = latest(LARGE | {"fees": 12}, SMALL | {"fees": 1}, indicators=own).figures["mine"]

    assert (figure.value, figure.is_median) == (pytest.approx(expected), is_median)


def test_ready_ratios_alone_give_a_median_that_is_called_so():
    figures = added_up(sector_of(*banks(3, R2=lambda n: [0.1, 0.12, 0.5][n])))
    review = SectorReview(figures, 1000)

    assert [(line.value, line.covers) for line in review.soundness] == [("12.00%*", "All banks")]
    assert review.headlines == [("12.00%", "Capital adequacy ratio, median")]
    assert any(note.startswith("* The median") for note in review.notes())


def test_an_insolvent_bank_counts_and_an_insolvent_sector_never_shows_a_return():
    sound = LARGE | {"total_equity": 90, "net_income": 9}
    bust = SMALL | {"total_equity": -10, "net_income": -29}

    assert latest(sound, bust).value("return_on_average_equity") == pytest.approx(-20 / 80)
    assert latest(bust).value("return_on_average_equity") == -math.inf


def test_a_branch_is_in_nothing_that_rests_on_capital():
    branch = SMALL | {"total_equity": 2, NO_CAPITAL: 1}
    now = latest(LARGE | {"total_equity": 90}, branch)

    assert (now.value("R1"), now.figures["R1"].coverage) == (0.1, 0.9)
    assert (now.value("total_equity"), now.value("total_assets")) == (90, 1000)


def test_withheld_figures_are_in_no_sum():
    doubted = SMALL | {"net_income": 50, "income_months": IN_DOUBT, "total_deposits": -50}
    now = latest(LARGE | {"net_income": 9, "total_deposits": 700}, doubted)

    assert [now.value(key) for key in ("R9", "net_income", "total_deposits")] == [0.01, 9, 700]


def test_amounts_at_an_estimated_rate_give_ratios_but_no_totals():
    now = latest(LARGE | {ESTIMATED_UNIT: 0.3}, SMALL | {ESTIMATED_UNIT: 0.3})

    assert (now.value("total_assets"), now.value("R6")) == (None, pytest.approx(61 / 650))


def test_income_over_different_months_is_added_up_only_as_a_years():
    now = latest(LARGE | {"net_income": 8}, SMALL | {"net_income": 1, "income_months": 3})

    assert (now.value("net_income"), now.value("yearly_net_income")) == (None, 12)


@pytest.mark.parametrize("consolidating", ["L", "LS"])
def test_a_member_counts_only_while_no_filing_of_its_parent_holds_it(consolidating):
    sector = sector_of(
        LARGE, SMALL, SMALL | {"period": YEAR_BEFORE}, register={"group": {"S": "L"}}
    )
    figures = added_up(replace(sector, on_consolidated=frozenset(consolidating)))

    assert [each.value("total_assets") for each in figures.whole] == [100, 900]


def test_a_bank_that_went_over_to_consolidated_filings_stays_in_its_past_with_no_false_growth():
    solo = filings_of(LARGE | {"period": YEAR_BEFORE, "total_assets": 700})
    sector = replace(
        sector_of(LARGE, SMALL, SMALL | {"period": YEAR_BEFORE}),
        on_consolidated=frozenset("L"),
        other_filings={SOLO_MAIN: solo},
    )
    before, now = added_up(sector).whole

    assert (before.value("total_assets"), now.value("total_assets")) == (800, 1000)
    assert now.value("asset_growth") == 0


def test_a_late_bank_is_told_of_and_a_failed_one_counts_while_it_filed():
    rows = [row | {"period": "2023-09-30"} for row in (LARGE, SMALL, *banks(4, total_assets=10))]
    failed = pd.DataFrame(
        [{"bank_id": "S", "date": pd.Timestamp("2023-10-20"), "event": "failure"}]
    )
    figures = added_up(replace(sector_of(*rows, *banks(4, total_assets=10)), events=failed))

    assert [each.value("total_assets") for each in figures.whole] == [1040, 40]
    assert (figures.counting.absent, figures.counting.absent_assets) == (1, 900)


def test_an_early_filer_does_not_make_the_period_or_a_point_on_a_chart():
    early = {"bank_id": "B000", "period": "2024-03-31", "total_assets": 10}
    figures = added_up(sector_of(*banks(4, total_assets=10), early))

    assert [each.period for each in figures.charted] == [figures.period] == [date(2023, 12, 31)]


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        (Grouping.REGION, {"North": 1000, "Not stated": 250}),
        (Grouping.PEER_GROUP, {"State": 900, "Not stated": 350}),
    ],
)
def test_each_bank_is_in_one_group_however_small(by, expected):
    register = {"region": {"L": "North", "S": "NORTH"}, "peer_group": {"L": "State"}}
    sector = sector_of(LARGE, SMALL, {"bank_id": "X", "total_assets": 250}, register=register)

    assert {e.group: e.value("total_assets") for e in added_up(sector, by).groups} == expected


def test_grouping_by_what_the_register_lacks_names_the_fix():
    with pytest.raises(EwsError, match="columns bank_id and type"):
        added_up(sector_of(LARGE), Grouping.TYPE)


def test_an_indicator_of_ones_own_is_not_taken_for_the_open_position():
    row = LARGE | {"net_open_position": 0.2, "regulatory_capital": 80}
    own = {"net_open_position": {"formula": "net_open_position"}}

    assert latest(row | {"net_open_position": -8}).value("fsi_open_position") == -0.1
    assert latest(row, indicators=own).value("fsi_open_position") is None
