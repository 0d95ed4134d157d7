"""Bad news reaches the watch list, however it is filed, and leaves only for a reason."""

from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

from ews.domain.alerts import AlertFilter
from ews.models.training.history import History
from ews.operations import set_aside
from ews.operations.alerts import list_alerts, watch_list
from ews.operations.dossier import load_dossier
from ews.operations.loads import withdraw_load
from ews.operations.ratios import list_ratios
from ews.operations.scores import list_scores
from ews.operations.trouble import list_trouble
from ews.settings import Settings
from ews.store.sector import SectorReader
from tests.operation.conftest import BANKS, SmallSector

SOUND = {
    "total_assets": 1000,
    "total_liabilities": 900,
    "total_equity": 100,
    "regulatory_capital": 100,
    "risk_weighted_assets": 700,
    "gross_loans": 600,
    "nonperforming_loans": 6,
    "loan_loss_allowance": 10,
    "total_deposits": 800,
}
INSOLVENT = {"total_liabilities": 1050, "total_equity": -50}
MARCH, JUNE, SEPTEMBER, DECEMBER = "2024-03-31", "2024-06-30", "2024-09-30", "2024-12-31"
LIQUIDITY_LIMIT = {
    "rule": "liquidity",
    "title": "Liquidity",
    "breached_when": "liquidity_ratio < 1",
}


class Nights(SmallSector):
    """B01 to B04 are the weakest of twenty sound banks. Tests change B10."""

    def table(self, rows, day):
        self.workspace.clock.set(day)
        self.load(pd.DataFrame(rows).to_csv(index=False))
        return self.run(day)

    def quarter(self, period, everyone=None, without=(), **b10):
        rows = [
            {"bank_id": bank, "period": period, **SOUND}
            | {"regulatory_capital": 100 + number, "nonperforming_loans": 8 - number / 10}
            | (everyone or {})
            | (b10 if bank == "B10" else {})
            for number, bank in enumerate(BANKS)
            if bank not in without
        ]
        return self.table(rows, str((pd.Timestamp(period) + pd.Timedelta(days=62)).date()))

    def amend(self, period, day, **figures):
        return self.table([{"bank_id": "B10", "period": period, **figures}], day)

    def alerts(self, status=None):
        found = list_alerts(self.workspace, AlertFilter(bank="B10", status=status)).records()
        return {each["kind"]: each for each in found}

    def dossier(self):
        return load_dossier(self.workspace, "B10")

    def watched(self):
        listed = watch_list(self.workspace, AlertFilter()).records()
        return {each["bank_id"]: each["severity"] for each in listed}


@pytest.fixture
def nights(sqlite_workspace, tmp_path):
    return Nights(sqlite_workspace, tmp_path)


def sound_march(workspace, folder):
    Nights(workspace, folder).quarter(MARCH)


@pytest.fixture
def after_march(sqlite_workspace, tmp_path, as_after):
    return Nights(as_after(sound_march, sqlite_workspace), tmp_path, files=1)


def with_limits(nights, *limits):
    nights.workspace = replace(nights.workspace, settings=Settings(rules={"limits": limits}))


@pytest.mark.parametrize("has_history", [True, False])
@pytest.mark.parametrize(
    "figures",
    [
        INSOLVENT | {"gross_loans": "see note"},
        INSOLVENT | {"total_deposits": -1},
        INSOLVENT | {"total_assets": 1011},
        INSOLVENT | {"gross_loans": 0},
        INSOLVENT | {"period": "2024-06-31"},
        INSOLVENT | {"period": "2042-06-30"},
        {"total_assets": 0, "total_equity": None},
        {"total_liabilities": 1050},
    ],
    ids=str,
)
def test_insolvency_in_a_filing_that_is_set_aside_is_critical(nights, figures, has_history):
    if has_history:
        nights.quarter(MARCH)
    rows = [{"bank_id": bank, "period": JUNE, **SOUND} for bank in BANKS]
    rows[9] |= figures

    nights.table(rows, "2024-09-01")

    alert = nights.alerts()["negative_equity"]
    assert alert["severity"] == "critical"
    assert "in doubt" in alert["reason"]


def test_a_bank_whose_loans_are_provided_for_in_full_loads_and_ranks_first(nights):
    figures = {"total_assets": 30, "total_equity": -870, "loan_loss_allowance": 600}

    nights.quarter(MARCH, **figures)

    assert not set_aside.list_set_aside(nights.workspace).rows
    assert list_scores(nights.workspace, bank="B10").records()[0]["rank"] == 1
    assert next(iter(nights.watched().items())) == ("B10", "critical")


@pytest.mark.parametrize("assets", [850, 80])
def test_amending_only_the_assets_can_show_insolvency(after_march, assets):
    after_march.amend(MARCH, "2024-06-05", total_assets=assets)

    assert after_march.alerts()["negative_equity"]["severity"] == "critical"


def test_equity_that_the_amended_balance_sheet_belies_is_not_used(after_march):
    after_march.amend(MARCH, "2024-06-05", total_assets=920)

    assert f"{20 / 920:.2%}" in after_march.alerts()["thin_equity"]["reason"]


def test_assets_and_liabilities_alone_show_insolvency(after_march):
    after_march.amend("2024-05-31", "2024-06-05", total_assets=1000, total_liabilities=1001)

    assert after_march.alerts()["negative_equity"]["severity"] == "critical"


@pytest.mark.parametrize(
    "figures",
    [
        {"gross_loans": "see note"},
        {"risk_weighted_assets": -700},
        {"risk_weighted_assets": -700, "gross_loans": "see note"},
        {"total_assets": -1000},
        {"total_liabilities": 1000},
        {"total_liabilities": 1000.4},
    ],
    ids=str,
)
def test_a_sound_bank_with_a_bad_cell_is_only_on_watch(nights, figures):
    nights.quarter(MARCH, **figures)

    assert {kind: each["severity"] for kind, each in nights.alerts().items()} == {
        "unscorable": "watch"
    }


def test_a_breach_in_a_doubtful_filing_is_critical_until_the_filing_is_mended(workspace, tmp_path):
    nights = Nights(workspace, tmp_path)
    nights.quarter(MARCH)

    nights.quarter(JUNE, regulatory_capital=35, total_deposits="?!")
    alert = nights.alerts()["capital_adequacy"]
    assert alert["severity"] == "critical"
    assert "5.00%, under 8%" in alert["reason"]
    assert "in doubt" in alert["reason"]

    nights.amend(JUNE, "2024-09-03", **SOUND | {"regulatory_capital": 135})
    assert nights.alerts("all")["capital_adequacy"]["closed_as"] == "corrected"


def test_dismissing_a_doubtful_amendment_closes_its_alert_as_corrected(after_march):
    after_march.amend(MARCH, "2024-06-05", total_assets=80)

    [row] = set_aside.list_set_aside(after_march.workspace).records()
    set_aside.dismiss(after_march.workspace, [row["set_aside_id"]], reason="A slip", by="analyst")
    after_march.run("2024-06-06")

    assert after_march.alerts("all")["negative_equity"]["closed_as"] == "corrected"


@pytest.mark.parametrize(("breaches", "ending"), [([JUNE], "corrected"), ([MARCH, JUNE], None)])
def test_an_amendment_closes_an_alert_only_if_it_removes_all_the_evidence(nights, breaches, ending):
    for period in breaches:
        nights.quarter(period, regulatory_capital=35)

    nights.amend(JUNE, "2024-09-05", regulatory_capital=135)

    assert nights.alerts("all")["capital_adequacy"]["closed_as"] == ending


@pytest.mark.parametrize("figures", [INSOLVENT, INSOLVENT | {"gross_loans": "#REF!"}])
def test_withdrawing_a_bank_s_only_filing_closes_its_alerts_as_corrected(nights, figures):
    nights.quarter(MARCH, without=["B10"])
    nights.amend(MARCH, "2024-06-05", **SOUND | figures)
    assert nights.watched()["B10"] == "critical"

    withdraw_load(nights.workspace, 2, reason="A test return", by="ana")
    nights.run("2024-06-06")

    assert "B10" not in nights.watched()
    assert nights.alerts("closed")["negative_equity"]["closed_as"] == "corrected"


def test_withdrawing_every_filing_leaves_no_alert_and_no_score(nights):
    nights.quarter(MARCH, **INSOLVENT)

    withdraw_load(nights.workspace, 1, reason="A test return", by="ana")
    nights.run("2024-06-06")

    assert (nights.watched(), list_scores(nights.workspace).records()) == ({}, [])
    assert {each["closed_as"] for each in nights.alerts("closed").values()} == {"corrected"}
    assert "no filing to score" in list_trouble(nights.workspace).records()[0]["message"]
    nights.quarter(JUNE, **INSOLVENT)
    assert nights.watched()["B10"] == "critical"


def test_a_relaxed_limit_is_no_correction(nights):
    nights.quarter(MARCH, regulatory_capital=49)
    with_limits(nights, {"rule": "capital_adequacy", "breached_when": "R2 < 0.06"})

    nights.run("2024-06-05")

    assert nights.alerts()["capital_adequacy"]["severity"] == "watch"


def test_a_side_return_is_held_against_the_limits_and_two_sound_ones_clear_it(nights):
    with_limits(nights, LIQUIDITY_LIMIT)
    nights.quarter(MARCH)

    def side_return(period, day, ratio):
        rows = [{"bank_id": bank, "period": period, "liquidity_ratio": 1.4} for bank in BANKS]
        rows[9]["liquidity_ratio"] = ratio
        nights.table(rows, day)
        return nights.alerts("all")["liquidity"]

    breach = side_return("2024-04-30", "2024-06-02", 0.35)
    assert (breach["severity"], breach["period"]) == ("critical", date(2024, 4, 30))
    assert "was 35.00% on 2024-04-30" in breach["reason"]
    assert side_return("2024-05-31", "2024-06-10", 1.2)["severity"] == "watch"
    nights.quarter(JUNE)
    assert "liquidity" in nights.alerts()
    assert side_return("2024-07-31", "2024-09-02", 1.2)["closed_as"] == "cleared"


def test_a_column_that_every_bank_drops_clears_nobody(nights):
    nights.quarter(MARCH, nonperforming_loans=270)
    before = nights.alerts()

    for period in (JUNE, SEPTEMBER, DECEMBER, "2025-03-31", "2025-06-30", "2025-09-30"):
        nights.quarter(period, everyone={"nonperforming_loans": None})

    after = nights.alerts()
    assert before.keys() == {"unsound", "texas_ratio"}
    assert {k: a["severity"] for k, a in after.items()} == {
        "unsound": "high",
        "texas_ratio": "high",
    }
    assert "was 245.45% on 2024-03-31" in after["texas_ratio"]["reason"]


def test_leaving_out_an_optional_figure_does_not_pass_a_limit(nights):
    nights.quarter(MARCH, foreclosed_real_estate=150)

    nights.quarter(JUNE)

    assert nights.alerts()["texas_ratio"]["severity"] == "high"


def test_a_figure_that_is_filed_once_a_year_does_not_keep_a_recovered_bank_on_alert(nights):
    for period in ("2023-03-31", "2023-06-30", "2023-09-30"):
        nights.quarter(period)
    nights.quarter("2023-12-31", everyone={"foreclosed_real_estate": 1})
    nights.quarter(MARCH, nonperforming_loans=270)

    nights.quarter(JUNE)
    nights.quarter(SEPTEMBER)

    assert nights.alerts("all")["texas_ratio"]["closed_as"] == "cleared"


def test_a_bank_that_stops_filing_on_watch_is_named_as_it_leaves(after_march):
    after_march.quarter(JUNE, without=["B10"])
    after_march.quarter(SEPTEMBER, without=["B10"])

    night = after_march.quarter(DECEMBER, without=["B10"])

    assert "Left the sector while on alert: B10 (stopped filing)." in night.summary
    assert not after_march.alerts()


def test_a_silent_critical_bank_stays_listed_until_its_exit_is_recorded(nights):
    nights.quarter(MARCH, **INSOLVENT)
    nights.quarter(DECEMBER, without=["B10"])
    assert nights.watched()["B10"] == "critical"

    nights.table([{"bank_id": "B10", "date": "2024-07-01", "event": "merger"}], "2025-03-05")

    assert {each["closed_as"] for each in nights.alerts("all").values()} == {"merger"}


def test_a_failure_that_a_filing_follows_is_still_learnt_from_and_ends_the_alerts(nights):
    nights.quarter(MARCH, **INSOLVENT)
    nights.table([{"bank_id": "B10", "date": "2024-06-20", "event": "failure"}], "2024-06-21")
    nights.quarter(JUNE, **INSOLVENT)
    assert nights.watched()["B10"] == "critical"
    nights.quarter("2025-06-30", without=["B10"])

    with nights.workspace.database.reading() as connection:
        sector = SectorReader(connection, Settings(), date(2025, 9, 1)).sector()
    outcomes = History.of(sector, Settings()).outcomes(12).query("bank_id == 'B10'")

    assert outcomes[["failed", "settled"]].to_numpy().tolist() == [[True, True], [False, False]]
    assert {each["closed_as"] for each in nights.alerts("all").values()} == {"failure"}


@pytest.mark.parametrize(
    ("bad_loans", "on_alert"),
    [([6, 6, 90], 20), ([6, 18, 30, 42, 54], 20), ([90, 90, 90], 0), ([90, 84, 96, 90], 0)],
    ids=["sudden", "gradual", "chronic", "chronic and wavering"],
)
def test_a_sector_that_sinks_together_is_on_alert_for_the_rise(nights, bad_loans, on_alert):
    for period, amount in zip(
        [MARCH, JUNE, SEPTEMBER, DECEMBER, "2025-03-31"], bad_loans, strict=False
    ):
        nights.quarter(period, everyone={"nonperforming_loans": amount})

    assert len(list_alerts(nights.workspace, AlertFilter(kind="rising_bad_loans")).rows) == on_alert


def test_an_amendment_that_moves_the_sectors_mean_is_news_of_its_own_bank_alone(nights):
    for period, amount in ((MARCH, 6), (JUNE, 6), (SEPTEMBER, 90)):
        nights.quarter(period, everyone={"nonperforming_loans": amount})

    nights.table([{"bank_id": "B10", "period": SEPTEMBER, "nonperforming_loans": 96}], "2024-12-20")

    with nights.workspace.database.reading() as connection:
        news = connection.exec_driver_sql(
            "SELECT bank_id, reason FROM alert_timeline"
            " WHERE kind = 'rising_bad_loans' AND happened_on = '2024-12-20'"
        )
        [(bank_id, reason)] = news
    assert bank_id == "B10"
    assert "15.0" in reason
    other = load_dossier(nights.workspace, "B11")
    [rule] = [each for each in other.rules["breached"] if "bad loans" in each.title.lower()]
    assert (rule.title, rule.detail) in other.warnings


@pytest.mark.parametrize(
    ("figures", "ratio"),
    [
        ({"gross_loans": 6000}, "R6"),
        ({"specific_provisions": -10}, "R7"),
        ({"interest_expense": -5, "interest_income": 12, "earning_assets": 900}, "R12"),
    ],
)
def test_a_figure_that_cannot_be_true_is_withheld_and_is_trouble(nights, figures, ratio):
    night = nights.quarter(MARCH, **figures)

    ratios = list_ratios(nights.workspace, bank="B10").iloc[0]
    assert pd.isna(ratios.get(ratio))
    assert ratios["R1"] == 0.1
    assert "cannot be true" in ratios["notes"]
    assert any(f"latest {next(iter(figures))} of B10" in each for each in night.warnings)


EARNED = {"interest_income": 30, "noninterest_expense": 12, "net_income": 5}


@pytest.mark.parametrize(
    ("items", "factor", "ratio"),
    [
        (EARNED, 1000, "R9"),
        (EARNED, 0.001, "R9"),
        (["net_income"], 1e6, "R9"),
        (["regulatory_capital"], 1000, "R2"),
        (["risk_weighted_assets"], 0.001, "R2"),
        (["gross_loans", "nonperforming_loans", "loan_loss_allowance"], 0.001, "R6"),
    ],
    ids=str,
)
def test_a_part_in_another_unit_is_withheld_for_as_long_as_it_lasts(nights, items, factor, ratio):
    for number, period in enumerate([MARCH, JUNE, SEPTEMBER, DECEMBER], start=1):
        earned = {key: number * value / 2 for key, value in EARNED.items()}
        is_wrong = period in (JUNE, SEPTEMBER)
        wrong = {key: factor * (SOUND | earned)[key] for key in items if is_wrong}

        night = nights.quarter(period, everyone=earned, **wrong)

        ratios = list_ratios(nights.workspace, bank="B10").iloc[0]
        assert pd.isna(ratios.get(ratio)) == is_wrong
        said = "B10 gives" if "net_income" in items else "B10 seems to give"
        assert [said in each for each in night.warnings] == [True] * is_wrong
    assert ratios["R9"] == pytest.approx(10 / 1000)


@pytest.mark.parametrize(
    ("figures", "ratio"),
    [
        ({"regulatory_capital": 35_000}, "R2"),
        ({"risk_weighted_assets": 0.7}, "R2"),
        ({key: 1000 * value for key, value in EARNED.items()}, "R9"),
        ({key: value / 2000 for key, value in EARNED.items()}, "R9"),
    ],
    ids=str,
)
def test_an_absurd_part_is_withheld_from_a_first_filing_too(nights, figures, ratio):
    night = nights.quarter(JUNE, **figures)

    assert pd.isna(list_ratios(nights.workspace, bank="B10").iloc[0].get(ratio))
    assert any("B10" in each and "no ratio uses" in each for each in night.warnings)


@pytest.mark.parametrize("profit", [0.005, -5000])
def test_breaking_even_or_a_vast_loss_is_no_other_unit(nights, profit):
    nights.quarter(MARCH, everyone={"net_income": 2.5})

    nights.quarter(JUNE, everyone={"net_income": 5}, net_income=profit)

    ratios = list_ratios(nights.workspace, bank="B10").iloc[0]
    assert ratios["R9"] == pytest.approx(2 * profit / 1000)


@pytest.mark.parametrize(
    ("bad_news", "left_out", "kind"),
    [
        (INSOLVENT, ["total_equity", "total_liabilities"], "negative_equity"),
        ({"regulatory_capital": 35}, ["regulatory_capital"], "capital_adequacy"),
    ],
)
@pytest.mark.parametrize("is_answered", [True, False])
def test_bad_news_that_was_set_aside_stands_until_a_later_filing_answers_it(
    nights, bad_news, left_out, kind, is_answered
):
    periods = (MARCH, JUNE, SEPTEMBER)
    rows = {(b, p): {"bank_id": b, "period": p, **SOUND} for b in BANKS for p in periods}
    rows["B10", JUNE] |= bad_news | {"total_deposits": "tbd"}
    rows["B10", SEPTEMBER] |= {} if is_answered else dict.fromkeys(left_out)

    nights.table(rows.values(), "2024-12-01")

    assert nights.alerts().get(kind, {}).get("severity") == (None if is_answered else "critical")


@pytest.mark.parametrize("last", [INSOLVENT, INSOLVENT | {"gross_loans": "tbd"}, {}], ids=str)
def test_a_bank_that_stopped_before_any_run_is_named_if_it_was_insolvent(nights, last):
    rows = [{"bank_id": bank, "period": MARCH, **SOUND} for bank in BANKS]
    rows[9] |= last
    rows += [{"bank_id": bank, "period": DECEMBER, **SOUND} for bank in BANKS[:9] + BANKS[11:]]
    rows += [{"bank_id": bank, "period": SEPTEMBER, **SOUND} for bank in BANKS[:9] + BANKS[11:]]

    night = nights.table(rows, "2025-03-05")

    assert "no exit on record: B10 and B11" in night.summary
    assert ("insolvent when they last filed: B10." in night.summary) == bool(last)


def test_an_older_filing_gives_no_reassuring_score_beside_bad_news_that_is_set_aside(after_march):
    after_march.quarter(JUNE, **INSOLVENT, gross_loans="tbd")

    scores = {each["bank_id"]: each for each in list_scores(after_march.workspace).records()}
    own = scores.pop("B10")
    assert (own["score"], own["probability"], own["rank"]) == (None, None, None)
    assert sorted(each["rank"] for each in scores.values()) == list(range(1, 20))
    summary = after_march.dossier().verdict.summary
    assert summary.startswith("The figures rest on an older filing, of 31")
    assert "is set aside" in summary
    assert "It passes" not in summary


def test_a_loss_that_is_left_blank_still_weighs_and_is_quoted_as_older(nights):
    costs = {"interest_income": 15, "interest_expense": 5, "noninterest_expense": 4}
    costs |= {"noninterest_income": 1, "earning_assets": 900}
    nights.quarter(MARCH, everyone=costs | {"net_income": 2}, net_income=-15)
    before = nights.dossier().score.components["earnings"]

    doubled = {key: 2 * each for key, each in costs.items()}
    nights.quarter(JUNE, everyone=doubled | {"net_income": 4}, net_income=None)

    dossier = nights.dossier()
    assert dossier.score.components["earnings"] == before > 0.9
    assert "was -60.00% in an older filing" in " ".join(dossier.reasons)


def test_last_year_typed_for_this_one_overwrites_nothing_and_its_insolvency_counts(nights):
    nights.quarter("2023-06-30")
    rows = [{"bank_id": bank, "period": JUNE, **SOUND} for bank in BANKS]
    rows[9] |= {key: 1.1 * each for key, each in (SOUND | INSOLVENT).items()}
    rows[9]["period"] = rows[10]["period"] = "2023-06-30"
    rows[10]["nonperforming_loans"] = 9

    nights.table(rows, "2024-09-01")

    [row] = set_aside.list_set_aside(nights.workspace).records()
    assert (row["bank_id"], row["cause"]) == ("B10", "stray_period")
    assert list_ratios(nights.workspace, "2023-06-30", "B10")["R1"].tolist() == [0.1]
    assert nights.alerts()["negative_equity"]["severity"] == "critical"
    nights.amend(JUNE, "2024-09-02", **SOUND)
    assert not set_aside.list_set_aside(nights.workspace).rows


def test_a_side_return_is_no_main_one_and_is_no_trouble_before_that_is_due(after_march):
    side = [{"bank_id": bank, "period": JUNE, "liquidity_ratio": 1.4} for bank in BANKS]

    assert not after_march.table(side, "2024-07-05").warnings
    assert "too thin to score" in " ".join(after_march.run("2024-08-20").warnings)
    night = after_march.quarter(JUNE, without=["B10"])

    assert not night.warnings
    assert "2024-06-30" in after_march.alerts()["overdue"]["reason"]


def test_a_few_early_balance_sheets_do_not_put_the_others_on_their_side_returns(after_march):
    rows = [{"bank_id": bank, "period": JUNE, "liquidity_ratio": 1.4} for bank in BANKS]
    rows[0] |= SOUND

    night = after_march.table(rows, "2024-07-05")

    assert "filings of 2024-03-31" in night.summary
    assert not night.warnings
