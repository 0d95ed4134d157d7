"""Income is put on a yearly footing, whenever the fiscal year ends."""

from datetime import date

import pytest

from ews.domain.built_in import BUILT_IN
from ews.domain.periods import month_end
from tests.ratios.sectors import compute_indicators

MONTHLY_SALARIES = 2
FULL_YEAR = pytest.approx(12 * MONTHLY_SALARIES / 1000)


def salaries_to_assets(desk, year_end, months_later, **stated):
    """Load three banks' salaries for the year to date, and return R8 of every filing."""
    desk.load(
        *(
            desk.filing(
                bank,
                month_end(date(2021, year_end, 1), months),
                salaries=MONTHLY_SALARIES * (months % 12 or 12),
                **stated,
            )
            for bank in "ABC"
            for months in months_later
        )
    )
    return compute_indicators(desk.sector().filings, [BUILT_IN["R8"]], {})["R8"].tolist()


@pytest.mark.parametrize("year_end", [3, 6, 12])
@pytest.mark.parametrize("step", [3, 6, 12])
def test_the_year_s_end_is_found_from_the_filings(sqlite_desk, year_end, step):
    assert all(
        each == FULL_YEAR for each in salaries_to_assets(sqlite_desk, year_end, range(0, 25, step))
    )


def test_one_quarter_of_two_years_is_not_taken_for_two_full_years(desk):
    assert salaries_to_assets(desk, 12, [3, 15]) == [FULL_YEAR] * 6


def test_what_the_filings_state_comes_first(desk):
    assert salaries_to_assets(desk, 12, [3, 15, 27], fiscal_year_end_month=12) == [FULL_YEAR] * 9


@pytest.mark.parametrize(("stated", "warnings"), [({}, 1), ({"income_months": 3}, 0)])
def test_income_that_never_starts_again_is_questioned(desk, stated, warnings):
    periods = [month_end(date(2022, 12, 1), months) for months in range(0, 13, 3)]

    summary = desk.load(
        *(desk.filing(bank, period, salaries=6, **stated) for bank in "ABC" for period in periods)
    )

    assert sum("income_months" in note for note in summary.notes) == warnings


@pytest.mark.parametrize("months", [[6, 15], [9, 15], [11, 14]])
def test_a_gap_across_the_new_year_is_not_taken_for_another_year_s_end(sqlite_desk, months):
    assert salaries_to_assets(sqlite_desk, 12, months) == [FULL_YEAR] * 6
