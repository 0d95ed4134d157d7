"""What holds for any scenario, on seeded simulated sectors."""

import numpy as np
import pandas as pd
import pytest

from ews.assess import assess
from ews.stress.judging import books_of
from ews.stress.minima import breaking_point, capital_shortfall, minima_of
from ews.stress.outcome import stress_test
from ews.stress.scenario import Scenario
from ews.stress.shocked import Shock
from ews.stress.shocks import effect_of
from tests.stress.sectors import shocked, unshocked

seeds = pytest.mark.parametrize("seed", range(4))


def random_sector(seed, banks=40):
    draw = np.random.default_rng(seed).uniform
    assets = 10 ** draw(2, 9, banks)
    equity, loans = assets * draw(-0.02, 0.2, banks), assets * draw(0.2, 0.8, banks)
    cash = (assets - loans) * draw(0, 0.5, banks)
    bad = loans * draw(0, 0.3, banks)
    figures = {
        "bank_id": [f"B{number:02}" for number in range(banks)],
        **{"total_assets": assets, "total_equity": equity, "total_liabilities": assets - equity},
        **{"tier1_capital": 0.9 * equity, "regulatory_capital": 1.1 * equity},
        **{"gross_loans": loans, "nonperforming_loans": bad, "loan_loss_allowance": bad / 2},
        **{"cash": cash, "securities": assets - loans + bad / 2 - cash},
        "risk_weighted_assets": assets * draw(0.8, 1, banks),
        "total_deposits": (assets - equity) * draw(0.3, 1, banks),
        "net_income": assets * draw(-0.02, 0.02, banks),
        "securities_duration": draw(0, 8, banks),
        **{key: loans * draw(0, 0.5, banks) for key in ("fx_loans", "construction_loans")},
        **{key: assets * draw(-0.1, 0.1, banks) for key in ("repricing_gap", "net_open_position")},
    }
    if seed % 2:
        figures["R2"] = figures["regulatory_capital"] / figures["risk_weighted_assets"]
    rows = pd.DataFrame(figures).to_dict("records")
    return unshocked(*rows, jurisdiction="US" if seed % 3 else None)


def random_scenario(seed):
    draw = np.random.default_rng(1000 + seed).uniform
    return Scenario(
        npl_increase=draw(0, 2), default_rate=draw(0, 0.2), provision_rate=draw(0, 1),
        loan_losses={"construction_loans": draw(0, 0.5)}, rate_rise=draw(-0.03, 0.05),
        depreciation=draw(-0.2, 0.5), fx_default_rate=draw(0, 0.3), deposit_outflow=draw(0, 0.6),
    )  # fmt: skip


@seeds
def test_an_empty_scenario_changes_nothing(seed):
    before = random_sector(seed, banks=4)

    banks = stress_test(before, Scenario()).banks

    pd.testing.assert_frame_equal(shocked(before, Scenario()).sector.filings, before.sector.filings)
    assert (banks["loss"] == 0).all()
    for key in ("R1", "R2", "severity", "equity"):
        assert banks[f"{key}_after"].equals(banks[f"{key}_before"])


@seeds
@pytest.mark.parametrize(
    "key", ["npl_increase", "default_rate", "fx_default_rate", "loan_losses.construction_loans"]
)
def test_a_larger_credit_shock_never_lowers_the_loss(seed, key):
    books, scenario = books_of(random_sector(seed)), random_scenario(seed)

    sized = (scenario.with_changes({key: size}) for size in np.linspace(0, 1, 11))
    losses = np.array([effect_of(each, books.exposure).loss for each in sized])

    assert (np.diff(losses / books.exposure("total_assets"), axis=0) > -1e-12).all()
    assert losses[-1].sum() > losses[0].sum()


@seeds
def test_a_larger_run_never_lowers_the_liquidity_shortfall(seed):
    books, scenario = books_of(random_sector(seed)), random_scenario(seed)

    sized = (scenario.with_changes({"deposit_outflow": size}) for size in np.linspace(0, 1, 11))
    unpaid = np.array([effect_of(each, books.exposure).liquidity_shortfall for each in sized])

    assert (np.diff(unpaid, axis=0) >= 0).all()
    assert unpaid[-1].any()


@seeds
def test_the_shocked_balance_sheet_balances_and_nothing_is_withheld(seed):
    after = shocked(random_sector(seed), random_scenario(seed))

    filed = after.sector.filings
    assert filed.eval("total_liabilities + total_equity").to_numpy() == pytest.approx(
        filed["total_assets"]
    )
    assert (filed["nonperforming_loans"] <= filed["gross_loans"] * (1 + 1e-12)).all()
    assert (filed[["cash", "securities", "gross_loans", "total_deposits"]] >= 0).all(axis=None)
    assert list(after.standing.withheld()) == []


@seeds
def test_injecting_the_shortfall_restores_the_minima_and_less_does_not(seed):
    before, scenario = random_sector(seed), random_scenario(seed)
    books = books_of(before)
    shortfall = capital_shortfall(books, minima_of(books), scenario)

    def in_breach(new_capital):
        sector = Shock(books, scenario, new_capital=new_capital).sector()
        found = assess(sector, None, before.settings).findings()
        legal = ("capital_adequacy", "tier1_capital", "leverage", "capital_category")
        return {
            each.bank_id for each in found if each.kind in legal and each.severity == "critical"
        }

    assert in_breach(shortfall) == set()
    assert in_breach(0.999 * shortfall) == set(books.banks[shortfall > 0]) != set()


@seeds
def test_a_bank_falls_short_just_past_its_breaking_point_and_not_just_before(seed):
    books = books_of(random_sector(seed))
    minima = minima_of(books)

    def scenario(times):
        return Scenario(npl_increase=0.5 * times, deposit_outflow=0.1 * times)

    def is_short(times):
        unpaid = effect_of(scenario(times), books.exposure).liquidity_shortfall
        return (capital_shortfall(books, minima, scenario(times)) > 0) | (unpaid > 0)

    points = breaking_point(books, minima, scenario(1))

    assert ((points == 0) == is_short(0)).all()
    for bank in np.flatnonzero(points > 0.01)[:2]:
        assert [is_short(points[bank] + step)[bank] for step in (-2e-4, 2e-4)] == [False, True]
