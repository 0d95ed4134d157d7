"""The whole judgement, on values alone."""

import subprocess
import sys
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

from ews.assess import assess
from ews.domain.periods import month_end
from ews.domain.reasons import FilingSetAside, NegativeEquity
from ews.sector.calendar import calendar_of, month_numbers
from ews.sector.population import live_until
from ews.sector.sector import UnusableFiling
from ews.settings import Settings
from tests.models.sectors import sector_of, simulate, trained

MARCH = date(2024, 3, 31)
QUARTERS = [month_end(MARCH, -3 * back) for back in reversed(range(24))]


def small_sector(*changed, events=(), **filed_in):
    """Ten sound banks that file every quarter, and others that file in the periods given."""
    filed_in = {f"B{n}": QUARTERS for n in range(10)} | filed_in
    rows = {
        (bank_id, period): {"total_assets": 1000.0, "total_equity": 100.0 + number}
        for number, (bank_id, periods) in enumerate(filed_in.items())
        for period in periods
    } | dict(changed)
    filings = [{"bank_id": bank, "period": day, **rows[bank, day]} for bank, day in sorted(rows)]
    return sector_of(pd.DataFrame(filings), events, as_of=date(2024, 6, 1))


def test_it_imports_no_database_and_nothing_that_trains():
    unwanted = "sqlalchemy", "ews.store", "ews.operations", "ews.models.training", "ews.reports"
    code = f"import sys, ews.assess; print(*(m for m in sys.modules if m.startswith({unwanted})))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_it_leaves_its_input_alone_and_does_not_depend_on_how_much_history_is_held():
    sector = sector_of(*simulate())
    model, untouched = trained(sector).model, sector.filings.copy()

    whole = assess(sector, model, Settings())
    recent = assess(sector.since(whole.calendar.history_from), model, Settings())

    assert len(recent.sector.filings) < len(untouched)
    assert whole.findings()
    assert (whole.scores, whole.findings()) == (recent.scores, recent.findings())
    pd.testing.assert_frame_equal(sector.filings, untouched)


@pytest.mark.parametrize(
    ("periods", "is_live"),
    [
        (QUARTERS[:-2], True),
        (QUARTERS[:-3], False),
        (QUARTERS[:-4:4], True),
        (QUARTERS[:-12:4], False),
        # Missing two quarters does not make a bank a half-yearly filer.
        ([QUARTERS[-8], QUARTERS[-5]], False),
    ],
)
def test_a_bank_is_live_until_it_is_three_of_its_own_periods_behind(periods, is_live):
    sector = small_sector(X=periods)
    last = sector.filings.index[sector.filings["bank_id"] == "X"][-1]
    ends = live_until(sector, calendar_of(sector.filings, Settings()), Settings())

    assert ("X" in assess(sector, None, Settings()).banks) == is_live
    assert (ends[last] > month_numbers(sector.filings["period"]).max()) == is_live


def test_a_filing_that_was_set_aside_keeps_its_bank_live_and_on_alert():
    reason = FilingSetAside(MARCH, "unbalanced", "It does not add up.")
    sector = replace(small_sector(X=QUARTERS[:-5]), unusable=[UnusableFiling("X", "X", reason)])

    found = {f.kind: f for f in assess(sector, None, Settings()).findings() if f.bank_id == "X"}

    assert found["unscorable"].causes == ("set_aside:2024-03-31:unbalanced",)
    ends = live_until(sector, calendar_of(sector.filings, Settings()), Settings())
    assert ends[-1] > month_numbers(sector.filings["period"]).max()


def test_leaving_equity_out_hides_no_insolvency():
    sector = small_sector(
        (("B3", QUARTERS[-2]), {"total_assets": 1000.0, "total_equity": -10.0}),
        (("B3", MARCH), {"total_assets": 1000.0}),
    )

    found = {f.kind: f for f in assess(sector, None, Settings()).findings() if f.bank_id == "B3"}

    assert found["negative_equity"].severity == "critical"
    assert found["negative_equity"].reason == NegativeEquity(is_from_older_filing=True)


def test_a_past_period_is_judged_without_what_came_after_it():
    sector = small_sector(events=[("X", "2023-11-15", "failure")], X=QUARTERS[:-2])

    assert "X" not in assess(sector, None, Settings()).banks
    assert "X" in assess(sector.at(QUARTERS[-3]), None, Settings()).banks


@pytest.mark.parametrize(
    ("figures", "indicators"),
    [
        ({"R4": -0.05, "R5": -20.0}, {}),
        ({}, {"R4": {"formula": "total_equity / total_assets - 0.5"}}),
    ],
    ids=["ready ratios from before an amendment", "R4 redefined"],
)
def test_positive_equity_is_not_called_negative(figures, indicators):
    sector = small_sector(
        (("B3", MARCH), {"total_assets": 1000.0, "total_equity": 150.0} | figures)
    )

    assert not assess(sector, None, Settings(indicators=indicators)).standing.insolvent.any()
