from math import nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ews.domain.built_in import BUILT_IN
from ews.models.weakest import rank_by_weakest_component
from ews.ratios.cross_sections import among_peers
from ews.ratios.standing import standing_of
from ews.settings import Settings
from tests.ratios.sectors import banks, in_words, sector_of, standing_in


def ranking_in(sector, **stated):
    settings = Settings.model_validate(stated)
    return in_words(rank_by_weakest_component(standing_in(sector, **stated), settings))


def test_a_small_sector_is_one_peer_group():
    sector = sector_of(*banks(12, total_assets=lambda n: 10**n, total_equity=1))

    assert set(standing_in(sector).peer_group) == {"All banks"}


def test_size_groups_are_cut_at_round_amounts_and_are_never_thin():
    sizes = [50_000] * 25 + [500_000] * 30 + [2_000_000] * 18 + [90_000_000] * 3
    sector = sector_of(*banks(76, total_assets=sizes.__getitem__, total_equity=1))

    assert standing_in(sector).peer_group.value_counts().to_dict() == {
        "Assets under 300m": 25,
        "Assets 300m to 1bn": 30,
        "Assets 1bn and over": 21,
    }


def test_the_registers_group_wins_unless_it_has_under_eight_peers():
    stated = {f"B{n:03}": "Mutuals" if n < 9 else "Foreign" for n in range(17)}
    rows = banks(30, total_assets=100, total_equity=lambda n: n + 1)

    standing = standing_in(sector_of(*rows, register={"peer_group": stated}))

    assert standing.peer_group[["B008", "B009", "B029"]].tolist() == ["Mutuals", *["All banks"] * 2]
    assert standing.percentiles.at["B008", "R1"] == pytest.approx(0.5 / 9)
    assert standing.percentiles.at["B009", "R1"] == pytest.approx(20.5 / 30)
    assert {e.peer_group: e.banks for e in standing.peers()} == {"Mutuals": 9, "All banks": 30}


def test_a_ratio_that_few_peers_report_is_ranked_in_the_whole_sector():
    rows = banks(20, total_assets=lambda n: 1 + n, R6=lambda n: n / 100 if n >= 8 else nan)

    standing = standing_in(sector_of(*rows), peers={"size_limits": [11]})

    assert standing.peer_group["B009"] == "Assets under 11k"
    assert standing.percentiles.at["B009", "R6"] == pytest.approx(1.5 / 12)


def test_a_higher_percentile_is_always_riskier():
    rows = banks(10, R1=lambda n: n + 1, R6=lambda n: n, R8=lambda n: n, R9=0.01)

    percentiles = standing_in(sector_of(*rows)).percentiles

    assert percentiles.loc["B000", ["R1", "R6", "R8", "R9"]].tolist() == [0.95, 0.05, 0.9, 0.5]
    assert percentiles.at["B004", "R8"] == pytest.approx(0.1)


def test_the_first_filers_are_compared_with_everyones_latest_filing():
    early = banks(3, period="2024-03-31", R6=lambda n: 0.5 + n)
    standing = standing_in(sector_of(*banks(10, R6=0.01), *early))

    newest = standing.bands.query("indicator == 'R6' and period >= '2024-03-31'")

    assert standing.percentiles.at["B000", "R6"] == 0.75
    assert standing.previous.at["B000", "R6"] == newest["median"].item() == 0.01


def test_a_bank_that_is_not_live_is_nobodys_peer():
    standing = standing_of(sector_of(*banks(3, R6=lambda n: n)), ["B000", "B001"], Settings())

    assert standing.percentiles["R6"].to_dict() == {"B000": 0.25, "B001": 0.75}


def test_no_live_banks_give_an_empty_standing():
    standing = standing_of(sector_of(*banks(3, R6=0.1)), [], Settings())

    assert standing.bands.empty
    assert in_words(rank_by_weakest_component(standing, Settings())).empty


def test_bands_are_the_quartiles_of_the_last_twelve_periods():
    figures = np.random.default_rng(0).random(11)
    rows = [
        row for y in range(2009, 2024) for row in banks(11, period=f"{y}-12-31", R6=figures.item)
    ]

    bands = standing_in(sector_of(*rows)).bands.query("indicator == 'R6'")

    assert bands["period"].dt.year.tolist() == list(range(2012, 2024))
    quartiles = bands[["lower", "median", "upper"]].iloc[-1].tolist()
    assert quartiles == pytest.approx(np.quantile(figures, [0.25, 0.5, 0.75]))


def test_worst_cases_leave_the_bands_finite():
    rows = banks(4, total_assets=100, total_equity=lambda n: [10, 5, -1, -2][n])

    band = standing_in(sector_of(*rows)).bands.query("indicator == 'R5'")

    assert band[["median", "upper"]].iloc[0].tolist() == [95 / 5, 95 / 5]


def test_a_component_shows_where_the_bank_stood_a_year_ago():
    then = banks(10, period="2022-12-31", R9=lambda n: -n)
    standing = standing_in(sector_of(*then, *banks(10, R9=lambda n: n)))

    assert list(standing.components) == ["earnings"]
    assert standing.components_year_ago.at["B000", "earnings"] == 0.05
    assert standing.components.at["B000", "earnings"] == 0.95


def test_one_weak_component_is_not_averaged_away():
    rows = banks(20, R1=lambda n: 0.1 + n / 100, R6=lambda n: 0.2 - n / 100, R9=lambda n: n / 1000)
    rows[19]["R9"] = -0.05

    ranking = ranking_in(sector_of(*rows))

    assert ranking["score"].nlargest(2).index.tolist() == ["B000", "B019"]
    assert ranking.index[ranking["flagged"]].tolist() == ["B000", "B019"]
    assert ranking.at["B019", "reasons"] == [
        "It is weakest on earnings, the worst of 20 banks: "
        "its return on assets is -5.00% (sector median 0.85%)."
    ]


def test_one_extreme_ratio_is_not_averaged_away_within_its_component():
    rows = banks(20, R6=lambda n: n, R7=lambda n: n, texas_ratio=lambda n: n)
    rows[9] |= {"R6": 99, "R7": 99}

    components = standing_in(sector_of(*rows)).components["asset_quality"]

    assert components["B009"] > components["B017"]


@pytest.mark.parametrize("no_capital", [{"R1": -0.01}, {"R3": -0.01}, {"R5": -30}])
def test_banks_without_capital_are_flagged_and_take_no_place_on_the_list(no_capital):
    rows = banks(20, R1=0.1, R3=0.1, R5=9, R6=lambda n: n / 100)
    rows[0] |= no_capital
    rows[1] |= no_capital

    ranking = ranking_in(sector_of(*rows))

    assert ranking.index[ranking["flagged"]].tolist() == ["B000", "B001", "B018", "B019"]
    assert set(ranking["score"].nlargest(2).index) == {"B000", "B001"}


def test_a_negative_ready_debt_to_equity_ratio_is_the_worst_case_without_r1():
    standing = standing_in(sector_of(*banks(10, R5=lambda n: n or -30, R10=0.1)))

    assert standing.percentiles.loc["B000"].tolist() == [1, 1]


@pytest.mark.parametrize("last_filed", ["2023-09-30", "2021-09-30"])
def test_a_blank_leaves_a_bank_on_the_list_however_long_it_lasts(last_filed):
    rows = banks(20, R6=lambda n: n / 100 or nan, R9=0.01)
    before = {"bank_id": "B000", "period": last_filed, "R6": 0.6}

    bank = ranking_in(sector_of(before, *rows)).loc["B000"]

    assert bank["flagged"]
    assert any("an older filing" in caveat for caveat in bank["caveats"])


def test_the_worst_bank_in_a_component_of_many_ratios_is_on_the_list():
    rows = banks(20, R6=lambda n: n, R14=lambda n: n % 7, R15=lambda n: n % 5)
    rows[3] |= {"R14": -1, "R15": 0.5}

    ranking = ranking_in(sector_of(*rows), peers={"watch_list_size": 3})

    assert ranking.at["B003", "flagged"]


def test_the_watch_list_can_have_a_stated_size():
    ranking = ranking_in(sector_of(*banks(20, R6=lambda n: n)), peers={"watch_list_size": 5})

    assert ranking["flagged"].sum() == 5


def test_banks_that_are_all_alike_are_not_all_flagged():
    assert not ranking_in(sector_of(*banks(20, R6=0.02)))["flagged"].any()


def test_a_bank_with_nothing_to_rank_is_unscorable_and_not_sound():
    ranking = ranking_in(sector_of(*banks(12, R6=lambda n: n), {"bank_id": "X", "cash": 1}))

    assert np.isnan(ranking.at["X", "score"])
    assert ranking.index[ranking["unscorable"].notna()].tolist() == ["X"]


@pytest.mark.parametrize(
    ("declared", "flagged"),
    [
        ({}, ["B000", "B019"]),
        ({"riskier": "higher"}, ["B018", "B019"]),
        ({"riskier": "lower", "component": "management"}, ["B000", "B001"]),
    ],
)
def test_a_sector_with_only_its_own_indicators_is_ranked(declared, flagged):
    sector = sector_of(*banks(20, complaints=lambda n: n, customers=100))
    own = {"complaint_rate": {"formula": "complaints / customers", **declared}}

    ranking = ranking_in(sector, indicators=own)

    assert ranking.index[ranking["flagged"]].tolist() == flagged


@settings(max_examples=25, derandomize=True, deadline=None)
@given(solvent=st.floats(0.01, 300), insolvent=st.floats(-300, -0.01), profit=st.integers(-50, 50))
def test_negative_equity_never_looks_safer(solvent, insolvent, profit):
    common = {"total_assets": 1000, "gross_loans": 600, "risk_weighted_assets": 700}
    common |= {"loan_loss_allowance": 20, "specific_provisions": 15, "nonperforming_loans": 10}
    capital = ("total_equity", "tier1_capital", "regulatory_capital")
    others = banks(12, **common, **dict.fromkeys(capital, lambda n: 20 * n + 5), pretax_income=9)
    twins = [
        {"bank_id": name, **common, **dict.fromkeys(capital, equity), "pretax_income": profit}
        for name, equity in {"solvent": solvent, "insolvent": insolvent}.items()
    ]

    standing = standing_in(sector_of(*others, *twins))
    ranking = in_words(rank_by_weakest_component(standing, Settings()))

    for risk in (standing.percentiles, standing.components):
        assert (risk.loc["insolvent"] >= risk.loc["solvent"]).all()
    assert ranking["score"].idxmax() == "insolvent"


def test_a_yearly_filer_stays_a_peer_of_quarterly_ones_between_its_filings():
    yearly = [{"bank_id": "Y", "period": f"{year}-12-31", "R6": 0.5} for year in (2021, 2022)]
    sector = sector_of(*banks(9, period="2023-09-30", R6=lambda n: n / 100), *yearly)

    compared = among_peers(
        sector, np.array([8]), {"R6": BUILT_IN["R6"]}, Settings(), as_latest=True
    )

    assert compared["R6"].item() == 8.5 / 10
