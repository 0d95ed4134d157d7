"""The defaults, on real filings."""

from datetime import date

import pandas as pd

from ews.domain.alerts import AlertFilter
from ews.operations.alerts import list_alerts, watch_list
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.ratios import list_ratios

HELD_TO_MATURITY = """\
bank_id,period,htm_cost,htm_fair_value
24735,2022-12-31,91327000,76168000
57053,2022-12-31,7780398,7018201
59017,2022-12-31,28358907,23587503
"""


def warned_on(workspace, day):
    run_night(workspace, as_of=day, reports=False)
    return {row["bank_id"]: row for row in watch_list(workspace, AlertFilter()).records()}


def test_ukraine_gets_a_short_list_with_its_three_insolvencies(sqlite_workspace, real_data):
    ingest(sqlite_workspace, [real_data / "ukraine"])

    warned = {month: warned_on(sqlite_workspace, date(2021, month, 5)) for month in range(3, 13)}

    assert max(map(len, warned.values())) <= 0.2 * 71
    assert "243" in warned[8]
    assert "126" in warned_on(sqlite_workspace, date(2022, 6, 1))
    assert "460" in warned_on(sqlite_workspace, date(2022, 8, 5))


def test_perus_ready_ratios_give_a_watch_list_and_a_breached_minimum(sqlite_workspace, real_data):
    ingest(sqlite_workspace, [real_data / "peru"])
    ratios = list_ratios(sqlite_workspace, "all", "Alfin")
    period = ratios.loc[ratios["R2"].round(4) == 0.0303, "period"].item()

    warned = warned_on(sqlite_workspace, (period + pd.Timedelta(days=60)).date())

    assert (
        ratios[["R6", "R9", "R10", "liquidity_ratio", "fx_liquidity_ratio"]].notna().all(axis=None)
    )
    assert warned[ratios["bank_id"][0]]["severity"] == "critical"
    assert 2 <= len(warned) <= 5


def test_run_risk_picks_out_the_three_us_runs_of_2023(sqlite_workspace, real_data, tmp_path):
    panel = real_data / "fdic" / "financials_1995q3_2025q4.parquet"
    year_end = pd.read_parquet(panel, filters=[("REPDTE", "==", "20221231")])
    year_end.to_parquet(tmp_path / "filings.parquet")
    (tmp_path / "htm.csv").write_text(HELD_TO_MATURITY)
    ingest(sqlite_workspace, [tmp_path / "filings.parquet", tmp_path / "htm.csv"])

    run_night(sqlite_workspace, as_of=date(2023, 3, 1), reports=False)

    alerts = list_alerts(sqlite_workspace, AlertFilter(kind="run_risk")).records()
    assert {"24735", "57053", "59017"} <= {alert["bank_id"] for alert in alerts}
    assert len(alerts) <= 0.03 * len(year_end)
