import pandas as pd

from ews.operations.ingest import ingest

JUMP_QUARTERS = ("19970630", "19970930", "19971231")


def test_real_jumps_load_and_nothing_later_than_the_day_is_seen(sqlite_desk, real_data, tmp_path):
    panel = next((real_data / "fdic").glob("financials_*.parquet"))
    quarters = pd.read_parquet(panel, filters=[("REPDTE", "in", JUMP_QUARTERS)])
    quarters.to_parquet(tmp_path / "quarters.parquet")

    summary = ingest(sqlite_desk.workspace, [tmp_path / "quarters.parquet"])

    assert summary.problems == []
    assert sqlite_desk.filings_of(["5134"])["total_assets"].tolist()[:2] == [38_703, 67_375_521]
    assert sqlite_desk.sector("1997-11-28").filings["period"].max() == pd.Timestamp("1997-06-30")
